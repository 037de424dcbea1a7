//! The answer to one question about a machine.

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

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Check {
    pub id: &'static str,
    pub severity: Severity,
    pub message: String,
    pub evidence: Vec<String>,
    /// What goes wrong if it is ignored.
    pub consequence: Option<String>,
    /// Lines for a shell. What only a person can do is a comment.
    pub fix: Option<String>,
}
