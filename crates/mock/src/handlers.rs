//! The client's callbacks for signals and for faults.

use std::sync::{Arc, Mutex, Once};

use crate::agent::Agent;
use crate::signal::{Condition, Signal};
use crate::status::Status;
use crate::trace::{self, Event, hex};
use crate::{changes, launcher, lock};

/// Returns whether it wants to be called again.
pub type SignalCallback = extern "C" fn(value: i64, data: u64) -> bool;
pub type EventCallback = extern "C" fn(event: &MemoryFaultEvent, data: u64) -> Status;

/// `hsa_amd_event_t`, for a memory fault.
#[repr(C)]
pub struct MemoryFaultEvent {
    kind: u32,
    agent: Agent,
    address: u64,
    reasons: u32,
}

pub struct Watch {
    pub signal: Arc<Signal>,
    pub condition: Condition,
    pub callback: SignalCallback,
    pub data: u64,
}

static WATCHES: Mutex<Vec<Watch>> = Mutex::new(Vec::new());
static EVENT_CALLBACKS: Mutex<Vec<(EventCallback, u64)>> = Mutex::new(Vec::new());

/// Callbacks run on one thread, the oldest first.
pub fn watch(watch: Watch) {
    static THREAD: Once = Once::new();
    THREAD.call_once(|| launcher::spawn("mock handlers", serve));
    lock(&WATCHES).push(watch);
    changes::announce();
}

fn serve() {
    while let Some((watch, value)) = changes::wait_until(None, take_due) {
        trace::emit(|| Event::new("handler", hex(watch.signal.handle())).with("value", value));
        if (watch.callback)(value, watch.data) {
            lock(&WATCHES).push(watch);
        }
    }
}

fn take_due() -> Option<(Watch, i64)> {
    let mut watches = lock(&WATCHES);
    let values = watches.iter().map(|watch| watch.signal.value());
    let (index, value) = values.enumerate().find(|&(index, value)| watches[index].condition.holds(value))?;
    Some((watches.remove(index), value))
}

pub fn listen_for_events(callback: EventCallback, data: u64) {
    lock(&EVENT_CALLBACKS).push((callback, data));
}

/// Tells the client that a page was not present, and returns whether it has dealt with that.
pub fn raise_memory_fault(agent: Agent, address: u64) -> bool {
    let event = MemoryFaultEvent { kind: 0, agent, address, reasons: 1 };
    let callbacks = lock(&EVENT_CALLBACKS).clone();
    callbacks.into_iter().filter(|&(callback, data)| callback(&event, data) == Status::SUCCESS).count() > 0
}

pub fn forget_all() {
    lock(&WATCHES).clear();
    lock(&EVENT_CALLBACKS).clear();
}
