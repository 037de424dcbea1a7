//! Where the results of downward shuffles end up.
//!
//! In a tree of such shuffles the first lane of a group reads only from its own 32, on any width. The tree is right if
//! nothing that the other lanes work out from it leaves the thread.

use rustc_hash::FxHashMap;

use super::Flow;
use super::conditions::MAX_IN_FORCE;
use crate::cpp::model::range::Range;
use crate::cpp::model::value::{Memory, Number, Value};

/// Sets of a kernel's shuffles. Those that share a bit are judged together.
#[derive(Default)]
pub(super) struct Sums {
    from_first_lanes: u64,
    from_other_lanes: u64,
    /// What each of a thread's own arrays holds.
    in_arrays: FxHashMap<Number, u64>,
}

pub(super) fn bit(shuffle: usize) -> u64 {
    1 << (shuffle % 64)
}

impl Sums {
    pub fn is_for_first_lanes(&self, shuffle: usize) -> bool {
        self.from_first_lanes & !self.from_other_lanes & bit(shuffle) != 0
    }

    pub fn in_array(&self, memory: Memory) -> u64 {
        self.in_arrays.get(&memory.object).filter(|_| memory.is_private).copied().unwrap_or(0)
    }
}

impl Flow<'_> {
    /// Those that a value is worked out from, or that decide whether it is.
    fn sums_in(&self, value: &Value) -> u64 {
        let conditions =
            self.conditions.iter().rev().take(if self.kernel.shuffles.is_empty() { 0 } else { MAX_IN_FORCE });
        if self.runs { conditions.fold(value.taint.sums, |sums, condition| sums | condition.taint.sums) } else { 0 }
    }

    /// A value goes to memory, to a function that is not followed, or to a caller that is not seen.
    pub(super) fn let_out(&mut self, value: &Value) {
        let sums = self.sums_in(value);
        if sums != 0 && self.bounded(Number::FIRST_LANE, Range::within(0, 1)).low == 1 {
            self.kernel.sums.from_first_lanes |= sums;
        } else {
            self.kernel.sums.from_other_lanes |= sums;
        }
    }

    pub(super) fn store_sums(&mut self, target: &Value, value: &Value) {
        let both = Value::depending_on([target, value]);
        match (target.memory.filter(|memory| memory.is_private), self.sums_in(&both)) {
            (_, 0) => {}
            (Some(memory), sums) => *self.kernel.sums.in_arrays.entry(memory.object).or_default() |= sums,
            (None, _) => self.let_out(&both),
        }
    }

    /// Every lane gets the first lane's value.
    pub(super) fn take_from_first_lane(&mut self, value: &mut Value) {
        self.kernel.sums.from_first_lanes |= std::mem::take(&mut value.taint.sums);
    }
}
