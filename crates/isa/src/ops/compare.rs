//! Lane-wise comparisons.

use half::f16;

use super::lanewise::{Flag, Operation, op2};
use super::types::{Float, Value};

const LESS: u8 = 1;
const EQUAL: u8 = 2;
const GREATER: u8 = 4;
const UNORDERED: u8 = 8;

/// `name` is what follows `v_cmp_` or `v_cmpx_`.
pub fn lookup(name: &str) -> Option<Operation> {
    let (condition, ty) = name.split_once('_')?;
    if condition == "class" {
        return match ty {
            "f16" => Some(op2(|a: f16, classes: u16| is_among(a, classes.into()))),
            "f32" => Some(op2(is_among::<f32>)),
            "f64" => Some(op2(is_among::<f64>)),
            _ => None,
        };
    }
    let accepted = relations(condition)?;
    Some(match ty {
        "f16" => compare::<f16>(accepted),
        "f32" => compare::<f32>(accepted),
        "f64" => compare::<f64>(accepted),
        "i16" => compare::<i16>(accepted),
        "u16" => compare::<u16>(accepted),
        "i32" => compare::<i32>(accepted),
        "u32" => compare::<u32>(accepted),
        "i64" => compare::<i64>(accepted),
        "u64" => compare::<u64>(accepted),
        _ => return None,
    })
}

/// The relations between two values for which a condition holds.
fn relations(condition: &str) -> Option<u8> {
    Some(match condition {
        "f" => 0,
        "lt" => LESS,
        "eq" => EQUAL,
        "le" => LESS | EQUAL,
        "gt" => GREATER,
        "lg" | "ne" => LESS | GREATER,
        "ge" => GREATER | EQUAL,
        "o" => LESS | EQUAL | GREATER,
        "u" => UNORDERED,
        "t" | "tru" => LESS | EQUAL | GREATER | UNORDERED,
        _ => !relations(condition.strip_prefix('n')?)?,
    })
}

fn compare<T: Value + PartialOrd>(accepted: u8) -> Operation {
    let [less, equal, greater, unordered] = [LESS, EQUAL, GREATER, UNORDERED].map(|one| accepted & one != 0);
    // No branches, so that it vectorises.
    op2(move |a: T, b: T| {
        let (is_less, is_equal, is_greater) = (a < b, a == b, a > b);
        Flag(is_less & less | is_equal & equal | is_greater & greater | !(is_less | is_equal | is_greater) & unordered)
    })
}

/// `classes` has a bit for signalling and quiet NaNs, then for each class from -inf to +inf.
fn is_among<F: Float>(a: F, classes: u32) -> Flag {
    let size = a.wide().abs();
    let from_zero = u32::from(size > 0.0) + u32::from(size >= F::SMALLEST_NORMAL) + u32::from(size.is_infinite());
    let class = match (size.is_nan(), a.bits() & F::SIGN_BIT != 0) {
        (true, _) => u32::from(a.bits() & F::QUIET_BIT != 0),
        (false, true) => 5 - from_zero,
        (false, false) => 6 + from_zero,
    };
    Flag(classes >> class & 1 != 0)
}
