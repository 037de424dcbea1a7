//! The two flavours of FP8: NVIDIA's OCP formats, and the FNUZ formats of gfx942.

use rocready_core::Verdict;
use rocready_knowledge::gpus::Fp8;

use super::{Check, Run, Word, Words};
use crate::Rule;
use crate::cpp::unit::Unit;
use crate::rule::rule;
use rocready_core::lists;

static RULE: Rule = rule!("fp8-kernel-type");
pub const CHECK: Check =
    Check { rules: &[&RULE], words: Words::Listed(&[OCP, TORCH_OCP, OCP_MAXIMUM, FNUZ]), run: Run::Once(check) };

/// How long the other type of a comparison may be.
const MAX_TYPE_TOKENS: usize = 16;
const OCP: &str = "__nv_fp8_e4m3 __nv_fp8_e5m2 __nv_fp8x2_e4m3 __nv_fp8x2_e5m2 __nv_fp8x4_e4m3 __nv_fp8x4_e5m2 __NV_E4M3 \
    __NV_E5M2 CUDA_R_8F_E4M3 CUDA_R_8F_E5M2 __hip_fp8_e4m3 __hip_fp8_e5m2 __hip_fp8x2_e4m3 __hip_fp8x4_e4m3 __HIP_E4M3";
const TORCH_OCP: &str = "Float8_e4m3fn kFloat8_e4m3fn";
const OCP_MAXIMUM: &str = "448 448. 448.f 448.0 448.0f 448.0F";
const FNUZ: &str = "__hip_fp8_e4m3_fnuz __hip_fp8_e5m2_fnuz __hip_fp8x2_e4m3_fnuz __hip_fp8x4_e4m3_fnuz __HIP_E4M3_FNUZ \
    __HIP_E5M2_FNUZ HIP_R_8F_E4M3_FNUZ HIP_R_8F_E5M2_FNUZ Float8_e4m3fnuz kFloat8_e4m3fnuz";

fn check(unit: &Unit, words: &[Word]) {
    let (fnuz, ocp): (Vec<Word>, Vec<Word>) = words.iter().partition(|(_, word)| lists(FNUZ, word));
    match unit.target.gpu.fp8 {
        // Code that has both flavours in reach chooses between them.
        Fp8::Ocp if ocp.iter().all(|(_, word)| lists(OCP_MAXIMUM, word)) => check_fnuz(unit, &fnuz),
        Fp8::Fnuz | Fp8::None if fnuz.is_empty() && !ocp.is_empty() => check_ocp(unit, &ocp),
        _ => {}
    }
}

fn check_ocp(unit: &Unit, words: &[Word]) {
    let (code, gfx) = (unit.code, unit.gfx());
    let is_fnuz = unit.target.gpu.fp8 == Fp8::Fnuz;
    let mut last_statement = 0;
    for &(at, word) in words.iter().filter(|&&(at, _)| !is_only_asked_about(unit, at)) {
        let statement = code.statement(at);
        let is_about_fp8 = || {
            let text = code
                .text_of(code.macro_at(at).map_or(statement.start, |found| found.name)..statement.end)
                .to_ascii_lowercase();
            text.contains("fp8")
                || text.contains("e4m3")
                || word.contains('.') && (unit.mentions("e4m3") || unit.mentions("E4M3"))
        };
        let message = match word {
            _ if lists(OCP_MAXIMUM, word) && !(is_fnuz && is_about_fp8()) => continue,
            _ if lists(OCP_MAXIMUM, word) => {
                format!("448 is the largest value of NVIDIA's FP8, but that of {gfx} ends at 240.")
            }
            // PyTorch converts its own type in software, which matters only to a kernel that also gets FNUZ tensors.
            _ if lists(TORCH_OCP, word) && !(is_fnuz && unit.file.has_extension(&["cu", "cuh", "hip"])) => continue,
            _ if word.starts_with("__nv") && unit.is_own(at) => continue,
            _ if is_fnuz => format!(
                "`{word}` is OCP FP8, but the hardware of {gfx} has FNUZ, where the same bits mean half the value."
            ),
            _ => format!(
                "{gfx} has no FP8 hardware, so `{word}` is converted in software and no matrix library takes it."
            ),
        };
        if std::mem::replace(&mut last_statement, statement.start) != statement.start {
            let advice = if is_fnuz {
                "Choose the FNUZ type on this GPU, convert stored bytes, and double their scales."
            } else {
                "Keep FP8 for storage only on this GPU, and compute in 16 bits."
            };
            let hit = unit.hit(&RULE, Verdict::Risk, at..at + 1, message, advice);
            unit.report(if is_fnuz && lists(OCP, word) { hit } else { hit.likely() });
        }
    }
}

/// Whether code only asks for a type's size, or compares it with another type. Neither touches a value.
fn is_only_asked_about(unit: &Unit, at: usize) -> bool {
    let code = unit.code;
    let is_measured = code.is(at - 1, "(") && lists("sizeof alignof", code.text(at.saturating_sub(2)));
    let compares = |name: usize| lists("is_same is_same_v", code.text(name)) && code.angle_closer(name + 1) > Some(at);
    is_measured || (code.statement(at).start..at).rev().take(MAX_TYPE_TOKENS).any(compares)
}

fn check_fnuz(unit: &Unit, words: &[Word]) {
    let is_chosen_by_gpu = !words.is_empty() && (unit.mentions("gfx94") || unit.mentions("gcnArchName"));
    for &(at, word) in
        words.iter().filter(|&&(at, word)| !is_chosen_by_gpu && (unit.is_for_amd(at) || !word.contains("Float8")))
    {
        let message =
            format!("`{word}` is chosen for every AMD GPU, but {} has the OCP formats, as NVIDIA does.", unit.gfx());
        let advice = "Choose FNUZ only under `__gfx942__`, or by `gcnArchName` on the host.";
        unit.report(unit.hit(&RULE, Verdict::Risk, at..at + 1, message, advice));
    }
}
