//! Replays the fork's commits, to know which commit wrote each line and what became of it.

mod merge;
mod survival;

use std::ops::Range;
use std::sync::Arc;

use rocready_history::BlobId;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::content::{Edit, Family, Lookalikes, Patch};
use crate::graph::Graph;
use crate::work::Work;

/// A line of an edit's patch, among its added or its removed ones.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct LineId {
    edit: u32,
    index: u32,
}

impl LineId {
    pub fn new(edit: usize, index: usize) -> Self {
        Self { edit: edit as u32, index: index as u32 }
    }

    pub fn edit(self) -> usize {
        self.edit as usize
    }

    pub fn index(self) -> usize {
        self.index as usize
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Source {
    /// This edit wrote it.
    New,
    /// It was moved or laid out anew. The fork wrote it first as this line, unless it is upstream's.
    Moved(Option<LineId>),
    /// It takes back this removal.
    Restored(LineId),
    /// A merge has it from a parent.
    Inherited,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fate {
    Gone,
    Moved,
    Restored,
}

pub struct Added {
    pub source: Source,
    /// Whether the fork still has it.
    pub survives: bool,
}

pub struct Removed {
    /// The added line that this was, unless it is upstream's.
    pub origin: Option<LineId>,
    pub fate: Fate,
    /// Whether this is why the fork lacks a line of the merge base.
    pub survives: bool,
}

/// Runs beside an edit's patch.
#[derive(Default)]
pub struct Record {
    pub added: Vec<Added>,
    pub removed: Vec<Removed>,
    /// The file after the edit, where upstream has the very same one.
    pub result: Option<Arc<Tracked>>,
}

/// A version of a file, and the lines in it that the fork put there, by number.
pub struct Tracked {
    blob: BlobId,
    pub lines: Vec<(usize, LineId)>,
}

/// The files that the fork has changed, at one commit.
pub type State<'a> = FxHashMap<&'a str, Arc<Tracked>>;

pub struct Ledger<'a> {
    /// Beside the fork's edits.
    pub records: Vec<Record>,
    pub tip: Arc<State<'a>>,
    /// At each commit that was asked for.
    pub snapshots: FxHashMap<usize, Arc<State<'a>>>,
    work: &'a Work,
    /// The removals that a later commit may take back.
    removals: FxHashMap<Family, Lookalikes<LineId>>,
    /// How many significant lines each commit has left, so far.
    standing: FxHashMap<usize, isize>,
}

impl<'a> Ledger<'a> {
    pub fn replay(graph: &Graph, work: &'a Work, snapshots: &[usize]) -> Self {
        let records = work.fork.iter().map(|_| Record::default()).collect();
        let (tip, removals, standing) = Default::default();
        let mut ledger = Self { records, tip, snapshots: FxHashMap::default(), work, removals, standing };
        let upstream_blobs: FxHashSet<BlobId> = work.upstream.iter().filter_map(|edit| Some(edit.new?.id)).collect();
        let parents = graph.own().flat_map(|commit| graph.own_parents(commit).flatten().map(move |own| (own, commit)));
        let last_child: FxHashMap<usize, usize> = parents.collect();
        let mut states: FxHashMap<usize, Arc<State>> = FxHashMap::default();
        for commit in graph.own() {
            // A state that nothing else needs is changed in place.
            let mut parents = graph.own_parents(commit).map(|parent| match parent {
                Some(parent) if last_child[&parent] == commit => states.remove(&parent).unwrap_or_default(),
                Some(parent) => states[&parent].clone(),
                None => Arc::default(),
            });
            let mut state = parents.next().unwrap_or_default();
            let others: Vec<Arc<State>> = parents.collect();
            let edits = work.edits_of(commit);
            match others.is_empty() {
                true => ledger.commit(edits.clone(), Arc::make_mut(&mut state)),
                false => ledger.merge(edits.clone(), Arc::make_mut(&mut state), &others),
            }
            for index in edits {
                let file = state.get(work.fork[index].path.as_str());
                ledger.records[index].result = file.filter(|file| upstream_blobs.contains(&file.blob)).cloned();
            }
            if snapshots.contains(&commit) {
                ledger.snapshots.insert(commit, state.clone());
            }
            match last_child.contains_key(&commit) {
                true => drop(states.insert(commit, state)),
                false => ledger.tip = state,
            }
        }
        ledger.mark_surviving_lines();
        ledger.mark_surviving_removals();
        ledger
    }

    /// The line as the fork first wrote it, unless it only moved one of upstream's.
    pub fn first_written(&self, id: LineId) -> Option<LineId> {
        match self.records[id.edit()].added[id.index()].source {
            Source::Moved(first) => first,
            _ => Some(id),
        }
    }

    fn commit(&mut self, edits: Range<usize>, state: &mut State<'a>) {
        let (work, mut movable) = (self.work, Lookalikes::default());
        let kept: Vec<_> = edits.clone().map(|index| self.remove_lines(index, state, &mut movable)).collect();
        for (index, mut lines) in edits.clone().zip(kept) {
            let edit = &work.fork[index];
            for hunk in &edit.patch.hunks {
                for (offset, at) in hunk.added.clone().enumerate() {
                    let laid_out =
                        || LineId::new(index, hunk.removed.start + offset * hunk.removed.len() / hunk.added.len());
                    let moved = if hunk.is_layout { Some(laid_out()) } else { movable.take(&edit.patch.added[at]) };
                    let (source, origin) = self.trace(LineId::new(index, at), moved);
                    self.records[index].added.push(Added { source, survives: false });
                    lines.extend(origin.map(|origin| (hunk.new_start + offset, origin)));
                }
            }
            track(state, edit, lines);
        }
        self.remember_removals(edits);
    }

    /// Takes the edit's old version out of `state`, and gives the lines that stay.
    fn remove_lines(
        &mut self,
        index: usize,
        state: &mut State,
        movable: &mut Lookalikes<LineId>,
    ) -> Vec<(usize, LineId)> {
        let edit = &self.work.fork[index];
        let (patch, removed) = (&edit.patch, &mut self.records[index].removed);
        for hunk in &patch.hunks {
            for at in hunk.removed.clone() {
                let fate = if hunk.is_layout { Fate::Moved } else { Fate::Gone };
                removed.push(Removed { origin: None, fate, survives: false });
                if !hunk.is_layout {
                    movable.insert(&patch.removed[at], LineId::new(index, at));
                }
            }
        }
        let old = state.remove(edit.old_path());
        carry(old.as_deref(), patch, |at, origin| removed[at].origin = Some(origin))
    }

    /// Where an added line comes from, and what stands for it in its file.
    fn trace(&mut self, id: LineId, moved: Option<LineId>) -> (Source, Option<LineId>) {
        if let Some(moved) = moved {
            let removed = &mut self.records[moved.edit()].removed[moved.index()];
            removed.fate = Fate::Moved;
            let origin = removed.origin;
            return (Source::Moved(origin.and_then(|origin| self.first_written(origin))), Some(id));
        }
        let edit = &self.work.fork[id.edit()];
        let line = &edit.patch.added[id.index()];
        if let Some(removal) = self.removals.get_mut(&edit.family).and_then(|removals| removals.take(line)) {
            let removed = &mut self.records[removal.edit()].removed[removal.index()];
            let origin = removed.origin;
            // Upstream may have dropped its line meanwhile, and then it is the fork's now.
            if origin.is_some() || !self.work.net.adds(edit.family, line) {
                removed.fate = Fate::Restored;
                origin.inspect(|&origin| self.count(origin, 1));
                return (Source::Restored(removal), origin);
            }
        }
        self.count(id, 1);
        (Source::New, Some(id))
    }

    fn count(&mut self, id: LineId, change: isize) {
        let edit = &self.work.fork[id.edit()];
        if edit.patch.added[id.index()].is_significant() {
            *self.standing.entry(edit.commit).or_default() += change;
        }
    }

    fn remember_removals(&mut self, edits: Range<usize>) {
        let work = self.work;
        let mut gone = Vec::new();
        for index in edits {
            let removed = self.records[index].removed.iter().enumerate().filter(|(_, line)| line.fate == Fate::Gone);
            gone.extend(removed.map(|(at, line)| (LineId::new(index, at), line.origin)));
        }
        gone.iter().filter_map(|(_, origin)| *origin).for_each(|origin| self.count(origin, -1));
        for (id, origin) in gone {
            let edit = &work.fork[id.edit()];
            let has_nothing = |commit| self.standing.get(&commit).is_none_or(|&lines| lines <= 0);
            // After a plain revert, the commit that brings the work back is its author.
            if !(has_nothing(edit.commit) && origin.is_some_and(|origin| has_nothing(work.fork[origin.edit()].commit)))
            {
                self.removals.entry(edit.family).or_default().insert(&edit.patch.removed[id.index()], id);
            }
        }
    }
}

/// The lines of `file` that `patch` keeps, under their new numbers.
fn carry(file: Option<&Tracked>, patch: &Patch, mut on_removal: impl FnMut(usize, LineId)) -> Vec<(usize, LineId)> {
    let lines = file.iter().flat_map(|file| &file.lines);
    lines.filter_map(|&(number, id)| Some((patch.follow(number).map_err(|at| on_removal(at, id)).ok()?, id))).collect()
}

fn track<'a>(state: &mut State<'a>, edit: &'a Edit, mut lines: Vec<(usize, LineId)>) {
    // Where parents of a merge both have a line, the first one's stays.
    lines.sort_by_key(|(number, _)| *number);
    lines.dedup_by_key(|(number, _)| *number);
    if let Some(new) = edit.new {
        state.insert(&edit.path, Arc::new(Tracked { blob: new.id, lines }));
    }
}
