//! Is Inductor's memory planning on?

use crate::checks::prelude::*;

pub const ID: &str = "inductor-memory-planning";

pub fn judge(machine: &Machine) -> Option<Answer> {
    setting::switch(
        machine,
        setting::MEMORY_PLANNING,
        "Buffers are pooled by a pass that PyTorch leaves off, and that is reported to crash on large graphs on ROCm.",
    )
}
