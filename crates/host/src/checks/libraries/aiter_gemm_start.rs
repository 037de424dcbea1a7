//! Does one of AITER's assembly GEMM kernels run, and give the right answer?

use crate::checks::prelude::*;

pub const ID: &str = "aiter-gemm-start";

pub fn judge(machine: &Machine) -> Option<Answer> {
    Some(tried(machine.probe(step::AITER_GEMM)?, "AITER's assembly GEMM kernel", Severity::Warning).mend(
        "Quantised linear layers that pick such a kernel fail, hang or give wrong output.",
        [
            note("Take the AITER that was released for this GPU and ROCm. Until then, in vLLM:"),
            export("VLLM_ROCM_USE_AITER_LINEAR", "0"),
        ],
    ))
}
