//! Are torchvision and its like built for ROCm too?

use rocready_knowledge::packages::by_distribution;

use crate::checks::prelude::*;

pub const ID: &str = "torch-companions";
const XFORMERS: &str = "xformers";

pub fn judge(machine: &Machine) -> Option<Answer> {
    let torch = machine.rocm_torch()?;
    let names = wheels::COMPANIONS.into_iter().chain([XFORMERS]);
    let installed: Vec<_> = names.filter_map(|name| Some((name, machine.package(name)?))).collect();
    let is_foreign = |&&(name, version): &&(&str, &str)| match version.split_once('+') {
        Some((_, build)) => build.starts_with("cu") || build.starts_with("cpu"),
        // PyPI allows no `+` in a version, and has the CUDA builds. Conda and Linux distributions mark no build at all,
        // and neither does xformers for ROCm.
        None => name != XFORMERS && torch.version.contains('+') && Version::parse(version).is_some(),
    };
    let foreign: Vec<&str> = installed.iter().filter(is_foreign).map(|(name, _)| *name).collect();
    let versions = installed.iter().map(|(name, version)| format!("{name} {version}"));
    installed.first()?;
    if foreign.is_empty() {
        return Some(ok("No companion of PyTorch's is marked as a CUDA or CPU build").evidence(versions));
    }
    let reinstall = foreign.iter().any(|name| *name != XFORMERS).then(|| reinstall_torch(machine));
    let xformers = by_distribution(XFORMERS, &[]).filter(|_| foreign.contains(&XFORMERS));
    let answer = warning(format!("Not built for ROCm, as PyTorch is: {}", joined(&foreign)));
    Some(answer.because(format!("torch {}", torch.version)).evidence(versions).mend(
        "Their GPU operators are missing: `operator torchvision::nms does not exist`, or `libcudart.so` is not found.",
        reinstall.into_iter().chain(xformers.map(|row| note(format!("{XFORMERS}: {}", row.advice)))),
    ))
}
