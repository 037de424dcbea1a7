//! Turns a sheet's rows into runs, reading the files that they name.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Display;
use std::fs::File;
use std::path::{Path, PathBuf};

use rocready_host::Snapshot;
use rocready_junit::gtest::Console;
use rocready_junit::{Outcome, TestCase};

use super::factor::Factor;
use super::sheet::{self, Row, Sheet, TableError};
use crate::catalog::Cause;
use crate::log::{self, Status};
use crate::{Problem, diagnose};

/// The columns that are not factors.
const RESERVED: [&str; 5] = ["run", "result", "log", "junit", "snapshot"];
/// The value of a variable or package that a snapshot does not have.
const ABSENT: &str = "(none)";

#[derive(Default)]
pub struct Runs {
    pub names: Vec<String>,
    pub failed: Vec<bool>,
    pub factors: Vec<Factor>,
    /// For each test, the runs in which it ran, and whether it failed there.
    pub tests: BTreeMap<String, Vec<(usize, bool)>>,
    /// For each failed run that has a log, the likeliest cause in it.
    pub log_causes: Vec<Option<&'static Cause>>,
    pub rows_without_result: usize,
    pub problems: Vec<Problem>,
    pub files: Vec<PathBuf>,
}

struct Loader<'a> {
    sheet: &'a Sheet,
    folder: &'a Path,
    runs: Runs,
    /// Many runs share a machine.
    snapshots: BTreeMap<&'a str, Option<Snapshot>>,
}

pub fn load(sheet: &Sheet, folder: &Path) -> Result<Runs, TableError> {
    let mut loader = Loader { sheet, folder, runs: Runs::default(), snapshots: BTreeMap::new() };
    let mut rows = Vec::new();
    for row in &sheet.rows {
        let named = ["log", "junit", "snapshot"].map(|column| loader.cell(row, column).map(|name| loader.path(name)));
        loader.runs.files.extend(named.into_iter().flatten());
        if loader.add(row)? {
            rows.push(row);
        }
    }
    if rows.is_empty() {
        let first = loader.runs.problems.first().map(|problem| format!("; {}: {}", problem.path, problem.message));
        return Err(TableError::NoRuns(first.unwrap_or_default()));
    }
    let is_factor =
        |(_, name): &(usize, &String)| !name.is_empty() && !RESERVED.contains(&name.to_lowercase().as_str());
    let factor = |(column, name): (usize, &String)| {
        Factor::new(name, &rows.iter().map(|row| Some(row.cells[column].as_str())).collect::<Vec<_>>())
    };
    let mut factors: Vec<_> = sheet.header.iter().enumerate().filter(is_factor).map(factor).collect();
    if factors.is_empty() && sheet.column("snapshot").is_none() {
        return Err(TableError::NoFactors);
    }
    let mut facts = loader.snapshot_factors(&rows);
    // A column says the same better: it is the user's own word.
    facts.retain(|fact| !factors.iter().any(|column| column.values == fact.values && column.of_run == fact.of_run));
    for fact in facts.iter_mut().filter(|fact| sheet.column(&fact.name).is_some()) {
        fact.name.insert_str(0, "snapshot.");
    }
    factors.extend(facts);
    Ok(Runs { factors, ..loader.runs })
}

impl<'a> Loader<'a> {
    fn cell(&self, row: &'a Row, column: &str) -> Option<&'a str> {
        Some(row.cells[self.sheet.column(column)?].as_str()).filter(|cell| !cell.is_empty())
    }

    /// Whether the row has a result, in itself or in its files.
    fn add(&mut self, row: &'a Row) -> Result<bool, TableError> {
        let result = self.cell(row, "result");
        let stated = sheet::failed(result.unwrap_or_default(), row.line)?;
        if result.is_some() && stated.is_none() {
            self.runs.rows_without_result += 1;
            return Ok(false);
        }
        if let Some(name) = self.cell(row, "snapshot").filter(|name| !self.snapshots.contains_key(name)) {
            let snapshot = self.read(name, Snapshot::read);
            self.snapshots.insert(name, snapshot);
        }
        let mut console = Console::default();
        let scan = self
            .cell(row, "log")
            .and_then(|name| self.read(name, |path| log::scan(name, File::open(path)?, Some(&mut console))));
        let report = self.cell(row, "junit").and_then(|name| self.read(name, rocready_junit::read));
        let mut tests = report.unwrap_or_else(|| console.finish());
        tests.retain(|test| test.outcome == Outcome::Passed || test.outcome.is_failure());

        let of_tests = (!tests.is_empty()).then(|| tests.iter().any(|test| test.outcome.is_failure()));
        let of_log =
            scan.as_ref().filter(|scan| scan.status != Status::Unknown).map(|scan| scan.status == Status::Failed);
        let Some(failed) = stated.or(of_tests).or(of_log) else {
            self.runs.rows_without_result += 1;
            return Ok(false);
        };
        if let Some(scan) = scan.filter(|_| failed) {
            let diagnosis = diagnose(vec![scan], self.snapshot(row));
            self.runs
                .log_causes
                .push(diagnosis.causes.first().filter(|first| !first.only_warnings).map(|first| first.cause));
        }
        self.record(row, failed, &tests);
        Ok(true)
    }

    fn record(&mut self, row: &'a Row, failed: bool, tests: &[TestCase]) {
        let run = self.runs.names.len();
        self.runs.names.push(self.cell(row, "run").map_or_else(|| format!("#{}", run + 1), str::to_owned));
        self.runs.failed.push(failed);
        for test in tests {
            self.runs.tests.entry(test.id()).or_default().push((run, test.outcome.is_failure()));
        }
    }

    fn snapshot(&self, row: &'a Row) -> Option<&Snapshot> {
        self.snapshots.get(self.cell(row, "snapshot")?)?.as_ref()
    }

    fn read<T, E: Display>(&mut self, name: &str, read: impl FnOnce(&Path) -> Result<T, E>) -> Option<T> {
        let result = read(&self.path(name));
        result.map_err(|error| self.runs.problems.push(Problem { path: name.into(), message: error.to_string() })).ok()
    }

    /// A table that was made on Windows parts its folders with `\`.
    fn path(&self, name: &str) -> PathBuf {
        let path = self.folder.join(name);
        if path.exists() { path } else { self.folder.join(name.replace('\\', "/")) }
    }

    fn snapshot_factors(&self, rows: &[&'a Row]) -> Vec<Factor> {
        let read = self.snapshots.iter().filter_map(|(&name, snapshot)| Some((name, snapshot.as_ref()?.facts())));
        let facts: BTreeMap<&str, _> = read.collect();
        let mut names: Vec<&String> =
            facts.values().flat_map(BTreeMap::keys).collect::<BTreeSet<_>>().into_iter().collect();
        // Of facts that fit equally, the first is named, and this one is a mechanism where the others are circumstances.
        names.sort_by_key(|name| *name != "pcie_atomics");
        let factor = |name: &String| {
            let absent = (name.starts_with("env.") || name.starts_with("package.")).then_some(ABSENT);
            let value =
                |row: &&'a Row| facts.get(self.cell(row, "snapshot")?)?.get(name).map(String::as_str).or(absent);
            Factor::new(name, &rows.iter().map(value).collect::<Vec<_>>())
        };
        names.into_iter().map(factor).collect()
    }
}
