//! Do ROCM_PATH and its like name an install?

use crate::checks::prelude::*;

pub const ID: &str = "rocm-path";

pub fn judge(machine: &Machine) -> Option<Answer> {
    let dangling = &machine.rocm.dangling_variables;
    if dangling.is_empty() {
        return None;
    }
    let repair = |name: &String| {
        machine.rocm.installs.first().map_or_else(|| unset(name), |install| export(name, &install.path))
    };
    let answer = warning(format!("There is no ROCm where this points: {}", joined(dangling)));
    Some(answer.evidence(dangling.iter().map(|name| assignment(machine, name))).mend(
        "hipcc, CMake and PyTorch's extension builds look there, and fail: `cannot find ROCm device library`.",
        dangling.iter().map(repair),
    ))
}
