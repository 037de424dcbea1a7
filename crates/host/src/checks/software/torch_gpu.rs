//! Does PyTorch see the GPUs, and can it run the simplest kernel?

use crate::checks::prelude::*;

pub const ID: &str = "torch-gpu";
const SIMPLEST: &str = r#"import torch; print(torch.ones(1, device="cuda") + 1)"#;

pub fn judge(machine: &Machine) -> Option<Answer> {
    let torch = machine.rocm_torch().filter(|_| machine.has_gpu() || machine.system.wsl.is_some())?;
    let Some(probe) = machine.probe(step::DEVICES) else {
        return Some(unknown("No work was run on the GPU, because of --no-probes"));
    };
    let python = quoted(&machine.python.as_ref()?.executable);
    let steps = [
        note("Mend the other findings first. Then see what the runtime says:"),
        run(format!("AMD_LOG_LEVEL=3 {python} -c '{SIMPLEST}' 2>&1 | rocready triage -")),
    ];
    let sees_none = probe.outcome == Outcome::Passed && machine.torch_devices().is_empty();
    let answer = match () {
        () if sees_none && machine.from_root => {
            unknown("PyTorch sees no GPU, but it does not run on the machine under --root")
        }
        () if sees_none => critical("PyTorch sees no GPU").because("torch.cuda.is_available() is False"),
        () => {
            let seen = torch
                .devices
                .iter()
                .map(|devices| format!("PyTorch sees {}: {}", count(devices.len(), "GPU"), joined(devices)));
            tried(probe, "Adding two tensors on the GPU", Severity::Critical).evidence(seen)
        }
    };
    Some(answer.mend("No PyTorch program can use the GPU.", steps))
}
