//! The system, its driver and its devices.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct System {
    /// Such as `Ubuntu 24.04.1 LTS`.
    pub os: Option<String>,
    pub kernel: Option<String>,
    /// The kernel's options that bear on GPUs.
    pub kernel_options: Vec<String>,
    pub virtual_machine: Option<bool>,
    /// Such as `QEMU`.
    pub hypervisor: Option<String>,
    /// Such as `docker`.
    pub container: Option<String>,
    pub wsl: Option<Wsl>,
    pub shm_bytes: Option<u64>,
    pub numa_balancing: Option<bool>,
    /// Whether the IOMMU translates the GPUs' addresses, in place of passing them through.
    pub iommu_translates: Option<bool>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Wsl {
    /// `/dev/dxg`, through which Windows lends its GPUs.
    pub has_dxg: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Driver {
    pub loaded: Option<bool>,
    /// Only AMD's own (DKMS) build of amdgpu has one.
    pub version: Option<String>,
    /// The modprobe files that keep amdgpu from loading.
    pub blacklisted_in: Vec<String>,
    pub kfd: DeviceFile,
    pub has_topology: bool,
    /// KFD nodes that this process may not read, because its device cgroup denies their GPUs.
    pub hidden_nodes: Vec<u32>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct DeviceFile {
    pub path: String,
    pub access: Access,
    /// `render`, `video` or `root`; any other group by its number, since its name may be a person's.
    pub group: Option<String>,
    /// In octal.
    pub mode: Option<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Access {
    Granted,
    /// By the file's owner and mode.
    Denied,
    /// By a device cgroup.
    Blocked,
    Missing,
    /// It is there, but is a copy, whose permissions say nothing.
    Present,
    #[default]
    #[serde(other)]
    Unknown,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Gpu {
    /// Its number in the KFD topology.
    pub node: u32,
    pub gfx: Option<String>,
    pub name: Option<String>,
    /// Such as `0000:0b:00.0`. The partitions of one GPU share it.
    pub pci_address: Option<String>,
    /// As `ROCR_VISIBLE_DEVICES` takes it: `GPU-` and 16 hex digits.
    pub uuid: Option<String>,
    pub compute_units: Option<u64>,
    pub memory_bytes: Option<u64>,
    pub integrated: bool,
    pub sramecc: Option<bool>,
    /// On its link to system memory.
    pub pcie_atomics: Option<bool>,
    /// KFD's `flags` of that link.
    pub link_flags: Option<u64>,
    pub render_node: DeviceFile,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct PciDevice {
    pub address: String,
    /// Vendor and device, such as `1002:744c`.
    pub id: String,
    pub driver: Option<String>,
    /// Whether its slot has other functions, such as the card's audio.
    pub multifunction: bool,
    /// The bridges above it, nearest first.
    pub bridges: Vec<String>,
    pub vram_bytes: Option<u64>,
    /// The part of it that the CPU can address.
    pub visible_vram_bytes: Option<u64>,
}

impl PciDevice {
    pub fn is_amd(&self) -> bool {
        self.id.starts_with("1002:")
    }

    pub fn is_nvidia(&self) -> bool {
        self.id.starts_with("10de:")
    }

    /// KFD puts a partition's number where the function would be, so only the slots are compared.
    pub fn is_behind(&self, gpu: &Gpu) -> bool {
        let slot = |address: &str| address.rsplit_once('.').map(|(slot, _)| slot.to_owned());
        gpu.pci_address.as_deref().is_some_and(|address| slot(address) == slot(&self.address))
    }
}
