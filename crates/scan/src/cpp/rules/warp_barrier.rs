//! A `__syncwarp` that an earlier port defines as nothing.

use rocready_core::Verdict;

use super::{Check, NO_WORDS, Run, Word};
use crate::Rule;
use crate::cpp::model::Event;
use crate::cpp::unit::Unit;
use crate::rule::rule;

static RULE: Rule = rule!("warp-barrier-removed");
pub const CHECK: Check = Check { rules: &[&RULE], words: NO_WORDS, run: Run::Once(check) };

fn check(unit: &Unit, _: &[Word]) {
    for fact in unit.facts().iter().filter(|fact| fact.event == Event::EmptyWarpBarrier) {
        let message = format!(
            "{} is defined as nothing on ROCm, so the compiler may move accesses to shared memory across it.",
            unit.quote_place(fact.place, "This warp barrier")
        );
        let advice =
            "Use HIP's own `__syncwarp`, or `__builtin_amdgcn_wave_barrier()` between two fences of wavefront scope.";
        unit.report(RULE.hit(Verdict::Risk, fact.place.span, message, advice).likely());
    }
}
