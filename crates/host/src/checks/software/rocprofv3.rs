//! Does the profiler record a kernel?

use crate::checks::prelude::*;

pub const ID: &str = "rocprofv3";

pub fn judge(machine: &Machine) -> Option<Answer> {
    let Some(probe) = &machine.rocm.rocprofv3 else {
        let is_there = machine.rocm.installs.iter().any(|install| install.libraries.has_rocprofv3);
        return if is_there {
            Some(unknown("rocprofv3 is installed, and was not tried"))
        } else {
            machine.has_stack().then(|| info("rocprofv3 is not installed"))
        };
    };
    // Without a GPU, failing is what it should do.
    if !machine.has_gpu() && probe.outcome != Outcome::Skipped {
        return Some(unknown("rocprofv3 did not start").because(&probe.detail));
    }
    Some(tried(probe, "Tracing a kernel with rocprofv3", Severity::Warning).mend(
        "Programs run, but cannot be profiled with it.",
        [
            note(
                "It must come from the ROCm release that the program loads, and a PyTorch wheel brings its own. To \
             see its whole error:",
            ),
            run("rocprofv3 --kernel-trace -- rocminfo"),
        ],
    ))
}
