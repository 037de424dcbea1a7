//! Reads the fields and operands of one instruction.

use super::LONGEST;
use super::encoding::{Bits, Encoding};
use crate::instruction::{FIRST_AGPR, M0, Operand, SINK};
use crate::ops::Type;
use crate::target::Generation;
use crate::wave::{low_bits, sign_extend};
use crate::{LDS_APERTURE, SCRATCH_APERTURE, Target};

pub const FIRST_VGPR: u32 = 256;
pub const LITERAL: u32 = 255;

pub struct Reader {
    pub target: Target,
    pub generation: &'static Generation,
    pub encoding: &'static Encoding,
    bits: u128,
    /// In dwords, without the one that may follow.
    fixed_length: usize,
    /// In dwords, as far as has been read.
    pub length: usize,
    /// One more than the highest vector register that has been named.
    pub vgprs: u16,
}

impl Reader {
    pub fn new(target: Target, words: &[u32; LONGEST], length: usize) -> Self {
        let bits = words.iter().rev().fold(0, |bits, &word| bits << 32 | u128::from(word));
        let generation = target.generation();
        Self { target, generation, encoding: generation.encoding, bits, fixed_length: length, length, vgprs: 0 }
    }

    /// Bits are numbered through the whole instruction, as in the manuals.
    pub fn field(&self, lowest: u32, bits: u32) -> u32 {
        ((self.bits >> lowest) as u64 & low_bits(bits)) as u32
    }

    pub fn bits(&self, (lowest, bits): Bits) -> u32 {
        self.field(lowest, bits)
    }

    pub fn any<'a>(&self, positions: impl IntoIterator<Item = &'a u32>) -> bool {
        positions.into_iter().any(|&position| self.bit(position))
    }

    pub fn signed(&self, lowest: u32, bits: u32) -> i32 {
        sign_extend(self.field(lowest, bits).into(), bits) as i32
    }

    pub fn bit(&self, position: u32) -> bool {
        self.field(position, 1) != 0
    }

    /// The dword after the format's own: a literal, or DPP or SDWA controls.
    pub fn extra(&mut self) -> u32 {
        self.length = self.fixed_length + 1;
        self.field(32 * self.fixed_length as u32, 32)
    }

    /// Names `count` vector registers from `first`.
    pub fn vgpr(&mut self, first: u32, count: impl Into<u16>) -> u16 {
        self.vgprs = self.vgprs.max(first as u16 + count.into());
        first as u16
    }

    /// As `vgpr`, or the accumulation registers with the same numbers.
    pub fn data_register(&mut self, first: u32, count: impl Into<u16>, is_accumulator: bool) -> u16 {
        self.vgpr(first + if is_accumulator { FIRST_AGPR.into() } else { 0 }, count)
    }

    /// A scalar register by its 7-bit code.
    pub fn sgpr(&self, code: u32) -> u8 {
        match code & 127 {
            code if code == self.encoding.null => SINK,
            code if code == self.encoding.m0 => M0,
            code => code as u8,
        }
    }

    /// A source by its 9-bit code.
    pub fn operand(&mut self, code: u32, ty: Type) -> Option<Operand> {
        Some(match code {
            FIRST_VGPR.. => Operand::Vgpr(self.vgpr(code - FIRST_VGPR, ty.dwords())),
            LITERAL if self.fixed_length > 1 && !self.encoding.has_long_operands => return None,
            LITERAL => Operand::Constant(match (u64::from(self.extra()), ty) {
                (literal, Type::F64) => literal << 32,
                (literal, Type::I64) => sign_extend(literal, 32) as u64,
                (literal, _) => literal,
            }),
            _ => self.inline(code, ty)?,
        })
    }

    /// A source that must be the same for all lanes.
    pub fn scalar(&mut self, code: u32, ty: Type) -> Option<Operand> {
        self.operand(code, ty).filter(|_| code < FIRST_VGPR)
    }

    /// A scalar register, or a constant that needs no literal.
    pub fn inline(&self, code: u32, ty: Type) -> Option<Operand> {
        const FLOATS: [f64; 8] = [0.5, -0.5, 1.0, -1.0, 2.0, -2.0, 4.0, -4.0];
        const ONE_OVER_TWO_PI: f64 = f64::from_bits(0x3fc4_5f30_6dc9_c882);
        let float = |value: f64| match ty {
            Type::F16 | Type::F16x2 => Type::F16.bits_of(value),
            Type::Bf16x2 => Type::F32.bits_of(value) >> 16,
            _ if ty.dwords() == 2 => value.to_bits(),
            _ => Type::F32.bits_of(value),
        };
        Some(Operand::Constant(match code {
            0..128 if self.sgpr(code) == SINK => 0,
            0..128 => return Some(Operand::Sgpr(self.sgpr(code))),
            128..=192 => u64::from(code - 128),
            193..=208 => (192 - i64::from(code)) as u64,
            235 => LDS_APERTURE,
            236 => LDS_APERTURE | low_bits(32),
            237 => SCRATCH_APERTURE,
            238 => SCRATCH_APERTURE | low_bits(32),
            240..=247 => float(FLOATS[code as usize - 240]),
            248 => float(ONE_OVER_TWO_PI),
            251 => return Some(Operand::Vccz),
            252 => return Some(Operand::Execz),
            253 => return Some(Operand::Scc),
            _ => return None,
        }))
    }
}
