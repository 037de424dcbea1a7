//! Turns machine code into instructions. The layouts are those of AMD's public ISA manuals, and `opcodes.tsv` is
//! made by asking llvm-mc.

mod dpp;
mod encoding;
mod matrix;
mod memory;
mod opcodes;
mod packed;
mod reader;
mod scalar;
mod text;
mod uniform;
mod vector;

pub use encoding::{Encoding, GFX11, GFX12, GFX90A, GFX94};
pub use text::{Disassembly, disassemble};

use opcodes::Format;
use reader::Reader;

use crate::Target;
use crate::instruction::{Instruction, Kind, Plan};

/// The most dwords in an instruction that can be run.
pub const LONGEST: usize = 4;

/// Decodes the instruction at the start of `words`. What cannot be run is `Kind::Unknown`.
pub fn decode(target: Target, words: &[u32; LONGEST]) -> Instruction {
    let unknown = |name: String, length: usize| Instruction {
        name: "",
        size: 4 * length as u8,
        vgprs: 0,
        kind: Kind::Unknown { name, encoding: words[..length].to_vec() },
    };
    let Some((format, opcode, length)) = Format::of(target, words[0]) else {
        return unknown("of an unknown format".to_owned(), 1);
    };
    let Some(name) = format.mnemonic(target, opcode) else {
        return unknown(format!("{} opcode {opcode}", format.name()), length);
    };
    let mut reader = Reader::new(target, words, length);
    let mut kind = match format {
        _ if uniform::is_uniform(name) => uniform::uniform(&mut reader, format, name),
        Format::Vop3p if name == "v_mfma_ld_scale_b32" => {
            return matrix::scaled(&mut reader, words).unwrap_or_else(|| unknown(name.to_owned(), length));
        }
        Format::Sop1 | Format::Sop2 | Format::Sopc => scalar::arithmetic(&mut reader, format, name),
        Format::Sopk => scalar::with_constant(&mut reader, name),
        Format::Sopp => scalar::program_control(&reader, name).map(Kind::Control),
        Format::Smem => scalar::memory(&reader, name),
        Format::Vop1 | Format::Vop2 | Format::Vopc => vector::short(&mut reader, format, name),
        Format::Vop3 => vector::long(&mut reader, opcode, name),
        Format::Vop3p if matrix::is_matrix(name) => matrix::matrix(&mut reader, name),
        Format::Vop3p => packed::packed(&mut reader, name),
        Format::Vopd => packed::dual(&mut reader, name),
        Format::Ds => memory::lds(&mut reader, name),
        Format::Flat | Format::Scratch | Format::Global => memory::flat(&mut reader, format, name),
        Format::Mubuf => memory::buffer(&mut reader, name),
        Format::Mtbuf | Format::Mimg => None,
    };
    let vectors = match &mut kind {
        Some(Kind::Vector(vector)) => std::slice::from_mut(vector),
        Some(Kind::Pair(pair)) => &mut **pair,
        _ => &mut [],
    };
    vectors.iter_mut().for_each(|vector| vector.plan = Plan::of(vector));
    match kind {
        Some(kind) => Instruction { name, size: 4 * reader.length as u8, vgprs: reader.vgprs, kind },
        None => unknown(name.to_owned(), reader.length),
    }
}
