//! What became of the debt between two states. Only a test that still exists and runs again is re-enabled.

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use rocready_scan::Layout;
use rocready_syntax::python::Helpers;
use rocready_syntax::suite::{Covers, Excerpt, Kind, Loss};

use crate::Options;
use crate::catalogue::Catalogue;
use crate::snapshot::{Snapshot, Standing};
use crate::sources::file::{Role, Test};
use crate::sources::read_python;
use crate::verdict::{Judge, Platforms};

/// The share of two tests' lines that must be the same for one to be the other under a new name.
const MIN_LIKENESS: f64 = 0.7;
/// Past this many new tests, only those with the same name or the very same text are taken for renamed ones.
const MAX_COMPARED: usize = 2000;

/// Tests by their later names, but for the deleted ones.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Changes {
    pub added: Vec<String>,
    pub reenabled: Vec<String>,
    pub deleted: Vec<String>,
    /// Still off, under another path or by another means.
    pub moved: Vec<String>,
    /// Off in part before, and whole now.
    pub widened: Vec<String>,
    /// The earlier name of each test that is debt in both states.
    pub(crate) kept: BTreeMap<String, String>,
}

impl Changes {
    pub fn between(earlier: &Snapshot, later: &Snapshot, options: &Options) -> Self {
        let (before, after) = (Catalogue::new(&earlier.files), Catalogue::new(&later.files));
        let newcomers = OnceCell::new();
        let (mut changes, mut taken) = (Self::default(), BTreeSet::new());
        let unharmed = Standing::default();
        for (test, was) in earlier.standings.iter().filter(|(_, standing)| standing.is_debt()) {
            let is_there = later.standings.contains_key(test) || exists(test, was, &after);
            let renamed = || match before.find(test) {
                Some(old) => successor(old, newcomers.get_or_init(|| new_tests(later, &before)), &taken),
                None => moved_case(test, earlier, later, &taken),
            };
            let Some(name) = is_there.then(|| test.clone()).or_else(renamed) else {
                changes.deleted.push(test.clone());
                continue;
            };
            taken.insert(name.clone());
            let now = later.standings.get(&name).unwrap_or(&unharmed);
            if now.is_debt() {
                changes.moved.extend((name != *test || now.means.is_disjoint(&was.means)).then(|| name.clone()));
                changes.widened.extend((now.is_whole && !was.is_whole).then(|| name.clone()));
                changes.kept.insert(name, test.clone());
            } else if now.is_stopped
                || now.is_waived
                || now.gates > was.gates
                || after.find(&name).is_some_and(|it| is_off_everywhere(it, options))
            {
                changes.moved.push(name);
            } else {
                changes.reenabled.push(name);
            }
        }
        let was_off = |test: &String| {
            let (was, now) = (earlier.standings.get(test).unwrap_or(&unharmed), &later.standings[test]);
            was.is_stopped
                || was.is_gated_whole
                || now.gates < was.gates && !now.is_whole
                || before.find(test).is_some_and(|it| is_off_everywhere(it, options))
        };
        let new_debt = later.debt().filter(|test| !changes.kept.contains_key(*test)).cloned();
        let (made_explicit, added): (Vec<String>, Vec<String>) = new_debt.partition(was_off);
        changes.moved.extend(made_explicit);
        changes.added = added;
        [&mut changes.reenabled, &mut changes.moved, &mut changes.widened].into_iter().for_each(|tests| tests.sort());
        changes
    }

    pub fn net_reenables(&self) -> i64 {
        self.reenabled.len() as i64 - self.added.len() as i64
    }

    /// Whether more was turned off than on again. Deleting a test pays for nothing.
    pub fn is_increase(&self) -> bool {
        self.added.len() + self.widened.len() > self.reenabled.len()
    }
}

fn exists(test: &str, standing: &Standing, catalogue: &Catalogue) -> bool {
    match (&standing.case, test.split_once('[')) {
        (Some(case), Some((base, _))) => {
            catalogue.file(base.split("::").next().unwrap_or(base)).is_some() && catalogue.speaks_of(case)
        }
        (None, Some((base, word))) => base.ends_with("::") && catalogue.speaks_of(word.trim_end_matches(']')),
        _ => catalogue.find(test).is_some(),
    }
}

/// A case that is still off, and that is now told of by another file.
fn moved_case(test: &str, earlier: &Snapshot, later: &Snapshot, taken: &BTreeSet<String>) -> Option<String> {
    let tail = &test[test.find("::")?..];
    later
        .debt()
        .find(|other| other.ends_with(tail) && !earlier.standings.contains_key(*other) && !taken.contains(*other))
        .cloned()
}

/// The tests that the earlier state does not have under the same name.
fn new_tests<'a>(later: &'a Snapshot, before: &Catalogue) -> Vec<Test<'a>> {
    let mut found = Vec::new();
    for file in later.files.iter() {
        let earlier = before.file(&file.path);
        if earlier.is_none_or(|earlier| !Arc::ptr_eq(earlier, file)) {
            let known: rustc_hash::FxHashSet<_> =
                earlier.iter().flat_map(|it| it.tests()).map(|it| (it.class(), it.name())).collect();
            found.extend(file.tests().filter(|test| !known.contains(&(test.class(), test.name()))));
        }
    }
    found
}

/// The new test that is `old` in another file or class, or under another name.
fn successor(old: Test, newcomers: &[Test], taken: &BTreeSet<String>) -> Option<String> {
    let old_lines = lines(old);
    let score = |new: &Test| {
        let (same_name, same_file) = (new.name() == old.name(), new.file.path == old.file.path);
        let is_worth_comparing = same_name || same_file && newcomers.len() <= MAX_COMPARED || new.body() == old.body();
        let new_lines = is_worth_comparing.then(|| lines(*new))?;
        let shared = old_lines.intersection(&new_lines).count();
        let likeness = 2.0 * shared as f64 / (old_lines.len() + new_lines.len()).max(1) as f64;
        let is_in_same_class = same_name && !old.class().is_empty() && new.class() == old.class();
        // A name as common as `test_basic` needs some of the text to agree too.
        let is_it = likeness >= MIN_LIKENESS && (same_name || shared > 0)
            || is_in_same_class
            || same_name && (same_file || shared > 0);
        is_it.then_some(likeness + f64::from(u8::from(same_name)))
    };
    let scored = newcomers.iter().filter_map(|new| Some((score(new)?, new.id())));
    scored.filter(|(_, id)| !taken.contains(id)).rev().max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, id)| id)
}

/// The lines of a test's body that say something.
fn lines(test: Test<'_>) -> BTreeSet<&str> {
    const MIN_LINE_BYTES: usize = 5;
    test.body().lines().skip(1).map(str::trim).filter(|line| line.len() >= MIN_LINE_BYTES).collect()
}

/// Whether a skip that names no vendor, and so was never looked at, stops the test.
fn is_off_everywhere(test: Test, options: &Options) -> bool {
    let (file, Some(block)) = (test.file, test.block) else { return false };
    if file.role != Role::TestCode {
        return test.name().starts_with("DISABLED_")
            || test.body().lines().nth(1).is_some_and(|line| line.contains("GTEST_SKIP"));
    }
    let is_set_up = |other: &&rocready_syntax::suite::Block| {
        other.class == block.class && other.name.text(file.text()).starts_with("setUp")
    };
    let mut clues: Vec<u32> =
        file.outline.blocks.iter().filter(is_set_up).chain([block]).map(|kept| kept.name.start).collect();
    clues.sort_unstable();
    let excerpt = Excerpt::new(file.text(), &file.outline, &clues);
    let suite = read_python(file, &excerpt.text, &Layout::new("", std::iter::empty()));
    let (platforms, helpers) = (Platforms::of_targets(options), Helpers::new(std::iter::empty()));
    let judge = Judge::new(&platforms, &helpers);
    let covers_it = |loss: &&Loss| match &loss.covers {
        Covers::Within(span) => block.span.contains(excerpt.span(*span)),
        covers => matches!(covers, Covers::File | Covers::Class(_)) && loss.kind != Kind::NotCollected,
    };
    suite.losses.iter().filter(covers_it).any(|loss| judge.decide(loss, true).stops_rocm)
}
