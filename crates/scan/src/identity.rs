//! What tells a fault from others when it moves: hashes of its code, with no path and no layout.

use std::fmt;

use rocready_core::{Lines, Span};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::hit::Hit;

/// How much of a text is hashed, and how much is looked at to find that much among blanks and comments.
const HASHED_BYTES: usize = 256;
const READ_BYTES: usize = 4096;
const NEIGHBOUR_LINES: u32 = 3;
/// Each hash covers the one before it, and more of the surroundings.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Identity {
    /// The root cause and the construct at fault.
    pub(crate) code: u64,
    /// The lines that it stands on.
    pub(crate) lines: u64,
    /// The lines around those.
    pub(crate) neighbours: u64,
}

impl Identity {
    /// `shown` is the finding's snippet.
    pub(crate) fn of(hit: &Hit, shown: &str, text: &str, lines: &Lines, is_cpp: bool) -> Self {
        let hash = |seed, text: &str| xxh3_64_with_seed(&essence(text, is_cpp), seed);
        let cause = xxh3_64_with_seed(hit.subject.as_bytes(), xxh3_64_with_seed(hit.rule.id.as_bytes(), 0));
        let code = hash(cause, hit.span.text(text));
        let own_lines = hash(code, shown);
        let (first, last) = (lines.line_of(hit.span.start), lines.end_line(hit.span));
        let above =
            Span { start: lines.span(first.saturating_sub(NEIGHBOUR_LINES)).start, end: lines.span(first).start };
        let below = Span { start: lines.span(last).end, end: lines.span(last + NEIGHBOUR_LINES).end };
        Self { code, lines: own_lines, neighbours: hash(hash(own_lines, above.text(text)), below.text(text)) }
    }

    /// Reads what `Display` writes.
    pub fn parse(text: &str) -> Option<Self> {
        let mut hashes = text.split('-').map(|hash| u64::from_str_radix(hash, 16).ok());
        Some(Self { code: hashes.next()??, lines: hashes.next()??, neighbours: hashes.next()?? })
    }
}

impl fmt::Display for Identity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:016x}-{:016x}-{:016x}", self.code, self.lines, self.neighbours)
    }
}

/// The start of `text` without blanks, comments and the punctuation of layout.
fn essence(text: &str, is_cpp: bool) -> Vec<u8> {
    let mut rest = &text.as_bytes()[..text.len().min(READ_BYTES)];
    let past = |rest: &[u8], end: &[u8]| memchr::memmem::find(rest, end).map_or(rest.len(), |at| at + end.len());
    let mut kept = Vec::with_capacity(HASHED_BYTES);
    while let Some(&byte) = rest.first().filter(|_| kept.len() < HASHED_BYTES) {
        let length = match (byte, rest.get(1)) {
            (b'/', Some(b'/')) if is_cpp => past(rest, b"\n"),
            (b'/', Some(b'*')) if is_cpp => past(rest, b"*/"),
            (b'#', Some(b' ')) | (b' ', Some(b'#')) if !is_cpp => past(rest, b"\n"),
            // The end of a line in a notebook.
            (b'\\', Some(b'n')) => 2,
            // Blanks, and what formatters add, drop or swap when they wrap a statement.
            (b' ', _) if is_cpp => rest.iter().take_while(|&&byte| byte == b' ').count(),
            (b' ' | b'\t' | b'\n' | b'\x0c' | b'\r' | b'\\' | b',' | b'(' | b')' | b'"' | b'\'', _) => 1,
            _ => {
                let word = rest[1..].iter().take_while(|byte| byte.is_ascii_alphanumeric() || **byte == b'_').count();
                kept.extend_from_slice(&rest[..=word]);
                1 + word
            }
        };
        rest = &rest[length..];
    }
    kept.truncate(HASHED_BYTES);
    kept
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn layout_and_comments_are_not_of_the_essence() {
        assert_eq!(essence("from a import (\n  b,  # why\n  c,\n)", false), essence("from a import b, c", false));
        assert_eq!(essence("f(\"a\" // x\n \"b\", /* y */ 1) \\\n", true), essence("f(\"ab\", 1)", true));
        assert_ne!(essence("a // 2", false), essence("a // 3", false));
    }
}
