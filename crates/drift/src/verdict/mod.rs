//! The status of each fork commit.

mod tally;

use std::cmp::Reverse;
use std::collections::BTreeMap;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use self::tally::Tally;
use crate::content::{Edit, Family};
use crate::ledger::Fate;
use crate::{Changes, Route, Status, Study, Verdict};

/// By place in the graph.
pub type Verdicts = BTreeMap<usize, Verdict>;

const MOST_EVIDENCE: usize = 5;
/// So many new lines upstream are a part of any commit, however large.
const MANY_LINES: usize = 20;

struct Case {
    commit: usize,
    edits: Vec<usize>,
    tally: Tally,
}

pub fn judge(study: &Study) -> Verdicts {
    let (graph, work) = (study.graph, study.work);
    let own: Vec<usize> = graph.own().filter(|&commit| !graph.is_merge(commit)).collect();
    let cases = own.into_par_iter().filter_map(|commit| {
        let is_asked = |edit: &Edit| study.options.includes(&edit.path) || study.options.includes(edit.old_path());
        let edits: Vec<usize> = work.edits_of(commit).filter(|&edit| is_asked(&work.fork[edit])).collect();
        let counts = !edits.is_empty() || !study.options.is_filtered() || work.unreadable.contains(&commit);
        counts.then(|| Case { commit, tally: Tally::of(study, &edits), edits })
    });
    let cases: Vec<Case> = cases.collect();
    let reverts = reverts(study, &cases);
    let doubted: FxHashSet<Family> =
        work.fork.iter().chain(&work.upstream).filter(|edit| edit.is_missing()).map(|edit| edit.family).collect();

    let mut verdicts = Verdicts::new();
    for case in &cases {
        let (tally, mut verdict) = (&case.tally, Verdict::unknown(&graph.commits[case.commit]));
        verdict.status = match reverts.get(&case.commit) {
            _ if work.unreadable.contains(&case.commit) => Status::Unknown,
            Some(_)
                if tally.changes.upstream * 10
                    < (tally.total() + tally.takes_back.values().sum::<usize>()).max(1) * 9 =>
            {
                Status::Undone
            }
            _ => status(tally),
        };
        let is_doubted =
            !work.unreadable.is_empty() || case.edits.iter().any(|&edit| doubted.contains(&work.fork[edit].family));
        let is_proved = verdict.status == Status::Upstreamed || reverts.contains_key(&case.commit);
        verdict.is_certain = is_proved && tally.missing == 0 || !is_doubted;
        (verdict.changes, verdict.files) = (tally.changes, case.edits.len());
        verdict.fingerprint = sum(study, case, Edit::portable_fingerprint);
        verdicts.insert(case.commit, verdict);
    }
    cite(study, &cases, &mut verdicts);
    follow_amendments(&cases, &reverts, &mut verdicts);
    follow_twins(&reverts, &mut verdicts);
    explain_undone(study, &cases, &reverts, &mut verdicts);
    verdicts
}

fn status(tally: &Tally) -> Status {
    let Changes { upstream, fork_only, gone } = tally.changes;
    let standing = upstream + fork_only;
    // Upstream may have written a common line, such as an import, or deleted the same old code, by itself.
    let is_a_part = tally.has_whole_file
        || tally.taken_new >= MANY_LINES
        || tally.taken_new > 0 && tally.taken * 10 >= standing
        || tally.written == 0 && tally.telling > 0 && upstream * 10 >= standing
        || upstream > fork_only + gone;
    // A commit that only leads back to what upstream always had has sent nothing there.
    let is_a_return = tally.evidence.is_empty() && tally.telling == 0 && !tally.takes_back.is_empty();
    // Of work that is gone, a few common lines or deletions upstream say nothing.
    let is_chance = tally.telling + tally.kept == 0 && tally.taken <= gone && upstream < gone * 9;
    match () {
        () if standing == 0 && tally.missing > 0 => Status::Unknown,
        () if standing == 0 || fork_only == 0 && is_a_return => Status::Undone,
        () if fork_only == 0 && is_chance => Status::Undone,
        () if fork_only * 20 <= standing && !tally.lacks_much_of_a_file => Status::Upstreamed,
        () if is_a_part => Status::PartlyUpstreamed,
        () => Status::ForkOnly,
    }
}

fn sum(study: &Study, case: &Case, fingerprint: fn(&Edit) -> u64) -> u64 {
    case.edits.iter().map(|&edit| fingerprint(&study.work.fork[edit])).fold(0, u64::wrapping_add)
}

/// The commits that are each other's exact inverse, each with the other. A third that brings the work back is alone.
fn reverts(study: &Study, cases: &[Case]) -> FxHashMap<usize, usize> {
    let (mut open, mut pairs) = (FxHashMap::<u64, Vec<usize>>::default(), FxHashMap::default());
    for case in cases.iter().filter(|case| !case.edits.is_empty()) {
        match open.get_mut(&sum(study, case, Edit::inverse_fingerprint)).and_then(Vec::pop) {
            Some(first) => pairs.extend([(first, case.commit), (case.commit, first)]),
            None => open.entry(sum(study, case, Edit::fingerprint)).or_default().push(case.commit),
        }
    }
    pairs
}

/// Names the upstream commits that hold each commit's work, and the way that it took.
fn cite(study: &Study, cases: &[Case], verdicts: &mut Verdicts) {
    let (graph, work) = (study.graph, study.work);
    let is_upstream = |case: &&Case| verdicts[&case.commit].status <= Status::PartlyUpstreamed;
    let ranked = |case: &Case| {
        let mut commits: BTreeMap<usize, usize> = BTreeMap::new();
        case.tally
            .evidence
            .iter()
            .for_each(|(&edit, lines)| *commits.entry(work.upstream[edit].commit).or_default() += lines);
        let mut commits: Vec<(usize, usize)> = commits.into_iter().collect();
        commits.sort_by_key(|(_, lines)| Reverse(*lines));
        commits.into_iter().map(|(commit, _)| commit).take(MOST_EVIDENCE).collect::<Vec<usize>>()
    };
    let cited: Vec<(&Case, Vec<usize>)> = cases.iter().filter(is_upstream).map(|case| (case, ranked(case))).collect();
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

/// A commit that only trims an earlier one, of which something is left, shares that one's lot.
fn follow_amendments(cases: &[Case], reverts: &FxHashMap<usize, usize>, verdicts: &mut Verdicts) {
    let has_something_left = |commit: &usize| {
        let case = cases.binary_search_by_key(commit, |case| case.commit).map(|at| &cases[at].tally);
        case.is_ok_and(|tally| tally.changes.fork_only + tally.kept > 0) && !reverts.contains_key(commit)
    };
    for case in
        cases.iter().filter(|case| case.tally.total() + case.tally.missing == 0 && !reverts.contains_key(&case.commit))
    {
        let trimmed = case.tally.takes_back.iter().filter(|(commit, _)| has_something_left(commit));
        let Some(trimmed) = trimmed.max_by_key(|(_, lines)| **lines).map(|(commit, _)| verdicts[commit].clone()) else {
            continue;
        };
        let Some(verdict) = verdicts.get_mut(&case.commit) else { continue };
        let is_upstream = trimmed.status == Status::Upstreamed
            || trimmed.status == Status::PartlyUpstreamed && trimmed.changes.upstream > trimmed.changes.fork_only * 3;
        // If upstream has what was trimmed, it lacks the trimming.
        if is_upstream && !case.tally.takes_back_upstreams {
            (verdict.status, verdict.route, verdict.evidence) =
                (Status::Upstreamed, Some(Route::Squashed), trimmed.evidence);
        } else {
            verdict.status = Status::ForkOnly;
        }
    }
}

/// Of the same change on two branches of the fork, a merge keeps one copy. The work of both is still there.
fn follow_twins(reverts: &FxHashMap<usize, usize>, verdicts: &mut Verdicts) {
    let standing = verdicts.values().filter(|verdict| verdict.status < Status::Undone);
    let standing: FxHashMap<u64, Verdict> = standing.map(|verdict| (verdict.fingerprint, verdict.clone())).collect();
    for (_, verdict) in
        verdicts.iter_mut().filter(|(commit, v)| v.status == Status::Undone && !reverts.contains_key(commit))
    {
        if let Some(twin) = standing.get(&verdict.fingerprint) {
            *verdict = Verdict { commit: verdict.commit.clone(), ..twin.clone() };
        }
    }
}

fn explain_undone(study: &Study, cases: &[Case], reverts: &FxHashMap<usize, usize>, verdicts: &mut Verdicts) {
    let edits = &study.work.fork;
    let mut removers: FxHashMap<usize, BTreeMap<usize, usize>> = FxHashMap::default();
    for (edit, record) in edits.iter().zip(&study.ledger.records) {
        let gone =
            record.removed.iter().filter(|removed| removed.fate == Fate::Gone).filter_map(|removed| removed.origin);
        for origin in gone.map(|origin| study.ledger.first_written(origin).unwrap_or(origin)) {
            *removers.entry(edits[origin.edit()].commit).or_default().entry(edit.commit).or_default() += 1;
        }
    }
    for case in cases {
        for (&earlier, lines) in &case.tally.takes_back {
            removers.entry(earlier).or_default().entry(case.commit).or_insert(*lines);
        }
    }
    let most =
        |counts: &BTreeMap<usize, usize>| counts.iter().max_by_key(|(_, lines)| **lines).map(|(commit, _)| *commit);
    for case in cases {
        let Some(verdict) = verdicts.get_mut(&case.commit).filter(|verdict| verdict.status == Status::Undone) else {
            continue;
        };
        let (undone_by, undoes) = match reverts.get(&case.commit) {
            Some(&other) if other > case.commit => (Some(other), None),
            Some(&other) => (None, Some(other)),
            None => (removers.get(&case.commit).and_then(most), most(&case.tally.takes_back)),
        };
        [verdict.undone_by, verdict.undoes] =
            [undone_by, undoes].map(|commit| Some(study.graph.commits[commit?].id.clone()));
    }
}
