//! Instructions in which a whole wave computes `D = A * B + C`: MFMA and WMMA, each with a sparse form.

use super::Operand;
use crate::ops::Minifloat;

pub struct Matrix {
    pub family: Family,
    /// A holds two of every four values. This register says which, from this bit on.
    pub sparse: Option<(u16, usize)>,
    /// C and D have this many rows and columns: 4, 16 or 32.
    pub size: usize,
    /// The columns of A, and the rows of B.
    pub depth: usize,
    /// How many products are computed at once.
    pub blocks: usize,
    pub factors: [Factor; 2],
    pub addend: Operand,
    pub destination: u16,
    pub result: Element,
    /// A is that of block `broadcast_from` in each group of `1 << broadcast_size` blocks: CBSZ and ABID.
    pub broadcast_size: u8,
    pub broadcast_from: u8,
    /// Which lanes B is read from: BLGP.
    pub lane_pattern: u8,
    pub negates_addend: bool,
    pub takes_absolute_addend: bool,
    /// 16-bit results are in the high halves of their registers.
    pub is_high: bool,
    pub clamp: bool,
    pub flushes_denormals: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Family {
    Mfma,
    /// WMMA in which each group of 16 lanes holds all of A and B.
    Repeated,
    /// WMMA in which the lanes share them out.
    Wmma,
}

/// A power of two for each lane's 32 values, in a byte of an operand.
#[derive(Clone, Copy)]
pub struct Scale {
    pub operand: Operand,
    pub byte: u8,
}

#[derive(Clone, Copy)]
pub struct Factor {
    pub register: u16,
    pub element: Element,
    /// How many values each lane holds.
    pub items: usize,
    /// For the even values, and for the odd ones.
    pub negated: [bool; 2],
    pub scale: Option<Scale>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Element {
    F64,
    F32,
    /// An f32 of which only 10 bits of the mantissa count.
    Xf32,
    F16,
    Bf16,
    Small(Minifloat),
    Integer {
        bits: usize,
        is_signed: bool,
    },
}

impl Element {
    pub fn bits(self) -> usize {
        match self {
            Self::F64 => 64,
            Self::F32 | Self::Xf32 => 32,
            Self::F16 | Self::Bf16 => 16,
            Self::Small(format) => format.bits.into(),
            Self::Integer { bits, .. } => bits,
        }
    }
}

impl Factor {
    pub fn dwords(&self) -> u16 {
        (self.items * self.element.bits() / 32) as u16
    }
}

impl Matrix {
    /// The bits from one of a lane's results to the next.
    pub fn result_stride(&self) -> usize {
        if self.family == Family::Repeated { 32 } else { self.result.bits() }
    }

    pub fn result_dwords(&self, wave_size: usize) -> u16 {
        (self.blocks * self.size * self.size / wave_size * self.result_stride() / 32) as u16
    }
}
