//! Is the search for block sizes on?

use crate::checks::prelude::*;

pub const ID: &str = "inductor-coordinate-descent";

pub fn judge(machine: &Machine) -> Option<Answer> {
    setting::switch(
        machine,
        setting::COORDINATE_DESCENT,
        "Each Triton kernel is compiled again and again in a search for block sizes, so the first step is much slower.",
    )
}
