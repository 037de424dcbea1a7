//! Are failures of torch.compile hidden?

use crate::checks::prelude::*;

pub const ID: &str = "dynamo-suppress-errors";

pub fn judge(machine: &Machine) -> Option<Answer> {
    setting::switch(
        machine,
        setting::SUPPRESS_ERRORS,
        "A function that fails to compile runs in eager mode instead, so a broken Triton or compiler shows \
         only as lost speed.",
    )
}
