//! How test runners are told to leave tests out.

use rocready_core::Span;

/// A name for some tests.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Selector {
    /// A file, folder, node id, Bazel target or test name, perhaps with `*` in it.
    Name(Box<str>),
    /// Any test whose name holds this text, as for pytest's `-k`.
    Keyword(Box<str>),
}

impl Selector {
    pub fn text(&self) -> &str {
        let (Self::Name(text) | Self::Keyword(text)) = self;
        text
    }
}

const TAKE_A_NAME: [&str; 5] = ["--ignore", "--ignore-glob", "--deselect", "--exclude", "--exclude-tests"];
const TAKE_A_REGEX: [&str; 3] = ["--exclude-regex", "--filter-out", "-E"];
const RUNNERS: [&str; 5] = ["pytest", "py.test", "run_test", "ctest", "lit "];

/// The words of a command line, with no regard for quotes, which a command inside a string has several layers of.
pub(super) fn command_words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| c.is_whitespace() || "\"'\\=,;()".contains(c)).filter(|word| !word.is_empty())
}

/// What a command line, or a part of one, leaves out, each with its place in `text`.
pub(crate) fn deselections(text: &str) -> Vec<(Span, Selector)> {
    let words: Vec<&str> = command_words(text).collect();
    let runs_tests = RUNNERS.iter().any(|runner| text.contains(runner));
    let mut found = Vec::new();
    let mut add = |word: &str, selector: fn(Box<str>) -> Selector| {
        if word.contains(char::is_alphabetic) && !word.contains(['$', '{', '}']) && !word.starts_with('-') {
            found.push((Span::of_slice(text, word), selector(word.into())));
        }
    };
    let runs_ctest = text.contains("ctest");
    let (mut expression, mut end_of_last) = (None, 0);
    for (index, &word) in words.iter().enumerate() {
        let next = words.get(index + 1).copied().unwrap_or("");
        let span = Span::of_slice(text, word).range();
        let gap = &text[std::mem::replace(&mut end_of_last, span.end)..span.start];
        if word.starts_with('-') {
            expression = (word == "-k").then(KeywordExpression::default);
        } else if expression.as_mut().is_some_and(|expression| expression.rules_out(gap, word)) {
            add(word, Selector::Keyword);
        }
        match word {
            // `rsync`, `tar` and linters have options of the same names.
            _ if TAKE_A_NAME.contains(&word)
                && (runs_tests || next.contains("test") && !word.starts_with("--exclude")) =>
            {
                add(next, Selector::Name)
            }
            _ if TAKE_A_REGEX.contains(&word) && (word != "-E" || runs_ctest) => {
                let rest = text[span.end..].trim_start_matches([' ', '=', '"', '\'']);
                let regex = rest.split([' ', '\n', '"', '\'']).next().unwrap_or("");
                regex
                    .split('|')
                    .for_each(|name| add(name.trim_matches(['^', '$', '(', ')', '.', '*']), Selector::Keyword));
            }
            "--gtest_filter" | "GTEST_FILTER" => {
                let negative = next.split_once('-').map_or("", |(_, negative)| negative);
                negative.split(':').for_each(|pattern| add(pattern.trim_start_matches('-'), Selector::Name));
            }
            _ if word.starts_with("-//") || word.starts_with("-@") => add(&word[1..], Selector::Name),
            _ => {}
        }
    }
    found
}

/// Follows the negations in the expression of pytest's `-k`, a word at a time, to any depth.
#[derive(Default)]
struct KeywordExpression {
    group: Group,
    outer_groups: Vec<Group>,
    follows_not: bool,
}

#[derive(Clone, Copy, Default)]
struct Group {
    is_negated: bool,
    /// After the `and` of `not (a and b)`. The tests that it leaves out are among those of `a`.
    only_narrows: bool,
    is_in_narrowing: bool,
}

impl KeywordExpression {
    /// Whether tests that match `word` are left out. `gap` is the text between it and the word before.
    fn rules_out(&mut self, gap: &str, word: &str) -> bool {
        for character in gap.chars() {
            if character == '(' {
                let outer = self.group;
                self.outer_groups.push(outer);
                self.group = Group {
                    is_negated: outer.is_negated != std::mem::take(&mut self.follows_not),
                    only_narrows: false,
                    is_in_narrowing: outer.is_in_narrowing || outer.only_narrows,
                };
            } else if character == ')' {
                self.group = self.outer_groups.pop().unwrap_or_default();
            }
        }
        match word {
            "not" => self.follows_not = !self.follows_not,
            "and" => self.group.only_narrows = self.group.is_negated,
            "or" => self.group.only_narrows = false,
            _ => {
                let is_negated = self.group.is_negated != std::mem::take(&mut self.follows_not);
                return is_negated && !self.group.only_narrows && !self.group.is_in_narrowing;
            }
        }
        false
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_runner_has_its_own_way() {
        let cases: [(&str, &[&str]); 9] = [
            ("pytest a --ignore=b/c.py --deselect 'd.py::E::f' --ignore $X", &["b/c.py", "d.py::E::f"]),
            ("pytest -k 'fast and not a and not b' -m 'not slow'", &["a", "b"]),
            ("pytest -k 'not (a or (b or c)) and d' tests", &["a", "b", "c"]),
            ("pytest -k 'not not a and not (not (not b))'", &["b"]),
            ("pytest -k 'not (a and (b or c) or d)'", &["a", "d"]),
            ("./unit --gtest_filter=Sum.*-Sum.Big:*/Half.*", &["Sum.Big", "*/Half.*"]),
            ("ctest -E '^(a|b_.*)$' -j4", &["a", "b_"]),
            ("bazel test -- //tests/... -//tests:big_test_gpu", &["//tests:big_test_gpu"]),
            ("tar --exclude tests -cf x; grep -E 'a|b'; flake8 --ignore=E501", &[]),
        ];
        for (command, expected) in cases {
            let found = deselections(command);
            assert_eq!(found.iter().map(|(span, _)| span.text(command)).collect::<Vec<_>>(), expected);
        }
    }
}
