//! The vector formats that do two things at once: packed math (VOP3P) and dual issue (VOPD).

use super::opcodes::Format;
use super::reader::{FIRST_VGPR, Reader};
use super::vector::{Fields, operation};
use crate::instruction::{FIRST_AGPR, Field, Kind, Operand, Select, Vector};
use crate::ops::{self, Type};

/// VOP3P's fields, with a bit for each source: first for the low result, then for the high one.
struct Halves {
    high: [u32; 2],
    neg: [u32; 2],
}

impl Halves {
    fn is_high(&self, half: usize, source: usize) -> bool {
        self.high[half] >> source & 1 != 0
    }
}

pub fn packed(reader: &mut Reader, name: &str) -> Option<Kind> {
    let name = name.strip_prefix("v_")?;
    let halves = Halves {
        high: [reader.field(11, 3), reader.field(59, 2) | reader.field(14, 1) << 2],
        neg: [reader.field(61, 3), reader.field(8, 3)],
    };
    if let Some(name) = name.strip_prefix("pk_") {
        let pair = [one_half(reader, name, &halves, 0)?, one_half(reader, name, &halves, 1)?];
        return Some(Kind::Pair(Box::new(pair)));
    }
    let mut fields = common_fields(reader);
    if reader.encoding.has_long_operands {
        fields.take_dpp(reader)?;
    }
    let vector = match name {
        "accvgpr_read_b32" => {
            fields.sources[0] = Some(fields.sources[0]).filter(|code| *code >= FIRST_VGPR)? + u32::from(FIRST_AGPR);
            let operation = operation(reader, "mov_b32", false)?;
            fields.build(reader, operation)
        }
        "accvgpr_write_b32" => {
            fields.destination += u32::from(FIRST_AGPR);
            let operation = operation(reader, "mov_b32", false)?;
            fields.build(reader, operation)
        }
        "fma_mix_f32" | "fma_mixlo_f16" | "fma_mixhi_f16" => mixed(reader, name, fields, &halves),
        _ => dot(reader, name, fields, &halves),
    };
    vector.map(Kind::Vector)
}

fn common_fields(reader: &Reader) -> Fields {
    let sources = [32, 41, 50].map(|at| reader.field(at, 9));
    Fields { sources, destination: reader.field(0, 8), clamp: reader.bit(15), ..Fields::default() }
}

/// The plain operation that computes one half of a packed result.
fn one_half(reader: &mut Reader, name: &str, halves: &Halves, half: usize) -> Option<Vector> {
    let mut fields = Fields { neg: halves.neg[half], ..common_fields(reader) };
    let operation = operation(reader, name, fields.clamp)?;
    if operation.result?.is_half() {
        fields.field = Some(Field::half(half == 1));
        fields.selects = [0, 1, 2].map(|source| Some(Select::half(halves.is_high(half, source))));
        return fields.build(reader, operation);
    }
    fields.destination += half as u32;
    fields.selects = [0, 1, 2].map(|source| Some(Select::Dword { high: halves.is_high(half, source) }));
    if name == "mov_b32" {
        // Each half comes from a source of its own.
        fields.sources[0] = fields.sources[half];
        fields.selects[0] = Some(Select::Dword { high: halves.is_high(0, half) });
    }
    let vector = fields.build(reader, operation)?;
    for source in &vector.sources {
        if let Operand::Vgpr(register) = source.operand {
            reader.vgpr(register.into(), 2_u8);
        }
    }
    Some(vector)
}

/// A multiply-add whose sources are each an f32, or either half of a register as an f16.
fn mixed(reader: &mut Reader, name: &str, mut fields: Fields, halves: &Halves) -> Option<Vector> {
    let codes = fields.sources;
    (fields.neg, fields.abs) = (halves.neg[0], halves.neg[1]);
    fields.field = name.ends_with("f16").then(|| Field::half(name.contains("hi")));
    let operation = ops::mixed_precision(fields.field.is_some())?;
    let mut vector = fields.build(reader, operation)?;
    for (index, source) in vector.sources.iter_mut().enumerate().filter(|(index, _)| halves.is_high(1, *index)) {
        source.operand = reader.operand(codes[index], Type::F16)?;
        source.select = Select::Widened { high: halves.is_high(0, index) };
    }
    Some(vector)
}

fn dot(reader: &mut Reader, name: &str, mut fields: Fields, halves: &Halves) -> Option<Vector> {
    let is_negated = |half: usize, source: usize| halves.neg[half] >> source & 1 != 0;
    if let Some(operation) = ops::mixed_signs(name, [0, 1].map(|source| is_negated(0, source)), fields.clamp) {
        return fields.build(reader, operation);
    }
    let operation = operation(reader, name, fields.clamp)?;
    if name.starts_with("dot2") {
        for source in 0..2 {
            let (high, neg) =
                ([0, 1].map(|half| halves.is_high(half, source)), [0, 1].map(|half| is_negated(half, source)));
            fields.selects[source] = Some(Select::Halves { high, neg });
        }
        fields.neg = halves.neg[0] & 4;
    } else if name.starts_with("dot4_f32") {
        (fields.neg, fields.abs) = (halves.neg[0] & 4, halves.neg[1] & 4);
    }
    fields.build(reader, operation)
}

/// VOPD. `second` is the mnemonic of its second operation.
pub fn dual(reader: &mut Reader, second: &str) -> Option<Kind> {
    let first = first_of_dual(reader)?;
    let destination = reader.field(56, 8);
    // The two destinations are in different banks, so the lowest bit of the second is not stored.
    let other_destination = reader.field(49, 7) << 1 | !destination & 1;
    let mut one = |name: &str, at: u32, destination: u32| {
        let name = name.strip_prefix("v_dual_")?;
        let fields = Fields::short(name, reader.field(at, 9), reader.field(at + 9, 8), destination);
        let operation = operation(reader, name, false)?;
        fields.build(reader, operation)
    };
    Some(Kind::Pair(Box::new([one(first, 0, destination)?, one(second, 32, other_destination)?])))
}

pub fn first_of_dual(reader: &Reader) -> Option<&'static str> {
    Format::Vopd.mnemonic(reader.target, reader.field(22, 4))
}
