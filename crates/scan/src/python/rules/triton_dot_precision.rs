use rocready_core::Verdict;

use crate::Rule;
use crate::python::view::View;
use crate::rule::rule;

pub static RULE: Rule = rule!("triton-dot-precision");
pub const WORDS: &[&str] = &["input_precision", "dot"];

const ADVICE: &str = "Leave `input_precision` out, so that each GPU takes its default, or pass \"ieee\" on AMD.";

pub fn check(view: &View) {
    let is_refused = |precision: &&str| *precision == "tf32x3" || (*precision == "tf32" && !view.target.gpu.tf32);
    for call in view.calls_of("triton", "dot") {
        let Some(argument) = call.argument(3, "input_precision") else { continue };
        let value = view.argument(call, argument);
        if let Some(precision) = value.alternatives().iter().filter_map(|value| value.as_text()).find(is_refused) {
            let message = format!("Triton refuses the precision \"{precision}\" for {}.", view.target.gfx());
            let hit = RULE.hit(Verdict::Mechanical, argument.span, message, ADVICE);
            view.report(&call.site, if value.alternatives().len() > 1 { hit.likely() } else { hit });
        }
    }
}
