//! A Dockerfile or a file of requirements as a list of statements, and what two such lists have in common.

use std::collections::{BTreeMap, VecDeque};

use rocready_core::Span;
use rocready_core::diff::replacements;
use rocready_knowledge::packages::normalize;
use rocready_syntax::Language;
use rocready_syntax::build::Requirement;
use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::xxh3_64;

/// A statement's checksum. Its first 12 bits stand for the subject: the package, or the instruction's keyword.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Sum(pub u32);

const CONTENT_BITS: u32 = 20;

impl Sum {
    fn of(statement: &str, language: Language) -> Self {
        let words: Vec<&str> = statement.split_whitespace().filter(|word| *word != "\\").collect();
        let (first, content) = (words.first().copied().unwrap_or(""), words.join(" "));
        let subject = match language {
            Language::Dockerfile => first.to_ascii_uppercase(),
            _ if first.contains("index-url") => "index-url".to_owned(),
            _ => match Requirement::parse(first, 0).filter(|found| !found.name.is_empty() && !first.starts_with('-')) {
                Some(requirement) => normalize(&requirement.name),
                None => content.clone(),
            },
        };
        let hash = |text: &str| xxh3_64(text.as_bytes()) as u32;
        Self(hash(&subject) << CONTENT_BITS | hash(&content) & ((1 << CONTENT_BITS) - 1))
    }

    pub fn subject(self) -> u32 {
        self.0 >> CONTENT_BITS
    }

    /// The checksum of some other statement about the same subject.
    pub fn altered(self) -> Self {
        Self(self.0 ^ 1)
    }
}

/// One requirement, option or instruction.
#[derive(Clone, Copy, Debug)]
pub struct Statement<'a> {
    /// Whole lines, with the last line break.
    pub span: Span,
    pub text: &'a str,
    /// The comment lines right above it.
    pub comment: &'a str,
    pub sum: Sum,
}

pub fn statements(text: &str, language: Language) -> Vec<Statement<'_>> {
    let is_comment = |line: &str| line.trim_start().starts_with('#');
    let (mut found, mut lines, mut comment_start) = (Vec::new(), text.split_inclusive('\n'), 0);
    while let Some(first) = lines.next() {
        let mut span = Span::of_slice(text, first);
        if first.trim().is_empty() || is_comment(first) {
            // An indented comment is about the line above, as in pip-compile's output.
            comment_start = if first.starts_with('#') { comment_start } else { span.end };
            continue;
        }
        let mut last = first;
        let is_passed_over =
            |line: &str| language == Language::Dockerfile && (line.trim().is_empty() || is_comment(line));
        while last.trim_end().ends_with('\\') || is_passed_over(last) {
            let Some(next) = lines.next() else { break };
            (last, span) = (next, span.to(Span::of_slice(text, next)));
        }
        for end in heredoc_ends(span.text(text)).filter(|_| language == Language::Dockerfile) {
            let body_end = lines.find(|line| line.trim() == end).map(|line| Span::of_slice(text, line).end);
            span.end = body_end.unwrap_or(text.len() as u32);
        }
        let comment = &text[comment_start as usize..span.start as usize];
        found.push(Statement { span, text: span.text(text), comment, sum: Sum::of(span.text(text), language) });
        comment_start = span.end;
    }
    found
}

/// The words that end the here-documents of an instruction.
fn heredoc_ends(instruction: &str) -> impl Iterator<Item = &str> {
    let words = instruction.split_whitespace().filter_map(|word| word.strip_prefix("<<"));
    words.map(|word| word.trim_matches(['-', '"', '\''])).filter(|word| word.starts_with(char::is_alphabetic))
}

pub fn sums(statements: &[Statement]) -> Vec<Sum> {
    statements.iter().map(|statement| statement.sum).collect()
}

/// How a list of statements became another. Order counts in a Dockerfile, and not among requirements.
pub struct Changes {
    /// For each new statement, the old one that is the same.
    pub same: Vec<Option<usize>>,
    pub rewrites: Vec<Rewritten>,
}

/// The statements about one subject that went, and those that came in their place.
#[derive(Default)]
pub struct Rewritten {
    pub old: Vec<usize>,
    pub new: Vec<usize>,
}

impl Rewritten {
    pub fn pairs(&self) -> impl Iterator<Item = (usize, usize)> {
        self.old.iter().copied().zip(self.new.iter().copied())
    }
}

impl Changes {
    pub fn between(old: &[Sum], new: &[Sum], language: Language) -> Self {
        let mut same = vec![None; new.len()];
        // By the place of the change, and the subject.
        let mut rewrites: BTreeMap<(usize, u32), Rewritten> = BTreeMap::new();
        if language == Language::Dockerfile {
            let (mut old_done, mut new_done) = (0, 0);
            for (place, replaced) in replacements(old, new).into_iter().enumerate() {
                same[new_done..replaced.new.start].iter_mut().zip(old_done..).for_each(|(same, at)| *same = Some(at));
                (old_done, new_done) = (replaced.old.end, replaced.new.end);
                replaced.old.for_each(|at| rewrites.entry((place, old[at].subject())).or_default().old.push(at));
                replaced.new.for_each(|at| rewrites.entry((place, new[at].subject())).or_default().new.push(at));
            }
            same[new_done..].iter_mut().zip(old_done..).for_each(|(same, at)| *same = Some(at));
        } else {
            let mut unmatched: FxHashMap<Sum, VecDeque<usize>> = FxHashMap::default();
            old.iter().enumerate().for_each(|(at, &sum)| unmatched.entry(sum).or_default().push_back(at));
            for (at, sum) in new.iter().enumerate() {
                same[at] = unmatched.get_mut(sum).and_then(VecDeque::pop_front);
                if same[at].is_none() {
                    rewrites.entry((0, sum.subject())).or_default().new.push(at);
                }
            }
            let mut gone: Vec<usize> = unmatched.into_values().flatten().collect();
            gone.sort_unstable();
            gone.into_iter().for_each(|at| rewrites.entry((0, old[at].subject())).or_default().old.push(at));
        }
        Self { same, rewrites: rewrites.into_values().collect() }
    }
}
