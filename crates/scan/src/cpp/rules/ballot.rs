//! Ballots, votes and warp reductions, which span the whole wave and have no width to pass.

use rocready_core::{Span, Verdict, lists};

use super::{Check, Run, Word, Words};
use crate::Rule;
use crate::cpp::model::library::{BALLOTS, VOTES};
use crate::cpp::model::{BallotUse, Event, Fact, LaneCall};
use crate::cpp::report::sure_if;
use crate::cpp::unit::Unit;
use crate::rule::rule;

pub static BALLOT: Rule = rule!("warp-ballot");
pub static VOTE: Rule = rule!("warp-vote");
pub const CHECK: Check =
    Check { rules: &[&BALLOT, &VOTE], words: Words::Listed(&[BALLOTS, VOTES]), run: Run::Once(check) };

fn check(unit: &Unit, words: &[Word]) {
    if !unit.is_wave64() {
        return;
    }
    for fact in unit.facts() {
        match fact.event {
            Event::Ballot(call, how) => check_ballot(unit, fact, call, how),
            Event::Vote(call) if !means_the_wave(unit, fact, call) => {
                report_vote(unit, fact.place.span, call.name, true)
            }
            _ => {}
        }
    }
    for (at, word) in unit.unmodelled_calls(words).filter(|&(at, word)| !unit.is_for_amd(at) && word != "__activemask")
    {
        let span = unit.code.span_of(unit.code.call(at));
        if lists(VOTES, word) { report_vote(unit, span, word, false) } else { report_ballot(unit, span, word, None) }
    }
}

/// Whether the lanes that a call joins are those that the code around it means.
fn means_the_wave(unit: &Unit, fact: &Fact, call: LaneCall) -> bool {
    if call.has_warps_of_32 {
        return fact.kernel.wave_size.is_none();
    }
    let is_ported = call.is_mapped || unit.is_written_for_amd(fact.place.span, call);
    fact.kernel.follows_hardware() || is_ported && !fact.kernel.counts_in_32
}

fn check_ballot(unit: &Unit, fact: &Fact, call: LaneCall, how: BallotUse) {
    let span = fact.place.span;
    let is_ported = || unit.knows_amd() || unit.is_span_for_amd(span);
    let loss = match how {
        BallotUse::Counted(function) => Some(format!("`{function}` reads 32 of them")),
        BallotUse::Converted => Some("the code keeps 32".to_owned()),
        BallotUse::Whole if call.name == "__activemask" || unit.knows_amd() || !fact.kernel.counts_in_32 => return,
        BallotUse::Shifted if is_ported() => return,
        BallotUse::Unknown | BallotUse::Shifted if call.name == "__activemask" || means_the_wave(unit, fact, call) => {
            return;
        }
        _ => None,
    };
    report_ballot(unit, span, call.name, loss);
}

/// `loss` says how the upper half is lost, where that is known.
fn report_ballot(unit: &Unit, span: Span, name: &str, loss: Option<String>) {
    let gfx = unit.gfx();
    let message = match &loss {
        Some(how) => format!("`{name}` gives 64 bits on {gfx}, and {how}, so lanes 32 to 63 vanish."),
        None => format!("`{name}` has a bit for each of 64 lanes on {gfx}, and this code expects 32."),
    };
    let advice = "Take the thread's own half, as in `(unsigned)(ballot >> (__lane_id() & 32))`, or keep 64 bits and use `__popcll` and `__ffsll`.";
    unit.report_if(sure_if(loss.is_some()), BALLOT.hit(Verdict::Risk, span, message, advice));
}

fn report_vote(unit: &Unit, span: Span, name: &str, is_modelled: bool) {
    let message = format!("`{name}` joins all 64 lanes on {}, so two warps of 32 get one answer.", unit.gfx());
    let advice = "Mask the thread's own half of the wave, as in `0xffffffffull << (__lane_id() & 32)`, or make the code around it follow `warpSize`.";
    // A vote may merely decide whether work can be skipped.
    unit.report_if(
        sure_if(is_modelled && name.starts_with("__reduce")),
        VOTE.hit(Verdict::Risk, span, message, advice),
    );
}
