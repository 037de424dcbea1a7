//! Looks for each line of the fork's edits in upstream's.

mod index;
mod novelty;
mod renamings;
mod runs;
mod search;

use anyhow::Result;
use rayon::prelude::*;
use rocready_history::Repository;
use rustc_hash::{FxHashMap, FxHashSet};

use self::index::Index;
pub use self::novelty::Novelty;
use crate::content::{Edit, Family, Files, Line, Patch, load_patches};
use crate::graph::Graph;
use crate::ledger::{Ledger, LineId};
use crate::work::{Tips, Work};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Found {
    /// The upstream edit that has it. There is none for what is only seen in upstream's files.
    pub edit: Option<usize>,
    pub likeness: Likeness,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Likeness {
    /// The same characters between the same neighbours.
    Exact,
    Same,
    /// Broken into lines differently, or changed among lines that were not.
    Altered,
}

/// Runs beside a fork edit's patch.
#[derive(Default)]
pub struct Matched {
    pub added: Vec<Option<Found>>,
    pub removed: Vec<Option<Found>>,
    pub novelty: Vec<Novelty>,
    /// For what no line shows: binary contents, a new name or mode.
    pub file: Option<Found>,
}

impl Matched {
    pub fn line(all: &[Self], id: LineId) -> Option<Found> {
        all[id.edit()].added[id.index()]
    }
}

pub fn find(repository: &Repository, graph: &Graph, work: &Work, ledger: &Ledger, tips: &Tips) -> Result<Vec<Matched>> {
    let mut index = Index::of(graph, work, ledger, tips);
    let novelty = novelty::of(repository, &index, ledger)?;
    let search = |index: &Index, edit: usize| search::search(index, edit, &ledger.records[edit], &novelty[edit]);
    let mut all: Vec<Matched> = (0..work.fork.len()).into_par_iter().map(|edit| search(&index, edit)).collect();

    // Once a file is known under another path, its small and common changes can be told there too.
    let rehomed = index.learn_homes(&all);
    let again = all.par_iter_mut().enumerate().filter(|(edit, _)| rehomed.contains(&work.fork[*edit].family));
    again.for_each(|(edit, matched)| *matched = search(&index, edit));

    credit_equal_files(&index, ledger, &mut all);
    credit_shared_lines(repository, work, ledger, tips, &mut all)?;
    credit_first_writers(ledger, &mut all);
    renamings::credit(repository, &index, ledger, &mut all)?;
    all.par_iter_mut()
        .zip(&work.fork)
        .for_each(|(matched, edit)| credit_trivial_lines(&edit.patch, &mut matched.added));
    Ok(all)
}

fn credit(all: &mut [Matched], id: LineId, edit: Option<usize>, likeness: Likeness) {
    let found = all[id.edit()].added[id.index()].get_or_insert(Found { edit, likeness });
    if likeness == Likeness::Exact && found.likeness == Likeness::Same {
        found.likeness = likeness;
    }
}

/// Where upstream has had the very same file, it has had all that the fork had put in it by then.
fn credit_equal_files(index: &Index, ledger: &Ledger, all: &mut [Matched]) {
    for (edit, record) in index.work.fork.iter().zip(&ledger.records) {
        if let Some((file, theirs)) = record.result.as_ref().zip(index.same_result(edit)) {
            file.lines.iter().for_each(|&(_, id)| credit(all, id, Some(theirs), Likeness::Exact));
        }
    }
}

/// What stands in upstream's own files is upstream's, even if no commit that was read shows how it came there.
fn credit_shared_lines(
    repository: &Repository,
    work: &Work,
    ledger: &Ledger,
    tips: &Tips,
    all: &mut [Matched],
) -> Result<()> {
    let has_lines_to_find = |path: &str| {
        ledger.tip.get(path).is_some_and(|file| file.lines.iter().any(|&(_, id)| Matched::line(all, id).is_none()))
    };
    let mut from_upstream = Edit::between(&tips.upstream, &tips.fork, has_lines_to_find);
    load_patches(repository, &mut from_upstream, &|_, _| true)?;
    let mut credit_kept = |edits: &[Edit], theirs: &Files| {
        let edits: FxHashMap<&str, &Edit> = edits.iter().map(|edit| (edit.path.as_str(), edit)).collect();
        for (path, file) in ledger.tip.iter() {
            let is_same = theirs.get(*path).is_some_and(|theirs| Some(theirs) == tips.fork.get(*path));
            let patch = edits.get(path).filter(|edit| !edit.is_opaque()).map(|edit| &edit.patch);
            // A line that is kept alone may be a coincidence, which the diff made the most of.
            let is_kept = |number: usize| {
                patch.is_some_and(|patch| (number.saturating_sub(1)..=number + 1).all(|near| !patch.adds_line(near)))
            };
            for &(number, id) in &file.lines {
                if is_same || is_kept(number) {
                    credit(all, id, None, Likeness::Exact);
                }
            }
        }
    };
    credit_kept(&work.net.edits, &tips.merge_base);
    credit_kept(&from_upstream, &tips.upstream);
    Ok(())
}

/// A line that went upstream after the fork moved it is still the work of the commit that wrote it.
fn credit_first_writers(ledger: &Ledger, all: &mut [Matched]) {
    for (edit, record) in ledger.records.iter().enumerate() {
        for id in (0..record.added.len()).map(|index| LineId::new(edit, index)) {
            if let Some((found, first)) = Matched::line(all, id).zip(ledger.first_written(id)) {
                all[first.edit()].added[first.index()].get_or_insert(found);
            }
        }
    }
}

/// A bracket goes with the line before it, or else with the one after it.
fn credit_trivial_lines(patch: &Patch, found: &mut [Option<Found>]) {
    if found.is_empty() {
        return;
    }
    for hunk in &patch.hunks {
        let Some(mut leader) = hunk.added.clone().find(|&at| patch.added[at].is_significant()) else { continue };
        for at in hunk.added.clone() {
            if patch.added[at].is_significant() {
                leader = at;
            } else {
                found[at] = found[leader].map(|led| found[at].unwrap_or(Found { likeness: Likeness::Same, ..led }));
            }
        }
    }
}

fn significant(lines: &[Line]) -> impl Iterator<Item = (usize, &Line)> {
    lines.iter().enumerate().filter(|(_, line)| line.is_significant())
}

type Families = FxHashSet<Family>;
