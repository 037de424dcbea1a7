//! Is there an AMD GPU at all? Without one, this is the only check that says so.

use crate::checks::prelude::*;

pub const ID: &str = "amd-gpu";

pub fn judge(machine: &Machine) -> Option<Answer> {
    if machine.gpus.is_empty() && machine.has_gpu() {
        let on_bus = machine.amd_devices().map(|device| format!("{} at {}", device.id, device.address));
        return Some(ok("There is an AMD GPU").evidence(on_bus.chain(machine.torch_devices().iter().cloned())));
    }
    if machine.has_gpu() {
        let devices: std::collections::BTreeSet<_> = machine.gpus.iter().map(|gpu| &gpu.pci_address).collect();
        let is_partitioned = devices.len() < machine.gpus.len()
            && machine.gpus.iter().all(|gpu| gpu.gfx.is_some() && gpu.pci_address.is_some());
        let partitions = if is_partitioned {
            format!(", as partitions of {}", count(devices.len(), "device"))
        } else {
            String::new()
        };
        return Some(ok(format!("The driver lists {}{partitions}", count(machine.gpus.len(), "AMD GPU"))));
    }
    if !machine.problems.is_empty() || machine.system.wsl.as_ref().is_some_and(|wsl| wsl.has_dxg) {
        return Some(unknown("No AMD GPU was found, but there may be one"));
    }
    let others = machine.pci.iter().filter(|device| device.is_amd() || device.is_nvidia()).map(|device| {
        let driver = device.driver.as_deref().unwrap_or("no driver");
        format!("{} GPU at {}, bound to {driver}", if device.is_amd() { "An AMD" } else { "An NVIDIA" }, device.address)
    });
    Some(info("There is no AMD GPU for ROCm here, so only what needs none is checked").evidence(others))
}
