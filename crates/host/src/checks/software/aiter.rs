//! Is AITER, AMD's library of inference kernels, installed?

use crate::checks::prelude::*;

pub const ID: &str = "aiter";

pub fn judge(machine: &Machine) -> Option<Answer> {
    let python = machine.python.as_ref().filter(|python| python.torch.is_some() || python.aiter.is_some())?;
    let version = machine.package("amd-aiter").or(machine.package("aiter"));
    let answer = match (&python.aiter, version) {
        (Some(aiter), _) => {
            return Some(
                ok(format!("AITER {} is installed", version.unwrap_or("of an unknown version"))).because(&aiter.folder),
            );
        }
        (None, Some(version)) => info(format!("The package aiter {version} is not AMD's AITER")),
        (None, None) => info("AITER is not installed"),
    };
    if machine
        .variable("VLLM_ROCM_USE_AITER")
        .is_none_or(|value| !["1", "true"].contains(&value.to_lowercase().as_str()))
    {
        return Some(answer);
    }
    Some(
        warning("vLLM is told to use AITER, which is not installed")
            .because(assignment(machine, "VLLM_ROCM_USE_AITER"))
            .mend(
                "vLLM fails to import it, or uses slower kernels.",
                [unset("VLLM_ROCM_USE_AITER"), note("Or install it from https://github.com/ROCm/aiter")],
            ),
    )
}
