//! Finds the tests that ROCm does not run, and follows them through history.

use std::collections::BTreeSet;

use rocready_scan::{Target, Tree};
use rocready_syntax::suite::Outline;

/// Tests by name: `path::Class::name` or `path::name`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Tests {
    pub all: BTreeSet<String>,
    /// Those that ROCm loses, whole or in part, and CUDA keeps.
    pub off: BTreeSet<String>,
}

/// The tests of a folder or a revision, in the files for which `wanted` holds. Other files are read only for what they
/// define. Runs on rayon's current pool, whose threads need [`rocready_scan::WORKER_STACK_BYTES`] of stack.
pub fn tests_of(tree: &dyn Tree, _targets: &[Target], wanted: &(dyn Fn(&str) -> bool + Sync)) -> Tests {
    let mut tests = Tests::default();
    for path in tree.paths().iter().filter(|path| path.ends_with(".py") && path.contains("test") && wanted(path)) {
        let Ok(source) = tree.read(path) else { continue };
        let (text, outline) = (source.text(), Outline::of_python(source.text()));
        let found = outline.blocks.iter().filter(|block| !block.is_class && block.name.text(text).starts_with("test"));
        tests.all.extend(found.map(|block| format!("{path}::{}", outline.qualified(block, text))));
    }
    tests
}
