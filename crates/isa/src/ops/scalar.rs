//! Scalar arithmetic, logic and comparisons. One function serves both widths and signs of an operation.

use std::cmp::Ordering;

use super::Dependence;
use crate::wave::{low_bits, sign_extend};

/// The values that a scalar operation reads and changes.
#[derive(Clone, Copy)]
pub struct Alu {
    /// The sources, extended to 64 bits as their sign demands.
    pub a: u64,
    pub b: u64,
    /// The destination: at first, what it holds.
    pub d: u64,
    pub exec: u64,
    pub scc: bool,
    pub bits: u32,
    pub signed: bool,
}

#[derive(Clone, Copy)]
pub struct ScalarOperation {
    pub run: fn(&mut Alu),
    /// Widths in dwords, with 0 for what it does not have.
    pub result: u8,
    pub sources: [u8; 2],
    /// The width and sign that the end of its name gives.
    pub bits: u8,
    pub signed: bool,
    pub dependence: Dependence,
}

fn dependence(stem: &str) -> Dependence {
    let starts = |starts: &[&str]| starts.iter().any(|start| stem.starts_with(start));
    match stem {
        _ if stem.contains("add") || starts(&["sub", "mul", "xor", "xnor"]) => Dependence::Carries,
        _ if starts(&["cmp", "min", "max", "abs", "bcnt", "ff", "fl", "ctz", "cl"]) => Dependence::Mixes,
        _ => Dependence::Moves,
    }
}

/// The operation with this mnemonic, less its `s_`.
pub fn scalar(name: &str) -> Option<ScalarOperation> {
    let (stem, ty) = name.rsplit_once('_')?;
    let (bits, signed) = (if ty.ends_with("64") { 64 } else { 32 }, ty.starts_with('i'));
    let w = bits / 32;
    let op = |result, sources, run| {
        Some(ScalarOperation { run, result, sources, bits, signed, dependence: dependence(stem) })
    };
    let (unary, binary) = (|run| op(w, [w, 0], run), |run| op(w, [w, w], run));
    let (counting, comparing) = (|run| op(1, [w, 0], run), |run| op(0, [w, w], run));
    match stem {
        "mov" => unary(|x| x.d = x.a),
        "cmov" => unary(|x| x.d = if x.scc { x.a } else { x.d }),
        "cselect" => binary(|x| x.d = if x.scc { x.a } else { x.b }),

        "add" | "add_co" => binary(|x| x.carrying(x.a.wrapping_add(x.b))),
        "sub" | "sub_co" => binary(|x| x.carrying(x.a.wrapping_sub(x.b))),
        "addc" | "add_co_ci" => binary(|x| x.carrying(x.a + x.b + u64::from(x.scc))),
        "subb" | "sub_co_ci" => binary(|x| x.carrying(x.a.wrapping_sub(x.b + u64::from(x.scc)))),
        "add_nc" => binary(|x| x.d = x.a.wrapping_add(x.b)),
        "sub_nc" => binary(|x| x.d = x.a.wrapping_sub(x.b)),
        "lshl1_add" => binary(|x| x.carrying((x.a << 1) + x.b)),
        "lshl2_add" => binary(|x| x.carrying((x.a << 2) + x.b)),
        "lshl3_add" => binary(|x| x.carrying((x.a << 3) + x.b)),
        "lshl4_add" => binary(|x| x.carrying((x.a << 4) + x.b)),
        "mul" => binary(|x| x.d = x.a.wrapping_mul(x.b)),
        "mul_hi" => binary(|x| x.d = x.a.wrapping_mul(x.b) >> 32),
        "min" => binary(|x| x.choose(x.order().is_lt())),
        "max" => binary(|x| x.choose(x.order().is_gt())),
        "abs" => unary(|x| x.testing((x.a as i64).unsigned_abs())),
        "absdiff" => binary(|x| x.testing((x.a.wrapping_sub(x.b) as i32).unsigned_abs().into())),
        "sext_i32" if ty == "i8" => unary(|x| x.d = x.a as i8 as u64),
        "sext_i32" => unary(|x| x.d = x.a as i16 as u64),

        "not" => unary(|x| x.testing(!x.a)),
        "and" => binary(|x| x.testing(x.a & x.b)),
        "or" => binary(|x| x.testing(x.a | x.b)),
        "xor" => binary(|x| x.testing(x.a ^ x.b)),
        "andn2" | "and_not1" => binary(|x| x.testing(x.a & !x.b)),
        "orn2" | "or_not1" => binary(|x| x.testing(x.a | !x.b)),
        "nand" => binary(|x| x.testing(!(x.a & x.b))),
        "nor" => binary(|x| x.testing(!(x.a | x.b))),
        "xnor" => binary(|x| x.testing(!(x.a ^ x.b))),

        "lshl" => op(w, [w, 1], |x| x.testing(x.a << x.position(x.b))),
        "lshr" => op(w, [w, 1], |x| x.testing(x.a >> x.position(x.b))),
        "ashr" => op(w, [w, 1], |x| x.testing((x.a as i64 >> x.position(x.b)) as u64)),
        "bfe" => op(w, [w, 1], |x| x.testing(x.extract())),
        "bfm" => op(w, [1, 1], |x| x.d = ((1 << x.position(x.a)) - 1) << x.position(x.b)),
        "bitset0" => op(w, [1, 0], |x| x.d &= !(1 << x.position(x.a))),
        "bitset1" => op(w, [1, 0], |x| x.d |= 1 << x.position(x.a)),
        "brev" => unary(|x| x.d = x.a.reverse_bits() >> (64 - x.bits)),
        "bitreplicate_b64" => {
            op(2, [1, 0], |x| x.d = (0..32).fold(0, |d, bit| d | ((x.a >> bit & 1) * 3) << (2 * bit)))
        }
        "quadmask" => unary(|x| x.testing(x.quads().fold(0, |d, quad| d | 1 << quad))),
        "wqm" => unary(|x| x.testing(x.quads().fold(0, |d, quad| d | 15 << (4 * quad)))),
        "pack_ll_b32" => binary(|x| x.d = x.a & 0xffff | x.b << 16),
        "pack_lh_b32" => binary(|x| x.d = x.a & 0xffff | x.b & !0xffff),
        "pack_hl_b32" => binary(|x| x.d = x.a >> 16 | x.b << 16),
        "pack_hh_b32" => binary(|x| x.d = x.a >> 16 | x.b & !0xffff),

        "bcnt0_i32" => counting(|x| x.testing((x.bits - x.a.count_ones()).into())),
        "bcnt1_i32" => counting(|x| x.testing(x.a.count_ones().into())),
        "ff0_i32" => counting(|x| x.find(!x.a, u64::trailing_zeros)),
        "ff1_i32" | "ctz_i32" => counting(|x| x.find(x.a, u64::trailing_zeros)),
        "flbit" | "flbit_i32" | "clz_i32" | "cls" | "cls_i32" => counting(|x| {
            let unlike_sign = if x.signed && (x.a as i64) < 0 { !x.a } else { x.a };
            x.find(unlike_sign, if x.bits == 64 { u64::leading_zeros } else { |a| (a as u32).leading_zeros() });
        }),

        "cmp_eq" => comparing(|x| x.scc = x.a == x.b),
        "cmp_lg" => comparing(|x| x.scc = x.a != x.b),
        "cmp_gt" => comparing(|x| x.scc = x.order().is_gt()),
        "cmp_ge" => comparing(|x| x.scc = x.order().is_ge()),
        "cmp_lt" => comparing(|x| x.scc = x.order().is_lt()),
        "cmp_le" => comparing(|x| x.scc = x.order().is_le()),
        "bitcmp0" => op(0, [w, 1], |x| x.scc = x.a >> x.position(x.b) & 1 == 0),
        "bitcmp1" => op(0, [w, 1], |x| x.scc = x.a >> x.position(x.b) & 1 == 1),

        "and_saveexec" => unary(|x| x.save_exec(x.a & x.exec)),
        "or_saveexec" => unary(|x| x.save_exec(x.a | x.exec)),
        "xor_saveexec" => unary(|x| x.save_exec(x.a ^ x.exec)),
        "nand_saveexec" => unary(|x| x.save_exec(!(x.a & x.exec))),
        "nor_saveexec" => unary(|x| x.save_exec(!(x.a | x.exec))),
        "xnor_saveexec" => unary(|x| x.save_exec(!(x.a ^ x.exec))),
        "andn1_saveexec" | "and_not0_saveexec" => unary(|x| x.save_exec(!x.a & x.exec)),
        "andn2_saveexec" | "and_not1_saveexec" => unary(|x| x.save_exec(x.a & !x.exec)),
        "orn1_saveexec" | "or_not0_saveexec" => unary(|x| x.save_exec(!x.a | x.exec)),
        "orn2_saveexec" | "or_not1_saveexec" => unary(|x| x.save_exec(x.a | !x.exec)),
        "andn1_wrexec" | "and_not0_wrexec" => unary(|x| x.write_exec(!x.a & x.exec)),
        "andn2_wrexec" | "and_not1_wrexec" => unary(|x| x.write_exec(x.a & !x.exec)),
        _ => None,
    }
}

impl Alu {
    /// Sets the result, and SCC to whether it is not zero.
    fn testing(&mut self, result: u64) {
        self.d = result & low_bits(self.bits);
        self.scc = self.d != 0;
    }

    /// Sets the result, and SCC to whether it did not fit in 32 bits.
    fn carrying(&mut self, result: u64) {
        self.d = result;
        self.scc = if self.signed { i32::try_from(result as i64).is_err() } else { result >> 32 != 0 };
    }

    fn choose(&mut self, first: bool) {
        (self.d, self.scc) = (if first { self.a } else { self.b }, first);
    }

    fn write_exec(&mut self, exec: u64) {
        self.testing(exec);
        self.exec = exec;
    }

    fn save_exec(&mut self, exec: u64) {
        let old = self.exec;
        self.write_exec(exec);
        self.d = old;
    }

    /// Sets the result to a count, or to -1 if `value` has no bit set.
    fn find(&mut self, value: u64, count: fn(u64) -> u32) {
        self.d = if value & low_bits(self.bits) == 0 { u64::MAX } else { count(value).into() };
    }

    fn order(&self) -> Ordering {
        if self.signed { (self.a as i64).cmp(&(self.b as i64)) } else { self.a.cmp(&self.b) }
    }

    fn position(&self, number: u64) -> u32 {
        number as u32 & (self.bits - 1)
    }

    fn extract(&self) -> u64 {
        let shift = self.position(self.b);
        match (self.b >> 16 & 0x7f).min(64) as u32 {
            0 => 0,
            width if self.signed => sign_extend((self.a as i64 >> shift) as u64, width) as u64,
            width => self.a >> shift & low_bits(width),
        }
    }

    /// The groups of four bits that are not zero.
    fn quads(&self) -> impl Iterator<Item = u32> + use<> {
        let a = self.a;
        (0..16).filter(move |quad| a >> (4 * quad) & 15 != 0)
    }
}
