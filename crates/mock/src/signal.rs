//! Signals: 64-bit values in shared memory, through which the host and the GPU wait for each other.

use std::collections::{BTreeMap, VecDeque};
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use crate::boundary::Span;
use crate::memory::Memory;
use crate::status::{Result, Status};
use crate::{changes, lock};

/// The size of an `amd_signal_t`, and the words of it that are used.
const SIZE: u64 = 64;
const KIND: usize = 0;
const VALUE: usize = 1;
const MAILBOX_ADDRESS: usize = 2;
const EVENT_ID: usize = 3;
const START_TIME: usize = 4;
const END_TIME: usize = 5;
/// A reserved word. A kernel that changes the signal writes the event id here, and then raises an interrupt.
const MAILBOX: usize = 7;
const KIND_USER: u64 = 1;

const SIGNALS_IN_A_BATCH: u64 = 1024;
const ANSWER_TIME: Duration = Duration::from_secs(2);

/// A moment in the order of submissions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Moment(u64);

impl Moment {
    pub fn now() -> Self {
        static CLOCK: AtomicU64 = AtomicU64::new(1);
        Self(CLOCK.fetch_add(1, SeqCst))
    }
}

pub struct Signal {
    span: Span,
    /// The queue whose doorbell this is.
    pub doorbell_of: Option<u64>,
    last_at_zero: AtomicU64,
    /// The value with which a thread of the host last went to sleep on it.
    slept_on: Mutex<Option<i64>>,
    /// Whether a kernel's interrupt has once found no one listening.
    is_unheeded: AtomicBool,
}

/// `hsa_signal_condition_t` and the value that it compares with.
#[derive(Clone, Copy, Debug)]
pub struct Condition {
    pub comparison: u32,
    pub value: i64,
}

#[derive(Default)]
pub struct Signals(Mutex<Table>);

#[derive(Default)]
struct Table {
    live: BTreeMap<u64, Arc<Signal>>,
    /// The oldest comes first, so that a destroyed signal's handle stays invalid for long.
    unused: VecDeque<Span>,
}

impl Condition {
    pub fn holds(self, value: i64) -> bool {
        match self.comparison {
            0 => value == self.value,
            1 => value != self.value,
            2 => value < self.value,
            _ => value >= self.value,
        }
    }
}

impl Signal {
    pub fn handle(&self) -> u64 {
        self.span.start()
    }

    pub fn value(&self) -> i64 {
        self.word(VALUE).load(SeqCst) as i64
    }

    pub fn value_address(&self) -> u64 {
        self.handle() + 8 * VALUE as u64
    }

    /// Changes the value in one step, and returns the old one.
    pub fn update(&self, change: impl Fn(i64) -> i64) -> i64 {
        let apply = |old| {
            if old == 0 {
                self.last_at_zero.fetch_max(Moment::now().0, SeqCst);
            }
            Some(change(old as i64) as u64)
        };
        let (Ok(old) | Err(old)) = self.word(VALUE).fetch_update(SeqCst, SeqCst, apply);
        changes::announce();
        old as i64
    }

    /// A real GPU watches all its queues at once, and sees a signal reach zero before the host can use it again. The
    /// mock may be busy with another queue then.
    pub fn has_been_zero_since(&self, moment: Moment) -> bool {
        self.value() == 0 || self.last_at_zero.load(SeqCst) > moment.0
    }

    /// The value if it meets the condition. If not, the caller is taken to go on waiting.
    pub fn check_for_waiter(&self, condition: Condition) -> Option<i64> {
        let value = self.value();
        if condition.holds(value) {
            return Some(value);
        }
        if lock(&self.slept_on).replace(value) != Some(value) {
            changes::announce();
        }
        None
    }

    /// Marks the work that ran between these times as done.
    pub fn complete(&self, [start, end]: [u64; 2]) {
        self.word(START_TIME).store(start, SeqCst);
        self.word(END_TIME).store(end, SeqCst);
        self.update(|value| value.wrapping_sub(1));
    }

    pub fn times(&self) -> [u64; 2] {
        [START_TIME, END_TIME].map(|index| self.word(index).load(SeqCst))
    }

    fn word(&self, index: usize) -> &AtomicU64 {
        &self.span.words()[index]
    }
}

impl Signals {
    pub fn create(&self, memory: &Memory, value: i64, doorbell_of: Option<u64>) -> Result<Arc<Signal>> {
        let mut table = lock(&self.0);
        if table.unused.len() < SIGNALS_IN_A_BATCH as usize {
            let batch = memory.allocate_for_runtime("the signals", SIGNALS_IN_A_BATCH * SIZE)?;
            table.unused.extend((0..SIGNALS_IN_A_BATCH).filter_map(|index| batch.part(index * SIZE, SIZE)));
        }
        let span = table.unused.pop_front().ok_or(Status::OUT_OF_RESOURCES)?;
        span.write(0, &[0; SIZE as usize]);
        let (last_at_zero, slept_on, is_unheeded) = Default::default();
        let signal = Arc::new(Signal { span, doorbell_of, last_at_zero, slept_on, is_unheeded });
        signal.word(MAILBOX_ADDRESS).store(span.start() + 8 * MAILBOX as u64, SeqCst);
        signal.word(EVENT_ID).store(1, SeqCst);
        signal.word(KIND).store(KIND_USER, SeqCst);
        signal.word(VALUE).store(value as u64, SeqCst);
        table.live.insert(signal.handle(), Arc::clone(&signal));
        Ok(signal)
    }

    pub fn get(&self, handle: u64) -> Result<Arc<Signal>> {
        lock(&self.0).live.get(&handle).cloned().ok_or(Status::INVALID_SIGNAL)
    }

    /// Handle 0 stands for no signal.
    pub fn optional(&self, handle: u64) -> Result<Option<Arc<Signal>>> {
        (handle != 0).then(|| self.get(handle)).transpose()
    }

    pub fn destroy(&self, handle: u64) -> Result {
        let mut table = lock(&self.0);
        let signal = table.live.remove(&handle).ok_or(Status::INVALID_SIGNAL)?;
        table.unused.push_back(signal.span);
        Ok(())
    }

    /// Holds up a kernel that has raised an interrupt, until the host has acted on it and is waiting again. Otherwise
    /// the order of `printf`'s lines would depend on how quickly the host answers.
    pub fn await_answers(&self) {
        let is_posted =
            |signal: &&Arc<Signal>| signal.word(MAILBOX).swap(0, SeqCst) != 0 && !signal.is_unheeded.load(SeqCst);
        let posted: Vec<_> = lock(&self.0).live.values().filter(is_posted).cloned().collect();
        changes::announce();
        for signal in posted {
            let is_answered = || (*lock(&signal.slept_on) == Some(signal.value())).then_some(());
            let answered = changes::wait_until(Some(Instant::now() + ANSWER_TIME), is_answered);
            signal.is_unheeded.store(answered.is_none(), SeqCst);
        }
    }

    /// The handles of the signals that the client made.
    pub fn handles(&self) -> Vec<u64> {
        lock(&self.0)
            .live
            .values()
            .filter(|signal| signal.doorbell_of.is_none())
            .map(|signal| signal.handle())
            .collect()
    }
}
