use rocready_core::Verdict;
use rocready_syntax::python::{Answer, Call, Look, last_part};

use super::mentions;
use crate::Rule;
use crate::python::view::View;
use crate::rule::rule;

pub static RULE: Rule = rule!("host-register-address");
/// The call in PyTorch's and NVIDIA's bindings, and in CuPy's. The last word is how a program asks for the right address.
pub const WORDS: &[&str] = &["cudaHostRegister", "hostRegister", "hipHostRegister", "hipHostGetDevicePointer"];

/// The flag `cudaHostRegisterMapped`, which says that kernels will use the memory.
const MAPPED: i64 = 2;

const MESSAGE: &str = "On ROCm, registered host memory has another address on the GPU, so a kernel that is given the \
    host's address faults.";
const ADVICE: &str = "Allocate it with `pin_memory=True`, whose address is the same on both sides, or give kernels the \
    address from `hipHostGetDevicePointer`. Copies need neither.";

pub fn check(view: &View) {
    let calls_any = |names: &[&str], call: &Call| call.name().is_some_and(|name| names.contains(&last_part(name)));
    let (registers, translates) = WORDS.split_at(3);
    for call in view.module.calls.iter().filter(|call| calls_any(registers, call)) {
        let is_translated = view.module.calls.iter().any(|call| calls_any(translates, call));
        if !is_translated && (is_mapped(view, call) || has_kernels_or_addresses(view)) {
            view.report(&call.site, RULE.hit(Verdict::Risk, call.site.span, MESSAGE, ADVICE).likely());
        }
    }
}

fn is_mapped(view: &View, call: &Call) -> bool {
    call.argument(2, "flags").is_some_and(|flags| {
        view.value(&flags.value).as_int().is_some_and(|flags| flags & MAPPED != 0)
            || view.written(flags.value_span).contains("Mapped")
    })
}

/// Most programs register memory only to copy it faster. One that builds a table of addresses does so for a kernel.
fn has_kernels_or_addresses(view: &View) -> bool {
    mentions::inspections_of(view, Answer::Address).any(|inspection| inspection.look == Look::Copy)
        || mentions::libraries(view).any(|library| library == "triton")
}
