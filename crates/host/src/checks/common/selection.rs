//! Judges one of the variables that choose GPUs.

use crate::checks::prelude::*;
use crate::visibility::Selection;

/// `offered` is what the variable chooses from.
pub fn judged(machine: &Machine, name: &str, offered: &[&Gpu], selection: &Selection) -> Answer {
    let is_empty = machine.variable(name) == Some("");
    let chosen = format!("{name} leaves {} of {}", selection.gpus.len(), count(offered.len(), "GPU"));
    let answer = match &selection.bad_entry {
        _ if offered.is_empty() => info(format!("{name} is set")),
        _ if is_empty => alarm(name == ROCR, format!("{name} is set, but empty")).mend(
            if name == ROCR {
                "That hides every GPU."
            } else {
                "PyTorch takes that for no GPU at all, and some HIP releases for every GPU."
            },
            [unset(name)],
        ),
        None => ok(chosen).evidence(selection.gpus.iter().map(|gpu| machine.label(gpu))),
        Some(entry) => alarm(selection.gpus.is_empty(), chosen)
            .because(format!(
                "The runtime stops reading at {entry:?}; it takes a number from 0 to {}, or a GPU's UUID",
                offered.len() - 1
            ))
            .mend(
                if selection.gpus.is_empty() {
                    "Programs fail with `No HIP GPUs are available`."
                } else {
                    "That entry and all after it are dropped without a word."
                },
                [keeping(name, offered, &selection.gpus)],
            ),
    };
    answer.because(assignment(machine, name))
}

fn keeping(name: &str, offered: &[&Gpu], kept: &[&Gpu]) -> Step {
    let numbers = kept.iter().filter_map(|gpu| offered.iter().position(|other| other.node == gpu.node));
    if kept.is_empty() { unset(name) } else { export(name, joined(numbers).replace(' ', "")) }
}
