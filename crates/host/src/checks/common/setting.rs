//! One of PyTorch's settings: its value, whether that is stock, and how to get back.

use serde_json::Value;

use crate::Snapshot;
use crate::checks::prelude::*;
use crate::fix::literal;
use crate::snapshot::{Origin, Setting};

#[derive(Clone, Copy)]
pub struct Knob {
    pub name: &'static str,
    pub variable: Option<&'static str>,
}

const fn knob(name: &'static str, variable: &'static str) -> Knob {
    Knob { name, variable: Some(variable) }
}

const fn without_variable(name: &'static str) -> Knob {
    Knob { name, variable: None }
}

pub const MAX_AUTOTUNE: Knob = knob("torch._inductor.config.max_autotune", "TORCHINDUCTOR_MAX_AUTOTUNE");
pub const MAX_AUTOTUNE_GEMM: Knob = knob("torch._inductor.config.max_autotune_gemm", "TORCHINDUCTOR_MAX_AUTOTUNE_GEMM");
pub const MAX_AUTOTUNE_POINTWISE: Knob =
    knob("torch._inductor.config.max_autotune_pointwise", "TORCHINDUCTOR_MAX_AUTOTUNE_POINTWISE");
pub const COORDINATE_DESCENT: Knob =
    knob("torch._inductor.config.coordinate_descent_tuning", "TORCHINDUCTOR_COORDINATE_DESCENT_TUNING");
pub const GEMM_BACKENDS: Knob =
    knob("torch._inductor.config.max_autotune_gemm_backends", "TORCHINDUCTOR_MAX_AUTOTUNE_GEMM_BACKENDS");
pub const CUDAGRAPHS: Knob = knob("torch._inductor.config.triton.cudagraphs", "TORCHINDUCTOR_CUDAGRAPHS");
pub const CUDAGRAPH_TREES: Knob = without_variable("torch._inductor.config.triton.cudagraph_trees");
pub const MEMORY_PLANNING: Knob = knob("torch._inductor.config.memory_planning", "TORCHINDUCTOR_MEMORY_PLANNING");
pub const SUPPRESS_ERRORS: Knob = knob("torch._dynamo.config.suppress_errors", "TORCHDYNAMO_SUPPRESS_ERRORS");
pub const CUDNN_BENCHMARK: Knob = without_variable("torch.backends.cudnn.benchmark");
pub const CUDNN_TF32: Knob = without_variable("torch.backends.cudnn.allow_tf32");
pub const MATMUL_TF32: Knob = knob("torch.backends.cuda.matmul.allow_tf32", "TORCH_ALLOW_TF32_CUBLAS_OVERRIDE");

/// Those that only `1` in a `TORCHINDUCTOR_` variable turns on.
pub const SWITCHES: [Knob; 6] =
    [MAX_AUTOTUNE, MAX_AUTOTUNE_GEMM, MAX_AUTOTUNE_POINTWISE, COORDINATE_DESCENT, CUDAGRAPHS, MEMORY_PLANNING];

/// By the name that the snapshot's PyTorch prefers. The older one works in every release.
pub fn recompile_limit(snapshot: &Snapshot) -> Knob {
    let newer = "torch._dynamo.config.recompile_limit";
    let has_newer = snapshot.python.as_ref().is_some_and(|python| python.settings.contains_key(newer));
    without_variable(if has_newer { newer } else { "torch._dynamo.config.cache_size_limit" })
}

pub struct Found {
    knob: Knob,
    pub setting: Setting,
    /// Where its value comes from, in words.
    source: String,
}

/// As PyTorch gave it. Where no PyTorch was read, a variable that would turn it on still tells.
pub fn find(machine: &Machine, knob: Knob) -> Option<Found> {
    let setting = match machine.python.as_ref().filter(|python| !python.settings.is_empty()) {
        Some(python) => python.settings.get(knob.name)?.clone(),
        None => {
            let name =
                knob.variable.filter(|name| machine.variable(name) == Some("1") && knob.name != GEMM_BACKENDS.name)?;
            Setting {
                value: true.into(),
                stock: false.into(),
                origin: Some(Origin::Variable { name: name.to_owned() }),
            }
        }
    };
    let source = match &setting.origin {
        Some(Origin::Variable { name }) => format!("Set by the variable {}", assignment(machine, name)),
        Some(Origin::Customize { path, line, through } | Origin::Pth { path, line, through }) => {
            let importer = through.as_ref().map(|file| format!(", which {file} imports")).unwrap_or_default();
            format!("Set as Python starts, by {}{importer}", place(path, *line))
        }
        Some(Origin::EditedConfig { path, line }) => {
            format!("PyTorch's own file was edited after it was installed: {}", place(path, *line))
        }
        Some(Origin::Build { path, line }) => {
            format!("This build of PyTorch has another default, or was edited: {}", place(path, *line))
        }
        None => "The search for what sets it did not finish".to_owned(),
        Some(Origin::Unknown) => "No variable, start-up file or file of PyTorch's was found that sets it".to_owned(),
    };
    Some(Found { knob, setting, source })
}

/// The check of a setting that is off in PyTorch's releases, and does harm when it is on for every program.
pub fn switch(machine: &Machine, knob: Knob, consequence: &str) -> Option<Answer> {
    let found = find(machine, knob)?;
    Some(if found.is_stock() { found.stock() } else { found.changed(warning, consequence) })
}

fn place(path: &str, line: Option<u32>) -> String {
    line.map_or(path.to_owned(), |line| format!("{path}:{line}"))
}

impl Found {
    pub fn value(&self) -> &Value {
        &self.setting.value
    }

    pub fn is_stock(&self) -> bool {
        self.setting.value == self.setting.stock
    }

    pub fn stated(&self) -> String {
        let short = self
            .knob
            .name
            .split_once(".config.")
            .or(self.knob.name.split_once(".backends."))
            .map_or("", |(_, short)| short);
        let stock = if self.is_stock() {
            "as in stock PyTorch".to_owned()
        } else {
            format!("where stock PyTorch has {}", literal(&self.setting.stock))
        };
        format!("{short} is {}, {stock}", literal(self.value()))
    }

    pub fn stock(&self) -> Answer {
        ok(self.stated())
    }

    /// No variable undoes an assignment, so only a variable's doing can be undone in a shell.
    pub fn changed(&self, severity: fn(String) -> Answer, consequence: &str) -> Answer {
        let undoing = match &self.setting.origin {
            Some(Origin::Variable { name }) => unset(name),
            Some(
                Origin::Customize { path, line, .. }
                | Origin::Pth { path, line, .. }
                | Origin::EditedConfig { path, line },
            ) => note(format!("Undo {}, or start the program with:", place(path, *line))),
            _ => note("Start the program with:"),
        };
        let assignment = Step::Assign(self.knob.name, self.setting.stock.clone());
        severity(self.stated()).because(&self.source).mend(consequence, [undoing, assignment])
    }
}
