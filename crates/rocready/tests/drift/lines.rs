//! Surviving lines: by folder, by month, and against `git blame`.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::json;

use crate::history::{History, SIDES, code, column};

/// The fork writes in January and March, and upstream takes some of it in February.
pub fn three_months() -> History {
    let history = History::new();
    history.commit("january", &[("src/amd/hip/a.c", &code("a", 10)), ("src/amd/b.c", &(code("b", 4) + "\n\n"))]);
    history.day.set("2024-02-10");
    history.on("upstream").commit("february", &[("src/amd/hip/a.c", &code("a", 10))]);
    history.day.set("2024-03-10");
    history.on("fork").commit("march", &[("src/amd/c.c", &code("c", 5)), ("top.c", &code("top", 1))]);
    history
}

#[test]
fn sums_lines_up_by_folder_with_their_age() {
    let history = three_months();
    let folders = json!([
        {"path": "src/amd", "fork_only_lines": 9, "upstreamed_lines": 10, "files": 2, "median_age_days": 0, "oldest_age_days": 60},
        {"path": ".", "fork_only_lines": 1, "upstreamed_lines": 0, "files": 1, "median_age_days": 0, "oldest_age_days": 0},
    ]);
    assert_eq!(history.report()["folders"], folders);
    assert_eq!(column(&history.json(&format!("{SIDES} --folder-depth 1"))["folders"], "path"), ["src", "."]);
}

#[test]
fn each_month_is_what_as_of_gives_for_its_last_day() {
    let history = three_months();
    let months = history.json(&format!("{SIDES} --history"))["history"].take();
    assert_eq!(column(&months, "month"), ["2024-01", "2024-02", "2024-03"]);
    assert_eq!(column(&months, "fork_only_lines"), ["14", "4", "10"]);
    for month in months.as_array().unwrap() {
        let then = history.json(&format!("{SIDES} --as-of {}", month["date"].as_str().unwrap()));
        for field in ["ahead", "behind", "fork_only_lines"] {
            assert_eq!(then[field], month[field], "{field} in {month}");
        }
    }
}

#[test]
fn the_history_follows_the_fork_through_a_merge_made_from_upstreams_side() {
    let history = three_months();
    history.day.set("2024-04-10");
    history.git("checkout -q -b merged upstream");
    history.git("merge -q --no-edit fork");
    let months = history.json("--upstream upstream --fork merged --history")["history"].take();
    assert_eq!(column(&months, "fork_only_lines"), ["14", "4", "10", "10"]);
}

#[test]
fn a_fork_with_no_commit_of_its_own_has_no_drift() {
    let history = History::new();
    history.on("upstream").commit("more", &[("a.c", &code("a", 3))]);
    let report = history.json(&format!("{SIDES} --history"));
    assert_eq!([&report["ahead"], &report["behind"], &report["fork_only_lines"]], [0, 1, 0]);
    assert_eq!(history.run("--upstream fork --fork fork --history --max-fork-lines 0").code, 0);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 12, ..ProptestConfig::default() })]

    /// Every line is new, and every other commit is made on a branch and merged.
    #[test]
    fn each_commit_has_the_lines_that_git_blames_on_it(steps in prop::collection::vec((0..20_usize, 0..5_usize, 1..4_usize), 1..7)) {
        let history = History::new();
        let mut lines: Vec<String> = code("core", 12).split_inclusive('\n').map(str::to_owned).collect();
        for (step, (at, removed, added)) in steps.into_iter().enumerate() {
            let at = at.min(lines.len());
            let new = code(&format!("step{step}"), added);
            lines.splice(at..lines.len().min(at + removed), new.split_inclusive('\n').map(str::to_owned));
            history.git(if step % 2 == 1 { "checkout -q -B topic" } else { "checkout -q fork" });
            history.commit("step", &[("src/core.c", &lines.concat())]);
            if step % 2 == 1 {
                history.on("fork").git("merge -q --no-ff --no-edit topic");
            }
        }
        let blame = history.git("blame -l -s fork -- src/core.c");
        for commit in history.report()["commits"].as_array().unwrap() {
            let blamed = blame.matches(commit["id"].as_str().unwrap()).count();
            prop_assert_eq!(&commit["fork_only_lines"], blamed);
            prop_assert!(blamed == 0 || commit["status"] == "fork-only");
        }
    }
}
