//! Is the system's ROCm the release that PyTorch was built with? Extensions are compiled with one, and run in the
//! other.

use crate::checks::prelude::*;

pub const ID: &str = "torch-rocm-version";

pub fn judge(machine: &Machine) -> Option<Answer> {
    let torch = machine.rocm_torch()?;
    let install = machine.rocm.installs.first()?;
    let (wanted, installed) = (installs::release_with(torch.hip.as_deref()?), installs::release(install)?);
    if wanted == installed {
        return Some(ok(format!("PyTorch and the system both have ROCm {installed}")));
    }
    let from_pip = wheels::own_wheels(&torch.version).filter(|wheels| wheels.has_device_extras());
    let steps = match from_pip {
        Some(wheels) => vec![
            note("To build extensions, install PyTorch's own ROCm, and point ROCM_PATH at `rocm-sdk path --root`:"),
            pip(machine, &format!("install 'rocm[devel]=={}' --index-url {}", wheels.rocm, wheels.index())),
        ],
        None => vec![note(format!("To build extensions, install ROCm {wanted} and point ROCM_PATH at it."))],
    };
    Some(
        info(format!("PyTorch is built with ROCm {wanted}, and the system has {installed}"))
            .because(installs::described(install))
            .mend("PyTorch itself is not affected. An extension that is compiled here may not build or load.", steps),
    )
}
