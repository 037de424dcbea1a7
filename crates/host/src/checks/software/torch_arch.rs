//! Is this GPU on the list that PyTorch was compiled for?

use crate::checks::prelude::*;

pub const ID: &str = "torch-arch";
const DEVICE_WHEEL: &str = "amd-torch-device-";

pub fn judge(machine: &Machine) -> Option<Answer> {
    let torch = machine.rocm_torch()?;
    let list = format!("PyTorch is built for {}", joined(&torch.targets));
    let (targets, lacking) = (machine.targets(), machine.not_covered_by(&torch.targets));
    // AMD's own wheels list every GPU, but each GPU's code comes only with its `device-*` extra.
    let names = machine.python.iter().flat_map(|python| python.packages.keys());
    let device_wheels: Vec<&String> = names.filter(|name| name.starts_with(DEVICE_WHEEL)).collect();
    let is_split =
        !device_wheels.is_empty() && wheels::own_wheels(&torch.version).is_some_and(|it| it.has_device_extras());
    let is_uninstalled =
        |gpu: &&Target| is_split && machine.package(&format!("{DEVICE_WHEEL}{}", gpu.processor)).is_none();
    let uninstalled: Vec<Target> = targets.iter().filter(is_uninstalled).cloned().collect();
    Some(match () {
        () if torch.targets.is_empty() => unknown("PyTorch does not say which GPUs it is built for"),
        () if targets.is_empty() => info(list),
        () if lacking.is_empty() && !uninstalled.is_empty() => {
            let message = format!("PyTorch's code for {} is not installed", processors(&uninstalled));
            alarm(uninstalled == targets, message)
                .because(format!("It is a wheel of its own, and these are there: {}", joined(device_wheels)))
                .mend("The first kernel fails with `hipErrorInvalidKernelFile`.", [reinstall_torch(machine)])
        }
        () if lacking.is_empty() => ok(format!("PyTorch has code for {}", processors(&targets))).because(list),
        () => {
            let steps = [note("Take a build that has code for this GPU."), install_newest_torch(machine)];
            alarm(lacking == targets, format!("PyTorch has no code for {}", processors(&lacking))).because(list).mend(
                "The first kernel fails with `invalid device function` or `no kernel image is available`, or crashes.",
                steps.into_iter().chain(borrow_code(machine, &torch.targets)),
            )
        }
    })
}
