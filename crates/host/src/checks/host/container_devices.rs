//! Are GPUs hidden from this container or job? KFD refuses to describe those that the device cgroup denies.

use crate::checks::prelude::*;

pub const ID: &str = "container-devices";

pub fn judge(machine: &Machine) -> Option<Answer> {
    let hidden = &machine.driver.hidden_nodes;
    if hidden.is_empty() {
        let container = machine.system.container.as_ref().filter(|_| !machine.gpus.is_empty())?;
        return Some(ok(format!("No device cgroup hides a GPU from this {container} container")));
    }
    let answer = if machine.gpus.is_empty() {
        critical("Every AMD GPU is hidden from this container or job")
    } else {
        info(format!(
            "This container or job has {} of the machine's {}",
            machine.gpus.len(),
            count(machine.gpus.len() + hidden.len(), "GPU")
        ))
    };
    Some(answer.because(format!("Reading these KFD nodes gives EPERM: {}", joined(hidden))).mend(
        "ROCm does not list the hidden GPUs, and numbers the others from 0.",
        [
            note("Docker, Podman: --device=/dev/kfd --device=/dev/dri"),
            note("Kubernetes: a limit of amd.com/gpu in the pod's resources"),
            note("Slurm: --gpus=N"),
        ],
    ))
}
