//! The operating system, and what it runs in.

use super::Environment;
use super::root::Root;
use crate::snapshot::{PciDevice, System, Wsl};

/// The rest of the kernel's command line may hold disk ids, addresses and passwords.
const KERNEL_OPTIONS: &[&str] = &[
    "amdgpu.",
    "iommu",
    "amd_iommu=",
    "intel_iommu=",
    "pci=",
    "nomodeset",
    "modprobe.blacklist=",
    "module_blacklist=",
];
/// What the firmware's vendor and product have in them, and the hypervisor's name.
const HYPERVISORS: &[(&str, &str)] = &[
    ("QEMU", "QEMU"),
    ("Standard PC (", "QEMU"),
    ("KVM", "KVM"),
    ("OpenStack", "KVM"),
    ("VMware", "VMware"),
    ("Virtual Machine", "Hyper-V"),
    ("VirtualBox", "VirtualBox"),
    ("HVM domU", "Xen"),
    ("Cloud Hypervisor", "Cloud Hypervisor"),
];

pub fn read(root: &Root, environment: &Environment, pci: &[PciDevice]) -> System {
    let from_version = || Some(root.line("/proc/version")?.split_whitespace().nth(2)?.to_owned());
    let kernel = root.line("/proc/sys/kernel/osrelease").or_else(from_version);
    let has_dxg = root.exists("/dev/dxg");
    let is_wsl = has_dxg || kernel.as_ref().is_some_and(|kernel| kernel.to_lowercase().contains("microsoft"));
    let command_line = root.line("/proc/cmdline").unwrap_or_default();
    let options = command_line.split(' ').filter(|option| KERNEL_OPTIONS.iter().any(|start| option.starts_with(start)));
    let (virtual_machine, hypervisor) = virtual_machine(root);
    System {
        os: os(root),
        kernel,
        kernel_options: options.map(str::to_owned).collect(),
        virtual_machine,
        hypervisor,
        container: container(root, environment),
        wsl: is_wsl.then_some(Wsl { has_dxg }),
        shm_bytes: shm_bytes(root),
        numa_balancing: root.line("/proc/sys/kernel/numa_balancing").map(|mode| mode != "0"),
        iommu_translates: iommu_translates(root, pci),
    }
}

fn os(root: &Root) -> Option<String> {
    let release = root.read("/etc/os-release").or_else(|_| root.read("/usr/lib/os-release")).ok()?;
    Some(release.lines().find_map(|line| line.strip_prefix("PRETTY_NAME="))?.trim_matches(['"', '\'']).to_owned())
}

fn virtual_machine(root: &Root) -> (Option<bool>, Option<String>) {
    let firmware = ["sys_vendor", "product_name"].map(|file| {
        root.line(&format!("/sys/class/dmi/id/{file}"))
            .or_else(|| root.line(&format!("/sys/devices/virtual/dmi/id/{file}")))
    });
    let firmware = firmware.into_iter().flatten().collect::<Vec<_>>().join(" ");
    if let Some((_, name)) = HYPERVISORS.iter().find(|(mark, _)| firmware.contains(mark)) {
        return (Some(true), Some((*name).to_owned()));
    }
    let processor = root.read_start("/proc/cpuinfo", 8 << 10).unwrap_or_default();
    let flags = processor.lines().find(|line| line.starts_with("flags"));
    let by_flags = flags.map(|flags| flags.split_whitespace().any(|flag| flag == "hypervisor"));
    (by_flags.or((!firmware.is_empty()).then_some(false)), None)
}

fn container(root: &Root, environment: &Environment) -> Option<String> {
    let groups = root.read("/proc/1/cgroup").unwrap_or_default();
    let signs = [
        ("kubernetes", environment.contains_key("KUBERNETES_SERVICE_HOST") || groups.contains("kubepods")),
        ("podman", root.exists("/run/.containerenv")),
        ("apptainer", root.exists("/.singularity.d")),
        ("docker", root.exists("/.dockerenv") || groups.contains("/docker")),
        (
            "lxc",
            groups.contains("/lxc") || root.line("/run/systemd/container").is_some_and(|kind| kind.starts_with("lxc")),
        ),
    ];
    signs.into_iter().find(|(_, is_seen)| *is_seen).map(|(name, _)| name.to_owned())
}

fn shm_bytes(root: &Root) -> Option<u64> {
    #[cfg(unix)]
    if root.is_live() {
        // A file system with no limit has no blocks.
        let size = rustix::fs::statvfs("/dev/shm").ok().map(|shm| shm.f_blocks.saturating_mul(shm.f_frsize));
        return size.filter(|&bytes| bytes > 0);
    }
    // In a mounted /proc, `mounts` is that of the reader.
    let mounts =
        ["/proc/1/mounts", "/proc/mounts", "/proc/self/mounts"].iter().find_map(|file| root.read(file).ok())?;
    let mount = mounts.lines().rfind(|line| line.split_whitespace().nth(1) == Some("/dev/shm"))?;
    let size = mount.split([' ', ',']).find_map(|option| option.strip_prefix("size="))?.to_lowercase();
    let number = size.trim_end_matches(['k', 'm', 'g']);
    let power = ["", "k", "m", "g"].iter().position(|unit| *unit == &size[number.len()..])?;
    number.parse::<u64>().ok()?.checked_mul(1 << (10 * power)).filter(|&bytes| bytes > 0)
}

fn iommu_translates(root: &Root, pci: &[PciDevice]) -> Option<bool> {
    let gpus = pci.iter().filter(|device| device.driver.as_deref() == Some("amdgpu"));
    let modes = gpus.filter_map(|gpu| root.line(&format!("/sys/bus/pci/devices/{}/iommu_group/type", gpu.address)));
    modes.map(|mode| mode.starts_with("DMA")).max()
}
