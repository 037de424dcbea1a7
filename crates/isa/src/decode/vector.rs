//! The vector formats with one operation: VOP1, VOP2 and VOPC, with SDWA or DPP, and VOP3.

use super::dpp;
use super::opcodes::Format;
use super::reader::{FIRST_VGPR, LITERAL, Reader};
use crate::instruction::{
    Control, CrossLane, Destination, Dpp, FIRST_AGPR, Field, Kind, Operand, Pattern, Rest, Select, Source, VCC, Vector,
};
use crate::ops::{self, Implied, Operation, Type};

const SDWA: u32 = 249;
/// On gfx9, the VOP3 opcodes below this are long forms of the short formats.
const FIRST_LONG_ONLY: u32 = 0x1c0;

/// An instruction's fields, wherever its format keeps them.
#[derive(Default)]
pub struct Fields {
    /// 9-bit operand codes.
    pub sources: [u32; 3],
    pub selects: [Option<Select>; 3],
    /// A bit for each source.
    pub abs: u32,
    pub neg: u32,
    pub destination: u32,
    pub field: Option<Field>,
    /// The code of the scalar register that gets the flags, if not VCC.
    pub flags: Option<u32>,
    pub clamp: bool,
    pub output_modifier: u32,
    pub dpp: Option<Box<Dpp>>,
}

impl Fields {
    /// The fields of a short format, for the mnemonic `name`.
    pub fn short(name: &str, first: u32, second: u32, destination: u32) -> Self {
        let second = FIRST_VGPR + second;
        let sources = match name.split('_').next() {
            Some("madmk" | "fmamk") => [first, LITERAL, second],
            Some("madak" | "fmaak") => [first, second, LITERAL],
            _ => [first, second, VCC.into()],
        };
        Self { sources, destination, ..Self::default() }
    }

    /// The fields that all of VOP3 has.
    pub fn long(reader: &Reader) -> Self {
        Self {
            sources: [32, 41, 50].map(|at| reader.field(at, 9)),
            neg: reader.field(61, 3),
            destination: reader.field(0, 8),
            clamp: reader.bit(15),
            output_modifier: reader.field(59, 2),
            ..Self::default()
        }
    }

    /// Reads the control word, if the first source says that there is one. Returns its source modifiers.
    pub fn take_dpp(&mut self, reader: &mut Reader) -> Option<u32> {
        if !dpp::follows(reader, self.sources[0]) {
            return Some(0);
        }
        let controls = dpp::controls(reader, self.sources[0])?;
        (self.sources[0], self.dpp) = (FIRST_VGPR + controls.register, Some(controls.dpp));
        Some(controls.modifiers)
    }

    pub fn build(self, reader: &mut Reader, operation: Operation) -> Option<Vector> {
        let destination = operation
            .result
            .map(|ty| Destination { register: reader.vgpr(self.destination, ty.dwords()), field: self.field });
        let mut sources = Vec::new();
        for (index, &ty) in operation.sources.iter().enumerate() {
            let (operand, select) = match operation.implied.filter(|_| index + 1 == operation.sources.len()) {
                Some(Implied::Vcc) => (Operand::Sgpr(VCC), None),
                Some(Implied::ClampsOverflow) => (Operand::ClampsOverflow, None),
                Some(Implied::LaneId) => (Operand::LaneId, None),
                Some(Implied::Destination) => {
                    (Operand::Vgpr(destination?.register), self.field.map(|field| Select::half(field.shift == 16)))
                }
                None if ty == Type::Mask => (reader.scalar(self.sources[index], Type::U64)?, None),
                None => (reader.operand(self.sources[index], ty)?, self.selects[index]),
            };
            let (abs, neg) = (self.abs >> index & 1 != 0, self.neg >> index & 1 != 0);
            sources.push(Source { operand, ty, select: select.unwrap_or(Select::Whole), abs, neg });
        }
        Some(Vector {
            sources,
            destination,
            flags: operation.has_flag.then(|| self.flags.map_or(VCC, |code| reader.sgpr(code))),
            writes_exec: false,
            clamp: self.clamp,
            scale: [1.0, 2.0, 4.0, 0.5][self.output_modifier as usize],
            dpp: self.dpp,
            indexed: 0,
            plan: None,
            operation,
        })
    }
}

/// The operation of a mnemonic without its `v_`, with those that are another one in a special encoding.
pub fn operation(reader: &Reader, name: &str, saturate: bool) -> Option<Operation> {
    let name = name.replace("_num_", "_").replace("mad_co_", "mad_");
    let name = match name.as_str() {
        "madmk_f16" | "madak_f16" => "mad_f16",
        "madmk_f32" | "madak_f32" => "mad_f32",
        "fmamk_f16" | "fmaak_f16" => "fma_f16",
        "fmamk_f32" | "fmaak_f32" => "fma_f32",
        "swap_b16" => "mov_b16",
        "swap_b32" | "movrels_b32" | "movreld_b32" | "movrelsd_b32" | "accvgpr_mov_b32" => "mov_b32",
        name => name,
    };
    ops::vector(name, saturate, reader.generation)
}

/// VOP1, VOP2 and VOPC.
pub fn short(reader: &mut Reader, format: Format, name: &str) -> Option<Kind> {
    let name = name.strip_prefix("v_")?;
    let mut fields = Fields::short(name, reader.field(0, 9), reader.field(9, 8), reader.field(17, 8));
    if fields.sources[0] == SDWA && reader.encoding.has_sdwa {
        read_sdwa(reader, format, &mut fields)?;
    } else {
        let modifiers = fields.take_dpp(reader)?;
        (fields.neg, fields.abs) = (modifiers & 1 | modifiers >> 1 & 2, modifiers >> 1 & 1 | modifiers >> 2 & 2);
    }
    let Some(operation) = operation(reader, name, fields.clamp) else { return special(reader, name, &fields, 0) };
    if reader.encoding.has_half_registers {
        // In a 16-bit operand, the top bit of the register's number picks a half.
        for (index, ty) in operation.sources.iter().enumerate().take(3) {
            if ty.is_half() && fields.sources[index] >= FIRST_VGPR + 128 {
                fields.sources[index] -= 128;
                fields.selects[index] = Some(Select::half(true));
            }
        }
        if operation.result.is_some_and(Type::is_half) {
            fields.field = Some(Field::half(fields.destination >= 128));
            fields.destination %= 128;
        }
    }
    finish(fields.build(reader, operation)?, reader, name)
}

/// Sub-dword addressing: gfx9's selects and modifiers, in a dword of their own.
fn read_sdwa(reader: &mut Reader, format: Format, fields: &mut Fields) -> Option<()> {
    let part = |code: u32| match code {
        0..4 => Some(Some((8 * code as u8, 8))),
        4..6 => Some(Some((16 * (code as u8 - 4), 16))),
        6 => Some(None),
        _ => None,
    };
    let registers = [reader.extra() & 0xff, reader.field(9, 8)];
    for (index, at) in [48, 56].into_iter().enumerate().take(if format == Format::Vop1 { 1 } else { 2 }) {
        let signed = reader.bit(at + 3);
        fields.selects[index] = part(reader.field(at, 3))?.map(|(shift, bits)| Select::Field { shift, bits, signed });
        fields.neg |= reader.field(at + 4, 1) << index;
        fields.abs |= reader.field(at + 5, 1) << index;
        fields.sources[index] = registers[index] + if reader.bit(at + 7) { 0 } else { FIRST_VGPR };
    }
    if format == Format::Vopc {
        fields.flags = reader.bit(47).then(|| reader.field(40, 7));
    } else {
        let rest = *[Rest::Zero, Rest::SignExtend, Rest::Keep].get(reader.field(43, 2) as usize)?;
        fields.field = part(reader.field(40, 3))?.map(|(shift, bits)| Field { shift, bits, rest });
        (fields.clamp, fields.output_modifier) = (reader.bit(45), reader.field(46, 2));
    }
    (!fields.sources[..2].contains(&LITERAL)).then_some(())
}

/// VOP3.
pub fn long(reader: &mut Reader, opcode: u32, name: &str) -> Option<Kind> {
    let name = name.strip_prefix("v_")?;
    let mut fields = Fields::long(reader);
    if reader.encoding.has_long_operands {
        fields.take_dpp(reader)?;
    }
    let high_halves = reader.field(11, 4);
    // The fields of the float modifiers hold its truth table.
    let table = fields.neg | reader.field(8, 3) << 3 | fields.output_modifier << 6;
    let by_table = ops::by_truth_table(name, table);
    let has_modifiers = by_table.is_none();
    let Some(operation) = by_table.or_else(|| operation(reader, name, fields.clamp)) else {
        return special(reader, name, &fields, high_halves);
    };
    if operation.has_flag && operation.result.is_some() {
        fields.flags = Some(reader.field(8, 7));
    } else {
        fields.abs = reader.field(8, 3);
        if !has_modifiers {
            (fields.abs, fields.neg, fields.output_modifier) = (0, 0, 0);
        }
        fields.flags = Some(fields.destination);
        for (index, ty) in operation.sources.iter().enumerate().take(3) {
            fields.selects[index] = ty.is_half().then(|| Select::half(high_halves >> index & 1 != 0));
        }
        // gfx9's older 16-bit instructions clear the other half of their destination.
        let keeps_other_half =
            reader.encoding.has_half_registers || opcode >= FIRST_LONG_ONLY && !name.contains("legacy");
        if operation.result.is_some_and(Type::is_half) && keeps_other_half {
            fields.field = Some(Field::half(high_halves & 8 != 0));
        }
        select_minifloats(name, high_halves, &mut fields);
    }
    finish(fields.build(reader, operation)?, reader, name)
}

/// A conversion to or from one byte's worth of small floats has the byte's number where others have their halves.
fn select_minifloats(name: &str, selects: u32, fields: &mut Fields) {
    let (mut words, is_pair) = (name.rsplit('_'), name.contains("_pk_"));
    let is_byte = |word| {
        name.starts_with("cvt_") && matches!((word, is_pair), (Some("fp8" | "bf8"), false) | (Some("fp4"), true))
    };
    if is_byte(words.next()) {
        // gfx12 has the two bits the other way round.
        let byte = if name.contains("scalef32") { selects & 3 } else { selects >> 1 & 1 | selects << 1 & 2 };
        fields.selects[0] = (byte != 0).then_some(Select::Field { shift: 8 * byte as u8, bits: 8, signed: false });
    } else if is_byte(words.next()) {
        fields.field = Some(Field { shift: 8 * (selects >> 2) as u8, bits: 8, rest: Rest::Keep });
    }
}

/// Adds what the mnemonic says beyond its operation.
fn finish(mut vector: Vector, reader: &mut Reader, name: &str) -> Option<Kind> {
    match name {
        "movrels_b32" => vector.indexed = 0b0001,
        "movreld_b32" => vector.indexed = 0b1000,
        "movrelsd_b32" => vector.indexed = 0b1001,
        "accvgpr_mov_b32" => {
            let Operand::Vgpr(source) = &mut vector.sources[0].operand else { return None };
            for register in [source, &mut vector.destination.as_mut()?.register] {
                *register = reader.vgpr((*register + FIRST_AGPR).into(), 1_u8);
            }
        }
        "swap_b16" | "swap_b32" => {
            let (source, destination, mut back) = (vector.sources[0], vector.destination?, vector.clone());
            let Operand::Vgpr(register) = source.operand else { return None };
            let field = destination.field.map(|_| Field::half(source.select != Select::Whole));
            back.destination = Some(Destination { register, field });
            back.sources[0].operand = Operand::Vgpr(destination.register);
            back.sources[0].select = Select::half(destination.field.is_some_and(|field| field.shift == 16));
            return Some(Kind::Pair(Box::new([vector, back])));
        }
        _ if name.starts_with("cmpx_") => {
            vector.writes_exec = true;
            vector.flags = vector.flags.filter(|_| !reader.encoding.cmpx_writes_only_exec);
        }
        _ => {}
    }
    Some(Kind::Vector(vector))
}

/// The instructions in these formats that are not lane-wise operations.
fn special(reader: &mut Reader, name: &str, fields: &Fields, options: u32) -> Option<Kind> {
    let [first, second, third] = fields.sources;
    let source = |reader: &mut Reader| Some(reader.vgpr(first.checked_sub(FIRST_VGPR)?, 1_u8));
    let shuffle = |reader: &mut Reader, pattern| {
        Some(CrossLane::Shuffle {
            destination: reader.vgpr(fields.destination, 1_u8),
            source: source(reader)?,
            pattern,
        })
    };
    Some(Kind::CrossLane(match name {
        "nop" | "pipeflush" | "clrexcp" => return Some(Kind::Control(Control::Nop)),
        "readfirstlane_b32" | "readlane_b32" => CrossLane::Read {
            destination: reader.sgpr(fields.destination),
            source: source(reader)?,
            lane: if name == "readlane_b32" { Some(reader.scalar(second, Type::B32)?) } else { None },
        },
        "writelane_b32" => CrossLane::Write {
            destination: reader.vgpr(fields.destination, 1_u8),
            source: reader.scalar(first, Type::B32)?,
            lane: reader.scalar(second, Type::B32)?,
        },
        "permlane64_b32" => shuffle(reader, Pattern::SwapHalves)?,
        "permlane16_b32" | "permlanex16_b32" => {
            let selects = [reader.scalar(second, Type::B32)?, reader.scalar(third, Type::B32)?];
            let (crossed, reads_inactive, zero_fills) = (name.contains('x'), options & 1 != 0, options & 2 != 0);
            shuffle(reader, Pattern::Rows { selects, crossed, reads_inactive, zero_fills })?
        }
        "permlane16_var_b32" | "permlanex16_var_b32" => {
            let selects = reader.vgpr(second.checked_sub(FIRST_VGPR)?, 1_u8);
            let (crossed, reads_inactive, zero_fills) = (name.contains('x'), options & 1 != 0, options & 2 != 0);
            shuffle(reader, Pattern::RowsBy { selects, crossed, reads_inactive, zero_fills })?
        }
        "permlane16_swap_b32" | "permlane32_swap_b32" => CrossLane::Swap {
            destination: reader.vgpr(fields.destination, 1_u8),
            source: source(reader)?,
            distance: if name.contains("16") { 16 } else { 32 },
        },
        _ => return None,
    }))
}
