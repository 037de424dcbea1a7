use rocready_core::Verdict;
use rocready_syntax::guard::{Truth, Value};
use rocready_syntax::python::{Call, last_part};

use crate::Rule;
use crate::python::view::View;
use crate::rule::rule;

pub static RULE: Rule = rule!("sdpa-forced-backend");
pub const WORDS: &[&str] = &["sdpa_kernel", "sdp_kernel", "enable_math_sdp"];

/// Where PyTorch's fused attention kernels are missing, or need an opt-in.
const WITHOUT_FUSED_KERNELS: [&str; 12] = [
    "gfx1030", "gfx1031", "gfx1032", "gfx1101", "gfx1102", "gfx1103", "gfx1150", "gfx1151", "gfx1152", "gfx1200",
    "gfx1201", "gfx1250",
];

const ADVICE: &str = "Allow `SDPBackend.MATH` too. From RDNA 3 on, TORCH_ROCM_AOTRITON_ENABLE_EXPERIMENTAL=1 turns the fused kernels on.";

pub fn check(view: &View) {
    let gfx = view.target.gfx();
    // An error that is caught is this code's way of falling back.
    for (call, backends) in forced(view).filter(|(call, _)| !call.site.caught) {
        if backends == ["CUDNN_ATTENTION"] {
            let message = "Attention is forced onto cuDNN, which PyTorch for ROCm lacks, so it raises an error.";
            let advice = "Allow `SDPBackend.FLASH_ATTENTION`, `EFFICIENT_ATTENTION` or `MATH` too.";
            view.report(&call.site, RULE.hit(Verdict::Mechanical, call.site.span, message, advice));
        } else if WITHOUT_FUSED_KERNELS.contains(&gfx) {
            let message = format!(
                "Attention is forced onto a fused kernel, which {gfx} may not have, with nothing to fall back on."
            );
            view.report(&call.site, RULE.hit(Verdict::Risk, call.site.span, message, ADVICE).likely());
        }
    }
}

/// The calls that rule out the math back end, each with the back ends that it names.
fn forced<'a>(view: &'a View) -> impl Iterator<Item = (&'a Call, Vec<String>)> {
    let is_off = |call: &Call, position, keyword| {
        call.argument(position, keyword).is_some_and(|given| view.evaluator.truth(&given.value) == Truth::No)
    };
    let switched_off = view.calls_of("torch", "sdp_kernel").filter(move |call| is_off(call, 1, "enable_math"));
    let switched_off =
        switched_off.chain(view.calls_of("torch", "enable_math_sdp").filter(move |call| is_off(call, 0, "enabled")));
    let listed = view.calls_of("torch", "sdpa_kernel").filter_map(|call| {
        let given = view.value(&call.argument(0, "backends")?.value);
        let items = if let Value::List(items) = &given { &**items } else { std::slice::from_ref(&given) };
        let name =
            |item: &Value| if let Value::Reference(name) = item { Some(last_part(name).to_owned()) } else { None };
        let names: Vec<String> = items.iter().map(name).collect::<Option<_>>()?;
        names.iter().all(|name| name.ends_with("_ATTENTION")).then_some((call, names))
    });
    switched_off.map(|call| (call, Vec::new())).chain(listed)
}
