//! The temporary folder of one run.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::Fault;

pub struct RunFolder(pub PathBuf);

/// What the library tells the command, a line of JSON each. Every process of the program adds its own.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Milestone {
    Started,
    /// One of the program's own, not of its runtime.
    LaunchedKernel,
    Struck(Fault),
    /// The process with this id has reported its nth race or uninitialized value.
    Found(u32, usize),
    /// The mock could not go on, and has said why.
    GaveUp,
}

impl RunFolder {
    /// The environment variable that names the folder.
    pub const VARIABLE: &str = "ROCREADY_MOCK";

    /// [`Orders`](crate::Orders) as JSON. The command holds a lock on this file for as long as it lives.
    pub fn orders(&self) -> PathBuf {
        self.0.join("orders.json")
    }

    pub fn milestones(&self) -> PathBuf {
        self.0.join("milestones.jsonl")
    }

    pub fn messages(&self) -> PathBuf {
        self.0.join("messages")
    }

    /// A process that makes this file gets the reports of its kernels' faults there, and is not aborted by them.
    pub fn faults(&self, process_id: u32) -> PathBuf {
        self.0.join(format!("faults-{process_id}"))
    }

    /// A process that makes this file hides its standard error, as pytest does. Its messages then wait in [`Self::messages`].
    pub fn captures(&self, process_id: u32) -> PathBuf {
        self.0.join(format!("captures-{process_id}"))
    }

    /// The name of each of the program's own kernels that a process has launched, a line each.
    pub fn kernels(&self) -> PathBuf {
        self.0.join("kernels")
    }

    /// Has a folder for each [file that the program wrote](crate::written), under `--compare`.
    pub fn written(&self) -> PathBuf {
        self.0.join("written")
    }

    /// Exists once some process has given PyTorch a GPU.
    pub fn pytorch(&self) -> PathBuf {
        self.0.join("pytorch")
    }

    /// The Python modules that give PyTorch a GPU.
    pub fn python(&self) -> PathBuf {
        self.0.join("python")
    }

    /// Stands in for `/`, for the files of [`topology`](crate::topology).
    pub fn root(&self) -> PathBuf {
        self.0.join("root")
    }

    /// A process takes a number by making this file.
    pub fn process(&self, number: u32) -> PathBuf {
        self.0.join(format!("process-{number}"))
    }
}
