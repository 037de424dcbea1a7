//! Instructions in which a whole wave computes `D = A * B + C`: MFMA, its sparse form, and WMMA.

use super::Operand;

pub struct Matrix {
    pub family: Family,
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
    /// A holds two of every four values, and this register says which.
    Sparse {
        indexes: u16,
    },
    Wmma,
}

#[derive(Clone, Copy)]
pub struct Factor {
    pub register: u16,
    pub element: Element,
    /// How many values each lane holds.
    pub items: usize,
    /// For the even values, and for the odd ones.
    pub negated: [bool; 2],
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Element {
    F64,
    F32,
    /// An f32 of which only 10 bits of the mantissa count.
    Xf32,
    F16,
    Bf16,
    Fp8,
    Bf8,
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
            Self::Fp8 | Self::Bf8 => 8,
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
    pub fn result_dwords(&self, wave_size: usize) -> u16 {
        (self.blocks * self.size * self.size / wave_size * self.result.bits().div_ceil(32)) as u16
    }
}
