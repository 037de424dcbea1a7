//! Refuses statements that nest too deeply, before the parser spends gigabytes on them.

use std::borrow::Cow;

use rocready_core::{Flaw, Span};

use super::logical_lines::{after_text, statements};

/// How deep statements and expressions may nest. CPython itself stops at 200 brackets and 100 indents.
pub const MAX_DEPTH: usize = 2000;
/// How many brackets, operators and blanks may lead to one place in an expression: an upper bound on its depth that
/// needs no parser. A list of any length stays under it, because a comma starts the count afresh.
const MAX_LINKS: usize = 10 * MAX_DEPTH;

pub fn flaw(span: Span) -> Flaw {
    Flaw::at(span, format!("this statement nests deeper than the limit of {MAX_DEPTH}, and was left out"))
}

/// `text` with each statement that is too deep blanked out, and a flaw for each.
pub fn without_deep_statements<'a>(text: &'a str, parts: &[Span]) -> (Cow<'a, str>, Vec<Flaw>) {
    let large = parts.iter().filter(|part| part.range().len() > MAX_LINKS);
    let deep: Vec<Span> = large
        .flat_map(|part| deep_statements(part.text(text).as_bytes()).map(|span| span.shifted(part.start)))
        .collect();
    let mut text = Cow::Borrowed(text);
    for span in &deep {
        text.to_mut().replace_range(span.range(), &("0".to_owned() + &" ".repeat(span.range().len() - 1)));
    }
    (text, deep.into_iter().map(flaw).collect())
}

fn deep_statements(bytes: &[u8]) -> impl Iterator<Item = Span> {
    statements(bytes).filter(|range| is_too_deep(&bytes[range.clone()])).map(|range| Span::new(range.start, range.end))
}

fn is_too_deep(statement: &[u8]) -> bool {
    statement.len() > MAX_LINKS && most_links(statement) > MAX_LINKS
}

/// The most links that lead to any place in a statement.
fn most_links(bytes: &[u8]) -> usize {
    let mut at = 0;
    let mut at_brackets: Vec<usize> = Vec::new();
    let (mut links, mut most) = (0, 0);
    while let Some(skipped) =
        bytes[at..].iter().position(|&byte| !(byte.is_ascii_alphanumeric() || byte == b'_' || byte >= 0x80))
    {
        let byte = bytes[at + skipped];
        at += skipped + 1;
        match byte {
            b'\n' | b' ' => {
                let blanks = bytes[at..].iter().take_while(|&&byte| byte == b' ').count();
                at += blanks;
                // Strings side by side are one literal, however many.
                links += usize::from(!matches!(bytes.get(at), Some(b'"' | b'\'' | b'#' | b'\n')));
            }
            b'#' | b'"' | b'\'' | b'\\' => at = after_text(bytes, at, byte),
            b',' | b';' => links = at_brackets.last().copied().unwrap_or(0),
            b'(' | b'[' | b'{' => {
                links += 1;
                at_brackets.push(links);
            }
            b')' | b']' | b'}' => links = at_brackets.pop().unwrap_or(links),
            _ => links += 1,
        }
        most = most.max(links);
    }
    most
}
