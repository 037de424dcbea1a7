//! Shallow clones and missing objects.

use crate::history::{History, SIDES, code, column};

fn diverged() -> History {
    let history = History::new();
    history.commit("taken", &[("a.c", &code("a", 4))]);
    history.commit("draft", &[("b/b.c", &code("b", 4))]);
    history.commit("own", &[("c.c", &code("c", 4))]);
    history.change("src/core.c", "x * 3", "x << 3");
    history.on("upstream").commit("take", &[("a.c", &code("a", 4))]);
    history.change("src/core.c", "x * 3", "x - 3");
    history
}

fn clone(history: &History, option: &str) -> History {
    history.git("config uploadpack.allowFilter true");
    let clone = History::empty();
    clone.git(&format!("clone -q --bare --no-single-branch {option} {} .", history.url()));
    clone
}

fn lose(history: &History, object: &str) {
    let id = history.git(&format!("rev-parse {object}"));
    std::fs::remove_file(history.path(&format!(".git/objects/{}/{}", &id[..2], &id[2..]))).unwrap();
}

#[test]
fn a_shallow_clone_compares_the_files_and_says_how_to_get_more() {
    let history = diverged();
    let clone = clone(&history, "--depth=1");
    let run = clone.run(&format!("{SIDES} --format json"));
    assert!(run.code == 0 && run.err.contains("git fetch --unshallow"), "{}", run.err);
    let report = clone.report();
    assert!(report["complete"] == false && report["fork_only_lines"] == 9, "{report}");
    assert!(clone.error("--upstream upstream~1").contains("this shallow clone has no revision"));

    // The other side's repository may hold what the clone lacks.
    let whole = clone.json(&format!("--fork fork --upstream {}#upstream", history.url()));
    assert_eq!(whole["commits"], history.report()["commits"]);
}

#[test]
fn a_missing_blob_costs_only_its_own_commit() {
    let history = diverged();
    lose(&history, "fork:b/b.c");
    let report = history.report();
    assert_eq!(column(&report["commits"], "status"), ["upstreamed", "unknown", "fork-only", "fork-only"]);
    assert_eq!(column(&report["commits"], "confidence"), ["certain", "likely", "certain", "certain"]);
    assert!(report["missing_files"][0] == "b/b.c" && report["fork_only_lines"] == 5, "{report}");
    let run = history.run(&format!("{SIDES} --max-fork-lines 100"));
    assert!(run.code == 1 && run.err.contains("could not be counted") && run.out.contains("At least 5"), "{}", run.err);
    assert_eq!(history.run(&format!("{SIDES} --max-fork-lines 100 --exclude b")).code, 0);
}

#[test]
fn a_missing_folder_costs_the_commits_around_it() {
    let history = diverged();
    lose(&history, "fork~2^{tree}");
    let report = history.report();
    assert_eq!(column(&report["commits"], "status"), ["upstreamed", "unknown", "unknown", "fork-only"]);
    assert!(report["problems"][0]["message"].as_str().unwrap().contains("lacks folders"), "{report}");
}

#[test]
fn a_partial_clone_fetches_nothing_and_answers_in_part() {
    let history = diverged();
    let blobless = clone(&history, "--filter=blob:none");
    let before = blobless.contents();
    let report = blobless.report();
    assert_eq!(column(&report["commits"], "status"), ["upstreamed", "unknown", "unknown", "unknown"]);
    assert!(report["conflicts"][0] == "src/core.c" && report["conflicts_estimated"] == true, "{report}");
    assert_eq!(blobless.contents(), before);

    let report = clone(&history, "--filter=tree:0").report();
    assert_eq!([&report["ahead"], &report["behind"], &report["counts"]["unknown"]], [4, 2, 4]);
}

#[test]
fn a_missing_commit_is_an_error_that_names_the_way_out() {
    let history = diverged();
    lose(&history, "fork~2");
    assert!(history.error(SIDES).contains("git fsck"));
}

#[test]
fn a_file_that_cannot_be_compared_fails_the_gate() {
    let large = format!("// {}\n", "x".repeat(1020)).repeat(33 << 10);
    let gate = |history: &History, more: &str| history.run(&format!("{SIDES} --max-fork-lines 100 {more}"));
    let history = History::new();
    history.commit("binary", &[("blob.c", "\0\0\0\x01")]);
    assert_eq!(gate(&history, "").code, 0);

    history.commit("large", &[("big.c", &large)]);
    let run = gate(&history, "");
    assert!(run.code == 1 && run.err.contains("big.c are not counted") && run.err.contains("32 MiB"), "{}", run.err);
    assert_eq!(gate(&history, "--exclude big.c").code, 0);
    let plain = tempfile::tempdir().unwrap();
    std::fs::write(plain.path().join("a.c"), "int a;\n").unwrap();
    assert_eq!(history.run(&format!("--upstream {} --fork fork --max-fork-lines 100", plain.path().display())).code, 1);

    // No patch shows the lines of a file that was too large or binary before.
    history.commit("text", &[("big.c", &code("big", 200)), ("blob.c", &code("blob", 200))]);
    assert_eq!(["big.c", "blob.c"].map(|file| gate(&history, &format!("--exclude {file}")).code), [1, 1]);
    history.git("rm -q big.c blob.c");
    history.commit("gone", &[]);
    assert_eq!(gate(&history, "").code, 0);
}
