//! Is all autotuning on? A container image can turn it on, and no package list shows that.

use crate::checks::prelude::*;

pub const ID: &str = "inductor-max-autotune";

pub fn judge(machine: &Machine) -> Option<Answer> {
    setting::switch(
        machine,
        setting::MAX_AUTOTUNE,
        "Every torch.compile call benchmarks candidates for each matrix product and kernel. On a large model \
         that takes so long, with no output, that it looks like a hang.",
    )
}
