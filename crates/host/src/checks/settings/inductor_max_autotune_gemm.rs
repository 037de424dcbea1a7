//! Is autotuning of matrix products on?

use crate::checks::prelude::*;

pub const ID: &str = "inductor-max-autotune-gemm";

pub fn judge(machine: &Machine) -> Option<Answer> {
    setting::switch(
        machine,
        setting::MAX_AUTOTUNE_GEMM,
        "Every torch.compile call benchmarks candidates for each matrix product, which on a large model looks \
         like a hang.",
    )
}
