//! A Python file without the functions and classes that cannot matter, which is most of them.

use rocready_core::Span;

use super::Outline;

#[derive(Debug, Default)]
pub struct Excerpt {
    pub text: String,
    /// Where each kept piece starts in the excerpt, and in the file.
    pieces: Vec<(u32, u32)>,
}

impl Excerpt {
    pub fn whole(text: &str) -> Self {
        Self { text: text.to_owned(), pieces: Vec::new() }
    }

    /// Keeps the blocks that hold one of `clues`, which are sorted offsets, and all that is outside any block.
    pub fn new(text: &str, outline: &Outline, clues: &[u32]) -> Self {
        let mut excerpt = Self::default();
        // The end of what is done with, and the indent of the block that was dropped there.
        let (mut done, mut dropped) = (0, None);
        for block in &outline.blocks {
            let first = clues.get(clues.partition_point(|&clue| clue < block.span.start));
            if block.span.start < done || first.is_some_and(|&clue| clue < block.span.end) {
                continue;
            }
            if (block.span.start, Some(block.indent)) != (done, dropped) {
                excerpt.keep(text, Span { start: done, end: block.span.start + block.indent });
                excerpt.text.push_str("pass\n");
            }
            (done, dropped) = (block.span.end, Some(block.indent));
        }
        excerpt.keep(text, Span { start: done, end: text.len() as u32 });
        excerpt
    }

    fn keep(&mut self, text: &str, span: Span) {
        self.pieces.push((self.text.len() as u32, span.start));
        self.text.push_str(span.text(text));
    }

    /// Where an offset of the excerpt is in the file.
    pub fn offset(&self, offset: u32) -> u32 {
        let piece = self.pieces[..self.pieces.partition_point(|piece| piece.0 <= offset)].last();
        piece.map_or(offset, |(here, there)| offset - here + there)
    }

    /// As [`Excerpt::offset`]. A span that ends among dropped blocks takes them all in.
    pub fn span(&self, span: Span) -> Span {
        let ends_dropped = self.pieces.binary_search_by_key(&(span.end + 1), |piece| piece.0).is_ok()
            && self.text.get(..span.end as usize).is_some_and(|before| before.ends_with("pass"));
        let end = if ends_dropped { self.offset(span.end + 1).saturating_sub(1) } else { self.offset(span.end) };
        Span { start: self.offset(span.start), end }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_is_kept_is_valid_and_can_be_found_again() {
        let text = "import a\nclass A:\n  def b(): 1\n  def c(): 2\n  @clue\n  def d(): 3\nif x:\n  class E:\n    def f(): 4\n";
        let clue = text.find("clue").unwrap() as u32;
        let excerpt = Excerpt::new(text, &Outline::of_python(text), &[clue]);
        assert_eq!(excerpt.text, "import a\nclass A:\n  pass\n  @clue\n  def d(): 3\nif x:\n  pass\n");
        assert_eq!(excerpt.offset(excerpt.text.find("clue").unwrap() as u32), clue);
        let branch = Span::new(excerpt.text.find("if x").unwrap(), excerpt.text.len() - 1);
        assert_eq!(excerpt.span(branch).text(text), "if x:\n  class E:\n    def f(): 4");
    }
}
