//! Prints what the decoder understood, so that it can be checked against another disassembler.

use super::opcodes::Format;
use super::reader::Reader;
use super::{LONGEST, decode, packed};
use crate::Target;
use crate::instruction::{
    Action, Address, Control, CrossLane, Destination, Dpp, EXEC, FIRST_AGPR, FIRST_TRAP_SGPR, Kind, M0, Matrix, Memory,
    Onward, Operand, Pattern, Rest, SINK, Scalar, ScalarLoad, Select, Source, VCC, Vector,
};
use crate::ops::Type;
use crate::wave::low_bits;

/// One instruction, in words close to those of LLVM's assembler.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Disassembly {
    /// In bytes.
    pub size: usize,
    pub name: String,
    /// The operands, then the modifiers. Constants are hexadecimal bits, a part of a register is a suffix such as
    /// `.h` or `.b2`, and cache policies and the operands of waits and hints are left out. `None` if the instruction
    /// cannot be run.
    pub operands: Option<Vec<String>>,
}

/// Disassembles the instruction at the start of `code`, for waves of `wave_size` lanes.
pub fn disassemble(target: Target, wave_size: u32, code: &[u32]) -> Disassembly {
    let words: [u32; LONGEST] = std::array::from_fn(|index| code.get(index).copied().unwrap_or(0));
    let instruction = decode(target, &words);
    let (size, mut name) = (instruction.size.into(), instruction.name);
    let mut text = Text { words: Vec::new(), mask_dwords: (wave_size / 32) as u16 };
    match &instruction.kind {
        Kind::Unknown { name, .. } => return Disassembly { size, name: name.clone(), operands: None },
        Kind::Scalar(scalar) => text.scalar(scalar, name),
        Kind::Control(control) => text.control(*control),
        Kind::ScalarLoad(load) => text.scalar_load(load),
        Kind::Vector(vector) => text.vector(vector),
        Kind::Pair(pair) if matches!(Format::of(target, words[0]), Some((Format::Vopd, ..))) => {
            text.vector(&pair[0]);
            text.words.push(name.to_owned());
            text.vector(&pair[1]);
            name = packed::first_of_dual(&Reader::new(target, &words, 2)).unwrap_or_default();
        }
        Kind::Pair(pair) if name.starts_with("v_swap") => text.vector(&pair[0]),
        Kind::Pair(pair) => text.packed(pair, name),
        Kind::Uniform { vector, destination } => {
            text.sgpr(*destination, u8::from(vector.operation.result.is_some()));
            text.vector(&Vector { destination: None, flags: None, ..(**vector).clone() });
        }
        Kind::CrossLane(cross_lane) => text.cross_lane(*cross_lane),
        Kind::Matrix(matrix) => text.matrix(matrix, wave_size as usize),
        Kind::Memory(memory) => text.memory(memory),
    }
    Disassembly { size, name: name.to_owned(), operands: Some(text.words) }
}

struct Text {
    words: Vec<String>,
    mask_dwords: u16,
}

fn operand(operand: Operand, dwords: u16, bits: u32) -> String {
    let range = |file: char, first: u16| match dwords {
        1 => format!("{file}{first}"),
        _ => format!("{file}[{first}:{}]", first + dwords - 1),
    };
    match (operand, dwords) {
        (Operand::Constant(value), _) => format!("{:#x}", value & low_bits(bits)),
        (Operand::Vgpr(register @ FIRST_AGPR..), _) => range('a', register - FIRST_AGPR),
        (Operand::Vgpr(register), _) => range('v', register),
        (Operand::Sgpr(SINK), _) => "null".into(),
        (Operand::Sgpr(M0), 1) => "m0".into(),
        (Operand::Sgpr(VCC), 2) => "vcc".into(),
        (Operand::Sgpr(EXEC), 2) => "exec".into(),
        (Operand::Sgpr(register), 1) if matches!(register & !1, VCC | EXEC) => {
            format!("{}_{}", if register < EXEC { "vcc" } else { "exec" }, ["lo", "hi"][usize::from(register % 2)])
        }
        (Operand::Sgpr(register @ FIRST_TRAP_SGPR..M0), 1) => format!("ttmp{}", register - FIRST_TRAP_SGPR),
        (Operand::Sgpr(register), _) => range('s', register.into()),
        (other, _) => format!("src_{other:?}").to_lowercase(),
    }
}

fn part(shift: u8, bits: u8) -> String {
    match (shift, bits) {
        (_, 8) => format!(".b{}", shift / 8),
        (0, _) => ".l".into(),
        _ => ".h".into(),
    }
}

fn list(name: &str, items: impl Iterator<Item = bool>) -> String {
    format!("{name}:[{}]", items.map(|item| u8::from(item).to_string()).collect::<Vec<_>>().join(","))
}

impl Text {
    fn push(&mut self, what: Operand, dwords: impl Into<u16>) {
        let dwords = dwords.into();
        self.words.extend((dwords > 0).then(|| operand(what, dwords, 32 * u32::from(dwords.min(2)))));
    }

    fn sgpr(&mut self, register: u8, dwords: impl Into<u16>) {
        self.push(Operand::Sgpr(register), dwords);
    }

    fn vgpr(&mut self, register: u16, dwords: u16) {
        self.push(Operand::Vgpr(register), dwords);
    }

    fn matrix(&mut self, matrix: &Matrix, wave_size: usize) {
        let dwords = matrix.result_dwords(wave_size);
        self.vgpr(matrix.destination, dwords);
        matrix.factors.iter().for_each(|factor| self.vgpr(factor.register, factor.dwords()));
        match matrix.sparse {
            Some((indexes, _)) => self.vgpr(indexes, 1),
            None => self.push(matrix.addend, dwords),
        }
        matrix.factors.iter().filter_map(|factor| factor.scale).for_each(|scale| self.push(scale.operand, 1_u8));
        self.words.extend(matrix.clamp.then(|| "clamp".to_owned()));
        self.number("cbsz", matrix.broadcast_size);
        self.number("abid", matrix.broadcast_from);
        self.number("blgp", matrix.lane_pattern);
    }

    fn number(&mut self, name: &str, value: impl Into<i64>) {
        let value = value.into();
        self.words.extend((value != 0).then(|| format!("{name}:{value}")));
    }

    fn scalar(&mut self, scalar: &Scalar, name: &str) {
        self.sgpr(scalar.destination, scalar.operation.result);
        let implied = usize::from(matches!(name, "s_addk_i32" | "s_addk_co_i32" | "s_mulk_i32"));
        for (source, dwords) in scalar.sources.into_iter().zip(scalar.operation.sources).skip(implied) {
            self.push(source, dwords);
        }
    }

    fn control(&mut self, control: Control) {
        let distance = |offset: i32| Operand::Constant(((offset / 4) as u16).into());
        match control {
            Control::Branch { offset, .. } => self.push(distance(offset), 1_u8),
            Control::Call { link, offset } => {
                self.sgpr(link, 2_u8);
                self.push(distance(offset), 1_u8);
            }
            Control::Jump { link, target } => {
                link.map(Operand::Sgpr).into_iter().chain(target).for_each(|pair| self.push(pair, 2_u8));
            }
            Control::MoveRelative { destination, source, dwords, .. } => {
                self.sgpr(destination, dwords);
                self.push(source, dwords);
            }
            Control::Clock { destination, dwords } => self.sgpr(destination, dwords),
            Control::GetRegister { destination, .. } => self.sgpr(destination, 1_u8),
            Control::Indexing { index: Some(index), .. } => self.push(index, 1_u8),
            Control::GridBarrier { count } => self.vgpr(count, 1),
            _ => {}
        }
    }

    fn scalar_load(&mut self, load: &ScalarLoad) {
        self.sgpr(load.destination, load.dwords());
        self.sgpr(load.base, if load.is_buffer { 4_u8 } else { 2 });
        self.push(load.register_offset, 1_u8);
        self.number("offset", load.offset);
    }

    fn destination(&mut self, Destination { register, field }: Destination, ty: Type) {
        let suffix = field.map_or(String::new(), |field| match field.rest {
            Rest::Keep => part(field.shift, field.bits),
            Rest::Zero => part(field.shift, field.bits) + ".pad",
            Rest::SignExtend => part(field.shift, field.bits) + ".sext",
        });
        self.words.push(operand(Operand::Vgpr(register), ty.dwords().into(), 32) + &suffix);
    }

    fn source(&mut self, source: &Source) {
        let dwords = if source.ty == Type::Mask { self.mask_dwords } else { source.ty.dwords().into() };
        let is_half = source.ty.is_half() || matches!(source.select, Select::Widened { .. });
        let mut word = operand(source.operand, dwords, if is_half { 16 } else { 32 * u32::from(dwords) });
        match source.select {
            Select::Whole | Select::Dword { .. } => {}
            Select::Field { shift, bits, signed } => word += &(part(shift, bits) + if signed { ".sext" } else { "" }),
            Select::Widened { high } => word += if high { ".h.f16" } else { ".l.f16" },
            Select::Halves { high, neg } => word += &both_halves(high, neg),
        }
        let word = if source.abs { format!("|{word}|") } else { word };
        self.words.push(if source.neg { format!("-{word}") } else { word });
    }

    fn vector(&mut self, vector: &Vector) {
        if let (Some(destination), Some(ty)) = (vector.destination, vector.operation.result) {
            self.destination(destination, ty);
        }
        vector.flags.into_iter().for_each(|flags| self.sgpr(flags, self.mask_dwords));
        let written = vector.sources.len() - usize::from(vector.operation.implied.is_some());
        vector.sources[..written].iter().for_each(|source| self.source(source));
        self.words.extend(vector.clamp.then(|| "clamp".into()));
        self.words.extend((vector.scale != 1.0).then(|| format!("mul:{}", vector.scale)));
        vector.dpp.iter().for_each(|dpp| self.dpp(dpp));
    }

    fn dpp(&mut self, dpp: &Dpp) {
        let from: Vec<_> = (0..64)
            .map(|lane| if dpp.has_source >> lane & 1 != 0 { dpp.from[lane].to_string() } else { "-".into() })
            .collect();
        self.words.push(format!("from:[{}]", from.join(",")));
        self.words.push(format!("lanes:{:#x}", dpp.enabled));
        self.number("bound_ctrl", dpp.zero_fills);
        self.number("fi", dpp.reads_inactive);
    }

    fn packed(&mut self, [low, high]: &[Vector; 2], name: &str) {
        let dwords = if name.ends_with("32") { 2 } else { 1 };
        low.destination.into_iter().for_each(|destination| self.vgpr(destination.register, dwords));
        let is_high = |source: &Source| !matches!(source.select, Select::Whole | Select::Dword { high: false });
        if name == "v_pk_mov_b32" {
            for source in [&low.sources[0], &high.sources[0]] {
                self.words.push(operand(source.operand, 2, 32) + if is_high(source) { ".h" } else { "" });
            }
            return;
        }
        for (low, high) in low.sources.iter().zip(&high.sources) {
            let halves = both_halves([is_high(low), is_high(high)], [low.neg, high.neg]);
            self.words.push(operand(low.operand, dwords, 32) + &halves);
        }
        self.words.extend(low.clamp.then(|| "clamp".into()));
    }

    fn cross_lane(&mut self, instruction: CrossLane) {
        let (v, s) = (Operand::Vgpr, Operand::Sgpr);
        let (operands, offset) = match instruction {
            CrossLane::Read { destination, source, lane } => {
                ([s(destination), v(source)].into_iter().chain(lane).collect(), 0)
            }
            CrossLane::Write { destination, source, lane } => (vec![v(destination), source, lane], 0),
            CrossLane::Swap { destination, source, .. } => (vec![v(destination), v(source)], 0),
            CrossLane::Count { destination, offset, .. } => (vec![v(destination)], offset),
            CrossLane::Shuffle { destination, source, pattern } => match pattern {
                Pattern::Gather { address, offset } | Pattern::Scatter { address, offset } => {
                    (vec![v(destination), v(address), v(source)], offset)
                }
                Pattern::Rows { selects: [low, high], .. } => (vec![v(destination), v(source), low, high], 0),
                Pattern::RowsBy { selects, .. } => (vec![v(destination), v(source), v(selects)], 0),
                Pattern::Swizzle(_) | Pattern::SwapHalves => (vec![v(destination), v(source)], 0),
            },
        };
        operands.into_iter().for_each(|operand| self.push(operand, 1_u8));
        self.number("offset", offset);
        if let CrossLane::Shuffle {
            pattern:
                Pattern::Rows { reads_inactive, zero_fills, .. } | Pattern::RowsBy { reads_inactive, zero_fills, .. },
            ..
        } = instruction
        {
            self.words.push(list("op_sel", [reads_inactive, zero_fills].into_iter()));
        }
    }

    fn memory(&mut self, memory: &Memory) {
        let (dwords, is_double) = (memory.dwords(), memory.second_offset.is_some());
        let operands = match memory.action {
            Action::Load { .. } => 0,
            Action::Store { .. } => 1 + u16::from(is_double),
            Action::Atomic(atomic) => 1 + u16::from(is_double || atomic.has_second),
        };
        let is_to_lds = matches!(memory.onward, Some(Onward::ToLds));
        if !is_to_lds && (!matches!(memory.address, Address::Buffer { .. }) || operands == 0) {
            memory.result.into_iter().for_each(|result| self.vgpr(result, dwords << u16::from(is_double)));
        }
        let data = |text: &mut Self| text.vgpr(memory.data[0], dwords * operands);
        match memory.address {
            Address::Lds(address) => {
                self.vgpr(address, 1);
                memory.data[..operands.into()].iter().for_each(|data| self.vgpr(*data, dwords));
            }
            Address::Flat(vector) | Address::Global { vector, base: None } => {
                self.vgpr(vector, 2);
                data(self);
            }
            Address::Global { vector, base: Some(base) } => {
                self.vgpr(vector, 1);
                data(self);
                self.sgpr(base, 2_u8);
            }
            Address::Scratch { vector, base } => {
                vector.into_iter().for_each(|vector| self.vgpr(vector, 1));
                data(self);
                base.into_iter().for_each(|base| self.sgpr(base, 1_u8));
            }
            Address::Buffer { resource, index, offset, base } => {
                data(self);
                let count = u16::from(index.is_some()) + u16::from(offset.is_some());
                self.vgpr(index.or(offset).unwrap_or(0), count);
                self.sgpr(resource, 4_u8);
                self.push(base, 1_u8);
                self.words
                    .extend([index.map(|_| "idxen".into()), offset.map(|_| "offen".into())].into_iter().flatten());
            }
        }
        self.number("offset", memory.offset);
        self.number("offset1", memory.second_offset.unwrap_or(0));
    }
}

/// Which halves of a source give the low and the high result, such as `.l-h`.
fn both_halves(high: [bool; 2], neg: [bool; 2]) -> String {
    let half = |which: usize| format!("{}{}", if neg[which] { "-" } else { "" }, if high[which] { "h" } else { "l" });
    format!(".{}{}", half(0), half(1))
}
