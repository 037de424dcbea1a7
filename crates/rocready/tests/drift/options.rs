//! Filters, dates and the gate.

use crate::history::{History, SIDES, code, column};
use crate::lines::three_months;

#[test]
fn a_path_filter_narrows_every_figure() {
    let history = History::with(&[("amd/a.c", &code("a", 12)), ("other/b.c", &code("b", 12))]);
    history.commit("both", &[("amd/new.c", &code("new", 5)), ("other/own.c", &code("own", 5))]);
    history.change("other/b.c", "x * 3", "x << 3");
    history.change("amd/a.c", "x * 3", "x << 3");
    history.on("upstream").commit("take", &[("plugins/new.c", &code("new", 5))]);
    history.change("other/b.c", "x * 3", "x - 3");
    history.change("amd/a.c", "x * 3", "x - 3");
    for (filter, conflict) in [
        ("--path amd", "amd/a.c"),
        ("--path ./amd/", "amd/a.c"),
        ("--exclude other --exclude plugins", "amd/a.c"),
        ("amd", "a.c"),
    ] {
        let report = history.json(&format!("{SIDES} {filter}"));
        assert_eq!(column(&report["commits"], "status"), ["upstreamed", "fork-only"], "{filter}");
        assert_eq!([&report["ahead"], &report["behind"], &report["fork_only_lines"]], [2, 1, 1], "{filter}");
        assert_eq!(report["conflicts"], serde_json::json!([conflict]), "{filter}");
    }
}

#[test]
fn the_limit_on_fork_only_lines_gates() {
    let history = three_months();
    assert_eq!(history.run(&format!("{SIDES} --max-fork-lines 10")).code, 0);
    let run = history.run(&format!("{SIDES} --max-fork-lines 9"));
    assert_eq!((run.code, run.err.as_str()), (1, "failed --max-fork-lines 9: fork has 10 fork-only lines\n"));
    assert!(run.out.contains("10 fork-only lines in 3 files"), "{}", run.out);
}

#[test]
fn bad_input_gets_one_line_that_names_it() {
    let history = three_months();
    for (arguments, words) in [
        ("--upstream nope", "bad --upstream: unknown revision `nope`"),
        ("--upstream upstream --fork upstream..fork", "is a range"),
        ("--upstream=--all", "unknown revision `--all`"),
        ("--upstream upstream --as-of 2020-01-01", "upstream has no commit by 2020-01-01"),
        ("--upstream upstream --path nope", "neither side has `nope`"),
        ("--upstream upstream --path ../x", "give a path inside the repository"),
        ("--upstream upstream --map src", "give FORK=UPSTREAM"),
        ("--upstream upstream --map src=nope", "upstream has no `nope`"),
        ("--upstream ./src#main", "not the top of a git repository"),
        ("--upstream file:///no/such/repository", "cannot clone"),
        ("nope --upstream upstream", "cannot open nope"),
    ] {
        let error = history.error(arguments);
        assert!(error.contains(words), "{arguments}: {error}");
    }
    assert!(History::empty().error("--upstream main").contains("give a repository as PATH"));
}
