//! May this user use the render nodes?

use crate::checks::prelude::*;

pub const ID: &str = "render-permission";

pub fn judge(machine: &Machine) -> Option<Answer> {
    let with = |access| {
        machine.gpus.iter().map(|gpu| &gpu.render_node).filter(|node| node.access == access).collect::<Vec<_>>()
    };
    let denied = with(Access::Denied);
    let Some(first) = denied.first() else {
        return (!with(Access::Granted).is_empty()).then(|| ok("This user may use the render nodes"));
    };
    let answer = critical(format!("This user may not use {}", count(denied.len(), "render node")));
    Some(answer.evidence(denied.iter().map(|node| permissions::described(node))).mend(
        "One render node that it may not open keeps the ROCm runtime from starting, for every GPU.",
        permissions::granting(machine, first),
    ))
}
