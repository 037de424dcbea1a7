//! The wave size as a compile-time constant, which ROCm 7 no longer offers.

use rocready_core::{Verdict, Version};
use rocready_syntax::cpp::{Code, Form, names_in};

use super::{Check, Run, Word, Words};
use crate::Rule;
use crate::cpp::predefined::{WAVEFRONT_MACRO_REMOVED, gfx_macro, mentions};
use crate::cpp::project::Project;
use crate::cpp::unit::Unit;
use crate::native::Builder;
use crate::rule::rule;

static RULE: Rule = rule!("warp-size-constant");
pub const CHECK: Check = Check { rules: &[&RULE], words: Words::Found(words), run: Run::Once(check) };

const WAVEFRONT_MACROS: [&str; 2] = ["__AMDGCN_WAVEFRONT_SIZE", "__AMDGCN_WAVEFRONT_SIZE__"];
const ADVICE: &str =
    "Choose a constant by `__GFX9__` in device code, size arrays for 64 lanes, or read `warpSize` at run time.";

fn words<'a>(project: &'a Project<'a>) -> Vec<&'a str> {
    let aliases = project.definitions().filter(|found| found.form == Form::Macro && is_built_on_warp_size(&found.body));
    let known = ["warpSize", "HIPCUB_WARP_THREADS", "CUB_WARP_THREADS", "CUB_PTX_WARP_THREADS"];
    known.into_iter().chain(WAVEFRONT_MACROS).chain(aliases.map(|found| &*found.name)).collect()
}

fn is_built_on_warp_size(body: &str) -> bool {
    body.contains("warpSize") && !body.contains('.') && names_in(body).any(|name| name == "warpSize")
}

fn check(unit: &Unit, words: &[Word]) {
    let (code, rocm) = (unit.code, unit.target.rocm);
    for &(at, word) in words.iter().filter(|&&(at, _)| rocm >= Version::new(7, 0) && !code.is_member(at)) {
        let message = match word {
            _ if WAVEFRONT_MACROS.contains(&word) && rocm < WAVEFRONT_MACRO_REMOVED => continue,
            _ if WAVEFRONT_MACROS.contains(&word) => format!("ROCm {rocm} no longer defines `{word}`."),
            "HIPCUB_WARP_THREADS" => format!(
                "`{word}` calls `rocprim::warp_size()`, which is no constant in ROCm {rocm} and is gone from 7.2."
            ),
            _ if word.starts_with("CUB_") && unit.builder == Builder::Torch => continue,
            _ if needs_constant(code, at) => format!("`{word}` is not a constant expression in ROCm {rocm}."),
            _ => continue,
        };
        let is_meant = match unit.macros(at).next() {
            Some((_, definition)) => is_built_on_warp_size(&definition.body),
            None => word.contains("warpSize") || word.contains("WARP_THREADS") || word.starts_with("__AMDGCN"),
        };
        if is_meant && unit.variable(word, at).is_none() && unit.declarations(word, at).is_empty() {
            unit.report(unit.hit(&RULE, Verdict::Mechanical, at..at + 1, message, ADVICE));
        }
    }
    if rocm >= WAVEFRONT_MACRO_REMOVED {
        check_conditions(unit);
    }
}

fn needs_constant(code: &Code, at: usize) -> bool {
    let statement = code.statement(at);
    let starts_with = |word: &str| statement.clone().take(4).any(|at| code.is(at, word));
    let is_bound = code
        .parent(at)
        .is_some_and(|open| code.is(open, "[") && code.declared_at(open - 1).is_some() || starts_with("__shared__"));
    let is_template_argument = matches!(code.text(at - 1), "<" | ",")
        && matches!(code.text(at + 1), ">" | ",")
        && (at.saturating_sub(12)..at).any(|open| {
            code.angle_closer(open).is_some_and(|close| {
                close > at && !code.is(open - 1, "for") && matches!(code.text(close + 1), "(" | "::" | ";" | "{")
            })
        });
    let is_constant_test =
        code.parent(at).is_some_and(|open| matches!(code.text(open - 1), "constexpr" | "__launch_bounds__"));
    is_bound || is_template_argument || is_constant_test || starts_with("constexpr") || starts_with("static_assert")
}

fn check_conditions(unit: &Unit) {
    let outline = &unit.file.outline;
    for branch in
        outline.branches.iter().filter(|branch| mentions(&branch.condition, &|name| WAVEFRONT_MACROS.contains(&name)))
    {
        let has_other_way =
            outline.siblings(branch).any(|other| mentions(&other.condition, &|name| gfx_macro(name).is_some()));
        let is_mapped = WAVEFRONT_MACROS.iter().any(|name| !unit.macros_named(name, unit.code.main.end).is_empty());
        if !has_other_way && !is_mapped {
            let message = format!(
                "ROCm {} no longer defines `__AMDGCN_WAVEFRONT_SIZE`, so this test goes the same way on every GPU.",
                unit.target.rocm
            );
            unit.report(RULE.hit(Verdict::Risk, branch.directive, message, ADVICE));
        }
    }
}
