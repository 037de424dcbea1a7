//! Which tests one state of a project has, and which of them are off.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use rocready_syntax::suite::{Kind, Naming};

use crate::catalogue::Catalogue;
use crate::places::{self, Place};
use crate::sources::file::{File, Role};
use crate::sources::{Reading, Sources};
use crate::verdict::{Bucket, Platforms};
use crate::{Disabled, Options};

#[derive(Clone, Default)]
pub struct Snapshot {
    /// Those among the tests, sorted by path.
    pub(crate) files: Arc<[Arc<File>]>,
    /// The tests that lose anything on a target.
    pub(crate) standings: BTreeMap<String, Standing>,
}

#[derive(Clone, Default, PartialEq)]
pub(crate) struct Standing {
    /// The kinds of debt, each with the file that it is in unless that is the test's own.
    pub means: BTreeSet<(Kind, Option<Box<str>>)>,
    pub is_whole: bool,
    pub is_loosened: bool,
    pub is_waived: bool,
    /// How many gates for CUDA it has.
    pub gates: usize,
    /// Whether anything at all surely stops it.
    pub is_stopped: bool,
    /// Whether a gate for CUDA takes all of it.
    pub is_gated_whole: bool,
    /// Whether a skip that speaks of ROCm stops it on every platform.
    pub is_stopped_for_rocm: bool,
    /// See [`Place::case`].
    pub case: Option<Box<str>>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Counts {
    pub tests: usize,
    /// The tests that lose all or a part of themselves.
    pub debt: usize,
    /// Those of them that lose all.
    pub whole: usize,
    /// Those of them that a test report shows as passed, or not at all.
    pub silent: usize,
    /// The tests that are only checked less strictly.
    pub loosened: usize,
    /// The tests that only a gate for CUDA holds back.
    pub cuda_only: usize,
    pub waived: usize,
}

impl Sources<'_> {
    pub fn snapshot(&mut self, disabled: Option<&Disabled>) -> Snapshot {
        self.decide();
        let readings: Vec<&Reading> = self.readings().collect();
        let verdicts: Vec<_> = readings.iter().map(|reading| reading.verdicts.clone().unwrap_or_default()).collect();
        let files = self.test_files();
        let everywhere = Platforms::of_targets(self.options).everywhere();
        let places = places::find(&readings, &verdicts, disabled, &files, &everywhere);
        Snapshot { standings: standings(&places, self.options), files: files.clone() }
    }

    pub(crate) fn test_files(&self) -> Arc<[Arc<File>]> {
        let files = self.readings().map(|reading| &reading.file);
        files.filter(|file| matches!(file.role, Role::TestCode | Role::NativeTest)).cloned().collect()
    }
}

pub(crate) fn standings(places: &[Place], options: &Options) -> BTreeMap<String, Standing> {
    let mut standings: BTreeMap<String, Standing> = BTreeMap::new();
    for (place, test) in places.iter().flat_map(|place| place.tests.iter().map(move |test| (place, test))) {
        let hit = place.verdict.hit.as_ref().filter(|hit| hit.counts);
        if hit.is_none() && !place.verdict.stops_rocm {
            continue;
        }
        let standing = standings.entry(test.clone()).or_default();
        standing.is_stopped |= place.verdict.stops_rocm;
        standing.case = place.case.map(Into::into).or(standing.case.take());
        match hit {
            None => {
                let words = place.text.get(place.span.start as usize..place.span.end as usize).unwrap_or("");
                standing.is_stopped_for_rocm |= place.verdict.stops_cuda && Naming::of(words) == Naming::Rocm;
            }
            Some(_) if options.waivers.iter().any(|waiver| waiver.covers(test)) => standing.is_waived = true,
            Some(hit) if hit.bucket == Bucket::CudaOnly => {
                standing.gates += 1;
                standing.is_gated_whole |= hit.is_whole;
            }
            Some(_) if place.kind == Kind::Tolerance => standing.is_loosened = true,
            Some(hit) => {
                standing.means.insert((place.kind, (!test.starts_with(place.path)).then(|| place.path.into())));
                standing.is_whole |= hit.is_whole;
            }
        }
    }
    standings
}

impl Standing {
    pub fn is_debt(&self) -> bool {
        !self.means.is_empty()
    }

    /// The standing under the places of both.
    pub fn with(mut self, other: Self) -> Self {
        self.means.extend(other.means);
        Self {
            means: self.means,
            is_whole: self.is_whole || other.is_whole,
            is_loosened: self.is_loosened || other.is_loosened,
            is_waived: self.is_waived || other.is_waived,
            gates: self.gates + other.gates,
            is_stopped: self.is_stopped || other.is_stopped,
            is_gated_whole: self.is_gated_whole || other.is_gated_whole,
            is_stopped_for_rocm: self.is_stopped_for_rocm || other.is_stopped_for_rocm,
            case: self.case.or(other.case),
        }
    }
}

impl Counts {
    /// The counts once the part that was counted as `old` is counted as `new`.
    pub(crate) fn replacing(self, old: Self, new: Self) -> Self {
        let after = |field: fn(&Self) -> usize| field(&self) + field(&new) - field(&old);
        Self {
            tests: after(|counts| counts.tests),
            debt: after(|counts| counts.debt),
            whole: after(|counts| counts.whole),
            silent: after(|counts| counts.silent),
            loosened: after(|counts| counts.loosened),
            cuda_only: after(|counts| counts.cuda_only),
            waived: after(|counts| counts.waived),
        }
    }
}

impl Snapshot {
    pub fn debt(&self) -> impl Iterator<Item = &String> {
        self.standings.iter().filter(|(_, standing)| standing.is_debt()).map(|(test, _)| test)
    }

    /// The debt, and the tests that are skipped on every platform for ROCm's sake.
    pub fn off_for_rocm(&self) -> impl Iterator<Item = &String> {
        self.standings.iter().filter(|(_, it)| it.is_debt() || it.is_stopped_for_rocm).map(|(test, _)| test)
    }

    /// The tests that are written out in the files.
    pub fn tests(&self) -> impl Iterator<Item = String> {
        self.files.iter().flat_map(|file| file.tests()).map(|test| test.id())
    }

    /// The tests that only a site tells of: generated cases, and those that are defined somewhere else.
    pub(crate) fn other_tests(&self) -> impl Iterator<Item = &String> {
        let catalogue = Catalogue::new(&self.files);
        let is_written = move |test: &str| {
            let (path, name) = (test.split("::").next().unwrap_or(test), test.rsplit("::").next().unwrap_or(test));
            let has_it =
                |file: &Arc<File>| file.test_count() > 0 && (file.role == Role::NativeTest || name.starts_with("test"));
            !name.ends_with(']') && catalogue.file(path).is_some_and(has_it)
        };
        self.debt().filter(move |test| !is_written(test))
    }

    pub fn counts(&self) -> Counts {
        let count = |holds: fn(&Standing) -> bool| self.standings.values().filter(|standing| holds(standing)).count();
        Counts {
            tests: self.files.iter().map(|file| file.test_count()).sum::<usize>() + self.other_tests().count(),
            debt: count(Standing::is_debt),
            whole: count(|it| it.is_whole),
            silent: count(|it| {
                it.is_debt()
                    && it.means.iter().all(|(kind, _)| !matches!(kind, Kind::Skip | Kind::Xfail | Kind::Disabled))
            }),
            loosened: count(|it| it.is_loosened && !it.is_debt()),
            cuda_only: count(|it| it.gates > 0 && !it.is_debt()),
            waived: count(|it| it.is_waived),
        }
    }
}
