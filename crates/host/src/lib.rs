//! Takes a snapshot of a machine, and judges it.
//!
//! A [`Snapshot`] is plain data. [`judge`] and [`Snapshot::facts`] look at nothing else, so a saved snapshot gives the
//! same answers on any machine.

mod check;
mod checks;
mod facts;
pub mod snapshot;

pub use check::{Check, Severity};
pub use checks::judge;
pub use snapshot::{Snapshot, SnapshotError};
