//! The vector memory formats: DS, FLAT (with its global and scratch forms) and MUBUF.
//!
//! What an instruction moves is read from its mnemonic, whose words are the same in every format.

use super::opcodes::Format;
use super::reader::Reader;
use crate::Target;
use crate::instruction::{Action, Address, Control, CrossLane, Field, Kind, Memory, Pattern, Rest, SINK};
use crate::ops::{self, Type};

/// The bytes that a word of a mnemonic stands for, and whether they are signed.
pub fn size_of(word: &str) -> Option<(u8, bool)> {
    Some(match word {
        "byte" | "ubyte" | "b8" | "u8" => (1, false),
        "sbyte" | "i8" => (1, true),
        "short" | "ushort" | "b16" | "u16" => (2, false),
        "sshort" | "i16" => (2, true),
        "dword" | "b32" => (4, false),
        "dwordx2" | "b64" => (8, false),
        "dwordx3" | "b96" => (12, false),
        "dwordx4" | "b128" => (16, false),
        "dwordx8" | "b256" => (32, false),
        "dwordx16" | "b512" => (64, false),
        _ => return None,
    })
}

/// What a mnemonic does and to how many bytes, given its words after the format's name.
fn action_of(words: &[&str]) -> Option<(Action, u8)> {
    let (&verb, rest) = words.split_first()?;
    if !matches!(verb, "load" | "read" | "store" | "write") {
        let words = if verb == "atomic" { rest } else { words };
        let (verb, ty) = match words.split_last()? {
            (verb, []) => ((*verb).to_owned(), "u32"),
            (ty, verb) => (verb.join("_"), *ty),
        };
        return Some((Action::Atomic(ops::atomic(&verb, ty)?), if ty == "x2" || ty.ends_with("64") { 8 } else { 4 }));
    }
    let sizes: Vec<_> = rest.iter().filter(|word| !matches!(**word, "d16" | "hi")).collect();
    let [size] = sizes[..] else { return None };
    let ((size, signed), high) = (size_of(size)?, rest.contains(&"hi"));
    let load = Action::Load { signed, half: rest.contains(&"d16").then(|| Field::half(high)) };
    Some((if matches!(verb, "load" | "read") { load } else { Action::Store { high } }, size))
}

/// An instruction's register fields and bits, wherever its format keeps them.
struct Fields {
    data: u32,
    /// Where an atomic's second operand, or the data for the second offset, is if it does not follow the first.
    second: Option<u32>,
    result: u32,
    is_accumulator: bool,
    /// An atomic gives back the old value; a load bypasses the caches.
    is_coherent: bool,
    offset: i32,
    second_offset: Option<i32>,
}

impl Fields {
    fn build(self, reader: &mut Reader, address: Address, (action, size): (Action, u8)) -> Kind {
        let action = match action {
            // With error correction in their registers, gfx90a and gfx942 clear the other half.
            Action::Load { signed, half: Some(half) } if !reader.is_gfx11() => {
                Action::Load { signed, half: Some(Field { rest: Rest::Zero, ..half }) }
            }
            action => action,
        };
        let dwords = size.div_ceil(4);
        let (is_double, is_store) = (self.second_offset.is_some(), matches!(action, Action::Store { .. }));
        let (has_data, has_second, has_result) = match action {
            Action::Load { .. } => (false, false, true),
            Action::Store { .. } => (true, is_double, false),
            Action::Atomic(atomic) => (true, is_double || atomic.has_second, self.is_coherent),
        };
        let mut register = |first, count| reader.data_register(first, count, self.is_accumulator);
        let data = if has_data { register(self.data, dwords) } else { 0 };
        let second = self.second.unwrap_or(self.data + u32::from(dwords));
        let second = if has_second { register(second, dwords) } else { data };
        let result = has_result.then(|| register(self.result, dwords << u8::from(is_double)));
        let (offset, second_offset, polls) = (self.offset, self.second_offset, self.is_coherent && !is_store);
        Kind::Memory(Memory { address, action, size, offset, second_offset, data: [data, second], result, polls })
    }
}

pub fn lds(reader: &mut Reader, name: &str) -> Option<Kind> {
    let [address, data, second, result] = [32, 40, 48, 56].map(|at| reader.field(at, 8));
    let offset = reader.field(0, 16) as u16;
    let is_accumulator = !reader.is_gfx11() && reader.bit(25);
    let shuffle = |reader: &mut Reader, source, pattern| {
        let destination = reader.data_register(result, 1_u8, is_accumulator);
        Some(Kind::CrossLane(CrossLane::Shuffle { destination, source, pattern }))
    };
    match name {
        // The barrier is told its count each time, so it needs no setting up.
        "ds_nop" | "ds_gws_init" => return Some(Kind::Control(Control::Nop)),
        "ds_gws_barrier" => {
            let count = reader.data_register(address, 1_u8, is_accumulator);
            return Some(Kind::Control(Control::GridBarrier { count }));
        }
        // The global data share.
        _ if reader.bit(if reader.is_gfx11() { 17 } else { 16 }) => return None,
        // Patterns from 0xe000 are for Fourier transforms.
        "ds_swizzle_b32" => {
            let source = reader.vgpr(address, 1_u8);
            return shuffle(reader, source, Pattern::Swizzle(offset)).filter(|_| offset < 0xe000);
        }
        "ds_permute_b32" | "ds_bpermute_b32" => {
            let (address, source) = (reader.vgpr(address, 1_u8), reader.data_register(data, 1_u8, is_accumulator));
            let (gather, scatter) = (Pattern::Gather { address, offset }, Pattern::Scatter { address, offset });
            return shuffle(reader, source, if name == "ds_bpermute_b32" { gather } else { scatter });
        }
        "ds_append" | "ds_consume" => {
            let destination = reader.data_register(result, 1_u8, is_accumulator);
            let step = if name == "ds_append" { 1 } else { -1 };
            return Some(Kind::CrossLane(CrossLane::Count { destination, offset, step }));
        }
        _ => {}
    }
    // gfx9 writes `read2st64` where gfx11 writes `load_2addr_stride64`.
    let name = name.replace("2st64_", "_2addr_stride64_").replace("read2_", "read_2addr_");
    let name = name.replace("write2_", "write_2addr_").replace("xchg2_", "xchg_2addr_");
    let (options, words): (Vec<_>, Vec<_>) =
        name.split('_').skip(1).partition(|word| matches!(*word, "rtn" | "2addr" | "stride64"));
    let (action, size) = action_of(&words)?;
    let step = i32::from(size) * if options.contains(&"stride64") { 64 } else { 1 };
    let (offset, second_offset) = match options.contains(&"2addr") {
        true => (step * i32::from(offset & 0xff), Some(step * i32::from(offset >> 8))),
        false => (offset.into(), None),
    };
    let is_coherent = options.contains(&"rtn");
    let fields = Fields { data, second: Some(second), result, is_accumulator, is_coherent, offset, second_offset };
    let address = Address::Lds(reader.vgpr(address, 1_u8));
    Some(fields.build(reader, address, (action, size)))
}

pub fn flat(reader: &mut Reader, format: Format, name: &str) -> Option<Kind> {
    let action = action_of(&name.split('_').skip(1).collect::<Vec<_>>())?;
    let (vector, gfx11) = (reader.field(32, 8), reader.is_gfx11());
    let base = match reader.field(48, 7) {
        0x7f if !gfx11 => None,
        code => Some(reader.sgpr(code)).filter(|base| *base != SINK),
    };
    let address = match format {
        // Bit 13 sends what is loaded to LDS.
        _ if reader.target == Target::Gfx90a && reader.bit(13) => return None,
        Format::Flat => Address::Flat(reader.vgpr(vector, 2_u8)),
        Format::Global => Address::Global { vector: reader.vgpr(vector, 2 - u8::from(base.is_some())), base },
        _ => {
            let has_vector = match reader.target {
                Target::Gfx90a => base.is_none(),
                Target::Gfx942 => reader.bit(13),
                Target::Gfx1100 => reader.bit(55),
            };
            Address::Scratch { vector: has_vector.then(|| reader.vgpr(vector, 1_u8)), base }
        }
    };
    let is_wider_scope = reader.target == Target::Gfx942 && reader.bit(25) && matches!(action.0, Action::Load { .. });
    let fields = Fields {
        data: reader.field(40, 8),
        second: None,
        result: reader.field(56, 8),
        is_accumulator: !gfx11 && reader.bit(55),
        is_coherent: reader.bit(if gfx11 { 14 } else { 16 }) || is_wider_scope,
        offset: if format == Format::Flat { reader.field(0, 12) as i32 } else { reader.signed(0, 13) },
        second_offset: None,
    };
    Some(fields.build(reader, address, action))
}

pub fn buffer(reader: &mut Reader, name: &str) -> Option<Kind> {
    if name.contains("inv") || name == "buffer_wbl2" {
        return Some(Kind::Control(Control::Nop));
    }
    let action = action_of(&name.split('_').skip(1).collect::<Vec<_>>())?;
    let gfx11 = reader.is_gfx11();
    // The bit that asks for a status register on gfx11, or sends what is loaded to LDS on gfx9.
    if reader.bit(if gfx11 { 53 } else { 16 }) {
        return None;
    }
    let (has_offset, has_index) =
        if gfx11 { (reader.bit(54), reader.bit(55)) } else { (reader.bit(12), reader.bit(13)) };
    let vector = reader.field(32, 8);
    let address = Address::Buffer {
        resource: 4 * reader.field(48, 5) as u8,
        index: has_index.then(|| reader.vgpr(vector, 1_u8)),
        offset: has_offset.then(|| reader.vgpr(vector + u32::from(has_index), 1_u8)),
        base: reader.inline(reader.field(56, 8), Type::B32)?,
    };
    let fields = Fields {
        data: reader.field(40, 8),
        second: None,
        result: reader.field(40, 8),
        is_accumulator: !gfx11 && reader.bit(55),
        is_coherent: reader.bit(14),
        offset: reader.field(0, 12) as i32,
        second_offset: None,
    };
    Some(fields.build(reader, address, action))
}
