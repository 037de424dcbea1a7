//! Does importing PyTorch load one HIP runtime?

use crate::checks::prelude::*;

pub const ID: &str = "hip-runtime-twice";

pub fn judge(machine: &Machine) -> Option<Answer> {
    let runtimes = &machine.rocm_torch()?.hip_runtimes;
    if let [only] = &runtimes[..] {
        return Some(ok("PyTorch loads one HIP runtime").because(only));
    }
    runtimes.first()?;
    let variables = ["LD_PRELOAD", "LD_LIBRARY_PATH"].into_iter().filter(|name| machine.variable(name).is_some());
    let answer = warning(format!("PyTorch loads {} copies of the HIP runtime", runtimes.len()))
        .evidence(runtimes.iter().cloned());
    Some(answer.evidence(variables.clone().map(|name| assignment(machine, name))).mend(
        "Each copy has its own devices, streams and kernels: launches fail with `invalid device function`, or crash.",
        [
            note("Keep the system's ROCm out of this process:"),
            run(format!(
                "env -u LD_PRELOAD -u LD_LIBRARY_PATH {} PROGRAM.py",
                quoted(&machine.python.as_ref()?.executable)
            )),
        ],
    ))
}
