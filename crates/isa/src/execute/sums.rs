//! The types in which matrix products are summed, and their conversions from and to registers.

use half::{bf16, f16};

use crate::instruction::{Element, Matrix};
use crate::ops::{Input, widen_half};
use crate::wave::join;

pub trait Sum: Copy + Default + std::ops::Neg<Output = Self> {
    /// Takes from each lane the value that starts at bit `shift` of a pair of registers.
    fn widen(element: Element, registers: Input, shift: u32, flushes: bool, values: &mut [Self; 64]);
    fn narrow(self, matrix: &Matrix) -> u64;
    fn bits(self) -> u64;
    fn add_product(self, a: Self, b: Self) -> Self;
    fn abs(self) -> Self;
}

#[inline(always)]
fn each<T>([low, high]: Input, values: &mut [T; 64], convert: impl Fn(u32, u32) -> T) {
    for lane in 0..64 {
        values[lane] = convert(low[lane], high[lane]);
    }
}

impl Sum for f32 {
    #[inline(always)]
    fn widen(element: Element, registers: Input, shift: u32, flushes: bool, values: &mut [Self; 64]) {
        let denormal = if flushes { 0x8000 } else { 0xffff };
        let half =
            |word: u32, exponent: u32| word >> shift & if word >> shift & exponent == 0 { denormal } else { 0xffff };
        match element {
            Element::F16 => each(registers, values, |low, _| widen_half(f16::from_bits(half(low, 0x7c00) as u16))),
            Element::Bf16 => each(registers, values, |low, _| Self::from_bits(half(low, 0x7f80) << 16)),
            Element::Small(format) => {
                each(registers, values, |low, high| format.widen((join(low, high) >> shift) as u32))
            }
            Element::Xf32 => each(registers, values, |low, _| Self::from_bits(low & !0x1fff)),
            _ => each(registers, values, |low, _| Self::from_bits(low)),
        }
    }

    #[inline(always)]
    fn narrow(self, matrix: &Matrix) -> u64 {
        match matrix.result {
            Element::F16 => f16::from_f32(self).to_bits().into(),
            Element::Bf16 => bf16::from_f32(self).to_bits().into(),
            _ if matrix.flushes_denormals && self.is_subnormal() => self.bits() & 1 << 31,
            _ => self.bits(),
        }
    }

    #[inline(always)]
    fn bits(self) -> u64 {
        self.to_bits().into()
    }

    #[inline(always)]
    fn add_product(self, a: Self, b: Self) -> Self {
        a.mul_add(b, self)
    }

    fn abs(self) -> Self {
        self.abs()
    }
}

impl Sum for f64 {
    #[inline(always)]
    fn widen(_: Element, registers: Input, _: u32, _: bool, values: &mut [Self; 64]) {
        each(registers, values, |low, high| Self::from_bits(join(low, high)));
    }

    fn narrow(self, _: &Matrix) -> u64 {
        self.bits()
    }

    fn bits(self) -> u64 {
        self.to_bits()
    }

    #[inline(always)]
    fn add_product(self, a: Self, b: Self) -> Self {
        a.mul_add(b, self)
    }

    fn abs(self) -> Self {
        self.abs()
    }
}

impl Sum for i64 {
    #[inline(always)]
    fn widen(element: Element, registers: Input, shift: u32, _: bool, values: &mut [Self; 64]) {
        let unused = 32 - element.bits() as u32;
        match element {
            Element::Integer { is_signed: false, .. } => {
                each(registers, values, |low, _| (low >> shift << unused >> unused).into())
            }
            _ => each(registers, values, |low, _| ((low >> shift << unused) as i32 >> unused).into()),
        }
    }

    fn narrow(self, matrix: &Matrix) -> u64 {
        (if matrix.clamp { self.clamp(i32::MIN.into(), i32::MAX.into()) } else { self }).bits()
    }

    fn bits(self) -> u64 {
        (self as u32).into()
    }

    #[inline(always)]
    fn add_product(self, a: Self, b: Self) -> Self {
        self + a * b
    }

    fn abs(self) -> Self {
        self.abs()
    }
}
