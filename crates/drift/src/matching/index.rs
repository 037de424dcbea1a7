//! Which upstream edits may hold a fork edit.

use std::cmp::Reverse;
use std::hash::Hash;

use rocready_history::BlobId;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Families, Matched, Novelty, significant};
use crate::content::{Edit, Family};
use crate::graph::Graph;
use crate::ledger::{Ledger, Source};
use crate::work::{Tips, Work};

/// How many edits of other files are searched for one fork edit.
const MOST_OTHER_EDITS: usize = 16;
/// A commit that mostly lays out so many files anew is a formatter's run.
const MANY_FORMATTED_FILES: usize = 20;

pub struct Index<'a> {
    pub graph: &'a Graph,
    pub work: &'a Work,
    /// The keys of the significant lines that the fork has added or removed anywhere.
    pub fork_adds: FxHashSet<u64>,
    pub fork_removes: FxHashSet<u64>,
    /// The upstream edits that add each line of `fork_adds`.
    pub adders: FxHashMap<u64, Vec<usize>>,
    tips: &'a Tips,
    fork_adds_in: FxHashSet<(Family, u64)>,
    /// The upstream edits of each file.
    homes: FxHashMap<Family, Vec<usize>>,
    by_fingerprint: FxHashMap<u64, Vec<usize>>,
    by_result: FxHashMap<BlobId, Vec<usize>>,
    reformatting_commits: FxHashSet<usize>,
}

fn grouped<K: Hash + Eq>(pairs: impl Iterator<Item = (K, usize)>) -> FxHashMap<K, Vec<usize>> {
    let mut groups: FxHashMap<K, Vec<usize>> = FxHashMap::default();
    for (key, edit) in pairs {
        let group = groups.entry(key).or_default();
        if group.last() != Some(&edit) {
            group.push(edit);
        }
    }
    groups
}

fn is_reformatting(commit: &[Edit]) -> bool {
    let read = commit.iter().filter(|edit| edit.patch.size > 0).count();
    commit.iter().filter(|edit| edit.patch.is_reformatting).count() >= MANY_FORMATTED_FILES.max(read / 2)
}

impl<'a> Index<'a> {
    pub fn of(graph: &'a Graph, work: &'a Work, ledger: &Ledger, tips: &'a Tips) -> Self {
        let (mut fork_adds_in, mut fork_removes) = (FxHashSet::default(), FxHashSet::default());
        for (edit, record) in work.fork.iter().zip(&ledger.records) {
            let lines = edit.patch.added.iter().zip(&record.added);
            let own = lines.filter(|(line, added)| line.is_significant() && added.source != Source::Inherited);
            fork_adds_in.extend(own.map(|(line, _)| (edit.family, line.key)));
            fork_removes.extend(edit.patch.removed.iter().take(record.removed.len()).map(|line| line.key));
        }
        let fork_adds: FxHashSet<u64> = fork_adds_in.iter().map(|(_, key)| *key).collect();
        let edits = || work.upstream.iter().zip(0..);
        let added = edits().flat_map(|(edit, at)| significant(&edit.patch.added).map(move |(_, line)| (line.key, at)));
        let commits = work.upstream.chunk_by(|a, b| a.commit == b.commit);
        Self {
            reformatting_commits: commits.filter(|edits| is_reformatting(edits)).map(|edits| edits[0].commit).collect(),
            adders: grouped(added.filter(|(key, _)| fork_adds.contains(key))),
            homes: grouped(edits().map(|(edit, at)| (edit.family, at))),
            by_fingerprint: grouped(edits().map(|(edit, at)| (edit.fingerprint(), at))),
            by_result: grouped(edits().filter_map(|(edit, at)| Some((edit.new?.id, at)))),
            graph,
            work,
            tips,
            fork_adds,
            fork_removes,
            fork_adds_in,
        }
    }

    /// Those of `edits` that the fork did not have yet when it made `ours`.
    fn later(&self, ours: &Edit, edits: Option<&Vec<usize>>) -> Vec<usize> {
        let is_later = |&theirs: &usize| !self.graph.precedes(self.work.upstream[theirs].commit, ours.commit);
        edits.into_iter().flatten().copied().filter(is_later).collect()
    }

    pub fn has_same_subject(&self, ours: &Edit, theirs: usize) -> bool {
        self.graph.commits[ours.commit].subject == self.graph.commits[self.work.upstream[theirs].commit].subject
    }

    /// Whether upstream made the edit before the fork wrote `ours`.
    pub fn is_older(&self, ours: &Edit, theirs: usize) -> bool {
        self.graph.commits[self.work.upstream[theirs].commit].committed < self.graph.commits[ours.commit].authored
    }

    /// Whether the edit is a formatter's, which rewrites lines of every kind and takes none.
    pub fn only_reformats(&self, ours: &Edit, theirs: usize) -> bool {
        let edit = &self.work.upstream[theirs];
        edit.old.is_some() && self.reformatting_commits.contains(&edit.commit) && !self.has_same_subject(ours, theirs)
    }

    fn best(&self, ours: &Edit, edits: impl IntoIterator<Item = usize>) -> Option<usize> {
        edits.into_iter().min_by_key(|&theirs| !self.has_same_subject(ours, theirs))
    }

    /// The upstream edit that makes the very same change.
    pub fn twin(&self, ours: &Edit) -> Option<usize> {
        self.best(ours, self.later(ours, self.by_fingerprint.get(&ours.fingerprint())))
    }

    /// The upstream edit that leads to the very same file. A copy of another of the fork's files is not the same.
    pub fn same_result(&self, ours: &Edit) -> Option<usize> {
        let id = ours.new?.id;
        let is_counterpart = |&theirs: &usize| {
            let theirs = &self.work.upstream[theirs];
            theirs.family == ours.family || !id.is_of_nothing() && !self.tips.fork.contains_key(&theirs.path)
        };
        self.best(ours, self.later(ours, self.by_result.get(&id)).into_iter().filter(is_counterpart))
    }

    /// Upstream's edits of the same file.
    pub fn at_home(&self, ours: &Edit) -> Vec<usize> {
        self.later(ours, self.homes.get(&ours.family))
    }

    /// Upstream's edits of other files that add lines which `ours` brought into the project, with how many each.
    pub fn elsewhere(&self, ours: &Edit, novelty: &[Novelty]) -> Vec<(usize, usize)> {
        let novel = significant(&ours.patch.added).filter(|(at, _)| novelty[*at] != Novelty::Common);
        let mut votes: FxHashMap<usize, usize> = FxHashMap::default();
        for key in novel.map(|(_, line)| line.key).collect::<FxHashSet<u64>>() {
            // Where the fork has the line in that file too, upstream's is that one.
            let is_foreign = |&&theirs: &&usize| !self.fork_adds_in.contains(&(self.work.upstream[theirs].family, key));
            for &theirs in self.adders.get(&key).into_iter().flatten().filter(is_foreign) {
                *votes.entry(theirs).or_default() += 1;
            }
        }
        let mut votes: Vec<(usize, usize)> = votes.into_iter().collect();
        votes.sort_unstable_by_key(|&(theirs, votes)| (Reverse(votes), theirs));
        votes.truncate(MOST_OTHER_EDITS);
        votes
    }

    /// Takes a file that got most of a fork edit as a home of the edited one. Gives the files that have a new home.
    pub fn learn_homes(&mut self, matched: &[Matched]) -> Families {
        let mut pairs = Vec::new();
        for (ours, matched) in self.work.fork.iter().zip(matched) {
            let mut lines: FxHashMap<Family, usize> = FxHashMap::default();
            for theirs in matched.added.iter().flatten().filter_map(|found| found.edit) {
                *lines.entry(self.work.upstream[theirs].family).or_default() += 1;
            }
            let size = significant(&ours.patch.added).count();
            let homes = lines.into_iter().filter(|&(family, lines)| family != ours.family && lines * 2 >= size);
            pairs.extend(homes.map(|(family, _)| (ours.family, family)));
        }
        pairs.sort_unstable();
        pairs.dedup();
        let gained: Vec<(Family, Vec<usize>)> =
            pairs.iter().map(|(ours, theirs)| (*ours, self.homes[theirs].clone())).collect();
        for (family, edits) in gained {
            self.homes.entry(family).or_default().extend(edits);
        }
        pairs.into_iter().map(|(ours, _)| ours).collect()
    }
}
