//! The lane mask of the `*_sync` intrinsics, and the ROCm releases that lack them.

use rocready_core::{Verdict, Version};

use super::{Check, Run, Words};
use crate::Rule;
use crate::cpp::model::library::MASKED;
use crate::cpp::model::{Event, Mask};
use crate::cpp::report::sure_if;
use crate::cpp::unit::Unit;
use crate::native::Builder;
use crate::rule::rule;

pub static MASK: Rule = rule!("warp-mask");
pub static RELEASE: Rule = rule!("warp-sync-release");
pub const CHECK: Check = Check { rules: &[&MASK, &RELEASE], words: Words::Listed(&[MASKED]), run: Run::AtEach(check) };

const OPT_IN: &str = "HIP_ENABLE_WARP_SYNC_BUILTINS";

fn check(unit: &Unit, at: usize, word: &str) {
    let is_declaration = unit.function_at(at).is_some_and(|function| function.name == at);
    if !unit.code.is(at + 1, "(") || is_declaration || !unit.macros_named(word, at).is_empty() {
        return;
    }
    check_release(unit, at, word);
    for fact in unit.facts_at(at) {
        if let Event::Masked { mask, is_in_upper_half, .. } = fact.event {
            check_mask(unit, at, word, mask, is_in_upper_half);
        }
    }
    if let Some(mask) = (!unit.is_modelled(at)).then(|| unit.mask_at(at)).flatten() {
        check_mask(unit, at, word, mask, true);
    }
}

fn check_mask(unit: &Unit, at: usize, word: &str, mask: Mask, is_in_upper_half: bool) {
    let (call, text) = (unit.code.call(at), unit.quote_place(mask.place, "that is passed"));
    // CUDA's full mask in 32 bits does not build, and nothing more is wrong with it.
    let leaves_lanes_out = mask.is_low_half() && (mask.bytes == Some(8) || mask.value != Some(0xffff_ffff));
    let may_be_narrow = mask.bytes.is_some() || !unit.knows_amd() && unit.code.macro_at(at).is_none();
    if unit.is_wave64() && leaves_lanes_out && is_in_upper_half {
        let message =
            format!("The mask {text} of `{word}` leaves out lanes 32 to 63, which also run it on {}.", unit.gfx());
        let advice = "Shift the mask to the thread's own half of the wave, or pass `__activemask()`.";
        unit.report(unit.hit(&MASK, Verdict::Risk, call, message, advice));
    } else if mask.bytes != Some(8) && may_be_narrow {
        let message = format!("HIP refuses the 32-bit mask {text} of `{word}`: it wants 64 bits on every GPU.");
        let advice = "On ROCm pass a 64-bit mask of the lanes that take part, such as `~0ull` for all of them.";
        let hit = unit.hit(&MASK, Verdict::Mechanical, call, message, advice);
        unit.report_if(sure_if(mask.bytes.is_some() && unit.builder != Builder::Cupy), hit);
    }
}

fn check_release(unit: &Unit, at: usize, word: &str) {
    let rocm = unit.target.rocm;
    if rocm >= Version::new(7, 0) || unit.is_own(at) {
        return;
    }
    let is_opted_in = || {
        unit.builder != Builder::Plain || !unit.macros_named(OPT_IN, at).is_empty() || unit.builds.mention(&[OPT_IN])
    };
    let (message, advice) = match word {
        _ if rocm < Version::new(6, 2) || word == "__syncwarp" || word.starts_with("__reduce") => (
            format!("ROCm {rocm} has no `{word}`."),
            "Move to ROCm 7, or map it in a header: a shuffle or vote to its form without `_sync`, and `__syncwarp` to `__builtin_amdgcn_wave_barrier()` between two fences.",
        ),
        _ if is_opted_in() => return,
        _ => (
            format!("ROCm {rocm} declares `{word}` only where `{OPT_IN}` is defined."),
            "Pass `-DHIP_ENABLE_WARP_SYNC_BUILTINS`, or move to ROCm 7.",
        ),
    };
    unit.report(unit.hit(&RELEASE, Verdict::Mechanical, unit.code.call(at), message, advice));
}
