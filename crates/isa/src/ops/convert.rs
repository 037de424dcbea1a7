//! Lane-wise conversions. Those to an integer saturate, and give 0 for a NaN, as Rust's `as` does.

use half::{bf16, f16};

use super::elementary::{narrow_half, widen_half};
use super::lanewise::Dependence::Moves;
use super::lanewise::{Operation, op1, op2, op3};
use super::rounding::Exactness::{Fixed, Fused};
use super::rounding::Rounding;
use super::types::{Float, Two, Type};

pub fn lookup(name: &str) -> Option<Operation> {
    let narrowing = Fused(|[a, ..]| [a, 1.0, 0_f64.copysign(a)]);
    Some(match name.strip_prefix("cvt_").unwrap_or(name) {
        "f16_f32" => op1(narrow_half).with(narrowing),
        "f32_f64" => op1(|a: f64| a as f32).with(narrowing),
        "f32_i32" => op1(|a: i32| a as f32),
        "f32_u32" => op1(|a: u32| a as f32),
        "f16_i16" => op1(|a: i16| narrow_half(a.into())),
        "f16_u16" => op1(|a: u16| narrow_half(a.into())),
        name => fixed(name).or_else(|| packing(name))?.with(Fixed),
    })
}

fn fixed(name: &str) -> Option<Operation> {
    Some(match name {
        "f32_f16" => op1(widen_half),
        "f64_f32" => op1(f32::wide),
        "f64_i32" => op1(|a: i32| f64::from(a)),
        "f64_u32" => op1(|a: u32| f64::from(a)),
        "i32_f32" => op1(|a: f32| a as i32),
        "u32_f32" => op1(|a: f32| a as u32),
        "i32_f64" => op1(|a: f64| a as i32),
        "u32_f64" => op1(|a: f64| a as u32),
        "i16_f16" => op1(|a: f16| widen_half(a) as i16),
        "u16_f16" => op1(|a: f16| widen_half(a) as u16),
        "i32_i16" => op1(|a: i16| i32::from(a)),
        "u32_u16" => op1(|a: u16| u32::from(a)),
        "rpi_i32_f32" | "nearest_i32_f32" => op1(|a: f32| (a.wide() + 0.5).floor() as i32),
        "flr_i32_f32" | "floor_i32_f32" => op1(|a: f32| a.floor() as i32),
        "off_f32_i4" => op1(|a: i32| (a << 28 >> 28) as f32 / 16.0),
        "f32_ubyte0" | "f32_ubyte1" | "f32_ubyte2" | "f32_ubyte3" => {
            let shift = 8 * name.strip_prefix("f32_ubyte")?.parse::<u32>().ok()?;
            op1(move |a: u32| f32::from((a >> shift) as u8))
        }
        "norm_i16_f16" => op1(signed_fraction::<f16>),
        "norm_u16_f16" => op1(unsigned_fraction::<f16>),
        "f32_bf16" => op1(|a: u16| f32::from_bits(u32::from(a) << 16)),
        _ => return None,
    })
}

fn packing(name: &str) -> Option<Operation> {
    Some(match name {
        "pack_b32_f16" => op2(Two::<f16>).which(Moves),
        "pkrtz_f16_f32" | "pk_rtz_f16_f32" => op2(|a, b| Two(toward_zero(a), toward_zero(b))),
        "pknorm_i16_f32" | "pk_norm_i16_f32" => op2(|a: f32, b: f32| Two(signed_fraction(a), signed_fraction(b))),
        "pknorm_i16_f16" | "pk_norm_i16_f16" => op2(|a: f16, b: f16| Two(signed_fraction(a), signed_fraction(b))),
        "pknorm_u16_f32" | "pk_norm_u16_f32" => op2(|a: f32, b: f32| Two(unsigned_fraction(a), unsigned_fraction(b))),
        "pknorm_u16_f16" | "pk_norm_u16_f16" => op2(|a: f16, b: f16| Two(unsigned_fraction(a), unsigned_fraction(b))),
        "pk_i16_f32" => op2(|a: f32, b: f32| Two(a as i16, b as i16)),
        "pk_u16_f32" => op2(|a: f32, b: f32| Two(a as u16, b as u16)),
        "pk_u16_u32" => op2(|a: u32, b: u32| Two(a.min(0xffff) as u16, b.min(0xffff) as u16)),
        "pk_i16_i32" => op2(|a: i32, b: i32| Two(a.clamp(-0x8000, 0x7fff) as i16, b.clamp(-0x8000, 0x7fff) as i16)),
        "pk_u8_f32" => op3(|a: f32, byte: u32, into: u32| {
            into & !(0xff << (byte % 4 * 8)) | u32::from(a.round_ties_even() as u8) << (byte % 4 * 8)
        }),
        "sat_pk_u8_i16" => op1(|a: Two<i16>| u16::from_le_bytes([a.0, a.1].map(|half| half.clamp(0, 255) as u8))),
        "pk_f16_f32" => op2(|a, b| Two(narrow_half(a), narrow_half(b))),
        "pk_bf16_f32" => op2(|a, b| Two(bf16::from_f32(a), bf16::from_f32(b))),
        "ashr_pk_i8_i32" => op3(|a, b, by| shifted_bytes([a, b], by, -128)),
        "ashr_pk_u8_i32" => op3(|a, b, by| shifted_bytes([a, b], by, 0)),
        _ => return None,
    })
}

fn shifted_bytes(values: [i32; 2], by: u32, least: i32) -> u16 {
    u16::from_le_bytes(values.map(|value| value.wrapping_shr(by).clamp(least, least + 255) as u8))
}

fn toward_zero(a: f32) -> f16 {
    let nearest = narrow_half(a).wide();
    f16::narrow(Rounding::TowardZero.correct(nearest, a.wide() - nearest, Type::F16))
}

fn signed_fraction<F: Float>(a: F) -> i16 {
    (a.wide().clamp(-1.0, 1.0) * 32767.0).round_ties_even() as i16
}

fn unsigned_fraction<F: Float>(a: F) -> u16 {
    (a.wide() * 65535.0).round_ties_even() as u16
}
