//! Which interpreter was examined?

use crate::checks::prelude::*;

pub const ID: &str = "python";

pub fn judge(machine: &Machine) -> Option<Answer> {
    let Some(python) = &machine.python else {
        return Some(info("No Python was examined; name one with --python to check PyTorch"));
    };
    Some(match (&python.version, machine.probe(step::START)) {
        (Some(version), _) => ok(format!("Python {version}")).because(&python.executable),
        (None, Some(probe)) => tried(probe, "Starting Python", Severity::Warning).because(&python.executable).mend(
            "Nothing is known of PyTorch.",
            [
                note("See whether it starts without sitecustomize and .pth files:"),
                run(format!("{} -S -c 'print(1)'", quoted(&python.executable))),
            ],
        ),
        (None, None) => unknown("Python's version is not known"),
    })
}
