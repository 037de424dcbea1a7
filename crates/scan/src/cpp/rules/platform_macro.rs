//! `__HIP_PLATFORM_AMD__`, tested before the header that defines it.

use rocready_core::Verdict;

use super::{Check, NO_WORDS, Run, Word};
use crate::Rule;
use crate::cpp::predefined::{is_amd_name, mentions};
use crate::cpp::unit::Unit;
use crate::native::Builder;
use crate::rule::rule;

pub static RULE: Rule = rule!("hip-platform-macro");
pub const CHECK: Check = Check { rules: &[&RULE], words: NO_WORDS, run: Run::Once(check) };

const MACRO: &str = "__HIP_PLATFORM_AMD__";
/// A build with one of these passes the macro to the compiler.
const PASSING_BUILDS: [&str; 5] = [MACRO, "hip::host", "hip::device", "hipcc", "hipconfig"];

fn check(unit: &Unit, _: &[Word]) {
    let runtime_from = unit.worlds.rocm.files[unit.id].runtime_from.unwrap_or(u32::MAX);
    let mut early = unit.file.outline.branches.iter().take_while(|branch| branch.directive.start < runtime_from);
    let rests_on_it = |condition| {
        mentions(condition, &|name| name == MACRO)
            && !mentions(condition, &|name| is_amd_name(name) && !name.starts_with("__HIP_PLATFORM"))
    };
    if unit.builder == Builder::Plain
        && let Some(branch) = early.find(|branch| rests_on_it(&branch.condition) && branch.defaults.is_none())
        && unit.macros_named(MACRO, unit.code.main.end).is_empty()
        && !unit.builds.mention(&PASSING_BUILDS)
    {
        let message = format!("`{MACRO}` is tested before any HIP header defines it, and no build file passes it.");
        let advice = "Test `__HIP__`, which the compiler defines, or pass `-D__HIP_PLATFORM_AMD__`.";
        unit.report(RULE.hit(Verdict::Risk, branch.directive, message, advice).likely());
    }
}
