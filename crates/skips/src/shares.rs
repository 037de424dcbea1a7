//! The debt of each area, file and suite.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use crate::Snapshot;

/// The debt in one part of the tests, or on one platform.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Share {
    pub name: String,
    pub debt: usize,
    pub tests: usize,
}

/// Most debt first. `part_of` names the part that a test is in, if it is in one.
pub fn by<'a>(snapshot: &'a Snapshot, all: &'a [String], part_of: impl Fn(&'a str) -> Option<&'a str>) -> Vec<Share> {
    let mut counts: BTreeMap<&str, (usize, usize)> = BTreeMap::new();
    snapshot.debt().filter_map(|test| part_of(test)).for_each(|part| counts.entry(part).or_default().0 += 1);
    all.iter().filter_map(|test| part_of(test)).for_each(|part| counts.entry(part).or_default().1 += 1);
    let mut shares: Vec<Share> =
        counts.into_iter().map(|(name, (debt, tests))| Share { name: name.to_owned(), debt, tests }).collect();
    shares.sort_by_key(|share| Reverse(share.debt));
    shares
}

pub fn file_of(test: &str) -> Option<&str> {
    test.split("::").next()
}

/// `path::Class`, for a test that is in a class.
pub fn suite_of(test: &str) -> Option<&str> {
    let (suite, _) = test.split('[').next()?.rsplit_once("::")?;
    suite.contains("::").then_some(suite)
}
