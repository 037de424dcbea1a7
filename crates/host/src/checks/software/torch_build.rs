//! Is PyTorch built for ROCm? A plain `pip install torch` gives the CUDA build.

use crate::checks::prelude::*;

pub const ID: &str = "torch-build";

pub fn judge(machine: &Machine) -> Option<Answer> {
    let torch = machine.torch()?;
    let (build, evidence) = match (&torch.hip, &torch.cuda) {
        (Some(hip), _) => {
            return Some(
                ok(format!("PyTorch {} is a ROCm build, with HIP {hip}", torch.version)).because(&torch.folder),
            );
        }
        (None, Some(cuda)) => ("CUDA", format!("torch.version.hip is None, and torch.version.cuda is {cuda}")),
        (None, None) => ("CPU", "torch.version.hip and torch.version.cuda are None".to_owned()),
    };
    let message = format!("PyTorch {} is a {build} build", torch.version);
    // With an NVIDIA GPU too, or only the processor's own, this build may be what was meant.
    let is_meant = torch.cuda.is_some() && machine.pci.iter().any(|device| device.is_nvidia());
    let answer = match () {
        () if is_meant || !machine.has_gpu() => info(message),
        () => alarm(
            machine.gpus.is_empty() || machine.gpus.iter().any(|gpu| !gpu.integrated),
            message + ", on a machine with an AMD GPU",
        ),
    };
    Some(answer.because(evidence).because(&torch.folder).mend(
        "It cannot use an AMD GPU: programs fail for want of a GPU, or run on the CPU without a word.",
        [install_newest_torch(machine)],
    ))
}
