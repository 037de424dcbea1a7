//! Are kernel arguments kept in the GPU's memory? That shortens launches, and is the default since ROCm 6.2.

use crate::checks::prelude::*;

pub const ID: &str = "dev-kernarg";
const NAME: &str = "HIP_FORCE_DEV_KERNARG";

pub fn judge(machine: &Machine) -> Option<Answer> {
    let gains =
        machine.targets().iter().any(|target| target.processor.starts_with("gfx94") || target.processor == "gfx950");
    let consequence = "Each launch reads its arguments over PCIe, which slows programs with many small kernels.";
    let Some(value) = machine.variable(NAME) else {
        let hip = machine
            .rocm_torch()
            .and_then(|torch| torch.hip.as_deref())
            .or_else(|| machine.rocm.installs.first()?.hip_version.as_deref());
        let is_old = hip.and_then(|hip| Version::parse(&series(hip))).is_some_and(|hip| hip < Version::new(6, 2));
        return Some(if gains && is_old {
            info(format!("{NAME} is not set, and off in this ROCm")).mend(consequence, [export(NAME, "1")])
        } else {
            not_set(NAME)
        });
    };
    let answer = match () {
        () if value == "true" || is_nonzero(value) => ok("Kernel arguments are kept in the GPU's memory"),
        () if gains => warning("Kernel arguments are kept in system memory"),
        () => info("Kernel arguments are kept in system memory"),
    };
    Some(answer.because(assignment(machine, NAME)).mend(consequence, [export(NAME, "1")]))
}
