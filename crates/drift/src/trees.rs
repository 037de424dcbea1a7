//! Compares the files of two sides that have no history in common.

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use rocready_history::Repository;
use rustc_hash::FxHashMap;

use crate::content::{Edit, Files, Line, Patch, Weight, load_patches, pair_renames};
use crate::surviving::ranked;
use crate::{Difference, Drift, FETCH_ALL, Options, Share, Trees, advice};

pub fn compare(repository: &Repository, options: &Options, drift: &mut Drift) -> Result<()> {
    let list = |commit| repository.files(commit).with_context(|| format!("cannot compare the files ({FETCH_ALL})"));
    let (mut fork, upstream) = (list(&drift.fork.commit)?, list(&drift.upstream.commit)?);
    // With a mapping, only the mapped folders are compared. Upstream's files stand under the fork's paths.
    let is_mapped = !options.mappings.is_empty();
    fork.retain(|path, _| options.includes(path) && (!is_mapped || options.upstream_path(path).is_some()));
    let as_ours = |path: &String| if is_mapped { options.fork_path(path) } else { Some(path.clone()) };
    let names: BTreeMap<String, &String> = upstream.keys().filter_map(|path| Some((as_ours(path)?, path))).collect();
    let theirs: Files = names.iter().map(|(ours, &path)| (ours.clone(), upstream[path])).collect();

    let mut edits = Edit::between(&theirs, &fork, |_| true);
    pair_renames(repository, &mut edits)?;
    edits.retain(|edit| options.includes(&edit.path));
    load_patches(repository, &mut edits, &|_, _| true)?;
    edits.sort_by(|a, b| a.path.cmp(&b.path));

    let mut trees =
        Trees { same: fork.len() - edits.iter().filter(|edit| edit.new.is_some()).count(), differences: Vec::new() };
    for edit in &edits {
        let (fork_only_lines, upstream_only_lines) = lines_apart(&edit.patch);
        trees.differences.push(Difference {
            path: edit.new.map(|_| edit.path.clone()),
            upstream_path: edit.old.map(|_| names[edit.old_path()].clone()),
            fork_only_lines,
            upstream_only_lines,
        });
        if fork_only_lines > 0 {
            drift.files.push(Share { path: edit.path.clone(), files: 1, fork_only_lines, ..Share::default() });
        }
    }
    drift.files = ranked(std::mem::take(&mut drift.files));
    drift.trees = Some(trees);
    // With no base, a merge cannot choose between two versions of a path.
    let differs = |edit: &&Edit| edit.from.is_none() && edit.old.is_some() && edit.new.is_some();
    drift.conflicts = edits.iter().filter(differs).map(|edit| edit.path.clone()).collect();
    let missing: Vec<String> = edits.iter().filter(|edit| edit.is_missing()).map(|edit| edit.path.clone()).collect();
    drift.is_complete &= missing.is_empty();
    drift.lacks_files(missing);
    let uncompared: Vec<&str> = edits.iter().filter(|edit| edit.is_uncompared()).map(|edit| &*edit.path).collect();
    drift.lacks_lines_of(&uncompared);
    advice::give_on_trees(repository, &edits, options, drift)
}

/// How many lines only the new version has, and only the old one. Layout and order do not count.
fn lines_apart(patch: &Patch) -> (usize, usize) {
    let mut surplus: FxHashMap<u64, isize> = FxHashMap::default();
    for hunk in patch.hunks.iter().filter(|hunk| !hunk.is_layout) {
        for (lines, sign) in [(&patch.added[hunk.added.clone()], 1), (&patch.removed[hunk.removed.clone()], -1)] {
            let lines = lines.iter().filter(|line: &&Line| line.weight != Weight::Blank);
            lines.for_each(|line| *surplus.entry(line.key).or_default() += sign);
        }
    }
    let total = |sign: isize| surplus.values().map(|count| (count * sign).max(0) as usize).sum();
    (total(1), total(-1))
}
