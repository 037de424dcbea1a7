//! Operands, worked out once into a form that takes few branches to follow.

use super::{Operand, Rest, SINK, Select, Source, Vector, ZERO};
use crate::ops::Type;
use crate::wave::{TEMPORARIES, Wave, join, low_bits};

/// A scalar value: two registers and a constant, of which those that it does not need are zero.
#[derive(Clone, Copy)]
pub struct Feed {
    registers: [u8; 2],
    constant: [u32; 2],
}

impl Feed {
    pub fn of(operand: Operand, dwords: u8) -> Option<Self> {
        let is_wide = dwords == 2;
        match operand {
            Operand::Sgpr(first) => {
                Some(Self { registers: [first, if is_wide { first + 1 } else { ZERO }], constant: [0; 2] })
            }
            Operand::Constant(bits) => Some(Self {
                registers: [ZERO; 2],
                constant: [bits as u32, if is_wide { (bits >> 32) as u32 } else { 0 }],
            }),
            _ => None,
        }
    }

    #[inline(always)]
    pub fn read(&self, wave: &Wave) -> u64 {
        join(wave.sgpr(self.registers[0]) | self.constant[0], wave.sgpr(self.registers[1]) | self.constant[1])
    }
}

/// How a lane-wise operation without DPP or output modifiers finds its operands. Rows count from the first temporary one.
#[derive(Clone)]
pub struct Plan {
    /// One for each temporary row.
    pub preparations: Box<[Preparation]>,
    /// The low and high row of each source.
    pub rows: [[u16; 2]; 4],
    pub destination: u16,
    pub dwords: u8,
    /// The result is shifted, and replaces these bits.
    pub shift: u8,
    pub field: u32,
    pub flags: u8,
}

/// How a temporary row is filled.
#[derive(Clone, Copy)]
pub enum Preparation {
    Broadcast { register: u8, constant: u32, change: Change },
    Copy { row: u16, change: Change },
    Expand(u8),
}

/// A select and the input modifiers.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Change {
    shift: u8,
    kept: u32,
    flipped: u32,
}

impl Change {
    const NONE: Self = Self { shift: 0, kept: u32::MAX, flipped: 0 };

    fn of(source: &Source, dword: u8) -> Option<Self> {
        let (shift, kept) = match source.select {
            Select::Whole | Select::Dword { .. } => (0, u32::MAX),
            Select::Field { shift, bits, signed: false } if dword == 0 => (shift, low_bits(bits.into()) as u32),
            _ => return None,
        };
        let sign = u32::from(dword + 1 == source.ty.dwords()) << if source.ty.is_half() { 15 } else { 31 };
        Some(Self { shift, kept: kept & !(u32::from(source.abs) * sign), flipped: u32::from(source.neg) * sign })
    }

    #[inline(always)]
    pub fn apply(self, word: u32) -> u32 {
        word.wrapping_shr(self.shift.into()) & self.kept ^ self.flipped
    }
}

impl Plan {
    /// `None` for an operation that needs the general way.
    pub fn of(vector: &Vector) -> Option<Self> {
        let field = vector.destination.and_then(|it| it.field);
        let is_plain = vector.dpp.is_none() && !vector.clamp && vector.scale == 1.0 && vector.indexed == 0;
        if !is_plain || field.is_some_and(|field| field.rest != Rest::Keep) {
            return None;
        }
        let (mut preparations, mut rows, row_of) = (Vec::new(), [[0; 2]; 4], |register| register + TEMPORARIES as u16);
        for (index, source) in vector.sources.iter().enumerate() {
            for dword in 0..source.ty.dwords() {
                let (change, part) =
                    (Change::of(source, dword)?, dword + u8::from(source.select == Select::Dword { high: true }));
                let preparation = match source.operand {
                    Operand::Sgpr(register) if source.ty == Type::Mask => Preparation::Expand(register),
                    _ if source.ty == Type::Mask => return None,
                    Operand::Vgpr(first) if change == Change::NONE => {
                        rows[index][usize::from(dword)] = row_of(first + u16::from(part));
                        continue;
                    }
                    Operand::Vgpr(first) => Preparation::Copy { row: row_of(first + u16::from(part)), change },
                    Operand::Sgpr(first) => Preparation::Broadcast { register: first + part, constant: 0, change },
                    Operand::Constant(bits) => Preparation::Broadcast {
                        register: ZERO,
                        constant: bits.wrapping_shr(32 * u32::from(part)) as u32,
                        change,
                    },
                    _ => return None,
                };
                rows[index][usize::from(dword)] = preparations.len() as u16;
                preparations.push(preparation);
            }
        }
        Some(Self {
            preparations: preparations.into(),
            rows,
            destination: vector.destination.map_or(0, |it| row_of(it.register)),
            dwords: vector.destination.and(vector.operation.result).map_or(0, Type::dwords),
            shift: field.map_or(0, |field| field.shift),
            field: field.map_or(u32::MAX, |field| (low_bits(field.bits.into()) as u32) << field.shift),
            flags: vector.flags.unwrap_or(SINK),
        })
    }
}
