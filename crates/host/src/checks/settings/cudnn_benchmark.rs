//! Is cudnn.benchmark on? On ROCm it makes MIOpen search for each convolution's fastest kernel.

use crate::checks::prelude::*;

pub const ID: &str = "cudnn-benchmark";

pub fn judge(machine: &Machine) -> Option<Answer> {
    setting::switch(
        machine,
        setting::CUDNN_BENCHMARK,
        "MIOpen compiles and times kernels for each new input shape, so the first steps, and all with varying \
         shapes, can take minutes.",
    )
}
