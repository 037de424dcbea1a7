//! Instructions that move data between vector registers and memory.

use super::{Field, Operand};
use crate::ops::Atomic;

pub struct Memory {
    pub address: Address,
    pub action: Action,
    /// Bytes for each lane, at each offset.
    pub size: u8,
    pub offset: i32,
    /// LDS instructions may work on two places at once.
    pub second_offset: Option<i32>,
    /// What is stored at each offset, or an atomic's two operands.
    pub data: [u16; 2],
    pub result: Option<u16>,
    /// It goes past the nearest cache, as atomic and volatile accesses do.
    pub is_coherent: bool,
    /// It reads what another wave may have just written, as a loop that waits for one must.
    pub polls: bool,
    pub onward: Option<Onward>,
}

/// What is done with loaded values next.
#[derive(Clone, Copy)]
pub enum Onward {
    /// They go to LDS, lane after lane from the address in M0.
    ToLds,
    /// The values of each group of `lanes` form the rows of a matrix, and each lane gets a column.
    Transpose { bits: u8, lanes: u8 },
}

#[derive(Clone, Copy)]
pub enum Address {
    Lds(u16),
    Flat(u16),
    /// With a scalar base, the vector register holds a 32-bit offset.
    Global {
        vector: u16,
        base: Option<u8>,
    },
    Scratch {
        vector: Option<u16>,
        base: Option<u8>,
    },
    Buffer {
        resource: u8,
        index: Option<u16>,
        offset: Option<u16>,
        base: Operand,
    },
}

#[derive(Clone, Copy)]
pub enum Action {
    /// With `half`, the value goes to that half of the register.
    Load {
        signed: bool,
        half: Option<Field>,
    },
    Store {
        high: bool,
    },
    Atomic(Atomic),
}

impl Memory {
    pub fn dwords(&self) -> u16 {
        self.size.div_ceil(4).into()
    }
}
