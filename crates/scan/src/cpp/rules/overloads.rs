//! Overloads that HIP lacks or finds ambiguous, and a project's own that HIP has since got too.

use rocready_core::Verdict;
use rocready_knowledge::api::{Overload, Use, overloads};
use rocready_syntax::cpp::Item;

use super::{Check, NO_WORDS, Run, Word};
use crate::Rule;
use crate::cpp::model::{Event, Fact};
use crate::cpp::unit::Unit;
use crate::rule::rule;

pub static MISSING: Rule = rule!("missing-overload");
static CLASH: Rule = rule!("overload-clash");
pub const CHECK: Check = Check { rules: &[&MISSING, &CLASH], words: NO_WORDS, run: Run::Once(check) };

/// With it, hipBLAS takes HIP's own half type.
const HALF_SWITCH: &str = "HIPBLAS_USE_HIP_HALF";

fn check(unit: &Unit, _: &[Word]) {
    for fact in unit.facts() {
        if let Some((message, advice)) = judge(unit, fact) {
            unit.report(MISSING.hit(Verdict::Mechanical, fact.place.span, message, advice));
        }
    }
    for row in overloads().iter().filter(|row| !row.is_missing_in(unit.target.rocm)) {
        if let Use::Call(function) = row.used {
            unit.items
                .iter()
                .filter(|item| unit.code.is(item.name, function))
                .for_each(|item| check_own(unit, item, row));
        }
    }
}

fn judge(unit: &Unit, fact: &Fact) -> Option<(String, &'static str)> {
    let (rocm, code) = (unit.target.rocm, || unit.quote_place(fact.place, "This"));
    let has_switch =
        || !unit.macros_named(HALF_SWITCH, unit.code.main.end).is_empty() || unit.builds.mention(&[HALF_SWITCH]);
    Some(match fact.event {
        Event::Overload(row) if row.is_missing_in(rocm) => match (row.used, row.of) {
            (Use::Call(function), of) => (
                format!("ROCm {rocm} has `{function}`, but not for `{of}`."),
                "Add the overload for ROCm, or take the one that `rocready fix` writes.",
            ),
            (Use::From64Bits, of) => (
                format!("{} makes a `{of}` from an integer of 64 bits, which is ambiguous in HIP.", code()),
                "Convert the integer to `double` first.",
            ),
            (Use::AssignedBraces, of) => (
                format!("{} assigns a list in braces to a `{of}`, which is ambiguous in HIP.", code()),
                "Write the name of the type before the braces.",
            ),
        },
        Event::HalfToBlas if !has_switch() => (
            "This passes pointers to `half`, but hipBLAS takes pointers to 16-bit integers.".to_owned(),
            "Define `HIPBLAS_USE_HIP_HALF` for the whole build, or cast each pointer to `hipblasHalf*` on ROCm.",
        ),
        _ => return None,
    })
}

/// A template or a member loses to HIP's function, or hides it, without an error.
fn check_own(unit: &Unit, function: &Item, row: &Overload) {
    let code = unit.code;
    let first = function.parameters.and_then(|open| code.split(code.inside(open)).into_iter().next());
    let takes_it = first.is_some_and(|first| code.names(first).any(|(_, word)| row.spellings().contains(&word)));
    if let Some(since) = row.since.filter(|_| takes_it && function.template.is_none() && function.outer.is_none()) {
        let message = format!(
            "From ROCm {since}, HIP has its own `{}` for `{}`, and this one clashes with it.",
            code.text(function.name),
            row.of
        );
        let advice = "Compile this definition only for earlier releases, by a test of `HIP_VERSION`.";
        unit.report(unit.hit(&CLASH, Verdict::Mechanical, function.name..function.name + 1, message, advice));
    }
}
