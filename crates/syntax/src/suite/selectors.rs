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
    let mut in_expression = false;
    for (index, &word) in words.iter().enumerate() {
        let next = words.get(index + 1).copied().unwrap_or("");
        in_expression = word == "-k" || in_expression && !word.starts_with('-');
        match word {
            "not" if in_expression => add(next, Selector::Keyword),
            // `rsync`, `tar` and linters have options of the same names.
            _ if TAKE_A_NAME.contains(&word)
                && (runs_tests || next.contains("test") && !word.starts_with("--exclude")) =>
            {
                add(next, Selector::Name)
            }
            _ if TAKE_A_REGEX.contains(&word) && (word != "-E" || text.contains("ctest")) => {
                let rest = text[Span::of_slice(text, word).end as usize..].trim_start_matches([' ', '=', '"', '\'']);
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_runner_has_its_own_way() {
        let cases: [(&str, &[&str]); 6] = [
            ("pytest a --ignore=b/c.py --deselect 'd.py::E::f' --ignore $X", &["b/c.py", "d.py::E::f"]),
            ("pytest -k 'fast and not a and not b' -m 'not slow'", &["a", "b"]),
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
