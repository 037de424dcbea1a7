//! Fills the JSON types from a result.

use rocready_drift::{self as drift, Drift, Status};

use super::*;
use crate::drift::overview;

impl<'a> Fork<'a> {
    pub(super) fn new(comparison: &'a Comparison, fork: &'a crate::drift::Fork) -> Self {
        let (drift, sharers) = (&fork.drift, comparison.sharers(fork));
        let shares = |shares: &'a [drift::Share]| shares.iter().map(|share| Share::new(share, drift)).collect();
        let [upstreamed, partly_upstreamed, fork_only, undone, unknown] = Status::ALL.map(|status| drift.count(status));
        Self {
            fork: Side::new(&fork.side.name, &drift.fork),
            upstream: Side::new(&comparison.upstream.name, &drift.upstream),
            merge_base: drift.merge_base.as_ref().map(|base| base.commit.as_str()),
            summary: format!("{}. {}", overview::headline(drift), overview::sentence(drift)),
            ahead: drift.ahead,
            behind: drift.behind,
            counts: Counts { upstreamed, partly_upstreamed, fork_only, undone, unknown },
            fork_only_lines: drift.fork_only_lines(),
            commits: drift.commits.iter().map(|verdict| Commit::new(verdict, sharers(verdict))).collect(),
            folders: shares(&drift.folders),
            files: shares(&drift.files),
            conflicts: &drift.conflicts,
            conflicts_estimated: !drift.has_merged,
            untested: drift.untested.iter().map(|file| &*file.path).collect(),
            tests: Tests { deleted: &drift.deleted_tests, turned_off: &drift.disabled_tests },
            suggestions: drift.suggestions.iter().map(Suggestion::new).collect(),
            held_back: drift
                .held_back
                .iter()
                .map(|(hold, id)| HeldBack { id: id.as_str(), reason: hold.words().0 })
                .collect(),
            surviving_lines: drift.surviving_lines(),
            trees: drift.trees.as_ref().map(Trees::new),
            history: drift.history.as_ref().map(|months| months.iter().map(Month::new).collect()),
            complete: drift.is_complete,
            problems: drift.problems.iter().map(|message| Problem { message }).collect(),
            missing_files: &drift.missing_files,
        }
    }
}

impl<'a> Side<'a> {
    fn new(name: &'a str, stamp: &'a drift::Stamp) -> Self {
        Self { name, commit: stamp.date.map(|_| stamp.commit.as_str()), date: stamp.date.map(|date| date.to_string()) }
    }
}

impl<'a> Commit<'a> {
    fn new(verdict: &'a drift::Verdict, also_in: Vec<&'a str>) -> Self {
        let drift::Changes { upstream, fork_only, gone } = verdict.changes;
        Self {
            id: verdict.commit.id.as_str(),
            status: verdict.status.name(),
            confidence: if verdict.is_certain { "certain" } else { "likely" },
            subject: &verdict.commit.subject,
            author: &verdict.commit.author,
            date: verdict.date().to_string(),
            upstream_commit: verdict.evidence.first().map(|main| main.id.as_str()),
            evidence: verdict
                .evidence
                .iter()
                .map(|one| Evidence { id: one.id.as_str(), subject: &one.subject })
                .collect(),
            how: verdict.route.map(drift::Route::name),
            undone_by: verdict.undone_by.as_ref().map(|other| other.as_str()),
            undoes: verdict.undoes.as_ref().map(|other| other.as_str()),
            changes: Changes { upstream, fork_only, gone },
            fork_only_lines: verdict.fork_only_lines,
            files: verdict.files,
            also_in,
        }
    }
}

impl<'a> Share<'a> {
    fn new(share: &'a drift::Share, drift: &Drift) -> Self {
        Self {
            path: if share.path.is_empty() { "." } else { &share.path },
            fork_only_lines: share.fork_only_lines,
            upstreamed_lines: share.upstreamed_lines,
            files: share.files,
            median_age_days: share.median().map(|date| drift.age(date)),
            oldest_age_days: share.oldest().map(|date| drift.age(date)),
        }
    }
}

impl<'a> Suggestion<'a> {
    fn new(one: &'a drift::Suggestion) -> Self {
        let &drift::Suggestion { ref commit, ref paths, added_lines, removed_lines, has_test } = one;
        Self { id: commit.id.as_str(), subject: &commit.subject, paths, added_lines, removed_lines, has_test }
    }
}

impl<'a> Trees<'a> {
    fn new(trees: &'a drift::Trees) -> Self {
        let difference = |file: &'a drift::Difference| Difference {
            path: file.path.as_deref(),
            upstream_path: file.upstream_path.as_deref(),
            fork_only_lines: file.fork_only_lines,
            upstream_only_lines: file.upstream_only_lines,
        };
        Self { same: trees.same, differences: trees.differences.iter().map(difference).collect() }
    }
}

impl<'a> Month<'a> {
    fn new(month: &'a drift::Month) -> Self {
        Self {
            month: &month.label,
            date: month.date.to_string(),
            fork_commit: month.fork.as_str(),
            upstream_commit: month.upstream.as_ref().map(|commit| commit.as_str()),
            ahead: month.ahead,
            behind: month.behind,
            fork_only_lines: month.fork_only_lines,
            files: month.files,
        }
    }
}
