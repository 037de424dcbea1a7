//! The lines that the fork has written and still has: by file, by folder and by month.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use rocready_core::path;
use rocready_history::Commit;
use rocready_history::timeline::{Date, Point};
use rustc_hash::FxHashMap;

use crate::content::Weight;
use crate::graph::CommitSet;
use crate::ledger::{LineId, State};
use crate::matching::Matched;
use crate::verdict::Verdicts;
use crate::{Month, Share, Status, Study};

pub struct Lines<'a> {
    study: &'a Study<'a>,
    verdicts: &'a Verdicts,
    /// At the tip, each as it was first written, by path.
    pub fork_only: BTreeMap<&'a str, Vec<LineId>>,
    by_commit: FxHashMap<usize, usize>,
}

impl<'a> Lines<'a> {
    pub fn of(study: &'a Study, verdicts: &'a Verdicts) -> Self {
        let mut lines = Self { study, verdicts, fork_only: BTreeMap::new(), by_commit: FxHashMap::default() };
        for (path, written) in lines.written(&study.ledger.tip) {
            let own: Vec<LineId> =
                written.into_iter().filter(|&id| !lines.is_in(id, &study.graph.in_upstream)).collect();
            own.iter().for_each(|id| *lines.by_commit.entry(study.work.fork[id.edit()].commit).or_default() += 1);
            lines.fork_only.extend((!own.is_empty()).then_some((path, own)));
        }
        lines
    }

    /// The fork's lines in each file, but for blank ones.
    fn written(&self, state: &State<'a>) -> Vec<(&'a str, Vec<LineId>)> {
        let study = self.study;
        let is_text = |id: &LineId| study.work.fork[id.edit()].patch.added[id.index()].weight != Weight::Blank;
        let files = state.iter().filter(|(path, _)| study.options.includes(path)).map(|(path, file)| {
            let lines = file.lines.iter().map(|(_, id)| *id).filter(is_text);
            (*path, lines.filter_map(|id| study.ledger.first_written(id)).filter(is_text).collect())
        });
        files.collect()
    }

    /// Whether one of the `upstream` commits has the line.
    fn is_in(&self, id: LineId, upstream: &CommitSet) -> bool {
        let (graph, work) = (self.study.graph, self.study.work);
        let edit = &work.fork[id.edit()];
        let verdict = self.verdicts.get(&edit.commit).filter(|verdict| verdict.status == Status::Upstreamed);
        let main = verdict.and_then(|verdict| graph.place(&verdict.evidence.first()?.id));
        match Matched::line(self.study.matched, id) {
            Some(found) => {
                found.edit.map(|theirs| work.upstream[theirs].commit).or(main).is_none_or(|c| upstream.contains(c))
            }
            None if edit.patch.added[id.index()].is_significant() => false,
            None => verdict.is_some() && main.is_none_or(|main| upstream.contains(main)),
        }
    }

    pub fn of_commit(&self, commit: usize) -> usize {
        self.by_commit.get(&commit).copied().unwrap_or(0)
    }

    pub fn by_file(&self) -> Vec<Share> {
        let study = self.study;
        let date = |id: &LineId| Date::from_timestamp(study.graph.commits[study.work.fork[id.edit()].commit].authored);
        let files = self.written(&study.ledger.tip).into_iter().filter(|(_, written)| !written.is_empty());
        let share = |(path, written): (&str, Vec<LineId>)| {
            let mut dates: Vec<Date> = self.fork_only.get(path).into_iter().flatten().map(date).collect();
            dates.sort_unstable();
            let (fork_only_lines, upstreamed_lines) = (dates.len(), written.len() - dates.len());
            Share { path: path.to_owned(), files: fork_only_lines.min(1), fork_only_lines, upstreamed_lines, dates }
        };
        ranked(files.map(share).collect())
    }

    pub fn at(&self, fork: &Point, upstream: Option<&Commit>) -> Month {
        let (graph, work) = (self.study.graph, self.study.work);
        let (ours, theirs) = (graph.reach(&fork.commit), upstream.map(|tip| graph.reach(tip)).unwrap_or_default());
        let state = graph.place(&fork.commit).and_then(|commit| self.study.ledger.snapshots.get(&commit));
        let files = state.map(|state| self.written(state)).unwrap_or_default().into_iter();
        let files: Vec<usize> =
            files.map(|(_, lines)| lines.iter().filter(|&&id| !self.is_in(id, &theirs)).count()).collect();
        let counts = |commit: &usize| !self.study.options.is_filtered() || work.in_scope.contains(commit);
        Month {
            label: fork.label.clone(),
            date: fork.date,
            fork: fork.commit.clone(),
            upstream: upstream.cloned(),
            ahead: ours.without(&theirs).filter(counts).count(),
            behind: theirs.without(&ours).filter(counts).count(),
            fork_only_lines: files.iter().sum(),
            files: files.iter().filter(|&&lines| lines > 0).count(),
        }
    }
}

pub fn by_folder(files: &[Share], depth: usize) -> Vec<Share> {
    let mut folders: BTreeMap<&str, Share> = BTreeMap::new();
    for file in files {
        let folder = path::parent(&file.path);
        let end = folder.match_indices('/').nth(depth.saturating_sub(1)).map_or(folder.len(), |(at, _)| at);
        let share =
            folders.entry(&folder[..end]).or_insert_with_key(|&path| Share { path: path.into(), ..Share::default() });
        share.files += file.files;
        share.fork_only_lines += file.fork_only_lines;
        share.upstreamed_lines += file.upstreamed_lines;
        share.dates.extend(&file.dates);
    }
    folders.values_mut().for_each(|share| share.dates.sort_unstable());
    ranked(folders.into_values().collect())
}

pub fn ranked(mut shares: Vec<Share>) -> Vec<Share> {
    shares.sort_by(|a, b| (Reverse(a.fork_only_lines), &a.path).cmp(&(Reverse(b.fork_only_lines), &b.path)));
    shares
}
