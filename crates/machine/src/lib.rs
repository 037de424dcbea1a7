//! The machine that `rocready mock` pretends to be, and the folder through which the command and its HSA library
//! talk. Does no I/O.

mod fault;
mod folder;
mod profile;
pub mod topology;
pub mod written;

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

pub use fault::{BadFault, Fault, FaultKind};
pub use folder::{Milestone, RunFolder};
pub use profile::{Facts, Profile};

/// The exit code when the mock itself cannot go on.
pub const CANNOT_GO_ON: u8 = 125;
pub const MAX_GPUS: u32 = 16;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Machine {
    /// The GPU that was asked for. [`Machine::profile`] is the one that programs find.
    pub target: Profile,
    pub count: u32,
    /// Bytes on each GPU, if not the product's.
    pub memory: Option<u64>,
    pub faults: Vec<Fault>,
}

/// What the command tells the library.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Orders {
    pub machine: Machine,
    pub trace: Option<PathBuf>,
    /// Whether the mock's messages go to [`RunFolder::messages`], and not among the program's own.
    pub keeps_messages_apart: bool,
    pub checks_races: bool,
    pub checks_uninitialized: bool,
    /// How many threads may run the blocks of a kernel.
    pub jobs: u16,
}

impl Machine {
    pub fn profile(&self) -> Profile {
        let swapped = self.faults.contains(&Fault { kind: FaultKind::WrongIsa, from: None });
        if swapped { Profile::Gfx1102 } else { self.target }
    }

    pub fn memory(&self) -> u64 {
        self.memory.unwrap_or(self.profile().facts().memory)
    }

    /// Whether the link from this GPU, counted from 0, to the host carries atomic operations.
    pub fn has_pcie_atomics(&self, gpu: u32) -> bool {
        !self.faults.iter().any(|fault| fault.kind == FaultKind::NoPcieAtomics && fault.strikes(u64::from(gpu) + 1))
    }
}

/// The PCI bus, device and function of a GPU, packed as the driver does.
pub fn pci_location(gpu: u32) -> u32 {
    (0x10 + gpu) << 8
}

/// The driver's number for a GPU.
pub fn driver_id(gpu: u32) -> u32 {
    50_000 + gpu
}

pub fn serial_number(gpu: u32) -> u64 {
    u64::from_be_bytes(*b"mock\0\0\0\0") + u64::from(gpu)
}
