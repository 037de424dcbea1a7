//! What selects, input and output modifiers, and the wave's float mode do to the values of an operation.

use std::ops::Range;

use crate::instruction::{Field, Rest, Select, Source, Vector};
use crate::ops::{Input, Output, Rounding, Type, widen_half};
use crate::wave::{Lanes, join, low_bits, sign_extend};

#[inline(always)]
pub fn modify(source: &Source, flushes: bool, low: &mut [u32], high: &mut [u32]) {
    #[inline(always)]
    fn each(words: &mut [u32], change: impl Fn(u32) -> u32) {
        words.iter_mut().for_each(|word| *word = change(*word));
    }
    match source.select {
        Select::Whole | Select::Dword { .. } => {}
        Select::Field { shift, bits, signed: false } => each(low, |word| word << (32 - shift - bits) >> (32 - bits)),
        Select::Field { shift, bits, signed: true } => {
            each(low, |word| ((word << (32 - shift - bits)) as i32 >> (32 - bits)) as u32);
        }
        Select::Widened { high } => {
            each(low, |word| widen_half(half::f16::from_bits((word >> (16 * u32::from(high))) as u16)).to_bits());
        }
        Select::Halves { high, neg } => each(low, |word| {
            let half = |which: usize| (word >> (16 * u32::from(high[which])) & 0xffff) ^ u32::from(neg[which]) << 15;
            half(0) | half(1) << 16
        }),
    }
    if source.abs || source.neg {
        let sign = if source.ty.is_half() { 1 << 15 } else { 1 << 31 };
        let (clear, flip) = (u32::from(source.abs) * sign, u32::from(source.neg) * sign);
        each(if source.ty.dwords() == 2 { high } else { low }, |word| word & !clear ^ flip);
    }
    if flushes {
        flush(source.ty, low, high);
    }
}

/// `end` is 0 for inputs and 1 for outputs.
pub fn keeps_denormals(mode: u32, ty: Type, end: u32) -> bool {
    match ty {
        Type::F32 => mode >> (4 + end) & 1 != 0,
        Type::F16 | Type::F64 => mode >> (6 + end) & 1 != 0,
        _ => true,
    }
}

#[inline(always)]
fn flush(ty: Type, low: &mut [u32], high: &mut [u32]) {
    let signed_zero =
        |word: &mut u32, exponent: u32, sign: u32| *word &= if *word & exponent == 0 { sign } else { u32::MAX };
    match ty {
        Type::F16 => low.iter_mut().for_each(|word| signed_zero(word, 0x7c00, 0x8000)),
        Type::F32 => low.iter_mut().for_each(|word| signed_zero(word, 0x7f80_0000, 1 << 31)),
        Type::F64 => {
            for (low, high) in low.iter_mut().zip(high).filter(|(_, high)| **high & 0x7ff0_0000 == 0) {
                (*low, *high) = (0, *high & 1 << 31);
            }
        }
        _ => {}
    }
}

/// Applies the rounding mode, the output modifiers and the denormal mode to a float result.
#[inline(always)]
pub fn finish_floats(
    vector: &Vector,
    mode: u32,
    inputs: &[Input; 4],
    out: &mut Output,
    span: Range<usize>,
) -> Option<()> {
    let Some(ty) = vector.operation.result.filter(|ty| ty.is_float()) else { return Some(()) };
    let [low, high] = &mut out.value;
    let rounding = Rounding::from_mode(if ty == Type::F32 { mode } else { mode >> 2 });
    if rounding != Rounding::Nearest || vector.clamp || vector.scale != 1.0 {
        for lane in span {
            let mut value = ty.to_f64(join(low[lane], high[lane]));
            if rounding != Rounding::Nearest {
                let mut arguments = [0.0; 3];
                for ((argument, source), [low, high]) in arguments.iter_mut().zip(&vector.sources).zip(inputs) {
                    *argument = source.ty.to_f64(join(low[lane], high[lane]));
                }
                value = vector.operation.exactness.round(value, arguments, ty, rounding)?;
            }
            value *= f64::from(vector.scale);
            if vector.clamp {
                value = if value > 0.0 { value.min(1.0) } else { 0.0 };
            }
            let bits = ty.bits_of(value);
            (low[lane], high[lane]) = (bits as u32, (bits >> 32) as u32);
        }
    }
    if !keeps_denormals(mode, ty, 1) {
        flush(ty, low, high);
    }
    Some(())
}

/// Moves a result to its field of a register.
#[inline(always)]
pub fn place(Field { shift, bits, rest }: Field, result: &mut Lanes, old: &Lanes) {
    let mask = (low_bits(bits.into()) as u32) << shift;
    let kept = if rest == Rest::Keep { !mask } else { 0 };
    if rest == Rest::SignExtend {
        result.iter_mut().for_each(|word| *word = (sign_extend((*word).into(), bits.into()) as u32) << shift);
    } else {
        result.iter_mut().zip(old).for_each(|(word, old)| *word = *word << shift & mask | old & kept);
    }
}
