//! Are debugging variables left on that make the CPU wait for each kernel?

use crate::checks::prelude::*;

pub const ID: &str = "launch-blocking";
const NAMES: [&str; 3] = ["HIP_LAUNCH_BLOCKING", "AMD_SERIALIZE_KERNEL", "AMD_SERIALIZE_COPY"];

pub fn judge(machine: &Machine) -> Option<Answer> {
    let on: Vec<_> = NAMES.into_iter().filter(|name| machine.variable(name).is_some_and(is_nonzero)).collect();
    if on.is_empty() {
        return Some(ok("No variable makes launches wait"));
    }
    Some(
        warning("Each launch or copy waits for the GPU")
            .evidence(on.iter().map(|name| assignment(machine, name)))
            .mend(
                "That finds the kernel behind a fault, but makes programs much slower, and their timings meaningless.",
                on.into_iter().map(unset),
            ),
    )
}
