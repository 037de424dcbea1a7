//! The fork commits that are easiest to send upstream.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use anyhow::Result;
use rayon::prelude::*;
use rocready_core::path::{is_under, parent, stem_and_extension};
use rocready_history::{Commit, Workspace};
use rustc_hash::{FxHashMap, FxHashSet};

use super::pins;
use super::untested::{adds_to_a_test, is_code, only_skip_tests};
use crate::content::{Family, Files, each_text, is_comment, sample};
use crate::surviving::Lines;
use crate::verdict::Verdicts;
use crate::{Hold, Status, Study, Suggestion};

const MOST_SUGGESTIONS: usize = 10;
const MOST_LINES: usize = 200;
const MOST_FILES: usize = 10;
/// How many trial merges are made, and how many of the slow ones that follow renames.
const MOST_TRIALS: usize = 200;
const MOST_TRIALS_WITH_RENAMES: usize = 10;
const SHORTEST_NAME: usize = 3;

type HeldBack = Vec<(Hold, Commit)>;

pub fn choose(
    workspace: &Workspace,
    study: &Study,
    verdicts: &Verdicts,
    lines: &Lines,
    upstream: &Commit,
) -> Result<(Vec<Suggestion>, HeldBack)> {
    let renamed = study.work.upstream.iter().filter(|edit| edit.from.is_some()).map(|edit| edit.family).collect();
    let (mut small, mut holds) = (Vec::new(), BTreeMap::new());
    for (&commit, verdict) in verdicts.iter().filter(|(_, verdict)| verdict.status == Status::ForkOnly) {
        let is_rewritten = verdict.changes.fork_only == 0 || verdict.changes.gone * 10 > verdict.changes.fork_only;
        let hold = match describe(study, commit, &renamed) {
            _ if !verdict.is_certain => Hold::Uncertain,
            Err(hold) => hold,
            Ok(_) if is_rewritten => Hold::Rewritten,
            Ok(one) => {
                small.push((commit, one));
                Hold::NotTried
            }
        };
        holds.insert(commit, hold);
    }
    let dependent = dependent(workspace, study, lines, &small)?;
    small.retain(|(commit, _)| !dependent.contains(commit));
    holds.extend(dependent.into_iter().map(|commit| (commit, Hold::Dependent)));
    // Upstream has most use for code, and takes it sooner with a test.
    small.sort_by_key(|(_, one)| {
        Reverse((
            one.paths.iter().any(|path| is_code(path)),
            one.has_test,
            Reverse(one.added_lines + one.removed_lines),
        ))
    });
    let mut seen = FxHashSet::default();
    small.retain(|(commit, _)| seen.insert(verdicts[commit].fingerprint));
    let mut slow = 0;
    small.retain(|(commit, _)| {
        let is_slow = meets_a_rename(study, *commit);
        slow += usize::from(is_slow);
        !is_slow || slow <= MOST_TRIALS_WITH_RENAMES
    });
    small.truncate(MOST_TRIALS);

    let mut chosen = Vec::new();
    for batch in small.chunks(MOST_SUGGESTIONS) {
        let applies = |(commit, one): &(usize, Suggestion)| {
            let paths = (!meets_a_rename(study, *commit)).then_some(one.paths.as_slice());
            workspace.picks_cleanly(&one.commit.id, upstream, paths).unwrap_or(false)
        };
        let answers: Vec<bool> = batch.par_iter().map(applies).collect();
        for ((commit, one), applies) in batch.iter().zip(answers) {
            if !applies {
                holds.insert(*commit, Hold::Conflicts);
            } else if chosen.len() < MOST_SUGGESTIONS {
                holds.remove(commit);
                chosen.push(one.clone());
            }
        }
        if chosen.len() == MOST_SUGGESTIONS {
            break;
        }
    }
    Ok((chosen, holds.into_iter().map(|(commit, hold)| (hold, study.graph.commits[commit].id.clone())).collect()))
}

/// Whether the commit renames a file, or upstream may have renamed one of its files or folders.
fn meets_a_rename(study: &Study, commit: usize) -> bool {
    let has_folder = |files: &Files, folder: &str| {
        folder.is_empty() || files.range(format!("{folder}/")..).next().is_some_and(|(path, _)| is_under(path, folder))
    };
    study.work.fork[study.work.edits_of(commit)].iter().any(|edit| match edit.old {
        Some(_) => edit.from.is_some() || !study.tips.upstream.contains_key(&edit.path),
        None => {
            has_folder(&study.tips.merge_base, parent(&edit.path))
                && !has_folder(&study.tips.upstream, parent(&edit.path))
        }
    })
}

/// The commit as a suggestion, if it is small, all text, more than a skip or a pin, and in files that upstream has or that it creates.
fn describe(study: &Study, commit: usize, renamed: &FxHashSet<Family>) -> Result<Suggestion, Hold> {
    let edits = &study.work.fork[study.work.edits_of(commit)];
    let added_lines = edits.iter().map(|edit| edit.patch.added.len()).sum();
    let removed_lines = edits.iter().map(|edit| edit.patch.removed.len()).sum();
    let is_small = added_lines + removed_lines <= MOST_LINES && edits.len() <= MOST_FILES;
    let is_plain = edits.iter().all(|edit| {
        let has_a_place =
            edit.old.is_none() || study.tips.upstream.contains_key(edit.old_path()) || renamed.contains(&edit.family);
        has_a_place && (!edit.is_opaque() || edit.new.is_some_and(|new| new.id.is_of_nothing()))
    });
    let holds = [
        (Hold::Large, !is_small),
        (Hold::NoPlace, !is_plain),
        (Hold::Redirects, pins::redirects(edits)),
        (Hold::Pins, pins::only_pin(edits)),
        (Hold::OnlySkips, only_skip_tests(edits)),
    ];
    if let Some((hold, _)) = holds.into_iter().find(|(_, applies)| *applies) {
        return Err(hold);
    }
    Ok(Suggestion {
        commit: study.graph.commits[commit].clone(),
        paths: edits.iter().map(|edit| edit.path.clone()).collect(),
        added_lines,
        removed_lines,
        has_test: edits.iter().any(adds_to_a_test),
    })
}

/// The names in the code of `text`.
pub fn names(text: &str) -> impl Iterator<Item = &str> {
    let words = text
        .lines()
        .filter(|line| !is_comment(line))
        .flat_map(|line| line.split(|c: char| !c.is_ascii_alphanumeric() && c != '_'));
    words.filter(|word| word.len() >= SHORTEST_NAME && !word.starts_with(|c: char| c.is_ascii_digit()))
}

/// Those of `candidates` that use a name which an earlier fork-only commit brought in, and which upstream lacks.
fn dependent(
    workspace: &Workspace,
    study: &Study,
    lines: &Lines,
    candidates: &[(usize, Suggestion)],
) -> Result<FxHashSet<usize>> {
    let edits = &study.work.fork;
    let own: FxHashSet<usize> = lines.fork_only.values().flatten().map(|id| id.edit()).collect();
    let mut first_use: FxHashMap<&str, usize> = FxHashMap::default();
    for edit in (0..edits.len()).filter(|edit| own.contains(edit)).map(|edit| &edits[edit]) {
        let file = edit.old.is_none().then(|| stem_and_extension(&edit.path).0);
        for name in names(&edit.patch.text).chain(file) {
            first_use.entry(name).or_insert(edit.commit);
        }
    }
    let borrowed = |commit: usize| {
        let used = edits[study.work.edits_of(commit)].iter().flat_map(|edit| names(&edit.patch.text));
        used.filter(|name| first_use.get(name).is_some_and(|&first| first < commit)).collect::<Vec<&str>>()
    };
    let borrowed: Vec<(usize, Vec<&str>)> = candidates.iter().map(|(commit, _)| (*commit, borrowed(*commit))).collect();
    let wanted: FxHashSet<&str> = borrowed.iter().flat_map(|(_, names)| names).copied().collect();
    if wanted.is_empty() {
        return Ok(FxHashSet::default());
    }
    let ids = sample(&study.tips.upstream, candidates.iter().flat_map(|(_, one)| &one.paths).map(String::as_str));
    let known = each_text(workspace.repository(), &ids, |text| {
        names(text).filter_map(|name| wanted.get(name).copied()).collect::<FxHashSet<&str>>()
    })?;
    let known: FxHashSet<&str> = known.into_iter().flatten().collect();
    Ok(borrowed
        .into_iter()
        .filter(|(_, names)| names.iter().any(|name| !known.contains(name)))
        .map(|(commit, _)| commit)
        .collect())
}
