//! The upstream commits that hold a fork commit's work, and the way that it took.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Case, Verdicts};
use crate::{Route, Status, Study};

const MOST_EVIDENCE: usize = 5;

pub(super) fn cite(study: &Study, cases: &[Case], verdicts: &mut Verdicts) {
    let (graph, work) = (study.graph, study.work);
    let is_upstream = |case: &&Case| verdicts[&case.commit].status <= Status::PartlyUpstreamed;
    let holders = |case: &Case| match case.tally.evidence.is_empty() {
        true => ranked(study, &sources(study, case)),
        false => ranked(study, &case.tally.evidence),
    };
    let cited: Vec<(&Case, Vec<usize>)> = cases.iter().filter(is_upstream).map(|case| (case, holders(case))).collect();
    let (mut citations, mut sizes) = (FxHashMap::<usize, usize>::default(), FxHashMap::<usize, usize>::default());
    cited.iter().filter_map(|(_, commits)| commits.first()).for_each(|main| *citations.entry(*main).or_default() += 1);
    work.upstream.iter().for_each(|edit| *sizes.entry(edit.commit).or_default() += edit.patch.size.max(1));
    for (case, commits) in cited {
        let size: usize = case.edits.iter().map(|&edit| work.fork[edit].patch.size.max(1)).sum();
        let Some(verdict) = verdicts.get_mut(&case.commit) else { continue };
        verdict.evidence = commits.iter().map(|&commit| graph.commits[commit].clone()).collect();
        verdict.route = commits.first().map(|main| match () {
            () if case.tally.elsewhere * 2 > case.tally.changes.upstream => Route::Moved,
            () if graph.commits[*main].subject == verdict.commit.subject => Route::Picked,
            () if citations[main] > 1 || sizes[main] * 2 > size * 3 => Route::Squashed,
            () => Route::Reworded,
        });
    }
}

/// The commits of the upstream edits that have these weights, the heaviest first.
pub(super) fn ranked(study: &Study, weights: &BTreeMap<usize, usize>) -> Vec<usize> {
    let mut commits: BTreeMap<usize, usize> = BTreeMap::new();
    weights.iter().for_each(|(&edit, weight)| *commits.entry(study.work.upstream[edit].commit).or_default() += weight);
    let mut commits: Vec<(usize, usize)> = commits.into_iter().collect();
    commits.sort_by_key(|(_, weight)| Reverse(*weight));
    commits.into_iter().map(|(commit, _)| commit).take(MOST_EVIDENCE).collect()
}

/// For lines that are only seen in upstream's files, how many each of its edits wrote, however long before.
fn sources(study: &Study, case: &Case) -> BTreeMap<usize, usize> {
    let mut weights = BTreeMap::new();
    for &edit in &case.edits {
        let ours = &study.work.fork[edit];
        let found = ours.patch.added.iter().zip(&study.matched[edit].added).filter(|(_, found)| found.is_some());
        let keys: FxHashSet<u64> = found.filter(|(line, _)| line.is_significant()).map(|(line, _)| line.key).collect();
        for (at, theirs) in study.work.upstream.iter().enumerate().filter(|(_, theirs)| theirs.family == ours.family) {
            let lines = theirs.patch.added.iter().filter(|line| !line.is_retouched && keys.contains(&line.key));
            let lines = lines.map(|line| line.key).collect::<FxHashSet<u64>>().len();
            weights.extend((lines > 0).then_some((at, lines)));
        }
    }
    weights
}
