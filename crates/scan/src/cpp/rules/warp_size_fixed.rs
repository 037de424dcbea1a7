//! An earlier port that takes every AMD GPU to have 64 lanes.

use rocready_core::{Span, Verdict};
use rocready_syntax::cpp::{Definition, Definitions};
use rocready_syntax::guard::Truth;

use super::{Check, NO_WORDS, Run, Word};
use crate::Rule;
use crate::cpp::model::Event;
use crate::cpp::report::sure_if;
use crate::cpp::unit::Unit;
use crate::rule::rule;

static RULE: Rule = rule!("warp-size-64");
pub const CHECK: Check = Check { rules: &[&RULE], words: NO_WORDS, run: Run::Once(check) };

/// How many definitions of one name are compared.
const MAX_VERSIONS: usize = 16;

fn check(unit: &Unit, _: &[Word]) {
    if unit.is_wave64() {
        return;
    }
    let becomes_lanes =
        |span: Span| unit.model.facts_in(unit.id, span).iter().any(|fact| fact.event == Event::LanesFixedAt64);
    for fact in unit.facts().iter().filter(|fact| fact.event == Event::LanesFixedAt64) {
        report(unit, fact.place.span, "This 64 is used as the number of lanes".into(), true);
    }
    for definitions in [&unit.file.outline.macros, unit.declared()].into_iter().filter(|_| unit.knows_amd()) {
        for found in
            definitions.iter().filter(|found| replaces_32(unit, definitions, found) && !becomes_lanes(found.span))
        {
            report(unit, found.span, format!("`{}` is 32 for CUDA and 64 for every AMD GPU", found.name), false);
        }
    }
}

/// Whether a name is 64 for AMD where it is 32 for CUDA. That is nearly always the number of lanes.
fn replaces_32(unit: &Unit, definitions: &Definitions, found: &Definition) -> bool {
    let is = |found: &Definition, number: &str| found.body.trim_matches(['(', ')', 'u', 'U']) == number;
    let is_for_cuda =
        |other: &Definition| unit.cuda.truth(unit.id, unit.file.outline.region_at(other.span.start)) != Truth::No;
    is(found, "64")
        && unit.is_behind_amd_test(unit.id, found.span)
        && definitions.named(&found.name).iter().take(MAX_VERSIONS).any(|other| is(other, "32") && is_for_cuda(other))
}

fn report(unit: &Unit, span: Span, what: String, is_sure: bool) {
    let message = format!("{what}, but {} runs 32 lanes to a wave.", unit.gfx());
    let advice = "In device code choose 64 only under `__GFX9__`, and on the host read `hipDeviceProp_t::warpSize`.";
    unit.report_if(sure_if(is_sure), RULE.hit(Verdict::Risk, span, message, advice));
}
