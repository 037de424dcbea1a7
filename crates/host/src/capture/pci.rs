//! The GPUs on the PCI bus, whether or not a driver took them.

use super::root::Root;
use crate::snapshot::PciDevice;

const DEVICES: &str = "/sys/bus/pci/devices";
/// Display controllers, and the processing accelerators that Instinct GPUs call themselves.
const CLASSES: [&str; 2] = ["0x03", "0x12"];

pub fn devices(root: &Root) -> Vec<PciDevice> {
    let addresses = root.list(DEVICES);
    addresses.iter().filter_map(|address| device(root, address, &addresses)).collect()
}

fn device(root: &Root, address: &str, all: &[String]) -> Option<PciDevice> {
    let folder = format!("{DEVICES}/{address}");
    let line = |file: &str| root.line(&format!("{folder}/{file}"));
    line("class").filter(|class| CLASSES.iter().any(|start| class.starts_with(start)))?;
    let id = |file| line(file).map(|id| id.trim_start_matches("0x").to_lowercase());
    let from_uevent = || Some(line("uevent")?.lines().find_map(|line| line.strip_prefix("DRIVER="))?.to_owned());
    let slot = address.rsplit_once('.')?.0;
    let real = root.real_path(&folder).unwrap_or_default();
    let bridges = real.rsplit('/').skip(1).take_while(|name| name.matches(':').count() == 2);
    Some(PciDevice {
        address: address.to_owned(),
        id: format!("{}:{}", id("vendor")?, id("device").unwrap_or_default()),
        driver: root.link_name(&folder, "driver").or_else(from_uevent),
        multifunction: all.iter().any(|other| other != address && other.starts_with(slot)),
        bridges: bridges.map(str::to_owned).collect(),
        vram_bytes: line("mem_info_vram_total").and_then(|bytes| bytes.parse().ok()),
        visible_vram_bytes: line("mem_info_vis_vram_total").and_then(|bytes| bytes.parse().ok()),
    })
}
