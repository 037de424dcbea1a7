//! Carries the fork's lines through a merge.

use std::ops::Range;
use std::sync::Arc;

use super::{Added, Ledger, LineId, Source, State, Tracked, carry, track};
use crate::content::{Lookalikes, Patch};

impl<'a> Ledger<'a> {
    /// `state` is that of the first parent.
    pub(super) fn merge(&mut self, edits: Range<usize>, state: &mut State<'a>, others: &[Arc<State<'a>>]) {
        let work = self.work;
        let (mut movable, mut resolved) = (Lookalikes::default(), Vec::new());
        for index in edits {
            let edit = &work.fork[index];
            let path = edit.path.as_str();
            let mut carried = |file: Option<&Arc<Tracked>>, patch: &Patch| {
                carry(file.map(|file| &**file), patch, |at, origin| movable.insert(&patch.removed[at], origin))
            };
            let mut lines = carried(state.remove(path).as_ref(), &edit.patch);
            let is_the_result = |file: &&Arc<Tracked>| edit.new.is_some_and(|new| new.id == file.blob);
            if let Some(further) = work.other_parents.get(&index) {
                for (other, edit) in others.iter().zip(further) {
                    lines.extend(carried(other.get(path), &edit.patch));
                }
                resolved.push((index, further, lines));
            } else if let Some(file) = others.iter().filter_map(|other| other.get(path)).find(is_the_result) {
                state.insert(path, file.clone());
            } else {
                track(state, edit, lines);
            }
        }
        for (index, further, mut lines) in resolved {
            let edit = &work.fork[index];
            for hunk in &edit.patch.hunks {
                for (number, at) in (hunk.new_start..).zip(hunk.added.clone()) {
                    let line = &edit.patch.added[at];
                    let mut source = Source::Inherited;
                    if further.iter().all(|other| other.patch.adds_line(number)) {
                        // Where upstream renamed a file, the merge moves the fork's lines into it.
                        if let Some(origin) = movable.take(line) {
                            lines.push((number, origin));
                        } else if work.net.adds(edit.family, line) {
                            source = Source::New;
                            lines.push((number, LineId::new(index, at)));
                        }
                    }
                    self.records[index].added.push(Added { source, survives: false });
                }
            }
            track(state, edit, lines);
        }
    }
}
