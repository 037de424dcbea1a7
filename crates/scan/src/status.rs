//! The verdict on a whole project.

use rocready_core::{Reach, Verdict};

use crate::{Cause, Gap};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    Ready,
    /// Only optional or test code has faults.
    MostlyReady,
    NeedsPorting,
    NotSafe,
    NotReady,
    /// No fault is known in required code, but some of that code was not judged.
    Unknown,
}

impl Status {
    pub(crate) fn of(causes: &[Cause], gaps: &[Gap]) -> Self {
        let required = causes.iter().filter(|cause| cause.reach == Reach::Required);
        match required.map(|cause| cause.verdict).max() {
            Some(Verdict::Blocker) => Self::NotReady,
            Some(Verdict::Risk) => Self::NotSafe,
            Some(Verdict::Mechanical) => Self::NeedsPorting,
            _ if gaps.iter().any(Gap::may_hide_required_code) => Self::Unknown,
            _ if causes.is_empty() => Self::Ready,
            _ => Self::MostlyReady,
        }
    }

    /// The first words of a report.
    pub fn label(self) -> &'static str {
        match self {
            Self::Ready => "Ready",
            Self::MostlyReady => "Mostly ready",
            Self::NeedsPorting => "Needs porting",
            Self::NotSafe => "Not safe yet",
            Self::NotReady => "Not ready",
            Self::Unknown => "Unknown",
        }
    }
}
