//! Instructions that compute in vector registers.

use super::{Operand, Plan};
use crate::ops::{Operation, Type};

/// An operation that each lane does for itself.
#[derive(Clone)]
pub struct Vector {
    pub operation: Operation,
    pub sources: Vec<Source>,
    pub destination: Option<Destination>,
    /// The scalar register that gets each lane's comparison or carry.
    pub flags: Option<u8>,
    pub writes_exec: bool,
    /// Limits a float result to between 0 and 1.
    pub clamp: bool,
    /// Multiplies a float result.
    pub scale: f32,
    pub dpp: Option<Box<Dpp>>,
    /// The operands whose register number has M0 added: bits 0 to 2 for sources, 3 for the destination.
    pub indexed: u8,
    /// Made once the instruction is complete.
    pub plan: Option<Plan>,
}

#[derive(Clone, Copy)]
pub struct Source {
    pub operand: Operand,
    pub ty: Type,
    pub select: Select,
    pub abs: bool,
    pub neg: bool,
}

/// The part of a register that a source reads.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Select {
    Whole,
    Field {
        shift: u8,
        bits: u8,
        signed: bool,
    },
    /// One dword of a register pair.
    Dword {
        high: bool,
    },
    /// An f16, widened to f32.
    Widened {
        high: bool,
    },
    /// Two 16-bit values, each from either half and perhaps negated.
    Halves {
        high: [bool; 2],
        neg: [bool; 2],
    },
}

impl Select {
    pub fn half(high: bool) -> Self {
        if high { Self::Field { shift: 16, bits: 16, signed: false } } else { Self::Whole }
    }
}

#[derive(Clone, Copy)]
pub struct Destination {
    pub register: u16,
    /// The part of the register that is written, if not all of it.
    pub field: Option<Field>,
}

#[derive(Clone, Copy)]
pub struct Field {
    pub shift: u8,
    pub bits: u8,
    pub rest: Rest,
}

impl Field {
    pub fn half(high: bool) -> Self {
        Self { shift: if high { 16 } else { 0 }, bits: 16, rest: Rest::Keep }
    }
}

/// What becomes of a register's other bits.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Rest {
    Zero,
    SignExtend,
    Keep,
}

/// Data-parallel primitives: each lane reads its first source from another lane.
#[derive(Clone)]
pub struct Dpp {
    /// The lane that each lane reads, for the lanes in `has_source`.
    pub from: [u8; 64],
    pub has_source: u64,
    /// The lanes that are read.
    pub sources: u64,
    /// The lanes that the row and bank masks let write.
    pub enabled: u64,
    /// A lane with nothing to read gets zero, rather than being switched off.
    pub zero_fills: bool,
    pub reads_inactive: bool,
}

#[derive(Clone, Copy)]
pub enum CrossLane {
    /// With no lane given, the first active one.
    Read {
        destination: u8,
        source: u16,
        lane: Option<Operand>,
    },
    Write {
        destination: u16,
        source: Operand,
        lane: Operand,
    },
    Shuffle {
        destination: u16,
        source: u16,
        pattern: Pattern,
    },
    /// The lanes of `destination` that have the bit `distance` trade with the lanes of `source` that lack it.
    Swap {
        destination: u16,
        source: u16,
        distance: u8,
    },
    /// `ds_append` and `ds_consume`: adds the number of active lanes, times `step`, to a counter in LDS.
    Count {
        destination: u16,
        offset: u16,
        step: i32,
    },
}

#[derive(Clone, Copy)]
pub enum Pattern {
    /// Each lane names the lane that it reads.
    Gather {
        address: u16,
        offset: u16,
    },
    /// Each lane names the lane that it writes.
    Scatter {
        address: u16,
        offset: u16,
    },
    Swizzle(u16),
    /// `v_permlane16`, or with `crossed`, `v_permlanex16`.
    Rows {
        selects: [Operand; 2],
        crossed: bool,
        reads_inactive: bool,
        zero_fills: bool,
    },
    /// As `Rows`, with each lane's choice in a register.
    RowsBy {
        selects: u16,
        crossed: bool,
        reads_inactive: bool,
        zero_fills: bool,
    },
    SwapHalves,
}
