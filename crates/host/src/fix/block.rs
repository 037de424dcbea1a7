//! All the fixes that apply, as one block.

use serde_json::Value;

use super::{Language, Step, export, note, unset};
use crate::checks::setting;
use crate::{Check, Snapshot};

/// Only variables and settings are changed: a command that changes the machine is left as a comment.
/// `conservative` adds the profile that trades speed for compiling that ends.
pub fn block(snapshot: &Snapshot, checks: &[Check], language: Language, conservative: bool) -> String {
    let alarms = checks.iter().filter(|check| check.severity.is_alarm());
    let steps = |check: &Check| match (language, &check.steps[..]) {
        // Unsetting the variable is all that a shell needs to do.
        (Language::Shell, [unsetting @ Step::Unset(_), Step::Assign(..)]) => vec![unsetting.clone()],
        (_, steps) => steps.to_vec(),
    };
    let mut sections: Vec<_> = alarms.map(|check| (format!("{}: {}", check.id, check.message), steps(check))).collect();
    if conservative {
        sections.push(("The conservative ROCm profile".to_owned(), profile(snapshot, language)));
    }
    if sections.is_empty() {
        return "# rocready doctor found nothing to fix.\n".to_owned();
    }
    match language {
        Language::Shell => shell(&sections),
        Language::Python => python(&sections),
    }
}

fn shell(sections: &[(String, Vec<Step>)]) -> String {
    let mut lines =
        vec!["# From rocready doctor. It changes only this shell's variables; the rest is for you to run.".to_owned()];
    for (title, steps) in sections {
        lines.extend([String::new(), note(title).shell()]);
        let commented =
            |step: &Step| if matches!(step, Step::Run(_)) { format!("#   {}", step.shell()) } else { step.shell() };
        lines.extend(steps.iter().map(commented));
    }
    lines.join("\n") + "\n"
}

fn python(sections: &[(String, Vec<Step>)]) -> String {
    let all = || sections.iter().flat_map(|(_, steps)| steps);
    let is_variable = |step: &&Step| matches!(step, Step::Export(..) | Step::Unset(_));
    let mut lines =
        vec!["# From rocready doctor. Put it at the top of the program, before anything imports torch.".to_owned()];
    if all().any(|step| is_variable(&step)) {
        lines.extend(["import os".to_owned(), String::new()]);
    }
    // Variables are read as torch is imported, so they come before the imports, and assignments after them.
    let assigns = |steps: &[Step]| steps.iter().any(|step| matches!(step, Step::Assign(..)));
    for (title, steps) in sections {
        if assigns(steps) {
            lines.extend(steps.iter().filter(is_variable).map(Step::python));
        } else {
            lines.push(note(title).python());
            lines.extend(steps.iter().map(Step::python));
        }
    }
    let imports: std::collections::BTreeSet<_> = all().filter_map(Step::import).collect();
    lines.extend((!imports.is_empty()).then(String::new).into_iter().chain(imports));
    for (title, steps) in sections.iter().filter(|(_, steps)| assigns(steps)) {
        lines.extend([String::new(), note(title).python()]);
        lines.extend(steps.iter().filter(|step| !is_variable(step)).map(Step::python));
    }
    lines.join("\n") + "\n"
}

/// A setting that the snapshot's PyTorch lacks is left out, since assigning to it is an error.
fn profile(snapshot: &Snapshot, language: Language) -> Vec<Step> {
    let known = snapshot.python.as_ref().map(|python| &python.settings).filter(|settings| !settings.is_empty());
    let off = [
        setting::MAX_AUTOTUNE,
        setting::MAX_AUTOTUNE_GEMM,
        setting::MAX_AUTOTUNE_POINTWISE,
        setting::CUDAGRAPHS,
        setting::CUDAGRAPH_TREES,
        setting::MEMORY_PLANNING,
    ];
    let others = [(setting::GEMM_BACKENDS, "ATEN".into()), (setting::recompile_limit(snapshot), 128.into())];
    let wanted = off.map(|knob| (knob, Value::from(false))).into_iter().chain(others);
    let wanted = wanted.filter(|(knob, _)| known.is_none_or(|known| known.contains_key(knob.name)));
    let step = |(knob, value): (setting::Knob, Value)| match (language, knob.variable, value.as_str()) {
        (Language::Shell, Some(variable), Some(text)) => export(variable, text),
        (Language::Shell, Some(variable), None) => unset(variable),
        _ => Step::Assign(knob.name, value),
    };
    wanted.map(step).collect()
}
