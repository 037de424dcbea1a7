//! Does AITER have its assembly GEMM kernels for this GPU? They are files that a build can leave out.

use crate::checks::prelude::*;

pub const ID: &str = "aiter-gemm-kernels";

pub fn judge(machine: &Machine) -> Option<Answer> {
    let aiter = machine.python.as_ref()?.aiter.as_ref()?;
    if aiter.folder.is_empty() {
        return Some(unknown("AITER's files could not be read"));
    }
    let found = |gfx: &str| aiter.gemm_kernels.as_ref().and_then(|kernels| kernels.get(gfx)).copied().unwrap_or(0);
    let evidence =
        step::AITER_GPUS.map(|gfx| format!("hsa/{gfx} has {}", count(found(gfx) as usize, "GEMM code object")));
    let targets = machine.targets();
    let served: Vec<_> =
        step::AITER_GPUS.into_iter().filter(|gfx| targets.iter().any(|target| target.processor == *gfx)).collect();
    let lacking: Vec<_> = served.iter().filter(|gfx| found(gfx) == 0).collect();
    let answer = match () {
        () if served.is_empty() => {
            return Some(info("AITER's assembly GEMM kernels are for gfx942 and gfx950").evidence(evidence));
        }
        () if lacking.is_empty() => ok(format!("AITER has assembly GEMM kernels for {}", joined(served))),
        () => warning(format!("AITER has no assembly GEMM kernels for {}", joined(lacking))),
    };
    Some(answer.evidence(evidence).because(&aiter.folder).mend(
        "Quantised linear layers that pick one end the process when its file cannot be loaded.",
        [
            note("Install AITER again from a whole checkout, with its hsa/ folder. Until then, in vLLM:"),
            export("VLLM_ROCM_USE_AITER_LINEAR", "0"),
        ],
    ))
}
