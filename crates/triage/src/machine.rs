//! What a `doctor` snapshot says about the things that causes depend on.

use rocready_host::snapshot::Access;
use rocready_host::{Check, Severity, Snapshot, judge};
use serde::Deserialize;

/// Docker's default of 64 MiB is the usual culprit; PyTorch's workers want more than this.
const SMALL_SHM_BYTES: u64 = 1 << 30;
const MASKS: [&str; 4] = ["HIP_VISIBLE_DEVICES", "ROCR_VISIBLE_DEVICES", "CUDA_VISIBLE_DEVICES", "GPU_DEVICE_ORDINAL"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Condition {
    KfdDenied,
    ContainerWithoutDevices,
    DriverUnloaded,
    Wsl,
    GpuLeftOut,
    NoPcieAtomics,
    IntegratedAndDiscrete,
    DeviceMask,
    GfxOverride,
    Overdrive,
    IommuTranslates,
    IpcModeSet,
    SmallShm,
    CodeMissing,
    RocblasFilesMissing,
    HipblasltFilesMissing,
    TorchNotRocm,
    SeveralRocmInstalls,
    NoRocmInstall,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Observation {
    /// Whether it speaks for the cause.
    pub holds: bool,
    pub fact: &'static str,
}

pub(crate) struct Machine<'a> {
    snapshot: &'a Snapshot,
    checks: Vec<Check>,
}

impl<'a> Machine<'a> {
    pub fn new(snapshot: &'a Snapshot) -> Self {
        Self { snapshot, checks: judge(snapshot) }
    }

    /// `None` where the snapshot does not say.
    pub fn observe(&self, condition: Condition) -> Option<Observation> {
        let holds = self.holds(condition)?;
        let (yes, no) = wording(condition);
        Some(Observation { holds, fact: if holds { yes } else { no } })
    }

    fn holds(&self, condition: Condition) -> Option<bool> {
        let Snapshot { system, driver, gpus, rocm, variables, .. } = self.snapshot;
        let files = || gpus.iter().map(|gpu| gpu.render_node.access).chain([driver.kfd.access]);
        let knows_system = system.kernel.is_some();
        let is_set = |name: &str| self.snapshot.variable(name).is_some_and(|value| !value.is_empty());
        match condition {
            Condition::KfdDenied if files().any(|access| access == Access::Denied) => Some(true),
            Condition::KfdDenied => matches!(driver.kfd.access, Access::Granted | Access::Missing).then_some(false),
            Condition::ContainerWithoutDevices => {
                let is_withheld = |access| matches!(access, Access::Missing | Access::Blocked);
                let lacks_files = files().any(is_withheld) || !driver.hidden_nodes.is_empty();
                // The topology is the host's, so it shows that there is a driver whose files could have been passed in.
                let could_pass = system.container.is_some() || driver.has_topology;
                (driver.kfd.access != Access::Unknown).then_some(lacks_files && could_pass && system.wsl.is_none())
            }
            Condition::DriverUnloaded if system.wsl.is_some() => None,
            Condition::DriverUnloaded => driver.loaded.map(|loaded| !loaded).or((!gpus.is_empty()).then_some(false)),
            Condition::Wsl => {
                (system.wsl.is_some() || knows_system || !gpus.is_empty()).then_some(system.wsl.is_some())
            }
            Condition::GpuLeftOut => self.finds("kfd-skipped-gpu"),
            Condition::NoPcieAtomics => self.snapshot.pcie_atomics().map(|has| !has),
            Condition::IntegratedAndDiscrete => {
                let has = |integrated| gpus.iter().any(|gpu| gpu.integrated == integrated);
                (!gpus.is_empty()).then_some(has(true) && has(false))
            }
            Condition::DeviceMask => Some(MASKS.iter().any(|name| variables.contains_key(*name))),
            Condition::GfxOverride => {
                Some(variables.keys().any(|name| name.starts_with("HSA_OVERRIDE_GFX_VERSION") && is_set(name)))
            }
            Condition::Overdrive => Some(system.kernel_options.iter().any(|option| option.contains("ppfeaturemask"))),
            Condition::IommuTranslates => system.iommu_translates,
            Condition::IpcModeSet => Some(is_set("HSA_ENABLE_IPC_MODE_LEGACY")),
            Condition::SmallShm => system.shm_bytes.map(|bytes| bytes < SMALL_SHM_BYTES),
            // PyTorch's having code for the GPU does not clear the program, which may load other libraries.
            Condition::CodeMissing if self.finds("torch-arch") == Some(true) => Some(true),
            Condition::CodeMissing => self.finds("binary-arch"),
            Condition::RocblasFilesMissing => self.finds("rocblas-kernels"),
            Condition::HipblasltFilesMissing => self.finds("hipblaslt-kernels"),
            Condition::TorchNotRocm => self.snapshot.torch().map(|torch| torch.hip.is_none()),
            Condition::SeveralRocmInstalls => Some(rocm.installs.len() > 1),
            Condition::NoRocmInstall => Some(rocm.installs.is_empty()),
        }
    }

    /// Whether this check of `doctor`'s finds its fault, however grave.
    fn finds(&self, id: &str) -> Option<bool> {
        let mut checks = self.checks.iter().filter(|check| check.id == id);
        let is_clear = checks.clone().any(|check| check.severity == Severity::Ok);
        checks.any(|check| check.consequence.is_some()).then_some(true).or(is_clear.then_some(false))
    }

    pub fn alarms(self) -> Vec<Check> {
        self.checks.into_iter().filter(|check| check.severity.is_alarm()).collect()
    }
}

/// The fact when it holds, and when it does not.
fn wording(condition: Condition) -> (&'static str, &'static str) {
    match condition {
        Condition::KfdDenied => {
            ("a device file's mode shuts this user out", "no device file's mode shuts this user out")
        }
        Condition::ContainerWithoutDevices => ("the GPU's device files are withheld", "no container withholds the GPU"),
        Condition::DriverUnloaded => ("amdgpu is not loaded", "amdgpu is loaded"),
        Condition::Wsl => ("the machine is WSL", "the machine is not WSL"),
        Condition::GpuLeftOut => ("an AMD GPU on the bus has no KFD node", "KFD has every AMD GPU on the bus"),
        Condition::NoPcieAtomics => ("a GPU has no PCIe atomics", "every GPU has PCIe atomics"),
        Condition::IntegratedAndDiscrete => {
            ("there is an integrated GPU beside a discrete one", "there is no integrated GPU beside a discrete one")
        }
        Condition::DeviceMask => ("a variable hides GPUs", "no variable hides GPUs"),
        Condition::GfxOverride => ("HSA_OVERRIDE_GFX_VERSION is set", "HSA_OVERRIDE_GFX_VERSION is not set"),
        Condition::Overdrive => ("amdgpu.ppfeaturemask is set, as overclocking needs", "overclocking is not unlocked"),
        Condition::IommuTranslates => ("the IOMMU translates the GPUs' addresses", "the IOMMU passes the GPUs through"),
        Condition::IpcModeSet => ("HSA_ENABLE_IPC_MODE_LEGACY is set", "HSA_ENABLE_IPC_MODE_LEGACY is not set"),
        Condition::SmallShm => ("/dev/shm is under 1 GiB", "/dev/shm has 1 GiB or more"),
        Condition::CodeMissing => ("PyTorch or a binary has no code for a GPU", "the binaries have code for every GPU"),
        Condition::RocblasFilesMissing => ("rocBLAS has no files for a GPU", "rocBLAS has files for every GPU"),
        Condition::HipblasltFilesMissing => ("hipBLASLt has no files for a GPU", "hipBLASLt has files for every GPU"),
        Condition::TorchNotRocm => ("PyTorch is not a ROCm build", "PyTorch is a ROCm build"),
        Condition::SeveralRocmInstalls => ("several ROCm releases are installed", "one ROCm release is installed"),
        Condition::NoRocmInstall => ("no ROCm is installed", "ROCm is installed"),
    }
}
