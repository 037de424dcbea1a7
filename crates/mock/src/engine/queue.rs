//! A ring of packets that a client fills and one GPU works through.

use std::collections::VecDeque;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::SeqCst};

use rocready_isa::{LDS_APERTURE, SCRATCH_APERTURE};

use super::packet::{self, Body, Packet};
use super::{Ticket, Worker, kernel};
use crate::agent::Agent;
use crate::boundary::{PAGE, Span, process};
use crate::runtime::Runtime;
use crate::status::{Result, Status};
use crate::trace::{self, Event, hex};
use crate::{changes, diagnosis, launcher, lock};

pub const MIN_PACKETS: u32 = 64;
pub const MAX_PACKETS: u32 = 128 << 10;

/// Words of an `amd_queue_t`.
const TYPE_AND_FEATURES: usize = 0;
const RING_ADDRESS: usize = 1;
const DOORBELL: usize = 2;
const RING_SIZE: usize = 3;
const ID: usize = 4;
const WRITE_INDEX: usize = 7;
const APERTURES: usize = 8;
const READ_INDEX: usize = 16;
const FEATURE_KERNEL_DISPATCH: u64 = 1;

pub type ErrorCallback = extern "C" fn(status: Status, queue: u64, data: u64);

pub struct Queue {
    pub gpu: Agent,
    /// The `amd_queue_t` in the first page, then the ring.
    span: Span,
    size: u64,
    doorbell: u64,
    on_error: Option<(ErrorCallback, u64)>,
    /// For each ring of the doorbell whose packets are not all done, the index of its last one.
    rung: Mutex<VecDeque<(u64, Ticket)>>,
    is_busy: AtomicBool,
    is_stopped: AtomicBool,
}

pub const COOPERATIVE: u32 = 2;

/// Why a queue goes no further.
pub enum Halt {
    /// The client's callback is told.
    Error(Status),
    /// The whole process is told, and as a rule aborted.
    MemoryFault {
        address: u64,
        is_injected: bool,
    },
    Silently,
}

impl Queue {
    pub(super) fn new(
        runtime: &Runtime,
        gpu: Agent,
        size: u32,
        kind: u32,
        on_error: Option<(ErrorCallback, u64)>,
    ) -> Result<Self> {
        static QUEUES: AtomicU64 = AtomicU64::new(0);
        let size = u64::from(size.max(MIN_PACKETS));
        let span = runtime.memory.allocate_for_runtime("a queue", PAGE + size * packet::SIZE)?;
        let doorbell = runtime.signals.create(&runtime.memory, 0, Some(span.start()))?.handle();
        let (rung, is_busy, is_stopped) = Default::default();
        let queue = Self { gpu, span, size, doorbell, on_error, rung, is_busy, is_stopped };
        let fields = [
            (TYPE_AND_FEATURES, u64::from(kind) | FEATURE_KERNEL_DISPATCH << 32),
            (RING_ADDRESS, span.start() + PAGE),
            (DOORBELL, doorbell),
            (RING_SIZE, size),
            (ID, QUEUES.fetch_add(1, SeqCst)),
            (APERTURES, LDS_APERTURE >> 32 | SCRATCH_APERTURE),
        ];
        fields.into_iter().for_each(|(word, value)| span.words()[word].store(value, SeqCst));
        (0..size).for_each(|index| queue.slot(index)[0].store(packet::INVALID, SeqCst));
        Ok(queue)
    }

    pub fn handle(&self) -> u64 {
        self.span.start()
    }

    /// Its kernels may wait at a barrier of the whole grid.
    pub(super) fn is_cooperative(&self) -> bool {
        self.span.words()[TYPE_AND_FEATURES].load(SeqCst) as u32 == COOPERATIVE
    }

    pub fn write_index(&self) -> &AtomicU64 {
        &self.span.words()[WRITE_INDEX]
    }

    pub fn read_index(&self) -> &AtomicU64 {
        &self.span.words()[READ_INDEX]
    }

    /// The client has written the packets up to this index.
    pub fn ring(&self, last: u64) {
        let mut rung = lock(&self.rung);
        if rung.back().map_or(last >= self.read_index().load(SeqCst), |&(before, _)| last > before) {
            rung.push_back((last, Ticket::now()));
        }
        drop(rung);
        changes::announce();
    }

    /// Ends the running kernel, and starts no other.
    pub fn stop(&self) {
        self.is_stopped.store(true, SeqCst);
        changes::wait_until(None, || (!self.is_busy.load(SeqCst)).then_some(()));
    }

    pub(super) fn is_stopped(&self) -> bool {
        self.is_stopped.load(SeqCst)
    }

    pub(super) fn release(&self, runtime: &Runtime) {
        self.stop();
        let _ = runtime.signals.destroy(self.doorbell);
        runtime.memory.release(self.handle());
    }

    pub(super) fn unfinished(&self) -> Vec<Ticket> {
        lock(&self.rung).iter().map(|&(_, ticket)| ticket).collect()
    }

    /// The ticket of the next packet, if it can run now.
    pub(super) fn ready(&self, runtime: &Runtime) -> Option<Ticket> {
        if self.is_busy.load(SeqCst) || self.is_stopped() {
            return None;
        }
        let (_, ticket) = *lock(&self.rung).front()?;
        // A client destroys a signal only once it has fired.
        let has_fired = |&handle: &u64| {
            runtime.signals.get(handle).ok().is_none_or(|signal| signal.has_been_zero_since(ticket.moment))
        };
        let is_ready = match self.next_packet()?.body {
            Body::Barrier { signals, needs_all: true } => signals.iter().all(has_fired),
            Body::Barrier { signals, needs_all: false } => signals.iter().any(has_fired),
            Body::BarrierValue { signal, mask, condition } => {
                let is_met = |value| condition.holds(value & mask);
                let signal = runtime.signals.get(signal).ok();
                signal.is_none_or(|signal| {
                    is_met(signal.value()) || is_met(0) && signal.has_been_zero_since(ticket.moment)
                })
            }
            Body::Launch(_) | Body::Vendor(_) | Body::Malformed(_) => true,
        };
        is_ready.then_some(ticket)
    }

    /// Keeps [`stop`](Self::stop) waiting until [`run_next`](Self::run_next) is done. Fails if that came first.
    pub(super) fn claim(&self) -> bool {
        self.is_busy.store(true, SeqCst);
        let may_run = !self.is_stopped();
        self.is_busy.store(may_run, SeqCst);
        may_run
    }

    pub(super) fn run_next(&self, runtime: &Runtime, ticket: Ticket, worker: &mut Worker) {
        let outcome = self.next_packet().map_or(Ok(()), |packet| self.run(runtime, &packet, ticket, worker));
        if outcome.is_err() {
            self.is_stopped.store(true, SeqCst);
        }
        // Before any callback, which may destroy the queue.
        self.is_busy.store(false, SeqCst);
        changes::announce();
        match outcome {
            Err(Halt::Error(status)) => self.report(status),
            Err(Halt::MemoryFault { address, is_injected }) => diagnosis::memory_fault(self.gpu, address, is_injected),
            Err(Halt::Silently) | Ok(()) => {}
        }
    }

    fn run(
        &self,
        runtime: &Runtime,
        packet: &Packet,
        ticket: Ticket,
        worker: &mut Worker,
    ) -> std::result::Result<(), Halt> {
        let (index, start_time) = (self.read_index().load(SeqCst), process::nanoseconds());
        let begin = |event: Event| {
            let event =
                event.with("agent", self.gpu.to_string()).with("queue", hex(self.handle())).with("packet", index);
            event.with("signal", hex(packet.completion_signal)).with("submitted", ticket.event)
        };
        let barrier = |kind: &str, signals: &[u64]| {
            let after = || signals.iter().copied().map(hex).collect::<Vec<_>>();
            trace::emit(|| begin(Event::new("barrier", kind).with("after", after())))
        };
        let completion = runtime.signals.optional(packet.completion_signal).map_err(|status| {
            launcher::say(format_args!(
                "a packet's completion signal, {:#x}, does not exist",
                packet.completion_signal
            ));
            Halt::Error(status)
        })?;
        let started = match &packet.body {
            Body::Launch(launch) => kernel::launch(runtime, self, index, launch, worker, begin)?,
            Body::Barrier { signals, needs_all } => barrier(if *needs_all { "and" } else { "or" }, signals),
            Body::BarrierValue { signal, .. } => barrier("value", &[*signal]),
            Body::Vendor(format) => launcher::give_up(format_args!("AMD's packet format {format} is not implemented")),
            Body::Malformed(kind) => {
                launcher::say(format_args!("packet {index} of a queue has type {kind}, which a GPU does not take"));
                return Err(Halt::Error(Status::INVALID_PACKET_FORMAT));
            }
        };
        trace::emit(|| Event::new("done", started));
        self.slot(index)[0].store(packet::INVALID, SeqCst);
        let mut rung = lock(&self.rung);
        self.read_index().store(index + 1, SeqCst);
        rung.pop_front_if(|(last, _)| *last <= index);
        drop(rung);
        completion.inspect(|signal| signal.complete([start_time, process::nanoseconds()]));
        Ok(())
    }

    fn report(&self, status: Status) {
        trace::emit(|| Event::new("queue_error", status.name()).with("queue", hex(self.handle())));
        let Some((callback, data)) = self.on_error else {
            launcher::say(format_args!("a queue without an error callback stopped with {}", status.name()));
            std::process::abort();
        };
        callback(status, self.handle(), data);
    }

    fn next_packet(&self) -> Option<Packet> {
        // The header is read first, as the client writes it last.
        let slot = self.slot(self.read_index().load(SeqCst));
        Packet::parse(std::array::from_fn(|word| slot[word].load(SeqCst)))
    }

    pub(super) fn slot_address(&self, index: u64) -> u64 {
        self.handle() + PAGE + index % self.size * packet::SIZE
    }

    fn slot(&self, index: u64) -> &[AtomicU64] {
        &self.span.words()[(self.slot_address(index) - self.handle()) as usize / 8..][..8]
    }
}
