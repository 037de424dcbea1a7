//! Measures how far a fork has moved from its upstream, by what its commits hold and not by their ids.
//!
//! `work` reads what both sides did, `ledger` follows each line of the fork to its tip, `matching` looks for each in
//! upstream's history, and `verdict` sums that up by commit.

mod advice;
mod content;
mod graph;
mod ledger;
mod matching;
mod months;
mod options;
mod result;
mod surviving;
mod trees;
mod verdict;
mod work;

use std::collections::BTreeSet;

use anyhow::{Context, Result};
use rocready_history::timeline::Date;
use rocready_history::{Commit, Logged, Workspace};
use rustc_hash::FxHashSet;

use crate::graph::Graph;
use crate::ledger::Ledger;
pub use crate::options::{Mapping, Options};
pub use crate::result::*;
use crate::work::{Tips, Work};

const FETCH_ALL: &str = "in a partial clone, run `git fetch --refetch --no-filter`";
const UNSHALLOW: &str = "run `git fetch --unshallow` (with actions/checkout, set `fetch-depth: 0`)";

/// Runs on rayon's current pool, whose threads need [`rocready_scan::WORKER_STACK_BYTES`] of stack.
pub fn measure(workspace: &Workspace, upstream: &Commit, fork: &Commit, options: &Options) -> Result<Drift> {
    let repository = workspace.repository();
    let damaged = "the history is damaged; `git fsck` names what is missing";
    let merge_base = repository.merge_base(&[upstream, fork]).context(damaged)?;
    let stamp = |commit| repository.describe(commit).map(|logged| Stamp::of(&logged));
    let mut drift = Drift::between(stamp(upstream)?, stamp(fork)?, options.as_of);
    drift.merge_base = merge_base.as_ref().map(stamp).transpose()?;
    match merge_base {
        Some(merge_base) => {
            let graph = Graph::read(repository, upstream, fork, &merge_base).context(damaged)?;
            compare_histories(workspace, &graph, &merge_base, options, &mut drift)?;
        }
        None => {
            let count = |side: &Stamp| if side.date.is_some() { repository.count(&side.commit) } else { Ok(0) };
            (drift.ahead, drift.behind) = (count(&drift.fork)?, count(&drift.upstream)?);
            if !workspace.shallow_ends().is_empty() {
                drift.lacks(format!("this shallow clone shows no commit that both sides share, so only their files are compared; {UNSHALLOW}"));
            }
            trees::compare(repository, options, &mut drift)?;
        }
    }
    drift.folders = surviving::by_folder(&drift.files, options.depth);
    Ok(drift)
}

fn compare_histories(
    workspace: &Workspace,
    graph: &Graph,
    merge_base: &Commit,
    options: &Options,
    drift: &mut Drift,
) -> Result<()> {
    let repository = workspace.repository();
    drift.ahead = graph.own().count();
    drift.behind = graph.in_upstream.without(&graph.in_fork).count();
    let listed = [&drift.fork.commit, &drift.upstream.commit, merge_base].map(|commit| repository.files(commit));
    let [Ok(fork), Ok(upstream), Ok(merge_base)] = listed else {
        drift.commits =
            graph.own().filter(|&own| !graph.is_merge(own)).map(|own| Verdict::unknown(&graph.commits[own])).collect();
        let rest = match trees::compare(repository, options, drift) {
            Ok(()) => "only the files at the tips are compared",
            Err(_) => "no file is compared",
        };
        drift.lacks(format!("the repository lacks folders, so no commit is judged and {rest}; {FETCH_ALL}"));
        return Ok(());
    };
    let tips = Tips { fork, upstream, merge_base };
    let cut_off: Vec<usize> = workspace.shallow_ends().iter().filter_map(|end| graph.place(end)).collect();
    let work = Work::read(repository, graph, &tips, &cut_off, options)?;
    if options.is_filtered() {
        drift.ahead = graph.own().filter(|own| work.in_scope.contains(own)).count();
        drift.behind =
            graph.in_upstream.without(&graph.in_fork).filter(|theirs| work.in_scope.contains(theirs)).count();
    }
    note_gaps(graph, &work, &cut_off, options, drift);
    drift.lacks_lines_of(&uncompared_files(&work, &tips, options));

    let months = if options.history { months::ends(repository, graph, drift)? } else { Vec::new() };
    let snapshots: Vec<usize> = months.iter().filter_map(|(fork, _)| graph.place(&fork.commit)).collect();
    let ledger = Ledger::replay(graph, &work, &snapshots);
    let matched = matching::find(repository, graph, &work, &ledger, &tips)?;
    let study = Study { graph, work: &work, ledger: &ledger, matched: &matched, tips: &tips, options };
    let verdicts = verdict::judge(&study);
    let lines = surviving::Lines::of(&study, &verdicts);
    drift.files = lines.by_file();
    drift.history =
        options.history.then(|| months.iter().map(|(fork, upstream)| lines.at(fork, upstream.as_ref())).collect());
    drift.commits = verdicts
        .iter()
        .map(|(commit, verdict)| Verdict { fork_only_lines: lines.of_commit(*commit), ..verdict.clone() })
        .collect();
    advice::give(workspace, &study, &verdicts, &lines, drift)
}

/// All that is known of the fork's lines.
struct Study<'a> {
    graph: &'a Graph,
    work: &'a Work,
    ledger: &'a Ledger<'a>,
    /// Beside the fork's edits.
    matched: &'a [matching::Matched],
    tips: &'a Tips,
    options: &'a Options<'a>,
}

fn note_gaps(graph: &Graph, work: &Work, cut_off: &[usize], options: &Options, drift: &mut Drift) {
    if !cut_off.is_empty() {
        drift.lacks(format!(
            "this shallow clone hides a part of the history, so the counts may be too low; {UNSHALLOW}"
        ));
    }
    let unreadable = work.unreadable.iter().filter(|commit| !cut_off.contains(commit));
    if let Some(first) = unreadable.clone().min() {
        let (first, count) = (&graph.commits[*first].id, unreadable.count());
        drift
            .lacks(format!("the repository lacks folders of some commits ({count}, such as {first:.10}); {FETCH_ALL}"));
    }
    let missing = |edits: &[content::Edit]| -> BTreeSet<String> {
        edits
            .iter()
            .filter(|edit| edit.is_missing() && options.includes(&edit.path))
            .map(|edit| edit.path.clone())
            .collect()
    };
    let (ours, theirs) = (missing(&work.fork), missing(&work.upstream));
    drift.is_complete &= ours.is_empty();
    drift.lacks_files(ours.union(&theirs).cloned().collect());
}

/// The files at the fork's tip that may hold lines of its own which no patch shows.
fn uncompared_files<'a>(work: &'a Work, tips: &Tips, options: &Options) -> Vec<&'a str> {
    let edits = work.fork.iter().chain(&work.net.edits);
    let families: FxHashSet<_> = edits.filter(|edit| edit.is_uncompared()).map(|edit| edit.family).collect();
    let candidates =
        work.net.edits.iter().filter(|edit| families.contains(&edit.family) && options.includes(&edit.path));
    let mut candidates = candidates.filter(|edit| edit.versions().0 != edit.versions().1).peekable();
    if candidates.peek().is_none() {
        return Vec::new();
    }
    let upstreams = tips.upstream.values().copied().chain(work.upstream.iter().filter_map(|edit| edit.new));
    let upstreams: FxHashSet<_> = upstreams.map(|file| file.id).collect();
    candidates
        .filter(|edit| edit.new.is_some_and(|file| !upstreams.contains(&file.id)))
        .map(|edit| &*edit.path)
        .collect()
}

impl Stamp {
    fn of(logged: &Logged) -> Self {
        // A folder's snapshot has no time.
        Self { commit: logged.id.clone(), date: (logged.committed > 0).then(|| Date::from_timestamp(logged.committed)) }
    }
}
