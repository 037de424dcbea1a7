//! Finds the tests that ROCm does not run, and follows them through history.
//!
//! [`Sources`] holds what is known of each file, and takes changes. A [`Snapshot`] of it says which tests are off, a
//! [`Ledger`] says where and why, and two snapshots give [`Changes`]. All of it runs on rayon's current pool, whose
//! threads need [`rocready_scan::WORKER_STACK_BYTES`] of stack.

mod areas;
mod catalogue;
mod changes;
mod disabled;
mod history;
mod jobs;
mod ledger;
mod notes;
mod places;
mod runs;
mod snapshot;
mod sources;
mod verdict;

use std::collections::BTreeSet;

use rocready_scan::{Target, Tree};

pub use areas::{Areas, Pattern, Waiver};
pub use changes::Changes;
pub use disabled::Disabled;
pub use history::{Age, History, Stage};
pub use ledger::{Ledger, Share, Site, Tag, Workaround};
pub use rocready_syntax::suite::Kind;
pub use runs::{Fate, Gap, Runs};
pub use snapshot::{Counts, Snapshot};
pub use sources::Sources;
pub use verdict::Bucket;

#[derive(Clone, Default)]
pub struct Options {
    /// The GPUs whose losses are counted, all under one release. At least one.
    pub targets: Vec<Target>,
    pub areas: Areas,
    pub waivers: Vec<Waiver>,
}

/// Tests by name: `path::Class::name` or `path::name`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Tests {
    pub all: BTreeSet<String>,
    /// Those that ROCm loses, whole or in part, and CUDA keeps.
    pub off: BTreeSet<String>,
}

/// The tests of a folder or a revision, in the files for which `wanted` holds. Other files are read only for what they
/// define.
pub fn tests_of(tree: &dyn Tree, targets: &[Target], wanted: &(dyn Fn(&str) -> bool + Sync)) -> Tests {
    let options = Options { targets: targets.to_vec(), ..Options::default() };
    let mut sources = Sources::new(&options, tree.name());
    sources.load(tree);
    let snapshot = sources.snapshot(None);
    let is_wanted = |test: &String| wanted(test.split("::").next().unwrap_or(test));
    let off: BTreeSet<String> = snapshot.debt().cloned().filter(is_wanted).collect();
    Tests { all: snapshot.tests().filter(is_wanted).chain(off.iter().cloned()).collect(), off }
}
