//! Matrix instructions, whose shape and types are read from the mnemonic.

use super::reader::{FIRST_VGPR, Reader};
use crate::Target;
use crate::instruction::{Element, Factor, Family, Kind, Matrix, Operand};
use crate::ops::Type;

/// What a mnemonic says after its family, such as `f32_32x32x4_2b_f16` or gfx90a's `f32_32x32x4f16`.
struct Shape {
    result: Element,
    size: usize,
    depth: usize,
    blocks: usize,
    elements: [Element; 2],
}

fn element(word: &str) -> Option<Element> {
    Some(match word {
        "f64" => Element::F64,
        "f32" => Element::F32,
        "xf32" => Element::Xf32,
        "f16" => Element::F16,
        "bf16" => Element::Bf16,
        "fp8" => Element::Fp8,
        "bf8" => Element::Bf8,
        _ => Element::Integer { bits: word.strip_prefix('i')?.trim_start_matches('u').parse().ok()?, is_signed: true },
    })
}

impl Shape {
    fn of(name: &str) -> Option<Self> {
        let words: Vec<&str> = name.split('_').collect();
        let (size, rest) = words.get(1)?.split_once('x')?;
        let last = rest.split_once('x')?.1;
        let (depth, joined) = last.split_at(last.find(|c: char| !c.is_ascii_digit()).unwrap_or(last.len()));
        let (size, depth): (usize, usize) = (size.parse().ok()?, depth.parse().ok()?);
        let types: Vec<Element> = [joined].iter().chain(&words[2..]).filter_map(|word| element(word)).collect();
        let elements = [*types.first()?, *types.last()?];
        let blocks = match joined {
            "" => words.iter().find_map(|word| word.strip_suffix('b')?.parse().ok()).unwrap_or(1),
            // gfx90a's names leave the count out. It follows from how many values a lane holds.
            "f32" | "f64" => 64 / (size * depth),
            "bf16" if !name.ends_with("_1k") => 128 / (size * depth),
            _ => 256 / (size * depth),
        };
        Some(Self { result: element(words[0])?, size, depth, blocks, elements })
    }
}

pub fn is_matrix(name: &str) -> bool {
    ["v_mfma_", "v_smfmac_", "v_wmma_"].iter().any(|start| name.starts_with(start))
}

pub fn matrix(reader: &mut Reader, name: &str) -> Option<Kind> {
    let (family, shape) = name.strip_prefix("v_")?.split_once('_')?;
    let Shape { result, size, depth, blocks, elements } = Shape::of(shape)?;
    let (is_wmma, is_sparse) = (family == "wmma", family == "smfmac");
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
        let items = if is_wmma { depth } else { (size * depth * blocks / 64) >> usize::from(is_sparse && index == 0) };
        let factor = Factor { register: 0, element, items, negated: negated.map(|it| it && is_float) };
        let is_accumulator = !is_wmma && reader.bit(59 + index as u32);
        let register = reader.data_register(codes[index].checked_sub(FIRST_VGPR)?, factor.dwords(), is_accumulator);
        Some(Factor { register, ..factor })
    };
    let factors = [factor(0)?, factor(1)?];
    let mut matrix = Matrix {
        family: match family {
            "mfma" => Family::Mfma,
            "wmma" => Family::Wmma,
            _ => Family::Sparse { indexes: reader.vgpr(codes[2].checked_sub(FIRST_VGPR)?, 1_u8) },
        },
        size,
        depth,
        blocks,
        factors,
        addend: Operand::Constant(0),
        destination: 0,
        result,
        broadcast_size: if is_wmma { 0 } else { reader.field(8, 3) as u8 },
        broadcast_from: if is_wmma { 0 } else { reader.field(11, 4) as u8 },
        lane_pattern: if has_signs || is_sparse { 0 } else { reader.field(61, 3) as u8 },
        negates_addend: is_float && low_signs & 4 != 0,
        takes_absolute_addend: is_float && high_signs & 4 != 0,
        is_high: result.bits() == 16 && reader.bit(13),
        clamp: is_wmma && reader.bit(15),
        flushes_denormals: reader.target == Target::Gfx90a && elements[0].bits() == 16,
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
