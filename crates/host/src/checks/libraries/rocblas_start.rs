//! Does a matrix product through rocBLAS give the right answer?

use crate::checks::prelude::*;

pub const ID: &str = "rocblas-start";

pub fn judge(machine: &Machine) -> Option<Answer> {
    Some(tried(machine.probe(step::ROCBLAS)?, "A matrix product through rocBLAS", Severity::Critical).mend(
        "Linear layers and convolutions fail on the GPU.",
        [
            note("See rocblas-kernels first. If its files are there, the install may be damaged:"),
            reinstall_torch(machine),
        ],
    ))
}
