//! Can PyTorch be imported, and its settings read?

use crate::checks::prelude::*;

pub const ID: &str = "torch-import";

pub fn judge(machine: &Machine) -> Option<Answer> {
    let python = machine.python.as_ref().filter(|python| python.version.is_some())?;
    if let Some(probe) = machine.probe(step::SETTINGS).filter(|_| python.settings.is_empty()) {
        let answer = tried(probe, "Importing PyTorch's compiler", Severity::Warning);
        return Some(answer.mend(
            "torch.compile cannot be used, and its settings are not known.",
            [trace(python, "torch._inductor.config")],
        ));
    }
    let Some(probe) = machine.probe(step::IMPORT) else {
        return Some(match python.torch {
            Some(_) => ok("PyTorch can be imported"),
            None => info(format!("{} has no PyTorch; name another interpreter with --python", python.executable)),
        });
    };
    let steps = match &probe.detail {
        error if error.contains("executable stack") => {
            vec![
                note("glibc 2.41 refuses the libraries in older wheels. Take a newer one:"),
                install_newest_torch(machine),
            ]
        }
        error if error.contains("GLIBCXX_") => {
            vec![
                note("An old libstdc++ is loaded first. In a conda environment:"),
                run("conda install -c conda-forge libstdcxx-ng"),
            ]
        }
        error if error.contains("undefined symbol") || error.contains("cannot open shared object") => {
            vec![
                note("A library is missing, or comes from another release. Try without LD_LIBRARY_PATH, or:"),
                install_newest_torch(machine),
            ]
        }
        _ => vec![trace(python, "torch")],
    };
    Some(tried(probe, "`import torch`", Severity::Critical).mend("No PyTorch program starts.", steps))
}

fn trace(python: &crate::snapshot::Python, module: &str) -> Step {
    run(format!("{} -X faulthandler -X importtime -c 'import {module}'", quoted(&python.executable)))
}
