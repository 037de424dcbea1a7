//! A line, known by what it says and by its neighbours.

use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::xxh3_64;

/// Lines that say only this stand everywhere, and prove nothing.
const COMMON_WORDS: [&str; 22] = [
    "break",
    "continue",
    "default",
    "do",
    "done",
    "else",
    "end",
    "endif",
    "endforeach",
    "endfunction",
    "esac",
    "fi",
    "finally",
    "namespace",
    "pass",
    "pragmaonce",
    "private",
    "protected",
    "public",
    "return",
    "then",
    "try",
];
const LONGEST_COMMON_WORD: usize = 11;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Weight {
    Blank,
    /// Brackets, lone keywords and licence notices.
    Trivial,
    Significant,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Line {
    /// The same for any spacing, style of quotes and trailing comma.
    pub key: u64,
    /// Of the exact characters.
    pub spelling: u32,
    /// The tags of the nearest significant lines in its file.
    pub before: u32,
    pub after: u32,
    pub weight: Weight,
    /// Whether its hunk both removes and adds it, as a formatter does.
    pub is_retouched: bool,
}

impl Line {
    /// The neighbour of a file's first and last lines.
    pub const EDGE: u32 = 0;

    /// With no neighbours yet. `buffer` saves an allocation.
    pub fn of(text: &str, buffer: &mut Vec<u8>) -> Self {
        buffer.clear();
        buffer.extend(squeezed(text));
        let weight = weigh(buffer);
        let key = xxh3_64(buffer.strip_suffix(b",").unwrap_or(buffer));
        Self {
            key,
            spelling: xxh3_64(text.as_bytes()) as u32,
            before: Self::EDGE,
            after: Self::EDGE,
            weight,
            is_retouched: false,
        }
    }

    pub fn is_significant(&self) -> bool {
        self.weight == Weight::Significant
    }

    /// What its neighbours know it by.
    pub fn tag(&self) -> u32 {
        self.key as u32 | 1
    }

    /// The same for the same characters in the same place.
    pub fn signature(&self) -> u64 {
        let fields = [self.spelling, self.before, self.after].map(u32::to_le_bytes);
        xxh3_64(fields.as_flattened())
    }

    pub fn shares_a_neighbour(&self, other: &Self) -> bool {
        self.before == other.before || self.after == other.after
    }
}

pub fn squeezed(text: &str) -> impl Iterator<Item = u8> {
    text.bytes().filter(|byte| !byte.is_ascii_whitespace()).map(|byte| if byte == b'\'' { b'"' } else { byte })
}

fn weigh(squeezed: &[u8]) -> Weight {
    let mut word = [0; LONGEST_COMMON_WORD];
    let mut length = 0;
    for &byte in squeezed.iter().filter(|byte| !byte.is_ascii_punctuation()) {
        let Some(slot) = word.get_mut(length) else { return Weight::Significant };
        *slot = byte;
        length += 1;
    }
    match &word[..length] {
        [] if squeezed.is_empty() => Weight::Blank,
        word if word.is_empty() || COMMON_WORDS.iter().any(|common| common.as_bytes() == word) => Weight::Trivial,
        _ => Weight::Significant,
    }
}

pub fn is_comment(line: &str) -> bool {
    let line = line.trim();
    let is_hash = line.strip_prefix('#').is_some_and(|rest| !rest.starts_with(|c: char| c.is_ascii_lowercase()));
    is_hash
        || line == "*"
        || ["//", "/*", "* ", "*/", "**", "-- ", "<!--", ";;"].iter().any(|mark| line.starts_with(mark))
}

/// Where the comment that opens `text` ends, if it is a licence notice; else 0.
pub fn end_of_licence(text: &str) -> usize {
    const MOST_LINES: usize = 60;
    let (mut at, mut end, mut is_notice, mut in_block) = (0, 0, false, false);
    for line in text.split_inclusive('\n').take(MOST_LINES) {
        let is_blank = line.trim().is_empty();
        // A blank line parts the notice from a comment about the file.
        if !in_block && (is_blank && is_notice || !is_blank && !is_comment(line)) {
            break;
        }
        in_block = (in_block || line.trim_start().starts_with("/*")) && !line.contains("*/");
        is_notice = is_notice || ["opyright", "COPYRIGHT", "icense", "LICENSE"].iter().any(|word| line.contains(word));
        at += line.len();
        end = if is_notice { at } else { 0 };
    }
    end
}

/// The keys of the significant lines of a whole file.
pub fn keys(text: &str) -> impl Iterator<Item = u64> {
    let mut buffer = Vec::new();
    let lines = text[end_of_licence(text)..].lines().map(move |line| Line::of(line, &mut buffer));
    lines.filter(Line::is_significant).map(|line| line.key)
}

/// Finds a line again that says the same beside one of the same neighbours.
pub struct Lookalikes<T> {
    by_place: FxHashMap<(u64, Option<u32>, Option<u32>), Vec<usize>>,
    items: Vec<Option<T>>,
}

impl<T> Default for Lookalikes<T> {
    fn default() -> Self {
        Self { by_place: FxHashMap::default(), items: Vec::new() }
    }
}

impl<T> Lookalikes<T> {
    fn places(line: &Line) -> [(u64, Option<u32>, Option<u32>); 3] {
        let (before, after) = (Some(line.before), Some(line.after));
        [(line.key, before, after), (line.key, before, None), (line.key, None, after)]
    }

    pub fn insert(&mut self, line: &Line, item: T) {
        for place in Self::places(line) {
            self.by_place.entry(place).or_default().push(self.items.len());
        }
        self.items.push(Some(item));
    }

    pub fn has_had(&self, line: &Line) -> bool {
        Self::places(line).iter().any(|place| self.by_place.contains_key(place))
    }

    /// The newest with both neighbours, or else with one.
    pub fn take(&mut self, line: &Line) -> Option<T> {
        Self::places(line).iter().find_map(|place| {
            let candidates = self.by_place.get_mut(place)?;
            std::iter::from_fn(|| candidates.pop()).find_map(|index| self.items[index].take())
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn line(text: &str) -> Line {
        Line::of(text, &mut Vec::new())
    }

    #[test]
    fn layout_does_not_change_the_key() {
        assert_eq!(line("  f(a, 'b'),").key, line("\tf( a,\"b\" )").key);
        assert_ne!(line("f(1, 23)").key, line("f(12, 3)").key);
    }

    #[test]
    fn brackets_and_lone_keywords_weigh_little() {
        let weights = [" ", "});", "} else {", "#endif", "i++;", "return x;", "é"].map(|text| line(text).weight);
        let (blank, trivial, significant) = (Weight::Blank, Weight::Trivial, Weight::Significant);
        assert_eq!(weights, [blank, trivial, trivial, trivial, significant, significant, significant]);
    }

    #[test]
    fn only_an_opening_licence_notice_is_one() {
        for notice in ["#!/bin/sh\n# Copyright A\n#\n# No warranty\n", "/* Copyright A\n\nNo warranty\n*/\n"] {
            assert_eq!(end_of_licence(&format!("{notice}\n// Queues.\nint a;\n")), notice.len());
        }
        assert_eq!(end_of_licence("// Queues.\n#include <a>\n// Copyright A\n"), 0);
    }
}
