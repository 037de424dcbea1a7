//! `--advise`, against a server of the test's own.

use std::process::Command;

use serde_json::{Value, json};

use crate::http::Server;
use crate::project::{BLOCKED, Project};

const KEY: &str = "key-for-the-test";

fn completion(text: &str) -> String {
    json!({"choices": [{"message": {"content": text}, "finish_reason": "stop"}]}).to_string()
}

/// Standard output and standard error of a scan that exits 0.
fn advise(project: &Project, server: &Server, more: &str) -> (String, String) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_rocready"));
    command.current_dir(project.path("")).env("ROCREADY_API_KEY", KEY);
    let output =
        command.args(["scan", "--model", "tiny", "--advise", &server.url]).args(more.split(' ')).output().unwrap();
    let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    assert!(output.status.success() && !out.contains(KEY) && !err.contains(KEY), "{err}");
    (out, err)
}

#[test]
fn asks_once_for_each_cause_and_changes_nothing_else() {
    let far_away = format!("import cutlass\n{}PRIVATE = 1\n", "\n".repeat(20));
    let project =
        Project::with(&[("a.py", BLOCKED), ("b.py", BLOCKED), ("c.py", &far_away), ("run.sh", "nvidia-smi\n")]);
    let server = Server::always("200 OK", &completion("Use MIGraphX."));
    let (out, err) = advise(&project, &server, "--format json");
    assert!(err.contains("a.py:1-1") && err.contains("c.py:1-11") && err.contains("ROCREADY_API_KEY"), "{err}");

    let requests: Vec<String> = server.requests.try_iter().collect();
    assert_eq!(requests.len(), 2);
    for request in requests {
        assert!(request.starts_with("POST /v1/chat/completions ") && request.contains(&format!("Bearer {KEY}")));
        assert!(request.contains(r#""model":"tiny""#) && request.contains("import ") && !request.contains("PRIVATE"));
    }
    let mut report: Value = serde_json::from_str(&out).unwrap();
    let findings = report["findings"].as_array_mut().unwrap().iter_mut();
    let advice: Vec<Value> = findings.filter_map(|finding| finding.as_object_mut()?.remove("model_advice")).collect();
    assert_eq!(advice, vec![json!({"model": "tiny", "text": "Use MIGraphX."}); 2]);
    assert_eq!(report, project.report(""));
}

#[test]
fn the_answer_is_marked_and_stays_text() {
    let project = Project::with(&[("a.py", BLOCKED)]);
    let server = Server::always("200 OK", &completion("proposal\n::error::x\n```\n<script>\u{1b}[2J ##[error]"));
    for format in ["text", "markdown", "html"] {
        let (out, _) = advise(&project, &server, &format!("--format {format}"));
        assert!(out.contains("proposal") && out.to_lowercase().contains("unchecked"), "{format}");
        assert!(
            !out.contains('\u{1b}') && !out.lines().any(|line| line.trim_start().starts_with("::error")),
            "{format}"
        );
        assert!(format == "html" || !out.contains("##["), "{format}");
    }
}

#[test]
fn a_failure_keeps_the_built_in_text_and_says_so() {
    let (project, elsewhere) = (Project::with(&[("a.py", BLOCKED)]), Server::always("200 OK", ""));
    let refusal = json!({"error": {"message": format!("bad key {KEY}")}}).to_string();
    for (server, cause) in [
        (Server::start(|_| None), "timed out"),
        (Server::always("429 Slow down", ""), "429"),
        (Server::always("401 No", &refusal), "bad key [key]"),
        (Server::always(&format!("307 Go\r\nLocation: {}", elsewhere.url), ""), "307"),
        (Server::always("200 OK", "<html>"), "not a chat completion"),
        (Server::always("200 OK", &completion(" ")), "not a chat completion"),
        (Server::always("200 OK", &completion(&"x".repeat(2 << 20))), "too long"),
    ] {
        let seconds = if cause == "timed out" { 1 } else { 60 };
        let (out, err) = advise(&project, &server, &format!("--format json --advise-timeout {seconds}"));
        let finding = &serde_json::from_str::<Value>(&out).unwrap()["findings"][0];
        assert!(finding["model_advice"]["error"].as_str().unwrap().contains(cause) && err.contains(cause), "{err}");
        assert_eq!(finding["advice"], project.report("")["findings"][0]["advice"]);
    }
    assert!(elsewhere.requests.try_recv().is_err());
}

#[test]
fn a_server_that_keeps_failing_is_left_alone_and_old_blockers_are_not_sent() {
    let project = Project::committed(&[("a.py", "import tensorrt\nimport cutlass\nimport pycuda\nimport cudnn\n")]);
    let server = Server::always("429 Slow down", "");
    assert!(advise(&project, &server, "--since HEAD").1.contains("nothing is sent"));
    assert!(advise(&project, &server, "--all").1.contains("it was not asked"));
    assert_eq!(server.requests.try_iter().count(), 3);
}

#[test]
fn a_busy_server_is_asked_again_and_reasoning_is_dropped() {
    let parts = json!([{"type": "text", "text": "<think>Musing.</think>Use "}, {"type": "text", "text": "MIGraphX."}]);
    let done = json!({"choices": [{"message": {"content": parts}}]}).to_string();
    for wait in ["0", "Sun, 06 Nov 1994 08:49:37 GMT"] {
        let (done, was_busy) = (done.clone(), std::cell::Cell::new(false));
        let server = Server::start(move |_| match was_busy.replace(true) {
            false => Some((format!("429 Slow down\r\nRetry-After: {wait}"), Vec::new())),
            true => Some(("200 OK".to_owned(), done.clone().into_bytes())),
        });
        let (out, _) = advise(&Project::with(&[("a.py", BLOCKED)]), &server, "--format json");
        assert!(out.contains(r#""text": "Use MIGraphX.""#), "{out}");
    }
}
