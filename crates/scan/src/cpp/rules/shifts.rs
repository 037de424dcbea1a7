//! Shifts whose count reaches the width of what they shift.

use rocready_core::Verdict;

use super::{Check, NO_WORDS, Run, Word};
use crate::Rule;
use crate::cpp::model::Event;
use crate::cpp::report::sure_if;
use crate::cpp::unit::Unit;
use crate::rule::rule;

pub static BY_LANE: Rule = rule!("warp-mask-shift");
pub static FULL_WIDTH: Rule = rule!("shift-full-width");
pub const CHECK: Check = Check { rules: &[&BY_LANE, &FULL_WIDTH], words: NO_WORDS, run: Run::Once(check) };

fn check(unit: &Unit, _: &[Word]) {
    for fact in unit.facts() {
        let Event::Shift { bits, count, is_by_lane } = fact.event else { continue };
        let (span, code, most) = (fact.place.span, unit.quote_place(fact.place, "This"), count.high);
        if is_by_lane {
            let message = format!(
                "{code} shifts 32 bits by up to {most} on {}, so lanes 32 to 63 get the wrong bits.",
                unit.gfx()
            );
            let advice =
                "Make the value 64 bits wide before the shift, as in `1ull << lane`, or count lanes in 32s throughout.";
            unit.report(BY_LANE.hit(Verdict::Risk, span, message, advice));
        } else {
            let message = format!(
                "{code} shifts {bits} bits by up to {most}. NVIDIA GPUs clamp such a count, and AMD GPUs wrap it around."
            );
            let advice =
                format!("C++ leaves this undefined. Treat a count of {bits} or more apart, or shift a wider type.");
            // A guard that the model does not understand may keep the count below that.
            unit.report_if(sure_if(count.constant().is_some()), FULL_WIDTH.hit(Verdict::Risk, span, message, advice));
        }
    }
}
