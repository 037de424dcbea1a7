//! Reads one log as a stream, and keeps only what a diagnosis needs.

mod chunks;
mod input;
mod junit;
mod matcher;
mod verdict;

use std::collections::BTreeMap;
use std::io::Read;

pub use input::LogError;
use matcher::{Candidate, Key, MATCHER};
use rocready_core::{MAX_FILE_BYTES, Source};
use rocready_junit::Outcome;
use rocready_junit::gtest::{Console, Marker};
use verdict::{Reading, Verdict};

use crate::catalog::{Level, signatures};
use crate::runs;

/// The lines that are kept of each message. The first ones are nearest to the cause.
const KEPT_LINES: usize = 3;
const KEPT_LINE_BYTES: usize = 500;
pub const MAX_FAILED_TESTS: usize = 10_000;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Line {
    pub number: usize,
    pub text: String,
}

/// The lines of one kind.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Tally {
    pub count: usize,
    pub first: Vec<Line>,
    last_number: usize,
}

/// By the signature's index in the catalog.
pub type Matches = BTreeMap<usize, Tally>;

/// How the run ended, as far as its log tells.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Status {
    Passed,
    #[default]
    Unknown,
    Failed,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Scan {
    pub name: String,
    pub lines: usize,
    pub status: Status,
    pub matches: Matches,
    /// Messages that were printed inside tests that passed.
    pub survived: Matches,
    /// Each with the line that first names it.
    pub failed_tests: BTreeMap<String, usize>,
    /// Whether it names more than the [`MAX_FAILED_TESTS`] that are kept.
    pub has_more_failed_tests: bool,
    /// Errors, crashes and failing exit statuses, whatever their cause.
    pub failures: Tally,
    /// Whether it starts as a table of runs does.
    pub is_table: bool,
}

/// `tests`, if given, gathers GoogleTest's results, and grows with their number.
pub fn scan(name: &str, reader: impl Read, tests: Option<&mut Console>) -> Result<Scan, LogError> {
    let mut scanner = Scanner { tests, ..Scanner::default() };
    let (mut line_feeds, mut ends_in_text) = (0, false);
    let (head, mut text) = input::peek(input::text(reader)?)?;
    let mut report = Vec::new();
    if junit::is_report(&head) {
        text.by_ref().take(MAX_FILE_BYTES).read_to_end(&mut report)?;
    }
    chunks::for_each(report.as_slice().chain(text), |chunk| {
        let mut counted = 0;
        MATCHER.for_each_candidate(chunk, |line| {
            line_feeds += memchr::memchr_iter(b'\n', &chunk[counted..line.start.max(counted)]).count();
            counted = line.start.max(counted);
            scanner.read(line_feeds + 1, &line);
        });
        line_feeds += memchr::memchr_iter(b'\n', &chunk[counted..]).count();
        ends_in_text = chunk.last().map_or(ends_in_text, |&last| last != b'\n');
    })?;
    let mut scan = Scan { name: name.to_owned(), lines: line_feeds + usize::from(ends_in_text), ..scanner.finish() };
    if !report.is_empty() {
        junit::take_results(report, &mut scan);
    }
    scan.is_table = scan.status == Status::Unknown && runs::has_header(head);
    Ok(scan)
}

/// All the text that a log is searched for.
pub fn literals() -> Vec<&'static str> {
    matcher::literals().map(|(text, _)| text).collect()
}

#[derive(Default)]
struct Scanner<'a> {
    scan: Scan,
    tests: Option<&'a mut Console>,
    running: Option<RunningTest>,
    last_pass: Option<usize>,
    is_fatal: bool,
}

/// A GoogleTest test that has started. What it prints counts only if it does not pass.
#[derive(Default)]
struct RunningTest {
    name: String,
    line: usize,
    matches: Matches,
    failures: Tally,
    is_fatal: bool,
}

impl Scanner<'_> {
    fn read(&mut self, number: usize, line: &Candidate) {
        let reading = Reading::of(line.text);
        for &(key, at) in line.keys {
            if let Key::Signature(index) = key
                && MATCHER.confirms(index, line.text)
                && !verdict::is_in_test_name(line.text, at)
                && !reading.is_quotation()
            {
                let matches = self.running.as_mut().map_or(&mut self.scan.matches, |test| &mut test.matches);
                matches.entry(index).or_default().add(number, line.text, at);
            }
        }
        if let Some(&(_, at)) = line.keys.iter().find(|(key, _)| *key == Key::Verdict) {
            self.read_verdict(reading.verdict(), number, line.text, at);
        }
    }

    fn read_verdict(&mut self, verdict: Option<Verdict>, number: usize, text: &[u8], at: usize) {
        match verdict {
            Some(Verdict::Gtest(marker)) => {
                if let Some(tests) = &mut self.tests {
                    tests.read(&String::from_utf8_lossy(text));
                }
                self.read_marker(number, marker);
            }
            Some(Verdict::TestFailed(name)) => self.fail(name, number),
            Some(Verdict::AllPassed) => self.last_pass = Some(number),
            Some(kind @ (Verdict::Fatal | Verdict::Error)) => {
                let (failures, is_fatal) = match &mut self.running {
                    Some(test) => (&mut test.failures, &mut test.is_fatal),
                    None => (&mut self.scan.failures, &mut self.is_fatal),
                };
                failures.add(number, text, at);
                *is_fatal |= kind == Verdict::Fatal;
            }
            None => {}
        }
    }

    fn read_marker(&mut self, number: usize, marker: Marker) {
        match marker {
            Marker::Started(name) => {
                // Programs that run side by side mix their lines, so a test with no end has not failed yet.
                self.count_running();
                self.running = Some(RunningTest { name: name.to_owned(), line: number, ..RunningTest::default() });
            }
            Marker::Ended(name, Outcome::Failed) => {
                self.count_running();
                self.fail(name, number);
            }
            Marker::Ended(name, _) => {
                if let Some(test) = self.running.take_if(|test| test.name == name) {
                    merge(&mut self.scan.survived, test.matches);
                }
            }
        }
    }

    fn count_running(&mut self) {
        if let Some(test) = self.running.take() {
            merge(&mut self.scan.matches, test.matches);
            self.scan.failures.merge(test.failures);
            self.is_fatal |= test.is_fatal;
        }
    }

    fn fail(&mut self, test: &str, line: usize) {
        if self.scan.failed_tests.len() < MAX_FAILED_TESTS {
            self.scan.failed_tests.entry(test.to_owned()).or_insert(line);
        } else if !self.scan.failed_tests.contains_key(test) {
            self.scan.has_more_failed_tests = true;
        }
    }

    fn finish(mut self) -> Scan {
        if let Some((name, line)) = self.running.as_ref().map(|test| (test.name.clone(), test.line)) {
            self.count_running();
            if self.last_pass < Some(line) {
                self.fail(&name, line);
            }
        }
        let scan = self.scan;
        let has_known_error = scan.matches.keys().any(|&index| signatures()[index].level == Level::Error);
        let ends_in_error = scan.failures.count > 0 && self.last_pass < Some(scan.failures.last_number);
        let status = match self.last_pass {
            _ if self.is_fatal || ends_in_error || has_known_error || !scan.failed_tests.is_empty() => Status::Failed,
            Some(_) => Status::Passed,
            None => Status::Unknown,
        };
        Scan { status, ..scan }
    }
}

fn merge(into: &mut Matches, matches: Matches) {
    for (index, tally) in matches {
        into.entry(index).or_default().merge(tally);
    }
}

impl Tally {
    fn add(&mut self, number: usize, text: &[u8], at: usize) {
        if self.last_number != number {
            self.last_number = number;
            self.count += 1;
            if self.first.len() < KEPT_LINES {
                self.first.push(Line { number, text: excerpt(text, at) });
            }
        }
    }

    fn merge(&mut self, later: Self) {
        self.count += later.count;
        self.last_number = self.last_number.max(later.last_number);
        self.first.extend(later.first);
        self.first.truncate(KEPT_LINES);
    }
}

/// The line, or the part of a long one that holds the match at `at`.
fn excerpt(line: &[u8], at: usize) -> String {
    let start = at.saturating_sub(KEPT_LINE_BYTES / 2).min(line.len().saturating_sub(KEPT_LINE_BYTES));
    let end = line.len().min(start + KEPT_LINE_BYTES);
    let boundary = |at: usize| at + line[at..].iter().take(3).take_while(|&&byte| byte & 0xC0 == 0x80).count();
    let part = &line[if start == 0 { 0 } else { boundary(start) }..boundary(end)];
    let text =
        Source::decode(part.to_vec()).map_or_else(|_| String::from_utf8_lossy(part).into(), |s| s.text().to_owned());
    let dots = |is_cut| if is_cut { "…" } else { "" };
    format!("{}{}{}", dots(start > 0), text.trim(), dots(end < line.len()))
}
