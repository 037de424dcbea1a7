//! May float32 products and convolutions be rounded to TF32?

use crate::checks::prelude::*;

pub const ID: &str = "tf32";

pub fn judge(machine: &Machine) -> Option<Answer> {
    let both = [setting::MATMUL_TF32, setting::CUDNN_TF32]
        .into_iter()
        .filter_map(|knob| setting::find(machine, knob))
        .collect::<Vec<_>>();
    let Some(changed) = both.iter().find(|found| !found.is_stock()) else {
        return Some(both.first()?.stock().evidence(both.iter().skip(1).map(setting::Found::stated)));
    };
    let has_tf32 = |target: &Target| rocready_knowledge::gpus::named(&target.processor).is_ok_and(|gpu| gpu.tf32);
    let answer = match () {
        () if changed.value() != true => {
            changed.changed(info, "Convolutions keep float32's precision, and may be slower.")
        }
        () if machine.targets().iter().any(has_tf32) => changed.changed(
            warning,
            "This GPU has TF32, so float32 products may keep only 10 bits of mantissa, in programs that never \
             asked for that.",
        ),
        () => changed.changed(
            info,
            "On a GPU that has TF32, such as MI300X, float32 products may keep only 10 bits of mantissa.",
        ),
    };
    Some(answer.evidence(both.iter().filter(|found| !std::ptr::eq(*found, changed)).map(setting::Found::stated)))
}
