//! The checks, one file each.

use crate::{Check, Severity, Snapshot};

/// Every check that applies to the machine, worst first. An id comes at most once.
pub fn judge(snapshot: &Snapshot) -> Vec<Check> {
    let lacking = snapshot.gpus.iter().filter(|gpu| gpu.pcie_atomics == Some(false));
    let evidence: Vec<_> = lacking.map(|gpu| format!("KFD node {}", gpu.node)).collect();
    let (id, severity, message) = ("pcie-atomics", Severity::Warning, "A GPU has no PCIe atomics".into());
    Vec::from_iter((!evidence.is_empty()).then(|| Check {
        id,
        severity,
        message,
        evidence,
        consequence: None,
        fix: None,
    }))
}
