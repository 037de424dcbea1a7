//! `--disabled` and `--junit`.

use serde_json::json;

use crate::project::{OFF, Project, column, names, suite};

const LISTED: &str = r#"{
  "test_sum_cuda (__main__.TestOpsCUDA)": ["17", "https://example.com/issues/17", ["rocm"]],
  "test_mul_cuda_float16 (__main__.TestOpsCUDA)": ["https://example.com/issues/18", ["ROCm", "slow"]],
  "test_div (__main__.TestOps)": ["19", "https://example.com/issues/19", ["linux", "rocm"]],
  "test_gone (__main__.TestOps)": ["20", "https://example.com/issues/20", ["rocm"]]
}"#;

fn operations(mark: &str) -> String {
    let rest = "    def test_mul(self): ...\n    def test_div(self): ...\n";
    format!("from harness import skipIfRocm\nclass TestOps:\n    {mark}\n    def test_sum(self): ...\n{rest}")
}

#[test]
fn disabled_tests_join_the_ledger() {
    let project = Project::with(&[("test/test_ops.py", &operations("")), ("disabled.json", LISTED)]);
    let report = project.report("--disabled disabled.json");
    assert_eq!(column(&report["sites"], "line"), json!([2, 3, 5]));
    assert_eq!(column(&report["sites"], "tags"), json!([[], ["partial"], ["stale"]]));
    assert_eq!(report["sites"][0]["issues"], json!(["https://example.com/issues/17"]));
    assert_eq!(report["counts"]["debt"], 2);

    for bad in ["[]", "{\"a\": 1}", "{"] {
        project.write("bad.json", bad);
        let run = project.run("--disabled bad.json");
        assert!(run.code == 2 && run.err.contains("cannot read bad.json"), "{}", run.err);
    }
}

#[test]
fn an_entry_that_becomes_a_decorator_has_moved() {
    let project = Project::committed(&[("test/test_ops.py", &operations(""))]);
    project.write("test/test_ops.py", operations("@skipIfRocm"));
    project.write("before.json", LISTED);
    project.write("now.json", "{}");
    let changes = &project.report("--since HEAD --disabled now.json --disabled-before before.json")["changes"];
    assert_eq!((names(&changes["moved"]), names(&changes["reenabled"])), (vec!["test_sum"], vec!["test_mul"]));
    assert_eq!(changes["added"], json!([]));
}

fn junit(cases: &[(&str, &str)]) -> String {
    let case = |(name, inner): &(&str, &str)| {
        format!(r#"<testcase classname="tests.test_a" name="{name}">{inner}</testcase>"#)
    };
    format!("<testsuite>{}</testsuite>", cases.iter().map(case).collect::<String>())
}

#[test]
fn a_run_shows_whether_reenabled_tests_pass_and_what_else_is_lost() {
    let tests = ["test_good", "test_bad", "test_absent", "test_off"];
    let project = Project::committed(&[("tests/test_a.py", &suite(&tests.map(|name| (OFF, name))))]);
    let now = [("", "test_good"), ("", "test_bad"), ("", "test_absent"), (OFF, "test_off"), ("", "test_hidden")];
    project.write("tests/test_a.py", suite(&now));
    let cases = ["test_good", "test_bad[1]", "test_bad[2]", "test_absent", "test_off", "test_hidden"];
    project.write("cuda.xml", junit(&cases.map(|name| (name, ""))));
    project.write(
        "rocm/1.xml",
        junit(&[("test_good", ""), ("test_bad[1]", ""), ("test_bad[2]", "<failure message='nan'/>")]),
    );
    project.write("rocm/2.xml", junit(&[("test_off", "<skipped/>"), ("test_hidden", "<skipped/>")]));

    let runs = &project.report("--since HEAD --junit rocm --junit-reference cuda.xml")["junit"];
    assert_eq!(names(&column(&runs["reenabled"], "test")), ["test_absent", "test_bad", "test_good"]);
    assert_eq!(column(&runs["reenabled"], "result"), json!(["not-run", "failed", "passed"]));
    assert_eq!(names(&column(&runs["gaps"], "test")), ["test_absent", "test_bad", "test_hidden", "test_off"]);
    assert_eq!(column(&runs["gaps"], "explained"), json!([false, false, false, true]));
    assert!(project.run("--junit tests/test_a.py").err.contains("cannot read tests/test_a.py"));
}
