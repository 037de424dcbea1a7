//! The ROCm user space.

use serde::{Deserialize, Serialize};

use super::Probe;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Rocm {
    /// The one that programs are most likely to use comes first.
    pub installs: Vec<Install>,
    /// Variables such as `ROCM_PATH` that name a folder with no ROCm in it.
    pub dangling_variables: Vec<String>,
    pub rocprofv3: Option<Probe>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Install {
    pub path: String,
    pub version: Option<String>,
    pub hip_version: Option<String>,
    /// What leads to it: `ROCM_PATH`, `HIP_PATH`, `PATH`, `LD_LIBRARY_PATH`, `ld.so.conf` or `/opt/rocm`.
    pub chosen_by: Vec<String>,
    pub libraries: Libraries,
}

/// The libraries in one folder.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Libraries {
    pub rocblas: Option<Blas>,
    pub hipblaslt: Option<Blas>,
    /// Composable Kernel's version, or an empty text if its headers give none.
    pub composable_kernel: Option<String>,
    pub has_rocprofv3: bool,
}

/// A library that loads its kernels from files beside it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Blas {
    pub version: Option<String>,
    /// Where it looks for them.
    pub folder: String,
    /// The GPUs that it has files for; `None` if they are packed in a way that is not read.
    pub targets: Option<Vec<String>>,
}
