//! GoogleTest's console output, a line at a time, with any time stamps and colour codes that CI adds.

use crate::case::Attempts;
use crate::{Outcome, TestCase};

/// How much of a test's own output is kept as its message.
const MESSAGE_BYTES: usize = 2000;

/// Each with the outcome that it ends a test in. Web pages and mail collapse the blanks.
const TAGS: [(&str, Option<Outcome>); 9] = [
    ("[ RUN      ]", None),
    ("[       OK ]", Some(Outcome::Passed)),
    ("[  FAILED  ]", Some(Outcome::Failed)),
    ("[  SKIPPED ]", Some(Outcome::Skipped)),
    ("[ DISABLED ]", Some(Outcome::Skipped)),
    ("[ RUN ]", None),
    ("[ OK ]", Some(Outcome::Passed)),
    ("[ FAILED ]", Some(Outcome::Failed)),
    ("[ SKIPPED ]", Some(Outcome::Skipped)),
];

/// Every line with a [`Marker`] holds one of these.
pub fn tags() -> impl Iterator<Item = &'static str> {
    TAGS.iter().map(|&(tag, _)| tag)
}

/// A line that starts or ends a test, with the test's full name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Marker<'a> {
    Started(&'a str),
    Ended(&'a str, Outcome),
}

impl<'a> Marker<'a> {
    /// The tag may stand anywhere, since a test's last output need not end its line.
    pub fn find(line: &'a str) -> Option<Self> {
        line.match_indices('[').find_map(|(start, _)| {
            let (rest, outcome) =
                TAGS.iter().find_map(|&(tag, outcome)| Some((line[start..].strip_prefix(tag)?, outcome)))?;
            let name = test_name(rest)?;
            Some(outcome.map_or(Self::Started(name), |outcome| Self::Ended(name, outcome)))
        })
    }
}

/// Totals such as `2 tests, listed below:` have no dot in their first word, so they name no test.
fn test_name(mut rest: &str) -> Option<&str> {
    while let Some(code) = rest.trim_start().strip_prefix("\x1b[") {
        rest = code.split_once('m')?.1;
    }
    let rest = rest.trim_start();
    let mut name = &rest[..memchr::memchr2(b' ', b',', rest.as_bytes()).unwrap_or(rest.len())];
    // Names are long and seldom run into a control character, which a fold rules out many bytes at a time.
    if name.bytes().fold(u8::MAX, u8::min) < b' ' {
        name = name.split(|letter| letter < ' ').next()?;
    }
    name.contains('.').then_some(name)
}

/// Gathers the tests of one or more programs' output.
#[derive(Debug, Default)]
pub struct Console {
    running: Option<TestCase>,
    attempts: Attempts,
    /// The closing summary names failed tests again, and must not count as another run of them.
    seen: std::collections::HashSet<String>,
}

impl Console {
    pub fn read(&mut self, line: &str) {
        match Marker::find(line) {
            Some(Marker::Started(name)) => {
                self.abandon_running();
                self.seen.insert(name.to_owned());
                self.running = Some(named(name));
            }
            Some(Marker::Ended(name, outcome)) => {
                let test = self.running.take_if(|test| test.id() == name);
                if let Some(test) = test.or_else(|| self.seen.insert(name.to_owned()).then(|| named(name))) {
                    let message = if outcome == Outcome::Passed { "" } else { test.message.trim() }.to_owned();
                    self.attempts.record(TestCase { outcome, message, ..test });
                }
            }
            None => {
                if let Some(test) = &mut self.running {
                    let room = MESSAGE_BYTES.saturating_sub(test.message.len());
                    test.message.extend(line.chars().chain(['\n']).take(room));
                }
            }
        }
    }

    pub fn finish(mut self) -> Vec<TestCase> {
        self.abandon_running();
        self.attempts.finish()
    }

    /// A test that started and never ended is where the program died.
    fn abandon_running(&mut self) {
        if let Some(test) = self.running.take() {
            let message = format!("the program ended during this test\n{}", test.message).trim().to_owned();
            self.attempts.record(TestCase { outcome: Outcome::Error, message, ..test });
        }
    }
}

fn named(full_name: &str) -> TestCase {
    let (class, name) = full_name.split_once('.').unwrap_or(("", full_name));
    TestCase { class: class.to_owned(), name: name.to_owned(), ..TestCase::default() }
}
