//! JUnit XML in place of a log. Its messages are searched as a log's are, and its elements say which tests failed.

use memchr::memmem::find;
use rocready_junit::Outcome;

use super::{MAX_FAILED_TESTS, Scan, Status};

pub fn is_report(head: &[u8]) -> bool {
    let start = head.strip_prefix(b"\xEF\xBB\xBF").unwrap_or(head).trim_ascii_start();
    start.starts_with(b"<") && find(start, b"<testsuite").is_some()
}

pub fn take_results(report: Vec<u8>, scan: &mut Scan) {
    // This much shows even in a report that is cut short.
    if find(&report, b"<failure").or_else(|| find(&report, b"<error")).is_some() {
        scan.status = Status::Failed;
    }
    let Ok(tests) = rocready_junit::parse(report) else { return };
    let mut failed = tests.iter().filter(|test| test.outcome.is_failure());
    scan.failed_tests = failed.by_ref().take(MAX_FAILED_TESTS).map(|test| (test.id(), 1)).collect();
    scan.has_more_failed_tests = failed.next().is_some();
    if !scan.failed_tests.is_empty() {
        scan.status = Status::Failed;
    } else if tests.iter().any(|test| test.outcome == Outcome::Passed) {
        scan.status = Status::Passed;
    }
}
