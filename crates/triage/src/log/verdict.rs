//! What test runners, shells and CI systems say about how things ended.

use std::cell::OnceCell;
use std::sync::LazyLock;

use regex::bytes::Regex;
use rocready_junit::gtest::{self, Marker};

use super::matcher::compile;

/// Every line that has a [`Verdict`] holds one of these.
pub const LITERALS: &[&str] = &[
    "[ RUN      ]",
    "[       OK ]",
    "[  SKIPPED ]",
    "failed",
    "FAIL: ",
    "error: ",
    "ERROR test",
    "Error at ",
    "] Error ",
    "***Exception",
    "***Timeout",
    " passed in ",
    " passed, ",
    "[  PASSED  ]",
    "% tests passed",
    "Segmentation fault",
    "core dumped",
    "terminate called",
    "exit code",
    "exit status",
    "panicked at",
];

#[derive(Debug, PartialEq, Eq)]
pub enum Verdict<'a> {
    Gtest(Marker<'a>),
    TestFailed(&'a str),
    /// A runner's totals, with no failure among them.
    AllPassed,
    /// A crash, a failing exit status, or totals with a failure.
    Fatal,
    /// An exception or a tool's error, which the program may have survived.
    Error,
}

/// The first group that takes part is the test's name. None is anchored, since CI puts its own text before a line.
const FAILED_TEST: &str = concat!(
    // pytest's summary, and its verbose progress
    r"\b(?:FAILED|ERROR) (?:\[[\d.]+s\] )?(\S+\.py::[^\s\[]+(?:\[.*?\])?)(?:\s|$)",
    r"|(\S+\.py::[^\s\[]+(?:\[.*?\])?) (?:FAILED|ERROR)\b",
    // unittest
    r"|\b(?:FAIL|ERROR): (\w+ \([\w.]+\))",
    // lit
    r"|\bFAIL: (\S.* :: \S+) \(\d+ of \d+\)",
    // CTest
    r"|Test +#\d+: (\S+) \.*\s*\*\*\*(?:Failed|Exception|Timeout)",
    // cargo test
    r"|\btest (\S+) \.\.\. FAILED",
);

const FATAL: &str = concat!(
    r"Segmentation fault|\(core dumped\)|terminate called|Fatal Python error|\] Error [1-9]\d*\s*$|build stopped",
    r"|(?:with|returned|non-zero|failed:) exit (?:code|status):? -?[1-9]|\b[1-9]\d* (?:tests )?failed(?:,| in | out of )",
    r"|\bFAILED \((?:failures|errors)="
);

const ERROR: &str =
    r"(?:^|\s)[\w.]*[a-zA-Z]Error: |: (?:fatal )?error: |\b(?:HIP|ROCm|CUDA) error: |CMake Error at |panicked at";

const ALL_PASSED: &str = r"\b[1-9]\d* passed(?:, \d+ (?:[^e\s]\w+))* in \d|\[  PASSED  \] [1-9]|\b100% tests passed";

/// Lines that only name or quote a message: tests that did not fail, source code, and commands that look for it.
const QUOTATION: &str = concat!(
    r"::\S.* (?:PASSED|SKIPPED|XFAIL|XPASS)\b|\b(?:PASSED|SKIPPED|XFAIL|XPASS|PASS:|UNSUPPORTED:) .*(?:::|\.py:\d)",
    r"|\.\.\. (?:ok|skipped|expected failure)\b|\.\.\. +Passed|\bStart +\d+: |\[ RUN      \]|\[       OK \]",
    r"|assertRaises|pytest\.raises|\b(?:EXPECT|ASSERT)_[A-Z]+\(|(?:^|\s)\d+ \|  |\bcase \w+:|\bgrep +(?:-|\x22|')",
    r"|: (?:warning|note): .*'(?:hip|HSA_|HIPBLAS_|rocblas_|miopen)\w+'"
);

fn gtest_tags() -> String {
    gtest::tags().map(regex::escape).collect::<Vec<_>>().join("|")
}

static PATTERNS: LazyLock<Patterns> = LazyLock::new(|| Patterns {
    beyond_an_error: compile(&[FAILED_TEST, FATAL, ALL_PASSED, QUOTATION, &gtest_tags()].join("|")),
    failed_test: compile(FAILED_TEST),
    fatal: compile(FATAL),
    all_passed: compile(ALL_PASSED),
    error: compile(ERROR),
    quotation: compile(QUOTATION),
});

struct Patterns {
    /// One search that spares all the others in a flood of plain errors.
    beyond_an_error: Regex,
    failed_test: Regex,
    fatal: Regex,
    all_passed: Regex,
    error: Regex,
    quotation: Regex,
}

pub struct Reading<'a> {
    line: &'a [u8],
    is_plain: OnceCell<bool>,
}

impl<'a> Reading<'a> {
    pub fn of(line: &'a [u8]) -> Self {
        Self { line, is_plain: OnceCell::new() }
    }

    pub fn verdict(&self) -> Option<Verdict<'a>> {
        let (line, patterns) = (self.line, &*PATTERNS);
        if self.is_plain.get() != Some(&true)
            && let Some(marker) = str::from_utf8(line).ok().and_then(Marker::find)
        {
            return Some(Verdict::Gtest(marker));
        }
        if !self.is_plain() {
            if let Some(groups) = patterns.failed_test.captures(line) {
                let name = groups.iter().skip(1).flatten().next()?;
                return Some(str::from_utf8(name.as_bytes()).map_or(Verdict::Fatal, Verdict::TestFailed));
            } else if patterns.quotation.is_match(line) {
                return None;
            } else if patterns.fatal.is_match(line) {
                return Some(Verdict::Fatal);
            } else if patterns.all_passed.is_match(line) {
                return Some(Verdict::AllPassed);
            }
        }
        patterns.error.is_match(line).then_some(Verdict::Error)
    }

    pub fn is_quotation(&self) -> bool {
        !self.is_plain() && PATTERNS.quotation.is_match(self.line)
    }

    fn is_plain(&self) -> bool {
        *self.is_plain.get_or_init(|| !PATTERNS.beyond_an_error.is_match(self.line))
    }
}

/// Whether `at` lies in the parameters of a pytest id, as in `a.py::test_message[out of memory]`.
pub fn is_in_test_name(line: &[u8], at: usize) -> bool {
    let open = memchr::memrchr2(b'[', b']', &line[..at]).filter(|&bracket| line[bracket] == b'[');
    let word = open.and_then(|bracket| line[..bracket].rsplit(u8::is_ascii_whitespace).next());
    word.is_some_and(|word| memchr::memmem::find(word, b"::").is_some())
}

#[cfg(test)]
mod tests {
    use super::Verdict::*;
    use super::*;

    #[test]
    fn each_runner_is_understood_and_has_a_literal() {
        let lines = [
            ("FAILED tests/a.py::T::test_x[a b] - assert [1] == 2", TestFailed("tests/a.py::T::test_x[a b]")),
            ("12:00:01 a.py::test_x FAILED [ 90%]", TestFailed("a.py::test_x")),
            ("ERROR tests/a.py::test_x - OSError", TestFailed("tests/a.py::test_x")),
            ("FAIL: test_add (__main__.Ops.test_add)", TestFailed("test_add (__main__.Ops.test_add)")),
            ("FAIL: omp :: offload/a.c (3 of 9)", TestFailed("omp :: offload/a.c")),
            (" 4/108 Test  #32: test_lrn ......***Failed  4.2 sec", TestFailed("test_lrn")),
            ("test a::b ... FAILED", TestFailed("a::b")),
            ("=== 1 failed, 3 passed in 0.1s ===", Fatal),
            ("##[error]Process completed with exit code 134.", Fatal),
            ("make: *** [Makefile:11: stream] Error 1", Fatal),
            ("=== 3 passed, 1 xfailed, 2 warnings in 0.1s ===", AllPassed),
            ("100% tests passed, 0 tests failed out of 8", AllPassed),
            ("torch.AcceleratorError: boom", Error),
            ("a.cpp:1:2: fatal error: boom", Error),
        ];
        for (line, expected) in lines {
            assert_eq!(Reading::of(line.as_bytes()).verdict(), Some(expected), "{line}");
            assert!(LITERALS.iter().any(|text| line.to_lowercase().contains(&text.to_lowercase())), "{line}");
        }
    }

    #[test]
    fn ordinary_lines_say_nothing() {
        let lines = [
            "Process completed with exit code 0.",
            "a.py::test_raises[ValueError: bad] PASSED",
            "step 3: relative error: 0.001",
            "-- Performing Test HAS_FLAG - Failed",
            "=== 3 passed, 1 error in 0.1s ===",
        ];
        for line in lines {
            assert_eq!(Reading::of(line.as_bytes()).verdict(), None, "{line}");
        }
    }
}
