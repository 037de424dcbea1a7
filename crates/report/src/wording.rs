//! Phrases that several reports share.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::fmt::Display;

pub use rocready_core::{count, grouped};

const SHORT_COMMIT: usize = 10;
const CUT_MARK: &str = "...";

/// `a`, `a and b`, `a, b and c`.
pub fn listed(items: &[String]) -> String {
    match items {
        [] => String::new(),
        [only] => only.clone(),
        [most @ .., last] => format!("{} and {last}", most.join(", ")),
    }
}

/// `a, b and 5 more`: the first `most` items, and the number of the others.
pub fn some_of(mut items: impl Iterator<Item = String>, most: usize) -> String {
    let mut shown: Vec<String> = items.by_ref().take(most).collect();
    shown.extend(Some(items.count()).filter(|more| *more > 0).map(|more| format!("{} more", grouped(more))));
    listed(&shown)
}

/// `12 days`, `5 months`, `2.5 years`.
pub fn age(days: usize) -> String {
    const DAYS_PER_YEAR: f64 = 365.25;
    let years = days as f64 / DAYS_PER_YEAR;
    match days {
        0..60 => count(days, "day"),
        60..730 => count((years * 12.0).round() as usize, "month"),
        _ => format!("{years:.1} years"),
    }
}

pub fn short_commit(id: &str) -> String {
    id.chars().take(SHORT_COMMIT).collect()
}

/// At most `width` characters, which show where the text was cut.
pub fn clipped(text: &str, width: usize) -> String {
    if text.chars().count() <= width {
        return text.to_owned();
    }
    text.chars().take(width.saturating_sub(CUT_MARK.len())).chain(CUT_MARK.chars()).collect()
}

/// The same, with no word or entry of a list cut in two, unless that would lose half of the room.
pub fn clipped_between_words(text: &str, width: usize) -> String {
    let cut = clipped(text, width);
    let Some(kept) = cut.strip_suffix(CUT_MARK).filter(|_| cut != text) else { return cut };
    let end = [", ", " "]
        .into_iter()
        .find_map(|gap| kept.rfind(gap).filter(|at| 2 * at >= kept.len()).map(|at| at + gap.len()));
    [&kept[..end.unwrap_or(kept.len())], CUT_MARK].concat()
}

/// `120 Python, 8 CUDA`, most first, with `blank` after each number.
pub fn by_language(counts: &BTreeMap<impl Display, usize>, blank: char) -> String {
    let mut counts: Vec<_> = counts.iter().collect();
    counts.sort_by_key(|(_, files)| Reverse(**files));
    let parts = counts.iter().map(|(language, files)| format!("{}{blank}{language}", grouped(**files)));
    parts.collect::<Vec<_>>().join(", ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counts_read_as_prose() {
        assert_eq!([count(1, "file"), count(1_002_030, "file")], ["1 file", "1,002,030 files"]);
        assert_eq!(listed(&["a", "b", "c"].map(String::from)), "a, b and c");
        assert_eq!([1, 59, 89, 913].map(age), ["1 day", "59 days", "3 months", "2.5 years"]);
    }

    #[test]
    fn clipping_counts_characters() {
        assert_eq!([clipped("ééééé", 5), clipped("éééééé", 5)], ["ééééé", "éé..."]);
        assert_eq!(clipped_between_words("Ops 18, Matcher 17, Template 14", 28), "Ops 18, Matcher 17, ...");
    }
}
