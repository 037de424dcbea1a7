//! Branches: what a condition says about values, and how the variables of two paths are joined.

use std::rc::Rc;

use rocready_syntax::cpp::body::{Expression, Operator, Place};

use super::Flow;
use super::kernel::MAX_BLOCK_THREADS;
use crate::cpp::model::facts::Event;
use crate::cpp::model::range::Range;
use crate::cpp::model::value::{Divergence, Implied, Number, Parts, Role, Taint, Type, Value};

/// How many of the latest bounds and conditions are looked at.
pub(super) const MAX_IN_FORCE: usize = 48;
/// The oldest NVIDIA generation, as `ptxVersion` counts, whose features not every AMD target has.
const OLDEST_GENERATION_THAT_MATTERS: i64 = 70;

#[derive(Clone, Copy)]
pub(super) struct Condition {
    pub head: Place,
    pub divergence: Divergence,
    pub taint: Taint,
    pub is_decided: bool,
}

/// The variables that a path has assigned, each with its last value.
pub(super) type Changes = Vec<(usize, Value)>;

/// The number under which it is known that a shuffle by this step reads within the thread's own 32.
pub(super) fn guard_number(step: Number, is_upward: bool) -> Number {
    Number::LANE_OF_32.derived(is_upward, step)
}

impl Flow<'_> {
    pub(super) fn set(&mut self, index: usize, value: Value) {
        let old = std::mem::replace(&mut self.variables[index], value);
        self.journal.push((index, old));
    }

    /// A range within the bounds that the conditions here put on a value.
    pub(super) fn bounded(&self, number: Number, range: Range) -> Range {
        self.bounds.meet(number, range)
    }

    pub(super) fn narrowed(&self, mut value: Value) -> Value {
        if value.as_constant().is_some() {
            return value;
        }
        value.range = self.bounded(value.number, value.range);
        if matches!(value.role, Role::LaneOf32 | Role::LaneOfWave) {
            // A lane is no greater than its thread's index.
            let thread = self.bounded(Number::THREAD, Range::tight(0, i64::MAX));
            value.range = value.range.meet(Range { low: 0, ..thread });
        }
        value
    }

    /// The size of the groups of which only one thread gets here.
    pub(super) fn group_of_one(&self) -> i64 {
        let is_one_thread =
            self.bounded(Number::THREAD, Range::within(0, self.block_size(0).high - 1)).constant().is_some();
        if is_one_thread {
            MAX_BLOCK_THREADS
        } else {
            self.bounded(Number::GROUP_OF_ONE, Range::within(1, i64::MAX)).low
        }
    }

    /// From here on, the condition is taken to hold or to fail.
    pub(super) fn assume(&mut self, head: Place, condition: &Value, holds: bool) {
        let is_decided = condition.range.truth().is_some();
        self.conditions.push(Condition { head, divergence: condition.divergence, taint: condition.taint, is_decided });
        match condition.parts.as_deref() {
            Some(Parts::Bounds(bounds)) => self.bounds.extend(&bounds[usize::from(holds)]),
            _ => {
                let operator = if holds { Operator::NotEqual } else { Operator::Equal };
                let implied = self.implied(operator, condition, &Value::int(0));
                self.bounds.extend(&implied);
            }
        }
    }

    /// Runs one side of a condition, and takes its assignments back. A side that cannot be taken is only read.
    pub(super) fn side<T>(
        &mut self,
        head: Place,
        condition: &Value,
        holds: bool,
        run: impl FnOnce(&mut Self) -> T,
    ) -> Option<(T, Changes)> {
        let (can_run, runs) = (condition.range.truth() != Some(!holds), self.runs);
        self.runs &= can_run;
        let outcome = self.tentatively(|flow| {
            flow.assume(head, condition, holds);
            run(flow)
        });
        self.runs = runs;
        can_run.then_some(outcome)
    }

    /// Runs code, and then restores the variables and conditions from before it.
    pub(super) fn tentatively<T>(&mut self, run: impl FnOnce(&mut Self) -> T) -> (T, Changes) {
        let (journal, conditions, bounds) = (self.journal.len(), self.conditions.len(), self.bounds.len());
        let storages = self.kernel.busy_storages.len();
        let result = run(self);
        self.conditions.truncate(conditions);
        self.bounds.truncate(bounds);
        self.kernel.busy_storages.truncate(storages);
        if self.journal.len() == journal {
            return (result, Changes::new());
        }
        let undone = self.journal.drain(journal..).rev();
        let mut changes: Changes =
            undone.map(|(index, old)| (index, std::mem::replace(&mut self.variables[index], old))).collect();
        changes.sort_by_key(|change| change.0);
        changes.dedup_by_key(|change| change.0);
        (result, changes)
    }

    /// Goes on after several paths. What they leave different also depends on the condition that chose among them.
    pub(super) fn join_paths(&mut self, mut paths: Vec<Changes>, condition: &Value) {
        if paths.len() == 1 {
            return paths.swap_remove(0).into_iter().for_each(|(index, value)| self.set(index, value));
        }
        let count = paths.len();
        let mut all: Changes = paths.into_iter().flatten().collect();
        all.sort_by_key(|change| change.0);
        for of_one in all.chunk_by(|a, b| a.0 == b.0) {
            let index = of_one[0].0;
            let first = if of_one.len() < count { &self.variables[index] } else { &of_one[0].1 };
            let joined = of_one.iter().fold(first.clone(), |sum, change| sum.join(&change.1));
            let mut joined = chosen_by(joined, condition.divergence, condition.taint);
            if joined.number == Number::NONE {
                joined.number = Number::of((index, self.steps));
            }
            self.set(index, joined);
        }
    }

    /// `a && b` and `a || b`.
    pub(super) fn logical(&mut self, is_and: bool, left: &Expression, right: &Expression) -> Value {
        let first = self.evaluate(left);
        let Some((second, changes)) = self.side(left.site.used, &first, is_and, |flow| flow.evaluate(right)) else {
            return self.as_condition(first, true);
        };
        self.join_paths(vec![changes, Vec::new()], &first);
        let (first, second) = (self.as_condition(first, true), self.as_condition(second, true));
        if first.range.truth().is_some() || second.range.truth() == Some(!is_and) {
            return second;
        }
        if second.range.truth().is_some() {
            return first;
        }
        let mut bounds = [Implied::new(), Implied::new()];
        for operand in [&first, &second] {
            if let Some(Parts::Bounds(own)) = operand.parts.as_deref() {
                bounds[usize::from(is_and)].extend(own[usize::from(is_and)].iter().take(MAX_IN_FORCE).copied());
            }
        }
        boolean(None, first.divergence.max(second.divergence), first.taint.with(second.taint), bounds)
    }

    /// A value as a truth value, or its negation.
    pub(super) fn as_condition(&self, value: Value, holds: bool) -> Value {
        let mut bounds = match value.parts.as_deref() {
            Some(Parts::Bounds(bounds)) => bounds.clone(),
            _ => [Operator::Equal, Operator::NotEqual].map(|operator| self.implied(operator, &value, &Value::int(0))),
        };
        if !holds {
            bounds.reverse();
        }
        boolean(value.range.truth().map(|truth| truth == holds), value.divergence, value.taint, bounds)
    }

    pub(super) fn compare(&mut self, operator: Operator, left: &Value, right: &Value, place: Place) -> Value {
        // An unsigned constant of 64 bits may have wrapped to a negative one.
        let has_wrapped = |value: &Value| value.declared.is_unsigned == Some(true) && value.range.high < 0;
        let is_mixed =
            [left, right].iter().any(|it| it.range.high < 0) && left.declared.is_unsigned != right.declared.is_unsigned;
        let is_known = !has_wrapped(left) && !has_wrapped(right) && !is_mixed;
        let outcome = left.range.compare(operator, right.range).filter(|_| is_known);
        let outcome = outcome
            .or_else(|| self.against_block(operator, left, right))
            .or_else(|| self.against_block(operator.mirrored(), right, left));
        let mut divergence = left.divergence.max(right.divergence);
        let mut bounds = [Implied::new(), Implied::new()];
        for (operator, own, other) in [(operator, left, right), (operator.mirrored(), right, left)] {
            if left.as_constant().and(right.as_constant()).is_none() {
                self.calculate_with(own);
            }
            if own.taint.is_ptx_version && other.range.low >= OLDEST_GENERATION_THAT_MATTERS {
                self.note(place, Event::PtxVersionTest);
            }
            if own.number == Number::THREAD && !matches!(operator, Operator::Equal | Operator::NotEqual) {
                divergence = divergence.min(border_divergence(operator, other));
            }
            if is_known {
                bounds[0].extend(self.implied(operator.negated().unwrap_or(operator), own, other));
                bounds[1].extend(self.implied(operator, own, other));
            }
        }
        boolean(outcome, divergence, left.taint.with(right.taint), bounds)
    }

    /// The outcome of comparing a thread's index with the very value that sizes its block.
    fn against_block(&self, operator: Operator, index: &Value, size: &Value) -> Option<bool> {
        let axis = (0..3).find(|&axis| Number::thread(axis) == index.number)?;
        let is_size = size.number != Number::NONE && self.kernel.block.as_ref()?[axis].number == size.number;
        Range::tight(0, 0).compare(operator, Range::tight(1, 1)).filter(|_| is_size)
    }

    /// Whether a test of the wave size leads here, so that the code is meant for this width.
    pub(super) fn is_chosen_for_wave(&self) -> bool {
        self.conditions
            .iter()
            .rev()
            .take(MAX_IN_FORCE)
            .any(|condition| condition.is_decided && condition.taint.wave_size.is_some())
    }

    /// What follows for `own` where it compares so with `other`.
    fn implied(&self, operator: Operator, own: &Value, other: &Value) -> Implied {
        let mut bounds = Implied::new();
        if own.as_constant().is_some() {
            return bounds;
        }
        let range = own.range.bounded_by(operator, other.range);
        bounds.extend((own.number != Number::NONE).then_some((own.number, range)));
        let is_single = operator == Operator::Equal && other.divergence < Divergence::PerLane
            || own.range.meet(range).constant().is_some();
        let group = match own.role {
            Role::ThreadIndex => MAX_BLOCK_THREADS,
            Role::LaneOf32 => 32,
            Role::LaneOfWave => self.wave,
            // What a caller that is not seen passes, and is tested for 0, is taken for the thread's index.
            Role::None
                if own.divergence == Divergence::Unknown
                    && own.number != Number::NONE
                    && other.as_constant() == Some(0)
                    && !own.declared.is_bool() =>
            {
                MAX_BLOCK_THREADS
            }
            _ => 0,
        };
        bounds.extend((is_single && group > 0).then_some((Number::GROUP_OF_ONE, Range::within(group, i64::MAX))));
        let is_index =
            own.number != Number::NONE && own.memory.is_none() && own.taint.sums == 0 && !own.declared.is_bool();
        let is_first =
            is_index && matches!(own.divergence, Divergence::PerLane | Divergence::Unknown) && range.high == 0;
        bounds.extend(is_first.then_some((Number::FIRST_LANE, Range::tight(1, 1))));
        let guard = match own.role {
            Role::LaneOf32 if matches!(operator, Operator::GreaterOrEqual | Operator::Greater) => {
                guard_number(other.number, true)
            }
            Role::MovedLane { by, is_added: false } if range.low >= 0 => guard_number(by, true),
            Role::MovedLane { by, is_added: true } if range.high < 32 => guard_number(by, false),
            _ => Number::NONE,
        };
        bounds.extend((guard != Number::NONE).then_some((guard, Range::tight(1, 1))));
        bounds
    }
}

/// Between which threads `threadIdx.x` compares differently with a border.
fn border_divergence(operator: Operator, border: &Value) -> Divergence {
    let is_inclusive = matches!(operator, Operator::LessOrEqual | Operator::Greater);
    match border.as_constant().map(|value| value.wrapping_add(is_inclusive.into())) {
        Some(value) if value % 64 == 0 => Divergence::PerWave,
        Some(value) if value % 32 == 0 => Divergence::PerWarp,
        None if border.role == Role::Times32 && !is_inclusive => Divergence::PerWarp,
        _ => Divergence::PerLane,
    }
}

fn boolean(outcome: Option<bool>, divergence: Divergence, taint: Taint, bounds: [Implied; 2]) -> Value {
    let (declared, taint) = (Type::integer(1, true), Taint { wave_size: taint.wave_size, ..taint.indirect() });
    match outcome {
        Some(holds) => Value { taint, ..Value::constant(holds.into(), declared) },
        None => {
            let parts = Some(Rc::new(Parts::Bounds(bounds)));
            Value { range: Range::within(0, 1), declared, divergence, taint, parts, ..Value::default() }
        }
    }
}

/// A joined value, which differs between threads and between rounds where the condition that chose it does.
pub(super) fn chosen_by(mut value: Value, divergence: Divergence, taint: Taint) -> Value {
    if value.as_constant().is_none() {
        value.divergence = value.divergence.max(divergence);
        value.taint = value.taint.with(taint.indirect());
    }
    value
}
