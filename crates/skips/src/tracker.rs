//! Follows the debt from one state of a project to the next, and works out only what may differ.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Bound;
use std::sync::Arc;

use crate::places::{self, Place};
use crate::snapshot::{Standing, standings};
use crate::sources::file::File;
use crate::sources::{Reading, Sources};
use crate::verdict::{Platforms, Verdict};
use crate::{Counts, Options, Snapshot};

/// Starts at a project with no files.
#[derive(Default)]
pub struct Tracker {
    /// Sorted by path.
    seen: Vec<Seen>,
    test_files: Arc<[Arc<File>]>,
    /// Of [`places::near`], which change only with their own file.
    near: Effects,
    /// Of [`places::far`], which are found again for each state.
    far: Effects,
    counts: Counts,
}

/// Two states, each with all its files but only the standings that may differ from the other's.
pub struct Difference {
    pub old: Snapshot,
    pub new: Snapshot,
}

struct Seen {
    file: Arc<File>,
    verdicts: Arc<[Verdict]>,
    reaches_far: bool,
    /// Those that its near places have an effect on.
    tests: Vec<String>,
}

/// What comes of the files that are new, changed or gone.
#[derive(Default)]
struct Update {
    paths: Vec<String>,
    /// The tests whose near effects no longer hold.
    outdated: Vec<String>,
    near: Effects,
}

/// What some places do to each test.
type Effects = BTreeMap<String, Effect>;

#[derive(Clone, PartialEq)]
enum Effect {
    Stands(Standing),
    /// CUDA does not run it, so no place can make it debt.
    RocmOnly,
}

impl Tracker {
    /// Of the whole of the present state.
    pub fn counts(&self) -> Counts {
        self.counts
    }

    pub fn move_to(&mut self, sources: &mut Sources) -> Difference {
        sources.decide();
        let readings: Vec<&Reading> = sources.readings().collect();
        let Update { paths, outdated, near } = self.see(&readings, sources.options);
        let test_files = sources.test_files();
        let far = self.far_effects(&readings, &test_files, sources.options);

        let mut tests: BTreeSet<String> = near.keys().chain(&outdated).cloned().collect();
        for path in paths.iter().map(String::as_str) {
            // Whether a test counts as one of the file's own depends on what the file holds.
            let later = self.far.range::<str, _>((Bound::Included(path), Bound::Unbounded));
            tests.extend(later.map(|(test, _)| test).take_while(|test| test.starts_with(path)).cloned());
        }
        for (one, other) in [(&far, &self.far), (&self.far, &far)] {
            tests.extend(
                one.iter().filter(|&(test, effect)| other.get(test) != Some(effect)).map(|(test, _)| test.clone()),
            );
        }

        let old = self.snapshot_of(&tests);
        for test in &outdated {
            self.near.remove(test);
        }
        self.near.extend(near);
        (self.far, self.test_files) = (far, test_files);
        let new = self.snapshot_of(&tests);
        self.counts = self.counts.replacing(old.counts(), new.counts());
        Difference { old, new }
    }

    /// Takes in the files as they are now.
    fn see(&mut self, readings: &[&Reading], options: &Options) -> Update {
        let (mut update, mut dropped) = (Update::default(), Vec::new());
        let mut earlier = std::mem::replace(&mut self.seen, Vec::with_capacity(readings.len())).into_iter().peekable();
        for &reading in readings {
            let is_before = |seen: &Seen| !seen.is_of(reading) && seen.file.path <= reading.file.path;
            dropped.extend(std::iter::from_fn(|| earlier.next_if(is_before)));
            let seen = earlier.next_if(|seen| seen.is_of(reading)).unwrap_or_else(|| {
                let (file, verdicts) = (&reading.file, reading.verdicts.clone().unwrap_or_default());
                let effects = effects(&places::near(reading, &verdicts), options);
                let (tests, reaches_far) = (effects.keys().cloned().collect(), places::reaches_far(reading, &verdicts));
                update.near.extend(effects);
                update.paths.push(file.path.clone());
                Seen { file: file.clone(), verdicts, reaches_far, tests }
            });
            self.seen.push(seen);
        }
        for seen in dropped.into_iter().chain(earlier) {
            update.paths.push(seen.file.path.clone());
            update.outdated.extend(seen.tests);
        }
        update
    }

    fn far_effects(&self, readings: &[&Reading], test_files: &[Arc<File>], options: &Options) -> Effects {
        let reaching = readings.iter().zip(&self.seen).filter(|(_, seen)| seen.reaches_far);
        let (readings, verdicts): (Vec<&Reading>, Vec<_>) =
            reaching.map(|(&reading, seen)| (reading, seen.verdicts.clone())).unzip();
        let everywhere = Platforms::of_targets(options).everywhere();
        effects(&places::far(&readings, &verdicts, None, test_files, &everywhere), options)
    }

    fn snapshot_of(&self, tests: &BTreeSet<String>) -> Snapshot {
        let standing = |test: &String| match (self.near.get(test).cloned(), self.far.get(test).cloned()) {
            (Some(Effect::Stands(near)), Some(Effect::Stands(far))) => Some(far.with(near)),
            (Some(Effect::Stands(only)), None) | (None, Some(Effect::Stands(only))) => Some(only),
            _ => None,
        };
        let standings = tests.iter().filter_map(|test| Some((test.clone(), standing(test)?))).collect();
        Snapshot { files: self.test_files.clone(), standings }
    }
}

impl Seen {
    fn is_of(&self, reading: &Reading) -> bool {
        Arc::ptr_eq(&self.file, &reading.file)
            && reading.verdicts.as_ref().is_some_and(|verdicts| Arc::ptr_eq(verdicts, &self.verdicts))
    }
}

fn effects(places: &[Place], options: &Options) -> Effects {
    let standings = standings(places, options).into_iter().map(|(test, standing)| (test, Effect::Stands(standing)));
    let rocm_only = places.iter().filter(|place| place.leaves_only_rocm()).flat_map(|place| &place.tests);
    let mut effects: Effects = standings.collect();
    effects.extend(rocm_only.map(|test| (test.clone(), Effect::RocmOnly)));
    effects
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;
    use rocready_knowledge::{NEWEST_ROCM, gpus};
    use rocready_scan::{MemoryTree, Target};

    use super::*;
    use crate::Changes;

    const MARKS: [&str; 6] = [
        "",
        "@pytest.mark.skipif(torch.version.hip, reason='')\n",
        "@pytest.mark.skipif(not torch.version.hip, reason='')\n",
        "@pytest.mark.skipif(torch.version.cuda is None, reason='')\n",
        "@pytest.mark.skipif(IS_SHAKY_ROCM, reason='')\n",
        "@pytest.mark.skip\n",
    ];
    const OTHERS: [(&str, &str); 5] = [
        ("ci/rocm.sh", "pytest --deselect tests/a/test_0.py::test_1 --ignore tests/b -k 'not test_2 and not gone'\n"),
        ("ci/rocm.sh", "pytest --deselect tests/a/test_1.py::test_0\n"),
        ("ci/rocm_more.sh", "pytest tests/a/test_1.py\n"),
        (
            "tests/b/conftest.py",
            "import pytest, torch\nif torch.version.hip:\n    pytest.skip(allow_module_level=True)\n",
        ),
        ("tests/test_list.py", "import torch\nif torch.version.hip:\n    SKIPPED_TESTS = ['test_1', 'add']\n"),
    ];
    /// A file of tests that others import from.
    const FLAGS: &str = "import torch\nIS_SHAKY_ROCM = torch.version.hip is not None\ndef test_flags(): pass\n";

    /// For each file, the marks of the tests that it has; and which of the other files are there.
    type State = (Vec<Vec<Option<usize>>>, Vec<usize>);

    fn tree((suites, others): &State) -> MemoryTree {
        let test = |(number, mark): (usize, &Option<usize>)| {
            Some(format!("{}def test_{number}():\n    assert check({number})\n", MARKS[(*mark)?]))
        };
        let mut files = BTreeMap::from([("tests/test_flags.py", FLAGS.to_owned())]);
        for (path, marks) in ["tests/a/test_0.py", "tests/a/test_1.py", "tests/b/test_2.py"].into_iter().zip(suites) {
            let tests: String = marks.iter().enumerate().filter_map(test).collect();
            files.insert(path, format!("import pytest, torch\nfrom test_flags import IS_SHAKY_ROCM\n{tests}"));
        }
        files.extend(others.iter().map(|&index| (OTHERS[index].0, OTHERS[index].1.to_owned())));
        files.iter().map(|(path, text)| (*path, text.as_str())).collect()
    }

    fn state() -> impl Strategy<Value = State> {
        use proptest::collection::vec;
        (vec(vec(proptest::option::of(0..MARKS.len()), 3), 0..=3), vec(0..OTHERS.len(), 0..3))
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 32, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn differences_tell_what_whole_snapshots_do(steps in proptest::collection::vec((state(), 0..4usize), 5)) {
            let targets = vec![Target::new(gpus::named("gfx942").unwrap(), NEWEST_ROCM)];
            let options = Options { targets, ..Options::default() };
            let (mut sources, mut tracker) = (Sources::new(&options, "project"), Tracker::default());
            let (mut state, mut before) = (State::default(), Snapshot::default());
            for (next, part) in steps {
                // Most steps leave most files as they are.
                match (state.0.get_mut(part), next.0.get(part)) {
                    (Some(suite), Some(marks)) => suite.clone_from(marks),
                    _ if part == 3 => state.1 = next.1,
                    _ => state = next,
                }
                let mut fresh = Sources::new(&options, "project");
                fresh.load(&tree(&state));
                sources.load(&tree(&state));
                let (whole, Difference { old, new }) = (fresh.ledger(None).snapshot, tracker.move_to(&mut sources));
                prop_assert_eq!(tracker.counts(), whole.counts());
                let changes = |earlier, later| Changes { kept: BTreeMap::new(), ..Changes::between(earlier, later, &options) };
                prop_assert_eq!(changes(&new, &old), changes(&whole, &before));
                before = whole;
            }
        }
    }
}
