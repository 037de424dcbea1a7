//! One piece of memory that a GPU may touch.

use rocready_isa::Region;

use crate::agent::{Agent, Pool};
use crate::boundary::{Pages, Span};
use crate::call_site::CallSite;

/// GPUs find the program's pinned memory at its address with this bit set. On real machines, too, the host's own
/// address may fault there.
pub const PINNED: u64 = 1 << 47;

#[derive(Clone, Debug)]
pub struct Block {
    pub span: Span,
    pub origin: Origin,
    pub user_data: u64,
    /// The GPUs that were given access.
    pub(super) peers: Vec<Agent>,
    pub(super) pages: Option<Pages>,
    /// For [`Region::written`].
    pub(super) written: Option<Pages>,
}

#[derive(Clone, Debug)]
pub enum Origin {
    /// Numbered from 1, in the order of allocation.
    Allocated {
        pool: Pool,
        number: u64,
        site: CallSite,
    },
    /// The program's own memory, pinned.
    Locked,
    /// The program's own memory, which the driver would move to whoever uses it.
    Managed,
    /// Placed with the virtual memory API.
    Mapped(Pool),
    /// A loaded code object, with its variables.
    Code(Agent),
    Runtime(&'static str),
}

impl Block {
    pub(super) fn new(span: Span, origin: Origin) -> Self {
        Self { span, origin, user_data: 0, peers: Vec::new(), pages: None, written: None }
    }

    pub fn owner(&self) -> Agent {
        match self.origin {
            Origin::Allocated { pool, .. } | Origin::Mapped(pool) => pool.owner(),
            Origin::Code(agent) => agent,
            Origin::Locked | Origin::Managed | Origin::Runtime(_) => Agent::HOST,
        }
    }

    /// Whether kernels on this GPU may touch it.
    pub fn admits(&self, gpu: Agent) -> bool {
        let by_default = !matches!(self.origin, Origin::Mapped(_)) && [Agent::HOST, gpu].contains(&self.owner());
        by_default || self.peers.contains(&gpu)
    }

    pub fn gpu_address(&self) -> u64 {
        self.span.start() | if self.is_pinned() { PINNED } else { 0 }
    }

    pub(super) fn region(&self) -> Region<'static> {
        let (span, written) = (self.span, self.written.map_or(&[][..], |pages| pages.span().bytes()));
        // Code objects are writable as a whole, since a runtime sets `__constant__` variables with a kernel.
        let whole = Region::of_words(self.gpu_address(), span.size(), span.words(), true);
        Region { dwords: span.dwords(), bytes: span.bytes(), written, ..whole }
    }

    /// The pool that the client allocated it from.
    pub fn pool(&self) -> Option<Pool> {
        if let Origin::Allocated { pool, .. } = self.origin { Some(pool) } else { None }
    }

    pub(super) fn is_pinned(&self) -> bool {
        matches!(self.origin, Origin::Locked)
    }

    pub(super) fn distance(&self, address: u64) -> u64 {
        self.span.start().saturating_sub(address).max(address.saturating_sub(self.span.end().saturating_sub(1)))
    }
}
