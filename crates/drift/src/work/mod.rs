//! What each side's commits did, read from git once.

mod upstream;

use std::ops::Range;

use anyhow::Result;
use rocready_core::path::file_name;
use rocready_history::{Change, Comparison, Repository};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::Options;
use crate::content::{Edit, Families, Family, Files, Line, Lookalikes, load_patches, pair_renames};
use crate::graph::Graph;

/// The files where the two sides stand, and where they last met.
pub struct Tips {
    pub fork: Files,
    pub upstream: Files,
    pub merge_base: Files,
}

pub struct Work {
    /// By commit. A merge's are against its first parent, and only in files that the fork has changed itself.
    pub fork: Vec<Edit>,
    /// For an edit of a merge that equals none of its parents, the edits from the further parents.
    pub other_parents: FxHashMap<usize, Vec<Edit>>,
    /// By commit. A patch that cannot hold work of the fork is empty.
    pub upstream: Vec<Edit>,
    pub net: Net,
    /// The commits whose changes are unknown, since a folder or a parent is missing.
    pub unreadable: FxHashSet<usize>,
    /// The commits that change a path which the user asked about.
    pub in_scope: FxHashSet<usize>,
}

/// What the fork has changed since the merge base, all in all.
#[derive(Default)]
pub struct Net {
    pub edits: Vec<Edit>,
    places: FxHashMap<Family, Vec<usize>>,
    added: FxHashMap<Family, Lookalikes<()>>,
}

impl Net {
    fn of(edits: Vec<Edit>) -> Self {
        let mut net = Self::default();
        for (place, edit) in edits.iter().enumerate() {
            net.places.entry(edit.family).or_default().push(place);
            let known = net.added.entry(edit.family).or_default();
            edit.patch.added.iter().for_each(|line| known.insert(line, ()));
        }
        Self { edits, ..net }
    }

    pub fn edits_of(&self, family: Family) -> impl Iterator<Item = &Edit> {
        self.places.get(&family).into_iter().flatten().map(|&place| &self.edits[place])
    }

    pub fn adds(&self, family: Family, line: &Line) -> bool {
        self.added.get(&family).is_some_and(|lines| lines.has_had(line))
    }
}

impl Work {
    /// `cut_off` holds the commits whose parents a shallow clone left out.
    pub fn read(
        repository: &Repository,
        graph: &Graph,
        tips: &Tips,
        cut_off: &[usize],
        options: &Options,
    ) -> Result<Self> {
        let mut reader = Reader { repository, graph, unreadable: cut_off.iter().copied().collect() };
        let (merges, plain): (Vec<usize>, Vec<usize>) = graph.own().partition(|&commit| graph.is_merge(commit));
        let theirs: Vec<usize> =
            graph.in_upstream.without(&Default::default()).filter(|&c| !graph.is_merge(c)).collect();
        let mut fork = reader.edits(&plain)?;
        let mut upstream = reader.edits(&theirs)?;
        let resolved = reader.changes(&merges, usize::MAX)?;

        let asked_of_fork = fork.iter().filter(|edit| options.includes(&edit.path));
        let asked_of_upstream = upstream.iter().filter(|edit| options.includes_upstream(&edit.path));
        let in_scope = asked_of_fork.clone().chain(asked_of_upstream).map(|edit| edit.commit).collect();
        // Files leave the folders that were asked about, and come into them, mostly under the same name.
        let names: FxHashSet<String> = asked_of_fork.map(|edit| file_name(&edit.path).to_owned()).collect();
        let is_wanted = |path: &str| options.includes(path) || names.contains(file_name(path));
        fork.retain(|edit| is_wanted(&edit.path));
        upstream.retain(|edit| edit.old.is_none() || is_wanted(&edit.path) || options.includes_upstream(&edit.path));
        if plain.is_empty() && resolved.is_empty() {
            upstream.clear();
        }
        let mut net = Edit::between(&tips.merge_base, &tips.fork, is_wanted);

        let resolved: FxHashMap<(usize, &str), &Change> = (resolved.iter())
            .filter(|(_, change)| is_wanted(&change.path))
            .map(|(commit, change)| ((*commit, change.path.as_str()), change))
            .collect();
        let mut merged = reader.edits(&merges)?;
        let touched: FxHashSet<&str> =
            fork.iter().map(|edit| &*edit.path).chain(resolved.keys().map(|key| key.1)).collect();
        merged.retain(|edit| touched.contains(edit.path.as_str()));
        for edits in [&mut fork, &mut upstream, &mut net] {
            pair_renames(repository, edits)?;
        }
        fork.append(&mut merged);
        fork.sort_by_key(|edit| edit.commit);
        let further = |(index, edit): (usize, &Edit)| {
            let change = resolved.get(&(edit.commit, edit.path.as_str()))?;
            Some((index, change.before[1..].iter().map(|&old| Edit { old, ..edit.clone() }).collect()))
        };
        let mut other_parents: FxHashMap<usize, Vec<Edit>> = fork.iter().enumerate().filter_map(further).collect();

        assign_families([&mut fork, &mut upstream, &mut net], options);
        load_patches(
            repository,
            fork.iter_mut().chain(other_parents.values_mut().flatten()).chain(&mut net),
            &|_, _| true,
        )?;
        let is_own = |(index, edit): &(usize, &Edit)| !graph.is_merge(edit.commit) || other_parents.contains_key(index);
        let own: Vec<&Edit> = fork.iter().enumerate().filter(is_own).map(|(_, edit)| edit).collect();
        upstream::load_patches_for(repository, graph, &own, &mut upstream)?;
        Ok(Self { fork, other_parents, upstream, net: Net::of(net), unreadable: reader.unreadable, in_scope })
    }

    /// The places of a fork commit's edits.
    pub fn edits_of(&self, commit: usize) -> Range<usize> {
        self.fork.partition_point(|edit| edit.commit < commit)..self.fork.partition_point(|edit| edit.commit <= commit)
    }

    pub fn upstream_edits_of(&self, commit: usize) -> Range<usize> {
        let edits = &self.upstream;
        edits.partition_point(|edit| edit.commit < commit)..edits.partition_point(|edit| edit.commit <= commit)
    }
}

fn assign_families(mut lists: [&mut Vec<Edit>; 3], options: &Options) {
    let mut families = Families::default();
    for edit in lists.iter().flat_map(|edits| edits.iter()) {
        families.join(edit.old_path(), &edit.path);
    }
    for edit in lists[0].iter() {
        options.upstream_path(&edit.path).inspect(|theirs| families.join(&edit.path, theirs));
    }
    for edit in lists.iter_mut().flat_map(|edits| edits.iter_mut()) {
        edit.family = families.of(&edit.path);
    }
}

struct Reader<'a> {
    repository: &'a Repository,
    graph: &'a Graph,
    unreadable: FxHashSet<usize>,
}

impl Reader<'_> {
    fn edits(&mut self, commits: &[usize]) -> Result<Vec<Edit>> {
        let changes = self.changes(commits, 1)?.into_iter();
        Ok(changes.map(|(commit, change)| Edit::new(commit, change.path, change.before[0], change.after)).collect())
    }

    /// The files in which each commit differs from all of its first few parents.
    fn changes(&mut self, commits: &[usize], parents: usize) -> Result<Vec<(usize, Change)>> {
        let commits: Vec<usize> = commits.iter().copied().filter(|commit| !self.unreadable.contains(commit)).collect();
        let logged = commits.iter().map(|&commit| &self.graph.commits[commit]);
        let comparisons: Vec<Comparison> =
            logged.map(|c| (&c.id, &c.parents[..parents.min(c.parents.len())])).collect();
        let mut all = Vec::new();
        for (commit, changes) in commits.into_iter().zip(self.repository.changes(&comparisons)?) {
            match changes {
                Some(changes) => all.extend(changes.into_iter().map(|change| (commit, change))),
                None => drop(self.unreadable.insert(commit)),
            }
        }
        Ok(all)
    }
}
