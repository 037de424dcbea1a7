//! Is this GPU on the list that PyTorch was compiled for?

use crate::checks::prelude::*;

pub const ID: &str = "torch-arch";

pub fn judge(machine: &Machine) -> Option<Answer> {
    let torch = machine.rocm_torch()?;
    let list = format!("PyTorch is built for {}", joined(&torch.targets));
    let (targets, lacking) = (machine.targets(), machine.not_covered_by(&torch.targets));
    Some(match () {
        () if torch.targets.is_empty() => unknown("PyTorch does not say which GPUs it is built for"),
        () if targets.is_empty() => info(list),
        () if lacking.is_empty() => ok(format!("PyTorch has code for {}", processors(&targets))).because(list),
        () => {
            let steps = [note("Take a build that lists this GPU, such as the newest:"), install_newest_torch(machine)];
            alarm(lacking == targets, format!("PyTorch has no code for {}", processors(&lacking))).because(list).mend(
                "The first kernel fails with `invalid device function` or `no kernel image is available`, or crashes.",
                steps.into_iter().chain(borrow_code(machine, &torch.targets)),
            )
        }
    })
}
