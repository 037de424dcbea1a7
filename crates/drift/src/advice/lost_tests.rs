//! The tests that upstream runs and the fork does not.

use std::collections::BTreeSet;

use anyhow::Result;
use rocready_core::path::file_name;
use rocready_history::{Commit, Repository, Revision};
use rocready_skips::{Tests, tests_of};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::Options;
use crate::content::Edit;

#[derive(Default)]
pub struct Lost {
    pub deleted: Vec<String>,
    pub disabled: Vec<String>,
}

/// Its path, and its class and name.
fn parts(test: &str) -> (&str, &str) {
    test.split_once("::").unwrap_or((test, ""))
}

/// `edits` lead from `base`, or else from upstream, to the fork.
pub fn find(
    repository: &Repository,
    base: Option<&Commit>,
    fork: &Commit,
    upstream: &Commit,
    edits: &[Edit],
    options: &Options,
) -> Result<Lost> {
    if edits.is_empty() {
        return Ok(Lost::default());
    }
    let read = |commit, wanted: &(dyn Fn(&str) -> bool + Sync)| {
        anyhow::Ok(tests_of(&Revision::of(repository, commit)?, &options.targets, wanted))
    };
    // A file that cannot be read has lost no test.
    let missing: FxHashSet<&str> =
        edits.iter().filter(|edit| edit.is_missing()).flat_map(|edit| [edit.old_path(), &edit.path]).collect();
    let is_mapped = base.is_none() && !options.mappings.is_empty();
    let is_asked = |path: &str| options.includes(path) && !missing.contains(path);
    let mut now = read(fork, &|path| !missing.contains(path) && (!is_mapped || options.upstream_path(path).is_some()))?;
    now.off.retain(|test| is_asked(parts(test).0));
    let as_ours = |path: &str| if is_mapped { options.fork_path(path) } else { Some(path.to_owned()) };
    let before = read(base.unwrap_or(upstream), &|path| as_ours(path).is_some_and(|path| is_asked(&path)))?;

    let renamed: FxHashMap<&str, &str> =
        edits.iter().filter_map(|edit| Some((edit.from.as_deref()?, &*edit.path))).collect();
    let follow = |tests: BTreeSet<String>| -> BTreeSet<String> {
        let moved = |test: &String| {
            let path = as_ours(parts(test).0)?;
            Some(format!("{}::{}", renamed.get(path.as_str()).unwrap_or(&path.as_str()), parts(test).1))
        };
        tests.iter().filter_map(moved).collect()
    };
    let mut lost = changes(&Tests { all: follow(before.all), off: follow(before.off) }, &now);
    if base.is_some() && !(lost.deleted.is_empty() && lost.disabled.is_empty()) {
        // What upstream has dropped or turned off too is no drift. It may have moved the file.
        let files: FxHashSet<&str> =
            lost.deleted.iter().chain(&lost.disabled).map(|test| file_name(parts(test).0)).collect();
        let theirs = read(upstream, &|path| files.contains(file_name(path)))?;
        let short = |test: &String| format!("{}::{}", file_name(parts(test).0), parts(test).1);
        let [all, off] = [&theirs.all, &theirs.off].map(|tests| tests.iter().map(short).collect::<FxHashSet<String>>());
        lost.deleted.retain(|test| all.contains(&short(test)));
        lost.disabled.retain(|test| !off.contains(&short(test)));
    }
    Ok(lost)
}

/// A test that turns up in another file has only moved.
fn changes(before: &Tests, now: &Tests) -> Lost {
    let arrived: FxHashSet<&str> = now.all.difference(&before.all).map(|test| parts(test).1).collect();
    let left_while_off: FxHashSet<&str> = before.off.difference(&now.all).map(|test| parts(test).1).collect();
    let was_off = |test: &&String| !before.all.contains(*test) && left_while_off.contains(parts(test).1);
    Lost {
        deleted: before.all.difference(&now.all).filter(|test| !arrived.contains(parts(test).1)).cloned().collect(),
        disabled: now.off.difference(&before.off).filter(|test| !was_off(test)).cloned().collect(),
    }
}
