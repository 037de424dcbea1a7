//! Finds the work that upstream took in a commit which also renamed a word of it.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use rayon::prelude::*;
use rocready_history::Repository;
use rustc_hash::{FxHashMap, FxHashSet};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::index::Index;
use super::runs::{Needles, Openings, Run};
use super::{Found, Likeness, Matched, Novelty, significant};
use crate::content::{Edit, Line, Patch, load_patches};
use crate::ledger::{Ledger, Source};

/// In how many of its own lines upstream must have replaced a word. A port's `hip` for `cuda` is thus no renaming.
const LEAST_REPLACEMENTS: usize = 3;
/// How many words are tried in the place of one.
const MOST_CANDIDATES: usize = 32;
const SURE_RUN: usize = 3;

/// Upstream's new word for each old one.
type Renaming<'a> = BTreeMap<&'a str, &'a str>;

pub fn credit(repository: &Repository, index: &Index, ledger: &Ledger, all: &mut [Matched]) -> Result<()> {
    let work = index.work;
    let lacked = |edit: usize| -> Vec<&str> {
        let (patch, added) = (&work.fork[edit].patch, &ledger.records[edit].added);
        let lines = patch.text.split_terminator('\n').zip(added).enumerate();
        let own = lines.filter(|(_, (_, added))| added.source == Source::New && added.survives);
        own.filter(|(at, _)| all[edit].added[*at].is_none()).map(|(_, (text, _))| text).collect()
    };
    let open: Vec<(usize, Vec<&str>)> =
        (0..all.len()).map(|edit| (edit, lacked(edit))).filter(|(_, lines)| !lines.is_empty()).collect();
    // Only a commit that holds a part of some work can hold its rest.
    let mut takers: BTreeMap<usize, Vec<&str>> = BTreeMap::new();
    for (edit, lines) in &open {
        let evidence = all[*edit].added.iter().flatten().filter_map(|found| found.edit);
        for commit in evidence.map(|theirs| work.upstream[theirs].commit).collect::<BTreeSet<usize>>() {
            takers.entry(commit).or_default().extend(lines);
        }
    }
    let learned: Vec<(usize, Renaming)> = takers
        .par_iter()
        .map(|(&commit, lacked)| (commit, learn(&work.upstream[work.upstream_edits_of(commit)], lacked)))
        .collect();
    for (commit, renaming) in learned.iter().filter(|(_, renaming)| !renaming.is_empty()) {
        let by_path: FxHashMap<&str, usize> =
            work.upstream_edits_of(*commit).map(|theirs| (&*work.upstream[theirs].path, theirs)).collect();
        let counterpart = |(edit, lines): &(usize, Vec<&str>)| {
            let ours = &work.fork[*edit];
            let theirs = by_path.get(&*rename(&ours.path, renaming)).or_else(|| by_path.get(&*ours.path))?;
            let has_word = lines.iter().flat_map(|line| words(line)).any(|word| renaming.contains_key(word));
            (has_word && !index.graph.precedes(*commit, ours.commit)).then_some((*edit, *theirs))
        };
        let pairs: Vec<(usize, usize)> = open.iter().filter_map(counterpart).collect();
        // Among many like files, a new one passes for a renamed one, and its patch shows little of it.
        let whole = |&(_, theirs): &(usize, usize)| Edit { old: None, from: None, ..work.upstream[theirs].clone() };
        let mut files: Vec<Edit> = pairs.iter().map(whole).collect();
        load_patches(repository, &mut files, &|_, _| true)?;
        for (&(ours, theirs), file) in pairs.iter().zip(&files).filter(|(_, file)| file.new.is_some()) {
            for at in lines_in(&file.patch, &work.fork[ours], &all[ours].novelty, renaming) {
                all[ours].added[at].get_or_insert(Found { edit: Some(theirs), likeness: Likeness::Altered });
            }
        }
    }
    Ok(())
}

/// The lines of `ours` that stand in upstream's `file` once they are renamed, and those that go with them.
fn lines_in(file: &Patch, ours: &Edit, novelty: &[Novelty], renaming: &Renaming) -> Vec<usize> {
    let renamed = ours.patch.respelled(|line| rename(line, renaming));
    let is_renamed_file = ours.old.is_none() && rename(&ours.path, renaming) != ours.path;
    let is_sure = |run: &Run| {
        let lines = || run.pairs.iter().map(|pair| pair.0);
        lines().any(|at| renamed.added[at].key != ours.patch.added[at].key)
            && (run.anchors > 0 || run.pairs.len() >= SURE_RUN || lines().any(|at| novelty[at] != Novelty::Common))
    };
    let mut runs = Needles::of(&renamed.added).runs(&file.added, |_| true);
    runs.extend(Openings::of(&renamed, significant(&renamed.added).map(|(at, _)| at)).runs(file));
    let sure = runs.into_iter().filter(|run| is_renamed_file || is_sure(run));
    sure.flat_map(|run| run.pairs).map(|pair| pair.0).collect()
}

/// The words of the `lacked` lines that one commit's `edits` replace more often than they write them.
fn learn<'a>(edits: &'a [Edit], lacked: &[&'a str]) -> Renaming<'a> {
    let mut old_words: FxHashMap<u64, BTreeSet<&str>> = FxHashMap::default();
    for (gap, word) in lacked.iter().flat_map(|line| gaps(line)) {
        let known = old_words.entry(gap).or_default();
        known.extend((known.len() < MOST_CANDIDATES).then_some(word));
    }
    let mut candidates: FxHashMap<&str, BTreeSet<&str>> = FxHashMap::default();
    let mut uses: FxHashMap<&str, usize> = FxHashMap::default();
    for (gap, new) in edits.iter().flat_map(|edit| edit.patch.text.lines()).flat_map(gaps) {
        *uses.entry(new).or_default() += 1;
        old_words.get(&gap).inspect(|old| candidates.entry(new).or_default().extend(*old));
    }
    let uses = |word: &str| uses.get(word).copied().unwrap_or(0);
    for (new, old) in &mut candidates {
        *old = old.iter().copied().filter(|old| uses(old) * 2 < uses(new)).take(MOST_CANDIDATES).collect();
    }

    let (mut replaced, mut buffer) = (BTreeMap::<(&str, &str), usize>::new(), Vec::new());
    for patch in edits.iter().map(|edit| &edit.patch).filter(|patch| !patch.removed.is_empty()) {
        let removed: FxHashSet<u64> = patch.removed.iter().map(|line| line.key).collect();
        let lines = patch.text.split_terminator('\n').zip(&patch.added).filter(|(_, line)| !line.is_retouched);
        for (text, new) in lines.flat_map(|(text, _)| words(text).map(move |new| (text, new))) {
            for &old in candidates.get(new).into_iter().flatten() {
                if removed.contains(&Line::of(&text.replace(new, old), &mut buffer).key) {
                    *replaced.entry((old, new)).or_default() += 1;
                }
            }
        }
    }
    let mut replaced: Vec<_> = replaced.into_iter().collect();
    replaced.retain(|((old, _), times)| *times >= LEAST_REPLACEMENTS && *times > uses(old));
    // The commonest replacement of a word comes last, and stays.
    replaced.sort_by_key(|(_, times)| *times);
    replaced.into_iter().map(|(words, _)| words).collect()
}

/// Each name in a line, with a key that is the same whatever stands in its place.
fn gaps(line: &str) -> Vec<(u64, &str)> {
    let hashed: Vec<(u64, &str)> =
        words(line).zip(0..).map(|(word, at)| (xxh3_64_with_seed(word.as_bytes(), at), word)).collect();
    let all = hashed.iter().fold(0, |all, (hash, _)| all ^ hash);
    let names = hashed.iter().filter(|(_, word)| word.starts_with(char::is_alphabetic));
    names.map(|(hash, word)| (all ^ hash, *word)).collect()
}

fn parts_words(character: char) -> bool {
    !character.is_ascii_alphanumeric()
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(parts_words).filter(|word| !word.is_empty())
}

fn rename(text: &str, renaming: &Renaming) -> String {
    let pieces = text.split_inclusive(parts_words).flat_map(|piece| {
        let word = piece.trim_end_matches(parts_words);
        [renaming.get(word).copied().unwrap_or(word), &piece[word.len()..]]
    });
    pieces.collect()
}
