//! Does rocBLAS have kernel files for this GPU?

use crate::checks::prelude::*;

pub const ID: &str = "rocblas-kernels";

pub fn judge(machine: &Machine) -> Option<Answer> {
    let copies = blas::copies(machine, |libraries| &libraries.rocblas);
    let gap = match blas::gap(machine, "rocBLAS", &copies) {
        Ok(gap) => gap,
        Err(answer) => return answer,
    };
    let answer = alarm(gap.is_first && gap.lacking == machine.targets(), gap.message.clone());
    Some(answer.evidence(gap.evidence.clone()).mend(
        "The first matrix product ends the process: `rocBLAS error: Cannot read TensileLibrary.dat ... for GPU arch`.",
        gap.steps(machine, "ROCBLAS_TENSILE_LIBPATH"),
    ))
}
