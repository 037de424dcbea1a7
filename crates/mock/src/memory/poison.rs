//! Fills new GPU memory with a pattern, without using the host's memory for pages that are never written.

use rocready_isa::POISON;

use crate::boundary::{Backing, PAGE, Pages, Span};

/// Up to this size, writing the pattern is cheaper than mapping it.
const SMALL: u64 = 64 << 10;
const USUAL_PIECE: u64 = 8 << 20;
/// Linux gives a process some 65,000 mappings.
const MOST_PIECES: u64 = 2048;

/// A file that is full of the pattern, and its length.
#[derive(Default)]
pub struct Pattern(Option<(Backing, u64)>);

impl Pattern {
    /// `span` starts at a page, and `pages` hold the rest of its last one.
    pub fn fill(&mut self, pages: Pages, span: Span) -> Option<()> {
        static BYTES: [[u8; 4]; SMALL as usize / 4] = [POISON.to_le_bytes(); SMALL as usize / 4];
        let bytes = BYTES.as_flattened();
        if span.size() <= SMALL {
            return span.write(0, &bytes[..span.size() as usize]);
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
