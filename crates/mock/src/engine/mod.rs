//! Runs what clients submit, behind their backs as a GPU does.
//!
//! One thread takes the oldest job that is ready, across all queues and GPUs, so the order is the same in every run.
//! Only a kernel that waits long for other work gives that thread's task to a new one.

mod copy;
mod host;
mod kernel;
mod packet;
mod queue;

use std::collections::{BTreeMap, VecDeque};
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Mutex, Once};

use rocready_isa::CodeCache;

pub use copy::{Side, Transfer, engine_between};
pub use queue::{COOPERATIVE, ErrorCallback, MAX_PACKETS, MIN_PACKETS, Queue};

use crate::agent::Agent;
use crate::runtime::Runtime;
use crate::signal::Moment;
use crate::status::{Result, Status};
use crate::{changes, launcher, lock, trace};

#[derive(Default)]
pub struct Engine {
    queues: Mutex<BTreeMap<u64, Arc<Queue>>>,
    /// By the GPU's node and the engine's id.
    transfers: Mutex<BTreeMap<(u32, u32), CopyEngine>>,
}

/// What a copy engine has yet to do. It works in order.
type CopyEngine = VecDeque<(Ticket, Transfer)>;

/// When a job was submitted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Ticket {
    moment: Moment,
    /// The call's `seq` in the trace.
    event: u64,
}

enum Job {
    Packet(Arc<Queue>),
    Transfer(Transfer),
}

/// What the thread that runs jobs keeps between them.
#[derive(Default)]
struct Worker {
    /// One for each of `--jobs`.
    code: Vec<CodeCache>,
    unloads_seen: u64,
    is_replaced: AtomicBool,
}

impl Ticket {
    fn now() -> Self {
        Self { moment: Moment::now(), event: trace::last_event() }
    }
}

impl Engine {
    pub fn create_queue(
        &self,
        runtime: &Runtime,
        gpu: Agent,
        size: u32,
        kind: u32,
        on_error: Option<(ErrorCallback, u64)>,
    ) -> Result<u64> {
        let queue = Queue::new(runtime, gpu, size, kind, on_error)?;
        let handle = queue.handle();
        lock(&self.queues).insert(handle, Arc::new(queue));
        start_once();
        Ok(handle)
    }

    pub fn queue(&self, handle: u64) -> Result<Arc<Queue>> {
        lock(&self.queues).get(&handle).cloned().ok_or(Status::INVALID_QUEUE)
    }

    pub fn destroy_queue(&self, runtime: &Runtime, handle: u64) -> Result {
        let queue = lock(&self.queues).remove(&handle).ok_or(Status::INVALID_QUEUE)?;
        queue.release(runtime);
        Ok(())
    }

    pub fn submit(&self, transfer: Transfer) {
        lock(&self.transfers).entry(transfer.engine()).or_default().push_back((Ticket::now(), transfer));
        start_once();
        changes::announce();
    }

    pub fn queue_handles(&self) -> Vec<u64> {
        lock(&self.queues).keys().copied().collect()
    }

    /// The trace events of the calls whose work is not done.
    pub fn unfinished(&self) -> Vec<u64> {
        let mut tickets: Vec<_> = lock(&self.queues).values().flat_map(|queue| queue.unfinished()).collect();
        tickets.extend(lock(&self.transfers).values().flatten().map(|(ticket, _)| *ticket));
        tickets.sort();
        tickets.into_iter().map(|ticket| ticket.event).collect()
    }

    pub fn clear(&self, runtime: &Runtime) {
        lock(&self.transfers).clear();
        for handle in self.queue_handles() {
            let _ = self.destroy_queue(runtime, handle);
        }
    }

    fn take_oldest_ready(&self, runtime: &Runtime) -> Option<(Ticket, Job)> {
        // What is submitted during the search waits for the next one: it could overtake older work that the search
        // has passed already.
        let start = Moment::now();
        let queues = lock(&self.queues);
        let packets = queues.values().filter_map(|queue| Some((queue.ready(runtime)?, queue)));
        let packet = packets.filter(|(ticket, _)| ticket.moment < start).min_by_key(|(ticket, _)| *ticket);
        let limit = packet.map_or(start, |(ticket, _)| ticket.moment);

        let mut transfers = lock(&self.transfers);
        let is_next = |(ticket, transfer): &(Ticket, Transfer)| ticket.moment < limit && transfer.is_ready(*ticket);
        let engines = transfers.values_mut().filter(|engine| engine.front().is_some_and(is_next));
        match engines.min_by_key(|engine| engine[0].0).and_then(VecDeque::pop_front) {
            Some((ticket, transfer)) => Some((ticket, Job::Transfer(transfer))),
            None => packet
                .filter(|(_, queue)| queue.claim())
                .map(|(ticket, queue)| (ticket, Job::Packet(Arc::clone(queue)))),
        }
    }
}

fn start_once() {
    static STARTED: Once = Once::new();
    STARTED.call_once(start_worker);
}

fn start_worker() {
    launcher::spawn("mock gpu", || {
        let (runtime, mut worker) = (Runtime::get(), Worker::default());
        while !*worker.is_replaced.get_mut() {
            match changes::wait_until(None, || runtime.engine.take_oldest_ready(runtime)) {
                Some((ticket, Job::Packet(queue))) => queue.run_next(runtime, ticket, &mut worker),
                Some((ticket, Job::Transfer(transfer))) => transfer.run(runtime, ticket),
                None => {}
            }
        }
    });
}
