//! One piece of memory that a GPU may touch.

use crate::agent::{Agent, Pool};
use crate::boundary::{Pages, Span};
use crate::call_site::CallSite;

#[derive(Clone, Debug)]
pub struct Block {
    pub span: Span,
    pub origin: Origin,
    pub user_data: u64,
    /// The GPUs that were given access.
    pub(super) peers: Vec<Agent>,
    pub(super) pages: Option<Pages>,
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
        Self { span, origin, user_data: 0, peers: Vec::new(), pages: None }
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
