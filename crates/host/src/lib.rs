//! Takes a snapshot of a machine, and judges it.
//!
//! A [`Snapshot`] is plain data. [`judge`] and [`Snapshot::facts`] look at nothing else, so a saved snapshot gives the
//! same answers on any machine.

pub mod capture;
mod check;
mod checks;
mod facts;
pub mod fix;
mod machine;
pub mod snapshot;
mod visibility;

pub use check::{Area, Check, Severity};
pub use checks::{ids, judge};
pub use snapshot::{Snapshot, SnapshotError};
