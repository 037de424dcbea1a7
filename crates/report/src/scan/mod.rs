//! The formats of `rocready scan`.

mod change;
mod details;
pub(crate) mod features;
pub mod gaps;
pub mod github;
mod headline;
mod invocation;
pub mod json;
pub mod markdown;
pub mod sarif;
mod summary;

use std::cmp::Reverse;
use std::io::{self, Write};

pub use invocation::Invocation;
pub(crate) use invocation::{run_tests, write_next};
use rocready_core::Verdict;
use rocready_scan::{Effort, Finding, Scan};

/// How much the text format shows.
#[derive(Clone, Copy, Debug, Default)]
pub struct Detail {
    /// Every cause and place, each with its snippet and import chain.
    pub all: bool,
    /// The `works` findings too.
    pub works: bool,
}

/// One screen of summary, and then the findings by root cause. `subject` names what was scanned.
pub fn text(scan: &Scan, subject: &str, detail: Detail, typed: &Invocation, out: &mut dyn Write) -> io::Result<()> {
    if let Some(comparison) = &scan.comparison {
        return change::write(scan, comparison, subject, detail, typed, out);
    }
    summary::write(scan, subject, detail, out)?;
    details::write(scan, detail, typed, out)
}

/// The faults in the order in which to keep them where a reader shows only so many: new ones first.
fn gravest_first(scan: &Scan) -> Vec<&Finding> {
    let mut faults: Vec<&Finding> = scan.faults().collect();
    faults.sort_by_key(|finding| Reverse((finding.new, finding.verdict, finding.reach)));
    faults
}

/// A fault's level, in the words that SARIF and GitHub share.
fn level(finding: &Finding) -> &'static str {
    if finding.verdict >= Verdict::Risk { "error" } else { "warning" }
}

/// Forges know a file by its path from the top of the repository.
fn in_repository(prefix: &str, path: &str) -> String {
    match rocready_core::path::join(prefix, path).filter(|_| path.starts_with("../")) {
        Some(joined) => joined,
        None if prefix.is_empty() => path.to_owned(),
        None => format!("{prefix}/{path}"),
    }
}

/// The size of a job, as a column shows it.
pub(crate) fn effort(effort: Effort) -> &'static str {
    match effort {
        Effort::Fix => "fix does it",
        Effort::Lines => "a few lines",
        Effort::Library => "new library",
        Effort::Kernel => "new kernel",
    }
}

/// `Score 71/100`, or that there is none.
pub(crate) fn score(score: Option<u8>) -> String {
    score.map_or_else(|| "No score".to_owned(), |score| format!("Score {score}/100"))
}
