//! The functions that work across lanes, and what becomes of their results.

use rocready_syntax::cpp::body::{Expression, Place, Site};

use super::conditions::guard_number;
use super::{Flow, sums};
use crate::cpp::model::facts::{BallotUse, Direction, Event, Fact, LaneCall, Mask, Shuffle, Sign, WaveSource, Width};
use crate::cpp::model::library::{self, Intrinsic};
use crate::cpp::model::range::Range;
use crate::cpp::model::value::{Divergence, Id, Number, Role, Type, Value};

/// An upward or downward shuffle, and where its result has been used so far.
pub(super) struct ShuffleUse {
    fact: usize,
    step: Value,
    is_upward: bool,
    is_used_within_32: bool,
    is_used_across: bool,
}

impl Flow<'_> {
    pub(super) fn intrinsic(
        &mut self,
        name: &'static str,
        kind: Intrinsic,
        expressions: &[Expression],
        site: Site,
    ) -> Value {
        self.kernel.is_on_device = true;
        let mut arguments = self.evaluate_all(expressions);
        let has_mask = name.ends_with("_sync") || kind == Intrinsic::WarpBarrier;
        let mask = expressions.first().filter(|_| has_mask).map(|expression| {
            let value = arguments.remove(0);
            value.taint.ballot.into_iter().for_each(|ballot| self.use_ballot(ballot, BallotUse::Whole));
            let bytes = value.declared.integer_bytes().map(|bytes| bytes.max(4));
            // The text of the mask may come from further out than that of the call.
            let place = [expression.site.used, expression.site.written]
                .into_iter()
                .find(|place| place.file == site.written.file && site.written.span.contains(place.span));
            Mask {
                place: place.unwrap_or(expression.site.used),
                bytes,
                is_of_ballot: value.declared.is_of_ballot,
                value: value.as_constant(),
            }
        });
        let word = self.reader.first_word(site.written);
        let is_mapped = library::intrinsic(word).is_some()
            && !self.reader.macros(word, site.written.file as usize, site.written.span.start).is_empty();
        let has_warps_of_32 =
            mask.is_some_and(|mask| mask.bytes != Some(8)) && self.reader.has_warps_of_32(site.written.file);
        let call = LaneCall { name, written: site.written, mask, is_mapped, has_warps_of_32 };
        let is_in_upper_half = self.runs && self.may_be_in_upper_half();
        self.note_even_if_dead(
            site.written,
            mask.map_or(Event::Read, |mask| Event::Masked { name, mask, is_in_upper_half }),
        );
        // Code that may have been ported is judged by whether it still counts in 32s anywhere.
        let is_plain_cuda =
            !is_mapped && mask.is_some_and(|mask| mask.bytes != Some(8)) && !self.reader.may_be_for_amd(site.written);
        self.kernel.needs_whole_body |= !is_plain_cuda && (kind != Intrinsic::WarpBarrier) || self.wave == 32;
        if has_warps_of_32 && kind != Intrinsic::WarpBarrier {
            self.count_in_32(site.used, None);
        }
        let mut value = Value::depending_on(&arguments);
        match kind {
            Intrinsic::Shuffle(direction) => return self.shuffle(call, direction, &arguments, site),
            Intrinsic::WarpBarrier => return value,
            Intrinsic::Vote => self.note(site.written, Event::Vote(call)),
            Intrinsic::Ballot => {
                value.declared =
                    Type { is_of_ballot: !has_warps_of_32, ..Type::integer(if has_warps_of_32 { 4 } else { 8 }, true) };
                value.taint.ballot = (self.runs && !has_warps_of_32).then_some(Id::new(self.kernel.facts.len()));
                self.note(site.used, Event::Ballot(call, BallotUse::Unknown));
            }
        }
        self.kernel.spans_wave |= self.runs;
        // CUDA code means a vote to be the same across a warp of 32.
        value.divergence =
            if has_warps_of_32 || !mask.is_some_and(Mask::is_wide) { Divergence::PerWarp } else { Divergence::PerWave };
        value
    }

    fn shuffle(&mut self, call: LaneCall, direction: Direction, arguments: &[Value], site: Site) -> Value {
        let [source, step, rest @ ..] = arguments else { return Value::default() };
        source.taint.shuffle.into_iter().for_each(|shuffle| self.use_shuffle(shuffle));
        self.calculate_with(step);
        let width = match rest.first() {
            None => Width::Wave,
            Some(width)
                if width
                    .taint
                    .wave_size
                    .is_some_and(|read| self.wave_reads[read.index()].source == WaveSource::Constant) =>
            {
                Width::ChosenForAmd
            }
            Some(width) if width.taint.wave_size.is_some() && width.as_constant() == Some(self.wave) => Width::Wave,
            Some(width) => width.as_constant().map_or(Width::Unknown, Width::Constant),
        };
        // A mapping that passes the wave size only spells out the default.
        rest.iter().filter(|_| !call.is_mapped).for_each(|width| self.calculate_with(width));
        let longest_step = step.range.most();
        // A tree over 32 lanes has 16 as its longest step, whichever way it runs. Its test may allow up to 31.
        let is_tree = direction != Direction::Indexed
            && (step.range.low <= 1 || step.as_constant().is_some())
            && longest_step.is_some_and(|most| most == 16 || most == 31 && step.divergence < Divergence::PerLane);
        match width {
            Width::Constant(32) if rest[0].taint.wave_size.is_none() && rest[0].taint.is_written_32 => {
                self.count_in_32(site.used, Some(Sign::Collective))
            }
            Width::Wave if is_tree && step.taint.wave_size.is_none() && !self.has_step_of_32(call) => {
                self.count_in_32(site.used, None)
            }
            _ => {}
        }
        let needs_64 = |value: &&Value| {
            value.taint.literal_64.is_some() && value.range.high >= if std::ptr::eq(*value, step) { 32 } else { 64 }
        };
        if let Some(literal) = rest.iter().chain([step]).find(needs_64).and_then(|value| value.taint.literal_64) {
            self.note(self.places[literal.index()], Event::LanesFixedAt64);
        }
        self.kernel.spans_wave |= self.runs && width == Width::Wave;
        let mut value = Value { declared: source.declared, ..Value::depending_on(arguments) };
        if direction == Direction::Indexed && step.as_constant() == Some(0) {
            self.take_from_first_lane(&mut value);
        }
        if direction == Direction::Indexed && step.divergence < Divergence::PerLane {
            // Every lane gets one lane's value, as when a warp's number is made uniform.
            value.divergence = source.divergence.min(Divergence::PerWarp);
            value.range = source.range;
        }
        if self.runs
            && matches!(direction, Direction::Up | Direction::Down)
            && matches!(width, Width::Wave | Width::Constant(64))
            && !call.has_warps_of_32
        {
            self.kernel.needs_whole_body = true;
            value.taint.sums |= sums::bit(self.kernel.shuffles.len());
            value.taint.shuffle = Some(Id::new(self.kernel.shuffles.len()));
            let (fact, is_upward) = (self.kernel.facts.len(), direction == Direction::Up);
            self.kernel.shuffles.push(ShuffleUse {
                fact,
                step: step.clone(),
                is_upward,
                is_used_within_32: false,
                is_used_across: false,
            });
        }
        self.note(
            site.written,
            Event::Shuffle(call, Shuffle { direction, width, longest_step, stays_in_group: false }),
        );
        value
    }

    /// Whether the threads that get here may include some of the lanes 32 to 63.
    fn may_be_in_upper_half(&self) -> bool {
        let along_x = self.bounded(Number::THREAD, Range::within(0, self.block_size(0).high - 1));
        let has_rows =
            self.kernel.block.as_ref().map_or(self.kernel.reads_row, |block| block[1].as_constant() != Some(1));
        along_x.high >= 32 || has_rows
    }

    /// Whether a shuffle just before this one, of an unrolled tree, reaches across 32 lanes.
    fn has_step_of_32(&self, call: LaneCall) -> bool {
        self.kernel.facts.iter().rev().take(8).any(|fact| {
            matches!(fact.event, Event::Shuffle(earlier, Shuffle { longest_step: Some(32), .. }) if earlier.name == call.name)
        })
    }

    /// Notes a use of a shuffle's result, under the conditions that hold here.
    pub(super) fn use_shuffle(&mut self, index: Id) {
        let Some(found) = self.kernel.shuffles.get(index.index()).filter(|_| self.runs) else { return };
        let lane = self.bounded(Number::LANE_OF_32, Range::within(0, 31));
        let room = if found.is_upward { lane.low } else { 31 - lane.high };
        let is_guarded = self.bounded(guard_number(found.step.number, found.is_upward), Range::within(0, 1)).low == 1;
        let is_within = is_guarded || found.step.range.high <= room;
        let found = &mut self.kernel.shuffles[index.index()];
        *if is_within { &mut found.is_used_within_32 } else { &mut found.is_used_across } = true;
    }

    pub(super) fn conclude_shuffles(&mut self) {
        for (index, found) in self.kernel.shuffles.drain(..).enumerate() {
            if let Some(Fact { event: Event::Shuffle(_, shuffle), .. }) = self.kernel.facts.get_mut(found.fact) {
                let is_sum =
                    !found.is_upward && found.step.range.high < 32 && self.kernel.sums.is_for_first_lanes(index);
                shuffle.stays_in_group = is_sum || found.is_used_within_32 && !found.is_used_across;
            }
        }
    }

    pub(super) fn use_ballot(&mut self, index: Id, how: BallotUse) {
        if let Some(Fact { event: Event::Ballot(_, so_far), .. }) =
            self.kernel.facts.get_mut(index.index()).filter(|_| self.runs)
        {
            *so_far = how.max(*so_far);
        }
    }

    /// A value is put into an integer of this size.
    pub(super) fn store_ballot(&mut self, value: &mut Value, bytes: i64) {
        let Some(ballot) = value.taint.ballot else { return };
        self.use_ballot(ballot, if bytes < 8 { BallotUse::Converted } else { BallotUse::Whole });
        value.taint.ballot = (bytes >= 8).then_some(ballot);
    }

    /// A function has returned a ballot in 64 bits. What its caller does with that is judged at the call.
    pub(super) fn hand_on_ballot(&mut self, value: &mut Value, place: Place) {
        if let Some(&Fact { event: Event::Ballot(call, _), .. }) =
            value.taint.ballot.and_then(|index| self.kernel.facts.get(index.index()))
        {
            value.taint.ballot = Some(Id::new(self.kernel.facts.len()));
            self.note(place, Event::Ballot(call, BallotUse::Whole));
        }
    }

    pub(super) fn lane_of_32(&self) -> Value {
        let (range, declared) = (Range::tight(0, 31), Type::integer(4, true));
        let (role, number) = (Role::LaneOf32, Number::LANE_OF_32);
        self.narrowed(Value { range, declared, divergence: Divergence::PerLane, role, number, ..Value::default() })
    }

    /// A function of CUDA, HIP, PyTorch or the generated header that concerns lanes and is no intrinsic.
    pub(super) fn lane_function(&mut self, name: &str, arguments: &[Value], site: Site) -> Option<Value> {
        let ballot = arguments.first().and_then(|first| first.taint.ballot);
        let counted = Value { declared: Type::integer(4, false), ..Value::depending_on(arguments) };
        Some(match name {
            "rocready_lane" => self.lane_of_32(),
            "ROCREADY_WARP_SIZE_OF" => Value::warp_of_32(),
            "ROCREADY_ACTIVEMASK" | "rocready_ballot" => Value { declared: Type::integer(4, true), ..counted },
            "WARP_BALLOT" => {
                let call = LaneCall {
                    name: "WARP_BALLOT",
                    written: site.written,
                    mask: None,
                    is_mapped: false,
                    has_warps_of_32: false,
                };
                let mut value = Value { declared: Type::integer(8, true), ..counted };
                value.taint.ballot = self.runs.then_some(Id::new(self.kernel.facts.len()));
                self.note(site.used, Event::Ballot(call, BallotUse::Whole));
                value
            }
            "__lane_id" | "LaneId" => {
                let taint =
                    self.wave_size(site, WaveSource::Library(library::find(library::LANE_FUNCTIONS, name)?)).taint;
                let (range, number) = (Range::tight(0, self.wave - 1), Number::of("lane"));
                self.narrowed(Value {
                    range,
                    role: Role::LaneOfWave,
                    number,
                    taint,
                    divergence: Divergence::PerLane,
                    ..counted
                })
            }
            _ if let Some(ballot) = ballot => {
                let how = library::find(library::ON_32_BITS, name).map(BallotUse::Counted);
                self.use_ballot(ballot, how.or(name.ends_with("ll").then_some(BallotUse::Whole))?);
                counted
            }
            _ if arguments.len() <= 1 && (name.ends_with("size") || name.ends_with("THREADS")) => {
                self.wave_size(site, WaveSource::Library(library::find(library::WAVE_SIZE_FUNCTIONS, name)?))
            }
            _ => return None,
        })
    }
}
