//! May this user use /dev/kfd?

use crate::checks::prelude::*;

pub const ID: &str = "kfd-permission";

pub fn judge(machine: &Machine) -> Option<Answer> {
    let kfd = &machine.driver.kfd;
    match kfd.access {
        _ if !machine.has_native_gpu() => None,
        Access::Granted => Some(ok("This user may use /dev/kfd")),
        Access::Present => Some(unknown("A copy of /dev does not tell who may use the GPUs")),
        Access::Denied => Some(critical("This user may not use /dev/kfd").because(permissions::described(kfd)).mend(
            "ROCm finds no GPU: `Unable to open /dev/kfd read-write: Permission denied`.",
            permissions::granting(machine, kfd),
        )),
        _ => None,
    }
}
