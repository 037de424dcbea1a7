//! Which of the fork's changes still show at its tip.

use rustc_hash::FxHashMap;

use super::{Fate, Ledger, LineId};
use crate::content::{Family, Line, Lookalikes};

impl Ledger<'_> {
    pub(super) fn mark_surviving_lines(&mut self) {
        for &(_, id) in self.tip.clone().values().flat_map(|file| &file.lines) {
            for id in self.first_written(id).into_iter().chain([id]) {
                self.records[id.edit()].added[id.index()].survives = true;
            }
        }
    }

    /// Gives each line of the merge base that the fork lacks to the last commit that removed such a line.
    pub(super) fn mark_surviving_removals(&mut self) {
        let work = self.work;
        let mut by_place: FxHashMap<Family, Lookalikes<LineId>> = FxHashMap::default();
        let mut by_key: FxHashMap<(Family, u64), Vec<LineId>> = FxHashMap::default();
        for (index, (edit, record)) in work.fork.iter().zip(&self.records).enumerate() {
            for (at, removed) in record.removed.iter().enumerate().filter(|(_, line)| line.fate != Fate::Restored) {
                let (line, id) = (&edit.patch.removed[at], LineId::new(index, at));
                by_place.entry(edit.family).or_default().insert(line, id);
                if removed.origin.is_none() {
                    by_key.entry((edit.family, line.key)).or_default().push(id);
                }
            }
        }
        let mut claim =
            |id: LineId| !std::mem::replace(&mut self.records[id.edit()].removed[id.index()].survives, true);
        let lacked = work.net.edits.iter().flat_map(|edit| edit.patch.removed.iter().map(|line| (edit.family, line)));
        let is_claimed = |(family, line): &(Family, &Line)| {
            by_place.get_mut(family).and_then(|ids| ids.take(line)).is_some_and(&mut claim)
        };
        // Upstream may have changed both neighbours of a line before the fork merged it.
        for (family, line) in lacked.partition::<Vec<_>, _>(is_claimed).1 {
            if let Some(ids) = by_key.get_mut(&(family, line.key)) {
                std::iter::from_fn(|| ids.pop()).any(&mut claim);
            }
        }
    }
}
