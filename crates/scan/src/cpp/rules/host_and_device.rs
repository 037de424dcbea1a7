//! Host code that does not see what its kernels see: a constant of the device pass, their generation, or an address.

use rocready_core::{Verdict, lists};
use rocready_syntax::cpp::Code;

use super::{Check, NO_WORDS, Run, Word};
use crate::Rule;
use crate::cpp::model::Event;
use crate::cpp::unit::Unit;
use crate::cpp::values::is_printed;
use crate::python::rules::host_register::RULE as REGISTERED;
use crate::rule::rule;

static ON_HOST: Rule = rule!("warp-size-on-host");
pub static PTX_VERSION: Rule = rule!("ptx-version-test");
pub const CHECK: Check = Check { rules: &[&ON_HOST, &PTX_VERSION], words: NO_WORDS, run: Run::Once(check) };

/// The macro with which a port wraps each read of a kernel's generation.
pub const PINNED: &str = "ROCREADY_GENERATION";
const GENERATION_FIELDS: &str = "ptxVersion binaryVersion";
const GENERATION_ADVICE: &str =
    "Decide for ROCm first, with `#ifdef __HIP_PLATFORM_AMD__`, and choose there what the kernel's own `#if` chooses.";

fn is_generation_read(code: &Code, at: usize) -> bool {
    lists(GENERATION_FIELDS, code.text(at)) && code.is_member(at) && !code.is(at + 1, "=") && !is_printed(code, at)
}

pub fn reads_generation(text: &str) -> bool {
    GENERATION_FIELDS.split(' ').any(|field| text.contains(field)) && {
        let code = Code::plain(text);
        code.names(code.all()).any(|(at, _)| is_generation_read(&code, at))
    }
}

/// The reads for which ROCm would give its own answer.
pub fn generation_reads<'u>(unit: &'u Unit) -> impl Iterator<Item = usize> + 'u {
    let code = unit.code;
    let tokens = if unit.file.reads_generation { code.all() } else { 0..0 };
    let is_pinned = |at: usize| code.parent(at).is_some_and(|open| code.is(open - 1, PINNED));
    tokens.filter(move |&at| is_generation_read(code, at) && !is_pinned(at) && unit.is_live(at) && !unit.is_for_amd(at))
}

/// A generation that is stored in a member or returned, so that the model does not see where it is tested.
fn check_kept_generation(unit: &Unit, at: usize) {
    let code = unit.code;
    let is_inside = |name: usize| unit.function_at(at).is_some_and(|function| function.name < name);
    let is_local = |name: usize| {
        !code.is_member(name) && unit.variable(code.text(name), name + 1).is_some_and(|it| is_inside(it.name))
    };
    let leaves = code.is(code.statement(at).start, "return") || unit.assigned_name(at).is_some_and(|it| !is_local(it));
    if leaves && code.is(at + 1, ";") && !unit.sees_amd() {
        let message =
            "This keeps the NVIDIA generation that a kernel was compiled for, and ROCm's answer says nothing of that.";
        unit.report(unit.hit(&PTX_VERSION, Verdict::Risk, at..at + 1, message, GENERATION_ADVICE).likely());
    }
}

fn check(unit: &Unit, _: &[Word]) {
    generation_reads(unit).for_each(|at| check_kept_generation(unit, at));
    for fact in unit.facts() {
        let (span, code) = (fact.place.span, || unit.quote_place(fact.place, "This"));
        unit.report(match fact.event {
            Event::DeviceOnlyConstant(value) => {
                let message = format!(
                    "{} is chosen by a macro that only the device pass has, so host code does not get the {value} that it comes to in kernels on {}.",
                    code(),
                    unit.gfx()
                );
                let advice = "On the host, read `hipDeviceProp_t::warpSize` at run time, and pass it to whatever is sized by it.";
                ON_HOST.hit(Verdict::Risk, span, message, advice)
            }
            Event::PtxVersionTest if !unit.is_span_for_amd(span) => {
                let message = format!("{} asks which NVIDIA generation a kernel was compiled for, and ROCm's answer says nothing of that.", code());
                PTX_VERSION.hit(Verdict::Risk, span, message, GENERATION_ADVICE)
            }
            Event::RegisteredArgument => {
                let message = format!("{} is the host address of registered memory, and ROCm may map that at another address on the GPU.", code());
                let advice = "Give the kernel the address from `cudaHostGetDevicePointer`, or allocate the memory with `cudaMallocHost`.";
                REGISTERED.hit(Verdict::Risk, span, message, advice)
            }
            _ => continue,
        });
    }
}
