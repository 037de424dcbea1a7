//! What both sides did by themselves is no upstreamed work.

use crate::history::{History, code};

const FORK_ONLY: &str = "fork-only";

#[test]
fn deleting_the_same_lines_takes_nothing_that_the_fork_wrote() {
    let history = History::with(&[("a.c", &code("a", 12)), ("b.c", &code("b", 4))]);
    history.commit("port", &[("a.c", &code("a", 8)), ("b.c", &(code("b", 4) + "use_hip();\n"))]);
    history.on("upstream").commit("tidy", &[("a.c", &code("a", 8))]);
    assert_eq!(history.statuses(), [FORK_ONLY]);
}

#[test]
fn one_small_file_is_no_part_of_a_large_commit() {
    let history = History::new();
    history.commit("port", &[("a.c", &code("a", 60)), ("b.c", &code("b", 2))]);
    history.on("upstream").commit("other", &[("b.c", &code("b", 2))]);
    assert_eq!(history.statuses(), [FORK_ONLY]);
}

#[test]
fn a_comma_for_a_bracket_is_no_new_line() {
    let history = History::with(&[("a.c", "void norm(\n  int rows,\n  U* buf)\n{ go(); }\n")]);
    history.change("a.c", "buf)", "buf,\n  int warp_size)");
    history.on("upstream").change("a.c", "buf)", "buf,\n  bool rms_only)");
    assert_eq!(history.statuses(), [FORK_ONLY]);
}

#[test]
fn a_trace_of_work_that_is_gone_leaves_it_undone() {
    let history = History::new();
    let cut = code("core", 12).replace("int core_2(int x) { return x * 2; }\n", "");
    history.commit("draft", &[("src/core.c", &cut), ("a.c", &code("draft", 30))]);
    history.commit("rewrite", &[("a.c", &code("final", 30))]);
    history.on("upstream").commit("tidy", &[("src/core.c", &cut)]);
    assert_eq!(history.statuses(), ["undone", FORK_ONLY]);
}

#[test]
fn a_run_of_a_formatter_over_the_project_is_no_evidence() {
    let history = History::new();
    let write_all = |text: &str| (0..24).for_each(|file| history.write(&format!("{file}.c"), text));
    write_all(&code("a", 4));
    history.commit("files", &[]);
    history.on("upstream").git("merge -q fork");
    history.on("fork").commit("port", &[("0.c", &(code("a", 4) + "#include <vector>\nuse_hip();\n"))]);
    history.on("upstream");
    write_all(&code("a", 4).replace("int a", "  int a"));
    history.commit("format", &[("0.c", &(code("a", 4).replace("int a", "  int a") + "#include  <vector>\n"))]);
    assert_eq!(history.statuses(), [FORK_ONLY]);
}

#[test]
fn a_port_of_upstreams_lines_is_no_renaming() {
    let history = History::new();
    let file = |word| code("shared", 4) + &code(word, 6);
    history.commit("port", &[("a.c", &file("hip"))]);
    history.on("upstream").commit("add", &[("a.c", &file("cuda"))]);
    assert_eq!(history.report()["fork_only_lines"], 6);
}

#[test]
fn dropping_a_file_that_upstream_never_had_sends_nothing() {
    let history = History::new();
    history.commit("work", &[("a.c", &code("a", 8)), ("scratch.c", &code("scratch", 8))]);
    history.git("rm -q scratch.c");
    history.commit("tidy", &[]);
    history.on("upstream").commit("take", &[("a.c", &code("a", 8))]);
    assert_eq!(history.statuses(), ["upstreamed", "undone"]);
}
