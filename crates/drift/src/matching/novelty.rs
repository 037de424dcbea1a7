//! How much it proves that upstream has the same line.

use anyhow::Result;
use rayon::prelude::*;
use rocready_history::Repository;
use rustc_hash::{FxHashMap, FxHashSet};

use super::index::Index;
use crate::content::{Line, each_text, keys, sample};
use crate::ledger::{Added, Ledger, Source};

/// A line that upstream adds in more edits is an idiom.
const MOST_ADDERS: usize = 200;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Novelty {
    /// The project had such a line before.
    Common,
    /// This commit brought it into the project, and the fork has it in several places.
    First,
    /// It is new to the project, and the fork has it nowhere else.
    Unique,
}

/// For each added line of each fork edit.
pub fn of(repository: &Repository, index: &Index, ledger: &Ledger) -> Result<Vec<Vec<Novelty>>> {
    let edits = &index.work.fork;
    // Without the old files more lines pass for new, which is no reason to stop.
    let old_files = repository.files(&index.graph.root).unwrap_or_default();
    let ids =
        if index.adders.is_empty() { Vec::new() } else { sample(&old_files, edits.iter().map(|edit| &*edit.path)) };
    let old =
        each_text(repository, &ids, |text| keys(text).filter(|key| index.fork_adds.contains(key)).collect::<Vec<_>>())?;
    let old: FxHashSet<u64> = old.into_iter().flatten().collect();

    // The commit that first wrote each line, and how many copies survive.
    let mut written: FxHashMap<u64, (usize, usize)> = FxHashMap::default();
    for (edit, record) in edits.iter().zip(&ledger.records) {
        for (line, added) in edit.patch.added.iter().zip(&record.added).filter(|(_, added)| added.source == Source::New)
        {
            written.entry(line.key).or_insert((edit.commit, 0)).1 += usize::from(added.survives);
        }
    }
    let judge = |commit: usize, line: &Line, added: &Added| {
        let adders = index.adders.get(&line.key).map_or(&[][..], Vec::as_slice);
        let was_upstreams =
            || adders.iter().any(|&theirs| index.graph.precedes(index.work.upstream[theirs].commit, commit));
        match written.get(&line.key).filter(|_| line.is_significant() && !old.contains(&line.key)) {
            None => Novelty::Common,
            _ if adders.len() > MOST_ADDERS || was_upstreams() => Novelty::Common,
            Some(&(_, copies)) if copies <= usize::from(added.survives) => Novelty::Unique,
            Some(&(first, _)) if first == commit => Novelty::First,
            Some(_) => Novelty::Common,
        }
    };
    let all = edits.par_iter().zip(&ledger.records).map(|(edit, record)| {
        let removed: FxHashSet<u64> = edit.patch.removed.iter().map(|line| line.key).collect();
        let lines = edit.patch.added.iter().zip(&record.added).zip(edit.patch.text.split_terminator('\n'));
        let novelty = lines.map(|((line, added), text)| match only_opens_a_list(text, &removed) {
            true => Novelty::Common,
            false => judge(edit.commit, line, added),
        });
        novelty.collect()
    });
    Ok(all.collect())
}

/// Whether the line is a `removed` one that ended a list, with a comma in place of the bracket.
fn only_opens_a_list(text: &str, removed: &FxHashSet<u64>) -> bool {
    let Some(item) = text.trim_end().strip_suffix(',').filter(|_| !removed.is_empty()) else { return false };
    let was = |end: &&str| removed.contains(&Line::of(&[item, end].concat(), &mut Vec::new()).key);
    [")", ");", "){", "):", "]", ">"].iter().any(was)
}
