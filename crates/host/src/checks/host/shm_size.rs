//! Is /dev/shm large enough for data loaders and RCCL? Docker's is 64 MiB unless it is told otherwise.

use crate::checks::prelude::*;

pub const ID: &str = "shm-size";
const ENOUGH_BYTES: u64 = 1 << 30;

pub fn judge(machine: &Machine) -> Option<Answer> {
    let Some(bytes) = machine.system.shm_bytes else {
        return machine.has_gpu().then(|| unknown("The size of /dev/shm is not known"));
    };
    let message = format!("/dev/shm holds {}", size(bytes));
    if bytes >= ENOUGH_BYTES {
        return Some(ok(message));
    }
    let answer = if machine.has_gpu() { warning(message) } else { info(message) };
    let steps = match machine.system.container.as_deref() {
        Some("kubernetes") => vec![note("Mount an emptyDir with `medium: Memory` at /dev/shm.")],
        Some(_) => vec![note("Start the container with --shm-size=16g or --ipc=host.")],
        None => vec![
            run("sudo mount -o remount,size=16G /dev/shm"),
            note("In a container, start it with --shm-size=16g or --ipc=host."),
        ],
    };
    Some(
        answer
            .because(format!("Less than {} is too little for a few batches", size(ENOUGH_BYTES)))
            .mend("DataLoader workers die with `Bus error`, and RCCL cannot create its shared memory segments.", steps),
    )
}
