//! The debt at the end of each period, from git's objects.
//!
//! The walk goes back from the work tree, which shows which modules outside the tests define something that tests ask.
//! Only those are read again at each change; any other is read once.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::mpsc::{SyncSender, sync_channel};

use anyhow::Result;
use rayon::prelude::*;
use rocready_core::{DecodeError, MAX_FILE_BYTES};
use rocready_history::timeline::{Date, Point, Timeline};
use rocready_history::{Blob, BlobId, Blobs, Change, Commit, File, Repository};

use crate::sources::file::Role;
use crate::sources::{Content, Sources};
use crate::tracker::{Difference, Tracker};
use crate::{Changes, Counts};

#[derive(Default)]
pub struct History {
    /// Oldest first.
    pub stages: Vec<Stage>,
    /// Since when each test of the newest stage has been off with no break.
    pub ages: BTreeMap<String, Age>,
    /// Whether a shallow clone, or objects that it lacks, hide earlier periods.
    pub is_cut_short: bool,
}

pub struct Stage {
    pub point: Point,
    pub counts: Counts,
    /// The debt of each area that has any.
    pub areas: BTreeMap<String, usize>,
    /// What happened in the period; `None` where the state before it is not known.
    pub changes: Option<Changes>,
    /// How many files could not be read, and count as they were at a later time.
    pub unread_files: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Age {
    /// The end of the first period in which it was off.
    pub since: Date,
    pub days: i64,
    /// Whether it was off already before the history that was read.
    pub is_older: bool,
}

impl History {
    /// `within` gives the path of a repository's file in the project, if it is a part of it. `progress` hears of each period.
    pub fn read(
        mut sources: Sources,
        repository: &Repository,
        timeline: &Timeline,
        within: &(dyn Fn(&str) -> Option<String> + Sync),
        progress: &(dyn Fn() + Sync),
    ) -> Result<Self> {
        let commits: Vec<Commit> =
            timeline.points.iter().rev().map(|point| &point.commit).chain(&timeline.before).cloned().collect();
        let Some(tip) = commits.first() else { return Ok(Self::default()) };
        let all_files = repository.files(tip)?.into_iter().map(|(path, file)| FileChange::new(path, Some(file)));
        let step = |changes: Vec<Change>| changes.into_iter().map(|it| FileChange::new(it.path, it.after)).collect();
        let steps = repository.changes_along(&commits)?.into_iter().map(step);
        let steps = plan(&sources, std::iter::once(all_files.collect()).chain(steps), within);
        let (history, tracker, areas, unbroken) = Default::default();
        let mut walk = Walk { timeline, history, tracker, areas, unbroken };
        std::thread::scope(|scope| {
            // git unpacks the next period while this one is read.
            let (send, unpacked) = sync_channel(1);
            let unpacking = scope.spawn(|| unpack(repository, &steps, send));
            for (index, step) in unpacked.into_iter().enumerate() {
                if index > 0 && step.is_empty() {
                    walk.stay(index, &sources);
                } else {
                    sources.apply(step.into_par_iter());
                    walk.go_back(index, &mut sources);
                }
                progress();
            }
            unpacking.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        })?;
        walk.history.is_cut_short = timeline.is_cut_short || steps.len() < commits.len();
        if !walk.history.is_cut_short && timeline.before.is_none() {
            walk.go_back(steps.len(), &mut Sources::new(sources.options, ""));
        }
        if let Some(age) = walk.age().map(|age| Age { is_older: true, ..age }) {
            walk.history.ages.extend(walk.unbroken.into_values().map(|test| (test, age)));
        }
        walk.history.stages.reverse();
        Ok(walk.history)
    }
}

struct FileChange {
    path: String,
    /// The id of its new contents; `None` where it is gone, or is no plain file any more.
    blob: Option<BlobId>,
}

impl FileChange {
    fn new(path: String, file: Option<File>) -> Self {
        Self { path, blob: file.filter(File::is_plain).map(|file| file.id) }
    }
}

/// The changes that are worth reading, by their paths in the project. The first step lists every file.
fn plan(
    sources: &Sources,
    steps: impl Iterator<Item = Vec<FileChange>>,
    within: &dyn Fn(&str) -> Option<String>,
) -> Vec<Vec<FileChange>> {
    let mut is_followed: BTreeMap<String, bool> = BTreeMap::new();
    let mut present: BTreeSet<String> = sources.paths().map(str::to_owned).collect();
    let mut planned = Vec::new();
    for step in steps {
        let inside = |change: FileChange| Some(FileChange { path: within(&change.path)?, ..change });
        let mut step: Vec<FileChange> =
            step.into_iter().filter(|change| Role::of(&change.path).is_some()).filter_map(inside).collect();
        if planned.is_empty() {
            let tracked: BTreeSet<&str> = step.iter().map(|change| change.path.as_str()).collect();
            let untracked: Vec<String> =
                present.iter().filter(|path| !tracked.contains(path.as_str())).cloned().collect();
            step.extend(untracked.into_iter().map(|path| FileChange { path, blob: None }));
        }
        step.retain(|change| {
            let is_new =
                if change.blob.is_some() { present.insert(change.path.clone()) } else { present.remove(&change.path) };
            match Role::of(&change.path) {
                Some(Role::Library) => {
                    is_new
                        || *is_followed.entry(change.path.clone()).or_insert_with(|| sources.serves_tests(&change.path))
                }
                role => role.is_some_and(|role| role != Role::NativeLibrary),
            }
        });
        planned.push(step);
    }
    planned
}

fn unpack(repository: &Repository, steps: &[Vec<FileChange>], to: SyncSender<Vec<(String, Content)>>) -> Result<()> {
    let ids: Vec<BlobId> = steps.iter().flatten().filter_map(|change| change.blob).collect();
    repository.with_blobs(&ids, MAX_FILE_BYTES, |blobs| {
        let _ = steps.iter().try_for_each(|step| to.send(contents(step, blobs)));
    })
}

fn contents(step: &[FileChange], blobs: &mut Blobs) -> Vec<(String, Content)> {
    let mut content = |change: &FileChange| match change.blob.map(|_| blobs.next().unwrap_or(Blob::Missing)) {
        Some(Blob::Bytes(bytes)) => Content::Bytes(bytes),
        Some(Blob::TooLarge) => Content::Unreadable(DecodeError::TooLarge.to_string()),
        Some(Blob::Missing) => Content::Unreadable("this clone lacks it".to_owned()),
        None => Content::Gone,
    };
    step.iter().map(|change| (change.path.clone(), content(change))).collect()
}

struct Walk<'a> {
    timeline: &'a Timeline,
    history: History,
    tracker: Tracker,
    /// See [`Stage::areas`]; of the state last looked at.
    areas: BTreeMap<String, usize>,
    /// The tests that are off from the state last looked at until the newest: their names there, and in the newest.
    unbroken: BTreeMap<String, String>,
}

impl Walk<'_> {
    /// Takes in the state that is `index` periods before the newest.
    fn go_back(&mut self, index: usize, sources: &mut Sources) {
        let Difference { old: later, new: earlier } = self.tracker.move_to(sources);
        let area_of = |test: &String| sources.options.areas.of(test).to_owned();
        earlier.debt().for_each(|test| *self.areas.entry(area_of(test)).or_default() += 1);
        later.debt().for_each(|test| *self.areas.entry(area_of(test)).or_default() -= 1);
        self.areas.retain(|_, debt| *debt > 0);
        match self.age().zip(self.history.stages.last_mut()) {
            Some((age, stage)) => {
                let mut changes = Changes::between(&earlier, &later, sources.options);
                let mut kept = std::mem::take(&mut changes.kept);
                let touched: Vec<_> = later.debt().filter_map(|test| self.unbroken.remove_entry(test)).collect();
                for (name, newest) in touched {
                    match kept.remove(&name) {
                        Some(earlier_name) => drop(self.unbroken.insert(earlier_name, newest)),
                        None => drop(self.history.ages.insert(newest, age)),
                    }
                }
                stage.changes = Some(changes);
            }
            None => self.unbroken = earlier.debt().map(|test| (test.clone(), test.clone())).collect(),
        }
        self.add_stage(index, sources);
    }

    /// As [`Walk::go_back`], where no file has changed.
    fn stay(&mut self, index: usize, sources: &Sources) {
        if let Some(stage) = self.history.stages.last_mut() {
            stage.changes = Some(Changes::default());
        }
        self.add_stage(index, sources);
    }

    fn add_stage(&mut self, index: usize, sources: &Sources) {
        if let Some(point) = self.timeline.points.iter().nth_back(index).cloned() {
            let (counts, unread_files) = (self.tracker.counts(), sources.unreadable().count());
            self.history.stages.push(Stage { point, counts, areas: self.areas.clone(), changes: None, unread_files });
        }
    }

    /// Of a test that has been off since the oldest stage so far.
    fn age(&self) -> Option<Age> {
        let (since, newest) = (self.history.stages.last()?.point.date, self.timeline.points.last()?.date);
        Some(Age { since, days: newest.days_since(since), is_older: false })
    }
}
