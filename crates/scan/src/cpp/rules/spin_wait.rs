//! Threads that spin until another thread of the same wave moves on.

use rocready_core::Verdict;

use super::{Check, NO_WORDS, Run, Word};
use crate::Rule;
use crate::cpp::model::{Event, Spin};
use crate::cpp::report::sure_if;
use crate::cpp::unit::Unit;
use crate::rule::rule;

pub static RULE: Rule = rule!("warp-spin-wait");
pub const CHECK: Check = Check { rules: &[&RULE], words: NO_WORDS, run: Run::Once(check) };

fn check(unit: &Unit, _: &[Word]) {
    for fact in unit.facts() {
        let Event::Spin(spin) = fact.event else { continue };
        let gfx = unit.gfx();
        let message = match spin {
            Spin::Lock => format!(
                "Lanes of one wave contend for this lock, and on {gfx} the winner cannot go on while the others spin."
            ),
            Spin::SharedFlag | Spin::GlobalFlag => {
                format!(
                    "This loop waits for another thread of the block to write to memory, and never ends on {gfx} if both are in one wave."
                )
            }
        };
        let advice =
            "Hand over with `__syncthreads()`, or do the guarded work inside the loop, in the branch that wins.";
        unit.report_if(sure_if(spin != Spin::GlobalFlag), RULE.hit(Verdict::Risk, fact.place.span, message, advice));
    }
}
