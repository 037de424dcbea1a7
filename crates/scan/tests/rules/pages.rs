//! Each rule's page is complete, and its examples are true.

use std::fs;
use std::path::Path;

use rocready_scan::{Example, Scan, rules};

use crate::case::{describe, scan};

fn scan_example(example: &Example, before: &Example) -> Scan {
    scan(&example.files.iter().cloned().collect(), example.target.or(before.target), example.rocm.or(before.rocm))
}

#[test]
fn every_page_has_its_parts() {
    for rule in rules() {
        assert!(rule.page.starts_with(&format!("# {}\n", rule.id)), "{}", rule.id);
        assert!(rule.title().len() <= 56, "{}: the title must fit a row of the plan", rule.id);
        for heading in ["What breaks", "Why", "Before", "After", "Sources"] {
            assert!(rule.section(heading).is_some_and(|body| !body.is_empty()), "{} lacks {heading}", rule.id);
        }
        assert!(rule.section("Sources").unwrap().contains("https://"), "{}", rule.id);
    }
}

#[test]
fn the_example_before_is_found_and_the_one_after_is_clean() {
    // The examples for binaries need compilers, so the tests of the command run them.
    for rule in rules().into_iter().filter(|rule| !["binary-arch", "cuda-binary"].contains(&rule.id)) {
        let (before, after) = (rule.example("Before"), rule.example("After"));
        let found = scan_example(&before, &before);
        let own: Vec<_> = found.findings.iter().filter(|finding| finding.rule == rule).collect();
        assert!(!own.is_empty(), "{} does not find its own example", rule.id);
        // A rule that only notes what works has nothing to mend.
        assert!(
            !after.files.is_empty() || own.iter().all(|finding| !finding.is_fault()),
            "{} shows no repair",
            rule.id
        );

        let left: Vec<String> = scan_example(&after, &before).faults().map(describe).collect();
        assert!(left.is_empty(), "{} leaves {left:#?}", rule.id);
    }
}

#[test]
fn every_page_belongs_to_one_rule() {
    let folder = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("../../docs/rules")).unwrap();
    let mut pages: Vec<String> =
        folder.map(|entry| entry.unwrap().path().file_stem().unwrap().display().to_string()).collect();
    pages.sort();
    assert_eq!(pages, rules().iter().map(|rule| rule.id).collect::<Vec<_>>());
}
