//! Is /dev/kfd there? All compute work goes through it.

use crate::checks::prelude::*;

pub const ID: &str = "kfd-device";

pub fn judge(machine: &Machine) -> Option<Answer> {
    if !machine.has_native_gpu() || !machine.driver.has_topology {
        return None;
    }
    let consequence = "ROCm finds no GPU: `Unable to open /dev/kfd`, `No HIP GPUs are available`.";
    let steps = if machine.system.container.is_some() || machine.driver.kfd.access == Access::Blocked {
        vec![note("Start the container with: --device=/dev/kfd --device=/dev/dri")]
    } else {
        vec![
            run("sudo udevadm trigger --action=add --subsystem-match=kfd"),
            note("In a container, start it with: --device=/dev/kfd --device=/dev/dri"),
        ]
    };
    Some(match machine.driver.kfd.access {
        Access::Missing => critical("/dev/kfd is missing")
            .because("The driver is loaded, and has a KFD topology")
            .mend(consequence, steps),
        Access::Blocked => critical("A device cgroup denies /dev/kfd")
            .because("It is there, and using it gives EPERM")
            .mend(consequence, steps),
        Access::Unknown => unknown("It is not known whether /dev/kfd is there"),
        Access::Granted | Access::Denied | Access::Present => ok("/dev/kfd is there"),
    })
}
