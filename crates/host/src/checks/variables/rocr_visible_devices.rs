//! Does ROCR_VISIBLE_DEVICES name GPUs that are there? It acts first, on every ROCm program.

use crate::checks::prelude::*;

pub const ID: &str = "rocr-visible-devices";

pub fn judge(machine: &Machine) -> Option<Answer> {
    let Some(list) = machine.variable(ROCR) else { return Some(not_set(ROCR)) };
    Some(selection::judged(machine, ROCR, &machine.numbered, &visibility::by_rocr(list, &machine.numbered)))
}
