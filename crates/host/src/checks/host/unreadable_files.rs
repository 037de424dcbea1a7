//! Could the driver's files all be read? In a copy, some may be cut short.

use crate::checks::prelude::*;

pub const ID: &str = "unreadable-files";

pub fn judge(machine: &Machine) -> Option<Answer> {
    machine.problems.first()?;
    let evidence = machine.problems.iter().map(|problem| format!("{}: {}", problem.path, problem.message));
    Some(
        unknown(format!("{} could not be read, so GPUs may be missing here", count(machine.problems.len(), "file")))
            .evidence(evidence),
    )
}
