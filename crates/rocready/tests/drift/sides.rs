//! Revisions, folders and URLs as sides, and sides with no history in common.

use serde_json::{Value, json};

use crate::history::{History, SIDES, code, column};
use crate::lines::three_months;

#[test]
fn folders_and_urls_give_what_revisions_give() {
    let history = three_months();
    let (elsewhere, url, folder) = (History::empty(), history.url(), history.path("").display().to_string());
    elsewhere.git(&format!("clone -q --bare --single-branch -b upstream {url} trunk.git"));
    let figures = |mut report: Value| {
        ["commits", "folders", "conflicts", "suggestions", "behind"].map(|field| report[field].take())
    };
    let wanted = figures(history.report());
    for sides in [
        format!("--upstream trunk.git --fork {folder}"),
        format!("--upstream {url}#upstream --fork {url}"),
        format!("--upstream {}/trunk.git --fork {url}#fork~0", elsewhere.url()),
        format!("{folder} --upstream trunk.git"),
        format!("{url} {SIDES}"),
    ] {
        assert_eq!(figures(elsewhere.json(&sides)), wanted, "{sides}");
    }
}

#[test]
fn the_repository_is_not_changed_and_its_programs_do_not_run() {
    let history = History::with(&[("a.c", &code("a", 12)), (".gitattributes", "* merge=ours diff=ours filter=ours\n")]);
    history.change("a.c", "x * 3", "x << 3");
    history.on("upstream").change("a.c", "x * 9", "x - 9");
    history.write("dirty.c", "not committed\n");
    history.write("vendor/a.c", code("a", 12));
    let marker = history.path("ran");
    for setting in ["merge.ours.driver", "diff.ours.textconv", "filter.ours.clean", "diff.external"] {
        history.git(&format!("config {setting} >{}", marker.display()));
    }
    let before = history.contents();
    assert_eq!(history.json(&format!("{SIDES} --history"))["suggestions"].as_array().unwrap().len(), 1);
    assert_eq!(history.run("--upstream upstream --fork ./vendor").code, 0);
    assert_eq!(history.contents(), before);
}

#[test]
fn several_forks_stand_side_by_side() {
    let history = History::new();
    history.commit("shared", &[("src/a.c", &code("a", 4))]);
    history.git("checkout -q -b staging upstream");
    history.commit("own", &[("lib/b.c", &code("b", 3))]);
    history.commit("shared, picked", &[("src/a.c", &code("a", 4))]);
    let report = history.json(&format!("{SIDES} --fork staging"));
    assert_eq!([&report["fork_only_lines"], &report["other_forks"][0]["fork_only_lines"]], [4, 7]);
    assert_eq!(column(&report["other_forks"][0]["commits"], "also_in"), ["[]", r#"["fork"]"#]);

    let run = history.run("--upstream upstream --fork fork,staging --max-fork-lines 5");
    let has_row = |words: &str| run.out.lines().any(|line| line.split_whitespace().eq(words.split(' ')));
    assert!(has_row("fork-only lines 4 7") && has_row("lib/ 0 3"), "{}", run.out);
    assert_eq!((run.code, run.err.as_str()), (1, "failed --max-fork-lines 5: staging has 7 fork-only lines\n"));
}

#[test]
fn with_no_common_history_the_trees_are_compared() {
    let upstream = History::with(&[
        ("lib/a.c", &code("a", 8)),
        ("lib/same.c", &code("s", 8)),
        ("lib/new.c", &code("n", 2)),
        ("README", "x\n"),
    ]);
    let patched = code("a", 8).replace("x * 3", "x << 3").replace('\n', "\r\n");
    let fork = History::with(&[
        ("vendor/z/a.c", &patched),
        ("vendor/z/same.c", &code("s", 8)),
        ("vendor/z/own.c", &code("o", 3)),
        ("app.c", &code("app", 9)),
    ]);
    let report = fork.json(&format!("--upstream {} --map vendor/z=lib", upstream.url()));
    let differences = json!([
        {"path": "vendor/z/a.c", "upstream_path": "lib/a.c", "fork_only_lines": 1, "upstream_only_lines": 1},
        {"path": null, "upstream_path": "lib/new.c", "fork_only_lines": 0, "upstream_only_lines": 2},
        {"path": "vendor/z/own.c", "upstream_path": null, "fork_only_lines": 3, "upstream_only_lines": 0},
    ]);
    assert_eq!(report["trees"], json!({"same": 1, "differences": differences}));
    assert_eq!(
        [&report["merge_base"], &report["fork_only_lines"], &report["commits"]],
        [&json!(null), &json!(4), &json!([])]
    );

    // Without a mapping, files are paired by their contents. A plain folder is a side too.
    assert_eq!(fork.json(&format!("--upstream {}", upstream.url()))["fork_only_lines"], 13);
    let folders = fork.json(&format!("--upstream {} --fork vendor/z", upstream.path("lib").display()));
    assert_eq!([&folders["fork_only_lines"], &folders["fork"]["commit"]], [&json!(4), &json!(null)]);
}

#[test]
fn takes_repositories_that_use_sha256() {
    let history = History::empty();
    history.git("init -q -b upstream --object-format=sha256");
    history.commit("start", &[("a.c", &code("a", 3))]);
    history.git("checkout -q -b fork");
    history.commit("own", &[("b.c", &code("b", 3))]);
    assert_eq!(history.statuses(), ["fork-only"]);
    assert!(History::new().error(&format!("--upstream {}", history.url())).contains("SHA-256"));
}
