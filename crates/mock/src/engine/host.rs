//! The runtime, as a running kernel sees it.

use std::cell::Cell;
use std::ops::ControlFlow;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};

use rocready_isa::{Fault, Finding, Host, Region};

use super::queue::Queue;
use super::start_worker;
use crate::diagnosis::Scene;
use crate::{changes, launcher};

/// A kernel that has waited this long is not waiting for `printf`, and may need other queues to go on.
const PATIENCE: Duration = Duration::from_millis(500);
pub const DEADLOCK: Duration = Duration::from_secs(30);

/// Each thread that runs blocks has its own.
pub struct Surroundings<'a> {
    pub scene: &'a Scene<'a>,
    pub queue: &'a Queue,
    pub waiting_since: Cell<Instant>,
    /// Whether another worker has taken over the queues.
    pub is_replaced: &'a AtomicBool,
    /// Called before each turn of a block.
    pub on_turn: &'a dyn Fn(),
}

impl Host for Surroundings<'_> {
    fn region(&self, address: u64) -> Option<Region<'_>> {
        self.scene.runtime.memory.reachable(address, self.queue.gpu)
    }

    fn report(&self, finding: &Finding) {
        self.scene.explain_once(finding).inspect(|report| launcher::report_finding(report));
    }

    fn warn(&self, overread: &Fault) {
        self.scene.warn_of_overread(overread);
    }

    fn interrupt(&self, _: u32) {
        self.scene.runtime.signals.await_answers();
    }

    fn wait(&self, rounds: u64) -> ControlFlow<()> {
        if rounds == 1 {
            self.waiting_since.set(Instant::now());
        }
        let waited = self.waiting_since.get().elapsed();
        if waited > DEADLOCK {
            return ControlFlow::Break(());
        }
        if waited > PATIENCE && !self.is_replaced.swap(true, Relaxed) {
            start_worker();
        }
        // The kernel may have changed a signal that the host sleeps on.
        changes::announce();
        std::thread::sleep((waited / 8).clamp(Duration::from_micros(10), Duration::from_millis(5)));
        ControlFlow::Continue(())
    }

    fn cancelled(&self) -> bool {
        (self.on_turn)();
        self.queue.is_stopped()
    }
}
