//! The status of each fork commit.

mod evidence;
mod tally;

use std::collections::BTreeMap;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use self::tally::Tally;
use crate::content::{Edit, Family};
use crate::ledger::Fate;
use crate::{Changes, Route, Status, Study, Verdict};

/// By place in the graph.
pub type Verdicts = BTreeMap<usize, Verdict>;

/// So many new lines upstream are a part of any commit, however large.
const MANY_LINES: usize = 20;
const MANY_COMMITS: usize = 10;
const FEW_DELETIONS: usize = 2;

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
    let (reverts, squashed) = (reverts(study, &cases), in_squashes(study, &cases));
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
            _ => status(tally, squashed.contains(&case.commit)),
        };
        let is_doubted =
            !work.unreadable.is_empty() || case.edits.iter().any(|&edit| doubted.contains(&work.fork[edit].family));
        let is_proved = verdict.status == Status::Upstreamed || reverts.contains_key(&case.commit);
        verdict.is_certain = is_proved && tally.missing == 0 || !is_doubted;
        (verdict.changes, verdict.files) = (tally.changes, case.edits.len());
        verdict.fingerprint = sum(study, case, Edit::portable_fingerprint);
        verdicts.insert(case.commit, verdict);
    }
    evidence::cite(study, &cases, &mut verdicts);
    follow_amendments(study, &cases, &reverts, &mut verdicts);
    follow_twins(&reverts, &mut verdicts);
    explain_undone(study, &cases, &reverts, &mut verdicts);
    verdicts
}

/// `is_in_a_squash` says that its evidence is also that of many other commits.
fn status(tally: &Tally, is_in_a_squash: bool) -> Status {
    let Changes { upstream, fork_only, gone } = tally.changes;
    let standing = upstream + fork_only;
    // Upstream may have written a common line, such as an import, or deleted the same old code, by itself.
    let is_a_tenth = upstream * 10 >= standing;
    let lacks_all_it_wrote = tally.written > 0 && tally.taken == 0;
    let is_a_part = tally.has_whole_file && is_a_tenth
        || tally.taken_new >= MANY_LINES
        || tally.taken_new == 1 && standing <= 10
        || tally.taken_new > 1 && tally.taken * 10 >= standing
        || tally.written == 0 && tally.telling > 0 && is_a_tenth
        || upstream > fork_only + gone && (!lacks_all_it_wrote || upstream >= MANY_LINES);
    // A commit that only leads back to what upstream always had has sent nothing there.
    let is_a_return = tally.evidence.is_empty() && tally.telling == 0 && !tally.takes_back.is_empty();
    // Of work that is gone, a few common lines or deletions upstream say nothing, unless it took all around them.
    let went_with_others = is_in_a_squash && (tally.taken + tally.taken_restored) * 2 >= gone.max(1);
    let is_chance = tally.telling + tally.kept == 0 && tally.taken <= gone && upstream < gone * 9 && !went_with_others;
    let is_a_trace = upstream * 10 < gone && (tally.kept == 0 || lacks_all_it_wrote && tally.kept <= FEW_DELETIONS);
    match () {
        () if standing == 0 && tally.missing > 0 => Status::Unknown,
        () if standing == 0 || fork_only == 0 && (is_a_return || is_chance || is_a_trace) => Status::Undone,
        () if fork_only * 20 <= standing && !tally.lacks_much_of_a_file => Status::Upstreamed,
        () if is_a_part => Status::PartlyUpstreamed,
        () => Status::ForkOnly,
    }
}

/// The fork commits whose main evidence is an upstream commit that surely took many.
fn in_squashes(study: &Study, cases: &[Case]) -> FxHashSet<usize> {
    let mut groups: FxHashMap<usize, Vec<&Case>> = FxHashMap::default();
    for case in cases {
        evidence::ranked(study, &case.tally.evidence)
            .first()
            .inspect(|main| groups.entry(**main).or_default().push(case));
    }
    let is_taken = |case: &&&Case| status(&case.tally, false) == Status::Upstreamed;
    let squashes = groups.into_values().filter(|group| group.iter().filter(is_taken).count() >= MANY_COMMITS);
    squashes.flatten().map(|case| case.commit).collect()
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

/// A commit that only trims an earlier one, of which something is left, shares that one's lot. To drop whole files
/// of the fork's own is to undo them.
fn follow_amendments(study: &Study, cases: &[Case], reverts: &FxHashMap<usize, usize>, verdicts: &mut Verdicts) {
    let has_something_left = |commit: &usize| {
        let case = cases.binary_search_by_key(commit, |case| case.commit).map(|at| &cases[at].tally);
        case.is_ok_and(|tally| tally.changes.fork_only + tally.kept > 0) && !reverts.contains_key(commit)
    };
    let families: FxHashSet<Family> = study.work.upstream.iter().map(|edit| edit.family).collect();
    let is_known_upstream =
        |case: &Case| case.edits.iter().any(|&edit| families.contains(&study.work.fork[edit].family));
    for case in
        cases.iter().filter(|case| case.tally.total() + case.tally.missing == 0 && !reverts.contains_key(&case.commit))
    {
        if case.edits.iter().all(|&edit| study.work.fork[edit].new.is_none()) && !is_known_upstream(case) {
            continue;
        }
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
