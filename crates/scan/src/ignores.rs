//! `rocready: ignore[rule, ...]` comments.

use rocready_core::Lines;
use rustc_hash::FxHashMap;

const MARKER: &str = "rocready:";
const COMMENT_STARTS: [&str; 3] = ["#", "//", "/*"];
/// What may follow an `ignore` with no list: a reason, another comment, or the end of this one or of a notebook's line.
const BARE_ENDS: [&str; 7] = ["-- ", "#", "//", "*/", "\\n", "\\r", "\","];

/// The rule ids that comments set aside, by line. An empty list stands for every rule.
#[derive(Default)]
pub struct Ignores<'a>(FxHashMap<u32, Vec<&'a str>>);

impl<'a> Ignores<'a> {
    /// A comment after code covers its line, and one on a line of its own covers the next.
    pub fn find(text: &'a str, lines: &Lines<'a>) -> Self {
        let mut numbers: Vec<u32> = markers(text).map(|at| lines.line_of(at as u32)).collect();
        numbers.sort_unstable();
        numbers.dedup();
        let mut ignores = Self::default();
        for number in numbers {
            let Some((code, rules)) = parse(lines.text(number)) else { continue };
            // The quote is that of a line in a notebook's JSON.
            let stands_alone = code.trim_start_matches([' ', '\t', '"']).is_empty();
            ignores.0.entry(number + u32::from(stands_alone)).or_default().extend(rules);
        }
        ignores
    }

    pub fn cover(&self, rule: &str, first_line: u32, last_line: u32) -> bool {
        let names_rule = |rules: &Vec<&str>| rules.is_empty() || rules.iter().any(|id| id.eq_ignore_ascii_case(rule));
        !self.0.is_empty() && (first_line..=last_line).any(|line| self.0.get(&line).is_some_and(names_rule))
    }
}

/// Where the marker starts, in any letter case.
fn markers(text: &str) -> impl Iterator<Item = usize> {
    let ends = ["y:", "Y:"].into_iter().flat_map(|end| memchr::memmem::find_iter(text.as_bytes(), end));
    let starts = ends.filter_map(|at| (at + 2).checked_sub(MARKER.len()));
    starts.filter(|&at| text.get(at..).and_then(|rest| after_word(rest, MARKER)).is_some())
}

fn after_word<'a>(text: &'a str, word: &str) -> Option<&'a str> {
    text.split_at_checked(word.len()).filter(|(start, _)| start.eq_ignore_ascii_case(word)).map(|(_, rest)| rest)
}

/// The code before the comment, and the rules that the comment names.
fn parse(line: &str) -> Option<(&str, Vec<&str>)> {
    let (before, marked) = line.split_at(markers(line).min()?);
    let code = COMMENT_STARTS.iter().find_map(|start| before.trim_end().strip_suffix(start))?;
    let after = after_word(marked[MARKER.len()..].trim_start(), "ignore")?.trim();
    let rules = match after.strip_prefix('[') {
        Some(list) => list.split_once(']')?.0.split(',').map(str::trim).collect(),
        None if matches!(after, "" | "\"" | "\\") || BARE_ENDS.iter().any(|end| after.starts_with(end)) => Vec::new(),
        // A mistyped list must not hide every rule.
        None => return None,
    };
    Some((code, rules))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_comment_covers_its_own_line_or_the_next() {
        let text = "a()  # rocready: ignore[one, two] why\n// rocready: ignore\nb()\nprint('rocready: ignore[one]')\n";
        let ignores = Ignores::find(text, &Lines::new(text));
        let covered = |rule, line| ignores.cover(rule, line, line);
        assert!(covered("two", 1) && !covered("three", 1));
        assert!(covered("three", 3) && !covered("three", 2));
        assert!(!covered("one", 4));
    }

    #[test]
    fn any_case_counts_and_a_mistyped_list_hides_nothing() {
        for comment in
            ["# ROCready: Ignore", "/* ROCREADY: IGNORE */", "# rocready: ignore -- why", "# rocready: ignore\\n\","]
        {
            assert_eq!(parse(comment), Some(("", Vec::new())), "{comment}");
        }
        for rest in ["(one)", "=one", " one", ": one", " \"one\"", "[one", "-file", "d"] {
            assert_eq!(parse(&format!("# rocready: ignore{rest}")), None, "{rest}");
        }
    }
}
