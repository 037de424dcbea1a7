//! What became of each change of one commit.

use std::collections::BTreeMap;

use rocready_core::path::stem_and_extension;
use rustc_hash::FxHashSet;

use crate::content::{Edit, Hunk, Line, is_comment};
use crate::ledger::{Fate, LineId, Source};
use crate::matching::{Found, Likeness, Matched, Novelty};
use crate::{Changes, Study};

/// As evidence, a line that both sides wrote weighs as much as this many that both deleted.
const WEIGHT_OF_WRITING: usize = 16;
const MOST_COMMENTS_PER_LINE: usize = 3;

#[derive(Default)]
pub struct Tally {
    pub changes: Changes,
    /// How many of the changes that upstream has can be no coincidence, and how many the fork still has.
    pub telling: usize,
    pub kept: usize,
    /// How many lines it wrote, how many of those upstream has, and how many of those were new to the project.
    pub written: usize,
    pub taken: usize,
    pub taken_new: usize,
    /// How many lines that it brought back upstream has.
    pub taken_restored: usize,
    /// Whether upstream has all of one file's changes, and whether it lacks much of another's.
    pub has_whole_file: bool,
    pub lacks_much_of_a_file: bool,
    /// The weight of the changes that each upstream edit has.
    pub evidence: BTreeMap<usize, usize>,
    /// How many changes are in another file, or under a path that the fork does not use.
    pub elsewhere: usize,
    /// How many changes of each earlier fork commit it takes back.
    pub takes_back: BTreeMap<usize, usize>,
    /// Whether upstream has one of those, as far as the fork has not merged it.
    pub takes_back_upstreams: bool,
    /// How many of its files the repository lacks.
    pub missing: usize,
}

impl Tally {
    /// Counts significant lines. Only a commit that has none is judged by its layout, moves and brackets.
    pub fn of(study: &Study, edits: &[usize]) -> Self {
        let count = |changes: fn(&mut Self, &Study, usize)| {
            let mut tally = Self::default();
            for &edit in edits {
                let before = (tally.changes, tally.telling, tally.taken_new);
                changes(&mut tally, study, edit);
                let upstream = tally.changes.upstream - before.0.upstream;
                let fork_only = tally.changes.fork_only - before.0.fork_only;
                // Both sides may have deleted the same old lines by themselves.
                let ours = &study.work.fork[edit];
                let is_about_the_file = tally.telling > before.1 && (ours.is_opaque() || ours.new.is_none());
                tally.has_whole_file |= (tally.taken_new > before.2 || is_about_the_file) && fork_only == 0;
                tally.lacks_much_of_a_file |= fork_only * 3 > upstream;
            }
            tally
        };
        let tally = count(Self::substance);
        let is_empty = tally.changes == Changes::default() && tally.takes_back.is_empty() && tally.missing == 0;
        if is_empty { count(Self::form) } else { tally }
    }

    pub fn total(&self) -> usize {
        self.changes.upstream + self.changes.fork_only + self.changes.gone
    }

    fn add(&mut self, study: &Study, ours: &Edit, found: Option<Found>, survives: bool, is_telling: bool) {
        let Some(found) = found else {
            *(if survives { &mut self.changes.fork_only } else { &mut self.changes.gone }) += 1;
            return;
        };
        self.changes.upstream += 1;
        self.telling += usize::from(is_telling);
        self.kept += usize::from(survives);
        if let Some(theirs) = found.edit {
            *self.evidence.entry(theirs).or_default() += 1;
            let Edit { path, family, .. } = &study.work.upstream[theirs];
            let is_renamed = *path != ours.path && !study.tips.fork.contains_key(path);
            self.elsewhere += usize::from(is_renamed || *family != ours.family);
        }
    }

    fn take_back(&mut self, study: &Study, line: LineId) {
        *self.takes_back.entry(study.work.fork[line.edit()].commit).or_default() += 1;
    }

    fn substance(&mut self, study: &Study, index: usize) {
        let (edit, record, matched) = (&study.work.fork[index], &study.ledger.records[index], &study.matched[index]);
        if edit.is_missing() && matched.file.is_none() {
            self.missing += 1;
        } else if edit.is_opaque() || edit.from.is_some() || edit.changes_mode() {
            let is_telling = edit.is_opaque() && edit.new.or(edit.old).is_some_and(|file| !file.id.is_of_nothing());
            self.add(study, edit, matched.file, file_change_survives(study, edit), is_telling);
        }
        let texts: Vec<&str> = edit.patch.text.split_terminator('\n').collect();
        let mut dropped = FxHashSet::default();
        for hunk in &edit.patch.hunks {
            let comments = comments_on_taken_code(edit, matched, hunk, &texts);
            let significant = |lines: &[Line], at: &usize| lines[*at].is_significant();
            let (mut written, fork_only) = (0, self.changes.fork_only);
            for at in hunk.added.clone().filter(|at| significant(&edit.patch.added, at)) {
                let (added, found) = (&record.added[at], matched.added[at]);
                match added.source {
                    Source::New if found.is_none() && comments.binary_search(&at).is_ok() => {}
                    Source::New => {
                        written += 1;
                        let is_new = matched.novelty[at] != Novelty::Common;
                        self.written += 1;
                        // Copies of a line that the fork has dropped again may be one coincidence.
                        let is_taken = found.is_some() && (added.survives || dropped.insert(edit.patch.added[at].key));
                        self.taken += usize::from(is_taken);
                        self.taken_new += usize::from(is_taken && is_new);
                        self.add(study, edit, found, added.survives, is_new);
                        if let Some(theirs) = found.and_then(|found| found.edit) {
                            *self.evidence.entry(theirs).or_default() += WEIGHT_OF_WRITING - 1;
                        }
                    }
                    Source::Restored(removal) if found.is_none() => {
                        self.takes_back_upstreams |=
                            is_unmerged(study, study.matched[removal.edit()].removed[removal.index()]);
                        self.take_back(study, removal);
                    }
                    Source::Restored(_) => {
                        self.taken_restored += 1;
                        self.add(study, edit, found, false, false);
                    }
                    Source::Moved(_) | Source::Inherited => {}
                }
            }
            // Lines that are rewritten count once, as the new ones. Only a hunk that mostly deletes can outlive those.
            let removed = hunk.removed.clone().filter(|at| significant(&edit.patch.removed, at));
            let removed: Vec<usize> = removed.filter(|&at| record.removed[at].fate != Fate::Moved).collect();
            if written == 0 || removed.len() >= written * 2 + 3 && self.changes.fork_only == fork_only {
                removed.into_iter().for_each(|at| self.removal(study, LineId::new(index, at), written == 0));
            }
        }
    }

    fn form(&mut self, study: &Study, index: usize) {
        let (edit, record, matched) = (&study.work.fork[index], &study.ledger.records[index], &study.matched[index]);
        for (added, found) in record.added.iter().zip(&matched.added) {
            let found = found.filter(|found| found.likeness == Likeness::Exact);
            match added.source {
                Source::Restored(removal) if found.is_none() => self.take_back(study, removal),
                _ => self.add(study, edit, found, added.survives, false),
            }
        }
        for at in edit.patch.hunks.iter().filter(|hunk| hunk.added.is_empty()).flat_map(|hunk| hunk.removed.clone()) {
            if record.removed[at].fate != Fate::Moved {
                self.removal(study, LineId::new(index, at), true);
            }
        }
    }

    fn removal(&mut self, study: &Study, id: LineId, is_alone: bool) {
        let edit = &study.work.fork[id.edit()];
        let (line, removed) = (&edit.patch.removed[id.index()], &study.ledger.records[id.edit()].removed[id.index()]);
        let found = study.matched[id.edit()].removed[id.index()];
        let completes_a_removal = || is_alone && removed.origin.is_some_and(|origin| leaves_a_gap(study, origin));
        let could_be_merged = removed.origin.is_none_or(|origin| went_upstream(study, origin, edit.commit));
        let survives = removed.fate == Fate::Gone && (removed.survives && could_be_merged || completes_a_removal());
        match removed.origin.filter(|_| found.is_none() && !survives && removed.fate == Fate::Gone) {
            Some(origin) if is_alone => {
                let first = study.ledger.first_written(origin).unwrap_or(origin);
                self.takes_back_upstreams |= is_unmerged(study, Matched::line(study.matched, first));
                self.take_back(study, first);
            }
            Some(_) => {}
            None => self.add(study, edit, found, survives, survives && line.is_significant()),
        }
    }
}

/// The comments of a hunk whose code upstream has in full. To lack those is to lack no work.
fn comments_on_taken_code(edit: &Edit, matched: &Matched, hunk: &Hunk, texts: &[&str]) -> Vec<usize> {
    let lines = hunk.added.clone().filter(|&at| edit.patch.added[at].is_significant());
    let (comments, code): (Vec<usize>, Vec<usize>) = lines.partition(|&at| is_comment(texts[at]));
    let is_taken = code.iter().all(|&at| matched.added[at].is_some())
        && code.iter().any(|&at| matched.novelty[at] != Novelty::Common);
    let is_prose = matches!(stem_and_extension(&edit.path).1, "md" | "rst");
    if is_taken && !is_prose && comments.len() <= code.len() * MOST_COMMENTS_PER_LINE { comments } else { Vec::new() }
}

/// Whether the merge base can have this very line of the fork, and not only one like it, when `remover` removes it.
fn went_upstream(study: &Study, line: LineId, remover: usize) -> bool {
    study.ledger.first_written(line).is_none_or(|first| {
        Matched::line(study.matched, first).is_some_and(|found| {
            let is_merged = |theirs: usize| study.graph.precedes(study.work.upstream[theirs].commit, remover);
            found.likeness == Likeness::Exact || found.edit.is_none_or(is_merged)
        })
    })
}

/// Whether upstream made the change after the merge base. What it has from before shows in the fork's net change.
fn is_unmerged(study: &Study, found: Option<Found>) -> bool {
    found
        .and_then(|found| found.edit)
        .is_some_and(|theirs| !study.graph.in_fork.contains(study.work.upstream[theirs].commit))
}

/// Whether `line` had replaced lines of upstream's, and the fork now has neither.
fn leaves_a_gap(study: &Study, line: LineId) -> bool {
    let (edit, record) = (&study.work.fork[line.edit()], &study.ledger.records[line.edit()]);
    let Hunk { added, removed, .. } = edit.patch.hunk_adding(line.index());
    let is_missed = |at: usize| {
        let is_lacked = record.removed.get(at).is_some_and(|removed| removed.fate == Fate::Gone && removed.survives);
        is_lacked && edit.patch.removed[at].is_significant()
    };
    removed.clone().any(is_missed) && !record.added[added.clone()].iter().any(|added| added.survives)
}

/// Whether the fork still has the contents, name or mode that `edit` gave its file.
fn file_change_survives(study: &Study, edit: &Edit) -> bool {
    study.work.net.edits_of(edit.family).any(|net| match (edit.new, net.new) {
        (None, None) => true,
        (Some(ours), Some(now)) if edit.is_opaque() => ours.id == now.id,
        (Some(ours), Some(now)) if edit.changes_mode() => {
            ours.mode == now.mode && (net.old.is_none() || net.changes_mode())
        }
        (Some(_), Some(_)) => net.path == edit.path && (net.old.is_none() || net.from.is_some()),
        _ => false,
    })
}
