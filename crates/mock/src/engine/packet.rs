//! The 64-byte packets of a queue (AQL).

use crate::signal::Condition;

pub const SIZE: u64 = 64;
/// The type of a slot that holds no packet yet.
pub const INVALID: u64 = 1;

const VENDOR_SPECIFIC: u64 = 0;
const KERNEL_DISPATCH: u64 = 2;
const BARRIER_AND: u64 = 3;
const BARRIER_OR: u64 = 5;
const AMD_BARRIER_VALUE: u64 = 2;

#[derive(Debug)]
pub struct Packet {
    pub body: Body,
    pub completion_signal: u64,
}

#[derive(Debug)]
pub enum Body {
    Launch(Launch),
    /// Waits until all of these signals are zero, or any of them.
    Barrier {
        signals: Vec<u64>,
        needs_all: bool,
    },
    BarrierValue {
        signal: u64,
        mask: i64,
        condition: Condition,
    },
    /// One of AMD's other formats, such as raw commands for a profiler.
    Vendor(u64),
    Malformed(u64),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Launch {
    /// In threads.
    pub grid: [u32; 3],
    pub block: [u32; 3],
    pub scratch_bytes: u32,
    pub shared_bytes: u32,
    pub descriptor: u64,
    pub arguments: u64,
}

impl Packet {
    /// `None` while the client is still writing it.
    pub fn parse(words: [u64; 8]) -> Option<Self> {
        let half = |word: usize, index: u32| (words[word] >> (32 * index)) as u32;
        let quarter = |word: usize, index: u32| u32::from((words[word] >> (16 * index)) as u16);
        let body = match (words[0] & 0xff, words[0] >> 16 & 0xff) {
            (INVALID, _) => return None,
            (KERNEL_DISPATCH, _) => Body::Launch(Launch {
                block: [quarter(0, 2), quarter(0, 3), quarter(1, 0)],
                grid: [half(1, 1), half(2, 0), half(2, 1)],
                scratch_bytes: half(3, 0),
                shared_bytes: half(3, 1),
                descriptor: words[4],
                arguments: words[5],
            }),
            (kind @ (BARRIER_AND | BARRIER_OR), _) => Body::Barrier {
                signals: words[1..6].iter().copied().filter(|&signal| signal != 0).collect(),
                needs_all: kind == BARRIER_AND,
            },
            (VENDOR_SPECIFIC, AMD_BARRIER_VALUE) => Body::BarrierValue {
                signal: words[1],
                mask: words[3] as i64,
                condition: Condition { comparison: half(4, 0), value: words[2] as i64 },
            },
            (VENDOR_SPECIFIC, format @ 1..) => Body::Vendor(format),
            (kind, _) => Body::Malformed(kind),
        };
        Some(Self { body, completion_signal: words[7] })
    }
}
