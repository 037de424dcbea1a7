//! Which ROCm is installed?

use crate::checks::prelude::*;

pub const ID: &str = "rocm";

pub fn judge(machine: &Machine) -> Option<Answer> {
    let Some(first) = machine.rocm.installs.first() else {
        return Some(match machine.rocm_torch() {
            Some(_) => ok("ROCm is not installed on the system; PyTorch brings its own"),
            None if machine.from_root => info("No ROCm was found under opt/ or usr/"),
            None => info("No ROCm is installed on the system"),
        });
    };
    Some(ok(installs::named(first)).evidence(machine.rocm.installs.iter().map(installs::described)))
}
