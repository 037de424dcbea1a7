//! A fork's standing in a few sentences, and several forks side by side.

use std::collections::{BTreeMap, BTreeSet};

use rocready_drift::{Drift, Stamp, Status};

use super::{Comparison, Fork, label};
use crate::table::{Cell, Table};
use crate::wording::{count, grouped, listed, short_commit};

/// A side's name without a `#revision` that only spells its commit.
fn without_id<'a>(name: &'a str, stamp: &Stamp) -> &'a str {
    name.rsplit_once('#').filter(|(_, id)| stamp.commit.as_str().starts_with(id)).map_or(name, |(place, _)| place)
}

/// Of a path or a URL, the last two parts, such as `ROCm/apex`.
fn last_parts(name: &str) -> &str {
    let end = name.find('#').unwrap_or(name.len());
    let place = name[..end].trim_end_matches('/');
    let is_place = place.starts_with(['/', '.']) || place.contains(':');
    place.rmatch_indices('/').nth(1).filter(|_| is_place).map_or(name, |(at, _)| &name[at + 1..])
}

/// The sides by short names, where those still tell them apart.
pub fn title(comparison: &Comparison) -> String {
    let forks = comparison.forks.iter().map(|fork| (&fork.side, &fork.drift.fork));
    let sides = [(&comparison.upstream, &comparison.forks[0].drift.upstream)].into_iter().chain(forks);
    let mut names: Vec<String> =
        sides.clone().map(|(side, stamp)| last_parts(without_id(&side.name, stamp)).to_owned()).collect();
    if names.iter().collect::<BTreeSet<_>>().len() < names.len() {
        names = sides.map(|(side, _)| side.name.clone()).collect();
    }
    let project = comparison.project.as_ref().map(|name| format!("{name}: ")).unwrap_or_default();
    format!("{project}{} against {}", listed(&names[1..]), names[0])
}

/// `main at 1a2b3c4d5e (2026-05-26)`.
pub fn position(name: &str, stamp: &Stamp) -> String {
    let id = short_commit(stamp.commit.as_str());
    match stamp.date {
        Some(date) if stamp.commit.as_str().starts_with(name) => format!("{id} ({date})"),
        Some(date) => format!("{} at {id} ({date})", without_id(name, stamp)),
        None => format!("the folder {name}"),
    }
}

/// What was compared.
pub fn method(comparison: &Comparison, fork: &Fork) -> String {
    let drift = &fork.drift;
    let within =
        if comparison.paths.is_empty() { String::new() } else { format!(", in {}", listed(&comparison.paths)) };
    let sides = [(&fork.side, &drift.fork), (&comparison.upstream, &drift.upstream)];
    let [ours, theirs] = sides.map(|(side, stamp)| position(&side.name, stamp));
    let base = match &drift.merge_base {
        Some(base) => format!("They last met at {}.", position("", base)),
        None => "They share no history, so their files are compared.".to_owned(),
    };
    format!("Compares {ours} with {theirs}{within}. {base}")
}

pub fn headline(drift: &Drift) -> String {
    let files = drift.files.iter().map(|file| file.files).sum();
    let least = if drift.is_complete || drift.trees.is_some() { "" } else { "At least " };
    match drift.fork_only_lines() {
        0 if drift.is_complete => "No fork-only lines".to_owned(),
        0 => "No fork-only lines in what could be read".to_owned(),
        lines => format!("{least}{} in {}", count(lines, "fork-only line"), count(files, "file")),
    }
}

pub fn sentence(drift: &Drift) -> String {
    let mut sentences = Vec::new();
    if drift.merge_base.is_some() {
        let (all, own) = (drift.surviving_lines(), drift.fork_only_lines());
        sentences.extend((all > own).then(|| {
            let (lines, shared) = (count(all, "line"), grouped(all - own));
            format!("In all it carries {lines} of its own, of which upstream has or once had {shared}.")
        }));
        let (ahead, behind) = (count(drift.ahead, "commit"), grouped(drift.behind));
        let merges = match drift.ahead.saturating_sub(drift.commits.len()) {
            0 => String::new(),
            merges => format!(" ({} among them)", count(merges, "merge")),
        };
        sentences.push(format!("The fork is {ahead} ahead{merges} and {behind} behind."));
        let taken = drift.commits.iter().filter(|it| it.status == Status::Upstreamed && it.came_from_upstream());
        sentences.extend(match taken.count() {
            0 => None,
            taken => Some(format!("It took {} from upstream.", count(taken, "upstreamed commit"))),
        });
    }
    if let Some(trees) = &drift.trees {
        let with = |ours, theirs| {
            let files = trees.differences.iter();
            grouped(files.filter(|file| (file.path.is_some(), file.upstream_path.is_some()) == (ours, theirs)).count())
        };
        let (changed, ours, theirs) = (with(true, true), with(true, false), with(false, true));
        let same = grouped(trees.same);
        sentences.push(format!(
            "Files: {same} the same, {changed} changed, {ours} only in the fork and {theirs} only upstream."
        ));
    } else {
        let would = if drift.has_merged { "would" } else { "would probably" };
        sentences.push(match drift.conflicts.len() {
            0 if !drift.has_merged && !drift.is_complete => "The conflicts of a merge are unknown.".to_owned(),
            0 => format!("A merge {would} have no conflict."),
            files => format!("A merge {would} conflict in {}.", count(files, "file")),
        });
    }
    sentences.join(" ")
}

/// Each status with its commits and its meaning.
pub fn statuses(drift: &Drift) -> Vec<(Status, usize, &'static str)> {
    let meaning = |status| match status {
        Status::Upstreamed => "Upstream has the work too",
        Status::PartlyUpstreamed => "Upstream has some of it",
        Status::ForkOnly => "Only the fork has it",
        Status::Undone => "Reverted, or rewritten since",
        Status::Unknown => "The repository lacks its contents",
    };
    let all = Status::ALL.into_iter().map(|status| (status, drift.count(status), meaning(status)));
    all.filter(|&(status, commits, _)| !drift.commits.is_empty() && (status != Status::Unknown || commits > 0))
        .collect()
}

/// What to do next. Backticks mark code.
pub fn next_step(drift: &Drift) -> Option<String> {
    match (drift.suggestions.first(), &drift.trees) {
        (Some(first), _) => Some(format!(
            "Start with `git cherry-pick {}` on a branch of upstream.",
            short_commit(first.commit.id.as_str())
        )),
        (None, Some(trees)) if trees.same == 0 && drift.fork_only_lines() > 0 => Some(
            "No file is the same. If the fork keeps upstream's files in another folder, give `--map FORK=UPSTREAM`."
                .into(),
        ),
        (None, None) if drift.fork_only_lines() > 0 => Some(
            "No fork-only commit is small, stands alone and applies cleanly; take one folder at a time with `--path`."
                .into(),
        ),
        _ => None,
    }
}

pub fn side_by_side(comparison: &Comparison) -> Vec<Table> {
    let forks = &comparison.forks;
    if forks.len() < 2 {
        return Vec::new();
    }
    let columns = |first| [first].into_iter().chain(forks.iter().map(|fork| &*fork.side.name)).collect::<Vec<&str>>();
    let row = |name: &str, figure: &dyn Fn(&Fork) -> usize| {
        [Cell::text(name)].into_iter().chain(forks.iter().map(|fork| Cell::Number(figure(fork)))).collect::<Vec<_>>()
    };
    let shared = |fork: &Fork| {
        let sharers = comparison.sharers(fork);
        fork.drift
            .commits
            .iter()
            .filter(|verdict| verdict.status == Status::ForkOnly && !sharers(verdict).is_empty())
            .count()
    };
    let mut rows =
        vec![row("commits ahead", &|fork| fork.drift.ahead), row("commits behind", &|fork| fork.drift.behind)];
    for status in
        Status::ALL.into_iter().filter(|&s| s != Status::Unknown || forks.iter().any(|fork| fork.drift.count(s) > 0))
    {
        rows.push(row(&format!("{} commits", label(status)), &|fork| fork.drift.count(status)));
    }
    rows.extend([
        row("fork-only commits that another fork has too", &shared),
        row("fork-only lines", &|fork| fork.drift.fork_only_lines()),
        row("files in conflict", &|fork| fork.drift.conflicts.len()),
        row("tests deleted or turned off", &|fork| fork.drift.deleted_tests.len() + fork.drift.disabled_tests.len()),
    ]);

    let mut folders: BTreeMap<&str, Vec<usize>> = BTreeMap::new();
    for (column, fork) in forks.iter().enumerate() {
        for folder in fork.drift.folders.iter().filter(|folder| folder.fork_only_lines > 0) {
            folders.entry(&folder.path).or_insert_with(|| vec![0; forks.len()])[column] = folder.fork_only_lines;
        }
    }
    let mut folders: Vec<_> = folders.into_iter().collect();
    folders.sort_by_key(|(_, lines)| std::cmp::Reverse(lines.iter().sum::<usize>()));
    let folder = |(path, lines): (&str, Vec<usize>)| {
        [super::sections::folder(path)].into_iter().chain(lines.into_iter().map(Cell::Number)).collect()
    };
    let lead = format!("Each fork against {}.", comparison.upstream.name);
    let tables = [
        Table::new("forks", "Side by side", lead, &columns("Measure")).with(rows),
        Table::new("fork-folders", "Fork-only lines by folder", "", &columns("Folder"))
            .with(folders.into_iter().map(folder)),
    ];
    tables.into_iter().filter(|table| !table.rows.is_empty()).collect()
}
