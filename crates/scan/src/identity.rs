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
        let hash = |seed, text: &str| xxh3_64_with_seed(essence(text, is_cpp, &mut [0; HASHED_BYTES]), seed);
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

/// Blanks, and what formatters add, drop or swap when they wrap a statement.
static IS_LAYOUT: [bool; 256] = {
    let (mut table, mut layout) = ([false; 256], b" \t\n\x0c\r\\,()\"'".as_slice());
    while let [byte, rest @ ..] = layout {
        (table[*byte as usize], layout) = (true, rest);
    }
    table
};

/// The start of `text` without blanks, comments and the punctuation of layout.
fn essence<'k>(text: &str, is_cpp: bool, kept: &'k mut [u8; HASHED_BYTES]) -> &'k [u8] {
    let bytes = &text.as_bytes()[..text.len().min(READ_BYTES)];
    let past = |at: usize, end: &[u8]| {
        memchr::memmem::find(&bytes[at..], end).map_or(bytes.len(), |found| at + found + end.len())
    };
    let (comment, mut at, mut length) = (if is_cpp { b'/' } else { b'#' }, 0, 0);
    while let Some(&byte) = bytes.get(at).filter(|_| length < HASHED_BYTES) {
        let after_skipped = || match (byte, bytes.get(at + 1)) {
            (b'/', Some(b'/')) | (b'#', Some(b' ')) => Some(past(at, b"\n")),
            (b'/', Some(b'*')) => Some(past(at, b"*/")),
            (b'#', _) if bytes[..at].ends_with(b" ") => Some(past(at, b"\n")),
            // The end of a line in a notebook.
            (b'\\', Some(b'n')) => Some(at + 2),
            _ => None,
        };
        if let Some(next) = (byte == comment || byte == b'\\').then(after_skipped).flatten() {
            at = next;
            continue;
        }
        // Writing every byte is cheaper than guessing which ones stay.
        kept[length] = byte;
        length += usize::from(!IS_LAYOUT[byte as usize]);
        at += 1;
    }
    &kept[..length]
}

#[cfg(test)]
mod tests {
    fn essence(text: &str, is_cpp: bool) -> Vec<u8> {
        super::essence(text, is_cpp, &mut [0; super::HASHED_BYTES]).to_vec()
    }

    #[test]
    fn layout_and_comments_are_not_of_the_essence() {
        assert_eq!(essence("from a import (\n  b,  # why\n  c,\n)", false), essence("from a import b, c", false));
        assert_eq!(essence("f(\"a\" // x\n \"b\", /* y */ 1) \\\n", true), essence("f(\"ab\", 1)", true));
        assert_ne!(essence("a // 2", false), essence("a // 3", false));
    }
}
