//! Warps of 32 that return before a barrier, and leave half a wave behind.

use rocready_core::Verdict;

use super::{Check, NO_WORDS, Run, Word};
use crate::Rule;
use crate::cpp::model::Event;
use crate::cpp::unit::Unit;
use crate::rule::rule;

pub static RULE: Rule = rule!("warp-early-exit");
pub const CHECK: Check = Check { rules: &[&RULE], words: NO_WORDS, run: Run::Once(check) };

fn check(unit: &Unit, _: &[Word]) {
    for fact in unit.facts().iter().filter(|fact| fact.event == Event::EarlyExit && unit.is_wave64()) {
        let message =
            format!("Warps of 32 return here before a `__syncthreads()`, and on {} that is half a wave.", unit.gfx());
        let advice = "Keep every thread until the last barrier, and skip the idle warp's work with an `if`.";
        unit.report(RULE.hit(Verdict::Risk, fact.place.span, message, advice));
    }
}
