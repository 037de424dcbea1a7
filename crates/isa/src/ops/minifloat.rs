//! Floats of 8, 6 and 4 bits, and the instructions that convert and multiply them.

use half::{bf16, f16};

use super::lanewise::{Implied, Operation, op1, op2, op3, op4};
use super::rounding::Exactness::Fixed;
use super::types::{Two, Value};
use crate::wave::join;

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Minifloat {
    pub bits: u8,
    mantissa_bits: u8,
    bias: u8,
    specials: Specials,
}

/// The codes that are no numbers.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Specials {
    None,
    /// The bits of -0 stand for NaN.
    NegativeZero,
    /// The highest magnitude is NaN.
    Highest,
    /// The highest exponent is for infinity and NaN.
    Ieee,
}

impl Minifloat {
    /// gfx942's E4M3 and E5M2.
    pub const FNUZ: [Self; 2] =
        [Self::new(8, 3, 8, Specials::NegativeZero), Self::new(8, 2, 16, Specials::NegativeZero)];
    /// The Open Compute Project's, which are NVIDIA's too.
    pub const OCP: [Self; 2] = [Self::new(8, 3, 7, Specials::Highest), Self::new(8, 2, 15, Specials::Ieee)];
    pub const FP6: Self = Self::new(6, 3, 1, Specials::None);
    pub const BF6: Self = Self::new(6, 2, 3, Specials::None);
    pub const FP4: Self = Self::new(4, 1, 1, Specials::None);

    const fn new(bits: u8, mantissa_bits: u8, bias: u8, specials: Specials) -> Self {
        Self { bits, mantissa_bits, bias, specials }
    }

    /// The format that a word of a mnemonic stands for, given the generation's `fp8` and `bf8`.
    pub fn named(word: &str, [fp8, bf8]: [Self; 2]) -> Option<Self> {
        [("fp8", fp8), ("bf8", bf8), ("fp4", Self::FP4)].into_iter().find(|known| known.0 == word).map(|known| known.1)
    }

    fn sign(self) -> u32 {
        1 << (self.bits - 1)
    }

    /// The magnitude of the largest number.
    fn largest(self) -> u32 {
        match self.specials {
            Specials::None | Specials::NegativeZero => self.sign() - 1,
            Specials::Highest => self.sign() - 2,
            Specials::Ieee => self.sign() - 1 - (1 << self.mantissa_bits),
        }
    }

    /// The value of the lowest bits.
    #[inline(always)]
    pub fn widen(self, bits: u32) -> f32 {
        let (magnitude, is_negative) = (bits & (self.sign() - 1), bits & self.sign() != 0);
        // In an f32's place, the bits are the number times a power of two, denormals included.
        let size =
            f32::from_bits(magnitude << (23 - self.mantissa_bits)) * f32::from_bits((254 - u32::from(self.bias)) << 23);
        let size = match self.specials {
            Specials::NegativeZero if is_negative && magnitude == 0 => f32::NAN,
            Specials::Ieee if magnitude == self.largest() + 1 => f32::INFINITY,
            _ if magnitude > self.largest() => f32::NAN,
            _ => size,
        };
        if is_negative && !size.is_nan() { -size } else { size }
    }

    fn narrow(self, a: f32, clamps: u32) -> u32 {
        self.narrow_by(a, clamps != 0, f32::round_ties_even)
    }

    /// Stochastic rounding: the highest random bits are added to those that are then cut off.
    fn narrow_at_random(self, a: f32, random: u32, clamps: u32) -> u32 {
        let raised = f32::from_bits(a.to_bits().wrapping_add(random >> (9 + self.mantissa_bits)));
        self.narrow_by(if a.is_finite() { raised } else { a }, clamps != 0, f32::trunc)
    }

    fn narrow_two(self, a: f32, b: f32, clamps: u32) -> u16 {
        (self.narrow(a, clamps) | self.narrow(b, clamps) << self.bits) as u16
    }

    fn narrow_by(self, a: f32, clamps: bool, round: fn(f32) -> f32) -> u32 {
        let (bias, mantissa_bits) = (i32::from(self.bias), i32::from(self.mantissa_bits));
        let exponent = ((a.to_bits() >> 23 & 0xff) as i32 - 127 + bias).max(1);
        let mantissa = round(libm::scalbnf(a.abs(), bias + mantissa_bits - exponent)) as i32;
        let magnitude = ((exponent - 1) << mantissa_bits).saturating_add(mantissa) as u32;
        let sign = if a.is_sign_negative() { self.sign() } else { 0 };
        match self.specials {
            Specials::NegativeZero if magnitude == 0 => 0,
            _ if magnitude <= self.largest() => sign | magnitude,
            _ if self.specials == Specials::None || clamps && a.is_finite() => sign | self.largest(),
            Specials::NegativeZero => self.sign(),
            Specials::Ieee if !a.is_nan() => sign | (self.largest() + 1),
            _ => sign | (self.sign() - 1),
        }
    }
}

/// The power of two that a scale's exponent stands for.
pub fn scale_of(exponent: u8) -> f32 {
    match exponent {
        0 => f32::MIN_POSITIVE / 2.0,
        255 => f32::NAN,
        _ => f32::from_bits(u32::from(exponent) << 23),
    }
}

fn scale(bits: f32) -> f32 {
    scale_of((bits.to_bits() >> 23) as u8)
}

pub fn lookup(name: &str, formats: [Minifloat; 2]) -> Option<Operation> {
    let mut words = name.rsplitn(3, '_');
    let (from, to, form) = (words.next()?, words.next()?, words.next()?);
    let operation = match (Minifloat::named(to, formats), Minifloat::named(from, formats)) {
        (Some(first), Some(second)) if form == "dot4_f32" => op3(move |a: u32, b: u32, c: f32| {
            [0, 8, 16, 24].iter().fold(c, |sum, at| first.widen(a >> at).mul_add(second.widen(b >> at), sum))
        }),
        (None, Some(format)) => widening(form, to, format)?,
        (Some(format), None) => narrowing(form, format, from)?.implying(Implied::ClampsOverflow),
        _ => return None,
    };
    Some(operation.with(Fixed))
}

fn widening(form: &str, to: &str, format: Minifloat) -> Option<Operation> {
    let two = move |a: u16, by: f32| [a, a >> format.bits].map(|bits| format.widen(bits.into()) * by);
    let joined = |[low, high]: [f32; 2]| join(low.to_bits(), high.to_bits());
    Some(match (form, to) {
        ("cvt", "f32") => op1(move |a: u32| format.widen(a)),
        ("cvt_pk", "f32") => op1(move |a| joined(two(a, 1.0))),
        ("cvt_scalef32", "f32") => op2(move |a: u32, by| format.widen(a) * scale(by)),
        ("cvt_scalef32", "f16") => op2(move |a: u32, by| f16::from_f32(format.widen(a) * scale(by))),
        ("cvt_scalef32_pk", "f32") => op2(move |a, by| joined(two(a, scale(by)))),
        ("cvt_scalef32_pk", "f16") => op2(move |a, by| Two::from(two(a, scale(by)).map(f16::from_f32))),
        ("cvt_scalef32_pk", "bf16") => op2(move |a, by| Two::from(two(a, scale(by)).map(bf16::from_f32))),
        _ => return None,
    })
}

fn narrowing(form: &str, format: Minifloat, from: &str) -> Option<Operation> {
    fn packed<T: Into<f32> + Copy>(format: Minifloat) -> Operation
    where
        Two<T>: Value,
    {
        op3(move |a: Two<T>, by, clamps| format.narrow_two(a.0.into() / scale(by), a.1.into() / scale(by), clamps))
    }
    let at_random = move |a: f32, random, by, clamps| format.narrow_at_random(a / scale(by), random, clamps);
    Some(match (form, from) {
        ("cvt_pk", "f32") => op3(move |a, b, clamps| format.narrow_two(a, b, clamps)),
        ("cvt_sr", "f32") => op3(move |a, random, clamps| format.narrow_at_random(a, random, clamps)),
        ("cvt_scalef32_pk", "f32") => {
            op4(move |a: f32, b: f32, by, clamps| format.narrow_two(a / scale(by), b / scale(by), clamps))
        }
        ("cvt_scalef32_pk", "f16") => packed::<f16>(format),
        ("cvt_scalef32_pk", "bf16") => packed::<bf16>(format),
        ("cvt_scalef32_sr", "f32") => op4(at_random),
        ("cvt_scalef32_sr", "f16") => op4(move |a: f16, random, by, clamps| at_random(a.into(), random, by, clamps)),
        ("cvt_scalef32_sr", "bf16") => {
            op4(move |a, random, by, clamps| at_random(bf16::from_bits(a).into(), random, by, clamps))
        }
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_format_has_its_largest_number_and_every_number_comes_back() {
        let ([fp8_fnuz, bf8_fnuz], [fp8, bf8]) = (Minifloat::FNUZ, Minifloat::OCP);
        let formats = [fp8_fnuz, bf8_fnuz, fp8, bf8, Minifloat::FP6, Minifloat::BF6, Minifloat::FP4];
        for (format, largest) in formats.into_iter().zip([240.0, 57344.0, 448.0, 57344.0, 7.5, 28.0, 6.0]) {
            assert_eq!(format.widen(format.narrow(1e9, 1)), largest);
            for bits in (0..1 << format.bits).filter(|&bits| !format.widen(bits).is_nan()) {
                assert_eq!(format.narrow(format.widen(bits), 0), bits);
            }
        }
        assert_eq!([fp8_fnuz, fp8, bf8].map(|format| format.narrow(-1e9, 0)), [0x80, 0xff, 0xfc]);
    }
}
