//! The status of a commit, for each way in which work travels.

use crate::history::{History, code, column};

const UPSTREAMED: &str = "upstreamed";
const PARTLY: &str = "partly-upstreamed";
const FORK_ONLY: &str = "fork-only";
const UNDONE: &str = "undone";

#[test]
fn names_the_upstream_commit_and_the_way() {
    let history = History::new();
    let queue = history.commit("add queues", &[("src/queue.c", &code("queue", 12))]);
    history.commit("add events", &[("src/event.c", &code("event", 12))]);
    history.commit("signals, part 1", &[("src/signal.c", &code("signal", 6))]);
    history.commit("signals, part 2", &[("src/signal.c", &code("signal", 12))]);
    history.commit("add a loader", &[("src/loader.c", &code("loader", 12))]);
    history.commit("add pools", &[("src/pool.c", &code("pool", 12)), ("src/arena.c", &code("arena", 12))]);
    history.on("upstream").commit("other work", &[("README", "Read me.\n")]);
    history.git(&format!("cherry-pick {queue}"));
    let picked = history.git("rev-parse HEAD");
    let reworded = history.commit("Events", &[("src/event.c", &code("event", 12))]);
    let squash = history.commit("Import", &[("src/signal.c", &code("signal", 12)), ("src/pool.c", &code("pool", 12))]);
    let moved = history.commit("Plugins", &[("amd/images.c", &format!("// Loads.\n{}", code("loader", 12)))]);

    let commits = &history.report()["commits"];
    assert_eq!(column(commits, "status"), [UPSTREAMED, UPSTREAMED, UPSTREAMED, UPSTREAMED, UPSTREAMED, PARTLY]);
    assert_eq!(column(commits, "how"), ["picked", "reworded", "squashed", "squashed", "moved", "squashed"]);
    assert_eq!(
        column(commits, "upstream_commit"),
        [&picked, &reworded, &squash, &squash, &moved, &squash].map(|id| &**id)
    );
}

#[test]
fn work_that_upstream_took_and_then_rewrote_or_dropped_is_upstreamed() {
    let history = History::new();
    history.commit("a", &[("a.c", &code("a", 8))]);
    history.commit("b", &[("b.c", &code("b", 8))]);
    history.on("upstream").commit("take both", &[("a.c", &code("a", 8)), ("b.c", &code("b", 8))]);
    history.git("rm -q b.c");
    history.commit("start again", &[("a.c", &code("other", 8))]);
    assert_eq!(history.statuses(), [UPSTREAMED, UPSTREAMED]);
}

#[test]
fn a_squash_that_was_merged_back_is_still_the_evidence() {
    let history = History::new();
    history.commit("draft", &[("a.c", &(code("a", 8) + "debug(1);\n"))]);
    history.change("a.c", "x * 3", "x << 3");
    history.change("a.c", "debug(1);\n", "");
    let squash = history.on("upstream").commit("squash", &[("a.c", &code("a", 8).replace("x * 3", "x << 3"))]);
    history.on("fork").git("merge -q --no-edit upstream");
    history.change("a.c", "x * 5", "x << 5");
    let report = history.report();
    assert_eq!(column(&report["commits"], "upstream_commit"), [&squash, &squash, &squash, "null"]);
    assert_eq!(column(&report["commits"], "status"), [UPSTREAMED, UPSTREAMED, UPSTREAMED, FORK_ONLY]);
    assert_eq!([&report["ahead"], &report["behind"], &report["fork_only_lines"]], [5, 0, 1]);
}

#[test]
fn deleting_lines_that_upstream_took_is_fork_only_before_and_after_a_merge() {
    let history = History::new();
    let delete = |number| history.change("a.c", &format!("int a_{number}(int x) {{ return x * {number}; }}\n"), "");
    history.commit("add", &[("a.c", &code("a", 8))]);
    history.on("upstream").commit("take", &[("a.c", &code("a", 8))]);
    history.on("fork");
    delete(2);
    assert_eq!(history.statuses(), [UPSTREAMED, FORK_ONLY]);
    history.git("merge -q --no-edit -X ours upstream");
    delete(6);
    assert_eq!(history.statuses(), [UPSTREAMED, FORK_ONLY, FORK_ONLY]);
}

#[test]
fn formatting_and_a_review_change_do_not_hide_a_pick() {
    let history = History::new();
    history.commit("launch", &[("k.py", "def go():\n  launch(grid, block, 'amd')\n  wait(stream, flags)\n")]);
    history.commit("queues", &[("q.c", &code("q", 9))]);
    let formatted = "def go():\r\n    launch(\r\n        grid,\r\n        block,\r\n        \"amd\",\r\n    )\r\n    wait(stream, flags)\r\n";
    history.on("upstream").commit("take", &[("k.py", formatted), ("q.c", &code("q", 9).replace("x * 4", "4 * x"))]);
    assert_eq!(history.statuses(), [UPSTREAMED, UPSTREAMED]);
}

#[test]
fn a_small_fix_is_followed_into_a_file_that_upstream_moved() {
    let history = History::new();
    history.change("src/core.c", "int core_4", "return 0;\nint core_4");
    history.commit("loader", &[("src/loader.c", &code("loader", 12))]);
    history.change("src/loader.c", "int loader_4", "return 0;\nint loader_4");
    history.on("upstream").git("mv src lib");
    history.commit("move", &[("amd/images.c", &code("loader", 12))]);
    history.change("lib/core.c", "int core_4", "return 0;\nint core_4");
    history.change("amd/images.c", "int loader_4", "return 0;\nint loader_4");
    assert_eq!(history.statuses(), [UPSTREAMED; 3]);
}

#[test]
fn a_few_lines_are_found_in_another_file_that_upstream_had() {
    let history = History::with(&[("a.c", &code("a", 4)), ("b.c", &code("b", 4))]);
    history.commit("helpers", &[("a.c", &(code("a", 4) + &code("helper", 2)))]);
    history.on("upstream").change("b.c", "int b_2", &(code("helper", 2) + "int b_2"));
    assert_eq!(column(&history.report()["commits"], "how"), ["moved"]);
}

#[test]
fn a_formatter_upstream_takes_no_work() {
    let history = History::new();
    history.commit("a variant", &[("src/core.c", &format!("{0}#if HIP\n{0}#endif\n", code("core", 12)))]);
    history.on("upstream").commit("format", &[("src/core.c", &code("core", 12).replace("int c", "  int c"))]);
    assert_eq!(history.statuses(), [FORK_ONLY]);
}

#[test]
fn work_that_the_fork_moved_is_not_undone() {
    let history = History::new();
    history.commit("add", &[("a.c", &code("a", 8)), ("b.c", &code("b", 8))]);
    history.git("mv a.c c.c");
    history.commit("rename", &[]);
    history.commit("move", &[("b.c", ""), ("src/core.c", &(code("core", 12) + &code("b", 8)))]);
    assert_eq!(history.statuses(), [FORK_ONLY; 3]);
    assert_eq!(column(&history.report()["commits"], "fork_only_lines"), ["16", "0", "0"]);
}

#[test]
fn the_same_line_in_another_place_is_other_work() {
    let history = History::new();
    let skip = |test: usize| {
        history.change("src/core.c", &format!("int core_{test}("), &format!("if (rocm)\n  skip();\nint core_{test}("))
    };
    let (first, _, _) = (skip(2), skip(5), skip(8));
    history.revert(&first);
    history.on("upstream");
    skip(8);
    assert_eq!(history.statuses(), [UNDONE, FORK_ONLY, UPSTREAMED, UNDONE]);
}

#[test]
fn shared_boilerplate_and_copies_are_no_evidence() {
    let licence =
        "// Copyright The Authors\n// Licensed under a licence.\n// There is no warranty.\n// See the file.\n\n";
    let includes = "#include <map>\n#include <set>\n#include <list>\n#include <array>\n";
    let history = History::with(&[("core.c", &format!("{includes}{}", code("core", 12)))]);
    history.commit("new", &[("amd.c", &format!("{licence}{includes}{}", code("amd", 3)))]);
    history.commit("copy", &[("core_hip.c", &format!("{includes}{}", code("core", 12).replace("x * 3", "hip(x)")))]);
    history.on("upstream").commit("new", &[("intel.c", &format!("{licence}{includes}{}", code("intel", 3)))]);
    history.commit("copy", &[("core_sycl.c", &format!("{includes}{}", code("core", 12).replace("x * 3", "sycl(x)")))]);
    assert_eq!(history.statuses(), [FORK_ONLY; 2]);
}

#[test]
fn what_upstream_had_before_is_no_evidence() {
    let history = History::new();
    history.commit("own", &[("own.c", &code("own", 3))]);
    history.on("upstream").commit("add", &[("a.c", &code("a", 8))]);
    let removal = history.commit("drop", &[("a.c", "")]);
    history.on("fork").git("merge -q --no-edit upstream");
    history.revert(&removal);
    assert_eq!(history.statuses(), [FORK_ONLY; 2]);
}

#[test]
fn a_deletion_is_work_too() {
    let history = History::with(&[("a.c", &code("a", 12)), ("b.c", &code("b", 12)), ("c.c", &code("c", 12))]);
    let line = |number: usize| format!("int a_{number}(int x) {{ return x * {number}; }}\n");
    for number in [2, 5, 8] {
        history.change("a.c", &line(number), "");
    }
    for file in ["b.c", "c.c"] {
        history.git(&format!("rm -q {file}"));
        history.commit("drop", &[]);
    }
    history.on("upstream").change("a.c", "x * 5", "x - 5");
    history.git("rm -q b.c");
    history.change("a.c", &line(2), "");
    assert_eq!(history.statuses(), [UPSTREAMED, FORK_ONLY, FORK_ONLY, UPSTREAMED, FORK_ONLY]);
}

#[test]
fn deleting_a_file_upstream_takes_no_change_to_it() {
    let history = History::new();
    history.commit("cut down", &[("src/core.c", &code("core", 2))]);
    history.on("upstream").git("rm -q src/core.c");
    history.commit("drop", &[]);
    assert_eq!(history.statuses(), [FORK_ONLY]);
}

#[test]
fn reverts_rewrites_and_work_that_is_brought_back() {
    let history = History::new();
    let cache = history.commit("cache", &[("cache.c", &code("cache", 8))]);
    let revert = history.revert(&cache);
    history.revert(&revert);
    let tweak = history.change("cache.c", "x * 3", "x << 3");
    history.revert(&tweak);
    history.commit("draft", &[("a.c", &code("draft", 8))]);
    history.commit("rewrite", &[("a.c", &code("final", 8))]);
    let commits = &history.report()["commits"];
    assert_eq!(column(commits, "status"), [UNDONE, UNDONE, FORK_ONLY, UNDONE, UNDONE, UNDONE, FORK_ONLY]);
    assert_eq!([&commits[0]["undone_by"], &commits[1]["undoes"]], [&*revert, &*cache]);
    assert_eq!(commits[5]["undone_by"], commits[6]["id"]);
}

#[test]
fn one_commit_can_take_back_several() {
    let history = History::new();
    history.commit("try", &[("a.c", &code("a", 4))]);
    history.change("src/core.c", "x * 3", "x << 3");
    history.change("src/core.c", "int core_7(int x) { return x * 7; }\n", "");
    history.git("rm -q a.c");
    history.commit("give up", &[("src/core.c", &code("core", 12))]);
    assert_eq!(history.statuses(), [UNDONE; 4]);
}

#[test]
fn a_merge_can_drop_work_and_bring_its_own() {
    let history = History::new();
    history.change("src/core.c", "x * 3", "x << 3");
    history.on("upstream").change("src/core.c", "x * 3", "x - 3");
    history.on("fork").git("merge -q --no-commit -X theirs upstream");
    history.commit("merge", &[("glue.c", &code("glue", 2))]);
    let report = history.report();
    assert_eq!(
        (column(&report["commits"], "status"), column(&report["files"], "path")),
        (vec![UNDONE.into()], vec!["glue.c".into()])
    );
}

#[test]
fn lines_survive_a_rename_that_a_merge_brings() {
    let history = History::new();
    history.change("src/core.c", "x * 3", "x << 3");
    history.on("upstream").git("mv src lib");
    history.commit("move", &[]);
    history.on("fork").git("merge -q --no-edit upstream");
    let report = history.report();
    assert_eq!(
        (column(&report["commits"], "status"), column(&report["files"], "path")),
        (vec![FORK_ONLY.into()], vec!["lib/core.c".into()])
    );
}

#[test]
fn the_same_commit_on_two_merged_branches_stands_twice() {
    let history = History::new();
    history.commit("here", &[("a.c", &code("a", 4))]);
    history.git("checkout -q -b topic upstream");
    history.commit("there", &[("a.c", &code("a", 4))]);
    history.on("fork").git("merge -q --no-edit topic");
    assert_eq!(
        (history.statuses(), history.report()["fork_only_lines"].as_u64()),
        (vec![FORK_ONLY.into(); 2], Some(4))
    );
}

#[test]
fn changes_that_no_line_shows_are_judged_by_their_result() {
    let history =
        History::with(&[("a.c", &code("a", 4)), ("b.c", &code("b", 4)), ("run.sh", "run\n"), ("go.sh", "go\n")]);
    let binary = |seed: char| format!("\0\x01\x02\0\x03{seed}\0\x04");
    let script = |steps: &[&str]| {
        steps.iter().for_each(|step| drop(history.git(step)));
        history.git("commit -q -m step");
        history.git("reset -q --hard");
    };
    history.commit("firmware", &[("one.bin", &binary('1'))]);
    history.commit("draft", &[("two.bin", &binary('2'))]);
    history.commit("final", &[("two.bin", &binary('3'))]);
    let steps = ["mv a.c x.c", "mv b.c y.c", "update-index --chmod=+x run.sh", "update-index --chmod=+x go.sh"];
    steps.iter().for_each(|step| script(&[step]));
    history.commit("nothing", &[]);
    history.on("upstream").commit("firmware", &[("blobs/one.bin", &binary('1'))]);
    script(&[steps[0], steps[2]]);
    let wanted = [UPSTREAMED, UNDONE, FORK_ONLY, UPSTREAMED, FORK_ONLY, UPSTREAMED, FORK_ONLY, UNDONE];
    assert_eq!(history.statuses(), wanted);
}

#[test]
fn a_change_of_layout_is_upstream_only_to_the_letter() {
    let history = History::new();
    history.change("src/core.c", "int core_2", "  int core_2");
    history.change("src/core.c", "int core_7", "  int core_7");
    history.on("upstream").commit(
        "indent",
        &[(
            "src/core.c",
            &code("core", 12).replace("int core_2", "  int core_2").replace("int core_7", "\tint core_7"),
        )],
    );
    assert_eq!(
        (history.statuses(), history.report()["fork_only_lines"].as_u64()),
        (vec![UPSTREAMED.into(), FORK_ONLY.into()], Some(0))
    );
}

#[test]
fn the_way_a_file_is_saved_does_not_matter() {
    let history = History::new();
    let text = format!("// température\n{}", code("a", 4));
    let saved: [Vec<u8>; 3] = [
        format!("\u{feff}{}", text.replace('\n', "\r\n")).into_bytes(),
        format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        text.chars().map(|c| c as u8).collect(),
    ];
    for (index, bytes) in saved.iter().enumerate() {
        history.write(&format!("{index} é.c"), bytes);
        history.commit("add", &[]);
    }
    history.on("upstream").commit("take", &[("0 é.c", &text), ("1 é.c", &text), ("2 é.c", &text)]);
    assert_eq!(history.statuses(), [UPSTREAMED; 3]);
}
