//! What it would cost to converge, and where to start.

mod conflicts;
mod lost_tests;
mod pins;
mod suggestions;
mod untested;

use anyhow::Result;
use rocready_history::{Repository, Workspace};

use crate::content::Edit;
use crate::surviving::Lines;
use crate::verdict::Verdicts;
use crate::{Drift, Options, Study};

pub fn give(workspace: &Workspace, study: &Study, verdicts: &Verdicts, lines: &Lines, drift: &mut Drift) -> Result<()> {
    let (repository, upstream, fork) =
        (workspace.repository(), drift.upstream.commit.clone(), drift.fork.commit.clone());
    let base = drift.merge_base.as_ref().map(|base| &base.commit);
    let ((merged, suggestions), tests) = rayon::join(
        || {
            rayon::join(
                || workspace.conflicts(&fork, &upstream),
                || suggestions::choose(workspace, study, verdicts, lines, &upstream),
            )
        },
        || lost_tests::find(repository, base, &fork, &upstream, &study.work.net.edits, study.options),
    );
    (drift.suggestions, drift.held_back) = suggestions?;
    drift.has_merged = merged.is_ok();
    drift.conflicts = match merged {
        Ok(conflicts) => conflicts,
        Err(error) => {
            drift.problems.push(format!("the conflicts are estimated, since no trial merge could be made: {error:#}"));
            conflicts::estimate(repository, study)?
        }
    };
    drift.conflicts.retain(|path| study.options.includes_upstream(path));
    drift.untested = untested::in_history(study, lines, &drift.files);
    keep(tests, drift);
    Ok(())
}

/// `edits` make the fork's files of upstream's.
pub fn give_on_trees(repository: &Repository, edits: &[Edit], options: &Options, drift: &mut Drift) -> Result<()> {
    drift.untested = untested::in_trees(edits, &drift.files);
    keep(lost_tests::find(repository, None, &drift.fork.commit, &drift.upstream.commit, edits, options), drift);
    Ok(())
}

fn keep(tests: Result<lost_tests::Lost>, drift: &mut Drift) {
    match tests {
        Ok(lost) => (drift.deleted_tests, drift.disabled_tests) = (lost.deleted, lost.disabled),
        Err(error) => drift.problems.push(format!("the tests could not be compared: {error:#}")),
    }
}
