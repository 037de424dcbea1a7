//! What a running kernel needs from the runtime around it.

use std::ops::ControlFlow;
use std::sync::atomic::{AtomicU8, AtomicU32, AtomicU64};

use crate::{Fault, Finding};

/// What each dword of new memory holds. It is a NaN in every width of float, and an unlikely integer.
pub const POISON: u32 = 0x7ffa_ffcb;

/// Flat addresses in the 4 GiB from here name the block's LDS. The upper half belongs in a queue's
/// `group_segment_aperture_base_hi`.
pub const LDS_APERTURE: u64 = 1 << 48;
/// Flat addresses in the 4 GiB from here name the lane's scratch memory. The upper half belongs in a queue's
/// `private_segment_aperture_base_hi`.
pub const SCRATCH_APERTURE: u64 = 2 << 48;

/// One allocation that kernels may use. Its words are atomic, so the host may use them at the same time.
#[derive(Clone, Copy)]
pub struct Region<'a> {
    /// The address of the first byte that kernels may touch. It need not be aligned.
    pub start: u64,
    /// How many bytes they may touch.
    pub size: u64,
    /// The aligned words that hold those bytes: `words[0]` is at address `start & !7`.
    pub words: &'a [AtomicU64],
    pub writable: bool,
    /// The same memory from `start` on, in smaller pieces that are quicker to write. Either may be empty.
    pub dwords: &'a [AtomicU32],
    pub bytes: &'a [AtomicU8],
    /// For memory that began as [`POISON`], while uninitialized values are checked: a bit for each byte, which is set
    /// once it is known to have been written. Otherwise empty.
    pub written: &'a [AtomicU8],
}

impl<'a> Region<'a> {
    pub const fn of_words(start: u64, size: u64, words: &'a [AtomicU64], writable: bool) -> Self {
        Self { start, size, words, writable, dwords: &[], bytes: &[], written: &[] }
    }
}

/// The runtime, as one dispatch sees it. Every call comes from the thread that called [`run`](crate::run).
pub trait Host {
    /// The allocation that holds the byte at `address`, or `None` if kernels may not touch it.
    ///
    /// Code, descriptors, kernel arguments, the dispatch packet, the queue and signals are all read through this.
    /// Answers are remembered until the next call of [`wait`](Self::wait), or the end of the dispatch; refusals are
    /// not. A scalar load has only to start inside a region, as compilers widen them: the rest reads as zero.
    fn region(&self, address: u64) -> Option<Region<'_>>;

    /// A wave ran `s_sendmsg sendmsg(MSG_INTERRUPT)`, as it does after changing a signal. `data` is its M0 register.
    fn interrupt(&self, _data: u32) {}

    /// The first read of the dispatch that went past the block's LDS. It gave zero, and the kernel goes on.
    fn warn(&self, _overread: &Fault) {}

    /// A detector has found something, and the kernel goes on.
    fn report(&self, _finding: &Finding) {}

    /// Every wave is asleep, or polls memory that only the host or another queue can change. `rounds` counts such
    /// calls in a row, from 1. Give other threads time here. `Break` ends the run with
    /// [`Deadlock`](crate::FaultKind::Deadlock).
    fn wait(&self, _rounds: u64) -> ControlFlow<()> {
        std::thread::yield_now();
        ControlFlow::Continue(())
    }

    /// Asked between time slices. `true` ends the run with [`Cancelled`](crate::FaultKind::Cancelled).
    fn cancelled(&self) -> bool {
        false
    }
}
