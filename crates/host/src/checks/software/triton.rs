//! Is there one Triton, with its AMD back end? torch.compile writes its GPU kernels in Triton.

use crate::checks::prelude::*;

pub const ID: &str = "triton";
const DISTRIBUTIONS: [&str; 4] = ["triton", "triton-rocm", "pytorch-triton", "pytorch-triton-rocm"];

pub fn judge(machine: &Machine) -> Option<Answer> {
    let python = machine.python.as_ref()?;
    let installed: Vec<_> =
        DISTRIBUTIONS.into_iter().filter_map(|name| Some(format!("{name} {}", machine.package(name)?))).collect();
    let backends = python.triton_backends.iter().map(|backends| format!("Its back ends: {}", joined(backends)));
    let answer = match &python.triton_backends {
        None if installed.is_empty() && machine.rocm_torch().is_none() => {
            return machine.torch().map(|_| info("Triton is not installed"));
        }
        None if installed.is_empty() => {
            warning("Triton is not installed").because(format!("{} has no triton package", python.executable))
        }
        _ if machine.rocm_torch().is_none() => {
            return Some(ok(format!("Triton is installed: {}", joined(&installed))).evidence(backends));
        }
        Some(names) if !names.iter().any(|name| name == "amd") => warning("Triton has no AMD back end"),
        _ if installed.len() > 1 => warning("Several Tritons have written over each other in one folder"),
        _ => ok(format!("Triton is installed: {}", joined(&installed))),
    };
    Some(answer.evidence(installed).evidence(backends).mend(
        "torch.compile and Triton kernels can fail to import or to compile.",
        [pip(machine, &format!("uninstall -y {}", DISTRIBUTIONS.join(" "))), reinstall_torch(machine)],
    ))
}
