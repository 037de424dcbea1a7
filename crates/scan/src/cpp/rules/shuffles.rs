//! Shuffles that take the hardware's width where the code means 32 lanes.

use rocready_core::{Span, Verdict};

use super::{Check, Run, Word, Words};
use crate::Rule;
use crate::cpp::model::library::SHUFFLES;
use crate::cpp::model::{Direction, Event, Fact, LaneCall, Shuffle, Width};
use crate::cpp::report::sure_if;
use crate::cpp::unit::Unit;
use crate::rule::rule;

pub static RULE: Rule = rule!("warp-shuffle-width");
pub const CHECK: Check = Check { rules: &[&RULE], words: Words::Listed(&[SHUFFLES]), run: Run::Once(check) };

fn check(unit: &Unit, words: &[Word]) {
    if !unit.is_wave64() {
        return;
    }
    for fact in unit.facts() {
        if let Event::Shuffle(call, shuffle) = fact.event
            && !is_right(unit, fact, call, shuffle)
        {
            explain(unit, fact, call, shuffle);
        }
    }
    for (at, word) in unit.unmodelled_calls(words).filter(|&(at, word)| !word.contains("xor") && !unit.is_for_amd(at)) {
        let without_width = if word.ends_with("_sync") { 3 } else { 2 };
        if unit.code.arguments(at).is_some_and(|arguments| arguments.len() == without_width) {
            let message = format!("`{word}` has no width, so it spans 64 lanes on {}.", unit.gfx());
            report(unit, unit.code.span_of(unit.code.call(at)), message, false);
        }
    }
}

fn is_right(unit: &Unit, fact: &Fact, call: LaneCall, shuffle: Shuffle) -> bool {
    let kernel = fact.kernel;
    let spans_wave = shuffle.width == Width::Wave || shuffle.width == Width::Constant(64) && !unit.sees_amd();
    if !spans_wave || kernel.follows_hardware() {
        return true;
    }
    // Flipping bits below 32 never leaves a half of the wave.
    let keeps_to_32 = call.has_warps_of_32 || shuffle.direction == Direction::Butterfly || shuffle.stays_in_group;
    let is_ported = call.is_mapped || unit.is_written_for_amd(fact.place.span, call);
    keeps_to_32 && !kernel.mixes_widths() || is_ported && !kernel.counts_in_32
}

fn explain(unit: &Unit, fact: &Fact, call: LaneCall, shuffle: Shuffle) {
    let (name, gfx, is_mixed) = (call.name, unit.gfx(), fact.kernel.mixes_widths());
    let message = match shuffle.direction {
        _ if is_mixed && (shuffle.longest_step == Some(16) || call.has_warps_of_32) => {
            format!(
                "These `{name}` steps cover 32 lanes, but the code around them counts in the wave size, which is 64 on {gfx}."
            )
        }
        _ if is_mixed => {
            format!("`{name}` spans 64 lanes on {gfx}, but the code around it also counts in warps of 32.")
        }
        Direction::Up | Direction::Down => {
            format!("`{name}` has no width, so on {gfx} it reads across the border between two groups of 32 threads.")
        }
        _ => format!("`{name}` has no width, so on {gfx} threads 32 to 63 of a wave read from the first 32."),
    };
    // The first lane of a summing tree is right either way, and whether another lane's value is used cannot be seen.
    let is_sure = is_mixed || shuffle.direction != Direction::Down && !fact.kernel.is_partial;
    report(unit, fact.place.span, message, is_sure);
}

fn report(unit: &Unit, span: Span, message: String, is_sure: bool) {
    let advice = "Pass 32 as the last argument and count lanes in 32s throughout, or derive every step and lane from `warpSize`.";
    unit.report_if(sure_if(is_sure), RULE.hit(Verdict::Risk, span, message, advice));
}
