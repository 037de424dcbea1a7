//! Small projects written as text, with the findings that they must give marked on their lines.
//!
//! `--- path` starts a file. Before the first, `target:` and `rocm:` lines may name the GPU and the release. A line that
//! ends in `<<rule verdict>>` must be where such a finding starts; a reach and `likely` may follow the verdict, and a line
//! may have several marks. A fault that no mark names fails the case, and so does a problem that no `problem:` line names.

use rocready_core::{Confidence, Version};
use rocready_knowledge::{NEWEST_ROCM, gpus};
use rocready_port::Port;
use rocready_scan::{Finding, MemoryTree, Options, Scan, Style, Target};

pub fn scan(tree: &MemoryTree, target: Option<&str>, rocm: Option<&str>) -> Scan {
    on_workers(|| rocready_scan::scan(tree, &options(target, rocm)))
}

pub fn port(tree: &MemoryTree) -> Port {
    on_workers(|| rocready_port::port(tree, &options(None, None), Style::Portable))
}

pub fn port_with(tree: &MemoryTree, style: Style, rocm: Option<&str>) -> Port {
    on_workers(|| rocready_port::port(tree, &options(None, rocm), style))
}

pub fn options(target: Option<&str>, rocm: Option<&str>) -> Options {
    let rocm = rocm.map_or(NEWEST_ROCM, |text| Version::parse(text).unwrap());
    let targets = gpus::select([target.unwrap_or("gfx942")]).unwrap().into_iter().map(|gpu| Target::new(gpu, rocm));
    Options {
        targets: targets.collect(),
        ignored_rules: Vec::new(),
        honour_ignore_comments: true,
        fixer: &rocready_port::CppFixer,
    }
}

pub fn on_workers<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    rayon::ThreadPoolBuilder::new().stack_size(rocready_scan::WORKER_STACK_BYTES).build().unwrap().install(work)
}

pub fn describe(finding: &Finding) -> String {
    let Finding { path, line, rule, verdict, reach, confidence, message, .. } = finding;
    format!("{path}:{line} {} {verdict} {reach} {confidence}: {message}", rule.id)
}

struct Mark<'a> {
    path: &'a str,
    line: u32,
    words: Vec<&'a str>,
}

impl Mark<'_> {
    fn names(&self, finding: &Finding) -> bool {
        let facts = [finding.rule.id, finding.verdict.name(), finding.reach.name(), finding.confidence.name()];
        (&*finding.path, finding.line) == (self.path, self.line) && self.words.iter().all(|word| facts.contains(word))
    }
}

/// A line without its marks, and the words of each mark.
fn split_marks(mut line: &str) -> (&str, Vec<Vec<&str>>) {
    let mut marks = Vec::new();
    while let Some((code, mark)) = line.strip_suffix(">>").and_then(|rest| rest.rsplit_once(" <<")) {
        if !mark.starts_with(|c: char| c.is_ascii_lowercase()) {
            break;
        }
        marks.push(mark.split(' ').collect());
        line = code;
    }
    (line, marks)
}

/// Every way in which a scan of the case differs from its marks.
pub fn mismatches(case: &str) -> Vec<String> {
    let mut sections = case.split("\n--- ");
    let head = sections.next().unwrap();
    let settings = |key: &'static str| head.lines().filter_map(move |line| line.strip_prefix(key)).map(str::trim);
    let (mut files, mut marks) = (Vec::new(), Vec::new());
    for (path, body) in sections.map(|section| section.split_once('\n').unwrap_or((section, ""))) {
        let mut text = String::new();
        for (line, written) in (1..).zip(body.lines()) {
            let (code, found) = split_marks(written);
            marks.extend(found.into_iter().map(|words| Mark { path, line, words }));
            text.extend([code, "\n"]);
        }
        files.push((path, text));
    }
    assert!(!files.is_empty(), "a case starts with a line that says what it shows, and then has files");
    let (tree, options) =
        (files.into_iter().collect::<MemoryTree>(), options(settings("target:").next(), settings("rocm:").next()));
    let scan = on_workers(|| rocready_scan::scan(&tree, &options));

    let missed = marks.iter().filter(|mark| !scan.findings.iter().any(|finding| mark.names(finding)));
    let unmarked = scan.faults().filter(|finding| !marks.iter().any(|mark| mark.names(finding)));
    let mut found: Vec<String> =
        missed.map(|mark| format!("missed {}:{} {:?}", mark.path, mark.line, mark.words)).collect();
    found.extend(unmarked.map(|finding| format!("unmarked {}", describe(finding))));
    let mut troubled: Vec<&str> = scan.problems.iter().map(|problem| problem.path.as_str()).collect();
    troubled.dedup();
    if troubled != settings("problem:").collect::<Vec<_>>() {
        found.push(format!("problems {:?}", scan.problems));
    }
    found
}

#[test]
fn a_launch_is_not_taken_for_a_mark() {
    assert_eq!(split_marks("k <<<1, n>>>"), ("k <<<1, n>>>", vec![]));
    assert_eq!(
        split_marks("f(); <<a-rule risk likely>>"),
        ("f();", vec![vec!["a-rule", "risk", Confidence::Likely.name()]])
    );
}
