//! The answer to one question about a machine.

use crate::fix::{Language, Step};

/// Worst first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Severity {
    /// GPU work fails or hangs.
    Critical,
    /// Some GPU work fails, or is much slower.
    Warning,
    /// The snapshot does not say.
    Unknown,
    Info,
    Ok,
}

impl Severity {
    pub const ALL: [Self; 5] = [Self::Critical, Self::Warning, Self::Unknown, Self::Info, Self::Ok];

    pub fn name(self) -> &'static str {
        match self {
            Self::Critical => "critical",
            Self::Warning => "warning",
            Self::Unknown => "unknown",
            Self::Info => "info",
            Self::Ok => "ok",
        }
    }

    pub fn is_alarm(self) -> bool {
        self <= Self::Warning
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Area {
    Host,
    Software,
    Settings,
    Libraries,
    Variables,
    Binaries,
}

impl Area {
    pub fn name(self) -> &'static str {
        match self {
            Self::Host => "host",
            Self::Software => "software",
            Self::Settings => "settings",
            Self::Libraries => "libraries",
            Self::Variables => "variables",
            Self::Binaries => "binaries",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Check {
    pub id: &'static str,
    pub area: Area,
    pub severity: Severity,
    pub message: String,
    pub evidence: Vec<String>,
    /// What goes wrong if it is ignored.
    pub consequence: Option<String>,
    /// Lines to paste. What only a person can do is a comment.
    pub fix: Option<String>,
    pub fix_language: Language,
    /// What `fix` was written from.
    pub steps: Vec<Step>,
}
