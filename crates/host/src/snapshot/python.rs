//! One Python interpreter and its PyTorch.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::Libraries;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Python {
    pub executable: String,
    pub version: Option<String>,
    /// The versions of the distributions that bear on GPUs, by normalised name.
    pub packages: BTreeMap<String, String>,
    pub torch: Option<Torch>,
    /// By their full names, such as `torch._inductor.config.max_autotune`.
    pub settings: BTreeMap<String, Setting>,
    /// Such as `amd` and `nvidia`; `None` without Triton, or with one that is older than its back ends.
    pub triton_backends: Option<Vec<String>>,
    /// `rocm` or `cuda`, by the runtime that flash-attn's extension is linked to.
    pub flash_attn_build: Option<String>,
    pub aiter: Option<Aiter>,
    /// How each step that ran code went, by its name.
    pub probes: BTreeMap<String, Probe>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Torch {
    pub version: String,
    pub folder: String,
    pub hip: Option<String>,
    pub cuda: Option<String>,
    /// The GPUs that it was compiled for.
    pub targets: Vec<String>,
    /// The GPUs that it sees, by target; `None` if it was not asked.
    pub devices: Option<Vec<String>>,
    /// The ROCm libraries that it brings along.
    pub libraries: Libraries,
    /// The copies of the HIP runtime that importing it loads.
    pub hip_runtimes: Vec<String>,
}

impl Torch {
    /// `rocm`, `cuda` or `cpu`.
    pub fn build(&self) -> &'static str {
        match (&self.hip, &self.cuda) {
            (Some(_), _) => "rocm",
            (_, Some(_)) => "cuda",
            _ => "cpu",
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Setting {
    pub value: Value,
    /// What PyTorch's own release has.
    pub stock: Value,
    /// Where a value other than the stock one comes from.
    pub origin: Option<Origin>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum Origin {
    Variable {
        name: String,
    },
    /// `sitecustomize` or `usercustomize`.
    Customize {
        path: String,
        line: Option<u32>,
        /// The start-up file, if `path` is a module that it imports.
        through: Option<String>,
    },
    Pth {
        path: String,
        line: Option<u32>,
        /// The start-up file, if `path` is a module that it imports.
        through: Option<String>,
    },
    /// PyTorch's own file was changed after it was installed.
    EditedConfig {
        path: String,
        line: Option<u32>,
    },
    /// PyTorch's own file is as its package brought it, or there is no record to compare it with.
    Build {
        path: String,
        line: Option<u32>,
    },
    #[serde(other)]
    Unknown,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Aiter {
    pub folder: String,
    /// How many assembly GEMM kernels it has for each GPU; `None` if their folder was not found.
    pub gemm_kernels: Option<BTreeMap<String, u64>>,
    /// The parameters of its best-known functions, as its source gives them.
    pub signatures: BTreeMap<String, Vec<String>>,
    /// How many calls to its functions were found in installed packages.
    pub calls: u64,
    /// Those that the functions would refuse.
    pub bad_calls: Vec<String>,
}

/// How a process that tried one thing ended.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Probe {
    pub outcome: Outcome,
    /// Its error, or why it was skipped.
    pub detail: String,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Outcome {
    Passed,
    Failed,
    Crashed,
    TimedOut,
    #[default]
    #[serde(other)]
    Skipped,
}

/// The names in [`Python::probes`].
pub mod step {
    /// Recorded only where the interpreter gave nothing.
    pub const START: &str = "start";
    /// Recorded only where PyTorch is installed and could not be imported.
    pub const IMPORT: &str = "import-torch";
    pub const SETTINGS: &str = "settings";
    pub const DEVICES: &str = "devices";
    pub const ROCBLAS: &str = "rocblas";
    pub const HIPBLASLT: &str = "hipblaslt";
    pub const FP8_ATTENTION: &str = "fp8-attention";
    pub const AITER_GEMM: &str = "aiter-gemm";

    /// The GPUs that AITER has assembly GEMM and FP8 attention kernels for.
    pub const AITER_GPUS: [&str; 2] = ["gfx942", "gfx950"];
}
