//! A snapshot as flat, named facts, for comparing machines.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use crate::Snapshot;

impl Snapshot {
    /// A fact that is not known is absent, and so is a variable that is not set.
    ///
    /// | name | value |
    /// | --- | --- |
    /// | `gfx` | The targets, each once, with `+` between them |
    /// | `gpu_count` | A number |
    /// | `pcie_atomics` | `yes`, or `no` if any GPU lacks them |
    /// | `virtual_machine`, `container`, `wsl`, `integrated_gpu` | `yes` or `no` |
    /// | `hypervisor`, `os` | A name |
    /// | `kernel`, `amdgpu`, `rocm`, `hip`, `python`, `torch`, `torch_hip` | A version |
    /// | `torch_build` | `rocm`, `cuda` or `cpu` |
    /// | `shm_mib` | The size of `/dev/shm` |
    /// | `package.NAME` | The version of a Python distribution, such as `package.flash-attn` |
    /// | `env.NAME` | A variable, such as `env.HSA_OVERRIDE_GFX_VERSION` |
    /// | `setting.NAME` | A live setting, such as `setting.torch._inductor.config.max_autotune` |
    pub fn facts(&self) -> BTreeMap<String, String> {
        let yes_no = |truth: bool| if truth { "yes" } else { "no" }.to_owned();
        let targets: BTreeSet<_> = self.gpus.iter().filter_map(|gpu| gpu.gfx.as_deref()).collect();
        let (system, install, torch) = (&self.system, self.rocm.installs.first(), self.torch());
        let knows_system = system.kernel.is_some();
        let named = [
            ("gfx", (!targets.is_empty()).then(|| Vec::from_iter(targets).join("+"))),
            ("gpu_count", Some(self.gpus.len().to_string())),
            ("pcie_atomics", self.pcie_atomics().map(yes_no)),
            ("integrated_gpu", (!self.gpus.is_empty()).then(|| yes_no(self.gpus.iter().any(|gpu| gpu.integrated)))),
            ("virtual_machine", system.virtual_machine.map(yes_no)),
            ("hypervisor", system.hypervisor.clone()),
            ("container", (knows_system || system.container.is_some()).then(|| yes_no(system.container.is_some()))),
            ("wsl", (knows_system || system.wsl.is_some()).then(|| yes_no(system.wsl.is_some()))),
            ("os", system.os.clone()),
            ("kernel", system.kernel.clone()),
            ("shm_mib", system.shm_bytes.map(|bytes| (bytes >> 20).to_string())),
            ("amdgpu", self.driver.version.clone()),
            ("rocm", install.and_then(|install| install.version.clone())),
            ("hip", install.and_then(|install| install.hip_version.clone())),
            ("python", self.python.as_ref().and_then(|python| python.version.clone())),
            ("torch", torch.map(|torch| torch.version.clone())),
            ("torch_build", torch.map(|torch| torch.build().to_owned())),
            ("torch_hip", torch.and_then(|torch| torch.hip.clone())),
        ];
        let mut facts: BTreeMap<_, _> =
            named.into_iter().filter_map(|(name, value)| Some((name.into(), value?))).collect();
        facts.extend(self.variables.iter().map(|(name, value)| (format!("env.{name}"), value.clone())));
        if let Some(python) = &self.python {
            let plain = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
            let packages = python.packages.iter().filter(|(name, _)| *name != "torch");
            facts.extend(packages.map(|(name, version)| (format!("package.{name}"), version.clone())));
            facts.extend(
                python.settings.iter().map(|(name, setting)| (format!("setting.{name}"), plain(&setting.value))),
            );
        }
        facts
    }

    /// Whether every GPU has PCIe atomics; `None` with no GPU, or if that is not known.
    pub fn pcie_atomics(&self) -> Option<bool> {
        let all_are = |answer| !self.gpus.is_empty() && self.gpus.iter().all(|gpu| gpu.pcie_atomics == answer);
        if self.gpus.iter().any(|gpu| gpu.pcie_atomics == Some(false)) {
            Some(false)
        } else {
            all_are(Some(true)).then_some(true)
        }
    }
}
