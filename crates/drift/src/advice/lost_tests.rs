//! The tests that upstream runs and the fork does not.

use std::collections::BTreeSet;

use anyhow::Result;
use rocready_core::path::file_name;
use rocready_history::{Commit, Repository, Revision};
use rocready_skips::Sources;
use rustc_hash::{FxHashMap, FxHashSet};

use super::suggestions::names;
use crate::Options;
use crate::content::{Edit, Line};

#[derive(Default)]
pub struct Lost {
    pub deleted: Vec<String>,
    pub disabled: Vec<String>,
}

/// By name: `path::Class::name` or `path::name`.
struct Tests {
    all: BTreeSet<String>,
    off: BTreeSet<String>,
}

fn path(test: &str) -> &str {
    test.split_once("::").map_or(test, |(path, _)| path)
}

/// What follows the path.
fn tail(test: &str) -> &str {
    &test[path(test).len()..]
}

fn name(test: &str) -> &str {
    test.rsplit([':', '.']).next().unwrap_or(test)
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
    let settings = rocready_skips::Options { targets: options.targets.clone(), ..Default::default() };
    let mut sources = Sources::new(&settings, "");
    if !edits.iter().any(|edit| sources.reads(edit.old_path()) || sources.reads(&edit.path)) {
        return Ok(Lost::default());
    }
    let mut read = |commit| {
        sources.load(&Revision::of(repository, commit)?);
        let snapshot = sources.snapshot(None);
        let off: BTreeSet<String> = snapshot.off_for_rocm().cloned().collect();
        anyhow::Ok(Tests { all: snapshot.tests().chain(off.iter().cloned()).collect(), off })
    };
    let is_mapped = base.is_none() && !options.mappings.is_empty();
    let renamed: FxHashMap<&str, &str> =
        edits.iter().filter_map(|edit| Some((edit.from.as_deref()?, &*edit.path))).collect();
    let in_the_fork = |test: &String| {
        let path = if is_mapped { options.fork_path(path(test))? } else { path(test).to_owned() };
        Some(format!("{}{}", renamed.get(path.as_str()).unwrap_or(&path.as_str()), tail(test)))
    };
    let before = read(base.unwrap_or(upstream))?;
    let [all, off] = [before.all, before.off].map(|tests| tests.iter().filter_map(in_the_fork).collect());
    let mut lost = changes(&Tests { all, off }, &read(fork)?, edits);

    // A file that cannot be read has lost no test.
    let missing: FxHashSet<&str> = edits.iter().filter(|edit| edit.is_missing()).map(|edit| &*edit.path).collect();
    let counts = |path: &str| {
        options.includes(path) && !missing.contains(path) && (!is_mapped || options.upstream_path(path).is_some())
    };
    for tests in [&mut lost.deleted, &mut lost.disabled] {
        tests.retain(|test| counts(path(test)));
    }
    if base.is_some() && !(lost.deleted.is_empty() && lost.disabled.is_empty()) {
        // What upstream has dropped or turned off too is no drift. It may have moved the file.
        let theirs = read(upstream)?;
        let short = |test: &String| format!("{}{}", file_name(path(test)), tail(test));
        let [all, off] = [&theirs.all, &theirs.off].map(|tests| tests.iter().map(short).collect::<FxHashSet<String>>());
        lost.deleted.retain(|test| all.contains(&short(test)));
        lost.disabled.retain(|test| !off.contains(&short(test)));
    }
    Ok(lost)
}

/// A test that turns up in another file or class, or under another name, has only moved.
fn changes(before: &Tests, now: &Tests, edits: &[Edit]) -> Lost {
    let mut arrived: FxHashMap<&str, Vec<&str>> = FxHashMap::default();
    now.all.difference(&before.all).for_each(|test| arrived.entry(name(test)).or_default().push(test));
    let edits: FxHashMap<&str, &Edit> = edits.iter().map(|edit| (&*edit.path, edit)).collect();
    let successor = |test: &str| {
        let mut namesakes = arrived.get(name(test)).into_iter().flatten().copied();
        namesakes
            .find(|new| path(new) == path(test) || tail(new) == tail(test))
            .or_else(|| renamed(test, edits.get(path(test))?, &arrived))
    };
    let left: Vec<(&String, Option<&str>)> =
        before.all.difference(&now.all).map(|test| (test, successor(test))).collect();
    let moved_while_off: FxHashSet<&str> =
        left.iter().filter(|(old, _)| before.off.contains(*old)).filter_map(|(_, new)| *new).collect();
    Lost {
        deleted: left.iter().filter(|(_, new)| new.is_none()).map(|(old, _)| (*old).clone()).collect(),
        disabled: now
            .off
            .difference(&before.off)
            .filter(|test| !moved_while_off.contains(test.as_str()))
            .cloned()
            .collect(),
    }
}

/// The new test whose first line has replaced that of `test`, above the same body.
fn renamed<'a>(test: &str, edit: &Edit, arrived: &FxHashMap<&str, Vec<&'a str>>) -> Option<&'a str> {
    let patch = &edit.patch;
    patch.text.split_terminator('\n').enumerate().find_map(|(at, text)| {
        let new = names(text).filter_map(|word| arrived.get(word)).flatten().find(|new| path(new) == path(test))?;
        let key = Line::of(&text.replace(name(new), name(test)), &mut Vec::new()).key;
        let removed = &patch.removed[patch.hunk_adding(at).removed.clone()];
        removed.iter().any(|old| old.key == key && old.after == patch.added[at].after).then_some(*new)
    })
}
