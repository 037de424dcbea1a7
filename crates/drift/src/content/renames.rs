//! Pairs the files that a commit deletes with those that it adds. git's own search gives up on large commits, and
//! stops at a missing blob.

use std::cmp::Reverse;

use anyhow::Result;
use rayon::prelude::*;
use rocready_core::path::file_name;
use rocready_history::{BlobId, File, Repository};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Edit, each_text, keys};

/// The share of lines that two versions have in common, in percent: with another name, and with the same.
const LEAST_LIKENESS: usize = 50;
const LEAST_LIKENESS_OF_NAMESAKES: usize = 25;
/// A line that more deleted files share does not point to any of them.
const MOST_HOLDERS: usize = 100;
const MOST_CANDIDATES: usize = 8;

/// Makes one edit of each deleted file and the added one that is most like it. Each commit's edits stand together.
pub fn pair_renames(repository: &Repository, edits: &mut Vec<Edit>) -> Result<()> {
    let same_commit = |a: &Edit, b: &Edit| a.commit == b.commit;
    edits.chunk_by_mut(same_commit).for_each(pair_copies);

    let mut ids = Vec::new();
    for commit in edits.chunk_by(same_commit) {
        let (deleted, added) = (lone(commit, deleted), lone(commit, added));
        if !deleted.is_empty() && !added.is_empty() {
            ids.extend(deleted.iter().chain(&added).map(|(_, id)| *id));
        }
    }
    let contents = each_text(repository, &ids, |text| {
        let mut keys: Vec<u64> = keys(text).collect();
        keys.sort_unstable();
        keys.dedup();
        keys
    })?;
    let contents: FxHashMap<BlobId, Vec<u64>> = ids.into_iter().zip(contents).collect();
    edits.par_chunk_by_mut(same_commit).for_each(|commit| pair_similar(commit, &contents));
    edits.retain(|edit| edit.old.is_some() || edit.new.is_some());
    Ok(())
}

fn deleted(edit: &Edit) -> Option<File> {
    edit.old.filter(|_| edit.new.is_none())
}

fn added(edit: &Edit) -> Option<File> {
    edit.new.filter(|_| edit.old.is_none())
}

fn lone(edits: &[Edit], file: fn(&Edit) -> Option<File>) -> Vec<(usize, BlobId)> {
    let files = edits.iter().enumerate().filter_map(|(index, edit)| Some((index, file(edit)?)));
    files.filter(|(_, file)| !file.is_submodule() && !file.id.is_of_nothing()).map(|(at, file)| (at, file.id)).collect()
}

/// Leaves the deletion with neither version.
fn pair(edits: &mut [Edit], from: usize, to: usize) {
    if deleted(&edits[from]).is_some() && added(&edits[to]).is_some() {
        edits[to].old = edits[from].old.take();
        edits[to].from = Some(edits[from].path.clone());
    }
}

fn pair_copies(edits: &mut [Edit]) {
    for by_name in [true, false] {
        let identity = |edit: &Edit, id| (id, by_name.then(|| file_name(&edit.path).to_owned()));
        let mut gone: FxHashMap<_, Vec<usize>> = FxHashMap::default();
        for (from, id) in lone(edits, deleted).into_iter().rev() {
            gone.entry(identity(&edits[from], id)).or_default().push(from);
        }
        for (to, id) in if gone.is_empty() { Vec::new() } else { lone(edits, added) } {
            if let Some(from) = gone.get_mut(&identity(&edits[to], id)).and_then(Vec::pop) {
                pair(edits, from, to);
            }
        }
    }
}

fn pair_similar(edits: &mut [Edit], contents: &FxHashMap<BlobId, Vec<u64>>) {
    let read = |file| -> Vec<(usize, &Vec<u64>)> {
        lone(edits, file).into_iter().filter_map(|(index, id)| Some((index, contents.get(&id)?))).collect()
    };
    let (gone, come) = (read(deleted), read(added));
    let mut holders: FxHashMap<u64, Vec<usize>> = FxHashMap::default();
    let mut namesakes: FxHashMap<&str, Vec<usize>> = FxHashMap::default();
    for (place, (from, keys)) in gone.iter().enumerate() {
        keys.iter().for_each(|key| holders.entry(*key).or_default().push(place));
        namesakes.entry(file_name(&edits[*from].path)).or_default().push(place);
    }
    let mut pairs = Vec::new();
    for (to, keys) in come {
        let name = file_name(&edits[to].path);
        let mut votes: FxHashMap<usize, usize> = FxHashMap::default();
        let lists = keys.iter().filter_map(|key| holders.get(key)).chain(namesakes.get(name));
        lists
            .filter(|list| list.len() <= MOST_HOLDERS)
            .flatten()
            .for_each(|place| *votes.entry(*place).or_default() += 1);
        let mut votes: Vec<_> = votes.into_iter().collect();
        votes.sort_unstable_by_key(|&(place, votes)| (Reverse(votes), place));
        let own: FxHashSet<u64> = keys.iter().copied().collect();
        for (from, old) in votes.iter().take(MOST_CANDIDATES).map(|(place, _)| gone[*place]) {
            let likeness = old.iter().filter(|key| own.contains(key)).count() * 100 / old.len().max(keys.len()).max(1);
            let is_namesake = file_name(&edits[from].path) == name;
            if likeness >= if is_namesake { LEAST_LIKENESS_OF_NAMESAKES } else { LEAST_LIKENESS } {
                pairs.push((Reverse((is_namesake, likeness)), from, to));
            }
        }
    }
    pairs.sort_unstable();
    pairs.into_iter().for_each(|(_, from, to)| pair(edits, from, to));
}
