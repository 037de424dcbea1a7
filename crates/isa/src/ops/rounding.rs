//! Rounding other than to nearest, which a wave may ask for in its MODE register.

use super::types::Type;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Rounding {
    Nearest,
    Up,
    Down,
    TowardZero,
}

/// How an operation's float result relates to the true one.
#[derive(Clone, Copy)]
pub enum Exactness {
    /// It is never rounded, or always in the same way.
    Fixed,
    /// It is `a * b + c`, with those three made from the sources by this function.
    Fused(fn([f64; 3]) -> [f64; 3]),
    /// Only rounding to nearest is implemented.
    Rounded,
}

impl Rounding {
    pub fn from_mode(bits: u32) -> Self {
        [Self::Nearest, Self::Up, Self::Down, Self::TowardZero][bits as usize % 4]
    }

    /// Corrects `nearest`, a value of `ty` that is too small by something with the sign of `error`.
    pub fn correct(self, nearest: f64, error: f64, ty: Type) -> f64 {
        let is_negative = nearest.is_sign_negative();
        let is_too_far_out = error != 0.0 && (error < 0.0) != is_negative;
        let is_wrong = match self {
            Self::Nearest => false,
            Self::Up => error > 0.0,
            Self::Down => error < 0.0,
            Self::TowardZero => is_too_far_out && nearest != 0.0,
        };
        if !is_wrong || error.is_nan() {
            return nearest;
        }
        ty.to_f64(ty.bits_of(nearest).wrapping_add_signed(if is_too_far_out { -1 } else { 1 }))
    }
}

impl Exactness {
    pub fn round(self, nearest: f64, sources: [f64; 3], ty: Type, rounding: Rounding) -> Option<f64> {
        let [a, b, c] = match self {
            Self::Fixed => return Some(nearest),
            Self::Fused(terms) => terms(sources),
            Self::Rounded => return None,
        };
        if !(a.is_finite() && b.is_finite() && c.is_finite()) {
            return Some(nearest);
        }
        // Error-free transformations: each pair adds up to exactly what it was made from.
        let (product, product_rest) = (a * b, a.mul_add(b, -(a * b)));
        let (small, small_rest) = two_sum(c, product_rest);
        let (sum, sum_rest) = two_sum(product, small);
        let error = if nearest.is_infinite() { -nearest } else { (sum - nearest) + sum_rest + small_rest };
        if nearest == 0.0 && error == 0.0 && rounding == Rounding::Down {
            // Terms that cancel give -0 in this mode alone.
            return Some(-(-product - c));
        }
        Some(rounding.correct(nearest, error, ty))
    }
}

fn two_sum(a: f64, b: f64) -> (f64, f64) {
    let sum = a + b;
    let b_part = sum - a;
    (sum, (a - (sum - b_part)) + (b - b_part))
}
