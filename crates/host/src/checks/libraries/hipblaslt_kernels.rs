//! Does hipBLASLt have kernel files for this GPU?

use crate::checks::prelude::*;

pub const ID: &str = "hipblaslt-kernels";
/// The GPUs on which PyTorch calls it unasked. For the others, releases often have no files, and nothing misses them.
const RELIED_ON: [&str; 6] = ["gfx90a", "gfx942", "gfx950", "gfx1250", "gfx1200", "gfx1201"];

pub fn judge(machine: &Machine) -> Option<Answer> {
    let copies = blas::copies(machine, |libraries| &libraries.hipblaslt);
    let gap = match blas::gap(machine, "hipBLASLt", &copies) {
        Ok(gap) => gap,
        Err(answer) => return answer,
    };
    let is_expected = gap.lacking.iter().any(|target| RELIED_ON.contains(&target.processor.as_str()));
    let answer = if is_expected { warning(gap.message.clone()) } else { info(gap.message.clone()) };
    let steps = if is_expected { gap.steps(machine, "HIPBLASLT_TENSILE_LIBPATH") } else { Vec::new() };
    Some(answer.evidence(gap.evidence.clone()).mend(
        "A program that calls it gets HIPBLAS_STATUS_NOT_INITIALIZED, or `Could not load \
     TensileLibrary_lazy`. rocBLAS can stand in, but not for FP8.",
        steps.into_iter().chain(blas::avoid_hipblaslt()),
    ))
}
