use crate::Span;

/// A line and a column, both from 1. Columns count characters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Position {
    pub line: u32,
    pub column: u32,
}

/// Line feeds are counted a block at a time, which is several times as fast as listing them.
const BLOCK_BYTES: usize = 128;

/// Turns offsets into lines and columns.
pub struct Lines<'a> {
    text: &'a str,
    /// How many line feeds stand before each block, and then in all.
    feeds: Vec<u32>,
    /// The last answer, so that many places in order on one huge line cost one pass over it.
    last: std::cell::Cell<(usize, Position)>,
}

impl<'a> Lines<'a> {
    pub fn new(text: &'a str) -> Self {
        let mut total = 0;
        let after_blocks = text.as_bytes().chunks(BLOCK_BYTES).map(|block| {
            total += line_feeds(block);
            total
        });
        let feeds = std::iter::once(0).chain(after_blocks).collect();
        Self { text, feeds, last: (0, Position { line: 1, column: 1 }).into() }
    }

    pub fn line_of(&self, offset: u32) -> u32 {
        let offset = self.text.len().min(offset as usize);
        let block = offset / BLOCK_BYTES;
        1 + self.feeds[block] + line_feeds(&self.text.as_bytes()[block * BLOCK_BYTES..offset])
    }

    fn start_of(&self, line: u32) -> Option<usize> {
        let Some(feed) = line.checked_sub(2) else { return Some(0) };
        let block = self.feeds.partition_point(|&before| before <= feed) - 1;
        let mut feeds = memchr::memchr_iter(b'\n', self.text.as_bytes().get(block * BLOCK_BYTES..)?);
        Some(block * BLOCK_BYTES + feeds.nth((feed - self.feeds[block]) as usize)? + 1)
    }

    pub fn position(&self, offset: u32) -> Position {
        let offset = self.text.floor_char_boundary(offset as usize);
        let line = self.line_of(offset as u32);
        let (from, column) = match self.last.get() {
            (at, last) if last.line == line && at <= offset => (at, last.column),
            _ => (self.start_of(line).unwrap_or(0), 1),
        };
        let position = Position { line, column: column + self.text[from..offset].chars().count() as u32 };
        self.last.set((offset, position));
        position
    }

    /// The line that holds the last character of `span`.
    pub fn end_line(&self, span: Span) -> u32 {
        self.line_of(span.end.saturating_sub(1).max(span.start))
    }

    /// A line without its end; empty past the end of the text.
    pub fn span(&self, line: u32) -> Span {
        let start = self.start_of(line).unwrap_or(self.text.len());
        Span::new(start, self.start_of(line + 1).map_or(self.text.len(), |next| next.saturating_sub(1)))
    }

    pub fn text(&self, line: u32) -> &'a str {
        self.span(line).text(self.text)
    }
}

#[inline]
fn line_feeds(block: &[u8]) -> u32 {
    block.iter().fold(0u8, |count, &byte| count + u8::from(byte == b'\n')).into()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn positions_agree_with_counting_from_the_start(text in "(a{0,150}|[aé€\n]{0,40}){0,5}", offsets in prop::collection::vec(0..500u32, 1..8)) {
            let lines = Lines::new(&text);
            for offset in offsets {
                let before = &text[..text.floor_char_boundary(offset as usize)];
                let line = before.split('\n').count() as u32;
                let column = before.rsplit('\n').next().unwrap().chars().count() as u32 + 1;
                prop_assert_eq!(lines.position(offset), Position { line, column });
                prop_assert_eq!(lines.text(line), text.split('\n').nth(line as usize - 1).unwrap());
            }
        }
    }
}
