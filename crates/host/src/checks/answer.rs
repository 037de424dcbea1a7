//! What a check returns.

use crate::fix::{self, Step};
use crate::snapshot::{Outcome, Probe};
use crate::{Area, Check, Severity};

pub struct Answer {
    severity: Severity,
    message: String,
    evidence: Vec<String>,
    consequence: Option<String>,
    steps: Vec<Step>,
}

pub fn critical(message: impl Into<String>) -> Answer {
    Answer::new(Severity::Critical, message)
}

pub fn warning(message: impl Into<String>) -> Answer {
    Answer::new(Severity::Warning, message)
}

pub fn unknown(message: impl Into<String>) -> Answer {
    Answer::new(Severity::Unknown, message)
}

pub fn info(message: impl Into<String>) -> Answer {
    Answer::new(Severity::Info, message)
}

pub fn ok(message: impl Into<String>) -> Answer {
    Answer::new(Severity::Ok, message)
}

/// Critical where nothing is left that works, and else a warning.
pub fn alarm(is_total: bool, message: impl Into<String>) -> Answer {
    if is_total { critical(message) } else { warning(message) }
}

/// How trying `subject` went. A failure, crash or hang has `severity`.
pub fn tried(probe: &Probe, subject: &str, severity: Severity) -> Answer {
    let how = match probe.outcome {
        Outcome::Passed => return ok(format!("{subject} works")),
        Outcome::Skipped => return unknown(format!("{subject} was not tried: {}", probe.detail)),
        Outcome::Failed => "fails",
        Outcome::Crashed => "crashes the process",
        Outcome::TimedOut => "hangs, or needs a longer --timeout",
    };
    Answer::new(severity, format!("{subject} {how}")).because(&probe.detail)
}

impl Answer {
    fn new(severity: Severity, message: impl Into<String>) -> Self {
        Self { severity, message: message.into(), evidence: Vec::new(), consequence: None, steps: Vec::new() }
    }

    pub fn because(self, fact: impl Into<String>) -> Self {
        self.evidence([fact.into()])
    }

    pub fn evidence(mut self, facts: impl IntoIterator<Item = String>) -> Self {
        self.evidence.extend(facts);
        self
    }

    /// What goes wrong, and how to stop it. An answer that is ok or unknown has neither.
    pub fn mend(mut self, consequence: impl Into<String>, steps: impl IntoIterator<Item = Step>) -> Self {
        if !matches!(self.severity, Severity::Ok | Severity::Unknown) {
            self.consequence = Some(consequence.into());
            self.steps.extend(steps);
        }
        self
    }

    /// A way to learn more, for an answer that is no alarm.
    pub fn next(mut self, steps: impl IntoIterator<Item = Step>) -> Self {
        self.steps.extend(steps);
        self
    }

    pub fn into_check(self, id: &'static str, area: Area) -> Check {
        let Self { severity, message, evidence, consequence, steps } = self;
        let (fix_language, fix) = fix::written(&steps);
        Check { id, area, severity, message, evidence, consequence, fix, fix_language, steps }
    }
}
