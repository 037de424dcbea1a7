//! Is autotuning of pointwise and reduction kernels on?

use crate::checks::prelude::*;

pub const ID: &str = "inductor-max-autotune-pointwise";

pub fn judge(machine: &Machine) -> Option<Answer> {
    setting::switch(
        machine,
        setting::MAX_AUTOTUNE_POINTWISE,
        "Every torch.compile call builds and benchmarks several forms of each pointwise and reduction kernel, \
         so the first step is much slower.",
    )
}
