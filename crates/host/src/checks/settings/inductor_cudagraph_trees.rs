//! Are graphs pooled in trees? That is stock, and does nothing until graphs are on.

use crate::checks::prelude::*;

pub const ID: &str = "inductor-cudagraph-trees";

pub fn judge(machine: &Machine) -> Option<Answer> {
    let found = setting::find(machine, setting::CUDAGRAPH_TREES)?;
    let has_graphs = setting::find(machine, setting::CUDAGRAPHS).is_some_and(|graphs| graphs.value() == true);
    Some(match () {
        () if !found.is_stock() => {
            found.changed(info, "With graphs on, each has a memory pool of its own, which takes more memory.")
        }
        () if has_graphs => found.stock().because("It has effect, since triton.cudagraphs is on"),
        () => found.stock().because("It has no effect while triton.cudagraphs is off"),
    })
}
