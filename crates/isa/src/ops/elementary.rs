//! Conversions and elementary functions without branches or calls, so that the loop over a wave is vectorised.

use std::f64::consts::{LN_2, LOG2_E, TAU};

use half::f16;

#[inline(always)]
pub fn widen_half(a: f16) -> f32 {
    let (sign, magnitude) = (u32::from(a.to_bits() & 0x8000) << 16, u32::from(a.to_bits() & 0x7fff));
    let bits = match magnitude {
        ..0x400 => (magnitude as i32 as f32 / 16_777_216.0).to_bits(),
        0x400..0x7c00 => (magnitude << 13) + ((127 - 15) << 23),
        _ => magnitude << 13 | 0x7f80_0000 | u32::from(magnitude > 0x7c00) << 22,
    };
    f32::from_bits(sign | bits)
}

#[inline(always)]
pub fn narrow_half(a: f32) -> f16 {
    let (sign, magnitude) = (a.to_bits() >> 16 & 0x8000, a.to_bits() & 0x7fff_ffff);
    // Beside a half, the last bit of an f32 is worth the smallest denormal, so the addition does the rounding.
    let denormal = (f32::from_bits(magnitude) + 0.5).to_bits().wrapping_sub(0.5_f32.to_bits());
    let normal =
        (magnitude.wrapping_sub((127 - 15) << 23).wrapping_add(0xfff + (magnitude >> 13 & 1)) >> 13).min(0x7c00);
    let bits = if magnitude < (127 - 14) << 23 { denormal } else { normal };
    f16::from_bits((sign | if a.is_nan() { 0x7e00 | magnitude >> 13 & 0x3ff } else { bits }) as u16)
}

/// `a` times 2 to a power that an f64 can hold.
#[inline(always)]
pub fn scaled(a: f64, exponent: i32) -> f64 {
    a * f64::from_bits((i64::from(exponent + 1023) as u64) << 52)
}

/// The sum of `x` to the `i`, times term `i`.
#[inline(always)]
fn polynomial<const TERMS: usize>(x: f64, terms: [f64; TERMS]) -> f64 {
    let mut sum = 0.0;
    for index in 0..TERMS {
        sum = x.mul_add(sum, terms[TERMS - 1 - index]);
    }
    sum
}

/// One over the factorials of `first`, `first + step` and so on.
const fn inverse_factorials<const TERMS: usize>(first: usize, step: usize) -> [f64; TERMS] {
    let (mut terms, mut factorial, mut number) = ([0.0; TERMS], 1.0, 0);
    while number < first + step * TERMS {
        if number >= first && (number - first).is_multiple_of(step) {
            terms[(number - first) / step] = 1.0 / factorial;
        }
        number += 1;
        factorial *= number as f64;
    }
    terms
}

// These three sum a Taylor series to some 14 digits. They serve f32 and f16, whose results they round all but correctly.

#[inline(always)]
pub fn exp2(a: f64) -> f64 {
    // Adding this leaves a whole number in the lowest bits.
    const ROUNDER: f64 = 6_755_399_441_055_744.0;
    let a = a.clamp(-300.0, 300.0);
    let whole = a + ROUNDER;
    let power = f64::from_bits(whole.to_bits().wrapping_add(1023) << 52);
    polynomial((a - (whole - ROUNDER)) * LN_2, const { inverse_factorials::<12>(0, 1) }) * power
}

#[inline(always)]
pub fn log2(a: f64) -> f64 {
    // The mantissa is taken from between the roots of a half and of two.
    let exponent = (a.to_bits().wrapping_sub(std::f64::consts::FRAC_1_SQRT_2.to_bits()) >> 32) as i32 >> 20;
    let mantissa = f64::from_bits(a.to_bits().wrapping_sub((i64::from(exponent) as u64) << 52));
    let ratio = (mantissa - 1.0) / (mantissa + 1.0);
    let odd = [1.0, 1.0 / 3.0, 1.0 / 5.0, 1.0 / 7.0, 1.0 / 9.0, 1.0 / 11.0, 1.0 / 13.0, 1.0 / 15.0, 1.0 / 17.0];
    let found = (2.0 * LOG2_E * ratio).mul_add(polynomial(ratio * ratio, odd), exponent.into());
    let special = if a == 0.0 {
        f64::NEG_INFINITY
    } else if a < 0.0 {
        f64::NAN
    } else {
        a
    };
    if (a > 0.0) & (a < f64::INFINITY) { found } else { special }
}

/// The sine of at most half a turn, exact at its zeros.
#[inline(always)]
pub fn sine(turns: f64) -> f64 {
    let angle = TAU * if turns.abs() > 0.25 { 0.5_f64.copysign(turns) - turns } else { turns };
    angle * polynomial(-angle * angle, const { inverse_factorials::<10>(1, 2) })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn some_floats() -> impl Iterator<Item = f32> {
        (0..=u32::MAX).step_by(4096).flat_map(|bits| [bits, bits + 1, bits + 2731]).step_by(5).map(f32::from_bits)
    }

    #[test]
    fn halves_are_converted_as_the_library_does() {
        assert!((0..=u16::MAX).map(f16::from_bits).all(|a| widen_half(a).to_bits() == a.to_f32().to_bits()));
        some_floats().for_each(|a| assert_eq!(narrow_half(a).to_bits(), f16::from_f32(a).to_bits(), "{a}"));
    }

    #[test]
    fn functions_give_the_nearest_f32() {
        for a in some_floats().map(f64::from) {
            let turns = (a % 0.25).clamp(-0.25, 0.25);
            for (ours, exact) in [(exp2(a), a.exp2()), (log2(a), a.log2()), (sine(turns), (TAU * turns).sin())] {
                let is_close = ours as f32 == exact as f32 || (ours / exact - 1.0).abs() < 1e-13;
                assert!(is_close || ours.is_nan() && exact.is_nan(), "{a}: {ours} for {exact}");
            }
        }
    }
}
