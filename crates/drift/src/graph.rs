//! The commits of both sides, back to where the fork first left upstream.

use std::sync::Arc;

use anyhow::{Context, Result};
use rocready_history::{Commit, Logged, Repository};
use rustc_hash::{FxHashMap, FxHashSet};

/// Places in the graph.
#[derive(Clone, Default)]
pub struct CommitSet(Vec<u64>);

impl CommitSet {
    pub fn contains(&self, commit: usize) -> bool {
        self.0.get(commit / 64).is_some_and(|word| word >> (commit % 64) & 1 == 1)
    }

    fn insert(&mut self, commit: usize) {
        self.0.resize(self.0.len().max(commit / 64 + 1), 0);
        self.0[commit / 64] |= 1 << (commit % 64);
    }

    fn unite(&mut self, other: &Self) {
        self.0.resize(self.0.len().max(other.0.len()), 0);
        self.0.iter_mut().zip(&other.0).for_each(|(word, other)| *word |= other);
    }

    /// The members that `other` lacks, oldest first.
    pub fn without(&self, other: &Self) -> impl Iterator<Item = usize> {
        (0..self.0.len() * 64).filter(move |&commit| self.contains(commit) && !other.contains(commit))
    }
}

pub struct Graph {
    /// Each after its parents.
    pub commits: Vec<Logged>,
    /// The commit before them all.
    pub root: Commit,
    pub in_upstream: CommitSet,
    pub in_fork: CommitSet,
    places: FxHashMap<Commit, usize>,
    /// For each of the fork's own commits, the upstream commits that it descends from.
    inherited: Vec<Arc<CommitSet>>,
}

impl Graph {
    /// Upstream's commits before `merge_base` count too: one may have squashed fork work that was then merged back.
    pub fn read(repository: &Repository, upstream: &Commit, fork: &Commit, merge_base: &Commit) -> Result<Self> {
        let own = repository.log(&[fork], Some(upstream))?;
        let ids: FxHashSet<&Commit> = own.iter().map(|commit| &commit.id).collect();
        let firsts = own.iter().filter(|commit| !commit.parents.iter().any(|parent| ids.contains(parent)));
        let mut departures: Vec<&Commit> = firsts.filter_map(|commit| commit.parents.first()).collect();
        departures.push(merge_base);
        departures.sort_by_key(|commit| commit.as_str());
        departures.dedup();
        let root = repository.merge_base(&departures)?.unwrap_or_else(|| merge_base.clone());
        let commits = repository.log(&[upstream, fork], Some(&root)).context("cannot list the commits")?;

        let places = commits.iter().enumerate().map(|(place, commit)| (commit.id.clone(), place)).collect();
        let (in_upstream, in_fork) = Default::default();
        let mut graph = Self { commits, root, in_upstream, in_fork, places, inherited: Vec::new() };
        (graph.in_upstream, graph.in_fork) = (graph.reach(upstream), graph.reach(fork));
        graph.inherited = graph.inheritance();
        Ok(graph)
    }

    pub fn place(&self, commit: &Commit) -> Option<usize> {
        self.places.get(commit).copied()
    }

    pub fn is_merge(&self, commit: usize) -> bool {
        self.commits[commit].parents.len() > 1
    }

    /// The commits that only the fork has, each after its parents.
    pub fn own(&self) -> impl Iterator<Item = usize> {
        self.in_fork.without(&self.in_upstream)
    }

    /// For each parent of `commit`, its place if only the fork has it.
    pub fn own_parents(&self, commit: usize) -> impl Iterator<Item = Option<usize>> {
        let parents = self.commits[commit].parents.iter();
        parents.map(|parent| self.place(parent).filter(|&parent| !self.in_upstream.contains(parent)))
    }

    /// Whether the fork had `upstream_commit` when it made `own_commit`, which that one then cannot have taken.
    pub fn precedes(&self, upstream_commit: usize, own_commit: usize) -> bool {
        self.inherited[own_commit].contains(upstream_commit)
    }

    pub fn reach(&self, tip: &Commit) -> CommitSet {
        let mut reached = CommitSet::default();
        self.extend(&mut reached, tip);
        reached
    }

    fn extend(&self, reached: &mut CommitSet, tip: &Commit) {
        let mut open = vec![tip];
        while let Some(id) = open.pop() {
            if let Some(commit) = self.place(id).filter(|&commit| !reached.contains(commit)) {
                reached.insert(commit);
                open.extend(&self.commits[commit].parents);
            }
        }
    }

    fn inheritance(&self) -> Vec<Arc<CommitSet>> {
        let mut inherited = vec![Arc::<CommitSet>::default(); self.commits.len()];
        for commit in self.own() {
            let mut sets = self.own_parents(commit).flatten().map(|parent| &inherited[parent]);
            let mut set = sets.next().cloned().unwrap_or_default();
            for other in sets {
                if !Arc::ptr_eq(&set, other) {
                    Arc::make_mut(&mut set).unite(other);
                }
            }
            let parents = self.commits[commit].parents.iter().zip(self.own_parents(commit));
            for (parent, _) in parents.filter(|(_, own)| own.is_none()) {
                self.extend(Arc::make_mut(&mut set), parent);
            }
            inherited[commit] = set;
        }
        inherited
    }
}
