//! The lists of one fork's report.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use rocready_drift::{Difference, Drift, Hold, Route, Share, Status, Suggestion, Verdict};

use super::{Comparison, Fork, Side, label};
use crate::html::forge::Hosted;
use crate::table::{Cell, Table};
use crate::wording::{age, count, grouped, short_commit};

/// Those that have a row, most urgent first.
pub fn findings(comparison: &Comparison, fork: &Fork) -> Vec<Table> {
    let drift = &fork.drift;
    let tables = [
        suggestions(fork),
        held_back(fork),
        folders(drift),
        differences(drift),
        conflicts(drift),
        untested(drift),
        lost_tests(drift),
        destinations(comparison, drift),
    ];
    tables.into_iter().filter(|table| !table.rows.is_empty()).collect()
}

pub fn folder(path: &str) -> Cell {
    Cell::Code(if path.is_empty() { "./".to_owned() } else { format!("{path}/") })
}

fn commit_cell(id: &str, side: &Side) -> Cell {
    let url = side.url.as_deref().and_then(|url| Hosted::at(url, id)).map(|hosted| hosted.commit_url());
    Cell::Commit { id: short_commit(id), url }
}

fn suggestions(fork: &Fork) -> Table {
    let lead = "Small fork-only commits that need no other, and that apply cleanly to upstream.";
    let row = |one: &Suggestion| {
        vec![
            commit_cell(one.commit.id.as_str(), &fork.side),
            Cell::Figure(format!("+{} -{}", one.added_lines, one.removed_lines)),
            Cell::Number(one.paths.len()),
            Cell::text(if one.has_test { "yes" } else { "no" }),
            Cell::quote(&one.commit.subject),
        ]
    };
    let columns = ["Commit", "Lines", "Files", "Test", "Subject"];
    Table::new("first", "Send upstream first", lead, &columns).with(fork.drift.suggestions.iter().map(row))
}

fn held_back(fork: &Fork) -> Table {
    let mut by_hold: BTreeMap<Hold, Vec<&str>> = BTreeMap::new();
    fork.drift.held_back.iter().for_each(|(hold, commit)| by_hold.entry(*hold).or_default().push(commit.as_str()));
    let row = |(hold, commits): (Hold, Vec<&str>)| {
        let newest = commit_cell(commits[commits.len() - 1], &fork.side);
        vec![Cell::Number(commits.len()), newest, Cell::quote(hold.words().1)]
    };
    let lead = "The fork-only commits that are not offered for sending first.";
    Table::new("held", "Held back", lead, &["Commits", "Newest", "Why"]).with(by_hold.into_iter().map(row))
}

fn folders(drift: &Drift) -> Table {
    let has_history = drift.trees.is_none();
    let row = |share: &Share| {
        let ages =
            [share.median(), share.oldest()].map(|date| date.map_or("-".to_owned(), |date| age(drift.age(date))));
        let history = [Cell::Number(share.upstreamed_lines)].into_iter().chain(ages.map(Cell::Figure));
        let lines = [folder(&share.path), Cell::Number(share.fork_only_lines), Cell::Number(share.files)];
        lines.into_iter().chain(history.filter(|_| has_history)).collect()
    };
    let columns = ["Folder", "Fork-only lines", "Files", "Upstreamed lines", "Median age", "Oldest"];
    let (lead, columns) = match has_history {
        true => (
            "The lines that the fork wrote and still has. The counts of files and the ages are for the fork-only lines.",
            &columns[..],
        ),
        false => ("The lines that upstream's files lack, whoever wrote them.", &columns[..3]),
    };
    Table::new("folders", "Surviving lines by folder", lead, columns).with(drift.folders.iter().map(row))
}

fn differences(drift: &Drift) -> Table {
    let mut files: Vec<&Difference> = drift.trees.iter().flat_map(|trees| &trees.differences).collect();
    files.sort_by_key(|file| Reverse((file.fork_only_lines, file.upstream_only_lines)));
    let row = |file: &Difference| {
        let state = match (&file.path, &file.upstream_path) {
            (Some(ours), Some(theirs)) if ours != theirs => format!("upstream's {theirs}"),
            (Some(_), Some(_)) => "changed".to_owned(),
            (Some(_), None) => "only in the fork".to_owned(),
            _ => "only upstream".to_owned(),
        };
        let path = file.path.clone().or_else(|| file.upstream_path.clone()).unwrap_or_default();
        vec![
            Cell::Code(path),
            Cell::Number(file.fork_only_lines),
            Cell::Number(file.upstream_only_lines),
            Cell::Text(state),
        ]
    };
    let columns = ["File", "Fork-only lines", "Upstream-only lines", "State"];
    Table::new("files", "Files that differ", "", &columns).with(files.into_iter().map(row))
}

fn conflicts(drift: &Drift) -> Table {
    let lines: BTreeMap<&str, usize> = drift.files.iter().map(|file| (&*file.path, file.fork_only_lines)).collect();
    let files = drift.conflicts.iter().filter(|_| drift.trees.is_none());
    let mut files: Vec<(&String, usize)> = files.map(|path| (path, lines.get(&**path).copied().unwrap_or(0))).collect();
    files.sort_by_key(|(_, lines)| Reverse(*lines));
    let estimate = if drift.has_merged { "" } else { "Estimated, since git could not try the merge. " };
    let lead = format!("{estimate}A merge of upstream would stop in {}.", count(files.len(), "file"));
    let rows = files.into_iter().map(|(path, lines)| vec![Cell::Number(lines), Cell::Code(path.clone())]);
    Table::new("conflicts", "Conflicts", lead, &["Fork-only lines", "File"]).with(rows)
}

fn untested(drift: &Drift) -> Table {
    let lead = "The fork added no test with these lines, and none of its tests names their file.";
    let rows =
        drift.untested.iter().map(|file| vec![Cell::Number(file.fork_only_lines), Cell::Code(file.path.clone())]);
    Table::new("untested", "Fork-only code with no test", lead, &["Fork-only lines", "File"]).with(rows)
}

fn lost_tests(drift: &Drift) -> Table {
    let (off, deleted) = (count(drift.disabled_tests.len(), "test"), grouped(drift.deleted_tests.len()));
    let lead = format!(
        "The fork turned off {off} on ROCm and deleted {deleted}, and upstream did not. `rocready skips` says where and why."
    );
    let lists = [("off", &drift.disabled_tests), ("deleted", &drift.deleted_tests)];
    let rows = lists
        .into_iter()
        .flat_map(|(state, tests)| tests.iter().map(move |test| vec![Cell::text(state), Cell::Code(test.clone())]));
    Table::new("tests", "Lost tests", lead, &["State", "Test"]).with(rows)
}

fn way(verdict: &Verdict) -> &'static str {
    if verdict.came_from_upstream() { "from upstream" } else { verdict.route.map_or("-", Route::name) }
}

fn destinations(comparison: &Comparison, drift: &Drift) -> Table {
    let mut groups: BTreeMap<&str, Vec<&Verdict>> = BTreeMap::new();
    for verdict in &drift.commits {
        verdict.evidence.first().inspect(|main| groups.entry(main.id.as_str()).or_default().push(verdict));
    }
    let mut groups: Vec<Vec<&Verdict>> = groups.into_values().collect();
    groups.sort_by_key(|group| Reverse((group.len(), group[0].evidence[0].committed)));
    let row = |group: Vec<&Verdict>| {
        let main = &group[0].evidence[0];
        let ways = group.iter().map(|verdict| way(verdict));
        let way = ways.clone().max_by_key(|&one| ways.clone().filter(|&other| other == one).count());
        let commit = commit_cell(main.id.as_str(), &comparison.upstream);
        vec![commit, Cell::Number(group.len()), Cell::text(way.unwrap_or("-")), Cell::quote(&main.subject)]
    };
    let lead = "The upstream commits that hold fork commits, whole or in part.";
    Table::new("upstream", "Where upstream has the work", lead, &["Commit", "Fork commits", "How", "Subject"])
        .with(groups.into_iter().map(row))
}

/// The commits of one status: the newest first, or those with most lines to send.
pub fn commits(comparison: &Comparison, fork: &Fork, status: Status) -> Table {
    let mut verdicts: Vec<&Verdict> =
        fork.drift.commits.iter().rev().filter(|verdict| verdict.status == status).collect();
    if matches!(status, Status::ForkOnly | Status::PartlyUpstreamed) {
        verdicts.sort_by_key(|verdict| Reverse(verdict.fork_only_lines));
    }
    let sharers = comparison.sharers(fork);
    let (has_evidence, has_lines) =
        (status <= Status::PartlyUpstreamed, matches!(status, Status::PartlyUpstreamed | Status::ForkOnly));
    let row = |verdict: &Verdict| {
        let mut row = vec![commit_cell(verdict.commit.id.as_str(), &fork.side), Cell::text(verdict.date().to_string())];
        row.extend(has_lines.then_some(Cell::Number(verdict.fork_only_lines)));
        if has_evidence {
            row.push(
                verdict
                    .evidence
                    .first()
                    .map_or(Cell::text("-"), |main| commit_cell(main.id.as_str(), &comparison.upstream)),
            );
            row.push(Cell::text(way(verdict)));
        }
        if status == Status::Undone {
            let by = verdict.undone_by.as_ref().map(|other| format!("undone by {}", short_commit(other.as_str())));
            let undoes = verdict.undoes.as_ref().map(|other| format!("undoes {}", short_commit(other.as_str())));
            row.push(Cell::Text(by.or(undoes).unwrap_or_else(|| "nothing is left".to_owned())));
        }
        let others = sharers(verdict);
        let also = if others.is_empty() { String::new() } else { format!("[also in {}] ", others.join(", ")) };
        let doubt = if verdict.is_certain || status == Status::Unknown { "" } else { "[likely] " };
        row.push(Cell::quote(format!("{doubt}{also}{}", verdict.commit.subject)));
        row
    };
    let columns = [
        ("Commit", true),
        ("Date", true),
        ("Lines", has_lines),
        ("Upstream", has_evidence),
        ("How", has_evidence),
        ("Why", status == Status::Undone),
        ("Subject", true),
    ];
    let columns: Vec<&str> = columns.into_iter().filter(|(_, is_shown)| *is_shown).map(|(name, _)| name).collect();
    let title = label(status)[..1].to_uppercase() + &label(status)[1..] + " commits";
    let lead = match (has_lines, verdicts.iter().any(|verdict| verdict.fork_only_lines == 0)) {
        (false, _) => "",
        (true, false) => "Each with its fork-only lines.",
        (true, true) => {
            "Each commit shows how many fork-only lines it has. One with 0 only deletes, moves or reformats code, or changes a submodule or a binary file."
        }
    };
    Table::new(status.name(), title, lead, &columns).with(verdicts.into_iter().map(row))
}

/// The newest month first.
pub fn history(drift: &Drift) -> Table {
    let rows = drift.history.iter().flatten().rev().map(|month| {
        let figures = [month.fork_only_lines, month.files, month.ahead, month.behind].map(Cell::Number);
        [Cell::text(&month.label)].into_iter().chain(figures).collect()
    });
    let lead = drift.fork.date.map(|date| format!("The fork's last commit is dated {date}.")).unwrap_or_default();
    Table::new("history", "Divergence by month", lead, &["Month", "Fork-only lines", "Files", "Ahead", "Behind"])
        .with(rows)
}

/// The months' names, and one figure of each.
pub fn curve(drift: &Drift, figure: fn(&rocready_drift::Month) -> usize) -> (Vec<String>, Vec<f64>) {
    drift.history.iter().flatten().map(|month| (month.label.clone(), figure(month) as f64)).unzip()
}
