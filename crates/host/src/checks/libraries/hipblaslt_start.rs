//! Does hipBLASLt start, and give the right answer? In some images it reports HIPBLAS_STATUS_NOT_INITIALIZED.

use crate::checks::prelude::*;

pub const ID: &str = "hipblaslt-start";

pub fn judge(machine: &Machine) -> Option<Answer> {
    let probe = machine.probe(step::HIPBLASLT)?;
    if probe.outcome == Outcome::Skipped {
        return Some(info(format!("hipBLASLt was not tried: {}", probe.detail)));
    }
    let is_avoided = machine.variable("TORCH_BLAS_PREFER_HIPBLASLT") == Some("0");
    let severity = if is_avoided { Severity::Info } else { Severity::Critical };
    Some(tried(probe, "A matrix product through hipBLASLt", severity).mend(
    "Linear layers and FP8 products fail wherever PyTorch picks hipBLASLt, which on Instinct GPUs is its first choice.",
    blas::avoid_hipblaslt(),
))
}
