//! Why a GPU lacks PCIe atomics, and how it gets them.

use crate::checks::prelude::*;

pub fn context<'a>(machine: &Machine, addresses: impl Iterator<Item = &'a str>) -> Vec<String> {
    let mut facts = Vec::new();
    if machine.system.virtual_machine == Some(true) {
        facts.push(format!(
            "This is a {}virtual machine",
            machine.system.hypervisor.as_ref().map_or(String::new(), |name| format!("{name} "))
        ));
    }
    for device in addresses.filter_map(|address| machine.pci.iter().find(|device| device.address == address)) {
        if machine.system.virtual_machine == Some(true) && device.multifunction {
            facts.push(format!("{} is passed through with other functions, such as its audio", device.address));
        }
        if !device.bridges.is_empty() {
            facts.push(format!("{} is behind {}", device.address, joined(&device.bridges)));
        }
    }
    facts
}

pub fn remedy<'a>(machine: &Machine, addresses: impl Iterator<Item = &'a str>) -> Vec<Step> {
    let mut steps = Vec::new();
    if machine.system.virtual_machine != Some(false) {
        steps.extend([
            note(
                "Under QEMU, use 8.1 or later and the q35 machine. Give the GPU a PCIe root port of its own, and pass",
            ),
            note("only its function 0, without its audio and without multifunction=on:"),
            note("  -device pcie-root-port,id=gpu0,chassis=1 -device vfio-pci,host=HOST_ADDRESS.0,bus=gpu0"),
            note("On Proxmox, that is PCI-Express on and All Functions off. The host's slot must have atomics too."),
        ]);
    }
    if machine.system.virtual_machine != Some(true) {
        steps.push(note(
            "On bare metal, move the card to a slot that is wired to the CPU, not to the chipset or Thunderbolt.",
        ));
        let devices = addresses.filter_map(|address| machine.pci.iter().find(|device| device.address == address));
        let bridges: std::collections::BTreeSet<_> =
            devices.flat_map(|device| &device.bridges).map(|bridge| quoted(bridge)).collect();
        if !bridges.is_empty() {
            let bridges = Vec::from_iter(bridges).join(" ");
            steps.push(note("The bridge at fault shows Routing- (a switch), or 32bit- 64bit- (the root port):"));
            steps.push(run(format!(
                "for bridge in {bridges}; do sudo lspci -vvs $bridge | grep -e 'PCI bridge' -e AtomicOps; done"
            )));
        }
    }
    steps
}
