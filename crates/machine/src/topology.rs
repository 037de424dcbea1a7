//! The files through which Linux's amdgpu driver would describe the machine.

use crate::{Facts, Machine, driver_id, pci_location, serial_number};

const TOPOLOGY: &str = "sys/class/kfd/kfd/topology";
const FIRST_RENDER_NODE: u32 = 128;
const AMD: u64 = 0x1002;

const PCIE: u64 = 2;
const XGMI: u64 = 11;
const FLAGS_ARE_VALID: u64 = 1;
const NOT_COHERENT: u64 = 2;
const NO_ATOMICS: u64 = 4 | 8;

/// The cores and bytes of the host. They are fixed, so that a run gives the same output on every machine.
pub const HOST_CORES: u32 = 16;
pub const HOST_MEMORY: u64 = 256 << 30;

/// The paths that the mock answers for, and where they are under its root.
const MOUNTS: [(&str, &str); 6] = [
    ("/dev/kfd", "dev/kfd"),
    ("/dev/dri", "dev/dri"),
    ("/sys/class/drm", "sys/class/drm"),
    ("/sys/class/kfd", "sys/class/kfd"),
    ("/sys/devices/virtual/kfd", "sys/class/kfd"),
    ("/sys/module/amdgpu", "sys/module/amdgpu"),
];

/// Where an absolute path is under the mock's root, in two parts to be joined, if it is one of the driver's.
pub fn relocated(path: &[u8]) -> Option<(&'static str, &[u8])> {
    MOUNTS.into_iter().find_map(|(mount, place)| {
        let rest = path.strip_prefix(mount.as_bytes())?;
        matches!(rest.first(), None | Some(b'/')).then_some((place, rest))
    })
}

/// Each file's path below the root, and its text. Node 0 is the host, and GPU `n` is node `n + 1`.
pub fn files(machine: &Machine) -> Vec<(String, String)> {
    let facts = machine.profile().facts();
    let mut files = vec![
        ("dev/kfd".to_owned(), String::new()),
        ("sys/module/amdgpu/initstate".to_owned(), "live\n".to_owned()),
        (format!("{TOPOLOGY}/generation_id"), "1\n".to_owned()),
    ];
    let mut add = |node: u32, path: &str, text| files.push((format!("{TOPOLOGY}/nodes/{node}/{path}"), text));
    add(0, "name", "\n".to_owned());
    add(0, "gpu_id", "0\n".to_owned());
    add(0, "properties", host_properties(machine));
    add(0, "mem_banks/0/properties", memory_bank(0, HOST_MEMORY, 64, 3200));
    for gpu in 0..machine.count {
        let node = gpu + 1;
        let to_host = FLAGS_ARE_VALID | if machine.has_pcie_atomics(gpu) { 0 } else { NO_ATOMICS };
        add(0, &format!("io_links/{gpu}/properties"), link(PCIE, 0, node, FLAGS_ARE_VALID | NOT_COHERENT));
        add(node, "name", "ip discovery\n".to_owned());
        add(node, "gpu_id", format!("{}\n", driver_id(gpu)));
        add(node, "properties", gpu_properties(machine, facts, gpu));
        add(node, "mem_banks/0/properties", memory_bank(2, machine.memory(), facts.memory_bus_bits, facts.memory_mhz));
        add(node, "io_links/0/properties", link(PCIE, node, 0, to_host));
        for (index, peer) in (1..=machine.count).filter(|&peer| peer != node).enumerate() {
            if facts.has_xgmi {
                add(node, &format!("io_links/{}/properties", index + 1), link(XGMI, node, peer, FLAGS_ARE_VALID));
            } else {
                add(node, &format!("p2p_links/{index}/properties"), link(PCIE, node, peer, to_host | NOT_COHERENT));
            }
        }
    }
    files.extend((0..machine.count).map(|gpu| (format!("dev/dri/renderD{}", FIRST_RENDER_NODE + gpu), String::new())));
    // ROCm's management library starts from these.
    for (gpu, node) in (0..machine.count)
        .flat_map(|it| [(it, format!("card{it}")), (it, format!("renderD{}", FIRST_RENDER_NODE + it))])
    {
        let device = [
            ("vendor", format!("{AMD:#06x}")),
            ("device", format!("{:#06x}", facts.pci_device)),
            ("unique_id", format!("{:016x}", serial_number(gpu))),
            ("mem_info_vram_total", machine.memory().to_string()),
            (&format!("hwmon/hwmon{gpu}/name"), "amdgpu".to_owned()),
        ];
        files.extend(device.map(|(name, text)| (format!("sys/class/drm/{node}/device/{name}"), text + "\n")));
    }
    files
}

fn host_properties(machine: &Machine) -> String {
    properties(&[
        ("cpu_cores_count", HOST_CORES.into()),
        ("simd_count", 0),
        ("mem_banks_count", 1),
        ("caches_count", 0),
        ("io_links_count", machine.count.into()),
        ("p2p_links_count", 0),
        ("gfx_target_version", 0),
        ("vendor_id", 0),
        ("device_id", 0),
        ("location_id", 0),
        ("domain", 0),
        ("drm_render_minor", 0),
    ])
}

fn gpu_properties(machine: &Machine, facts: &Facts, gpu: u32) -> String {
    let peers = u64::from(machine.count - 1);
    let xgmi_links = if facts.has_xgmi { peers } else { 0 };
    let arrays = facts.shader_engines * facts.arrays_per_engine;
    properties(&[
        ("cpu_cores_count", 0),
        ("simd_count", (facts.compute_units * facts.simds_per_unit).into()),
        ("mem_banks_count", 1),
        ("caches_count", 0),
        ("io_links_count", 1 + xgmi_links),
        ("p2p_links_count", peers - xgmi_links),
        ("max_waves_per_simd", facts.waves_per_simd.into()),
        ("lds_size_in_kb", (facts.lds_bytes >> 10).into()),
        ("wave_front_size", facts.wave.into()),
        ("array_count", arrays.into()),
        ("simd_arrays_per_engine", facts.arrays_per_engine.into()),
        ("cu_per_simd_array", facts.compute_units.div_ceil(arrays).into()),
        ("simd_per_cu", facts.simds_per_unit.into()),
        ("gfx_target_version", facts.target_version.into()),
        ("vendor_id", AMD),
        ("device_id", facts.pci_device.into()),
        ("location_id", pci_location(gpu).into()),
        ("domain", 0),
        ("drm_render_minor", (FIRST_RENDER_NODE + gpu).into()),
        ("hive_id", xgmi_links.min(1)),
        ("num_sdma_engines", 2),
        ("max_engine_clk_fcompute", facts.clock_mhz.into()),
        ("local_mem_size", 0),
        ("unique_id", serial_number(gpu)),
        ("num_xcc", facts.compute_dies.into()),
    ])
}

fn memory_bank(heap_type: u64, size: u64, width: u32, mhz: u32) -> String {
    properties(&[
        ("heap_type", heap_type),
        ("size_in_bytes", size),
        ("flags", 0),
        ("width", width.into()),
        ("mem_clk_max", mhz.into()),
    ])
}

fn link(kind: u64, from: u32, to: u32, flags: u64) -> String {
    let weight = if kind == XGMI { 15 } else { 20 };
    properties(&[
        ("type", kind),
        ("node_from", from.into()),
        ("node_to", to.into()),
        ("weight", weight),
        ("flags", flags),
    ])
}

fn properties(pairs: &[(&str, u64)]) -> String {
    pairs.iter().map(|(key, value)| format!("{key} {value}\n")).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Profile;

    #[test]
    fn only_gpus_from_the_nth_on_lose_their_atomics() {
        let faults = vec!["no-pcie-atomics@2".parse().unwrap()];
        let files = files(&Machine { target: Profile::Gfx942, count: 2, memory: None, faults });
        let link =
            |node| &files.iter().find(|(path, _)| path.ends_with(&format!("/{node}/io_links/0/properties"))).unwrap().1;
        assert!(link(1).ends_with("flags 1\n") && link(2).ends_with("flags 13\n"));
    }

    #[test]
    fn only_whole_components_of_the_drivers_paths_move() {
        assert_eq!(relocated(b"/sys/devices/virtual/kfd/kfd"), Some(("sys/class/kfd", &b"/kfd"[..])));
        assert_eq!(relocated(b"/dev/kfd"), Some(("dev/kfd", &b""[..])));
        assert_eq!(relocated(b"/dev/drive"), None);
    }
}
