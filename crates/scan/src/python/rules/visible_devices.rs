use rocready_core::{Span, Verdict};
use rocready_syntax::guard::{Truth, Value};

use super::mentions::{self, Setting};
use crate::Rule;
use crate::python::view::View;
use crate::rule::rule;

pub static RULE: Rule = rule!("visible-devices-stacked");
/// The first is applied first, and the others count within what it leaves.
pub const WORDS: &[&str] = &["ROCR_VISIBLE_DEVICES", "HIP_VISIBLE_DEVICES", "CUDA_VISIBLE_DEVICES"];

const ADVICE: &str = "Set only one of them, or number the inner one from 0.";

pub fn check(view: &View) {
    let mut outer = mentions::settings(view, WORDS[0]);
    outer.retain(|setting| view.runs(&setting.site) != Truth::No && !is_from_zero(&view.value(setting.value)));
    // A test writes such a pair out to see how its code copes.
    outer.retain(|setting| !view.file.is_test || view.value(setting.value).as_text().is_none());
    for outer in &outer {
        // HIP reads CUDA's variable only if its own is unset.
        let beside = |variable: &&'static str| {
            let inner =
                mentions::settings(view, variable).into_iter().find(|inner| run_together(view, outer, inner))?;
            Some((*variable, inner))
        };
        let Some((variable, inner)) = WORDS[1..].iter().find_map(beside) else { continue };
        let is_same_code = view.text().is_some() && view.written(outer.value_span) == view.written(inner.value_span);
        if is_same_code
            || view.value(outer.value).as_text().is_some_and(|text| view.value(inner.value).as_text() == Some(text))
        {
            let message = format!(
                "{variable} counts within the GPUs that ROCR_VISIBLE_DEVICES leaves, so the same numbers in both hide them."
            );
            view.report(&inner.site, RULE.hit(Verdict::Risk, inner.site.span, message, ADVICE));
        }
    }
}

/// Whether a list means the same however often it is applied: "0,1,2", or one that hides every GPU.
fn is_from_zero(list: &Value) -> bool {
    let counts_up = |text: &str| text.split(',').enumerate().all(|(index, item)| item.trim().parse() == Ok(index));
    list.as_text().is_some_and(|text| matches!(text, "" | "-1") || text.starts_with("GPU-") || counts_up(text))
}

/// Whether both are in one function, and not in two branches of it.
fn run_together(view: &View, a: &Setting, b: &Setting) -> bool {
    let (a, b) = if a.site.span.start <= b.site.span.start { (a.site, b.site) } else { (b.site, a.site) };
    let line_start = view.text().and_then(|text| text[..a.span.start as usize].rfind('\n')).map_or(0, |at| at + 1);
    let lines = view.written(Span::new(line_start, b.span.end as usize)).lines();
    let code = lines.filter(|line| !line.trim().is_empty() && !line.trim_start().starts_with('#'));
    let indents: Vec<usize> = code.map(|line| line.len() - line.trim_start().len()).collect();
    // An `else:` or a second `if` stands further out than the lines on both sides of it.
    let outermost_end = indents.first().min(indents.last());
    a.owner == b.owner && indents.iter().min() == outermost_end
}
