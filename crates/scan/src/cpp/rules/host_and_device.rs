//! Host code that does not see what its kernels see: a constant of the device pass, their generation, or an address.

use rocready_core::Verdict;

use super::{Check, NO_WORDS, Run, Word};
use crate::Rule;
use crate::cpp::model::Event;
use crate::cpp::unit::Unit;
use crate::python::rules::host_register::RULE as REGISTERED;
use crate::rule::rule;

static ON_HOST: Rule = rule!("warp-size-on-host");
static PTX_VERSION: Rule = rule!("ptx-version-test");
pub const CHECK: Check = Check { rules: &[&ON_HOST, &PTX_VERSION], words: NO_WORDS, run: Run::Once(check) };

fn check(unit: &Unit, _: &[Word]) {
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
                let advice = "Decide for ROCm first, with `#ifdef __HIP_PLATFORM_AMD__`, and choose there what the kernel's own `#if` chooses.";
                PTX_VERSION.hit(Verdict::Risk, span, message, advice)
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
