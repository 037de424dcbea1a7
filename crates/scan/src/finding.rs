use std::ops::Range;
use std::sync::Arc;

use rocready_core::{Confidence, Reach, Span, Verdict};

use crate::hit::Text;
use crate::{Feature, Fix, Identity, Rule};

#[derive(Clone, Debug)]
pub struct Finding {
    pub rule: &'static Rule,
    /// With the rule, names the root cause; empty where the rule alone does.
    pub subject: Text,
    /// The worst over all targets.
    pub verdict: Verdict,
    /// The verdict on each target of the scan, in order; `None` where the finding does not apply.
    pub verdicts: Box<[Option<Verdict>]>,
    pub reach: Reach,
    pub confidence: Confidence,
    pub path: Arc<str>,
    pub span: Span,
    pub line: u32,
    pub column: u32,
    pub end_line: u32,
    /// The notebook cell, from 1.
    pub cell: Option<u32>,
    /// Stays the same when the lines around the finding change.
    pub fingerprint: u64,
    /// Finds a fault again in another revision.
    pub identity: Identity,
    pub message: Text,
    pub advice: Text,
    /// The imports or includes that lead to this file, each as `path:line`.
    pub chain: Option<Arc<[String]>>,
    /// For an optional fault, what does not work because of it.
    pub feature: Option<Arc<Feature>>,
    /// Left out for `works` findings.
    pub snippet: Option<Snippet>,
    /// What `fix` does about it, and that as a short diff.
    pub fix: Option<Arc<Fix>>,
    pub diff: Option<Box<str>>,
    /// Set aside by a comment or a setting.
    pub ignored: bool,
    /// After a comparison, whether this fault was not there before, or has got worse.
    pub new: Option<bool>,
    pub model_advice: Option<Box<ModelAdvice>>,
}

/// What a language model proposed. Nothing checks it, and nothing depends on it.
#[derive(Clone, Debug)]
pub struct ModelAdvice {
    pub model: String,
    /// Its words, or why there are none.
    pub answer: Result<String, String>,
}

/// The first lines of a finding, with very long ones cut short.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Snippet {
    pub text: Box<str>,
    /// The bytes of `text` that are at fault.
    pub marked: Range<u32>,
}

impl Finding {
    /// What the findings of a scan are sorted by.
    pub(crate) fn order(&self) -> (&str, Span, &str, &str) {
        (&self.path, self.span, self.rule.id, &self.subject)
    }

    /// Whether there is something to do.
    pub fn is_fault(&self) -> bool {
        self.verdict != Verdict::Works
    }
}
