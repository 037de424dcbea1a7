//! The conflicts of a merge that git cannot try, since objects are missing.

use anyhow::Result;
use rocready_history::Repository;

use crate::Study;
use crate::content::{Edit, Hunk, load_patches};

/// The files that both sides changed in the same place, or in a way that cannot be read. Renames are not followed.
pub fn estimate(repository: &Repository, study: &Study) -> Result<Vec<String>> {
    let tips = study.tips;
    let is_contested = |path: &str| {
        let [base, ours, theirs] = [&tips.merge_base, &tips.fork, &tips.upstream].map(|files| files.get(path));
        base != ours && base != theirs && ours != theirs
    };
    let mut ours = Edit::between(&tips.merge_base, &tips.fork, is_contested);
    let mut theirs = Edit::between(&tips.merge_base, &tips.upstream, is_contested);
    load_patches(repository, ours.iter_mut().chain(&mut theirs), &|_, _| true)?;
    for edits in [&mut ours, &mut theirs] {
        edits.sort_by(|a, b| a.path.cmp(&b.path));
    }
    Ok(ours
        .iter()
        .zip(&theirs)
        .filter(|(ours, theirs)| collide(ours, theirs))
        .map(|(ours, _)| ours.path.clone())
        .collect())
}

fn collide(ours: &Edit, theirs: &Edit) -> bool {
    let touch = |a: &Hunk, b: &Hunk| {
        a.old_start <= b.old_start + b.removed.len() && b.old_start <= a.old_start + a.removed.len()
    };
    let differ = |a: &Hunk, b: &Hunk| {
        let spelling = |edit: &Edit, hunk: &Hunk| {
            edit.patch.added[hunk.added.clone()].iter().map(|line| line.spelling).collect::<Vec<_>>()
        };
        (a.old_start, a.removed.len(), spelling(ours, a)) != (b.old_start, b.removed.len(), spelling(theirs, b))
    };
    [ours, theirs].iter().any(|edit| edit.is_opaque() || edit.new.is_none())
        || ours.patch.hunks.iter().any(|a| theirs.patch.hunks.iter().any(|b| touch(a, b) && differ(a, b)))
}
