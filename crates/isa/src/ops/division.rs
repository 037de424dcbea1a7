//! The helpers from which compilers build exact division, and the range reduction of f64 sines.

use half::f16;
use libm::scalbn;

use super::elementary::scaled;
use super::lanewise::{Implied, Operation, op2, op3, op4};
use super::types::{Float, Type};

pub fn lookup(name: &str) -> Option<Operation> {
    Some(match name {
        "div_scale_f32" => op3(scale::<f32>),
        "div_scale_f64" => op3(scale::<f64>),
        "div_fmas_f32" => fmas(f32::mul_add),
        "div_fmas_f64" => fmas(f64::mul_add),
        "div_fixup_f16" | "div_fixup_legacy_f16" => op3(fixup::<f16>),
        "div_fixup_f32" => op3(fixup::<f32>),
        "div_fixup_f64" => op3(fixup::<f64>),
        "trig_preop_f64" => op2(slice_of_two_over_pi),
        _ => return None,
    })
}

/// The biased exponent of an f32 or f64.
#[inline(always)]
fn exponent<F: Float>(a: F) -> i32 {
    ((a.bits() & !F::SIGN_BIT) / (2 * F::QUIET_BIT)) as i32
}

/// Scales `value`, which is the numerator or the denominator, so that no step of the division meets a denormal.
/// The flag says that only one of them is scaled, which `v_div_fmas` then undoes.
#[inline(always)]
fn scale<F: Float>(value: F, denominator: F, numerator: F) -> (F, bool) {
    let (step, (huge_gap, tiny)) = (scale_step::<F>(), if F::TYPE == Type::F32 { (96, 23) } else { (768, 53) });
    let (d, n) = (denominator.wide(), numerator.wide());
    let raised = |by: i32| F::narrow(scaled(value.wide(), by));
    let scaled_if = |which: f64, by: i32| if value.wide() == which { raised(by) } else { value };
    let (is_reciprocal_tiny, is_quotient_tiny) =
        (d.abs() > 1.0 / F::SMALLEST_NORMAL, (n / d).abs() < F::SMALLEST_NORMAL);
    if n == 0.0 || d == 0.0 {
        (F::narrow(f64::NAN), false)
    } else if exponent(numerator) - exponent(denominator) >= huge_gap {
        (scaled_if(d, step), true)
    } else if d.abs() < F::SMALLEST_NORMAL {
        (raised(step), false)
    } else if is_reciprocal_tiny && is_quotient_tiny {
        (scaled_if(d, -step), true)
    } else if is_reciprocal_tiny {
        (raised(-step), false)
    } else if is_quotient_tiny {
        (scaled_if(n, step), true)
    } else if exponent(numerator) <= tiny {
        (raised(step), false)
    } else {
        (value, false)
    }
}

/// The last step of a division, which also undoes what `scale` did.
fn fmas<F: Float>(fma: impl Fn(F, F, F) -> F + Copy + Send + Sync + 'static) -> Operation {
    let step = scale_step::<F>();
    let usual = op4(move |a: F, b: F, quotient: F, _: bool| fma(a, b, quotient));
    let finish = move |a: F, b: F, quotient: F, is_scaled: bool| {
        if !is_scaled {
            return fma(a, b, quotient);
        }
        let sum = fma(a, b, quotient).wide();
        if quotient.wide().abs() >= 1.0 {
            return F::narrow(scaled(sum, step));
        }
        // A denormal result must be rounded only once: what looks like a tie may be none.
        let result = F::narrow(scaled(sum, -step)).wide();
        let dropped = sum - scaled(result, step);
        let error = a.wide().mul_add(b.wide(), quotient.wide() - sum);
        let is_tie = 2.0 * dropped.abs() == scaled(F::TYPE.to_f64(1), step);
        let is_beyond = is_tie && error != 0.0 && (error < 0.0) == (dropped < 0.0);
        F::narrow(if is_beyond { result + scaled(2.0 * dropped, -step) } else { result })
    };
    op4(finish).unless_last_is_zero(usual).implying(Implied::Vcc)
}

#[inline(always)]
fn scale_step<F: Float>() -> i32 {
    if F::TYPE == Type::F32 { 64 } else { 128 }
}

/// Gives a quotient its sign, and deals with zeros, infinities, NaNs and results out of range.
#[inline(always)]
fn fixup<F: Float>(quotient: F, denominator: F, numerator: F) -> F {
    let (q, d, n) = (quotient.wide(), denominator.wide(), numerator.wide());
    let is_special = |a: f64| a == 0.0 || !a.is_finite();
    // The steps before give an infinity or a NaN only when the quotient is out of range.
    F::narrow(if is_special(d) || is_special(n) || !q.is_finite() {
        n / d
    } else {
        q.copysign(n.signum() * d.signum())
    })
}

/// The bits of 2/π, from just after the point.
const TWO_OVER_PI: [u64; 19] = [
    0xa2f9836e4e441529,
    0xfc2757d1f534ddc0,
    0xdb6295993c439041,
    0xfe5163abdebbc561,
    0xb7246e3a424dd2e0,
    0x06492eea09d1921c,
    0xfe1deb1cb129a73e,
    0xe88235f52ebb4484,
    0xe99c7026b45f7e41,
    0x3991d639835339f4,
    0x9c845f8bbdf9283b,
    0x1ff897ffde05980f,
    0xef2f118b5a0a6d1f,
    0x6d367ecf27cb09b7,
    0x4f463f669e5fea2d,
    0x7527bac7ebe5f17b,
    0x3d0739f78a5292ea,
    0x6bfb5fb11f8d5d08,
    0x56033046fc7b6bab,
];

/// The `segment`th run of 53 bits of 2/π that matter to a product with `a`.
fn slice_of_two_over_pi(a: f64, segment: u32) -> f64 {
    let skipped = (segment % 32 * 53) as i32 + (exponent(a) - 1077).max(0);
    let word = |index: i32| u128::from(TWO_OVER_PI.get(index as usize).copied().unwrap_or(0));
    let bits = (word(skipped / 64) << 64 | word(skipped / 64 + 1)) << (skipped % 64) >> (128 - 53);
    scalbn(bits as u64 as f64, -53 - skipped + if exponent(a) >= 1968 { 128 } else { 0 })
}
