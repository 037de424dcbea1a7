//! Fork-only code that came with no test.

use rocready_core::path::{parent, stem_and_extension};
use rocready_syntax::guard::words;
use rustc_hash::FxHashSet;

use crate::content::{Edit, Line};
use crate::surviving::Lines;
use crate::{Share, Study};

const CODE_EXTENSIONS: [&str; 22] = [
    "c", "cc", "cl", "cpp", "cu", "cuh", "cxx", "f", "f90", "go", "h", "hh", "hip", "hpp", "hxx", "inc", "java", "jl",
    "py", "pyx", "rs", "td",
];
const TEST_WORDS: [&str; 6] = ["test", "tests", "unittest", "unittests", "testsuite", "e2e"];
/// Code that no one expects a test of.
const SIDE_WORDS: [&str; 14] = [
    "bench",
    "benchmark",
    "benchmarks",
    "build",
    "ci",
    "demo",
    "doc",
    "docs",
    "example",
    "examples",
    "github",
    "scripts",
    "setup",
    "tools",
];

fn says(path: &str, known: &[&str]) -> bool {
    let names = parent(path).split('/').chain([stem_and_extension(path).0]);
    let ends = names.flat_map(|name| words(name).next().into_iter().chain(words(name).last()));
    ends.into_iter().any(|word| known.iter().any(|known| known.eq_ignore_ascii_case(word)))
}

pub fn is_test(path: &str) -> bool {
    says(path, &TEST_WORDS)
}

/// Whether `path` is a source of the product itself.
pub fn is_code(path: &str) -> bool {
    let (stem, extension) = stem_and_extension(path);
    let mut names = parent(path).split('/').chain([stem]).map(|name| name.trim_start_matches('.'));
    CODE_EXTENSIONS.iter().any(|known| known.eq_ignore_ascii_case(extension))
        && !is_test(path)
        && stem != "conftest"
        && !names.any(|name| SIDE_WORDS.iter().any(|known| known.eq_ignore_ascii_case(name)))
}

fn is_about_skipping(text: &str) -> bool {
    words(text).any(|word| ["skip", "skipif", "xfail"].iter().any(|skip| word.eq_ignore_ascii_case(skip)))
}

/// Whether the edits do little but turn tests off.
pub fn only_skip_tests(edits: &[Edit]) -> bool {
    const MOST_LINES_PER_SKIP: usize = 3;
    let lines = || edits.iter().flat_map(|edit| edit.patch.text.lines()).filter(|line| !line.trim().is_empty());
    let skips = lines().filter(|line| is_about_skipping(line)).count();
    skips > 0 && lines().count() <= skips * MOST_LINES_PER_SKIP && edits.iter().all(|edit| is_test(&edit.path))
}

/// Whether the edit writes more of a test than a way to skip it.
pub fn adds_to_a_test(edit: &Edit) -> bool {
    let is_test_code = |(line, text): (&Line, &str)| {
        line.is_significant()
            && !is_about_skipping(text)
            && !["if ", "import ", "from ", "#", "//"].iter().any(|start| text.trim_start().starts_with(start))
    };
    is_test(&edit.path) && edit.patch.added.iter().zip(edit.patch.text.split('\n')).any(is_test_code)
}

/// The files of which no test that the fork wrote speaks, and whose lines came mostly in commits with no test.
pub fn in_history(study: &Study, lines: &Lines, files: &[Share]) -> Vec<Share> {
    let edits = &study.work.fork;
    let tested: FxHashSet<usize> = edits
        .iter()
        .filter(|edit| !study.graph.is_merge(edit.commit) && adds_to_a_test(edit))
        .map(|edit| edit.commit)
        .collect();
    let came_with_tests = |file: &Share| {
        let own = lines.fork_only[file.path.as_str()].iter();
        own.filter(|id| tested.contains(&edits[id.edit()].commit)).count() * 2 >= file.fork_only_lines
    };
    in_trees(&study.work.net.edits, files).into_iter().filter(|file| !came_with_tests(file)).collect()
}

/// The files that no test is named after, or names, among the tests that `edits` add to.
pub fn in_trees(edits: &[Edit], files: &[Share]) -> Vec<Share> {
    let mut named: FxHashSet<String> = FxHashSet::default();
    for edit in edits.iter().filter(|edit| adds_to_a_test(edit)) {
        let subject = words(stem_and_extension(&edit.path).0).filter(|word| !is_test(word));
        named.insert(subject.collect::<String>().to_ascii_lowercase());
        named.extend(super::suggestions::names(&edit.patch.text).map(plain));
    }
    let is_untested = |file: &&Share| {
        file.fork_only_lines > 0 && is_code(&file.path) && !named.contains(&plain(stem_and_extension(&file.path).0))
    };
    files.iter().filter(is_untested).cloned().collect()
}

fn plain(name: &str) -> String {
    name.replace(['_', '-'], "").to_ascii_lowercase()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tells_tests_and_code_by_their_path() {
        assert!(
            ["tests/a.py", "a/ops_test.cc", "unittests/A.cpp", "a/QueueTest.cpp", "test_a.py"].into_iter().all(is_test)
        );
        assert!(["src/latest.c", "a/contest/k.cu", "a/build_info.py"].into_iter().all(is_code));
        assert!(!["setup.py", "docs/conf.py", "tests/a.py", "README.md", ".github/a.py"].into_iter().any(is_code));
    }
}
