//! Is the system's ROCm the release that PyTorch was built with? Extensions are compiled with one, and run in the
//! other.

use crate::checks::prelude::*;

pub const ID: &str = "torch-rocm-version";

pub fn judge(machine: &Machine) -> Option<Answer> {
    let hip = machine.rocm_torch()?.hip.as_deref()?;
    let install = machine.rocm.installs.first()?;
    let (theirs, ours) = (series(hip), series(install.hip_version.as_deref().or(install.version.as_deref())?));
    if theirs == ours {
        return Some(ok(format!("PyTorch and the system both have HIP {ours}")));
    }
    Some(
        info(format!("PyTorch has HIP {theirs}, and the system has {ours}"))
            .because(installs::described(install))
            .mend(
                "PyTorch itself is not affected. An extension that is compiled here may not build or load.",
                [note(format!(
                    "To build extensions, install ROCm {theirs} and point ROCM_PATH at it, or take a PyTorch for ROCm \
         {ours}."
                ))],
            ),
    )
}
