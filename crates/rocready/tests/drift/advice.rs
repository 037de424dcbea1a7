//! Conflicts, tests, and what to send first.

use serde_json::json;

use crate::history::{History, code, column};

#[test]
fn names_the_files_that_a_merge_would_stop_in() {
    let history = History::with(&[("both.c", &code("a", 12)), ("apart.c", &code("b", 12)), ("gone.c", &code("c", 12))]);
    for file in ["both.c", "apart.c", "gone.c"] {
        history.change(file, "x * 3", "x << 3");
    }
    history.commit("a file", &[("clash", "a file\n")]);
    history.on("upstream").change("both.c", "x * 3", "x - 3");
    history.git("rm -q gone.c");
    history.change("apart.c", "x * 9", "x - 9");
    history.commit("a folder", &[("clash/a.c", "a folder\n")]);
    let report = history.report();
    assert_eq!(
        [&report["conflicts"], &report["conflicts_estimated"]],
        [&json!(["both.c", "clash", "gone.c"]), &json!(false)]
    );
}

#[test]
fn suggests_small_commits_that_stand_alone_and_apply() {
    let history = History::new();
    history.commit("large", &[("src/large.c", &code("large", 300))]);
    history.commit("calls the large one", &[("src/user.c", "int use(int x) { return large_7(x); }\n")]);
    history.change("src/large.c", "x * 3", "x << 3");
    history.change("src/core.c", "x * 5", "x << 5");
    let notes = history.commit("notes", &[("NOTES.md", "Some words.\n")]);
    let fix = history.change("src/core.c", "x * 9", "x << 9");
    let tested = history.commit("tested", &[("src/pool.c", &code("pool", 9)), ("tests/a.c", "assert(pool_1(1));\n")]);
    history.commit("taken", &[("src/taken.c", &code("taken", 2))]);
    history.on("upstream").change("src/core.c", "x * 5", "x - 5");
    history.commit("taken", &[("src/taken.c", &code("taken", 2))]);
    assert_eq!(column(&history.report()["suggestions"], "id"), [tested, fix, notes]);
}

#[test]
fn names_fork_only_code_with_no_test() {
    let history = History::with(&[("tests/test_old.py", "def test_old():\n    assert old()\n")]);
    history.commit("with a test", &[("src/a.c", &code("a", 3)), ("tests/check.c", "assert(a_1(1));\n")]);
    history.commit("tested later", &[("src/queue.c", &code("queue", 3)), ("README.md", "Queues.\n")]);
    history.commit("the test", &[("tests/test_queue.c", "assert(queue_1(1));\n")]);
    history.commit(
        "only a skip",
        &[("src/b.c", &code("b", 3)), ("tests/test_old.py", "@skipIfRocm\ndef test_old():\n    assert old()\n")],
    );
    assert_eq!(history.report()["untested"], json!(["src/b.c"]));
}

#[test]
fn names_the_tests_that_only_the_fork_has_lost() {
    let suite = |tests: &[&str]| {
        let test = |name: &&str| match name.strip_prefix('-') {
            Some(name) => format!(
                "\n@pytest.mark.skipif(torch.version.hip is not None, reason='x')\ndef test_{name}():\n    assert {name}()\n"
            ),
            None => format!("\ndef test_{name}():\n    assert {name}()\n"),
        };
        "import pytest\nimport torch\n".to_owned() + &tests.iter().map(test).collect::<String>()
    };
    let history = History::with(&[(
        "tests/test_a.py",
        &suite(&["kept", "off", "gone", "moved", "-was_off", "both_off", "both_gone", "old"]),
    )]);
    let ours = suite(&["kept", "-off", "-was_off", "-both_off", "old"]).replace("test_old", "test_renamed");
    history.commit("work", &[("tests/test_a.py", &ours), ("tests/test_b.py", &suite(&["moved"]))]);
    history.on("upstream").commit(
        "work",
        &[("tests/test_a.py", &suite(&["kept", "off", "gone", "moved", "-was_off", "-both_off", "old", "new"]))],
    );
    let lost = json!({"deleted": ["tests/test_a.py::test_gone"], "turned_off": ["tests/test_a.py::test_off"]});
    assert_eq!(history.report()["tests"], lost);
}

#[test]
fn a_skip_for_all_in_rocms_name_is_a_lost_test_and_no_suggestion() {
    let history = History::with(&[("tests/test_a.py", "class A:\n  def test_a(self):\n    assert a()\n")]);
    history.change("tests/test_a.py", "    assert", "    self.skipTest('ROCm: for now')\n    assert");
    let report = history.report();
    assert_eq!(report["tests"]["turned_off"], json!(["tests/test_a.py::A::test_a"]));
    assert_eq!(report["suggestions"], json!([]));
}

#[test]
fn says_why_each_other_commit_is_held_back() {
    let image = |owner| format!("FROM debian\nRUN git clone https://example.org/{owner}/widget.git\n");
    let (ours, theirs) = (image("vendor"), image("upstream"));
    let history =
        History::with(&[("Dockerfile", &theirs), ("requirements.txt", "numpy==1.26\n"), ("a.c", &code("a", 9))]);
    history.commit("use the fork", &[("Dockerfile", &ours)]);
    history.commit("bump", &[("requirements.txt", "numpy==2.1\n")]);
    history.commit("large", &[("large.c", &code("large", 300))]);
    history.change("a.c", "x * 5", "x << 5");
    history.on("upstream").change("a.c", "x * 5", "x - 5");
    let report = history.report();
    assert_eq!(report["suggestions"], json!([]));
    assert_eq!(column(&report["held_back"], "reason"), ["redirects", "pins", "large", "conflicts"]);
}

#[test]
fn one_equal_line_in_another_function_is_no_evidence() {
    let function = |name: &str, kind: &str| {
        format!("void {name}() {{\n  load_{name}();\n  Sum<{kind}> sum;\n  store_{name}();\n}}\n")
    };
    let history = History::with(&[("k.cu", &function("gemv", "float"))]);
    history.commit("ours", &[("k.cu", &function("gemv", "float, 32"))]);
    history.on("upstream").commit("theirs", &[("k.cu", &(function("gemv", "float") + &function("pack", "float, 32")))]);
    assert_eq!(history.report()["commits"][0]["status"], "fork-only");
}
