//! Finds the tests that ROCm does not run, and follows them through history.
//!
//! [`Sources`] holds what is known of each file, and takes changes. A [`Snapshot`] of it says which tests are off, a
//! [`Ledger`] says where and why, and two snapshots give [`Changes`]. All of it runs on rayon's current pool, whose
//! threads need [`rocready_scan::WORKER_STACK_BYTES`] of stack.

mod areas;
mod blame;
mod catalogue;
mod changes;
mod disabled;
mod history;
mod jobs;
mod ledger;
mod notes;
mod places;
mod runs;
mod shares;
mod snapshot;
mod sources;
mod tracker;
mod verdict;

use rocready_scan::Target;

pub use areas::{Areas, Pattern, Waiver};
pub use changes::Changes;
pub use disabled::Disabled;
pub use history::{Age, History, Stage};
pub use ledger::{Ledger, Site, Tag, Workaround};
pub use rocready_syntax::suite::Kind;
pub use runs::{Fate, Gap, Runs};
pub use shares::Share;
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
