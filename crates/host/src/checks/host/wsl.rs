//! Is this WSL? There the GPU comes through Windows' driver, and KFD knows nothing of it.

use crate::checks::prelude::*;

pub const ID: &str = "wsl";

pub fn judge(machine: &Machine) -> Option<Answer> {
    let wsl = machine.system.wsl.as_ref()?;
    let kernel = machine.system.kernel.iter().map(|kernel| format!("The kernel is {kernel}"));
    Some(if wsl.has_dxg {
        info("This is WSL, where the GPU is reached through /dev/dxg").evidence(kernel).mend(
            "A ROCm runtime that is not set up for WSL looks for /dev/kfd, and finds no GPU.",
            [
                note("Install AMD's Windows driver for WSL and librocdxg, not amdgpu-dkms. Then:"),
                export("HSA_ENABLE_DXG_DETECTION", "1"),
            ],
        )
    } else {
        warning("This is WSL, and Windows lends it no GPU").evidence(kernel).because("/dev/dxg is missing").mend(
            "ROCm finds no GPU.",
            [
                note("Use WSL 2, with AMD's current Windows driver. Start a container with --device=/dev/dxg."),
                run("wsl.exe --update"),
            ],
        )
    })
}
