//! Decides when the faults of `--fault` strike.

use std::sync::atomic::{AtomicU64, Ordering};

use rocready_machine::{Fault, FaultKind, Machine, Milestone};

use crate::launcher;
use crate::trace::{self, Event};

/// Each fault, and how many occasions it has had.
pub struct Injection(Vec<(Fault, AtomicU64)>);

impl Injection {
    pub fn new(machine: &Machine) -> Self {
        let counted = machine.faults.iter().filter(|fault| !fault.is_built_in());
        Self(counted.map(|fault| (fault.clone(), AtomicU64::new(0))).collect())
    }

    /// Counts an occasion for this kind of fault, and says whether it fails.
    pub fn strikes(&self, kind: &FaultKind) -> bool {
        self.strikes_named(kind.name())
    }

    /// As [`strikes`](Self::strikes), by the name of the fault or the HSA function.
    pub fn strikes_named(&self, name: &str) -> bool {
        self.0.iter().filter(|(fault, _)| fault.kind.name() == name).any(|(fault, occasions)| {
            let occasion = occasions.fetch_add(1, Ordering::Relaxed) + 1;
            let strikes = fault.strikes(occasion);
            if strikes {
                launcher::record(Milestone::Struck(fault.clone()));
                trace::emit(|| Event::new("injected", name).with("occasion", occasion));
            }
            strikes
        })
    }
}
