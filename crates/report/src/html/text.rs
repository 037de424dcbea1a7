//! Scanned text and grades, as pages show them.

use std::borrow::Cow;

use askama::filters::{Html, Safe, escape};

use crate::scan::json::{Reach, Verdict};
use crate::terminal::is_active;
use crate::wording;

/// A number behind however many references a template has put on it.
pub trait Number: Copy {
    fn get(self) -> usize;
}

impl Number for usize {
    fn get(self) -> usize {
        self
    }
}

impl<T: Number> Number for &T {
    fn get(self) -> usize {
        (*self).get()
    }
}

pub fn count(number: impl Number, noun: &str) -> String {
    wording::count(number.get(), noun)
}

pub fn grouped(number: impl Number) -> String {
    wording::grouped(number.get())
}

/// Spells out the characters that would be invisible, or would reorder what is around them.
pub fn visible(text: &str) -> Cow<'_, str> {
    let hidden = |c: char| is_active(c) && !matches!(c, '\n' | '\t');
    if !text.contains(hidden) {
        return text.into();
    }
    let spelled = |c: char| if hidden(c) { c.escape_unicode().to_string() } else { c.to_string() };
    text.replace("\r\n", "\n").chars().map(spelled).collect()
}

/// A message as markup, with what stands between backticks set as code.
pub fn prose(text: &str) -> Safe<String> {
    let Ok(escaped) = escape(visible(text), Html);
    let escaped = escaped.to_string();
    if escaped.matches('`').count() % 2 == 1 {
        return Safe(escaped);
    }
    let part = |(index, part)| if index % 2 == 1 { format!("<code>{part}</code>") } else { String::from(part) };
    Safe(escaped.split('`').enumerate().map(part).collect())
}

pub fn verdict_name(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::Works => "works",
        Verdict::Mechanical => "mechanical",
        Verdict::Risk => "risk",
        Verdict::Blocker => "blocker",
    }
}

pub fn reach_name(reach: Reach) -> &'static str {
    match reach {
        Reach::Required => "required",
        Reach::Optional => "optional",
        Reach::Test => "test",
    }
}

/// `#123` for an address that ends in a number.
pub fn issue_label(issue: &str) -> String {
    let number =
        issue.split('#').next().and_then(|page| page.rsplit('/').next()).filter(|last| last.parse::<u64>().is_ok());
    number.map_or_else(|| "issue".to_owned(), |number| format!("#{number}"))
}

pub fn is_link(issue: &str) -> bool {
    issue.starts_with("https://")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_paired_backticks_become_markup() {
        assert_eq!(prose("`<b>` & more").0, "<code>&#60;b&#62;</code> &#38; more");
        assert_eq!(prose("a ` <i>").0, "a ` &#60;i&#62;");
    }

    #[test]
    fn characters_that_reorder_text_are_spelled_out() {
        assert_eq!(visible("a\u{202E}b\r\n\tc\x1b"), "a\\u{202e}b\n\tc\\u{1b}");
    }
}
