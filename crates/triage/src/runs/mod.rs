//! Which factor, or pair of factors, explains the failures in a table of runs.

mod analysis;
mod factor;
mod load;
mod rivals;
mod score;
mod search;
mod sheet;

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

pub use analysis::{Analysis, Bound, Clause, Explanation, NextRun};
use factor::Factor;
pub use score::Counts;
pub use sheet::TableError;
pub(crate) use sheet::has_header;

use crate::Problem;
use crate::catalog::Cause;

/// The groups of tests that are analysed; those with the most failures come first.
const MAX_TEST_GROUPS: usize = 50;

#[derive(Clone, Debug, PartialEq)]
pub struct Comparison {
    /// The factors that differ between runs.
    pub factors: Vec<String>,
    /// Columns with another value in nearly every run.
    pub ignored: Vec<String>,
    pub rows_without_result: usize,
    /// Of whole runs.
    pub analysis: Analysis,
    pub tests: Vec<TestGroup>,
    /// Failing tests in groups past the limit.
    pub tests_left_out: usize,
    /// The causes that come first in the failed runs' logs, each with its number of runs, commonest first.
    pub log_causes: Vec<(&'static Cause, usize)>,
    pub failed_logs: usize,
    pub problems: Vec<Problem>,
    /// The logs, test reports and snapshots that the table names.
    pub files: Vec<PathBuf>,
}

/// Tests that pass and fail in the same runs.
#[derive(Clone, Debug, PartialEq)]
pub struct TestGroup {
    pub names: Vec<String>,
    pub analysis: Analysis,
}

/// `table` is a CSV file's bytes, and the paths in it start from `folder`.
pub fn compare(table: Vec<u8>, folder: &Path) -> Result<Comparison, TableError> {
    let runs = load::load(&sheet::Sheet::parse(table)?, folder)?;
    let (ignored, factors): (Vec<_>, Vec<_>) =
        runs.factors.into_iter().filter(Factor::varies).partition(|factor| factor.is_unique() && !factor.is_ordered);
    let analyse = |results: &[(usize, bool)]| analysis::analyse(&runs.names, &factors, results);

    let mut groups: BTreeMap<Vec<(usize, bool)>, Vec<String>> = BTreeMap::new();
    for (name, results) in runs.tests.into_iter().filter(|(_, results)| results.iter().any(|&(_, failed)| failed)) {
        groups.entry(results).or_default().push(name);
    }
    let mut groups = Vec::from_iter(groups);
    groups.sort_by_cached_key(|(results, names)| {
        (Reverse(names.len() * results.iter().filter(|&&(_, failed)| failed).count()), names[0].clone())
    });
    let left_out = groups.split_off(groups.len().min(MAX_TEST_GROUPS));
    let mut tests: Vec<_> =
        groups.into_iter().map(|(results, names)| TestGroup { names, analysis: analyse(&results) }).collect();
    tests.sort_by_key(|group| group.analysis.explanations.first().map_or(2, |best| u8::from(!best.is_strong)));

    Ok(Comparison {
        analysis: analyse(&runs.failed.iter().copied().enumerate().collect::<Vec<_>>()),
        tests,
        tests_left_out: left_out.iter().map(|(_, names)| names.len()).sum(),
        factors: factors.iter().map(|factor| factor.name.clone()).collect(),
        ignored: ignored.into_iter().map(|factor| factor.name).collect(),
        rows_without_result: runs.rows_without_result,
        log_causes: commonest(&runs.log_causes),
        failed_logs: runs.log_causes.len(),
        problems: runs.problems,
        files: runs.files,
    })
}

fn commonest(causes: &[Option<&'static Cause>]) -> Vec<(&'static Cause, usize)> {
    let mut counts = BTreeMap::new();
    for cause in causes.iter().flatten() {
        counts.entry(&cause.id).or_insert((*cause, 0)).1 += 1;
    }
    let mut counts: Vec<_> = counts.into_values().collect();
    counts.sort_by_key(|&(_, runs)| Reverse(runs));
    counts
}
