//! `--since`, `--history` and `--fail-on-increase`.

use std::fs;

use serde_json::json;

use crate::project::{OFF, Project, column, names, suite};

const FILE: &str = "tests/test_a.py";

#[test]
fn only_a_test_that_exists_and_runs_again_is_reenabled() {
    let before = ["test_fixed", "test_dropped", "test_relocated", "test_gated", "test_for_all", "test_listed"];
    let renamed =
        |mark: &str, name: &str| format!("\n{mark}def {name}():\n    total = add(1, 2)\n    assert total == 3\n");
    let project =
        Project::committed(&[(FILE, &(suite(&before.map(|name| (OFF, name))) + &renamed(OFF, "test_old_name")))]);
    let gate = "@pytest.mark.skipif(torch.version.cuda is None, reason='')\n";
    let after = [
        ("", "test_fixed"),
        (gate, "test_gated"),
        ("@pytest.mark.skip\n", "test_for_all"),
        ("", "test_listed"),
        (OFF, "test_new"),
    ];
    project.write(FILE, suite(&after) + &renamed("", "test_new_name"));
    project.write("tests/test_b.py", suite(&[(OFF, "test_relocated")]));
    project.write("ci/rocm.sh", "pytest --deselect tests/test_a.py::test_listed\n");

    let report = project.report("--since HEAD");
    let changes = &report["changes"];
    assert_eq!(names(&changes["reenabled"]), ["test_fixed", "test_new_name"]);
    assert_eq!(names(&changes["moved"]), ["test_for_all", "test_gated", "test_listed", "test_relocated"]);
    assert_eq!((names(&changes["added"]), names(&changes["deleted"])), (vec!["test_new"], vec!["test_dropped"]));
    assert_eq!(report["net_reenables"], 1);
}

#[test]
fn naming_rocm_in_a_skip_that_was_there_adds_nothing() {
    let gate = "@pytest.mark.skipif(torch.version.cuda is None, reason='')\n";
    let project = Project::committed(&[(FILE, &suite(&[(gate, "test_a"), ("@pytest.mark.skip\n", "test_b")]))]);
    project.write(FILE, suite(&[(OFF, "test_a"), (OFF, "test_b")]));
    assert_eq!(names(&project.report("--since HEAD")["changes"]["moved"]), ["test_a", "test_b"]);
    assert_eq!(project.run("--fail-on-increase").code, 0);
}

#[test]
fn the_ratchet_cannot_be_paid_by_deleting_or_by_a_new_waiver() {
    let project = Project::committed(&[(FILE, &suite(&[(OFF, "test_a"), ("", "test_b")]))]);
    assert_eq!(project.run("--fail-on-increase").code, 0);
    project.write(FILE, suite(&[("", "test_a"), (OFF, "test_b")]));
    assert_eq!(project.run("--since main --fail-on-increase").code, 0);

    project.write(FILE, suite(&[(OFF, "test_b")]));
    project.write("rocready.toml", "[[skips.waivers]]\ntests = 'test_b'\nreason = 'mine'\n");
    let run = project.run("--since main --fail-on-increase");
    assert!(run.code == 1 && run.err.contains("1 turned off, 0 re-enabled"), "{}", run.err);
    assert!(run.out.contains("skip at test_a.py:3"), "{}", run.out);
}

#[test]
fn a_skip_that_grows_from_some_cases_to_all_is_an_increase() {
    let test = |condition: &str| {
        format!("import pytest, torch\ndef test_a(size):\n    if {condition}:\n        pytest.skip()\n")
    };
    let project = Project::committed(&[(FILE, &test("torch.version.hip and size > 9"))]);
    project.write(FILE, test("torch.version.hip"));
    assert_eq!(names(&project.report("--since HEAD")["changes"]["widened"]), ["test_a"]);
    assert_eq!(project.run("--fail-on-increase").code, 1);
}

#[test]
fn the_ratchet_passes_no_change_that_it_could_not_read() {
    let (binary, broken) = ("\0\0\0\x01", "import torch\nif torch.version.hip (:\n");
    let project = Project::committed(&[
        (FILE, &suite(&[("", "test_a")])),
        ("tests/test_binary.py", binary),
        ("tests/test_broken.py", broken),
    ]);
    assert_eq!(project.run("--fail-on-increase").code, 0);
    for text in [binary, broken] {
        project.write(FILE, text);
        let run = project.run("--fail-on-increase");
        assert!(run.code == 2 && run.err.contains("cannot tell") && run.err.contains(FILE), "{}", run.err);
    }
    project.git("checkout -q .");
    project.write("tests/test_binary.py", suite(&[(OFF, "test_b")]));
    assert_eq!(project.run("--fail-on-increase").code, 1);
}

/// Two tests go off in January and one more in March, through a helper outside the tests that is mended in May.
fn months() -> Project {
    let helper = |result: &str| format!("import torch\ndef is_shaky():\n    return {result}\n");
    let project = Project::committed(&[
        (FILE, &suite(&[(OFF, "test_a"), (OFF, "test_b")])),
        ("lib/__init__.py", ""),
        ("lib/gpu.py", &helper("torch.version.hip is not None")),
    ]);
    let shaky = suite(&[("@pytest.mark.skipif(is_shaky(), reason='')\n", "test_c")]);
    project.write("tests/test_c.py", format!("from lib.gpu import is_shaky\n{shaky}"));
    project.commit("2025-03-02");
    project.git("mv tests/test_a.py tests/test_moved.py");
    project.write("tests/test_moved.py", suite(&[(OFF, "test_a"), ("", "test_b")]));
    project.commit("2025-04-20");
    project.write("lib/gpu.py", helper("torch.version.hip and torch.version.hip < '6'"));
    project.commit("2025-05-31");
    project
}

#[test]
fn the_history_has_each_period_with_its_changes_and_gives_ages() {
    let project = months();
    let report = project.report("--history");
    let history = &report["history"];
    assert_eq!(column(history, "period"), json!(["2025-01", "2025-02", "2025-03", "2025-04", "2025-05"]));
    assert_eq!((column(history, "debt"), column(history, "tests")), (json!([2, 2, 3, 2, 1]), json!([2, 2, 3, 3, 3])));
    assert_eq!(column(history, "net_reenables"), json!([-2, 0, -1, 1, 1]));
    assert_eq!(column(&report["sites"], "age"), json!([null, {"since": "2025-01-31", "days": 120, "at_least": false}]));

    assert_eq!(column(&project.report("--history --by quarter")["history"], "debt"), json!([3, 1]));
    let recent = project.report("--history --by commit --from 2025-04");
    assert_eq!(column(&recent["history"], "net_reenables"), json!([1, 1]));
    assert_eq!(recent["sites"][1]["age"]["at_least"], true);
    assert_eq!(
        column(&project.report("tests --history --exclude test_c.py")["history"], "debt"),
        json!([2, 2, 2, 1, 1])
    );

    assert!(project.run("--history").out.contains('█'));
    assert_eq!(project.run("--history --format html").out.matches("<figure").count(), 3);
    assert!(project.run("--history --format csv").out.lines().nth(3).unwrap().starts_with("2025-03,2025-03-31,"));
}

#[test]
fn a_shallow_clone_and_missing_objects_give_a_partial_answer() {
    let project = months();
    project.git(&format!("clone -q --depth 2 file://{} shallow", project.path("").display()));
    let report = project.report("shallow --history");
    assert_eq!(column(&report["history"], "net_reenables"), json!([null, 1]));
    assert!(report["partial"][0].as_str().unwrap().contains("--unshallow"));

    fs::remove_dir_all(project.path("shallow")).unwrap();
    let blob = project.git("rev-parse HEAD~1:lib/gpu.py");
    fs::remove_file(project.path(&format!(".git/objects/{}/{}", &blob[..2], &blob[2..]))).unwrap();
    for options in ["--history", "--since HEAD~1"] {
        let run = project.run(options);
        assert!(run.code == 0 && run.out.contains("Partial:"), "{options}: {}{}", run.out, run.err);
    }
    assert_eq!(project.run("--since HEAD~1 --fail-on-increase").code, 2);
}

#[test]
fn only_the_history_options_need_a_repository() {
    let project = Project::with(&[(FILE, &suite(&[(OFF, "test_a")]))]);
    assert_eq!(project.report("")["counts"]["debt"], 1);
    for options in ["--history", "--since main", "--fail-on-increase"] {
        let run = project.run(options);
        assert!(run.code == 2 && run.err.contains("needs a git repository"), "{}", run.err);
    }
}
