//! Opens to AMD the branches that only nvcc's macros keep closed, where what they hold is portable.

use rocready_core::Edit;
use rocready_syntax::cpp::{Branch, Conditional, Space, names_in};
use rocready_syntax::guard::Truth;

use crate::conditions::{self, Condition};
use crate::repair::Repair;
use crate::unit::Unit;
use crate::{portable, text};
use rocready_scan::cpp::predefined::{mentions, names_amd};
use rocready_scan::cpp::rules::arch_gate;
use rocready_scan::cpp::rules::gates::pinned_branch;
use rocready_scan::hit::Hit;

/// An `#if` with more branches is not opened, and its findings stay.
const MAX_BRANCHES: usize = 256;
/// How many `#if`s on each side of a gate are searched for its stand-ins, even past another gate with the same test.
const NEAR: usize = 32;

pub fn repair(unit: &Unit, hit: &Hit) -> Option<Repair> {
    let outline = &unit.file.outline;
    let branch = &outline.branches[text::branch_at(unit, hit.span)?];
    let condition = Condition::of(unit, branch)?;
    let is_device_test = hit.rule == &arch_gate::DEVICE_PASS;
    if is_device_test
        && names_in(&condition.text).any(|name| name == "__CUDACC__")
        && !condition.text.contains("__CUDA_ARCH")
    {
        // Widening is right whatever it guards: no host compiler's branch serves device code.
        return condition.widened("__CUDACC__", "__HIPCC__").map(|edit| vec![edit].into());
    }
    if let Some(edits) = both_overloads(unit, &outline.conditionals[branch.conditional], &condition.text) {
        return Some(edits.into());
    }
    let mut repair = open(unit, &outline.conditionals[branch.conditional], is_device_test)?;
    if !is_device_test {
        repair.edits.extend(counterparts(unit, branch, &condition.text));
    }
    Some(repair)
}

pub fn repair_platform_test(unit: &Unit, hit: &Hit) -> Option<Repair> {
    let condition = Condition::of(unit, &unit.file.outline.branches[text::branch_at(unit, hit.span)?])?;
    condition.widened("__HIP_PLATFORM_AMD__", "__HIP__").map(|edit| vec![edit].into())
}

/// Shows clang both branches where one defines functions for the host and the other for the device. nvcc sees one
/// in each pass. clang needs both in either pass, and tells them apart as overloads.
fn both_overloads(unit: &Unit, conditional: &Conditional, condition: &str) -> Option<Vec<Edit>> {
    let (code, outline) = (unit.code, &unit.file.outline);
    let [first, second] = conditional.branches[..] else { return None };
    let (first, second) = (&outline.branches[first], &outline.branches[second]);
    let (opposite, host, device) = match condition {
        "defined(__CUDA_ARCH__)" => ("!defined(__CUDA_ARCH__)", second, first),
        "!defined(__CUDA_ARCH__)" => ("defined(__CUDA_ARCH__)", first, second),
        _ => return None,
    };
    let holds_only = |branch: &Branch, space: Space| {
        let is_one = |at: usize| {
            unit.function_at(at).is_some_and(|it| {
                let is_for_device_alone =
                    code.contains(it.specifiers(), "__device__") && !code.contains(it.specifiers(), "__host__");
                let is_constant = code.contains(it.specifiers(), "constexpr");
                branch.body.contains(code.span(it.name))
                    && it.space == space
                    && is_for_device_alone == (space == Space::Device)
                    && !is_constant
            })
        };
        branch.has_code
            && !branch.body.text(code.source).contains("define")
            && code.top_level(code.tokens_in(branch.body)).all(is_one)
    };
    let applies = text::is_else(unit, second) && holds_only(host, Space::Host) && holds_only(device, Space::Device);
    (applies && portable::is_portable(unit, device)).then(|| {
        vec![
            Edit::replace(first.directive, format!("#if {condition} || defined(__HIP__)")),
            Edit::replace(second.directive, format!("#endif\n#if {opposite} || defined(__HIP__)")),
        ]
    })
}

/// Makes ROCm take the first portable branch that a current NVIDIA GPU takes, or none if that GPU takes none.
fn open(unit: &Unit, conditional: &Conditional, is_device_test: bool) -> Option<Repair> {
    let (outline, worlds) = (&unit.file.outline, unit.worlds);
    if conditional.branches.len() > MAX_BRANCHES {
        return None;
    }
    let indices = || conditional.branches.iter().copied();
    let on_rocm = |index: usize| worlds.rocm.truth(unit.id, Some(index)) != Truth::No;
    let is_lost = |&index: &usize| !on_rocm(index) && worlds.with_nvcc_macros.truth(unit.id, Some(index)) != Truth::No;
    // An `#error` in an `#if` further in is that one's to avoid.
    let is_refusal = |index: usize| {
        !outline.branches[index].has_code
            && outline.errors.iter().any(|error| outline.region_at(error.start) == Some(index))
    };
    let has_code = indices().filter(is_lost).any(|index| outline.branches[index].has_code);
    let mut lost = indices().filter(is_lost).filter(|&index| outline.branches[index].has_code == has_code).peekable();
    let is_sound = |&index: &usize| !is_refusal(index) && portable::is_portable(unit, &outline.branches[index]);
    let target = match pinned_branch(unit, conditional) {
        Some(Some(pinned)) => Some(Some(pinned).filter(is_sound)?),
        None if lost.peek().is_some() => Some(lost.find(is_sound)?),
        _ => None,
    };

    let mut edits = Vec::new();
    for index in indices().take_while(|&index| target.is_none_or(|target| index <= target)) {
        let (branch, wanted) = (&outline.branches[index], Some(index) == target);
        if text::is_else(unit, branch) {
            continue;
        }
        let condition = Condition::of(unit, branch)?;
        let is_meant = |test: &str| conditions::rests_on_nvcc(unit, branch, test);
        if conditions::truth(unit, &worlds.rocm, branch, &condition.text) != wanted.into() {
            let signal = signal(unit, branch, is_device_test);
            edits.extend(match condition.text.as_str() {
                "defined(__CUDA_ARCH__)" | "!defined(__CUDA_ARCH__)" => condition.widened("__CUDA_ARCH__", signal),
                _ => condition.steered(wanted, signal, &is_meant),
            });
        }
    }
    (!edits.is_empty()).then(|| Repair { opens: target, ..edits.into() })
}

/// The macro that stands in for nvcc's. `__CUDA_ARCH__` is the device pass's, but HIP's host pass must see every kernel.
fn signal(unit: &Unit, branch: &Branch, is_device_test: bool) -> &'static str {
    let code = unit.code;
    let at = code.tokens_in(branch.body).start;
    let function = unit.function_at(at).filter(|function| code.span(function.body).start < branch.directive.start);
    let runs_on_host = function.is_some_and(|function| {
        let is_for_both = |(_, name): (usize, &str)| {
            name == "__host__" || !name.starts_with("__") && unit.project.space_of(name) == Space::Device
        };
        function.space == Space::Host || code.names(function.specifiers()).any(is_for_both)
    });
    let is_about_release = mentions(&branch.condition, &|name| name.contains("VER"));
    // clang's host pass must see `__device__` too, or kernels cannot call what has it.
    let defines_specifier = |branch: &Branch| {
        function.is_none()
            && names_in(branch.body.text(code.source)).any(|name| name == "define")
            && names_in(branch.body.text(code.source)).any(|name| name == "__device__")
            && !branch.has_code
    };
    if unit.file.outline.siblings(branch).any(defines_specifier) {
        "__HIP__"
    } else if is_device_test || runs_on_host && !is_about_release {
        "__HIP_DEVICE_COMPILE__"
    } else {
        "__HIP__"
    }
}

/// Closes the `#if`s that hold the stand-in for what was opened, as `< 800` does after `>= 800`.
fn counterparts(unit: &Unit, opened: &Branch, condition: &str) -> Vec<Edit> {
    let outline = &unit.file.outline;
    let bounds: Vec<&str> = names_in(condition).filter(|&name| name != "defined" && name != "__CUDA_ARCH__").collect();
    let function_of = |branch: &Branch| {
        let function = unit.function_at(unit.code.tokens_in(branch.body).start);
        function.filter(|found| unit.code.span(found.body).start < branch.directive.start).map(|found| found.name)
    };
    // Past the next gate with the same test, the stand-ins are that gate's.
    let is_within_reach = |&index: &usize| {
        let first = outline.conditionals[index].branches.first().map(|&first| &outline.branches[first]);
        let is_in_scope = |branch| function_of(opened).is_none_or(|function| function_of(branch) == Some(function));
        index.abs_diff(opened.conditional) < NEAR
            || first.is_none_or(|branch| is_in_scope(branch) && branch.condition != opened.condition)
    };
    let before = (0..opened.conditional).rev().take_while(is_within_reach);
    let near = before.chain((opened.conditional + 1..outline.conditionals.len()).take_while(is_within_reach));
    let stand_in = |index: usize| {
        let [only] = outline.conditionals[index].branches[..] else { return None };
        let branch = &outline.branches[only];
        let is_taken = unit.worlds.rocm.truth(unit.id, Some(only)) != Truth::No && branch.has_code;
        if !is_taken || names_amd(&branch.condition) || function_of(branch) != function_of(opened) {
            return None;
        }
        let condition = Condition::of(unit, branch)?;
        let has_same_bound = names_in(&condition.text).any(|name| bounds.contains(&name) && !name.contains("CUDA"));
        let is_meant = |test: &str| conditions::rests_on_nvcc(unit, branch, test);
        has_same_bound.then(|| condition.steered(false, signal(unit, branch, false), &is_meant))?
    };
    near.filter_map(stand_in).collect()
}
