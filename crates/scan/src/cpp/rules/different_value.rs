//! Device functions that HIP has under CUDA's name, and that give other values.

use rocready_core::{Verdict, Version, lists};

use super::{Check, Run, Words};
use crate::Rule;
use crate::cpp::report::sure_if;
use crate::cpp::unit::Unit;
use crate::rule::rule;

pub static RULE: Rule = rule!("different-value");
pub const CHECK: Check = Check {
    rules: &[&RULE],
    words: Words::Listed(&[TO_INTEGER, TO_HALF, FUSED, ON_NAN, ON_BFLOAT_PAIRS, "__hisinf", COALESCED]),
    run: Run::AtEach(check),
};

const TO_INTEGER: &str = "__half2short_rn __half2ushort_rn __half2int_rn __half2uint_rn __half2ll_rn __half2ull_rn \
    __half2short_rd __half2ushort_rd __half2int_rd __half2uint_rd __half2ll_rd __half2ull_rd \
    __half2short_ru __half2ushort_ru __half2int_ru __half2uint_ru __half2ll_ru __half2ull_ru";
const TO_HALF: &str = "__short2half_rz __ushort2half_rz __int2half_rz __uint2half_rz __ll2half_rz __ull2half_rz \
    __short2half_rd __ushort2half_rd __int2half_rd __uint2half_rd __ll2half_rd __ull2half_rd \
    __short2half_ru __ushort2half_ru __int2half_ru __uint2half_ru __ll2half_ru __ull2half_ru";
const FUSED: &str = "__fadd_rn __fsub_rn __fmul_rn __dadd_rn __dsub_rn __dmul_rn";
const ON_NAN: &str = "__hadd_sat __hsub_sat __hmul_sat __hfma_sat __hadd2_sat __hsub2_sat __hmul2_sat __hfma2_sat __hne __hne2 \
    __hbne2 __hbequ2 __hbgeu2 __hbgtu2 __hbleu2 __hbltu2 __half2ll_rz __half2ull_rz";
const ON_BFLOAT_PAIRS: &str = "__hgt2 __hisnan2 __hbneu2";
const BFLOAT_PAIRS_FIXED: Version = Version::new(10, 2);
pub const COALESCED: &str = "coalesced_threads";

fn check(unit: &Unit, at: usize, word: &str) {
    let is_declared = unit.function_at(at).is_some_and(|function| function.name == at);
    if !unit.code.is(at + 1, "(") || unit.code.is_member(at) || is_declared || unit.is_own(at) {
        return;
    }
    let (difference, is_sure) = match word {
        _ if lists(TO_INTEGER, word) => ("rounds toward zero, whatever its name says", true),
        _ if lists(TO_HALF, word) => ("rounds to the nearest, whatever its name says", true),
        "__hisinf" => ("is 1 for both infinities, where CUDA's is -1 for the negative one", false),
        _ if lists(ON_BFLOAT_PAIRS, word) && unit.mentions("bfloat162") && unit.target.rocm < BFLOAT_PAIRS_FIXED => {
            ("gets one half of a pair of bfloat16 wrong", false)
        }
        // Whoever has built it for AMD has lived with these.
        _ if unit.sees_amd() || unit.is_for_amd(at) => return,
        _ if lists(FUSED, word) => ("may be fused with the operation beside it, which changes the last bit", false),
        _ if lists(ON_NAN, word) => ("gives another result than CUDA's for a NaN", false),
        COALESCED if unit.is_wave64() => ("spans the 64 lanes of a wave, where CUDA's keeps to a warp of 32", false),
        _ => return,
    };
    let advice = "Use a definition with CUDA's values on ROCm, such as the one that `rocready fix` writes.";
    let hit = unit.hit(&RULE, Verdict::Risk, at..at + 1, format!("HIP's `{word}` {difference}."), advice);
    unit.report_if(sure_if(is_sure), hit);
}
