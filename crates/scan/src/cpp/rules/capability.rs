//! Tests of the compute capability, which AMD GPUs pass with numbers of their own.

use rocready_core::Verdict;
use rocready_syntax::cpp::Tokens;

use super::{Check, Run, Words};
use crate::Rule;
use crate::cpp::predefined::is_amd_name;
use crate::cpp::report::quote;
use crate::cpp::unit::Unit;
use crate::cpp::values::is_printed;
use crate::rule::rule;

static RULE: Rule = rule!("compute-capability-test");
pub const CHECK: Check =
    Check { rules: &[&RULE], words: Words::Listed(&["major", ATTRIBUTES]), run: Run::AtEach(check) };

const ATTRIBUTES: &str = "cudaDevAttrComputeCapabilityMajor CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR";
const ADVICE: &str = "Decide for ROCm first, with `#ifdef __HIP_PLATFORM_AMD__` or by `gcnArchName`.";
/// Tests for older GPUs ask for features that every AMD target has as well.
const OLDEST_THAT_MATTERS: i64 = 7;
/// How many variables and functions the number is followed through.
const MAX_HOPS: usize = 3;
/// How many uses of one of those are looked at.
const MAX_USES: usize = 12;

fn check(unit: &Unit, at: usize, word: &str) {
    let code = unit.code;
    if unit.is_for_amd(at) || is_printed(code, at) {
        return;
    }
    if word == "major" {
        if code.is_member(at) && is_device_property(unit, at) {
            follow(unit, at, Trail::START);
        }
    } else if let Some(open) = code.parent(at).filter(|&open| code.is(open + 1, "&")) {
        unit.later_uses(code.text(open + 2), at).take(MAX_USES).for_each(|at| follow(unit, at, Trail::START));
    } else {
        follow(unit, at, Trail::START);
    }
}

fn is_device_property(unit: &Unit, member: usize) -> bool {
    let code = unit.code;
    let owner = code.before(member - 1);
    let owner = if code.is_name(owner) { owner } else { owner - 1 };
    let says_so = |text: &str| text.contains("DeviceProp") || text.contains("deviceProp");
    match unit.type_of(owner).filter(|_| !code.is_member(owner) && !code.is(owner + 1, "(")) {
        Some(spelling) if !spelling.contains("auto") => says_so(spelling),
        _ => {
            code.text(owner).to_ascii_lowercase().contains("prop")
                || unit.derives_from(owner..owner + 1, &|at| says_so(code.text(at)))
        }
    }
}

#[derive(Clone, Copy)]
struct Trail {
    hops: usize,
    /// Whether the minor number has been folded in, as in `major * 10 + minor`.
    is_scaled: bool,
}

impl Trail {
    const START: Self = Self { hops: MAX_HOPS, is_scaled: false };
}

/// Follows the capability from a token that holds it to where it is compared.
fn follow(unit: &Unit, at: usize, trail: Trail) {
    let code = unit.code;
    let is_scaled =
        trail.is_scaled || matches!(code.text(at + 1), "*" | "<<") || code.is(at - 1, "*") || code.is(at - 3, "*");
    if let Some((comparison, bound)) = comparison(unit, at) {
        return report(unit, comparison, bound.map(|bound| if is_scaled && bound < 20 { bound / 10 } else { bound }));
    }
    let Some(hops) = trail.hops.checked_sub(1).filter(|_| !is_printed(code, at)) else { return };
    let trail = Trail { hops, is_scaled };
    if let Some(name) = unit.assigned_name(at).filter(|&name| !code.is_member(name)) {
        let end = code.statement(at).end;
        unit.later_uses(code.text(name), end).take(MAX_USES).for_each(|at| follow(unit, at, trail));
    } else if let Some(function) = unit.function_at(at).filter(|_| code.is(code.statement(at).start, "return")) {
        const MAX_TOKENS: usize = 50_000;
        let calls = code.names(function.end..code.main.end.min(function.end + MAX_TOKENS));
        let calls = calls.filter(|&(at, name)| name == code.text(function.name) && code.is(at + 1, "("));
        let calls: Vec<usize> = calls.take(MAX_USES).map(|(at, _)| at).collect();
        calls.iter().for_each(|&at| follow(unit, at, trail));
        if calls.is_empty() && is_scaled && !unit.sees_amd() {
            let ((major, minor), name) = (unit.target.gpu.capability, code.text(function.name));
            let message = format!(
                "`{name}` hands out an NVIDIA generation, but {} reports {major}.{minor} and is taken for one.",
                unit.gfx()
            );
            unit.report(unit.hit(&RULE, Verdict::Risk, code.statement(at), message, ADVICE).likely());
        }
    } else if let Some(open) = code.parent(at).filter(|&open| code.is(open - 1, "switch")) {
        report(unit, open - 1..code.after(open), None);
    }
}

/// The comparison that a token is an operand of, and the number on its other side.
fn comparison(unit: &Unit, at: usize) -> Option<(Tokens, Option<i64>)> {
    let code = unit.code;
    let statement = code.statement(at);
    let inner = code.enclosing(at).take_while(|&open| open >= statement.start).take(3).map(|open| code.inside(open));
    inner.chain([statement.clone()]).find_map(|level| {
        let is_border = |&here: &usize| matches!(code.text(here), "&&" | "||" | "," | "?" | ":" | "=" | "return");
        let start = code.top_level(level.start..at).filter(is_border).last().map_or(level.start, |border| border + 1);
        let end = code.top_level(start..level.end).find(is_border).unwrap_or(level.end);
        let sign = code
            .top_level(start..end)
            .find(|&here| matches!(code.text(here), "<" | "<=" | ">" | ">=" | "==" | "!="))?;
        Some((start..end, unit.int(if at < sign { sign + 1..end } else { start..sign })))
    })
}

fn report(unit: &Unit, comparison: Tokens, bound: Option<i64>) {
    let code = unit.code;
    let major = bound.map(|bound| match bound {
        ..=19 => bound,
        20..=199 => bound / 10,
        9999 => 0,
        _ => bound / 100,
    });
    let mut tests =
        std::iter::once(code.statement(comparison.start)).chain(code.conditions(comparison.start).map(|found| found.0));
    let is_vendor_test =
        |name: &str| is_amd_name(name) || name.to_ascii_lowercase().contains("nvidia") || name == "gcnArchName";
    let has_vendor_test = tests.any(|tokens| code.names(tokens).any(|(_, name)| is_vendor_test(name)));
    let is_switch = code.is(comparison.start, "switch");
    if has_vendor_test
        || unit.is_for_amd(comparison.start)
        || !is_switch && major.is_none_or(|major| major < OLDEST_THAT_MATTERS)
    {
        return;
    }
    let (major, minor) = unit.target.gpu.capability;
    let message = format!(
        "{} tests for an NVIDIA generation, but {} reports {major}.{minor} and is taken for one.",
        quote(code.text_of(comparison.clone())),
        unit.gfx()
    );
    unit.report(unit.hit(&RULE, Verdict::Risk, comparison, message, ADVICE));
}
