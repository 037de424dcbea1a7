//! The GPU code in programs and libraries.

use serde::{Deserialize, Serialize};

/// A file or folder that the user named.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Binary {
    pub path: String,
    /// Those that hold GPU code.
    pub files: Vec<CodeFile>,
    pub is_folder: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct CodeFile {
    pub path: String,
    /// A code object that a library picks by itself, among others for other GPUs.
    pub is_loose: bool,
    /// One for each source file that was linked in.
    pub bundles: u64,
    pub targets: Vec<Code>,
    pub has_cuda_code: bool,
    /// It calls hipRTC, so it has kernels that no file holds.
    pub compiles_at_run_time: bool,
    /// Why some or all of its code could not be read.
    pub unread: Option<String>,
}

/// A file's code for one target.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Code {
    /// Such as `gfx90a:xnack-`, `gfx11-generic` or `amdgcnspirv`.
    pub target: String,
    pub bundles: u64,
    /// `None` for code that is compiled when it is loaded, or that has no metadata.
    pub kernels: Option<u64>,
    pub hostcall_kernels: u64,
    /// The first of them by name.
    pub hostcall_names: Vec<String>,
}
