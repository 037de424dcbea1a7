//! Does HIP_VISIBLE_DEVICES name GPUs that are there?

use crate::checks::prelude::*;

pub const ID: &str = "hip-visible-devices";

pub fn judge(machine: &Machine) -> Option<Answer> {
    let Some(list) = machine.variable(HIP) else { return Some(not_set(HIP)) };
    Some(selection::judged(machine, HIP, &machine.after_rocr, &visibility::by_hip(list, &machine.after_rocr)))
}
