//! Does every compiled function get captured as a graph?

use crate::checks::prelude::*;

pub const ID: &str = "inductor-cudagraphs";

pub fn judge(machine: &Machine) -> Option<Answer> {
    setting::switch(
        machine,
        setting::CUDAGRAPHS,
        "Every compiled function is captured as a HIP graph, asked for or not. That holds more memory, \
         overwrites the outputs of earlier calls, and fails where a library starts up during capture.",
    )
}
