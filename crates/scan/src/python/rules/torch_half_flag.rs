use rocready_core::{Edit, Verdict};

use crate::Rule;
use crate::python::extensions::torch_builds;
use crate::python::view::View;
use crate::rule::rule;

pub static RULE: Rule = rule!("torch-half-flag");
pub const WORDS: &[&str] = &[];

/// Each flag for CUDA, and its twin.
const FLAGS: [(&str, &str); 2] = [
    ("-U__CUDA_NO_HALF_OPERATORS__", "-U__HIP_NO_HALF_OPERATORS__"),
    ("-U__CUDA_NO_HALF_CONVERSIONS__", "-U__HIP_NO_HALF_CONVERSIONS__"),
];

pub fn check(view: &View) {
    // `CUDAExtension`'s build renames the flags itself.
    if torch_builds(view).all(|call| view.origin(call.name().unwrap_or("")).ends_with(".CUDAExtension")) {
        return;
    }
    let texts = || view.module.texts.iter().filter(|text| !text.inert);
    for (flag, twin) in FLAGS.into_iter().filter(|(_, twin)| !texts().any(|text| text.value.contains(twin))) {
        for text in texts().filter(|text| text.value.trim() == flag) {
            let span = text.site.span;
            let mut lists = view.module.sequences.iter().filter(|sequence| sequence.appended.is_none());
            let beside = || vec![Edit::insert(span.end, format!(", {}", view.written(span).replace(flag, twin)))];
            let repair = lists.any(|list| list.items.contains(&span)).then(beside);
            let message = format!(
                "`{flag}` does nothing on ROCm, where PyTorch turns these uses of `half` off by another macro."
            );
            let hit = RULE.hit(Verdict::Mechanical, span, message, format!("Pass `{twin}` too; nvcc ignores it."));
            view.report_value(&text.site, hit.likely().fixed_if(repair));
        }
    }
}
