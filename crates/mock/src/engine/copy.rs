//! Copies that a GPU's copy engines make.

use std::sync::Arc;

use super::Ticket;
use crate::agent::Agent;
use crate::boundary::{Span, process};
use crate::diagnosis;
use crate::runtime::Runtime;
use crate::signal::Signal;
use crate::trace::{self, Event, hex};

pub struct Transfer {
    pub from: Side,
    pub to: Side,
    /// Bytes in a row, rows in a slice, and slices.
    pub extent: [u64; 3],
    pub after: Vec<Arc<Signal>>,
    pub completion: Arc<Signal>,
}

#[derive(Clone, Copy)]
pub struct Side {
    pub owner: Agent,
    /// From the first byte to the last.
    pub span: Span,
    /// From one row to the next, and from one slice to the next.
    pub pitches: [u64; 2],
}

/// The `hsa_amd_sdma_engine_id_t` of the one engine that copies in this direction.
pub fn engine_between(from: Agent, to: Agent) -> u32 {
    if from.gpu().is_some() && to == Agent::HOST { 2 } else { 1 }
}

impl Transfer {
    fn gpu(&self) -> Agent {
        if self.from.owner == Agent::HOST { self.to.owner } else { self.from.owner }
    }

    pub(super) fn engine(&self) -> (u32, u32) {
        (self.gpu().node(), engine_between(self.from.owner, self.to.owner))
    }

    pub(super) fn is_ready(&self, ticket: Ticket) -> bool {
        self.after.iter().all(|signal| signal.has_been_zero_since(ticket.moment))
    }

    pub(super) fn run(self, runtime: &Runtime, ticket: Ticket) {
        let start_time = process::nanoseconds();
        let started = trace::emit(|| self.event().with("submitted", ticket.event));
        for (side, access) in [(self.from, "read"), (self.to, "write")] {
            if let Some(address) = runtime.memory.first_gap(side.span) {
                diagnosis::bad_copy(runtime, access, side.span, address);
                diagnosis::memory_fault(self.gpu(), address, false);
            }
        }
        let [width, rows, slices] = self.extent;
        for (slice, row) in (0..slices).flat_map(|slice| (0..rows).map(move |row| (slice, row))) {
            let part = |side: Side| side.span.part(row * side.pitches[0] + slice * side.pitches[1], width);
            if let (Some(to), Some(from)) = (part(self.to), part(self.from)) {
                to.copy_from(from);
                runtime.memory.note_copy(to, from);
            }
        }
        trace::emit(|| Event::new("done", started));
        self.completion.complete([start_time, process::nanoseconds()]);
    }

    fn event(&self) -> Event {
        let place = |side: Side| if side.owner == Agent::HOST { "host" } else { "device" };
        Event::new("copy", format!("{}-to-{}", place(self.from), place(self.to)))
            .with("bytes", self.extent.iter().product::<u64>())
            .with("from", hex(self.from.span.start()))
            .with("to", hex(self.to.span.start()))
            .with("agent", self.gpu().to_string())
            .with("after", self.after.iter().map(|signal| hex(signal.handle())).collect::<Vec<_>>())
            .with("signal", hex(self.completion.handle()))
    }
}
