//! Can all of each GPU's memory be addressed from outside? Peer-to-peer copies need that.

use crate::checks::prelude::*;

pub const ID: &str = "large-bar";

pub fn judge(machine: &Machine) -> Option<Answer> {
    let gpus = machine.in_use();
    let devices = machine.pci.iter().filter(|device| gpus.iter().any(|gpu| !gpu.integrated && device.is_behind(gpu)));
    let sizes: Vec<_> =
        devices.filter_map(|device| Some((&device.address, device.visible_vram_bytes?, device.vram_bytes?))).collect();
    let small: Vec<_> = sizes.iter().filter(|(_, visible, total)| *visible < total / 2).collect();
    sizes.first()?;
    if small.is_empty() {
        return Some(ok("All GPU memory can be addressed over PCIe"));
    }
    let evidence =
        small.iter().map(|(address, visible, total)| format!("{address}: {} of {}", size(*visible), size(*total)));
    Some(info("Only part of the GPU memory can be addressed over PCIe").evidence(evidence).mend(
        "Copies between GPUs over PCIe go through system memory, which is slower.",
        [note("Turn on Above 4G Decoding and Resizable BAR in the firmware's set-up.")],
    ))
}
