//! One thing that differs between runs, with its values numbered.

use std::collections::BTreeMap;

/// Past this many runs, a column with another value in each is a name or an address, and explains nothing.
const FEW_RUNS: usize = 20;

#[derive(Clone, Debug)]
pub struct Factor {
    pub name: String,
    /// In their natural order: 5.9 before 5.10.
    pub values: Vec<String>,
    /// For each run, an index into `values`, or `None` if it is not known.
    pub of_run: Vec<Option<usize>>,
    /// Versions, dates and numbers, for which "this one and later" is a simple thing to say.
    pub is_ordered: bool,
}

impl Factor {
    /// Values that differ only in letter case are one, spelled as most runs spell it.
    pub fn new(name: &str, cells: &[Option<&str>]) -> Self {
        let mut spellings: BTreeMap<Vec<Part>, BTreeMap<&str, usize>> = BTreeMap::new();
        for cell in cells.iter().flatten() {
            *spellings.entry(parts(cell)).or_default().entry(cell).or_default() += 1;
        }
        let keys: Vec<_> = spellings.keys().collect();
        let of_run = cells.iter().map(|cell| keys.binary_search(&&parts((*cell)?)).ok()).collect();
        let commonest =
            |counts: &BTreeMap<&str, usize>| counts.iter().max_by_key(|entry| entry.1).map(|entry| entry.0.to_string());
        let values: Vec<String> = spellings.values().filter_map(commonest).collect();
        let is_ordered = values.len() > 2 && values.iter().all(|value| is_number_like(value));
        Self { name: name.to_owned(), values, of_run, is_ordered }
    }

    pub fn varies(&self) -> bool {
        self.values.len() > 1
    }

    /// Nearly every run has a value of its own, so some set of them fits any failures.
    pub fn is_unique(&self) -> bool {
        let runs = self.of_run.len();
        self.values.len() * 10 > runs * 9 && (runs > FEW_RUNS || self.is_ordered)
    }
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Part {
    /// Of a number, so that a longer one comes later; 0 for text.
    digits: usize,
    text: String,
}

fn parts(value: &str) -> Vec<Part> {
    let letters: Vec<char> = value.to_lowercase().chars().collect();
    let part =
        |run: &[char]| Part { digits: if run[0].is_ascii_digit() { run.len() } else { 0 }, text: run.iter().collect() };
    letters.chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit()).map(part).collect()
}

/// `6.4.1`, `v2`, `2026-01-05` and `6.8.0-45-generic`, but no commit's hash, and no date whose year is last.
fn is_number_like(value: &str) -> bool {
    let mut numbers = value.strip_prefix('v').unwrap_or(value).split(['.', '-', ',']);
    numbers.next().is_some_and(|first| !first.is_empty() && first.bytes().all(|byte| byte.is_ascii_digit()))
        && numbers.nth(1).is_none_or(|third| third.len() != 4 || !third.starts_with("20"))
}
