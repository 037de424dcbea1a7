//! The types of the values in a lane.

use half::f16;

use super::elementary::{narrow_half, widen_half};
use crate::wave::join;

/// An operand's type, as far as it decides the width, the constants and the modifiers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Type {
    B16,
    B32,
    U64,
    I64,
    F16,
    F32,
    F64,
    /// Two 16-bit values in a register.
    B16x2,
    F16x2,
    Bf16x2,
    /// A bit for each lane, in a scalar register.
    Mask,
}

impl Type {
    pub fn dwords(self) -> u8 {
        if matches!(self, Self::U64 | Self::I64 | Self::F64) { 2 } else { 1 }
    }

    pub fn is_half(self) -> bool {
        matches!(self, Self::B16 | Self::F16)
    }

    pub fn is_float(self) -> bool {
        matches!(self, Self::F16 | Self::F32 | Self::F64)
    }

    /// The value of these bits, for a float type.
    pub fn to_f64(self, bits: u64) -> f64 {
        match self {
            Self::F16 => f16::from_bits(bits as u16).wide(),
            Self::F32 => f32::from_bits(bits as u32).wide(),
            _ => f64::from_bits(bits),
        }
    }

    /// The bits of the nearest value, for a float type.
    pub fn bits_of(self, value: f64) -> u64 {
        match self {
            Self::F16 => f16::narrow(value).to_bits().into(),
            Self::F32 => f32::narrow(value).to_bits().into(),
            _ => value.to_bits(),
        }
    }
}

/// A Rust type that one or two registers hold for a lane.
pub trait Value: Copy + 'static {
    const TYPE: Type;
    fn from_words(low: u32, high: u32) -> Self;
    fn bits(self) -> u64;
}

/// Two 16-bit values, the low half first.
#[derive(Clone, Copy)]
pub struct Two<T>(pub T, pub T);

impl<T> From<[T; 2]> for Two<T> {
    fn from([low, high]: [T; 2]) -> Self {
        Self(low, high)
    }
}

macro_rules! values {
    ($($rust:ty: $ty:ident, $from:expr, $to:expr;)*) => {$(
        impl Value for $rust {
            const TYPE: Type = Type::$ty;
            #[inline(always)]
            fn from_words(low: u32, high: u32) -> Self {
                let from: fn(u32, u32) -> Self = $from;
                from(low, high)
            }
            #[inline(always)]
            fn bits(self) -> u64 {
                let to: fn(Self) -> u64 = $to;
                to(self)
            }
        }
    )*};
}

values! {
    bool: Mask, |low, _| low != 0, u64::from;
    u16: B16, |low, _| low as u16, u64::from;
    i16: B16, |low, _| low as i16, |value| (value as u16).into();
    u32: B32, |low, _| low, u64::from;
    i32: B32, |low, _| low as i32, |value| (value as u32).into();
    u64: U64, join, |value| value;
    i64: I64, |low, high| join(low, high) as i64, |value| value as u64;
    f16: F16, |low, _| f16::from_bits(low as u16), |value| value.to_bits().into();
    f32: F32, |low, _| f32::from_bits(low), |value| value.to_bits().into();
    f64: F64, |low, high| f64::from_bits(join(low, high)), f64::to_bits;
    Two<u16>: B16x2, |low, _| Two(low as u16, (low >> 16) as u16), |two| two.0.bits() | two.1.bits() << 16;
    Two<i16>: B16x2, |low, _| Two(low as i16, (low >> 16) as i16), |two| two.0.bits() | two.1.bits() << 16;
    Two<f16>: F16x2,
        |low, _| Two(f16::from_bits(low as u16), f16::from_bits((low >> 16) as u16)),
        |two| two.0.bits() | two.1.bits() << 16;
    Two<half::bf16>: Bf16x2,
        |low, _| Two(half::bf16::from_bits(low as u16), half::bf16::from_bits((low >> 16) as u16)),
        |two| u64::from(two.0.to_bits()) | u64::from(two.1.to_bits()) << 16;
}

/// Floats compute in f64. For `+`, `*`, `/` and square roots, rounding twice this way changes nothing.
pub trait Float: Value {
    const SMALLEST_NORMAL: f64;
    /// The largest value below 1.
    const ALMOST_ONE: f64;
    const QUIET_BIT: u64;
    const SIGN_BIT: u64;
    fn wide(self) -> f64;
    fn narrow(value: f64) -> Self;
}

impl Float for f16 {
    const SMALLEST_NORMAL: f64 = 1.0 / 16384.0;
    const ALMOST_ONE: f64 = 1.0 - 1.0 / 2048.0;
    const QUIET_BIT: u64 = 1 << 9;
    const SIGN_BIT: u64 = 1 << 15;

    #[inline(always)]
    fn wide(self) -> f64 {
        widen_half(self).into()
    }

    #[inline(always)]
    fn narrow(value: f64) -> Self {
        // `f16::from_f64` rounds twice. Rounding to an odd f32 first keeps what the second rounding needs.
        const DROPPED: u64 = (1 << 29) - 1;
        let bits = value.to_bits();
        let odd = if bits & DROPPED == 0 { bits } else { bits & !DROPPED | (DROPPED + 1) };
        narrow_half(f64::from_bits(odd) as f32)
    }
}

impl Float for f32 {
    const SMALLEST_NORMAL: f64 = f32::MIN_POSITIVE as f64;
    const ALMOST_ONE: f64 = 1_f32.next_down() as f64;
    const QUIET_BIT: u64 = 1 << 22;
    const SIGN_BIT: u64 = 1 << 31;

    #[inline(always)]
    fn wide(self) -> f64 {
        self.into()
    }

    #[inline(always)]
    fn narrow(value: f64) -> Self {
        value as f32
    }
}

impl Float for f64 {
    const SMALLEST_NORMAL: f64 = f64::MIN_POSITIVE;
    const ALMOST_ONE: f64 = 1_f64.next_down();
    const QUIET_BIT: u64 = 1 << 51;
    const SIGN_BIT: u64 = 1 << 63;

    #[inline(always)]
    fn wide(self) -> f64 {
        self
    }

    #[inline(always)]
    fn narrow(value: f64) -> Self {
        value
    }
}
