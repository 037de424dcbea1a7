//! Finds the end of what is not code. Each function takes the offset of a start, and returns the offset after the end.

use memchr::{memchr, memmem};

use crate::search::{chunk_at, first_marked, first_of, name_bytes};

/// The standard's limit on the delimiter of a raw string.
const MAX_RAW_DELIMITER: usize = 16;
/// Enough for `'\U0001F600'`. A lone apostrophe, as in `#error don't`, opens nothing.
const MAX_CHARACTER_BYTES: usize = 12;

fn is_name_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$' | 0x80..)
}

#[inline(always)]
pub fn name(bytes: &[u8], at: usize) -> usize {
    first_marked(bytes, at, |at| !name_bytes(chunk_at(bytes, at)))
}

#[inline(always)]
pub fn number(bytes: &[u8], mut at: usize) -> usize {
    loop {
        at = name(bytes, at);
        match bytes.get(at) {
            Some(b'.') => at += 1,
            Some(b'+' | b'-') if matches!(bytes[at - 1] | 0x20, b'e' | b'p') => at += 1,
            Some(b'\'') if bytes.get(at + 1).is_some_and(u8::is_ascii_hexdigit) => at += 1,
            _ => return at,
        }
    }
}

/// Stops before the line feed.
pub fn line_comment(bytes: &[u8], mut at: usize) -> usize {
    while let Some(found) = memchr(b'\n', &bytes[at..]) {
        at += found;
        if !is_continued(bytes, at) {
            return at;
        }
        at += 1;
    }
    bytes.len()
}

pub fn block_comment(bytes: &[u8], start: usize) -> usize {
    let mut at = (start + 3).min(bytes.len());
    while let Some(found) = memchr(b'/', &bytes[at..]) {
        at += found + 1;
        if bytes[at - 2] == b'*' {
            return at;
        }
    }
    bytes.len()
}

/// A plain or raw string, from its opening quote. A plain one that is never closed ends with its line.
pub fn string(bytes: &[u8], quote: usize) -> usize {
    if let Some(end) = raw_string(bytes, quote) {
        return end;
    }
    let mut at = quote + 1;
    loop {
        at = first_of(bytes, at, b"\"\\\n");
        match bytes.get(at) {
            Some(b'"') => return at + 1,
            Some(b'\\') => at += 2,
            _ => return at,
        }
    }
}

fn raw_string(bytes: &[u8], quote: usize) -> Option<usize> {
    let before = bytes[..quote].strip_suffix(b"R")?;
    let prefix = before.iter().rev().take(3).take_while(|&&byte| is_name_byte(byte)).count();
    if !matches!(&before[before.len() - prefix..], b"" | b"L" | b"u" | b"U" | b"u8") {
        return None;
    }
    let rest = &bytes[quote + 1..];
    let length = rest.iter().take(MAX_RAW_DELIMITER + 1).position(|byte| b"(\n\" ".contains(byte))?;
    (rest[length] == b'(').then(|| {
        let closer = [b")", &rest[..length], b"\""].concat();
        memmem::find(&rest[length..], &closer).map_or(bytes.len(), |found| quote + 1 + length + found + closer.len())
    })
}

pub fn character(bytes: &[u8], quote: usize) -> usize {
    let mut at = quote + 1;
    while at < bytes.len().min(quote + MAX_CHARACTER_BYTES) {
        match bytes[at] {
            b'\'' => return at + 1,
            b'\n' => break,
            b'\\' if bytes.get(at + 1) != Some(&b'\n') => at += 2,
            _ => at += 1,
        }
    }
    quote + 1
}

/// The rest of a line, with its continuations and with the comments and raw strings that start on it.
/// Stops before the line feed.
pub fn logical_line(bytes: &[u8], mut at: usize) -> usize {
    loop {
        let stop = first_of(bytes, at, b"\n/\"'");
        at = match &bytes[stop..] {
            [] => return stop,
            [b'\n', ..] if !is_continued(bytes, stop) => return stop,
            [b'/', b'/', ..] => return line_comment(bytes, stop),
            [b'/', b'*', ..] => block_comment(bytes, stop),
            [b'"', ..] => string(bytes, stop),
            [b'\'', ..] => {
                // In `1'000` it parts digits.
                let word = stop - bytes[at..stop].iter().rev().take_while(|&&byte| is_name_byte(byte)).count();
                let end = if bytes[word].is_ascii_digit() { number(bytes, word) } else { stop };
                if end > stop { end } else { character(bytes, stop) }
            }
            _ => stop + 1,
        };
    }
}

/// White space, continuations and comments.
pub fn blanks(bytes: &[u8], mut at: usize) -> usize {
    while let Some(&byte) = bytes.get(at) {
        at = match (byte, bytes.get(at + 1)) {
            (b'/', Some(b'/')) => line_comment(bytes, at),
            (b'/', Some(b'*')) => block_comment(bytes, at),
            (..=b' ' | b'\\', _) => at + 1,
            _ => break,
        };
    }
    at
}

/// Whether the `#` at this offset is the first thing on its logical line.
pub fn starts_directive(bytes: &[u8], hash: usize) -> bool {
    let before = bytes[..hash].iter().rposition(|byte| !matches!(byte, b' ' | b'\t' | 0x0c));
    before.is_none_or(|at| bytes[at] == b'\n' && !is_continued(bytes, at))
}

/// The word after a directive's `#`, and the offset after that word. `bytes` ends where the directive does.
pub fn directive_name(bytes: &[u8], hash: usize) -> (&[u8], usize) {
    let start = blanks(bytes, hash + 1);
    let end = name(bytes, start);
    (&bytes[start..end], end)
}

/// Compilers let blanks stand between the backslash and the line feed.
pub fn is_continued(bytes: &[u8], line_feed: usize) -> bool {
    bytes[..line_feed].iter().rev().find(|byte| !matches!(byte, b' ' | b'\t')) == Some(&b'\\')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_ends_at_the_same_bytes_wherever_they_stand() {
        for (byte, at) in (0..=255).flat_map(|byte| (0..40).map(move |at| (byte, at))) {
            let mut text = [b'x'; 40];
            text[at] = byte;
            assert_eq!(name(&text, 0), if is_name_byte(byte) { 40 } else { at }, "{byte} at {at}");
        }
    }
}
