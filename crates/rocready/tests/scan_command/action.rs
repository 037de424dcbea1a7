//! The GitHub Action's script, with what a runner would give it.

use std::fs;
use std::process::Command;

use crate::project::{BLOCKED, Project};

/// The exit code, the log and the runner's folder.
fn run_action(project: &Project, variables: &[(&str, &str)]) -> (i32, String, Project) {
    run_step("scan", project, variables)
}

fn run_step(step: &str, project: &Project, variables: &[(&str, &str)]) -> (i32, String, Project) {
    let runner = Project::with(&[]);
    let mut command = Command::new(concat!(env!("CARGO_MANIFEST_DIR"), "/../../scripts/action"));
    let empty = ["INPUT_TARGET", "INPUT_BASELINE", "INPUT_SARIF", "INPUT_ARGUMENTS", "EVENT_BASE", "PULL_REQUEST_HEAD"];
    command.arg(step).current_dir(project.path("")).envs(empty.map(|name| (name, "")));
    command.envs([("INPUT_PATH", "."), ("INPUT_FAIL_ON", "risk"), ("INPUT_SINCE", "auto")]);
    command.env("INPUT_PROGRAM", env!("CARGO_BIN_EXE_rocready")).envs(variables.iter().copied());
    let files = [("RUNNER_TEMP", ""), ("GITHUB_OUTPUT", "output"), ("GITHUB_STEP_SUMMARY", "summary")];
    let output = command.envs(files.map(|(name, file)| (name, runner.path(file)))).output().unwrap();
    (output.status.code().unwrap(), String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into(), runner)
}

#[test]
fn a_pull_request_in_a_shallow_checkout_fails_on_its_own_faults_only() {
    let forge = Project::committed(&[("old.py", BLOCKED)]);
    let stale_base = forge.git("rev-parse HEAD");
    forge.git("checkout -q -b topic");
    forge.write("new.py", "import cutlass\n");
    let head = forge.commit();
    forge.git("checkout -q main");
    forge.write("landed.py", "import pycuda\n");
    forge.commit();
    forge.git("merge -q --no-edit topic");
    let checkout = Project::with(&[]);
    checkout.git(&format!("clone -q --depth 1 {} .", forge.url()));

    let event = [("EVENT_BASE", stale_base.as_str()), ("PULL_REQUEST_HEAD", &head), ("INPUT_SARIF", "a b.sarif")];
    let (code, log, runner) = run_action(&checkout, &event);
    assert!(code == 1 && log.contains("::error file=new.py") && log.matches("::error").count() == 1, "{log}");
    assert!(fs::read_to_string(runner.path("summary")).unwrap().contains("1 new finding"));
    let score = format!("score={}\n", checkout.report("")["score"]);
    assert!(
        fs::read_to_string(runner.path("output")).unwrap().starts_with(&score) && checkout.path("a b.sarif").exists()
    );
}

#[test]
fn a_push_is_compared_with_what_it_replaced_and_other_events_with_nothing() {
    let project = Project::committed(&[("old.py", BLOCKED), ("plain.py", "import os\n")]);
    let before = project.git("rev-parse HEAD");
    project.commit();
    for (base, expected) in [(before.as_str(), 0), (&"0".repeat(40), 0), ("", 1)] {
        let (code, log, _) = run_action(&project, &[("EVENT_BASE", base)]);
        assert_eq!(code, expected, "{log}");
    }
    assert_eq!(run_action(&project, &[("INPUT_ARGUMENTS", "--exclude\nold.py\n")]).0, 0);
}

#[test]
fn inputs_stay_text() {
    let project = Project::committed(&[]);
    for input in ["INPUT_PATH", "INPUT_TARGET", "INPUT_SINCE", "INPUT_BASELINE", "INPUT_ARGUMENTS"] {
        assert_eq!(run_action(&project, &[(input, "$(touch ran); touch ran")]).0, 2, "{input}");
    }
    assert!(!project.path("ran").exists());
}

#[test]
fn a_change_that_skips_a_test_fails_at_its_own_line() {
    let helper = "import pytest, torch\ndef need_nvidia():\n    if torch.version.hip:\n        pytest.skip()\n";
    let project = Project::committed(&[("test_a.py", &format!("{helper}def test_sum():\n    assert add()\n"))]);
    let before = project.git("rev-parse HEAD");
    assert_eq!(run_step("skips", &project, &[("EVENT_BASE", &before)]).0, 0);
    project.write("test_a.py", format!("{helper}def test_sum():\n    need_nvidia()\n    assert add()\n"));
    project.commit();
    let (code, log, _) = run_step("skips", &project, &[("EVENT_BASE", &before)]);
    assert!(code == 1 && log.contains("test_a.py:6 turns off test_a.py::test_sum"), "{log}");
    assert_eq!(run_step("skips", &project, &[]).0, 0);
}
