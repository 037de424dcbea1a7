//! Runs one kernel dispatch.

use crate::{Fault, FaultKind, Host, Target};

/// A kernel dispatch packet, and where it came from.
#[derive(Clone, Copy, Debug)]
pub struct Dispatch {
    pub target: Target,
    /// The address of the kernel descriptor: the packet's `kernel_object`.
    pub descriptor: u64,
    /// The grid's size in threads, not blocks, as in the packet. The last block of a dimension may be partial.
    pub grid: [u32; 3],
    pub block: [u32; 3],
    pub kernarg: u64,
    /// The addresses of the packet and of its `amd_queue_t`, which kernels may read.
    pub packet: u64,
    pub queue: u64,
    /// The packet's index in its queue.
    pub id: u64,
    /// Bytes of LDS for each block, static and dynamic: the packet's `group_segment_size`.
    pub lds_size: u32,
    /// Bytes of scratch memory for each thread: the packet's `private_segment_size`.
    pub scratch_size: u32,
}

/// What a finished dispatch did.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Statistics {
    pub waves: u64,
    /// Instructions run, each counted once for its wave.
    pub instructions: u64,
}

/// Decoded instructions by address, so that each is decoded once. Keep one for each queue.
#[derive(Default)]
pub struct CodeCache {}

impl CodeCache {
    /// Forgets everything. Call it before the next dispatch whenever code has been unloaded.
    pub fn clear(&mut self) {}
}

/// Runs every block of `dispatch` on this thread, in an order that is the same each time.
pub fn run(dispatch: &Dispatch, _code: &mut CodeCache, _host: &dyn Host) -> Result<Statistics, Fault> {
    let kind = FaultKind::InvalidDispatch(format!("{} code cannot be run yet", dispatch.target.name()));
    Err(Fault { kind, pc: 0, block: [0; 3], wave: 0, lane: None, thread: None })
}
