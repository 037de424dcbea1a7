//! Does AITER's flash attention give the right answer on FP8 inputs?

use crate::checks::prelude::*;

pub const ID: &str = "fp8-flash-attention";

pub fn judge(machine: &Machine) -> Option<Answer> {
    Some(tried(machine.probe(step::FP8_ATTENTION)?, "AITER's FP8 flash attention", Severity::Warning).mend(
        "Models that keep attention in FP8 fail or give wrong output.",
        [
            note(
                "Keep attention in bfloat16 (in vLLM: --kv-cache-dtype auto), or take a newer AITER. To keep vLLM off \
         this kernel:",
            ),
            export("VLLM_ROCM_USE_AITER_MHA", "0"),
        ],
    ))
}
