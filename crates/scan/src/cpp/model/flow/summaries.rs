//! Summaries of calls in which nothing happens that a rule asks about. A template library makes such calls over and over.

use super::Flow;
use super::frames::Call;
use crate::cpp::model::facts::Summary;
use crate::cpp::model::index::EntryId;
use crate::cpp::model::range::Range;
use crate::cpp::model::value::{Memory, Number, Parts, Taint, Value};

/// A call of fewer steps is simply followed again.
const MIN_STEPS: usize = 12;

/// What a call gave.
#[derive(Clone)]
pub(super) struct Outcome {
    result: Value,
    /// The last values of its parameters, if some are references.
    locals: Vec<Value>,
    stores: bool,
    is_partial: bool,
}

impl Flow<'_> {
    /// Runs a call, or gives what an earlier one with such arguments gave.
    pub(super) fn summarized(
        &mut self,
        id: EntryId,
        call: Call,
        run: impl FnOnce(&mut Self, Call) -> (Value, Vec<Value>),
    ) -> (Value, Vec<Value>) {
        let Some(key) = self.context_of(&call).map(|context| (id, context)) else { return run(self, call) };
        if let Some(outcome) = self.outcomes.get(&key).cloned() {
            self.entered.insert(id);
            self.kernel.summary.is_partial |= outcome.is_partial;
            self.kernel.stores.extend(outcome.stores.then_some((Number::NONE, call.place)));
            let locals = outcome.locals.into_iter().map(|value| repeated(value, &call)).collect();
            return (repeated(outcome.result, &call), locals);
        }
        // Each call must show for itself what it adds to the kernel's summary.
        let outer = std::mem::take(&mut self.kernel.summary);
        let (steps, stores, effects) = (self.steps, self.kernel.stores.len(), self.effects());
        let (result, locals) = run(self, call);
        let own = std::mem::replace(&mut self.kernel.summary, outer);
        self.kernel.summary.add(own);
        let is_plain = self.effects() == effects && own == Summary { is_partial: own.is_partial, ..Summary::default() };
        if is_plain && self.steps - steps >= MIN_STEPS && !matches!(result.parts.as_deref(), Some(Parts::Bounds(_))) {
            let stores = self.kernel.stores.len() > stores;
            self.outcomes.insert(
                key,
                Outcome { result: result.clone(), locals: locals.clone(), stores, is_partial: own.is_partial },
            );
        }
        (result, locals)
    }

    /// Counts of all that a call can add to what is known of its kernel.
    fn effects(&self) -> [usize; 6] {
        let kernel = &self.kernel;
        let flags = [kernel.reads_row, kernel.reads_block_index, kernel.writes_shared, kernel.needs_whole_body];
        let flags = flags.into_iter().filter(|flag| *flag).count();
        [
            kernel.facts.len(),
            kernel.barriers,
            kernel.divisors_of_64.len(),
            self.polls.len(),
            self.wave_reads.len(),
            flags,
        ]
    }

    /// A digest of a call's arguments and of the threads that make it. None where it takes part in something that is tracked.
    fn context_of(&self, call: &Call) -> Option<Number> {
        let is_tracked = |value: &Value| {
            let Taint { wave_size, ballot, shuffle, literal_64, sums, .. } = value.taint;
            let is_watched = |memory: Memory| memory.is_shared || memory.is_volatile;
            wave_size.or(ballot).or(shuffle).or(literal_64).is_some()
                || sums != 0
                || value.memory.is_some_and(is_watched)
        };
        let kernel = &self.kernel;
        if !kernel.is_on_device || !kernel.global_waits.is_empty() || kernel.takes_lock || call.values().any(is_tracked)
        {
            return None;
        }
        let threads = [Number::THREAD, Number::LANE_OF_32].map(|number| self.bounded(number, Range::ANY));
        let place = (threads, [0, 1].map(|axis| self.block_size(axis)), self.is_chosen_for_wave());
        Some(call.values().fold(Number::of(place), |sum, value| Number::of((sum, value.shape()))))
    }
}

/// A value that an earlier call gave, as this call gives it.
fn repeated(mut value: Value, call: &Call) -> Value {
    let given = call.values().fold(Taint::default(), |sum, value| sum.with(value.taint));
    let Taint { is_written_32, is_device_only, chosen_at, .. } = value.taint;
    value.taint = Taint {
        is_written_32,
        is_device_only,
        chosen_at: chosen_at.and(given.chosen_at.or(chosen_at)),
        ..Taint::default()
    };
    if value.as_constant().is_none() {
        value.taint = value.taint.with(given.indirect());
        value.number = Number::NONE;
        value.memory =
            value.memory.and_then(|own| Some(Memory { object: call.values().find_map(|it| it.memory)?.object, ..own }));
    }
    value
}
