use rocready_core::Verdict;
use rocready_knowledge::gpus::Fp8;
use rocready_knowledge::python::{self, Status};
use rocready_syntax::guard::Truth;
use rocready_syntax::python::{Use, last_part};

use crate::Rule;
use crate::python::view::View;
use crate::rule::rule;

pub static RULE: Rule = rule!("flax-fp8");
pub const WORDS: &[&str] = &[];

const CHOOSE: &str = "Use `NANOOFp8DotGeneralOp` on gfx942, and `Fp8DotGeneral` on GPUs with OCP's FP8.";

/// The words that matter in a file that uses JAX.
pub fn is_word(word: &str) -> bool {
    word.starts_with("Fp8") || word.starts_with("NANOOFp8") || word == "e4m3_dtype"
}

pub fn check(view: &View) {
    let format_of = |used: &Use| match python::status(&used.name)? {
        Status::Fp8(format) => Some(format),
        _ => None,
    };
    let uses = view.module.uses.iter().filter(|used| used.name.starts_with("flax.") && !used.only_compared);
    let layers: Vec<(&Use, Fp8)> = uses.filter_map(|used| Some((used, format_of(used)?))).collect();
    let (native, gfx) = (view.target.gpu.fp8, view.target.gfx());
    // A file that offers this GPU's format too leaves the choice to its user.
    if layers.iter().any(|(used, format)| *format == native && view.uses(&used.site) != Truth::No) {
        return;
    }
    let is_given_a_type = |used: &Use| {
        view.module
            .calls
            .iter()
            .any(|call| call.site.span.contains(used.site.span) && call.keyword("e4m3_dtype").is_some())
    };
    for (used, format) in layers.into_iter().filter(|(used, _)| !is_given_a_type(used)) {
        let layer = last_part(&used.name);
        let (message, advice) = match (native, format) {
            (Fp8::None, _) => {
                (format!("{gfx} has no FP8 hardware, so `{layer}` is emulated."), "Use bf16 layers on this GPU.")
            }
            (_, Fp8::Fnuz) => (format!("`{layer}` computes in FNUZ, but {gfx} has OCP's FP8."), CHOOSE),
            _ => (format!("`{layer}` computes in OCP's FP8, but {gfx} has FNUZ."), CHOOSE),
        };
        view.report_value(&used.site, RULE.hit(Verdict::Risk, used.site.span, message, advice));
    }
}
