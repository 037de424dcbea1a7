//! Is there a GPU on the bus that KFD left out?

use crate::checks::prelude::*;

pub const ID: &str = "kfd-skipped-gpu";

pub fn judge(machine: &Machine) -> Option<Answer> {
    machine.amd_devices().next().filter(|_| machine.driver.has_topology)?;
    let left_out: Vec<_> =
        machine.amd_devices().filter(|device| !machine.gpus.iter().any(|gpu| device.is_behind(gpu))).collect();
    if left_out.is_empty() {
        return Some(ok("KFD has every AMD GPU on the bus"));
    }
    // A node that cannot be read may be any of them.
    if left_out.len() <= machine.driver.hidden_nodes.len() + machine.problems.len() {
        return None;
    }
    let evidence = left_out.iter().map(|device| {
        let state = if device.driver.is_some() { "is bound to amdgpu, and has no KFD node" } else { "has no driver" };
        format!("{} at {} {state}", device.id, device.address)
    });
    let answer =
        alarm(machine.gpus.is_empty(), format!("KFD left out {} on the bus", count(left_out.len(), "AMD GPU")));
    let steps = [
        run("sudo dmesg | grep -i -e kfd -e atomic -e 'amdgpu.*fail'"),
        note(
            "`not supported in kfd`, or no driver: the GPU needs a newer kernel and firmware, or is too old for ROCm.",
        ),
        note("`PCI rejects atomics`: this GPU and its firmware need PCIe atomics."),
    ];
    Some(answer.evidence(evidence).mend(
        "ROCm cannot use such a GPU, though it may drive a display.",
        steps.into_iter().chain(atomics::remedy(machine, left_out.iter().map(|device| device.address.as_str()))),
    ))
}
