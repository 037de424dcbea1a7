//! Does CUDA_VISIBLE_DEVICES name GPUs that are there? HIP obeys it unless its own variable is set.

use crate::checks::prelude::*;

pub const ID: &str = "cuda-visible-devices";

pub fn judge(machine: &Machine) -> Option<Answer> {
    let Some(list) = machine.variable(CUDA) else { return Some(not_set(CUDA)) };
    if machine.variable(HIP).is_some_and(|list| !list.is_empty()) {
        return Some(ok(format!("{CUDA} is not used, since {HIP} is set")));
    }
    Some(selection::judged(machine, CUDA, &machine.after_rocr, &visibility::by_hip(list, &machine.after_rocr)))
}
