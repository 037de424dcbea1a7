//! Dot products of the small values packed in two registers.

use half::{bf16, f16};

use super::float::flushed;
use super::lanewise::{Implied, Operation, op3};
use super::types::{Float, Two, Type};
use crate::wave::{low_bits, sign_extend};

pub fn lookup(name: &str, saturate: bool) -> Option<Operation> {
    let accumulating = |name| Some(lookup(name, saturate)?.implying(Implied::Destination));
    Some(match name {
        "dot2_f32_f16" => op3(|a, b, c: f32| (halves(a, b) + c.wide()) as f32),
        "dot2_f16_f16" => op3(|a, b, c: f16| f16::narrow(halves(a, b) + c.wide())),
        "dot2_f32_bf16" => op3(|a, b, c: f32| (brain_floats(a, b) + c.wide()) as f32),
        "dot2_bf16_bf16" => {
            op3(|a, b, c: u16| bf16::from_f32((brain_floats(a, b) + bf16::from_bits(c).to_f64()) as f32).to_bits())
        }
        "dot2_i32_i16" => integers(16, [true; 3], saturate),
        "dot2_u32_u16" => integers(16, [false; 3], saturate),
        "dot4_i32_i8" => integers(8, [true; 3], saturate),
        "dot4_u32_u8" => integers(8, [false; 3], saturate),
        "dot8_i32_i4" => integers(4, [true; 3], saturate),
        "dot8_u32_u4" => integers(4, [false; 3], saturate),
        "dot2c_f32_f16" | "dot2acc_f32_f16" => accumulating("dot2_f32_f16")?,
        "dot2c_f32_bf16" => accumulating("dot2_f32_bf16")?,
        "dot2c_i32_i16" => accumulating("dot2_i32_i16")?,
        "dot4c_i32_i8" => accumulating("dot4_i32_i8")?,
        "dot8c_i32_i4" => accumulating("dot8_i32_i4")?,
        _ => return None,
    })
}

/// The dot product of halves, where it knows no denormals.
pub fn flushing(name: &str) -> Option<Operation> {
    let both = |a: Two<f16>| Two(flushed(a.0), flushed(a.1));
    let operation = op3(move |a, b, c: f32| flushed((halves(both(a), both(b)) + flushed(c).wide()) as f32));
    match name {
        "dot2_f32_f16" => Some(operation),
        "dot2c_f32_f16" => Some(operation.implying(Implied::Destination)),
        _ => None,
    }
}

/// RDNA's dot products, in which each source says whether it is signed.
pub fn mixed_signs(name: &str, [a, b]: [bool; 2], saturate: bool) -> Option<Operation> {
    match name {
        "dot4_i32_iu8" => Some(integers(8, [a, b, true], saturate)),
        "dot8_i32_iu4" => Some(integers(4, [a, b, true], saturate)),
        _ => None,
    }
}

fn halves(a: Two<f16>, b: Two<f16>) -> f64 {
    a.0.wide() * b.0.wide() + a.1.wide() * b.1.wide()
}

fn brain_floats(a: Two<bf16>, b: Two<bf16>) -> f64 {
    a.0.to_f64() * b.0.to_f64() + a.1.to_f64() * b.1.to_f64()
}

fn integers(bits: u32, signed: [bool; 3], saturate: bool) -> Operation {
    let number = move |source: usize, word: u32, bits: u32| match signed[source] {
        true => sign_extend(word.into(), bits),
        false => (u64::from(word) & low_bits(bits)) as i64,
    };
    let (least, most) = if signed[2] { (i32::MIN.into(), i32::MAX.into()) } else { (0, u32::MAX.into()) };
    let mut operation = op3(move |a: u32, b: u32, c: u32| {
        let products = (0..32).step_by(bits as usize).map(|at| number(0, a >> at, bits) * number(1, b >> at, bits));
        let sum = products.sum::<i64>() + number(2, c, 32);
        (if saturate { sum.clamp(least, most) } else { sum }) as u32
    });
    if bits == 16 {
        operation.sources[..2].fill(Type::B16x2);
    }
    operation
}
