//! JUnit XML. It has no standard, so this reads what the common writers put in it.

use quick_xml::Reader;
use quick_xml::escape::unescape;
use quick_xml::events::{BytesStart, Event};

use crate::case::Attempts;
use crate::{Error, Outcome, TestCase};

/// What a `<testsuite>` lends to tests that do not give it themselves.
#[derive(Default)]
struct Suite {
    name: String,
    file: Option<String>,
}

#[derive(Default)]
struct Report {
    suites: Vec<Suite>,
    test: Option<TestCase>,
    /// The open element's text is the test's message, since it had no `message` attribute.
    wants_text: bool,
    is_junit: bool,
    attempts: Attempts,
}

pub(crate) fn parse(text: &str) -> Result<Vec<TestCase>, Error> {
    let mut reader = Reader::from_str(text);
    reader.config_mut().expand_empty_elements = true;
    reader.config_mut().allow_dangling_amp = true;
    let mut report = Report::default();
    let mut depth = 0_usize;
    loop {
        let event = reader.read_event().map_err(|error| match error {
            quick_xml::Error::Syntax(_) if reader.buffer_position() >= text.len() as u64 => Error::Truncated,
            error => {
                let before = text.bytes().take(reader.error_position() as usize);
                Error::Malformed { line: 1 + before.filter(|&byte| byte == b'\n').count(), cause: error.to_string() }
            }
        })?;
        match event {
            Event::Start(element) => {
                depth += 1;
                report.open(&element);
            }
            Event::End(element) => {
                depth = depth.saturating_sub(1);
                report.close(element.local_name().as_ref());
            }
            Event::Text(text) => report.add_text(&text),
            Event::CData(text) => report.add_text(&text),
            Event::GeneralRef(name) if report.wants_text => {
                report.add_text(unescaped(&[b"&", &*name, b";"].concat()).as_bytes());
            }
            Event::Eof if depth > 0 => return Err(Error::Truncated),
            Event::Eof if !report.is_junit => return Err(Error::NotJunit),
            Event::Eof => return Ok(report.attempts.finish()),
            _ => {}
        }
    }
}

impl Report {
    fn open(&mut self, element: &BytesStart) {
        let get = |name: &str| attribute(element, name);
        match (element.local_name().as_ref(), &mut self.test) {
            (b"testsuites" | b"testsuite", _) => {
                self.is_junit = true;
                let file = get("file").or_else(|| self.suites.last()?.file.clone());
                self.suites.push(Suite { name: get("name").unwrap_or_default(), file });
            }
            (b"testcase", _) => {
                self.is_junit = true;
                let suite = self.suites.last();
                self.test = Some(TestCase {
                    file: get("file").or_else(|| suite?.file.clone()),
                    class: get("classname").or_else(|| Some(suite?.name.clone())).unwrap_or_default(),
                    name: get("name").unwrap_or_default(),
                    outcome: outcome_in_attributes(element),
                    ..TestCase::default()
                });
            }
            (b"flakyFailure" | b"flakyError" | b"rerun", Some(test)) => test.flaky = true,
            (kind @ (b"failure" | b"error" | b"skipped"), Some(test)) => {
                // The first failure is the one that says why.
                if test.outcome.is_failure() && !test.message.is_empty() {
                    return;
                }
                test.outcome = match kind {
                    b"failure" => Outcome::Failed,
                    b"error" => Outcome::Error,
                    _ if get("type").is_some_and(|kind| kind.to_lowercase().contains("xfail")) => {
                        Outcome::ExpectedFailure
                    }
                    _ => Outcome::Skipped,
                };
                // For a whole module, pytest puts the reason in the text.
                let message = get("message").filter(|message| !message.starts_with("collection "));
                test.message = message.unwrap_or_default();
                self.wants_text = test.message.is_empty();
            }
            _ => {}
        }
    }

    fn add_text(&mut self, text: &[u8]) {
        if let Some(test) = self.test.as_mut().filter(|_| self.wants_text) {
            test.message.push_str(&String::from_utf8_lossy(text));
        }
    }

    fn close(&mut self, name: &[u8]) {
        self.wants_text = false;
        match name {
            b"testsuites" | b"testsuite" => drop(self.suites.pop()),
            b"testcase" => {
                if let Some(test) = self.test.take() {
                    let flaky = test.flaky && test.outcome == Outcome::Passed;
                    self.attempts.record(TestCase { message: test.message.trim().to_owned(), flaky, ..test });
                }
            }
            _ => {}
        }
    }
}

/// GoogleTest and CTest mark a disabled test by an attribute alone.
fn outcome_in_attributes(element: &BytesStart) -> Outcome {
    let stated = ["status", "result"].into_iter().filter_map(|name| attribute(element, name));
    let outcome = stated.filter_map(|value| match value.to_lowercase().as_str() {
        "notrun" | "disabled" | "skipped" | "suppressed" => Some(Outcome::Skipped),
        "fail" | "failed" => Some(Outcome::Failed),
        _ => None,
    });
    outcome.min().unwrap_or_default()
}

fn attribute(element: &BytesStart, name: &str) -> Option<String> {
    let mut attributes = element.attributes();
    let found = attributes.with_checks(false).flatten().find(|found| found.key.as_ref() == name.as_bytes())?;
    Some(unescaped(&found.value))
}

/// Text that is badly escaped stays as it was written.
fn unescaped(raw: &[u8]) -> String {
    let raw = String::from_utf8_lossy(raw);
    unescape(&raw).map_or_else(|_| raw.to_string(), String::from)
}
