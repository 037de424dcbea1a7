//! Matrix instructions, whose shape and types are read from the mnemonic.

use super::reader::{FIRST_VGPR, Reader};
use super::{LONGEST, decode};
use crate::instruction::{Element, Factor, Family, Instruction, Kind, Matrix, Operand, Scale};
use crate::ops::{Minifloat, Type};

/// What a mnemonic says after its family, such as `f32_32x32x4_2b_f16` or gfx90a's `f32_32x32x4f16`.
struct Shape {
    result: Element,
    size: usize,
    depth: usize,
    blocks: usize,
    elements: [Element; 2],
}

fn element(word: &str, fp8: [Minifloat; 2]) -> Option<Element> {
    Some(match word {
        "f64" => Element::F64,
        "f32" => Element::F32,
        "xf32" => Element::Xf32,
        "f16" => Element::F16,
        "bf16" => Element::Bf16,
        "fp8" | "f8f6f4" => Element::Small(fp8[0]),
        "bf8" => Element::Small(fp8[1]),
        _ => Element::Integer { bits: word.strip_prefix('i')?.trim_start_matches('u').parse().ok()?, is_signed: true },
    })
}

impl Shape {
    fn of(name: &str, fp8: [Minifloat; 2]) -> Option<Self> {
        let words: Vec<&str> = name.split('_').collect();
        let (size, rest) = words.get(1)?.split_once('x')?;
        let last = rest.split_once('x')?.1;
        let (depth, joined) = last.split_at(last.find(|c: char| !c.is_ascii_digit()).unwrap_or(last.len()));
        let (size, depth): (usize, usize) = (size.parse().ok()?, depth.parse().ok()?);
        let types: Vec<Element> = [joined].iter().chain(&words[2..]).filter_map(|word| element(word, fp8)).collect();
        let elements = [*types.first()?, *types.last()?];
        let blocks = match joined {
            "" => words.iter().find_map(|word| word.strip_suffix('b')?.parse().ok()).unwrap_or(1),
            // gfx90a's names leave the count out. It follows from how many values a lane holds.
            "f32" | "f64" => 64 / (size * depth),
            "bf16" if !name.ends_with("_1k") => 128 / (size * depth),
            _ => 256 / (size * depth),
        };
        Some(Self { result: element(words[0], fp8)?, size, depth, blocks, elements })
    }
}

pub fn is_matrix(name: &str) -> bool {
    ["v_mfma_", "v_smfmac_", "v_wmma_", "v_swmmac_"].iter().any(|start| name.starts_with(start))
}

pub fn matrix(reader: &mut Reader, name: &str) -> Option<Kind> {
    let (family, shape) = name.strip_prefix("v_")?.split_once('_')?;
    let fp8 = reader.generation.fp8;
    let Shape { result, size, depth, blocks, mut elements } = Shape::of(shape, fp8)?;
    let (is_wmma, is_sparse) = (family.contains("wmma"), family.starts_with('s'));
    let family = match is_wmma {
        false => Family::Mfma,
        true if reader.generation.repeats_factors => Family::Repeated,
        true => Family::Wmma,
    };
    // Here CBSZ and BLGP give the formats of A and B.
    let names_formats = name.ends_with("f8f6f4");
    if names_formats {
        let formats = [fp8[0], fp8[1], Minifloat::FP6, Minifloat::BF6, Minifloat::FP4];
        let format = |at| formats.get(reader.field(at, 3) as usize).copied().map(Element::Small);
        elements = [format(8)?, format(61)?];
    }
    let codes = [32, 41, 50].map(|at| reader.field(at, 9));
    let is_float = !matches!(result, Element::Integer { .. });
    // On gfx942 the lane pattern of an f64 product negates instead.
    let has_signs = is_wmma || result == Element::F64;
    let [low_signs, high_signs] =
        [(61, has_signs), (8, is_wmma)].map(|(at, has)| if has { reader.field(at, 3) } else { 0 });

    let mut factor = |index: usize| {
        let negated = [low_signs, high_signs].map(|signs| signs >> index & 1 != 0);
        let element = match elements[index] {
            Element::Integer { bits, .. } if is_wmma => Element::Integer { bits, is_signed: negated[0] },
            element => element,
        };
        let lanes = match family {
            Family::Mfma => 64,
            Family::Wmma => 32,
            Family::Repeated => 16,
        };
        let items = (size * depth * blocks / lanes) >> usize::from(is_sparse && index == 0);
        let factor = Factor { register: 0, element, items, negated: negated.map(|it| it && is_float), scale: None };
        let is_accumulator = !is_wmma && reader.bit(59 + index as u32);
        let register = reader.data_register(codes[index].checked_sub(FIRST_VGPR)?, factor.dwords(), is_accumulator);
        Some(Factor { register, ..factor })
    };
    let factors = [factor(0)?, factor(1)?];
    let broadcasts = !is_wmma && !names_formats;
    let (broadcast_size, index_set) = (if broadcasts { reader.field(8, 3) } else { 0 }, reader.field(11, 4));
    let first_index = if broadcast_size == 0 { index_set as usize * factors[1].items % 32 } else { 0 };
    let mut matrix = Matrix {
        family,
        sparse: if is_sparse {
            Some((reader.vgpr(codes[2].checked_sub(FIRST_VGPR)?, 1_u8), first_index))
        } else {
            None
        },
        size,
        depth,
        blocks,
        factors,
        addend: Operand::Constant(0),
        destination: 0,
        result,
        broadcast_size: broadcast_size as u8,
        broadcast_from: if broadcasts { index_set as u8 } else { 0 },
        lane_pattern: if has_signs || is_sparse || names_formats { 0 } else { reader.field(61, 3) as u8 },
        negates_addend: is_float && low_signs & 4 != 0,
        takes_absolute_addend: is_float && high_signs & 4 != 0,
        is_high: family == Family::Repeated && result.bits() == 16 && reader.bit(13),
        clamp: is_wmma && reader.bit(15),
        flushes_denormals: reader.generation.flushes_products && elements[0].bits() == 16,
    };
    let (dwords, is_accumulator) = (matrix.result_dwords(if is_wmma { 32 } else { 64 }), !is_wmma && reader.bit(15));
    matrix.destination = reader.data_register(reader.field(0, 8), dwords, is_accumulator);
    let constant_type = match result {
        Element::F64 => Type::F64,
        Element::F16 => Type::F16,
        Element::Bf16 => Type::Bf16x2,
        _ => Type::F32,
    };
    matrix.addend = match codes[2] {
        _ if is_sparse => Operand::Vgpr(matrix.destination),
        code @ FIRST_VGPR.. => Operand::Vgpr(reader.data_register(code - FIRST_VGPR, dwords, is_accumulator)),
        code => reader.inline(code, constant_type).filter(|it| matches!(it, Operand::Constant(_)))?,
    };
    Some(Kind::Matrix(Box::new(matrix)))
}

/// gfx950's scaled products: two dwords that name the scales, and then the plain instruction.
pub fn scaled(reader: &mut Reader, words: &[u32; LONGEST]) -> Option<Instruction> {
    let mut instruction = decode(reader.target, &[words[2], words[3], 0, 0]);
    let Kind::Matrix(matrix) = &mut instruction.kind else { return None };
    for (index, factor) in (0..).zip(&mut matrix.factors) {
        let operand = reader.operand(reader.field(32 + 9 * index, 9), Type::F32)?;
        let byte = (reader.field(11 + index, 1) | reader.field(59 + index, 1) << 1) as u8;
        // A constant is a float, of which the exponent counts.
        factor.scale = Some(match operand {
            Operand::Constant(bits) => Scale { operand: Operand::Constant(bits >> 23), byte: 0 },
            _ => Scale { operand, byte },
        });
    }
    let name = match instruction.name {
        "v_mfma_f32_16x16x128_f8f6f4" => "v_mfma_scale_f32_16x16x128_f8f6f4",
        "v_mfma_f32_32x32x64_f8f6f4" => "v_mfma_scale_f32_32x32x64_f8f6f4",
        _ => return None,
    };
    Some(Instruction { name, size: 16, vgprs: instruction.vgprs.max(reader.vgprs), ..instruction })
}
