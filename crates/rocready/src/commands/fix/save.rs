//! Saves a port into the files that it was made from.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use rayon::prelude::*;
use rocready_core::{Change, path};
use rocready_port::HEADER_NAME;
use rocready_process::{Draft, interrupt};
use rocready_scan::Tree;

use crate::folder::Folder;

/// Where a change goes. A new file's folder may have a name that is not UTF-8, which a listed file in it gives away.
pub fn destination(folder: &Folder, file: &str) -> PathBuf {
    let (paths, parent) = (folder.paths(), path::parent(file));
    if !parent.contains(char::REPLACEMENT_CHARACTER) || paths.binary_search_by(|path| path.as_str().cmp(file)).is_ok() {
        return folder.on_disk(file);
    }
    let beside = paths.iter().find(|other| path::is_under(other, parent)).and_then(|other| {
        let depth = other[parent.len()..].matches('/').count();
        Some(folder.on_disk(other).ancestors().nth(depth)?.join(path::file_name(file)))
    });
    beside.unwrap_or_else(|| folder.on_disk(file))
}

/// Removes what a run that was killed has left anywhere in the tree.
pub fn remove_abandoned_drafts(folder: &Folder) {
    for draft in folder.paths().iter().filter(|file| Draft::is_draft(path::file_name(file))) {
        folder.on_disk(draft).parent().into_iter().for_each(Draft::remove_abandoned);
    }
}

/// Writes every file beside its original first, so that a full disk or a read-only folder changes none.
pub fn apply(root: &Path, changes: &[Change], destinations: &[PathBuf]) -> Result<()> {
    let draft = |change: &Change, destination: &Path| {
        check(root, change, destination)?;
        let cannot = || format!("cannot write {}; no file was changed", change.path);
        let mut draft = Draft::beside(destination).with_context(cannot)?;
        draft.file().write_all(&change.after).with_context(cannot)?;
        draft.close().with_context(cannot)
    };
    let drafts = changes.par_iter().zip(destinations).map(|(change, to)| Ok((change, draft(change, to)?)));
    let mut drafts = drafts.collect::<Result<Vec<_>>>()?;
    // Headers and new files go first: after a kill, no file relies on something that is not there.
    drafts.sort_by_key(|(change, _)| change.before.is_some() && path::file_name(&change.path) != HEADER_NAME);
    let _all_or_none = interrupt::postpone();
    for (change, draft) in drafts {
        draft
            .commit()
            .with_context(|| format!("cannot replace {}; run `rocready fix --apply` again to finish", change.path))?;
    }
    Ok(())
}

/// Makes sure that a change would land in the tree, on what it was made from.
pub fn check(root: &Path, change: &Change, destination: &Path) -> Result<()> {
    let name = &change.path;
    let folder = destination.parent().unwrap_or(root).canonicalize().with_context(|| format!("cannot write {name}"))?;
    ensure!(
        folder.starts_with(root) && !destination.is_symlink(),
        "cannot change {name}: it is a link, or lies behind one; move it or use --exclude"
    );
    match &change.before {
        None => ensure!(!destination.exists(), "cannot write {name}: something of that name is in the way; rename it"),
        Some(before) => ensure!(
            destination.is_file() && fs::read(destination).is_ok_and(|now| now == *before),
            "cannot change {name}: it changed after it was read; run `rocready fix` again"
        ),
    }
    Ok(())
}
