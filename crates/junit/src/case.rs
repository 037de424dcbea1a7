//! One test's result, and how repeated runs of it become one.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Outcome {
    #[default]
    Passed,
    Failed,
    /// It could not be collected, set up or torn down, or the program died in it.
    Error,
    /// Skipped, disabled or unsupported.
    Skipped,
    /// It failed, and is marked as known to. lit's XML writes these as passes.
    ExpectedFailure,
}

impl Outcome {
    pub fn is_failure(self) -> bool {
        matches!(self, Self::Failed | Self::Error)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct TestCase {
    /// As the report gives it. pytest does so only with `junit_family=xunit1`.
    pub file: Option<String>,
    /// The dotted module and class for pytest (`tests.test_ops.TestAdd`), the suite for GoogleTest. It is empty for a
    /// module that pytest skipped or could not collect; `name` is then the dotted module.
    pub class: String,
    /// With its parameters: `test_add[float16]`, `Forward/3`.
    pub name: String,
    pub outcome: Outcome,
    /// Why it was skipped or how it failed; empty for a pass.
    pub message: String,
    /// It passed in the end, after failing.
    pub flaky: bool,
}

impl TestCase {
    /// `class.name`, which names the same test in every run's report.
    pub fn id(&self) -> String {
        if self.class.is_empty() || self.class == self.name {
            self.name.clone()
        } else {
            format!("{}.{}", self.class, self.name)
        }
    }
}

/// Tests in the order of their first run.
#[derive(Debug, Default)]
pub(crate) struct Attempts {
    tests: Vec<TestCase>,
    places: HashMap<(Option<String>, String, String), usize>,
}

impl Attempts {
    pub fn record(&mut self, test: TestCase) {
        match self.places.entry((test.file.clone(), test.class.clone(), test.name.clone())) {
            Entry::Vacant(place) => {
                place.insert(self.tests.len());
                self.tests.push(test);
            }
            Entry::Occupied(place) => {
                let earlier = &mut self.tests[*place.get()];
                let flaky = earlier.flaky || earlier.outcome.is_failure();
                match (earlier.outcome, test.outcome) {
                    // A skip in one shard says nothing of the shard that ran the test, and pytest writes a failed
                    // teardown after a failed test as a second test.
                    (_, Outcome::Skipped) | (Outcome::Failed, Outcome::Error) => {}
                    (_, Outcome::Passed) => *earlier = TestCase { flaky: flaky || test.flaky, ..test },
                    _ => *earlier = test,
                }
            }
        }
    }

    pub fn finish(self) -> Vec<TestCase> {
        self.tests
    }
}
