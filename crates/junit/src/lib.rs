//! Reads the results of a test run: JUnit XML as pytest, unittest, GoogleTest, CTest, lit and Surefire write it, and
//! GoogleTest's console output.

mod case;
pub mod gtest;
mod xml;

use std::fs::File;
use std::path::Path;

pub use case::{Outcome, TestCase};
use rocready_core::{DecodeError, MAX_FILE_BYTES, Source, read_bytes};

/// Each message continues "cannot read FILE: ".
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Io(#[from] std::io::Error),
    #[error(transparent)]
    Decode(#[from] DecodeError),
    #[error("it is not well-formed XML: line {line}: {cause}")]
    Malformed { line: usize, cause: String },
    #[error("its XML ends before the last element is closed; the run that wrote it may have been killed")]
    Truncated,
    #[error("it is XML, but not JUnit's: it has no <testsuite> or <testcase>")]
    NotJunit,
    #[error("it is neither JUnit XML nor the output of GoogleTest")]
    UnknownFormat,
}

/// The tests of a report, in its order. A test that was run again appears once, with its last outcome.
pub fn read(path: &Path) -> Result<Vec<TestCase>, Error> {
    parse(read_bytes(File::open(path)?, MAX_FILE_BYTES)?)
}

/// As [`read`], for a report in any encoding that is in memory already.
pub fn parse(bytes: Vec<u8>) -> Result<Vec<TestCase>, Error> {
    let source = Source::decode(bytes)?;
    let text = source.text();
    if text.trim_start().starts_with('<') {
        return xml::parse(text);
    }
    let mut console = gtest::Console::default();
    text.lines().for_each(|line| console.read(line));
    Some(console.finish()).filter(|tests| !tests.is_empty()).ok_or(Error::UnknownFormat)
}
