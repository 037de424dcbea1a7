//! CI scripts, YAML and lists of targets: which tests each vendor's jobs leave out, and which they run by name.

use rocready_core::{Flaw, Span};
use rustc_hash::{FxHashMap, FxHashSet};

use super::selectors::command_words;
use super::{Selector, bazel, deselections, has_word};
use crate::Language;
use crate::build::{self, Kind, Switches, Vendor};
use crate::guard::{Evaluator, Platform, Truth};

const LIST_WORDS: &str = "skip skipped ignore ignored exclude excluded deselect blocklist blacklist denylist disabled";

#[derive(Debug, Default)]
pub struct Jobs {
    pub left_out: Vec<Mention>,
    /// The files and folders that a test command is given.
    pub run: Vec<Mention>,
    pub flaws: Vec<Flaw>,
}

#[derive(Debug)]
pub struct Mention {
    pub span: Span,
    pub selector: Selector,
    /// The one vendor whose jobs get here.
    pub vendor: Option<Vendor>,
}

/// Whether a file with this path, in no language, may be a list of tests to leave out on ROCm.
pub fn may_be_list(path: &str) -> bool {
    bazel::is_build_file(path)
        || (path.ends_with(".txt") || path.ends_with(".bazelrc")) && Vendor::of_path(path) == Some(Vendor::Rocm)
}

/// Whether a file may leave a test out, or run one by name.
pub fn may_matter(path: &str, text: &str) -> bool {
    const CLUES: [&str; 9] =
        ["pytest", "gtest_filter", "GTEST_FILTER", "ctest", "-//", "--ignore", "--deselect", "_tests", "_TESTS"];
    may_be_list(path)
        || CLUES.iter().any(|clue| text.contains(clue))
        || text.contains("run_test") && text.contains("--exclude")
}

pub fn read(path: &str, text: &str, rocm: &Platform) -> Jobs {
    let of_path = Vendor::of_path(path);
    let mut jobs = Jobs::default();
    if bazel::is_build_file(path) {
        let mention = |(span, source): (Span, &str)| {
            let selector = Selector::Name(format!("{}/{source}", rocready_core::path::parent(path)).into());
            Mention { span, selector, vendor: Some(Vendor::Rocm) }
        };
        jobs.left_out = bazel::tagged_off(&without_comments(text)).into_iter().map(mention).collect();
        return jobs;
    }
    let Some(language @ (Language::Shell | Language::Yaml)) = Language::of_path(path) else {
        let is_list = has_word(rocready_core::path::file_name(path), LIST_WORDS);
        text.lines().for_each(|line| jobs.add(text, Span::of_slice(text, line), of_path, is_list));
        return jobs;
    };
    let file = build::read(language, text);
    let switches = Switches { file: &file, defaults: false, has_rocm_build: true, options: &FxHashMap::default() };
    let [on_rocm, on_cuda] = [rocm, &Platform::Cuda].map(|on| file.guards.decide(&Evaluator::new(on, &switches)));
    for fact in &file.facts {
        let (span, variable) = match &fact.kind {
            Kind::Command { words, .. } if let Some((first, last)) = words.first().zip(words.last()) => {
                (first.span.to(last.span), "")
            }
            Kind::Assignment { name, value } => (name.span.to(value.span), name.text.as_str()),
            _ => continue,
        };
        let vendor = match (on_rocm[fact.guard], on_cuda[fact.guard]) {
            (Truth::No, Truth::No) => continue,
            (Truth::No, _) => Some(Vendor::Cuda),
            (_, Truth::No) => Some(Vendor::Rocm),
            _ => Vendor::of_name(variable).or(Vendor::of_name(&file.parts[fact.part].label)).or(of_path),
        };
        let is_list = has_word(variable, LIST_WORDS) && has_word(variable, "test");
        jobs.add(text, span, vendor, is_list);
    }
    jobs.unmirrored_steps(text);
    jobs.left_out.sort_by_key(|mention| mention.span.start);
    jobs.left_out.dedup_by_key(|mention| mention.span);
    jobs.flaws = file.flaws;
    jobs
}

impl Jobs {
    /// `is_list` is for a list of bare names.
    fn add(&mut self, text: &str, span: Span, vendor: Option<Vendor>, is_list: bool) {
        let code = without_comments(span.text(text));
        let mention =
            |(inner, selector): (Span, Selector)| Mention { span: inner.shifted(span.start), selector, vendor };
        let named = |word: &str| (Span::of_slice(&code, word), Selector::Name(word.into()));
        let left_out = deselections(&code);
        if is_list && left_out.is_empty() {
            let items = command_words(code.split_once('=').map_or(&*code, |(_, items)| items));
            self.left_out.extend(items.filter(|item| !item.contains(['$', '{'])).map(named).map(mention));
        } else if code.contains("pytest") {
            let taken: FxHashSet<_> = left_out.iter().map(|(span, _)| span.range()).collect();
            let is_given = |found: &(Span, Selector)| !taken.contains(&found.0.range());
            self.run.extend(arguments_of_pytest(&code).map(named).filter(is_given).map(mention));
        }
        self.left_out.extend(left_out.into_iter().map(mention));
    }

    /// In a Buildkite pipeline where steps opt in to AMD's machines, the tests of the steps that do not.
    fn unmirrored_steps(&mut self, text: &str) {
        let is_mirrored = |step: &str| {
            let keys = step.lines().filter_map(|line| line.trim_start().strip_prefix("mirror_hardwares:"));
            keys.take(1).any(|listed| listed.contains("amd"))
        };
        let steps = text.split("\n- label:").skip(1);
        let steps: Vec<(Span, bool)> = steps.map(|step| (Span::of_slice(text, step), is_mirrored(step))).collect();
        if !steps.iter().any(|&(_, is_mirrored)| is_mirrored) {
            return;
        }
        let run = std::mem::take(&mut self.run);
        for mention in run {
            let step = steps.get(steps.partition_point(|(step, _)| step.end < mention.span.end));
            match step.filter(|(step, _)| step.contains(mention.span)) {
                Some((_, false)) => self.left_out.push(Mention { vendor: Some(Vendor::Rocm), ..mention }),
                _ => self.run.push(mention),
            }
        }
    }
}

fn arguments_of_pytest(command: &str) -> impl Iterator<Item = &str> {
    let words: Vec<&str> = command_words(command).skip_while(|word| !word.ends_with("pytest")).collect();
    let is_path = |pair: &[&str]| {
        let takes_value =
            pair[0].starts_with("--") || matches!(pair[0], "-k" | "-m" | "-n" | "-p" | "not" | "and" | "or");
        let looks_so = pair[1].contains(".py") || pair[1].contains('/') && !pair[0].contains("xml") || !takes_value;
        looks_so && pair[1].starts_with(char::is_alphabetic) && !matches!(pair[1], "not" | "and" | "or")
    };
    words.windows(2).filter(|pair| is_path(pair)).map(|pair| pair[1]).collect::<Vec<_>>().into_iter()
}

fn without_comments(text: &str) -> String {
    text.split_inclusive('\n').map(|line| blank_from(line, comment_start(line))).collect()
}

fn comment_start(line: &str) -> usize {
    let mut marks = line.match_indices('#').map(|found| found.0);
    marks.find(|&at| line[..at].chars().next_back().is_none_or(char::is_whitespace)).unwrap_or(line.len())
}

/// Keeps the length, so that offsets stay true.
fn blank_from(line: &str, start: usize) -> String {
    line[..start].to_owned() + &" ".repeat(line.len() - start)
}
