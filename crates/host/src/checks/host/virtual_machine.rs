//! Is this a virtual machine? That often explains why it fails where bare metal passes.

use crate::checks::prelude::*;

pub const ID: &str = "virtual-machine";

pub fn judge(machine: &Machine) -> Option<Answer> {
    if !machine.system.virtual_machine? {
        return Some(ok("This is not a virtual machine"));
    }
    Some(match &machine.system.hypervisor {
        Some(name) => info(format!("This is a {name} virtual machine")).because("By the firmware's vendor and product"),
        None => info("This is a virtual machine").because("The processor has the hypervisor flag"),
    })
}
