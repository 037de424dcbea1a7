//! Fills new GPU memory with a pattern. Very large allocations take the host's memory only as they are written.

use std::ops::RangeInclusive;

use rocready_isa::POISON;

use crate::boundary::{Backing, PAGE, Pages, Span};

/// Up to this size, writing the pattern is cheaper than mapping it.
const SMALL: u64 = 64 << 10;
/// Kernels run faster on huge pages, which cannot be copies of a file. So allocations of these sizes are written too, while
/// the process has no more than `MOST_WRITTEN` in all.
const WORTH_HUGE_PAGES: RangeInclusive<u64> = 2 << 20..=256 << 20;
const MOST_WRITTEN: u64 = 2 << 30;
const USUAL_PIECE: u64 = 8 << 20;
/// Linux gives a process some 65,000 mappings.
const MOST_PIECES: u64 = 2048;

/// A file that is full of the pattern, and its length.
#[derive(Default)]
pub struct Pattern(Option<(Backing, u64)>);

impl Pattern {
    /// `span` starts at a page, and `pages` hold the rest of its last one.
    pub fn fill(&mut self, pages: Pages, span: Span, allocated: u64) -> Option<()> {
        static BYTES: [[u8; 4]; SMALL as usize / 4] = [POISON.to_le_bytes(); SMALL as usize / 4];
        let bytes = BYTES.as_flattened();
        let is_huge = WORTH_HUGE_PAGES.contains(&span.size()) && allocated <= MOST_WRITTEN;
        if is_huge {
            pages.prefer_huge();
        }
        if is_huge || span.size() <= SMALL {
            let write = |offset| span.write(offset, &bytes[..SMALL.min(span.size() - offset) as usize]);
            return (0..span.size()).step_by(SMALL as usize).try_for_each(write);
        }
        let (size, start) = (span.size().next_multiple_of(PAGE), span.start() - pages.span().start());
        let piece = USUAL_PIECE.max(size / MOST_PIECES).min(size).next_multiple_of(SMALL);
        let (backing, length) = match &mut self.0 {
            Some(file) => file,
            none => none.insert((Backing::new()?, 0)),
        };
        while *length < piece {
            backing.write(*length, bytes)?;
            *length += SMALL;
        }
        (0..size).step_by(piece as usize).try_for_each(|offset| {
            pages.copy_lazily(pages.span().part(start + offset, piece.min(size - offset))?, backing)
        })
    }
}
