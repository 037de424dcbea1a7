//! Lane-wise float arithmetic, in three widths.
//!
//! Where hardware approximates (reciprocals, roots, `exp`, `log`, `sin` and `cos`), the result here is the nearest
//! value, so the last bit may differ from a GPU's.

use half::f16;

use super::elementary::{exp2, log2, narrow_half, scaled, sine};
use super::lanewise::{Implied, Operation, op1, op2, op3};
use super::rounding::Exactness::{self, Fixed, Fused};
use super::types::{Float, Two, Type};

const FUSED: Exactness = Fused(|terms| terms);

pub fn lookup(name: &str) -> Option<Operation> {
    // These come in one width, or differ between widths.
    Some(match name {
        "fma_f16" | "fma_legacy_f16" => op3(fma_f16).with(FUSED),
        "fma_f32" => op3(f32::mul_add).with(FUSED),
        "fma_f64" => op3(f64::mul_add).with(FUSED),
        "fmac_f16" | "fmac_f32" | "fmac_f64" | "mac_f16" | "mac_f32" | "fmac_dx9_zero_f32" => {
            lookup(&name.replacen("fmac", "fma", 1).replacen("mac", "mad", 1))?.implying(Implied::Destination)
        }
        "pk_fmac_f16" => {
            op3(|a: Two<f16>, b: Two<f16>, c: Two<f16>| Two(fma_f16(a.0, b.0, c.0), fma_f16(a.1, b.1, c.1)))
                .implying(Implied::Destination)
        }
        "mad_f16" | "mad_legacy_f16" => op3(mad::<f16>),
        "mad_f32" => op3(mad::<f32>),
        // Zero times anything is zero.
        "mul_legacy_f32" | "mul_dx9_zero_f32" => op2(|a: f32, b: f32| if a == 0.0 || b == 0.0 { 0.0 } else { a * b }),
        "mad_legacy_f32" => op3(|a: f32, b: f32, c: f32| if a == 0.0 || b == 0.0 { c } else { mad(a, b, c) }),
        "fma_dx9_zero_f32" => op3(|a: f32, b: f32, c: f32| if a == 0.0 || b == 0.0 { c } else { a.mul_add(b, c) }),
        "ldexp_f16" => op2(|a: f16, by: i16| ldexp(a, by.into())),
        "ldexp_f32" => op2(ldexp::<f32>),
        "ldexp_f64" => op2(ldexp::<f64>),
        "frexp_exp_i16_f16" => op1(|a: f16| frexp(a).1 as i16),
        "frexp_exp_i32_f32" => op1(|a: f32| frexp(a).1),
        "frexp_exp_i32_f64" => op1(|a: f64| frexp(a).1),
        _ => match name.rsplit_once('_')? {
            (stem, "f16") => any_width::<f16>(stem)?,
            (stem, "f32") => any_width::<f32>(stem)?,
            (stem, "f64") => any_width::<f64>(stem)?,
            _ => return None,
        },
    })
}

/// `v_fma_mix*`, whose sources have been widened to f32.
pub fn mixed_precision(narrows: bool) -> Option<Operation> {
    if narrows { Some(op3(|a: f32, b: f32, c: f32| narrow_half(a.mul_add(b, c)))) } else { lookup("fma_f32") }
}

fn any_width<F: Float>(stem: &str) -> Option<Operation> {
    Some(match stem {
        "add" => binary::<F>(|a, b| a + b).with(Fused(|[a, b, _]| [a, 1.0, b])),
        "sub" => binary::<F>(|a, b| a - b).with(Fused(|[a, b, _]| [a, 1.0, -b])),
        "subrev" => binary::<F>(|a, b| b - a).with(Fused(|[a, b, _]| [b, 1.0, -a])),
        "mul" => binary::<F>(|a, b| a * b).with(Fused(|[a, b, _]| [a, b, 0_f64.copysign(a * b)])),
        _ => fixed::<F>(stem)?.with(Fixed),
    })
}

/// The operations that the rounding mode does not change.
fn fixed<F: Float>(stem: &str) -> Option<Operation> {
    Some(match stem {
        "min" => binary::<F>(min),
        "max" => binary::<F>(max),
        "min3" => ternary::<F>(|a, b, c| min(min(a, b), c)),
        "max3" => ternary::<F>(|a, b, c| max(max(a, b), c)),
        "minmax" => ternary::<F>(|a, b, c| max(min(a, b), c)),
        "maxmin" => ternary::<F>(|a, b, c| min(max(a, b), c)),
        "minimum" => binary::<F>(minimum),
        "maximum" => binary::<F>(maximum),
        "minimum3" => ternary::<F>(|a, b, c| minimum(minimum(a, b), c)),
        "maximum3" => ternary::<F>(|a, b, c| maximum(maximum(a, b), c)),
        "minimummaximum" => ternary::<F>(|a, b, c| maximum(minimum(a, b), c)),
        "maximumminimum" => ternary::<F>(|a, b, c| minimum(maximum(a, b), c)),
        "med3" => ternary::<F>(|a, b, c| match a.is_nan() || b.is_nan() || c.is_nan() {
            true => min(min(a, b), c),
            false => max(min(a, b), min(max(a, b), c)),
        }),
        "trunc" => unary::<F>(f64::trunc),
        "ceil" => unary::<F>(f64::ceil),
        "floor" => unary::<F>(f64::floor),
        "rndne" => unary::<F>(f64::round_ties_even),
        "fract" => unary::<F>(|a| (a - a.floor()).clamp(0.0, F::ALMOST_ONE)),
        "frexp_mant" => op1(|a: F| F::narrow(frexp(a).0)),
        "rcp" | "rcp_iflag" => approximate::<F>(|a| 1.0 / a),
        "sqrt" => approximate::<F>(f64::sqrt),
        "rsq" => approximate::<F>(|a| 1.0 / a.sqrt()),
        "exp" | "exp_legacy" => approximate::<F>(exp2),
        "log" | "log_legacy" => approximate::<F>(log2),
        // The argument counts whole turns.
        "sin" => unary::<F>(
            #[inline(always)]
            |a| if a == 0.0 { a } else { sine(a - a.round_ties_even()) },
        ),
        "cos" => unary::<F>(
            #[inline(always)]
            |a| sine(0.25 - (a - a.round_ties_even()).abs()),
        ),
        _ => return None,
    })
}

fn unary<F: Float>(f: impl Fn(f64) -> f64 + Send + Sync + 'static) -> Operation {
    op1(
        #[inline(always)]
        move |a: F| F::narrow(f(a.wide())),
    )
}

fn binary<F: Float>(f: impl Fn(f64, f64) -> f64 + Send + Sync + 'static) -> Operation {
    op2(
        #[inline(always)]
        move |a: F, b: F| F::narrow(f(a.wide(), b.wide())),
    )
}

fn ternary<F: Float>(f: impl Fn(f64, f64, f64) -> f64 + Send + Sync + 'static) -> Operation {
    op3(
        #[inline(always)]
        move |a: F, b: F, c: F| F::narrow(f(a.wide(), b.wide(), c.wide())),
    )
}

/// In f32, these know no denormals whatever the mode.
fn approximate<F: Float>(f: impl Fn(f64) -> f64 + Send + Sync + 'static) -> Operation {
    op1(
        #[inline(always)]
        move |a: F| match F::TYPE {
            Type::F32 => flushed(F::narrow(f(flushed(a).wide()))),
            _ => F::narrow(f(a.wide())),
        },
    )
}

#[inline(always)]
pub fn flushed<F: Float>(a: F) -> F {
    if a.wide().abs() < F::SMALLEST_NORMAL { F::narrow(0_f64.copysign(a.wide())) } else { a }
}

/// Rounds twice, and knows no denormals.
#[inline(always)]
fn mad<F: Float>(a: F, b: F, c: F) -> F {
    let product = flushed(F::narrow(flushed(a).wide() * flushed(b).wide()));
    flushed(F::narrow(product.wide() + flushed(c).wide()))
}

#[inline(always)]
fn fma_f16(a: f16, b: f16, c: f16) -> f16 {
    f16::narrow(a.wide() * b.wide() + c.wide())
}

/// A number wins over a NaN, and -0 is less than +0.
#[inline(always)]
pub fn min(a: f64, b: f64) -> f64 {
    if (a < b) | b.is_nan() | (a == b) & a.is_sign_negative() { a } else { b }
}

#[inline(always)]
pub fn max(a: f64, b: f64) -> f64 {
    if (a > b) | b.is_nan() | (a == b) & b.is_sign_negative() { a } else { b }
}

/// As `min`, but a NaN wins.
#[inline(always)]
fn minimum(a: f64, b: f64) -> f64 {
    if a.is_nan() || b.is_nan() { f64::NAN } else { min(a, b) }
}

#[inline(always)]
fn maximum(a: f64, b: f64) -> f64 {
    if a.is_nan() || b.is_nan() { f64::NAN } else { max(a, b) }
}

#[inline(always)]
fn ldexp<F: Float>(a: F, exponent: i32) -> F {
    if F::TYPE != Type::F64 {
        return F::narrow(scaled(a.wide(), exponent.clamp(-400, 400)));
    }
    F::narrow(libm::scalbn(a.wide(), exponent))
}

#[inline(always)]
fn frexp<F: Float>(a: F) -> (f64, i32) {
    if F::TYPE != Type::F64 {
        // As an f64 it is never a denormal.
        let has_exponent = a.wide().is_finite() & (a.wide() != 0.0);
        let exponent = if has_exponent { (a.wide().to_bits() >> 52 & 0x7ff) as i32 - 1022 } else { 0 };
        return (scaled(a.wide(), -exponent), exponent);
    }
    if a.wide().is_finite() { libm::frexp(a.wide()) } else { (a.wide(), 0) }
}
