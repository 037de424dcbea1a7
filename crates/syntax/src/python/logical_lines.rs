//! Finds where Python's statements end, for the work that must be done before the parser sees them.

use std::ops::Range;

use crate::search::first_of;

/// Each logical line and each line of comment, without its indent.
pub fn statements(bytes: &[u8]) -> impl Iterator<Item = Range<usize>> {
    let mut at = 0;
    std::iter::from_fn(move || {
        let start = at + bytes[at..].iter().position(|byte| !byte.is_ascii_whitespace())?;
        at = start + statement_end(&bytes[start..]);
        Some(start..at)
    })
}

/// The length of the statement that `bytes` start with, without its line feed.
pub fn statement_end(bytes: &[u8]) -> usize {
    let (mut at, mut depth) = (0, 0usize);
    loop {
        at = first_of(bytes, at, b"\n#\"'\\([{)]}") + 1;
        let Some(&byte) = bytes.get(at - 1) else { return bytes.len() };
        match byte {
            b'\n' if depth == 0 => return at - 1,
            b'(' | b'[' | b'{' => depth += 1,
            b')' | b']' | b'}' => depth = depth.saturating_sub(1),
            _ => at = after_text(bytes, at, byte),
        }
    }
}

/// The end of the comment, string or escape that `first`, just before `at`, starts.
#[inline]
pub fn after_text(bytes: &[u8], at: usize, first: u8) -> usize {
    match first {
        b'#' => memchr::memchr(b'\n', &bytes[at..]).map_or(bytes.len(), |length| at + length),
        b'"' | b'\'' => string_end(bytes, at, first),
        b'\\' => (at + 1).min(bytes.len()),
        _ => at,
    }
}

/// The end of the string whose first quote stands just before `at`.
fn string_end(bytes: &[u8], mut at: usize, quote: u8) -> usize {
    let triple = bytes[at..].starts_with(&[quote, quote]);
    at += if triple { 2 } else { 0 };
    while let Some(length) = memchr::memchr3(quote, b'\\', if triple { quote } else { b'\n' }, &bytes[at..]) {
        at += length + 1;
        match bytes[at - 1] {
            b'\\' => at = (at + 1).min(bytes.len()),
            b'\n' => return at - 1,
            _ if !triple => return at,
            _ if bytes[at..].starts_with(&[quote, quote]) => return at + 2,
            _ => {}
        }
    }
    bytes.len()
}
