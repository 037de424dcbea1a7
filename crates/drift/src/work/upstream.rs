//! Reads those of upstream's edits that can hold the fork's. Unpacking them is most of the cost of a run.

use std::cmp::Reverse;

use anyhow::Result;
use rocready_core::path::file_name;
use rocready_history::Repository;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::content::{Edit, Family, Patch, load_patches};
use crate::graph::Graph;

/// How many edits of existing files that the fork has not changed are read, the likeliest first.
const MOST_UNRELATED_EDITS: usize = 1500;

pub fn load_patches_for(repository: &Repository, graph: &Graph, fork: &[&Edit], upstream: &mut [Edit]) -> Result<()> {
    let commit = |edit: &Edit| &graph.commits[edit.commit];
    // Most work keeps its subject, and an edit that is found there to the letter needs no other search.
    let subjects: FxHashSet<(&str, Family)> = fork.iter().map(|edit| (&*commit(edit).subject, edit.family)).collect();
    let (mut picked, rest): (Vec<&mut Edit>, Vec<&mut Edit>) =
        upstream.iter_mut().partition(|edit| subjects.contains(&(&*commit(edit).subject, edit.family)));
    let known: FxHashMap<_, _> = fork.iter().map(|edit| (edit.versions(), &edit.patch)).collect();
    let unknown = picked.iter_mut().filter_map(|edit| match known.get(&edit.versions()) {
        Some(&patch) => {
            edit.patch = patch.clone();
            None
        }
        None => Some(&mut **edit),
    });
    load_patches(repository, unknown, &|_, _| true)?;
    let mut twins: FxHashMap<u64, Vec<usize>> = FxHashMap::default();
    picked.iter().for_each(|edit| twins.entry(edit.fingerprint()).or_default().push(edit.commit));
    let has_twin = |edit: &Edit| {
        twins.get(&edit.fingerprint()).into_iter().flatten().any(|&theirs| !graph.precedes(theirs, edit.commit))
    };
    let open: Vec<&Edit> = fork.iter().copied().filter(|edit| !has_twin(edit)).collect();
    if open.is_empty() {
        return Ok(());
    }

    let families: FxHashSet<Family> = open.iter().map(|edit| edit.family).collect();
    let (mut wanted, mut unrelated): (Vec<&mut Edit>, Vec<&mut Edit>) =
        rest.into_iter().partition(|edit| edit.old.is_none() || families.contains(&edit.family));
    let authors: FxHashSet<&str> = open.iter().map(|edit| &*commit(edit).author).collect();
    let names: FxHashSet<&str> = open.iter().map(|edit| file_name(&edit.path)).collect();
    let near: FxHashSet<usize> =
        wanted.iter().filter(|edit| families.contains(&edit.family)).map(|edit| edit.commit).collect();
    unrelated.retain(|edit| edit.new.is_some());
    unrelated.sort_by_cached_key(|edit| {
        let hints = [
            authors.contains(&*commit(edit).author),
            names.contains(file_name(&edit.path)),
            near.contains(&edit.commit),
        ];
        Reverse(hints.into_iter().filter(|&hint| hint).count())
    });
    wanted.extend(unrelated.into_iter().take(MOST_UNRELATED_EDITS));

    let lines = open.iter().flat_map(|edit| edit.patch.added.iter().chain(&edit.patch.removed));
    let keys: FxHashSet<u64> = lines.filter(|line| line.is_significant()).map(|line| line.key).collect();
    let is_useful = |edit: &Edit, patch: &Patch| {
        families.contains(&edit.family) || patch.added.iter().chain(&patch.removed).any(|line| keys.contains(&line.key))
    };
    load_patches(repository, wanted, &is_useful)
}
