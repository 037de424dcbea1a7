//! The first line at which two outputs part.

use std::io::{self, BufRead, Read};

use regex::bytes::RegexSet;
use rocready_report::mock::Line;

/// A longer line is compared in pieces, so that output with no line feed cannot fill the memory.
const PIECE_BYTES: u64 = 16 << 20;

/// The line of each side, or `None` for one that has ended.
pub fn first(outputs: [impl BufRead; 2], ignored: &RegexSet) -> io::Result<Option<[Option<Line>; 2]>> {
    let [mut left, mut right] = outputs.map(|output| lines(output, ignored));
    loop {
        match [left.next().transpose()?, right.next().transpose()?] {
            [None, None] => return Ok(None),
            [Some(a), Some(b)] if a.bytes == b.bytes => {}
            pair => return Ok(Some(pair)),
        }
    }
}

fn lines(mut output: impl BufRead, ignored: &RegexSet) -> impl Iterator<Item = io::Result<Line>> {
    let (mut next_number, mut next_offset) = (1, 0);
    let all = std::iter::from_fn(move || {
        let (number, offset, mut bytes) = (next_number, next_offset, Vec::new());
        let size = output.by_ref().take(PIECE_BYTES).read_until(b'\n', &mut bytes);
        next_number += usize::from(bytes.ends_with(b"\n"));
        next_offset += bytes.len();
        size.map(|size| (size > 0).then_some(Line { number, offset, bytes })).transpose()
    });
    all.filter(|line| !line.as_ref().is_ok_and(|line| ignored.is_match(line.bytes.trim_ascii_end())))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn numbers(left: &str, right: &str, ignored: &[&str]) -> Option<[Option<usize>; 2]> {
        let found = first([left.as_bytes(), right.as_bytes()], &RegexSet::new(ignored).unwrap()).unwrap();
        found.map(|lines| lines.map(|line| line.map(|line| line.number)))
    }

    #[test]
    fn any_byte_and_an_early_end_count() {
        assert_eq!(numbers("a\nb\n", "a\nb\n", &[]), None);
        assert_eq!(numbers("a\nb\n", "a\nb", &[]), Some([Some(2), Some(2)]));
        assert_eq!(numbers("a\n", "a\n\n", &[]), Some([None, Some(2)]));
    }

    #[test]
    fn the_pieces_of_a_long_line_share_its_number() {
        let long = "x".repeat(PIECE_BYTES as usize + 1);
        assert_eq!(numbers(&format!("{long}a\n"), &format!("{long}b\n"), &[]), Some([Some(1), Some(1)]));
    }

    #[test]
    fn ignored_lines_keep_their_numbers() {
        assert_eq!(numbers("3 ms\n4 ms\nx\n", "5 ms\ny\n", &["ms$"]), Some([Some(3), Some(2)]));
    }
}
