//! Looks for one fork edit.

use std::cmp::Reverse;

use rocready_core::path::file_name;
use rustc_hash::{FxHashMap, FxHashSet};

use super::index::Index;
use super::runs::{Needles, Openings, Run};
use super::{Found, Likeness, Matched, Novelty, significant};
use crate::content::{Edit, Line, Lookalikes, Patch};
use crate::ledger::Record;

/// A run of so many lines in the same file is no coincidence, whatever stands around it.
const LONG_RUN: usize = 8;
const LONG_RUN_OF_REMOVALS: usize = 3;
/// Nor are so many new lines in one edit of another file.
const MANY_NEW_LINES: usize = 3;

/// An upstream edit, and the pairs of our lines and its lines that are the same.
type Offer = (usize, Vec<(usize, usize)>);

struct Search<'a> {
    index: &'a Index<'a>,
    ours: &'a Edit,
    novelty: &'a [Novelty],
    home: Vec<usize>,
}

pub fn search(index: &Index, edit: usize, record: &Record, novelty: &[Novelty]) -> Matched {
    let ours = &index.work.fork[edit];
    let is_whole =
        |&theirs: &usize| ours.is_opaque() || ours.old.is_none() && index.work.upstream[theirs].old.is_none();
    let whole = index.twin(ours).or_else(|| index.same_result(ours).filter(is_whole));
    let whole = whole.map(|theirs| Found { edit: Some(theirs), likeness: Likeness::Exact });
    let mut matched = Matched {
        added: vec![whole; record.added.len()],
        removed: vec![whole; record.removed.len()],
        novelty: novelty.to_vec(),
        file: whole,
    };
    if whole.is_some() {
        return matched;
    }
    let search = Search { index, ours, novelty, home: index.at_home(ours) };
    matched.file = search.file().map(|theirs| Found { edit: Some(theirs), likeness: Likeness::Exact });
    if !record.added.is_empty() {
        search.added(&mut matched.added);
        search.reflowed(&mut matched.added);
        search.amended(&mut matched.added);
        search.exact(&mut matched.added, |patch| &patch.added, |_| true);
    }
    if ours.new.is_none() {
        matched.removed.fill(matched.file);
    }
    if matched.removed.contains(&None) {
        search.removed(&mut matched.removed);
        if ours.new.is_some() {
            search.exact(&mut matched.removed, |patch| &patch.removed, |line| !line.is_significant());
        }
    }
    matched
}

impl Search<'_> {
    fn edit(&self, theirs: usize) -> &Edit {
        &self.index.work.upstream[theirs]
    }

    /// The upstream edit that deletes the file too, or gives it the same name and mode.
    fn file(&self) -> Option<usize> {
        let ours = self.ours;
        self.home.iter().copied().find(|&theirs| {
            let theirs = self.edit(theirs);
            let Some(new) = ours.new else { return theirs.new.is_none() };
            let is_named = theirs.path == ours.path && (theirs.old.is_none() || theirs.from.is_some());
            let has_mode =
                theirs.new.is_some_and(|file| file.mode == new.mode) && (theirs.old.is_none() || theirs.changes_mode());
            !ours.is_opaque() && (ours.from.is_none() || is_named) && (!ours.changes_mode() || has_mode)
        })
    }

    fn has(&self, run: &Run, wanted: impl Fn(Novelty) -> bool) -> bool {
        run.pairs.iter().any(|(ours, _)| wanted(self.novelty[*ours]))
    }

    fn is_sure_at_home(&self, run: &Run) -> bool {
        let is_in_place = run.anchors > 0 || run.pairs.len() >= LONG_RUN;
        is_in_place && !run.is_retouched || self.has(run, |novelty| novelty == Novelty::Unique)
    }

    /// One equal line among other neighbours may be in another function, and is no evidence by itself.
    fn is_one_stray_line(&self, runs: &[Run], theirs: usize) -> bool {
        let mut keys = runs.iter().flat_map(|run| &run.pairs).map(|(ours, _)| self.ours.patch.added[*ours].key);
        let first = keys.next();
        keys.all(|key| Some(key) == first)
            && runs.iter().all(|run| run.anchors == 0)
            && !self.index.has_same_subject(self.ours, theirs)
    }

    fn added(&self, found: &mut [Option<Found>]) {
        let needles = Needles::of(&self.ours.patch.added);
        let size = significant(&self.ours.patch.added).count();
        let runs = |theirs: usize| needles.runs(&self.edit(theirs).patch.added, |_| true);
        let at_home = self.home.iter().map(|&theirs| {
            let runs = Some(runs(theirs)).filter(|runs| !self.is_one_stray_line(runs, theirs)).unwrap_or_default();
            (theirs, pair_off(runs, size, |run| self.is_sure_at_home(run)))
        });
        let elsewhere = self.index.elsewhere(self.ours, self.novelty).into_iter().map(|(theirs, new_lines)| {
            let is_namesake = file_name(&self.edit(theirs).path) == file_name(&self.ours.path);
            let is_sure = |run: &Run| {
                let are_new_files = self.ours.old.is_none() && self.edit(theirs).old.is_none();
                let is_all_of_it = run.pairs.len() == size && (new_lines > 1 || are_new_files);
                self.has(run, |novelty| novelty != Novelty::Common)
                    && (new_lines >= MANY_NEW_LINES
                        || run.inner_anchors > 0
                        || is_all_of_it
                        || is_namesake && run.anchors > 0)
            };
            (theirs, pair_off(runs(theirs), size, is_sure))
        });
        self.accept(at_home.chain(elsewhere).collect(), found, Likeness::Same);

        // Whoever picks a commit brings along the lines of other commits that it needs.
        let is_picked = found
            .iter()
            .flatten()
            .filter_map(|found| found.edit)
            .any(|theirs| self.index.has_same_subject(self.ours, theirs));
        if is_picked {
            let is_lost = |run: &Run| {
                run.pairs.iter().all(|(ours, _)| found[*ours].is_none() && self.novelty[*ours] == Novelty::Common)
            };
            let offers = self
                .home
                .iter()
                .map(|&theirs| (theirs, runs(theirs).into_iter().filter(is_lost).flat_map(|run| run.pairs).collect()));
            self.accept(offers.collect(), found, Likeness::Same);
        }
    }

    fn reflowed(&self, found: &mut [Option<Found>]) {
        let lost = significant(&self.ours.patch.added).map(|(at, _)| at).filter(|&at| found[at].is_none());
        let openings = Openings::of(&self.ours.patch, lost.filter(|_| !self.home.is_empty()));
        if openings.is_empty() {
            return;
        }
        let offer = |&theirs: &usize| {
            let runs = openings.runs(&self.edit(theirs).patch).into_iter().filter(|run| self.is_sure_at_home(run));
            (theirs, runs.flat_map(|run| run.pairs).collect())
        };
        self.accept(self.home.iter().map(offer).collect(), found, Likeness::Altered);
    }

    /// Where upstream took nearly all of an edit and has a line of its own in the place of one, it changed that one.
    fn amended(&self, found: &mut [Option<Found>]) {
        let lines = &self.ours.patch.added;
        let mut taken: FxHashMap<usize, usize> = FxHashMap::default();
        for theirs in significant(lines).filter_map(|(at, _)| found[at]?.edit) {
            *taken.entry(theirs).or_default() += 1;
        }
        let size = significant(lines).count();
        let Some((theirs, _)) = taken.into_iter().find(|(_, taken)| taken * 3 >= size * 2) else { return };
        let mut foreign = Lookalikes::default();
        for (_, line) in
            significant(&self.edit(theirs).patch.added).filter(|(_, line)| !self.index.fork_adds.contains(&line.key))
        {
            foreign.insert(&Line { key: 0, ..*line }, ());
        }
        for (at, line) in significant(lines) {
            if found[at].is_none() && foreign.take(&Line { key: 0, ..*line }).is_some() {
                found[at] = Some(Found { edit: Some(theirs), likeness: Likeness::Altered });
            }
        }
    }

    fn removed(&self, found: &mut [Option<Found>]) {
        let needles = Needles::of(&self.ours.patch.removed);
        let size = significant(&self.ours.patch.removed).count();
        let offer = |&theirs: &usize| {
            let patch = &self.edit(theirs).patch;
            let counts = self.removals_like_ours(patch);
            let is_sure = |run: &Run| run.anchors > 0 || run.pairs.len() >= LONG_RUN_OF_REMOVALS;
            (theirs, pair_off(needles.runs(&patch.removed, |at| counts[at]), size, is_sure))
        };
        // To delete a file is not to take a change to it, nor does a change to a like file delete this one.
        let edits = self.home.iter().filter(|&&theirs| match self.ours.new {
            Some(_) => self.edit(theirs).new.is_some(),
            None => self.edit(theirs).family == self.ours.family,
        });
        self.accept(edits.map(offer).collect(), found, Likeness::Same);
    }

    /// For each line that `theirs` removes, whether its hunk does mostly what the fork did. A line that upstream
    /// rewrote, or dropped with all around it, is not the fork's removal.
    fn removals_like_ours(&self, theirs: &Patch) -> Vec<bool> {
        let is_mostly = |lines: &[Line], known: &FxHashSet<u64>| {
            significant(lines).filter(|(_, line)| known.contains(&line.key)).count() * 2 >= significant(lines).count()
        };
        let hunks = theirs.hunks.iter().flat_map(|hunk| {
            let (removed, added) = (&theirs.removed[hunk.removed.clone()], &theirs.added[hunk.added.clone()]);
            let counts = is_mostly(removed, &self.index.fork_removes) && is_mostly(added, &self.index.fork_adds);
            removed.iter().map(move |line| counts && !line.is_retouched)
        });
        hunks.collect()
    }

    /// Marks the lines that upstream has to the letter, which alone speaks for a moved or a trivial line.
    fn exact(&self, found: &mut [Option<Found>], lines: fn(&Patch) -> &Vec<Line>, counts: fn(&Line) -> bool) {
        let mut open: FxHashMap<u64, Vec<usize>> = FxHashMap::default();
        for (at, line) in lines(&self.ours.patch).iter().enumerate().filter(|(_, line)| counts(line)) {
            open.entry(line.signature()).or_default().push(at);
        }
        let spellings: FxHashSet<u32> = lines(&self.ours.patch).iter().map(|line| line.spelling).collect();
        for &theirs in self.home.iter().filter(|&&theirs| self.edit(theirs).new.is_some()) {
            for line in lines(&self.edit(theirs).patch).iter().filter(|line| spellings.contains(&line.spelling)) {
                for at in open.remove(&line.signature()).into_iter().flatten() {
                    found[at] = Some(Found {
                        edit: found[at].map_or(Some(theirs), |found| found.edit),
                        likeness: Likeness::Exact,
                    });
                }
            }
        }
    }

    /// Each line goes to the edit with the same subject, or else to the one that has most of ours, or the next in time.
    fn accept(&self, mut offers: Vec<Offer>, found: &mut [Option<Found>], likeness: Likeness) {
        let (index, ours) = (self.index, self.ours);
        offers.retain(|(theirs, pairs)| !pairs.is_empty() && !index.only_reformats(ours, *theirs));
        offers.sort_by_key(|(theirs, pairs)| {
            (!index.has_same_subject(ours, *theirs), Reverse(pairs.len()), index.is_older(ours, *theirs), *theirs)
        });
        for (theirs, pairs) in offers {
            for (ours, _) in pairs {
                found[ours].get_or_insert(Found { edit: Some(theirs), likeness });
            }
        }
    }
}

/// Pairs lines one to one, the best runs first. Where the sure runs hold half of our `size` lines, the others count too.
fn pair_off(runs: Vec<Run>, size: usize, is_sure: impl Fn(&Run) -> bool) -> Vec<(usize, usize)> {
    let mut runs: Vec<(bool, Run)> = runs.into_iter().map(|run| (is_sure(&run), run)).collect();
    runs.sort_by_key(|(is_sure, run)| Reverse((*is_sure, run.pairs.len() + run.anchors)));
    let (mut pairs, mut ours, mut theirs) = (Vec::new(), FxHashSet::default(), FxHashSet::default());
    for (is_sure, run) in runs {
        if !is_sure && (pairs.is_empty() || pairs.len() * 2 < size) {
            break;
        }
        for pair in run.pairs {
            if !ours.contains(&pair.0) && theirs.insert(pair.1) {
                ours.insert(pair.0);
                pairs.push(pair);
            }
        }
    }
    pairs
}
