//! The GPUs as KFD, the compute half of the amdgpu driver, describes them.

use std::collections::BTreeMap;
use std::io;

use super::devices;
use super::root::Root;
use crate::Snapshot;
use crate::snapshot::{Gpu, Problem};

/// The first is a link to the second, which a copy may have lost.
const NODES: [&str; 2] = ["/sys/class/kfd/kfd/topology/nodes", "/sys/devices/virtual/kfd/kfd/topology/nodes"];
const EPERM: i32 = 1;

const LINK_FLAGS_ARE_VALID: u64 = 1;
const NO_32_BIT_ATOMICS: u64 = 4;
const NO_64_BIT_ATOMICS: u64 = 8;
const CAPABILITY_SRAM_ECC: u64 = 0x0400_0000;
/// The kinds of heap that are a GPU's own memory.
const FRAME_BUFFERS: [u64; 2] = [1, 2];
/// KFD does not say which GPUs share a chip with the CPU.
const INTEGRATED: &[&str] = &[
    "gfx801", "gfx902", "gfx909", "gfx90c", "gfx1013", "gfx1033", "gfx1035", "gfx1036", "gfx1037", "gfx1103", "gfx115",
];

/// A file of `key number` lines. Keys come and go with the kernel.
struct Properties(BTreeMap<String, u64>);

impl Properties {
    fn parse(text: &str) -> Self {
        let pair = |line: &str| {
            let (key, value) = line.trim().split_once(char::is_whitespace)?;
            Some((key.to_owned(), value.trim().parse().ok()?))
        };
        Self(text.lines().filter_map(pair).collect())
    }

    fn read(root: &Root, folder: &str) -> io::Result<Self> {
        root.read(&format!("{folder}/properties")).map(|text| Self::parse(&text))
    }

    fn get(&self, key: &str) -> Option<u64> {
        self.0.get(key).copied()
    }

    /// KFD writes 0 for what does not apply.
    fn positive(&self, key: &str) -> Option<u64> {
        self.get(key).filter(|&value| value > 0)
    }
}

pub fn read(root: &Root, snapshot: &mut Snapshot) {
    let Some(top) = NODES.into_iter().find(|folder| root.exists(folder)) else { return };
    snapshot.driver.has_topology = true;
    let mut nodes = BTreeMap::new();
    for number in numbered(root, top) {
        let message = match Properties::read(root, &format!("{top}/{number}")) {
            Ok(properties) if properties.get("simd_count").is_some() => {
                nodes.insert(number, properties);
                continue;
            }
            Err(error) if error.raw_os_error() == Some(EPERM) => {
                snapshot.driver.hidden_nodes.push(number);
                continue;
            }
            Ok(_) => "it has no simd_count; it may be cut short".to_owned(),
            Err(error) => error.to_string(),
        };
        snapshot.problems.push(Problem { path: format!("{top}/{number}/properties"), message });
    }
    let is_cpu = |node: &Properties| node.positive("cpu_cores_count").is_some() || node.get("simd_count") == Some(0);
    let cpus: Vec<u64> = nodes.iter().filter(|(_, node)| is_cpu(node)).map(|(&number, _)| number.into()).collect();
    for (&number, node) in nodes.iter().filter(|(_, node)| node.positive("simd_count").is_some()) {
        let mut gpu = gpu(root, &format!("{top}/{number}"), node, &cpus);
        gpu.node = number;
        // Unless the bus has that very function, its number is that of a partition.
        let on_bus = |address: &String| snapshot.pci.iter().any(|device| device.address == *address);
        gpu.pci_address = pci_address(node, 7).filter(on_bus).or(gpu.pci_address);
        gpu.name =
            gpu.pci_address.as_ref().and_then(|at| root.line(&format!("/sys/bus/pci/devices/{at}/product_name")));
        snapshot.gpus.push(gpu);
    }
}

fn numbered(root: &Root, folder: &str) -> Vec<u32> {
    let mut numbers: Vec<u32> = root.list(folder).iter().filter_map(|name| name.parse().ok()).collect();
    numbers.sort_unstable();
    numbers
}

fn gpu(root: &Root, folder: &str, node: &Properties, cpus: &[u64]) -> Gpu {
    let entries = |kind: &str| {
        let folder = format!("{folder}/{kind}");
        let numbers = numbered(root, &folder).into_iter();
        numbers.filter_map(move |number| Properties::read(root, &format!("{folder}/{number}")).ok())
    };
    // The link from the CPU describes the GPU as a completer, and those to other GPUs are not the way to system memory.
    let link = entries("io_links").find(|link| link.get("node_to").is_some_and(|to| cpus.contains(&to)));
    let link_flags = link.and_then(|link| link.get("flags"));
    let banks =
        entries("mem_banks").filter(|bank| bank.get("heap_type").is_some_and(|heap| FRAME_BUFFERS.contains(&heap)));
    let gfx = node.positive("gfx_target_version").map(gfx_name);
    let is_apu = gfx.as_ref().is_some_and(|gfx| INTEGRATED.iter().any(|start| gfx.starts_with(start)));
    let render_node = node.positive("drm_render_minor").map(|minor| format!("/dev/dri/renderD{minor}"));
    Gpu {
        integrated: is_apu || node.positive("cpu_cores_count").is_some(),
        pci_address: pci_address(node, 0),
        uuid: node.positive("unique_id").map(|id| format!("GPU-{id:016x}")),
        compute_units: node.get("simd_count").zip(node.positive("simd_per_cu")).map(|(simds, each)| simds / each),
        memory_bytes: banks.filter_map(|bank| bank.positive("size_in_bytes")).reduce(u64::saturating_add),
        sramecc: gfx.as_ref().and(node.positive("capability")).map(|bits| bits & CAPABILITY_SRAM_ECC != 0),
        pcie_atomics: link_flags.and_then(has_atomics),
        render_node: render_node.map(|path| devices::file(root, &path)).unwrap_or_default(),
        gfx,
        link_flags,
        ..Gpu::default()
    }
}

fn gfx_name(version: u64) -> String {
    format!("gfx{}{:x}{:x}", version / 10000, version / 100 % 100, version % 100)
}

/// HIP is content with either width.
fn has_atomics(flags: u64) -> Option<bool> {
    let neither = NO_32_BIT_ATOMICS | NO_64_BIT_ATOMICS;
    (flags & LINK_FLAGS_ARE_VALID != 0).then_some(flags & neither != neither)
}

fn pci_address(node: &Properties, function_mask: u64) -> Option<String> {
    let (domain, location) = (node.get("domain").unwrap_or(0), node.positive("location_id")?);
    Some(format!("{domain:04x}:{:02x}:{:02x}.{}", location >> 8 & 0xff, location >> 3 & 0x1f, location & function_mask))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[test]
    fn targets_end_in_two_hex_digits() {
        let names = [90010, 90012, 90402, 100306, 110003, 120001].map(gfx_name);
        assert_eq!(names, ["gfx90a", "gfx90c", "gfx942", "gfx1036", "gfx1103", "gfx1201"]);
    }

    #[test]
    fn atomics_are_absent_only_when_valid_flags_deny_both_widths() {
        let answers = [0, 12, 1, 3, 5, 9, 13, 15, 29].map(has_atomics);
        let (yes, no) = (Some(true), Some(false));
        assert_eq!(answers, [None, None, yes, yes, yes, yes, no, no, no]);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn a_property_survives_any_lines_around_it(noise in "[a-z 0-9\n\té-]{0,40}", value: u64) {
            let properties = Properties::parse(&format!("{noise}\nhive_id {value}\n{noise}"));
            prop_assert_eq!(properties.get("hive_id"), Some(value));
        }
    }
}
