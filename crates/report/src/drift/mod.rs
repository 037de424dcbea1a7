//! The formats of `rocready drift`.

pub mod html;
pub mod json;
pub mod markdown;
mod overview;
mod sections;
pub mod text;

use std::collections::BTreeSet;

use rocready_drift::{Drift, Status, Verdict};

use crate::terminal::inert;
use crate::wording::count;

/// One upstream and its forks.
pub struct Comparison {
    /// The repository's name, where the sides are revisions of it and so do not tell.
    pub project: Option<String>,
    pub upstream: Side,
    /// At least one.
    pub forks: Vec<Fork>,
    /// The folders that were asked about.
    pub paths: Vec<String>,
    /// The limit on each fork's fork-only lines.
    pub max_fork_lines: Option<usize>,
}

pub struct Side {
    /// As the user gave it, with no credentials.
    pub name: String,
    /// The repository's public address.
    pub url: Option<String>,
}

pub struct Fork {
    pub side: Side,
    pub drift: Drift,
}

/// What could not be read, a line each.
pub fn warnings(comparison: &Comparison) -> impl Iterator<Item = String> {
    let problems =
        comparison.forks.iter().flat_map(|fork| fork.drift.problems.iter().map(move |problem| (fork, problem)));
    problems.map(|(fork, problem)| inert(&format!("{}: {problem}", fork.side.name)).into_owned())
}

/// Why each fork that fails the limit on fork-only lines does so.
pub fn gate_failures(comparison: &Comparison) -> impl Iterator<Item = String> {
    comparison.forks.iter().filter_map(|Fork { side, drift }| {
        let (most, name) = (comparison.max_fork_lines?, inert(&side.name));
        match drift.fork_only_lines() {
            lines if lines > most => {
                Some(format!("--max-fork-lines {most}: {name} has {}", count(lines, "fork-only line")))
            }
            _ if !drift.is_complete => {
                Some(format!("--max-fork-lines {most}: some lines of {name} could not be counted"))
            }
            _ => None,
        }
    })
}

fn label(status: Status) -> &'static str {
    if status == Status::PartlyUpstreamed { "partly upstreamed" } else { status.name() }
}

impl Comparison {
    /// Gives the other forks that hold the same change as a commit of `fork`.
    fn sharers<'a>(&'a self, fork: &'a Fork) -> impl Fn(&Verdict) -> Vec<&'a str> {
        let holds = |verdict: &&Verdict| verdict.status < Status::Undone;
        let others = self.forks.iter().filter(|other| !std::ptr::eq(*other, fork));
        let changes = |other: &Fork| other.drift.commits.iter().filter(holds).map(|held| held.fingerprint).collect();
        let others: Vec<(&str, BTreeSet<u64>)> = others.map(|other| (&*other.side.name, changes(other))).collect();
        move |verdict| {
            others.iter().filter(|(_, held)| held.contains(&verdict.fingerprint)).map(|(name, _)| *name).collect()
        }
    }
}
