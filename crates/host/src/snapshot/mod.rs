//! What is known of one machine, as it is saved. Every field may be absent, so older and newer files both open.

mod binaries;
mod file;
mod machine;
mod python;
mod rocm;

use std::collections::BTreeMap;

pub use binaries::*;
pub use file::{MAX_SNAPSHOT_BYTES, SCHEMA, SnapshotError};
pub use machine::*;
pub use python::*;
pub use rocm::*;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Snapshot {
    /// The files came from `--root`, so the variables and the Python may be those of another machine.
    pub from_root: bool,
    pub system: System,
    pub driver: Driver,
    /// In the order that ROCm numbers them, before any variable hides some.
    pub gpus: Vec<Gpu>,
    /// The graphics and accelerator devices on the PCI bus, of any vendor.
    pub pci: Vec<PciDevice>,
    pub rocm: Rocm,
    /// Only those that steer ROCm or PyTorch, with `<set>` for a value that no check reads.
    pub variables: BTreeMap<String, String>,
    pub python: Option<Python>,
    pub binaries: Vec<Binary>,
    /// Files that are there, but could not be understood.
    pub problems: Vec<Problem>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Problem {
    pub path: String,
    pub message: String,
}

impl Snapshot {
    pub fn variable(&self, name: &str) -> Option<&str> {
        self.variables.get(name).map(String::as_str)
    }

    pub fn torch(&self) -> Option<&Torch> {
        self.python.as_ref()?.torch.as_ref()
    }
}
