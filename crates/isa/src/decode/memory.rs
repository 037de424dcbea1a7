//! The vector memory formats: DS, FLAT (with its global and scratch forms) and MUBUF.
//!
//! What an instruction moves is read from its mnemonic, whose words are the same in every format.

use super::encoding::Operands;
use super::opcodes::Format;
use super::reader::Reader;
use crate::instruction::{
    Action, Address, Control, CrossLane, Field, Kind, Memory, Onward, Pattern, Rest, SINK, STAGING,
};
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
        let words: Vec<&str> = words.iter().copied().filter(|word| *word != "num").collect();
        let (verb, ty) = match words.split_last()? {
            (verb, []) => ((*verb).to_owned(), "u32"),
            (ty, verb) => (verb.join("_"), *ty),
        };
        return Some((Action::Atomic(ops::atomic(&verb, ty)?), if ty == "x2" || ty.ends_with("64") { 8 } else { 4 }));
    }
    let sizes: Vec<_> = rest.iter().filter(|word| !matches!(**word, "d16" | "hi" | "lds")).collect();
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
    /// An atomic gives back the old value.
    returns: bool,
    is_coherent: bool,
    onward: Option<Onward>,
    offset: i32,
    second_offset: Option<i32>,
}

impl Fields {
    fn read(reader: &Reader, layout: Operands, offset: i32) -> Self {
        Self {
            data: reader.field(layout.data, 8),
            second: None,
            result: reader.field(layout.result, 8),
            is_accumulator: reader.encoding.has_accumulators && reader.bit(55),
            returns: reader.bit(layout.returns),
            is_coherent: reader.any(layout.coherent),
            onward: reader.any(&layout.to_lds).then_some(Onward::ToLds),
            offset,
            second_offset: None,
        }
    }

    fn build(self, reader: &mut Reader, address: Address, (action, size): (Action, u8)) -> Kind {
        let action = match action {
            Action::Load { signed, half: Some(half) } if reader.generation.clears_other_half => {
                Action::Load { signed, half: Some(Field { rest: Rest::Zero, ..half }) }
            }
            action => action,
        };
        let dwords = size.div_ceil(4);
        let is_double = self.second_offset.is_some();
        let (has_data, has_second, has_result) = match action {
            Action::Load { .. } => (false, false, true),
            Action::Store { .. } => (true, is_double, false),
            Action::Atomic(atomic) => (true, is_double || atomic.has_second, self.returns),
        };
        let mut register = |first, count| reader.data_register(first, count, self.is_accumulator);
        let data = if has_data { register(self.data, dwords) } else { 0 };
        let second = self.second.unwrap_or(self.data + u32::from(dwords));
        let second = if has_second { register(second, dwords) } else { data };
        let result = has_result.then(|| register(self.result, dwords << u8::from(is_double)));
        let Self { offset, second_offset, is_coherent, .. } = self;
        let onward = self.onward.filter(|_| matches!(action, Action::Load { .. }));
        let result =
            if matches!(onward, Some(Onward::ToLds)) { Some(reader.vgpr(STAGING.into(), dwords)) } else { result };
        let polls = if has_data { has_result } else { is_coherent };
        let data = [data, second];
        Kind::Memory(Memory { address, action, size, offset, second_offset, data, result, is_coherent, polls, onward })
    }
}

pub fn lds(reader: &mut Reader, name: &str) -> Option<Kind> {
    let [address, data, second, result] = [32, 40, 48, 56].map(|at| reader.field(at, 8));
    let offset = reader.field(0, 16) as u16;
    let is_accumulator = reader.encoding.has_accumulators && reader.bit(25);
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
        _ if reader.bit(reader.encoding.gds) => return None,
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
    let (name, transposed_bits) = name.split_once("_tr_b").map_or((name, None), |(load, bits)| (load, Some(bits)));
    let onward = match transposed_bits {
        Some("6") => return None,
        Some(bits) => Some(Onward::Transpose { bits: bits.parse().ok()?, lanes: 16 }),
        None => None,
    };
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
    let (returns, is_coherent) = (options.contains(&"rtn"), false);
    let fields = Fields {
        data,
        second: Some(second),
        result,
        is_accumulator,
        returns,
        is_coherent,
        onward,
        offset,
        second_offset,
    };
    let address = Address::Lds(reader.vgpr(address, 1_u8));
    Some(fields.build(reader, address, (action, size)))
}

/// Cache maintenance, which only tells the race detector of fences.
fn maintenance(reader: &Reader, name: &str) -> Option<Kind> {
    let control = match name {
        "buffer_wbl2" if reader.generation.releases_by_write_back => Control::Release,
        "buffer_wbinvl1_vol" | "buffer_inv" | "buffer_gl1_inv" => Control::Acquire,
        // With a narrower scope it is part of a barrier.
        "global_inv" if reader.bit(51) => Control::Acquire,
        _ => Control::Nop,
    };
    (name.contains("inv") || name.contains("_wb")).then_some(Kind::Control(control))
}

pub fn flat(reader: &mut Reader, format: Format, name: &str) -> Option<Kind> {
    let layout = reader.encoding.flat;
    let (name, onward) = match name {
        "global_load_tr_b128" => ("global_load_b128", Some(Onward::Transpose { bits: 16, lanes: 8 })),
        _ => (name, name.contains("_lds_").then_some(Onward::ToLds)),
    };
    let Some(action) = action_of(&name.split('_').skip(1).collect::<Vec<_>>()) else {
        return maintenance(reader, name);
    };
    let vector = reader.field(layout.operands.vector, 8);
    let base = Some(reader.field(layout.base, 7)).filter(|&code| code != layout.no_base);
    let base = base.map(|code| reader.sgpr(code)).filter(|base| *base != SINK);
    let address = match format {
        Format::Flat => Address::Flat(reader.vgpr(vector, 2_u8)),
        Format::Global => Address::Global { vector: reader.vgpr(vector, 2 - u8::from(base.is_some())), base },
        _ => {
            let has_vector = layout.scratch_has_vector.map_or(base.is_none(), |position| reader.bit(position));
            Address::Scratch { vector: has_vector.then(|| reader.vgpr(vector, 1_u8)), base }
        }
    };
    let (lowest, bits) = layout.operands.offset;
    let is_unsigned = format == Format::Flat && layout.is_offset_unsigned;
    let offset = if is_unsigned { reader.field(lowest, bits - 1) as i32 } else { reader.signed(lowest, bits) };
    let fields = Fields::read(reader, layout.operands, offset);
    Some(Fields { onward: onward.or(fields.onward), ..fields }.build(reader, address, action))
}

pub fn buffer(reader: &mut Reader, name: &str) -> Option<Kind> {
    let layout = reader.encoding.buffer;
    let Some(action) = action_of(&name.split('_').skip(1).collect::<Vec<_>>()) else {
        return maintenance(reader, name);
    };
    if reader.any(&layout.wants_status) || name.contains("_lds_") {
        return None;
    }
    let (vector, has_index) = (reader.field(layout.operands.vector, 8), reader.bit(layout.has_index));
    let address = Address::Buffer {
        resource: (layout.resource_step * reader.bits(layout.resource)) as u8,
        index: has_index.then(|| reader.vgpr(vector, 1_u8)),
        offset: reader.bit(layout.has_offset).then(|| reader.vgpr(vector + u32::from(has_index), 1_u8)),
        base: reader.inline(reader.bits(layout.base), Type::B32)?,
    };
    let fields = Fields::read(reader, layout.operands, reader.bits(layout.operands.offset) as i32);
    Some(fields.build(reader, address, action))
}
