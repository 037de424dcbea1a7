//! What the mock's pytest plugin says of a run.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use serde::Deserialize;

/// The variable that names the file, to which each run of pytest adds a line.
pub const VARIABLE: &str = "ROCREADY_SUMMARY";

#[derive(Default, Deserialize)]
pub struct Summary {
    /// By their plain names, as the sources define them.
    pub kernels_not_run: BTreeSet<String>,
    pub tests_skipped: BTreeSet<String>,
    pub refused: BTreeSet<String>,
}

impl Summary {
    pub fn read(file: &Path) -> Self {
        let lines = fs::read_to_string(file).unwrap_or_default();
        let each = lines.lines().filter_map(|line| serde_json::from_str::<Self>(line).ok());
        // The list of launches grows through the whole command, so the last line knows them all.
        each.reduce(|mut earlier, later| {
            earlier.tests_skipped.extend(later.tests_skipped);
            Self { tests_skipped: earlier.tests_skipped, ..later }
        })
        .unwrap_or_default()
    }
}

/// Whether a kernel's name as C++ spells it, with its scope and parameters, is of this plain name.
pub fn is_named(kernel: &str, plain: &str) -> bool {
    let kernel = kernel.replace("(anonymous namespace)", "");
    kernel.split(['<', '(']).next().and_then(|head| head.rsplit([' ', ':']).next()) == Some(plain)
}
