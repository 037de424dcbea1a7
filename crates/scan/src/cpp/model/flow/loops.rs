//! Loops: the values that a counter takes, and loops that only wait.

use rocready_syntax::cpp::body::{Change, Loop, Operator, Place};

use super::Flow;
use super::conditions::{Changes, MAX_IN_FORCE};
use super::memory::PollKind;
use super::statements::Exit;
use crate::cpp::model::facts::{Event, Sign, Spin};
use crate::cpp::model::range::{Range, fold};
use crate::cpp::model::value::{Divergence, Id, Number, Role, Taint, Value};

/// How many `break`s and `continue`s of one loop bring their assignments along.
const MAX_JUMPS: usize = 16;

/// A loop or a `switch` that is being followed.
#[derive(Default)]
pub(super) struct OpenLoop {
    is_switch: bool,
    frame: usize,
    /// How many conditions were open before it.
    conditions: usize,
    /// For each way out, what decides whether it is taken.
    ways_out: Vec<Taint>,
    /// The assignments of the paths that jump.
    jumps: Vec<Changes>,
}

/// How much the kernel had done when a loop began.
struct Before {
    serial: u32,
    polls: usize,
    stores: usize,
    barriers: usize,
}

impl Flow<'_> {
    pub(super) fn run_loop(&mut self, found: &Loop) {
        self.loop_serial += 1;
        let (head, serial) = (found.head.used, self.loop_serial);
        let before = Before {
            serial,
            polls: self.polls.len(),
            stores: self.kernel.stores.len(),
            barriers: self.kernel.barriers,
        };
        let counters: Vec<_> =
            found.changes.iter().filter_map(|(slot, change)| self.widen(*slot, change, head)).collect();
        self.loops.push(OpenLoop {
            frame: self.frames.len(),
            conditions: self.conditions.len(),
            ..OpenLoop::default()
        });
        let test =
            |flow: &mut Self| found.condition.as_ref().map_or(Value::int(1), |condition| flow.evaluate(condition));
        // The test of a `do` also holds for every round but the first, and that nearly always passes it too.
        let first = if found.tests_first {
            test(self)
        } else {
            let runs = std::mem::replace(&mut self.runs, false);
            let (value, _) = self.tentatively(test);
            self.runs = runs;
            Value { range: Range::ANY, ..value }
        };
        let entry = Value { taint: Taint::default(), ..first.clone() };
        let outer_bounds = self.bounds.len();
        let round = self.side(head, &entry, true, |flow| {
            counters.iter().for_each(|counter| flow.bound_counter(counter));
            if flow.block(found.body) != Exit::Returns {
                let jumps = flow.loops.last_mut().map(|open| open.jumps.clone()).unwrap_or_default();
                flow.join_paths(jumps.into_iter().chain([Vec::new()]).collect(), &Value::int(0));
                found.step.iter().for_each(|step| drop(flow.evaluate(step)));
            }
            // The bounds of this round do not hold for the next test.
            flow.bounds.truncate(outer_bounds);
            test(flow)
        });
        let mut open = self.loops.pop().unwrap_or_default();
        let Some((again, changes)) = round else { return };
        open.ways_out.extend((again.range.truth() != Some(true)).then_some(again.taint));
        self.join_paths(vec![changes, Vec::new()], &Value::depending_on([&again]));
        if self.kernel.barriers > before.barriers {
            // The next round's barrier follows the returns of this one.
            self.barrier();
        } else if self.runs && self.kernel.is_on_device {
            self.check_waiting(head, &open.ways_out, &before);
        }
    }

    /// Makes a variable stand for its value in any round. Returns it if it steps by a constant from a constant.
    fn widen(&mut self, slot: usize, change: &Change, head: Place) -> Option<Counter> {
        let index = self.frame().base + slot;
        let start = self.narrowed(self.variables[index].clone());
        let mut value = Value { range: Range::ANY, role: Role::None, parts: None, ..start.clone() };
        value.number = Number::of((index, self.loop_serial));
        value.taint = start.taint.with(Taint::default());
        if !matches!(change, Change::Literal) {
            value.taint.varies_in = self.loop_serial;
        }
        let mut counter = None;
        if let Change::Step(operator, amount) = change {
            let runs = std::mem::replace(&mut self.runs, false);
            let (amount, _) = self.tentatively(|flow| flow.evaluate(amount));
            self.runs = runs;
            value.range = reach(start.range, *operator, amount.range);
            value.divergence = start.divergence.max(amount.divergence);
            if *operator == Operator::Add && start.role == Role::ThreadIndex {
                value.role = Role::ThreadIndex;
            }
            if *operator == Operator::Add
                && start.role == Role::LaneOfWave
                && amount.as_plain_constant() == Some(32)
                && start.range.high >= 32
            {
                self.count_in_32(head, Some(Sign::Stride));
            }
            counter = start.as_constant().zip(amount.as_constant()).map(|(start, amount)| Counter {
                number: value.number,
                index,
                start,
                operator: *operator,
                amount,
            });
        }
        self.set(index, value);
        counter
    }

    /// Narrows a counter to the first and the last value that it takes within the loop's test.
    fn bound_counter(&mut self, counter: &Counter) {
        let allowed = self.bounded(counter.number, Range { is_tight: true, ..self.variables[counter.index].range });
        if let Some(last) = counter.last_within(allowed) {
            let range =
                Range { low: counter.start.min(last), high: counter.start.max(last), is_tight: allowed.is_tight };
            let value = Value { range, ..self.variables[counter.index].clone() };
            self.set(counter.index, value);
        }
    }

    /// Notes a `break`, or a `return` from every loop of this function.
    pub(super) fn leave_loop(&mut self, is_return: bool) {
        let frame = self.frames.len();
        let own = self.loops.iter_mut().rev().take_while(|open| open.frame == frame);
        for open in own.take(if is_return { usize::MAX } else { 1 }).filter(|open| self.runs && !open.is_switch) {
            let conditions = self.conditions.iter().skip(open.conditions).rev().take(MAX_IN_FORCE);
            open.ways_out.push(conditions.fold(Taint::default(), |sum, condition| sum.with(condition.taint)));
        }
    }

    /// Keeps the assignments of a path that ends in `break` or `continue`.
    pub(super) fn jump_with(&mut self, mut changes: Changes, condition: &Value) {
        if let Some(open) =
            self.loops.last_mut().filter(|open| self.runs && open.jumps.len() < MAX_JUMPS && !changes.is_empty())
        {
            changes.iter_mut().for_each(|change| change.1.taint = change.1.taint.with(condition.taint.indirect()));
            open.jumps.push(changes);
        }
    }

    pub(super) fn open_switch(&mut self) {
        self.loops.push(OpenLoop { is_switch: true, frame: self.frames.len(), ..OpenLoop::default() });
    }

    pub(super) fn close_switch(&mut self) -> Vec<Changes> {
        self.loops.pop().map(|open| open.jumps).unwrap_or_default()
    }

    /// A loop waits if every way out depends on memory that it reads again and again, and on no counter.
    fn check_waiting(&mut self, head: Place, ways_out: &[Taint], before: &Before) {
        let polls = |taint: &Taint| taint.poll.is_some_and(|poll| poll.index() >= before.polls);
        if ways_out.iter().any(|taint| taint.varies_in >= before.serial) {
            return;
        }
        let Some(way) = ways_out.iter().find(|taint| polls(taint)) else { return };
        self.kernel.needs_whole_body = true;
        let poll = self.polls[way.poll.map_or(0, Id::index)];
        let mut stores = self.kernel.stores[before.stores..].iter();
        let is_alone = poll.group_of_one >= self.wave;
        let in_force = self.conditions.iter().rev().take(MAX_IN_FORCE);
        let waiting = in_force.map(|condition| condition.divergence).max().unwrap_or(Divergence::Uniform);
        let is_whole_waves = waiting == Divergence::PerWave || waiting == Divergence::PerWarp && self.wave == 32;
        let spin = match poll.kind {
            PollKind::Lock if stores.any(|store| store.0 == poll.memory.object && store.1 != poll.place) => return,
            PollKind::Lock if poll.memory.is_per_thread || poll.group_of_one > 64 => return,
            PollKind::Lock => (!is_alone).then_some(Spin::Lock),
            // A loop that writes to memory does work of its own.
            PollKind::Read if stores.next().is_some() => return,
            PollKind::Read if poll.memory.is_shared => (!is_whole_waves).then_some(Spin::SharedFlag),
            PollKind::Read => {
                let waits_for_earlier_block = is_alone && way.is_ticket;
                if !is_whole_waves && !waits_for_earlier_block {
                    self.kernel.global_waits.push((head, poll.memory.object, self.kernel.stores.len(), way.is_ticket));
                }
                return;
            }
        };
        self.kernel.summary.needs_independent_warps = true;
        spin.into_iter().for_each(|spin| self.note(head, Event::Spin(spin)));
    }
}

struct Counter {
    number: Number,
    index: usize,
    start: i64,
    operator: Operator,
    amount: i64,
}

impl Counter {
    fn last_within(&self, allowed: Range) -> Option<i64> {
        let step = match self.operator {
            Operator::Add => self.amount,
            Operator::Subtract => self.amount.checked_neg()?,
            _ => {
                let next = |&value: &i64| fold(self.operator, value, self.amount).filter(|&next| next != value);
                let values = std::iter::successors(Some(self.start), next).take(64);
                let is_bounded = allowed.most().is_some() && allowed.low != i64::MIN;
                return values
                    .take_while(|value| (allowed.low..=allowed.high).contains(value))
                    .last()
                    .filter(|_| is_bounded);
            }
        };
        let end = Some(if step > 0 { allowed.high } else { allowed.low })
            .filter(|end| ![i64::MIN, i64::MAX].contains(end))?;
        self.start.checked_add(end.checked_sub(self.start)?.checked_div(step)?.max(0).checked_mul(step)?)
    }
}

/// The values that a variable can take from `start`, if it is stepped any number of times.
fn reach(start: Range, operator: Operator, amount: Range) -> Range {
    // Only a step of one is sure to meet whatever bound a test sets.
    let is_tight =
        start.is_tight && amount.constant() == Some(1) && matches!(operator, Operator::Add | Operator::Subtract);
    match operator {
        _ if amount.low < 0 => Range::ANY,
        Operator::Add => Range { high: i64::MAX, is_tight, ..start },
        Operator::Subtract => Range { low: i64::MIN, is_tight, ..start },
        Operator::Multiply | Operator::ShiftLeft if start.low >= 0 => Range::within(start.low, i64::MAX),
        Operator::Divide | Operator::ShiftRight if start.low >= 0 => Range::within(0, start.high),
        _ => Range::ANY,
    }
}
