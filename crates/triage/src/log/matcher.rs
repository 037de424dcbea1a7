//! Finds the lines worth reading in one pass, and says what each holds.
//!
//! Every signature has literal text, so one automaton looks for all of them at once. Regular expressions see only the
//! lines that it finds, and are compiled when first needed.

use std::ops::Range;
use std::sync::{LazyLock, OnceLock};

use aho_corasick::{AhoCorasick, AhoCorasickKind};
use memchr::{memchr2, memrchr2};
use regex::bytes::{Regex, RegexBuilder};

use super::verdict;
use crate::catalog::{Signature, signatures};

/// How far a line is read on each side of a match.
const REACH_BYTES: usize = 2048;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Key {
    /// An index into [`signatures`].
    Signature(usize),
    /// The line may say how a test or the run ended.
    Verdict,
}

/// A line, with the keys in it and where in it each starts.
pub struct Candidate<'a> {
    pub start: usize,
    pub text: &'a [u8],
    pub keys: &'a [(Key, usize)],
}

pub struct Matcher {
    automaton: AhoCorasick,
    /// For each literal: its key, and whether it is a name that must stand alone.
    keys: Vec<(Key, bool)>,
    filters: Vec<OnceLock<[Option<Regex>; 2]>>,
}

pub static MATCHER: LazyLock<Matcher> = LazyLock::new(|| Matcher {
    automaton: AhoCorasick::builder()
        .ascii_case_insensitive(true)
        .kind(Some(AhoCorasickKind::DFA))
        .prefilter(false)
        .build(literals().map(|(text, _)| text))
        .expect("the embedded literals are few"),
    keys: literals().map(|(text, key)| (key, key != Key::Verdict && !text.contains(' '))).collect(),
    filters: signatures().iter().map(|_| OnceLock::new()).collect(),
});

pub fn literals() -> impl Iterator<Item = (&'static str, Key)> {
    let of_signature = |(index, signature): (usize, &'static Signature)| {
        signature.any.iter().map(move |text| (text.as_str(), Key::Signature(index)))
    };
    let of_verdicts = verdict::LITERALS.iter().map(|&text| (text, Key::Verdict));
    signatures().iter().enumerate().flat_map(of_signature).chain(of_verdicts)
}

/// Logs are read as bytes, so classes are ASCII.
pub fn compile(pattern: &str) -> Regex {
    RegexBuilder::new(pattern).unicode(false).build().expect("a test compiles every embedded pattern")
}

impl Matcher {
    /// Progress bars redraw after a CR, so that ends a candidate too.
    pub fn for_each_candidate(&self, chunk: &[u8], mut take: impl FnMut(Candidate)) {
        let (mut line, mut keys) = (0..0, Vec::new());
        let mut flush = |line: &Range<usize>, keys: &mut Vec<_>| {
            if !keys.is_empty() {
                take(Candidate { start: line.start, text: &chunk[line.clone()], keys });
                keys.clear();
            }
        };
        for found in self.automaton.find_overlapping_iter(chunk) {
            let (key, is_name) = self.keys[found.pattern()];
            if is_name && is_in_longer_name(chunk, found.range()) {
                continue;
            }
            if found.end() > line.end {
                flush(&line, &mut keys);
                line = line_around(chunk, found.range());
            }
            if keys.iter().all(|&(known, _)| known != key) {
                keys.push((key, found.start().saturating_sub(line.start)));
            }
        }
        flush(&line, &mut keys);
    }

    /// Whether a line that has one of the signature's literals meets its other conditions.
    pub fn confirms(&self, index: usize, line: &[u8]) -> bool {
        let [with, unless] = self.filters[index].get_or_init(|| {
            let Signature { with, unless, .. } = &signatures()[index];
            [with, unless].map(|pattern| pattern.as_ref().map(|pattern| compile(&format!("(?i){pattern}"))))
        });
        with.as_ref().is_none_or(|with| with.is_match(line)) && unless.as_ref().is_none_or(|not| !not.is_match(line))
    }
}

/// As `hipErrorInvalidDevice` is in `hipErrorInvalidDeviceFunction`, and in `test_hipErrorInvalidDevice`.
fn is_in_longer_name(text: &[u8], found: Range<usize>) -> bool {
    let goes_on = text.get(found.end).is_some_and(|&next| next.is_ascii_alphanumeric() || next == b'_');
    let is_joined = text[..found.start].ends_with(b"_");
    (goes_on && text[found.end - 1].is_ascii_alphanumeric()) || (is_joined && text[found.start].is_ascii_alphanumeric())
}

fn line_around(text: &[u8], found: Range<usize>) -> Range<usize> {
    let (first, last) = (found.start.saturating_sub(REACH_BYTES), text.len().min(found.end + REACH_BYTES));
    let start = memrchr2(b'\n', b'\r', &text[first..found.start]).map_or(first, |at| first + at + 1);
    let end = memchr2(b'\n', b'\r', &text[found.end..last]).map_or(last, |at| found.end + at);
    start..end
}
