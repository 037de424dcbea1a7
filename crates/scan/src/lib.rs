//! Judges a tree of files: rules, reach and the score. Does no I/O of its own; a [`Tree`] hands it the files.

mod binaries;
mod build;
mod compare;
pub mod context;
pub mod cpp;
mod effort;
mod features;
mod finding;
mod fix;
mod gaps;
pub mod hit;
mod identity;
mod ignores;
mod installed;
mod locate;
mod location;
pub mod native;
mod plan;
mod python;
mod rescans;
mod result;
mod rule;
mod score;
mod shape;
mod status;
mod target;
mod tree;

pub use binaries::wheel::metadata_file;
pub use binaries::{Binary, Environment, Evidence, Installed, scan_with};
pub use compare::{Comparison, Earlier, Fault, Grade};
pub use cpp::predefined_on;
pub use effort::Effort;
pub use features::{Feature, FeatureKind, Unavailable};
pub use finding::{Finding, ModelAdvice, Snippet};
pub use fix::{Fix, Style};
pub use gaps::{Gap, GapKind, may_hold_gpu_code};
pub use identity::Identity;
pub use plan::Cause;
pub use python::{Layout, is_package_file, module_path};
pub use rescans::Rescans;
pub use result::{Counts, FileCounts, Scan};
pub use rocready_core::Problem;
pub use rule::{Example, Rule, rules};
pub use status::Status;
pub use target::Target;
pub use tree::{MemoryTree, Skipped, Tree};

use build::ParsedBuilds;
use context::Context;
use native::NativeCode;

/// The stack that each worker thread needs for the deepest nesting that the readers take.
pub const WORKER_STACK_BYTES: usize = 64 << 20;

#[derive(Clone)]
pub struct Options {
    /// At least one.
    pub targets: Vec<Target>,
    /// Findings of these rules are counted as ignored.
    pub ignored_rules: Vec<&'static Rule>,
    /// Whether `rocready: ignore` comments count. A tree that must not grade itself turns this off.
    pub honour_ignore_comments: bool,
    pub fixer: &'static dyn cpp::fixer::Fixer,
}

/// Scans `tree` on rayon's current pool, whose threads need [`WORKER_STACK_BYTES`] of stack.
pub fn scan(tree: &dyn Tree, options: &Options) -> Scan {
    check(Context::new(tree, options, None, &ParsedBuilds::default()))
}

/// As [`scan`], for one file of `tree` with all that it imports, includes or builds. Paths in the result are relative to
/// the folder of that file.
pub fn scan_file(tree: &dyn Tree, file: &str, options: &Options) -> Scan {
    check(Context::new(tree, options, None, &ParsedBuilds::default()).starting_at(file))
}

fn check(context: Context) -> Scan {
    let kernels = cpp::check(&context, &check_python_and_builds(&context));
    Scan::new(context, kernels)
}

fn check_python_and_builds(context: &Context) -> NativeCode {
    let (mut native, of_builds) = rayon::join(|| python::check(context), || build::check(context));
    gaps::languages::check(context);
    native.claims.extend(of_builds.claims);
    native.definitions.extend(of_builds.definitions);
    native
}
