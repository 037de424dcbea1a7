//! What a file's place in the tree says about its reach.

use rocready_core::{Reach, path};
use rocready_syntax::guard::words;

const TEST_WORDS: [&str; 24] = [
    "test",
    "tests",
    "testing",
    "unittest",
    "unittests",
    "conftest",
    "bench",
    "benches",
    "benchmark",
    "benchmarks",
    "benchmarking",
    "microbenchmarks",
    "example",
    "examples",
    "demo",
    "demos",
    "doc",
    "docs",
    "tutorial",
    "tutorials",
    "notebooks",
    "cookbook",
    "testsuite",
    "e2e",
];

/// Folders of code that shows how to use a project. `sample.py` is often a model's main script, so these name no file.
const EXAMPLE_FOLDERS: [&str; 9] =
    ["example", "examples", "samples", "demo", "demos", "tutorial", "tutorials", "notebooks", "cookbook"];

/// The part of a file's path below its outermost folder of examples, if it has one.
pub fn below_examples(file: &str) -> Option<&str> {
    let is_for_examples =
        |folder: &&str| EXAMPLE_FOLDERS.iter().any(|it| it.eq_ignore_ascii_case(path::file_name(folder)));
    path::ancestors(file).filter(is_for_examples).last().map(|folder| &file[folder.len() + 1..])
}

/// `Test` for a file among tests, benchmarks, examples or docs, and no limit for any other.
pub fn reach_limit(file: &str) -> Reach {
    let is_test_word = |word: &str| TEST_WORDS.iter().any(|known| known.eq_ignore_ascii_case(word));
    // `unit_tests` and `test-data` are tests; `doc_parser` is not, so a longer name must start with a plainer word.
    let is_test_name = |name: &str| {
        let says_test = |word: &str| {
            is_test_word(word) && matches!(word.as_bytes()[0] | 0x20, b't' | b'b')
                || word.eq_ignore_ascii_case("examples")
        };
        is_test_word(name.trim_start_matches(['_', '.']))
            || words(name).next().is_some_and(says_test)
            || words(name).last().is_some_and(is_test_word) && name.contains(['_', '-'])
    };
    let in_test_folder =
        path::parent(file).split('/').any(|folder| is_test_name(folder) || folder.eq_ignore_ascii_case("samples"));
    if in_test_folder || is_test_name(path::stem_and_extension(file).0) { Reach::Test } else { Reach::Required }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tests_benchmarks_examples_and_docs_are_known_by_their_path() {
        for file in [
            "tests/a.py",
            "pkg/ops_test.py",
            "Benchmarks/x/run.sh",
            "unit_tests/k.cu",
            "requirements-test.txt",
            "conftest.py",
            "examples_deepspeed/run.sh",
        ] {
            assert_eq!(reach_limit(file), Reach::Test, "{file}");
        }
        for file in [
            "pkg/latest.py",
            "pkg/doc_parser/read.py",
            "docker/Dockerfile",
            "pkg/contest/a.py",
            "pkg/example_reader.py",
        ] {
            assert_eq!(reach_limit(file), Reach::Required, "{file}");
        }
    }
}
