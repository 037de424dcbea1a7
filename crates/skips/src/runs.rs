//! A ROCm run beside a CUDA run: what really ran, whatever the source says.

use std::collections::{BTreeMap, BTreeSet};

use rocready_junit::{Outcome, TestCase};
use rustc_hash::FxHashMap;

use crate::catalogue::Catalogue;
use crate::sources::file::Test;
use crate::{Changes, Snapshot};

/// What became of a case on ROCm, worst last.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fate {
    Passed,
    /// The report does not have it.
    NotRun,
    Skipped,
    Xfailed,
    Failed,
}

#[derive(Debug, Default)]
pub struct Runs {
    /// How many cases pass on CUDA; `None` without that run.
    pub reference_passes: Option<usize>,
    /// How many cases pass on ROCm, of those that pass on CUDA where that is known.
    pub passes: usize,
    /// The others of those cases, by name.
    pub gaps: Vec<Gap>,
    /// The tests that are debt, and that the ROCm run reports as passed all the same.
    pub false_passes: Vec<String>,
    /// The worst fate among the cases of each re-enabled test.
    pub reenabled: Vec<(String, Fate)>,
}

#[derive(Debug)]
pub struct Gap {
    /// As the reports name it.
    pub case: String,
    pub fate: Fate,
    pub message: String,
    /// The test that it is a case of.
    pub test: Option<String>,
    /// Whether a site accounts for it.
    pub is_explained: bool,
}

impl Runs {
    pub fn compare(
        rocm: &[TestCase],
        cuda: Option<&[TestCase]>,
        snapshot: &Snapshot,
        changes: Option<&Changes>,
    ) -> Self {
        let catalogue = Catalogue::new(&snapshot.files);
        let on_rocm: FxHashMap<String, &TestCase> = rocm.iter().map(|case| (case.id(), case)).collect();
        let expected: Vec<&TestCase> = match cuda {
            Some(cuda) => cuda.iter().filter(|case| case.outcome == Outcome::Passed).collect(),
            None => rocm.iter().collect(),
        };
        let mut runs = Self { reference_passes: cuda.map(|_| expected.len()), ..Self::default() };
        let mut worst: BTreeMap<String, Fate> = BTreeMap::new();
        let mut note = |test: &Option<String>, fate: Fate| {
            let known = test.clone().map(|test| worst.entry(test).or_insert(fate));
            known.into_iter().for_each(|known| *known = fate.max(*known));
        };
        let named: BTreeSet<String> = cuda.unwrap_or(rocm).iter().map(TestCase::id).collect();
        // A case that CUDA skips may be skipped on ROCm too, but must not fail there.
        for case in rocm
            .iter()
            .filter(|case| case.outcome.is_failure() || case.outcome == Outcome::Passed && !named.contains(&case.id()))
        {
            note(&test_of(case, &catalogue), fate_of(case));
        }
        for case in expected {
            let (found, test) = (on_rocm.get(&case.id()), test_of(case, &catalogue));
            let fate = found.map_or(Fate::NotRun, |found| fate_of(found));
            note(&test, fate);
            if fate == Fate::Passed {
                runs.passes += 1;
                continue;
            }
            let standing = test.as_ref().and_then(|test| snapshot.standings.get(test));
            let is_explained = fate != Fate::Failed
                && (standing.is_some() || test.as_ref().is_some_and(|test| has_cases_off(snapshot, test)));
            let message = crate::notes::one_line(found.map_or("", |found| &found.message));
            runs.gaps.push(Gap { case: case.id(), fate, message, test, is_explained });
        }
        runs.gaps.sort_by(|a, b| a.case.cmp(&b.case));
        let is_whole = |test: &&String| snapshot.standings[*test].is_whole;
        runs.false_passes =
            snapshot.debt().filter(is_whole).filter(|test| worst.get(*test) == Some(&Fate::Passed)).cloned().collect();
        let fate = |test: &String| worst.get(test.split('[').next().unwrap_or(test)).copied().unwrap_or(Fate::NotRun);
        runs.reenabled =
            changes.iter().flat_map(|changes| &changes.reenabled).map(|test| (test.clone(), fate(test))).collect();
        runs
    }
}

fn has_cases_off(snapshot: &Snapshot, test: &str) -> bool {
    let start = format!("{test}[");
    snapshot.standings.range(start.clone()..).next().is_some_and(|(case, _)| case.starts_with(&start))
}

fn fate_of(case: &TestCase) -> Fate {
    match case.outcome {
        Outcome::Passed => Fate::Passed,
        Outcome::Skipped => Fate::Skipped,
        Outcome::ExpectedFailure => Fate::Xfailed,
        Outcome::Failed | Outcome::Error => Fate::Failed,
    }
}

/// The test in the source that a report's case comes from.
fn test_of(case: &TestCase, catalogue: &Catalogue) -> Option<String> {
    // GoogleTest writes `Instance/Suite/0`, and pytest `folder.module.Class`.
    let parts: Vec<&str> = case.class.split(['.', '/']).filter(|part| part.parse::<u32>().is_err()).collect();
    let is_in_its_file = |test: &Test| {
        let stem = rocready_core::path::stem_and_extension(&test.file.path).0;
        parts.contains(&stem)
            || case.file.as_ref().is_some_and(|file| file.ends_with(&test.file.path) || test.file.path.ends_with(file))
    };
    let mut tests = catalogue.generating(parts.last().copied().unwrap_or(""), &case.name).tests;
    if !tests.iter().any(is_in_its_file) {
        let functions: Vec<Test> =
            catalogue.generating("", &case.name).tests.into_iter().filter(is_in_its_file).collect();
        if !functions.is_empty() {
            tests = functions;
        }
    }
    if tests.is_empty() {
        tests = catalogue.named(rocready_core::path::file_name(&case.name)).to_vec();
    }
    let shared_folders = |test: &&Test| {
        (is_in_its_file(test), test.file.path.split('/').filter(|folder| parts.contains(folder)).count())
    };
    tests.iter().rev().max_by_key(shared_folders).map(Test::id)
}
