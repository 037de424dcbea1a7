//! Work that upstream has in another shape, and the commit that shows it.

use crate::history::{History, SIDES, code, column};

const UPSTREAMED: &str = "upstreamed";

#[test]
fn a_word_that_upstream_renamed_hides_no_work() {
    let history = History::with(&[("run.c", &code("causal", 4))]);
    let instance = |word: &str| format!("#include \"run.h\"\ntemplate void run_{word}<96>();\n");
    let run = |word| code(word, 8) + "dispatch(96);\n";
    history.commit("96", &[("run.c", &run("causal")), ("causal_96.c", &instance("causal"))]);
    history.on("upstream").commit("take", &[("run.c", &run("mask")), ("mask_96.c", &instance("mask"))]);
    let report = history.report();
    assert_eq!(column(&report["commits"], "status"), [UPSTREAMED]);
    assert_eq!(report["fork_only_lines"], 0);
}

#[test]
fn another_comment_on_the_same_code_hides_no_work() {
    let history = History::new();
    history.change("src/core.c", "int core_4", "// For the new compiler.\nallow(c23);\nint core_4");
    history.on("upstream").change("src/core.c", "int core_4", "// Needed since 19.\nallow(c23);\nint core_4");
    assert_eq!(history.statuses(), [UPSTREAMED]);
}

#[test]
fn a_common_line_counts_in_a_squash_of_many() {
    let history = History::with(&[("a.c", &code("a", 4)), ("b.c", "waves = 16;\n")]);
    history.change("a.c", "int a_2", "waves = 16;\nscale(draft);\nint a_2");
    let write = |number: usize| history.write(&format!("{number}.c"), code(&format!("part{number}"), 2));
    for number in 0..10 {
        write(number);
        history.commit("part", &[]);
    }
    history.commit("tune", &[("a.c", &code("a", 4).replace("int a_2", "waves = 4;\nint a_2"))]);
    history.on("upstream");
    (0..10).for_each(write);
    history.change("a.c", "int a_2", "waves = 16;\nint a_2");
    assert_eq!(history.statuses()[0], UPSTREAMED);
}

#[test]
fn written_lines_outweigh_deleted_ones() {
    let history = History::with(&[("a.c", &code("a", 12))]);
    history.commit("work", &[("a.c", &code("a", 6)), ("b.c", &code("b", 2))]);
    history.on("upstream").commit("tidy", &[("a.c", &code("a", 6))]);
    let taken = history.commit("take", &[("b.c", &code("b", 2))]);
    assert_eq!(column(&history.report()["commits"], "upstream_commit"), [taken]);
}

#[test]
fn work_that_the_fork_brings_back_from_upstream_names_its_source() {
    let history = History::new();
    history.commit("own", &[("own.c", &code("own", 2))]);
    let source = history.on("upstream").commit("add", &[("a.c", &code("a", 8))]);
    history.on("fork").git("merge -q --no-edit -s ours upstream");
    history.day.set("2024-02-10");
    history.commit("catch up", &[("a.c", &code("a", 8))]);
    assert_eq!(column(&history.report()["commits"], "upstream_commit"), ["null", &source]);
    assert!(history.run(SIDES).out.contains("from upstream"));
}
