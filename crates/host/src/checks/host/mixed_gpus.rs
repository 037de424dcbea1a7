//! Are the GPUs in use of one kind?

use crate::checks::prelude::*;

pub const ID: &str = "mixed-gpus";

pub fn judge(machine: &Machine) -> Option<Answer> {
    let gpus = machine.in_use();
    let first = gpus.first().filter(|gpu| gpu.gfx.is_some() && gpus.len() > 1)?;
    let (same, others): (Vec<&Gpu>, Vec<&Gpu>) = gpus.iter().partition(|gpu| gpu.gfx == first.gfx);
    if others.is_empty() {
        return Some(ok("The GPUs are of one kind"));
    }
    let answer = info(format!("The GPUs are of several kinds: {}", joined(gpus.iter().flat_map(|gpu| &gpu.gfx))));
    Some(answer.evidence(gpus.iter().map(|gpu| machine.label(gpu))).mend(
        "Code that is built or tuned for the first GPU fails on the others, and one HSA_OVERRIDE_GFX_VERSION \
     cannot suit them all.",
        [show_only(machine, &same)],
    ))
}
