//! Is there a render node for each GPU? ROCm passes over a GPU without one.

use crate::checks::prelude::*;

pub const ID: &str = "render-nodes";

pub fn judge(machine: &Machine) -> Option<Answer> {
    let lacking: Vec<_> =
        machine.gpus.iter().filter(|gpu| matches!(gpu.render_node.access, Access::Missing | Access::Blocked)).collect();
    if machine.gpus.first()?.render_node.access == Access::Unknown {
        return Some(
            unknown("It is not known whether the GPUs' render nodes are there").because("There is no dev/dri"),
        );
    }
    if lacking.is_empty() {
        return Some(ok("Each GPU has its render node"));
    }
    let evidence = lacking.iter().map(|gpu| {
        let state =
            if gpu.render_node.access == Access::Missing { "is missing" } else { "is denied by a device cgroup" };
        format!("{} {state}, for {}", gpu.render_node.path, machine.label(gpu))
    });
    let message =
        format!("{} of {} cannot be reached through /dev/dri", lacking.len(), count(machine.gpus.len(), "GPU"));
    // Giving a container some of the GPUs is the usual way to share a machine.
    let is_shared = machine.system.container.is_some() && !machine.numbered.is_empty();
    let answer = if is_shared { info(message) } else { alarm(machine.numbered.is_empty(), message) };
    let on_host =
        machine.system.container.is_none().then(|| run("sudo udevadm trigger --action=add --subsystem-match=drm"));
    Some(
        answer.evidence(evidence).mend(
            "ROCm does not list those GPUs, and numbers the others from 0.",
            on_host
                .into_iter()
                .chain([note("Start a container with --device=/dev/dri, or with a --device for each render node.")]),
        ),
    )
}
