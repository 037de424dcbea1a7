//! A snapshot, with what several checks derive from it.

use std::collections::BTreeSet;
use std::ops::Deref;

use rocready_codeobj::Target;

use crate::Snapshot;
use crate::snapshot::{Access, Gpu, PciDevice, Probe, Torch};
use crate::visibility::{self, CUDA, HIP, ROCR};

pub const OVERRIDE: &str = "HSA_OVERRIDE_GFX_VERSION";

pub struct Machine<'a> {
    snapshot: &'a Snapshot,
    /// The GPUs that ROCm numbers: it passes over those whose render nodes it cannot have.
    pub numbered: Vec<&'a Gpu>,
    /// Those that `ROCR_VISIBLE_DEVICES` leaves.
    pub after_rocr: Vec<&'a Gpu>,
    /// Those that a HIP program sees.
    pub visible: Vec<&'a Gpu>,
}

impl Deref for Machine<'_> {
    type Target = Snapshot;

    fn deref(&self) -> &Snapshot {
        self.snapshot
    }
}

impl<'a> Machine<'a> {
    pub fn new(snapshot: &'a Snapshot) -> Self {
        let is_reachable = |gpu: &&Gpu| !matches!(gpu.render_node.access, Access::Missing | Access::Blocked);
        let numbered: Vec<_> = snapshot.gpus.iter().filter(is_reachable).collect();
        let after_rocr =
            snapshot.variable(ROCR).map_or(numbered.clone(), |list| visibility::by_rocr(list, &numbered).gpus);
        let list = [HIP, CUDA].into_iter().find_map(|name| snapshot.variable(name).filter(|list| !list.is_empty()));
        let visible = visibility::by_hip(list.unwrap_or_default(), &after_rocr).gpus;
        Self { snapshot, numbered, after_rocr, visible }
    }

    /// The AMD GPUs on the bus that amdgpu has, or should have: none that is lent to a guest, or older than it.
    pub fn amd_devices(&self) -> impl Iterator<Item = &PciDevice> {
        self.pci.iter().filter(|device| device.is_amd() && matches!(device.driver.as_deref(), None | Some("amdgpu")))
    }

    /// Whether the kernel's own driver has, or should have, a GPU. On WSL it has none.
    pub fn has_native_gpu(&self) -> bool {
        !self.gpus.is_empty() || !self.driver.hidden_nodes.is_empty() || self.amd_devices().next().is_some()
    }

    pub fn has_gpu(&self) -> bool {
        self.has_native_gpu() || !self.torch_devices().is_empty()
    }

    /// The GPUs that work would go to. An integrated one counts only where there is no other, and with none visible,
    /// which is a finding of its own, they all count.
    pub fn in_use(&self) -> Vec<&'a Gpu> {
        let gpus = if self.visible.is_empty() { self.snapshot.gpus.iter().collect() } else { self.visible.clone() };
        let has_discrete = gpus.iter().any(|gpu| !gpu.integrated);
        gpus.into_iter().filter(|gpu| !(has_discrete && gpu.integrated)).collect()
    }

    /// The variable that gives a GPU another name, and its value.
    pub fn override_of(&self, gpu: &Gpu) -> Option<(String, &str)> {
        let names = [format!("{OVERRIDE}_{}", gpu.node), OVERRIDE.to_owned()];
        names.into_iter().find_map(|name| self.variable(&name).map(|value| (name, value)))
    }

    /// What the runtime takes a GPU for.
    pub fn target_of(&self, gpu: &Gpu) -> Option<Target> {
        let overridden = self.override_of(gpu).and_then(|(_, value)| overriding_gfx(value));
        let xnack = match self.variable("HSA_XNACK") {
            Some("1") => Some(true),
            Some("0") => Some(false),
            _ if self.system.kernel_options.iter().any(|option| option == "amdgpu.noretry=0") => None,
            // Retrying is off at boot on Instinct GPUs, and differs among the older ones.
            _ => gpu.gfx.as_deref().filter(|gfx| ["gfx908", "gfx90a", "gfx942", "gfx950"].contains(gfx)).map(|_| false),
        };
        Some(Target { processor: overridden.or_else(|| gpu.gfx.clone())?, sramecc: gpu.sramecc, xnack })
    }

    /// Those of the GPUs in use, each once.
    pub fn targets(&self) -> Vec<Target> {
        let mut targets: BTreeSet<_> = self.in_use().into_iter().filter_map(|gpu| self.target_of(gpu)).collect();
        if targets.is_empty() {
            targets.extend(
                self.torch_devices().iter().filter(|name| name.starts_with("gfx")).map(|name| Target::parse(name)),
            );
        }
        targets.into_iter().collect()
    }

    /// The targets in use that none of `built_for` runs on.
    pub fn not_covered_by<'t>(&self, built_for: impl IntoIterator<Item = &'t String>) -> Vec<Target> {
        let built_for: Vec<_> = built_for.into_iter().map(|id| Target::parse(id)).collect();
        self.targets().into_iter().filter(|gpu| !built_for.iter().any(|code| code.runs_on(gpu))).collect()
    }

    /// Whether there is a ROCm or a PyTorch, beside which other parts could be missed.
    pub fn has_stack(&self) -> bool {
        !self.rocm.installs.is_empty() || self.torch().is_some()
    }

    pub fn rocm_torch(&self) -> Option<&Torch> {
        self.torch().filter(|torch| torch.hip.is_some())
    }

    pub fn torch_devices(&self) -> &[String] {
        self.rocm_torch().and_then(|torch| torch.devices.as_deref()).unwrap_or_default()
    }

    pub fn probe(&self, step: &str) -> Option<&Probe> {
        self.python.as_ref()?.probes.get(step)
    }

    pub fn package(&self, name: &str) -> Option<&str> {
        self.python.as_ref()?.packages.get(name).map(String::as_str)
    }

    /// The number that ROCm's tools give a GPU, and what else tells it from the others.
    pub fn label(&self, gpu: &Gpu) -> String {
        let number = self.numbered.iter().position(|other| other.node == gpu.node);
        let name = number.map_or_else(|| format!("KFD node {}", gpu.node), |number| format!("GPU {number}"));
        let details: Vec<_> = [&gpu.gfx, &gpu.pci_address].into_iter().flatten().map(String::as_str).collect();
        if details.is_empty() { name } else { format!("{name} ({})", details.join(" at ")) }
    }
}

/// `gfx90a` for `9.0.10`; `None` for what the runtime refuses.
pub fn overriding_gfx(version: &str) -> Option<String> {
    match version.trim_start().split('.').map(str::parse).collect::<Result<Vec<u8>, _>>().ok()?[..] {
        [major @ ..64, minor, stepping] => Some(format!("gfx{major}{minor:x}{stepping:x}")),
        _ => None,
    }
}
