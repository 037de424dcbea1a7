//! Names the cause of a failed run, from its log or from a table of runs.
//!
//! [`log::scan`] streams a log past the signatures of the [`catalog`], and [`diagnose`] ranks the causes of what it
//! found. [`runs`] looks for the factors that failed runs share.

pub mod catalog;
mod diagnosis;
pub mod log;
mod machine;
pub mod runs;

pub use diagnosis::{Diagnosis, Evidence, Likelihood, Suspect, diagnose};
pub use machine::{Condition, Observation};
pub use rocready_core::Problem;
