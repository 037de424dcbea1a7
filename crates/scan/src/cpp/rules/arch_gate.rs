//! Code that ROCm loses because `__CUDA_ARCH__`, `__CUDACC__` or `CUDA_VERSION` is not defined there.

use rocready_core::Verdict;
use rocready_knowledge::api::{self, Twin};
use rocready_syntax::cpp::{Branch, Kind, Space, Tokens};
use rocready_syntax::guard::Truth;

use super::gates::{Cause, Gate, code_of, pinned_branch};
use super::{Check, Run, Word, Words, inline_ptx};
use crate::Rule;
use crate::cpp::predefined::{mentions, names_amd};
use crate::cpp::report::quote;
use crate::cpp::unit::Unit;
use crate::native::Builder;
use crate::rule::rule;
use rocready_core::lists;

pub static ARCHITECTURE: Rule = rule!("cuda-arch-gate");
pub static DEVICE_PASS: Rule = rule!("device-pass-macro");
pub static VERSION: Rule = rule!("cuda-version-gate");
pub const CHECK: Check = Check {
    rules: &[&ARCHITECTURE, &DEVICE_PASS, &VERSION],
    words: Words::Listed(&["__CUDA_ARCH__"]),
    run: Run::Once(check),
};

/// How much of a branch is read to learn what it does.
const MAX_READ_TOKENS: usize = 2000;
/// What a fallback is made of when it only gives up.
const GIVING_UP: &str = "return void assert printf __trap trap abort false nullptr NULL static_assert \
    __builtin_unreachable __builtin_trap __brkpt throw if threadIdx blockIdx x";
const DEVICE_ONLY: &str = "threadIdx blockIdx blockDim __syncthreads __syncwarp __threadfence __threadfence_block";

fn check(unit: &Unit, words: &[Word]) {
    // In a macro it is usually bound for an `#if`, which is judged below.
    for &(at, _) in words.iter().filter(|&&(at, _)| at < unit.code.main.end && !unit.is_macro(at)) {
        let message = "`__CUDA_ARCH__` is not defined on ROCm, so this expression does not build.";
        let advice = "Put it under `#ifndef __HIP__`, and say what AMD GPUs do.";
        unit.report(unit.hit(&ARCHITECTURE, Verdict::Mechanical, at..at + 1, message, advice));
    }
    for conditional in &unit.file.outline.conditionals {
        match Gate::of(unit, conditional) {
            Some(gate) => judge(unit, &gate),
            None => check_compiler_test(unit, &unit.file.outline.branches[conditional.branches[0]]),
        }
    }
}

fn rule_of(cause: Cause) -> &'static Rule {
    match cause {
        Cause::Architecture => &ARCHITECTURE,
        Cause::Version => &VERSION,
        Cause::DevicePass | Cause::Compiler => &DEVICE_PASS,
    }
}

/// What ROCm is left with.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Loss {
    /// An `#error`.
    Refused,
    /// Macros and includes only.
    Directives,
    /// A fallback that does the work another way.
    Replaced,
    /// Hints whose absence changes no result.
    Hints,
    /// Cases of a `switch` that only give a text, such as the name of an error.
    Texts,
    Kernels,
    WholeBody,
    Statements,
    Declarations,
    /// Nothing is lost, but a stand-in for old GPUs is compiled.
    OldPath,
}

fn loss(unit: &Unit, gate: &Gate) -> Loss {
    let (lost, taken) = (code_of(unit, gate.lost), code_of(unit, gate.taken));
    // A fallback may lie wholly under another test that ROCm fails.
    let taken = if taken.clone().any(|at| unit.is_live(at)) { taken } else { 0..0 };
    let outline = &unit.file.outline;
    let has_error = |branch: &Branch| {
        let errors = &outline.errors[outline.errors.partition_point(|error| error.start < branch.body.start)..];
        errors.first().is_some_and(|&error| branch.body.contains(error) && unit.truth_at(error) != Truth::No)
    };
    let gives_up = !taken.is_empty() && gives_up(unit, taken.clone());
    let function = unit.function_at(if lost.is_empty() { taken.start } else { lost.start });
    let function = function.filter(|function| function.body < lost.start.max(taken.start));
    match function {
        _ if gate.taken.is_some_and(has_error) => Loss::Refused,
        _ if lost.is_empty() && gate.taken.is_none() && gate.lost.is_some_and(|lost| offers_names(unit, lost)) => {
            Loss::Declarations
        }
        _ if lost.is_empty() && taken.is_empty() => Loss::Directives,
        Some(_) if lost.is_empty() && gives_up => Loss::WholeBody,
        _ if lost.is_empty() => Loss::OldPath,
        _ if kernels_in(unit, lost.clone()) > kernels_in(unit, taken.clone()) => Loss::Kernels,
        None if has_empty_kernel(unit, taken.clone()) => Loss::Kernels,
        _ if !taken.is_empty() && !gives_up => Loss::Replaced,
        None => Loss::Declarations,
        Some(_) if is_hints(unit, lost.clone()) => Loss::Hints,
        Some(_) if is_texts(unit, lost.clone()) => Loss::Texts,
        Some(function) => {
            let rest = unit
                .code
                .inside(function.body)
                .take(MAX_READ_TOKENS)
                .filter(|at| !lost.contains(at) && !taken.contains(at));
            let does_nothing_else = rest.filter(|&at| unit.is_live(at)).take(4).count() < 4;
            if does_nothing_else || gives_up { Loss::WholeBody } else { Loss::Statements }
        }
    }
}

fn gives_up(unit: &Unit, tokens: Tokens) -> bool {
    let code = unit.code;
    let is_complaint = |name: &str| {
        let name = name.to_ascii_lowercase();
        ["assert", "unused", "unsupported", "not_implemented", "invalid", "error", "no_device"]
            .iter()
            .any(|word| name.contains(word))
    };
    let is_idle = |at: usize| match code.kind(at) {
        Kind::Number if code.is(at - 1, "return") => code.text(at).trim_end_matches(['.', 'f', 'u', '0']).is_empty(),
        Kind::Name if code.is(at - 1, "return") => lists("false nullptr NULL", code.text(at)),
        Kind::Name => lists(GIVING_UP, code.text(at)) || is_complaint(code.text(at)) || code.is(at - 2, "void"),
        _ => !code.is(at, "{") || code.inside(at).len() < 24,
    };
    let is_trap = code.text_of(tokens.clone()).contains("trap;") && tokens.len() < 10;
    let returns_expression = code.is(tokens.start, "return") && code.is(tokens.start + 1, "(");
    let is_zero = code.text(tokens.end.saturating_sub(2)).trim_end_matches(['.', 'f', '0']).is_empty();
    let stores_zero =
        is_zero && code.is(tokens.end.saturating_sub(3), "=") && code.statement_end(tokens.start) + 1 == tokens.end;
    is_trap || stores_zero || !returns_expression && code.top_level(tokens).take(MAX_READ_TOKENS).all(is_idle)
}

/// Whether a branch with directives alone includes one of CUDA's headers, or has a macro that defines functions.
fn offers_names(unit: &Unit, branch: &Branch) -> bool {
    let outline = &unit.file.outline;
    let includes =
        &outline.includes[outline.includes.partition_point(|found| found.directive.start < branch.body.start)..];
    let mut includes = includes.iter().take_while(|found| branch.body.contains(found.directive));
    let code = unit.code;
    let macros = &code.macros[code.macros.partition_point(|found| code.span(found.name).start < branch.body.start)..];
    let mut macros = macros.iter().take_while(|found| branch.body.contains(code.span(found.name)));
    includes.any(|found| matches!(&*found.path, "cuda_fp16.h" | "cuda_bf16.h" | "cuda_fp8.h" | "cooperative_groups.h"))
        || macros.any(|found| {
            found.parameters.is_some()
                && code.contains(found.body.clone(), "{")
                && code.names(found.body.clone()).any(|(_, name)| unit.project.space_of(name) != Space::Host)
        })
}

/// Whether the tokens are one specialization of a class template.
fn is_specialization(unit: &Unit, tokens: Tokens) -> bool {
    let code = unit.code;
    let name = code.angle_closer(tokens.start + 1).map_or(0, |close| close + 2);
    let body = code.angle_closer(name + 1).map(|close| close + 1);
    code.is(tokens.start, "template") && body.is_some_and(|body| code.after(body) + 1 == tokens.end)
}

fn kernels_in(unit: &Unit, tokens: Tokens) -> usize {
    let names = unit.code.top_level(tokens).take(MAX_READ_TOKENS).filter(|&at| unit.code.is_name(at));
    names.filter(|&at| unit.project.space_of(unit.code.text(at)) == Space::Kernel).count()
}

fn has_empty_kernel(unit: &Unit, tokens: Tokens) -> bool {
    let bodies = unit.code.top_level(tokens).take(MAX_READ_TOKENS).filter(|&at| unit.code.is(at, "{"));
    let mut kernels = bodies.filter(|&at| unit.function_at(at).is_some_and(|found| found.space == Space::Kernel));
    kernels.any(|body| gives_up(unit, unit.code.inside(body)))
}

/// Whether statements only pace a kernel or prefetch for it.
fn is_hints(unit: &Unit, tokens: Tokens) -> bool {
    let code = unit.code;
    let hints = "cudaGridDependencySynchronize cudaTriggerProgrammaticLaunchCompletion __nanosleep __builtin_assume \
        __syncwarp static_assert assert";
    let is_hint = |at: usize| match code.text(at) {
        "asm" | "__asm__" => inline_ptx::is_hint(code, at),
        "if" | "constexpr" | "volatile" | "__volatile__" => true,
        name => lists(hints, name) || code.enclosing(at).any(|open| open >= tokens.start && code.is(open, "(")),
    };
    code.names(tokens.clone()).take(MAX_READ_TOKENS).all(|(at, _)| is_hint(at))
}

/// Whether statements are all of the form `case NAME: return "text";`.
fn is_texts(unit: &Unit, tokens: Tokens) -> bool {
    let code = unit.code;
    let is_one = |at: usize| code.is(at, "case") && code.is(at + 3, "return") && code.text(at + 4).starts_with('"');
    tokens.len().is_multiple_of(6) && tokens.step_by(6).all(is_one)
}

fn judge(unit: &Unit, gate: &Gate) {
    let loss = loss(unit, gate);
    if loss == Loss::Directives && !gate.is_direct() || loss == Loss::Statements && gate.is_for_one_gpu {
        return;
    }
    let (verdict, effect) = match gate.cause {
        Cause::Architecture if is_out_of_step(unit, gate, loss) => {
            (Verdict::Risk, "kernels get the sizes for older GPUs, while host code chooses its own by `ptxVersion`")
        }
        Cause::Architecture | Cause::Version => by_number(unit, gate, loss),
        Cause::DevicePass | Cause::Compiler => by_pass(unit, gate, loss),
    };
    let (name, advice) = match gate.cause {
        _ if verdict == Verdict::Works => ("nvcc's macros are", "Nothing needs to change."),
        Cause::Architecture => (
            "`__CUDA_ARCH__` is",
            "If the guarded code is portable, open the test with `defined(__HIP__) ||`; if not, write a branch for AMD.",
        ),
        Cause::Version => (
            "CUDA's version macros are",
            "Say which branch ROCm takes: add `defined(__HIP__) ||` to the test, or compare `HIP_VERSION`.",
        ),
        Cause::DevicePass => {
            ("`__CUDA_ARCH__` is", "Test `defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__)`.")
        }
        Cause::Compiler => ("`__CUDACC__` is", "Test `defined(__CUDACC__) || defined(__HIPCC__)`."),
    };
    let test = quote(gate.at.directive.text(unit.code.source));
    let message = format!("{name} not defined on ROCm, so at {test} {effect}.");
    let is_decided = gate.lost.is_none()
        || gate.taken.is_none_or(|taken| unit.truth_at(taken.body) == unit.truth_at(gate.at.directive));
    let hit = rule_of(gate.cause).hit(verdict, gate.at.directive, message, advice);
    unit.report(if is_decided { hit } else { hit.likely() });
}

/// Whether a gate may choose sizes for which host code chooses to match, and ROCm's are not those of the pinned generation.
fn is_out_of_step(unit: &Unit, gate: &Gate, loss: Loss) -> bool {
    let (code, outline) = (unit.code, &unit.file.outline);
    let Some(pinned) = pinned_branch(unit, &outline.conditionals[gate.at.conditional]) else { return false };
    let pinned = pinned.map(|index| &outline.branches[index]);
    let tokens = code_of(unit, pinned.or(gate.taken));
    let gives_values = |branch: &Branch| {
        let first = code.macros.partition_point(|found| code.span(found.name).start < branch.body.start);
        let mut inside = code.macros[first..].iter().take_while(|found| branch.body.contains(code.span(found.name)));
        inside.any(|found| found.parameters.is_none() && !found.body.is_empty())
    };
    let may_choose_sizes = match (loss, unit.space_at(tokens.start)) {
        (Loss::Directives, _) => pinned.into_iter().chain(gate.taken).any(gives_values),
        (Loss::Replaced | Loss::OldPath, None) => tokens.clone().all(|at| unit.function_at(at).is_none()),
        (Loss::Replaced | Loss::OldPath, space) => space == Some(Space::Kernel),
        _ => false,
    };
    may_choose_sizes && pinned.map(|it| it.directive) != gate.taken.map(|it| it.directive)
}

fn by_number(unit: &Unit, gate: &Gate, loss: Loss) -> (Verdict, &'static str) {
    let grave = if gate.cause == Cause::Architecture { Verdict::Blocker } else { Verdict::Risk };
    let taken = code_of(unit, gate.taken);
    let redefines = |found: &rocready_syntax::cpp::Item| {
        let name = unit.code.text(found.name);
        let is_on_rocm = || api::symbol(name).is_some_and(|symbol| symbol.twin != Twin::Missing);
        found.start >= taken.start && (name.starts_with("atomic") || is_on_rocm())
    };
    let redefines_builtin = || unit.function_at(taken.start + 3).is_some_and(redefines);
    match loss {
        Loss::Refused => (Verdict::Mechanical, "the build stops with an `#error`"),
        Loss::Kernels => (grave, "kernels are left out of the build with no error"),
        Loss::WholeBody => (grave, "the function is compiled without its work"),
        Loss::Statements => (Verdict::Risk, "these statements are dropped with no error"),
        Loss::Declarations if unit.knows_amd() && is_specialization(unit, code_of(unit, gate.lost)) => {
            (Verdict::Works, "the general template is used")
        }
        Loss::Declarations => {
            (Verdict::Mechanical, "these declarations are left out, and whatever uses them fails to build")
        }
        Loss::OldPath | Loss::Replaced if redefines_builtin() => {
            (Verdict::Mechanical, "a stand-in for old GPUs is compiled, which clashes with HIP's own function")
        }
        Loss::Replaced | Loss::OldPath | Loss::Directives if gate.cause == Cause::Version && unit.sees_amd() => {
            (Verdict::Works, "the branch for old CUDA releases is compiled")
        }
        Loss::Replaced | Loss::OldPath if gate.cause == Cause::Version => (
            Verdict::Risk,
            "the branch for old CUDA releases is compiled, and the current one is dropped with no error",
        ),
        Loss::Directives if gate.cause == Cause::Version => {
            (Verdict::Mechanical, "the macros and includes for old CUDA releases are used")
        }
        Loss::Directives if empties_a_macro(unit, gate) => {
            (Verdict::Risk, "a macro that does work on CUDA is defined as nothing")
        }
        Loss::Directives | Loss::Replaced | Loss::OldPath => (Verdict::Works, "the branch for older GPUs is compiled"),
        Loss::Hints => (Verdict::Works, "only hints are dropped"),
        Loss::Texts => (Verdict::Works, "only the texts of some cases are dropped"),
    }
}

/// Whether a macro with parameters has a body in the lost branch and none in the one that is taken.
fn empties_a_macro(unit: &Unit, gate: &Gate) -> bool {
    let code = unit.code;
    let macros_in = |branch: Option<&Branch>| {
        let body = branch.map(|branch| branch.body).unwrap_or_default();
        let first = code.macros.partition_point(|found| code.span(found.name).start < body.start);
        code.macros[first..].iter().take(32).take_while(move |found| body.contains(code.span(found.name)))
    };
    let mut emptied = macros_in(gate.taken).filter(|found| found.parameters.is_some() && found.body.is_empty());
    emptied.any(|empty| {
        let mut twins = macros_in(gate.lost).filter(|found| code.text(found.name) == code.text(empty.name));
        twins.any(|found| !found.body.is_empty() && !is_hints(unit, found.body.clone()))
    })
}

fn by_pass(unit: &Unit, gate: &Gate, loss: Loss) -> (Verdict, &'static str) {
    let lost = code_of(unit, gate.lost);
    let has = |is_wanted: &dyn Fn(&str) -> bool| {
        unit.code.names(lost.clone()).take(MAX_READ_TOKENS).any(|(_, name)| is_wanted(name))
    };
    let needs_device =
        has(&|name| lists(DEVICE_ONLY, name) || name.starts_with("atomic") || name.starts_with("__shfl"));
    match loss {
        Loss::Replaced if has(&|name| matches!(name, "asm" | "__asm__" | "__asm")) => {
            (Verdict::Works, "the branch without PTX is compiled")
        }
        Loss::Hints => (Verdict::Works, "only hints are dropped"),
        Loss::Texts => (Verdict::Works, "only the texts of some cases are dropped"),
        Loss::Kernels | Loss::WholeBody | Loss::Statements => {
            (Verdict::Risk, "the device's code is dropped with no error")
        }
        Loss::Replaced if needs_device => {
            (Verdict::Risk, "device code takes the host's branch, which ignores the other threads")
        }
        _ if gate.cause == Cause::Compiler => (Verdict::Mechanical, "hipcc takes the branch for host compilers"),
        _ => (Verdict::Mechanical, "device code takes the host's branch"),
    }
}

/// A test of `__CUDACC__` whose code is judged as if the test had been widened already.
fn check_compiler_test(unit: &Unit, branch: &Branch) {
    let is_tested = mentions(&branch.condition, &|name| name == "__CUDACC__");
    if !is_tested
        || unit.builder == Builder::Torch
        || unit.file.outline.siblings(branch).any(|other| names_amd(&other.condition))
    {
        return;
    }
    if unit.macros_named("__CUDACC__", unit.code.main.end).is_empty() {
        let message = "`__CUDACC__` is not defined on ROCm, so hipcc takes the branch for host compilers.";
        let advice = "Test `defined(__CUDACC__) || defined(__HIPCC__)`.";
        unit.report(DEVICE_PASS.hit(Verdict::Mechanical, branch.directive, message, advice));
    }
}
