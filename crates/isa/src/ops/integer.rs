//! Lane-wise integer arithmetic, logic and moves.

use super::lanewise::Dependence::{Carries, Moves};
use super::lanewise::{Implied, Operation, op1, op2, op3};
use super::types::{Two, Value};
use crate::wave::join;

pub fn lookup(name: &str) -> Option<Operation> {
    let on_bits = logic(name).or_else(|| bit_fields(name));
    let on_bits = on_bits.map(|it| it.which(if name.starts_with('x') { Carries } else { Moves }));
    arithmetic(name).map(|it| it.which(Carries)).or(on_bits).or_else(|| counts(name)).or_else(|| {
        match name.rsplit_once('_')? {
            (stem, "u16") => ordering::<u16>(stem),
            (stem, "i16") => ordering::<i16>(stem),
            (stem, "u32") => ordering::<u32>(stem),
            (stem, "i32") => ordering::<i32>(stem),
            _ => None,
        }
    })
}

fn arithmetic(name: &str) -> Option<Operation> {
    Some(match name {
        "add_u32" | "add_nc_u32" | "add_i32" | "add_nc_i32" => op2(u32::wrapping_add),
        "sub_u32" | "sub_nc_u32" | "sub_i32" | "sub_nc_i32" => op2(u32::wrapping_sub),
        "subrev_u32" | "subrev_nc_u32" => op2(|a: u32, b: u32| b.wrapping_sub(a)),
        "add_u16" | "add_nc_u16" | "add_i16" | "add_nc_i16" => op2(u16::wrapping_add),
        "sub_u16" | "sub_nc_u16" | "sub_i16" | "sub_nc_i16" => op2(u16::wrapping_sub),
        "subrev_u16" => op2(|a: u16, b: u16| b.wrapping_sub(a)),
        "add_co_u32" => op2(|a, b| add(a, b, false)),
        "sub_co_u32" => op2(|a, b| subtract(a, b, false)),
        "subrev_co_u32" => op2(|a, b| subtract(b, a, false)),
        "addc_co_u32" | "add_co_ci_u32" => op3(add),
        "subb_co_u32" | "sub_co_ci_u32" => op3(subtract),
        "subbrev_co_u32" | "subrev_co_ci_u32" => op3(|a, b, borrow| subtract(b, a, borrow)),
        "add3_u32" => op3(|a: u32, b: u32, c: u32| a.wrapping_add(b).wrapping_add(c)),
        "xad_u32" => op3(|a: u32, b: u32, c: u32| (a ^ b).wrapping_add(c)),
        "lshl_add_u32" => op3(|a: u32, b: u32, c: u32| a.wrapping_shl(b).wrapping_add(c)),
        "add_lshl_u32" => op3(|a: u32, b: u32, c: u32| a.wrapping_add(b).wrapping_shl(c)),
        "lshl_add_u64" => op3(|a: u64, b: u32, c: u64| (a << (b & 7)).wrapping_add(c)),

        "mul_lo_u16" => op2(u16::wrapping_mul),
        "mul_lo_u32" => op2(u32::wrapping_mul),
        "mul_hi_u32" => op2(|a: u32, b: u32| ((u64::from(a) * u64::from(b)) >> 32) as u32),
        "mul_hi_i32" => op2(|a: i32, b: i32| ((i64::from(a) * i64::from(b)) >> 32) as i32),
        "mul_u32_u24" => op2(|a, b| (u24(a) * u24(b)) as u32),
        "mul_i32_i24" => op2(|a, b| (i24(a) * i24(b)) as u32),
        "mul_hi_u32_u24" => op2(|a, b| ((u24(a) * u24(b)) >> 32) as u32),
        "mul_hi_i32_i24" => op2(|a, b| ((i24(a) * i24(b)) >> 32) as u32),
        "mad_u32_u24" => op3(|a, b, c: u32| c.wrapping_add((u24(a) * u24(b)) as u32)),
        "mad_i32_i24" => op3(|a, b, c: u32| c.wrapping_add((i24(a) * i24(b)) as u32)),
        "mad_u16" | "mad_i16" | "mad_legacy_u16" | "mad_legacy_i16" => {
            op3(|a: u16, b: u16, c: u16| a.wrapping_mul(b).wrapping_add(c))
        }
        "mad_u32_u16" => op3(|a: u16, b: u16, c: u32| c.wrapping_add(u32::from(a) * u32::from(b))),
        "mad_i32_i16" => op3(|a: i16, b: i16, c: i32| c.wrapping_add(i32::from(a) * i32::from(b))),
        "mad_u64_u32" => op3(|a: u32, b: u32, c: u64| c.overflowing_add(u64::from(a) * u64::from(b))),
        // The flag is bit 64 of the sum.
        "mad_i64_i32" => op3(|a: i32, b: i32, c: i64| {
            let sum = i128::from(i64::from(a) * i64::from(b)) + i128::from(c);
            (sum as i64, sum < 0)
        }),

        "sad_u8" => op3(|a, b, c: u32| c.wrapping_add(byte_distance(a, b, false))),
        "sad_hi_u8" => op3(|a, b, c: u32| c.wrapping_add(byte_distance(a, b, false) << 16)),
        "msad_u8" => op3(|a, b, c: u32| c.wrapping_add(byte_distance(a, b, true))),
        "sad_u16" => op3(|a: Two<u16>, b: Two<u16>, c: u32| {
            c.wrapping_add(u32::from(a.0.abs_diff(b.0)) + u32::from(a.1.abs_diff(b.1)))
        }),
        "sad_u32" => op3(|a: u32, b: u32, c: u32| c.wrapping_add(a.abs_diff(b))),
        "prng_b32" => op1(|a: u32| a << 1 ^ if a >> 31 != 0 { 197 } else { 0 }),
        "lerp_u8" => op3(|a: u32, b: u32, c: u32| {
            let mean = |at: u32| ((a >> at & 255) + (b >> at & 255) + (c >> at & 1)) >> 1 << at;
            mean(0) | mean(8) | mean(16) | mean(24)
        }),
        _ => return None,
    })
}

/// The operations whose clamp bit is implemented.
pub fn saturating(name: &str) -> Option<Operation> {
    let (unsigned, signed) = (
        |sum: i64| sum.clamp(0, u32::MAX.into()) as u32,
        |sum: i64| sum.clamp(i32::MIN.into(), i32::MAX.into()) as i32,
    );
    Some(match name {
        "add_u32" | "add_nc_u32" => op2(u32::saturating_add),
        "sub_u32" | "sub_nc_u32" => op2(u32::saturating_sub),
        "subrev_u32" | "subrev_nc_u32" => op2(|a: u32, b: u32| b.saturating_sub(a)),
        "add_i32" | "add_nc_i32" => op2(i32::saturating_add),
        "sub_i32" | "sub_nc_i32" => op2(i32::saturating_sub),
        "add_u16" | "add_nc_u16" => op2(u16::saturating_add),
        "sub_u16" | "sub_nc_u16" => op2(u16::saturating_sub),
        "subrev_u16" => op2(|a: u16, b: u16| b.saturating_sub(a)),
        "add_i16" | "add_nc_i16" => op2(i16::saturating_add),
        "sub_i16" | "sub_nc_i16" => op2(i16::saturating_sub),
        "add_co_u32" => op2(|a: u32, b: u32| (a.saturating_add(b), a > !b)),
        "sub_co_u32" => op2(|a: u32, b: u32| (a.saturating_sub(b), a < b)),
        "subrev_co_u32" => op2(|a: u32, b: u32| (b.saturating_sub(a), b < a)),
        "mul_u32_u24" => op2(move |a, b| unsigned(u24(a) * u24(b))),
        "mul_i32_i24" => op2(move |a, b| signed(i24(a) * i24(b))),
        "mad_u32_u24" => op3(move |a, b, c: u32| unsigned(u24(a) * u24(b) + i64::from(c))),
        "mad_i32_i24" => op3(move |a, b, c: i32| signed(i24(a) * i24(b) + i64::from(c))),
        "mad_u16" | "mad_legacy_u16" => op3(|a: u16, b: u16, c: u16| a.saturating_mul(b).saturating_add(c)),
        "mad_i16" | "mad_legacy_i16" => op3(|a: i16, b: i16, c: i16| {
            (i32::from(a) * i32::from(b) + i32::from(c)).clamp(i16::MIN.into(), i16::MAX.into()) as i16
        }),
        _ => return None,
    })
}

fn ordering<T: Value + Ord>(stem: &str) -> Option<Operation> {
    Some(match stem {
        "min" => op2(T::min),
        "max" => op2(T::max),
        "min3" => op3(|a: T, b: T, c: T| a.min(b).min(c)),
        "max3" => op3(|a: T, b: T, c: T| a.max(b).max(c)),
        "med3" => op3(|a: T, b: T, c: T| a.min(b).max(a.max(b).min(c))),
        "minmax" => op3(|a: T, b: T, c: T| a.min(b).max(c)),
        "maxmin" => op3(|a: T, b: T, c: T| a.max(b).min(c)),
        _ => return None,
    })
}

fn logic(name: &str) -> Option<Operation> {
    Some(match name {
        "mov_b16" => op1(|a: u16| a),
        "mov_b32" => op1(|a: u32| a),
        "mov_b64" => op1(|a: u64| a),
        "cndmask_b16" => op3(|a: u16, b: u16, second: bool| if second { b } else { a }),
        "cndmask_b32" => op3(|a: u32, b: u32, second: bool| if second { b } else { a }),
        "not_b16" => op1(|a: u16| !a),
        "and_b16" => op2(|a: u16, b: u16| a & b),
        "or_b16" => op2(|a: u16, b: u16| a | b),
        "xor_b16" => op2(|a: u16, b: u16| a ^ b),
        "not_b32" => op1(|a: u32| !a),
        "and_b32" => op2(|a: u32, b: u32| a & b),
        "or_b32" => op2(|a: u32, b: u32| a | b),
        "xor_b32" => op2(|a: u32, b: u32| a ^ b),
        "xnor_b32" => op2(|a: u32, b: u32| !(a ^ b)),
        "or3_b32" => op3(|a: u32, b: u32, c: u32| a | b | c),
        "xor3_b32" => op3(|a: u32, b: u32, c: u32| a ^ b ^ c),
        "and_or_b32" => op3(|a: u32, b: u32, c: u32| a & b | c),
        "lshl_or_b32" => op3(|a: u32, b: u32, c: u32| a.wrapping_shl(b) | c),
        "lshlrev_b16" => op2(|by: u16, a: u16| a.wrapping_shl(by.into())),
        "lshrrev_b16" => op2(|by: u16, a: u16| a.wrapping_shr(by.into())),
        "ashrrev_i16" => op2(|by: u16, a: i16| a.wrapping_shr(by.into())),
        "lshlrev_b32" => op2(|by, a: u32| a.wrapping_shl(by)),
        "lshrrev_b32" => op2(|by, a: u32| a.wrapping_shr(by)),
        "ashrrev_i32" => op2(|by, a: i32| a.wrapping_shr(by)),
        "lshlrev_b64" => op2(|by, a: u64| a.wrapping_shl(by)),
        "lshrrev_b64" => op2(|by, a: u64| a.wrapping_shr(by)),
        "ashrrev_i64" => op2(|by, a: i64| a.wrapping_shr(by)),
        _ => return None,
    })
}

fn bit_fields(name: &str) -> Option<Operation> {
    let below = |position: u32| (1_u32 << (position % 32)) - 1;
    Some(match name {
        "bfe_u32" => op3(move |a: u32, shift, width| a.wrapping_shr(shift) & below(width)),
        "bfe_i32" => op3(|a: i32, shift, width: u32| match width % 32 {
            0 => 0,
            width => a.wrapping_shr(shift) << (32 - width) >> (32 - width),
        }),
        "bfi_b32" => op3(|mask: u32, a: u32, b: u32| mask & a | !mask & b),
        "bfm_b32" => op2(move |width, shift| below(width).wrapping_shl(shift)),
        "bfrev_b32" => op1(u32::reverse_bits),
        "alignbit_b32" => op3(|high, low, by: u16| (join(low, high) >> (by % 32)) as u32),
        "alignbyte_b32" => op3(|high, low, by: u16| (join(low, high) >> (by % 4 * 8)) as u32),
        "perm_b32" => op3(
            #[inline(always)]
            |high, low, selects: u32| {
                let byte = |at: u32| select_byte(low, high, selects >> at & 255) << at;
                byte(0) | byte(8) | byte(16) | byte(24)
            },
        ),
        _ => return None,
    })
}

/// `v_bitop3`: the three sources' bits, the first one highest, number a bit of the table.
pub fn by_truth_table(name: &str, table: u32) -> Option<Operation> {
    let rows: [u32; 8] = std::array::from_fn(|row| (table >> row & 1).wrapping_neg());
    let pick = |by: u32, clear: u32, set: u32| !by & clear | by & set;
    let apply = move |a: u32, b: u32, c: u32| {
        let half = |at: usize| pick(b, pick(c, rows[at], rows[at + 1]), pick(c, rows[at + 2], rows[at + 3]));
        pick(a, half(0), half(4))
    };
    match name {
        "bitop3_b32" => Some(op3(apply).which(Moves)),
        "bitop3_b16" => {
            Some(op3(move |a: u16, b: u16, c: u16| apply(a.into(), b.into(), c.into()) as u16).which(Moves))
        }
        _ => None,
    }
}

fn counts(name: &str) -> Option<Operation> {
    Some(match name {
        "bcnt_u32_b32" => op2(|a: u32, b: u32| b.wrapping_add(a.count_ones())),
        "ffbh_u32" | "clz_i32_u32" => op1(|a: u32| if a == 0 { u32::MAX } else { a.leading_zeros() }),
        "ffbl_b32" | "ctz_i32_b32" => op1(|a: u32| if a == 0 { u32::MAX } else { a.trailing_zeros() }),
        "ffbh_i32" | "cls_i32" => op1(|a: i32| match a ^ a >> 31 {
            0 => u32::MAX,
            unlike_sign => unlike_sign.leading_zeros(),
        }),
        "mbcnt_lo_u32_b32" => {
            op3(|mask, b: u32, lane| b.wrapping_add(count_below(join(mask, 0), lane))).implying(Implied::LaneId)
        }
        "mbcnt_hi_u32_b32" => {
            op3(|mask, b: u32, lane| b.wrapping_add(count_below(join(0, mask), lane))).implying(Implied::LaneId)
        }
        _ => return None,
    })
}

#[inline(always)]
fn add(a: u32, b: u32, carry: bool) -> (u32, bool) {
    let partial = a.wrapping_add(b);
    let sum = partial.wrapping_add(carry.into());
    (sum, (partial < a) | (sum < partial))
}

#[inline(always)]
fn subtract(a: u32, b: u32, borrow: bool) -> (u32, bool) {
    (a.wrapping_sub(b).wrapping_sub(borrow.into()), (a < b) | (a == b) & borrow)
}

#[inline(always)]
fn u24(a: u32) -> i64 {
    (a & 0xff_ffff).into()
}

#[inline(always)]
fn i24(a: i32) -> i64 {
    (a << 8 >> 8).into()
}

#[inline(always)]
fn count_below(mask: u64, lane: u32) -> u32 {
    (mask & !u64::MAX.wrapping_shl(lane)).count_ones()
}

fn byte_distance(a: u32, reference: u32, skips_zeros: bool) -> u32 {
    let pairs = a.to_le_bytes().into_iter().zip(reference.to_le_bytes());
    pairs.filter(|&(_, b)| b != 0 || !skips_zeros).map(|(a, b)| u32::from(a.abs_diff(b))).sum()
}

#[inline(always)]
fn select_byte(low: u32, high: u32, select: u32) -> u32 {
    let byte = (if select & 4 == 0 { low } else { high }) >> (8 * (select % 4)) & 255;
    // The sign of one of the four 16-bit values.
    let sign = (if select & 2 == 0 { low } else { high }) >> (15 + 16 * (select % 2)) & 1;
    let constant = u32::from(select > 12);
    if select < 8 { byte } else { 255 * if select < 12 { sign } else { constant } }
}
