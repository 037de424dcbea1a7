//! Atomic operations, in any kind of memory.

use half::{bf16, f16};

use super::float::{max, min};
use super::types::{Float, Two, Type, Value};
use crate::wave::sign_extend;

#[derive(Clone, Copy)]
pub struct Atomic {
    /// Gives the new contents of memory.
    pub apply: fn(Update) -> u64,
    pub has_second: bool,
    pub purpose: Purpose,
}

/// What programs use an atomic for, which tells the detectors what it may race with.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    /// It replaces the value, whatever that was.
    Swap,
    CompareAndSwap,
    /// It moves the value one way, so code may look first whether it would: `min`, `max`, `and` and `or`.
    Bound,
    Sum,
}

/// The contents of memory and the instruction's operands, of 32 bits unless `is_wide`.
#[derive(Clone, Copy)]
pub struct Update {
    pub old: u64,
    pub data: u64,
    pub second: u64,
    pub is_wide: bool,
}

/// The operation `verb` on values of type `ty`, both as they stand in a mnemonic.
pub fn atomic(verb: &str, ty: &str) -> Option<Atomic> {
    let purpose = match verb {
        "swap" | "wrxchg" | "storexchg" => Purpose::Swap,
        _ if verb.starts_with("cmp") => Purpose::CompareAndSwap,
        _ if verb.ends_with("min") || verb.ends_with("max") || verb == "and" || verb == "or" => Purpose::Bound,
        _ => Purpose::Sum,
    };
    let one = |apply| Some(Atomic { apply, has_second: false, purpose });
    let two = |apply| Some(Atomic { apply, has_second: true, purpose });
    let (is_float, is_signed) = (ty.contains('f'), ty.starts_with('i'));
    match verb {
        "pk_add" if ty == "f16" => one(|x| x.halves(|a: f16, b| f16::narrow(a.wide() + b.wide()))),
        "pk_add" if ty == "bf16" => one(|x| x.halves(|a: bf16, b| bf16::from_f32(a.to_f32() + b.to_f32()))),
        "add" if is_float => one(|x| x.floats(|a, b| a + b)),
        "min" if is_float => one(|x| x.floats(min)),
        "max" if is_float => one(|x| x.floats(max)),
        "cmpswap" | "cmpstore" if is_float => two(|x| x.pick(x.float(x.old) == x.float(x.second))),
        "cmpst" if is_float => two(|x| if x.float(x.old) == x.float(x.data) { x.second } else { x.old }),

        "swap" | "wrxchg" | "storexchg" => one(|x| x.data),
        "cmpswap" | "cmpstore" => two(|x| x.pick(x.old == x.second)),
        // gfx9's LDS takes the two operands the other way round.
        "cmpst" => two(|x| if x.old == x.data { x.second } else { x.old }),
        "add" => one(|x| x.old.wrapping_add(x.data)),
        "sub" => one(|x| x.old.wrapping_sub(x.data)),
        "rsub" => one(|x| x.data.wrapping_sub(x.old)),
        "csub" | "sub_clamp" => one(|x| x.old.saturating_sub(x.data)),
        "cond_sub" => one(|x| x.old.checked_sub(x.data).unwrap_or(x.old)),
        "inc" => one(|x| if x.old >= x.data { 0 } else { x.old + 1 }),
        "dec" => one(|x| if x.old == 0 || x.old > x.data { x.data } else { x.old - 1 }),
        "wrap" => two(|x| if x.old >= x.data { x.old - x.data } else { x.old.wrapping_add(x.second) }),
        "min" | "smin" if is_signed || verb == "smin" => one(|x| x.pick(x.signed(x.data) < x.signed(x.old))),
        "max" | "smax" if is_signed || verb == "smax" => one(|x| x.pick(x.signed(x.data) > x.signed(x.old))),
        "min" | "umin" => one(|x| x.old.min(x.data)),
        "max" | "umax" => one(|x| x.old.max(x.data)),
        "and" => one(|x| x.old & x.data),
        "or" => one(|x| x.old | x.data),
        "xor" => one(|x| x.old ^ x.data),
        "mskor" => two(|x| x.old & !x.data | x.second),
        _ => None,
    }
}

impl Update {
    fn pick(self, replace: bool) -> u64 {
        if replace { self.data } else { self.old }
    }

    fn signed(self, bits: u64) -> i64 {
        sign_extend(bits, if self.is_wide { 64 } else { 32 })
    }

    fn float_type(self) -> Type {
        if self.is_wide { Type::F64 } else { Type::F32 }
    }

    fn float(self, bits: u64) -> f64 {
        self.float_type().to_f64(bits)
    }

    fn floats(self, combine: fn(f64, f64) -> f64) -> u64 {
        self.float_type().bits_of(combine(self.float(self.old), self.float(self.data)))
    }

    fn halves<T: Copy>(self, combine: fn(T, T) -> T) -> u64
    where
        Two<T>: Value,
    {
        let [old, data] = [self.old, self.data].map(|bits| Two::<T>::from_words(bits as u32, 0));
        Two(combine(old.0, data.0), combine(old.1, data.1)).bits()
    }
}
