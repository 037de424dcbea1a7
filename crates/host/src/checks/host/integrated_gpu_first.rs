//! Is device 0 the processor's small GPU, though there is a real one?

use crate::checks::prelude::*;

pub const ID: &str = "integrated-gpu-first";

pub fn judge(machine: &Machine) -> Option<Answer> {
    let discrete: Vec<_> = machine.visible.iter().copied().filter(|gpu| !gpu.integrated).collect();
    let integrated = machine.visible.iter().find(|gpu| gpu.integrated)?;
    let first_discrete = discrete.first()?;
    let (answer, consequence) = if machine.visible[0].integrated {
        (
            warning("The integrated GPU comes before the discrete one"),
            "Programs use device 0: they run slowly, run out of memory, or crash for want of code for it.",
        )
    } else {
        (
            info("An integrated GPU is visible after the discrete one"),
            "A program that uses every GPU gives it work too, and may crash.",
        )
    };
    let evidence = [
        format!("{} is integrated", machine.label(integrated)),
        format!("{} is discrete", machine.label(first_discrete)),
    ];
    Some(answer.evidence(evidence).mend(consequence, [show_only(machine, &discrete)]))
}
