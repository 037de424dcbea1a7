//! Is hipBLASLt installed?

use crate::checks::prelude::*;

pub const ID: &str = "hipblaslt";

pub fn judge(machine: &Machine) -> Option<Answer> {
    machine.has_stack().then_some(())?;
    let copies = blas::copies(machine, |libraries| &libraries.hipblaslt);
    let described = copies
        .iter()
        .map(|copy| format!("{}: version {}", copy.owner, copy.blas.version.as_deref().unwrap_or("unknown")));
    Some(if copies.is_empty() {
        info("hipBLASLt is not installed")
    } else {
        ok("hipBLASLt is installed").evidence(described)
    })
}
