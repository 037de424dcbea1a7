//! Searches in short texts, for which the standard library's take longer to set up than to run.

/// What stands before and after the last of an ASCII `separator`.
#[inline]
pub fn split_at_last(text: &str, separator: u8) -> Option<(&str, &str)> {
    let at = text.bytes().rposition(|byte| byte == separator)?;
    Some((text.get(..at)?, text.get(at + 1..)?))
}

/// Whether a list of words with blanks between them has this one.
#[inline]
pub fn lists(list: &str, word: &str) -> bool {
    list.split_ascii_whitespace().any(|listed| listed == word)
}

/// The same in any letter case.
#[inline]
pub fn is_one_of(word: &str, list: &str) -> bool {
    list.split_ascii_whitespace().any(|listed| listed.eq_ignore_ascii_case(word))
}
