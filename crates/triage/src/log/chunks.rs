//! Cuts a stream into pieces of whole lines, as plain text, in constant memory.

use std::io::{self, Read};

use memchr::{memchr, memchr3_iter, memrchr};

const CHUNK_BYTES: usize = 256 << 10;

/// A line longer than a chunk is cut, and this much of it is given twice, so that no message is lost at the cut.
const OVERLAP_BYTES: usize = 4 << 10;

/// Longer escape sequences are not colour codes.
const MAX_ESCAPE_BYTES: usize = 32;

pub fn for_each(mut reader: impl Read, mut take: impl FnMut(&[u8])) -> io::Result<()> {
    let (mut buffer, mut plain) = (Vec::with_capacity(CHUNK_BYTES), Vec::new());
    let mut has_line_feeds = false;
    loop {
        reader.by_ref().take((CHUNK_BYTES - buffer.len()) as u64).read_to_end(&mut buffer)?;
        has_line_feeds |= memchr(b'\n', &buffer).is_some();
        let is_last = buffer.len() < CHUNK_BYTES;
        let line_end = memrchr(b'\n', &buffer).or_else(|| memrchr(b'\r', &buffer));
        let (end, next) = match line_end {
            _ if is_last => (buffer.len(), buffer.len()),
            Some(at) => (at + 1, at + 1),
            None => (CHUNK_BYTES, CHUNK_BYTES - OVERLAP_BYTES),
        };
        let chunk = &mut buffer[..end];
        if !has_line_feeds {
            // As everywhere else, a lone CR ends a line only where there is no LF.
            chunk.iter_mut().filter(|byte| **byte == b'\r').for_each(|byte| *byte = b'\n');
        }
        take(as_plain_text(chunk, &mut plain));
        if is_last {
            return Ok(());
        }
        buffer.drain(..next);
    }
}

/// Without colour codes or the NULs of appended UTF-16, and with blanks for the no-break spaces of pasted text.
fn as_plain_text<'a>(text: &'a [u8], plain: &'a mut Vec<u8>) -> &'a [u8] {
    plain.clear();
    let mut copied = 0;
    for start in memchr3_iter(0x1b, 0, 0xC2, text) {
        let (length, stand_in) = match &text[start..] {
            [0, ..] => (Some(1), None),
            [0xC2, 0xA0, ..] => (Some(2), Some(b' ')),
            rest => (escape_length(rest), None),
        };
        if let Some(length) = length {
            plain.extend_from_slice(&text[copied..start]);
            plain.extend(stand_in);
            copied = start + length;
        }
    }
    if copied == 0 {
        return text;
    }
    plain.extend_from_slice(&text[copied..]);
    plain
}

/// Of a control sequence: `ESC [`, parameters and a final letter.
fn escape_length(text: &[u8]) -> Option<usize> {
    let rest = text.strip_prefix(b"\x1b[")?;
    let parameters = rest.iter().take(MAX_ESCAPE_BYTES).position(|byte| !(0x20..0x40).contains(byte))?;
    rest[parameters].is_ascii_alphabetic().then_some(parameters + 3)
}
