//! Are torchvision and its like built for ROCm too?

use crate::checks::prelude::*;

pub const ID: &str = "torch-companions";
const COMPANIONS: [&str; 3] = ["torchvision", "torchaudio", "xformers"];

pub fn judge(machine: &Machine) -> Option<Answer> {
    machine.rocm_torch()?;
    let installed: Vec<_> = COMPANIONS.into_iter().filter_map(|name| Some((name, machine.package(name)?))).collect();
    let is_foreign = |version: &str| version.contains("+cu") || version.contains("+cpu");
    let foreign: Vec<_> = installed.iter().filter(|(_, version)| is_foreign(version)).collect();
    let versions = installed.iter().map(|(name, version)| format!("{name} {version}"));
    installed.first()?;
    if foreign.is_empty() {
        return Some(ok("No companion of PyTorch's is marked as a CUDA or CPU build").evidence(versions));
    }
    let names = foreign.iter().map(|(name, _)| *name).collect::<Vec<_>>();
    Some(warning(format!("Not built for ROCm, as PyTorch is: {}", joined(&names))).evidence(versions).mend(
        "Their GPU operators are missing: `operator torchvision::nms does not exist`, or `libcudart.so` is not found.",
        [reinstall(machine, &format!("torch {}", names.join(" ")))],
    ))
}
