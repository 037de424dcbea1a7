use serde_json::json;

use crate::{Folder, NO_FUNCTION};

#[test]
fn a_piped_log_gives_causes_with_their_lines() {
    let log = format!("start\n2026-03-02T10:00:00.1Z \x1b[31m{NO_FUNCTION}");
    let folder = Folder::with(&[]);
    let report = folder.pipe(&log, "triage --format json").json();
    assert_eq!(report, folder.pipe(&log, "triage - --format JSON").json());
    assert_eq!((&report["schema"], &report["status"]), (&json!("rocready.triage/1"), &json!("failed")));
    let cause = &report["causes"][0];
    let line =
        json!({"path": "standard input", "line": 2, "text": format!("2026-03-02T10:00:00.1Z {}", NO_FUNCTION.trim())});
    assert_eq!((&cause["id"], &cause["evidence"]), (&json!("arch-not-in-binary"), &json!([line])));
    assert!(cause["fix"].as_str().unwrap().contains("--offload-arch") && cause["next_check"].is_string());
}

#[test]
fn the_logs_of_one_run_are_weighed_together() {
    let folder = Folder::with(&[
        ("app.log", b"HW Exception by GPU node-1 reason :GPU Hang\n"),
        ("dmesg.log", b"amdgpu: MES failed to respond to msg=REMOVE_QUEUE\n"),
    ]);
    let out = folder.run("triage app.log dmesg.log").out;
    assert!(out.contains("Likely cause. A bug in the GPU's firmware") && out.contains("dmesg.log:1: amdgpu"), "{out}");
    assert!(folder.run("triage app.log").out.contains("Possible cause."));
}

#[test]
fn a_table_gives_explanations_and_next_runs() {
    let table = include_str!("../../../../examples/rocfft-ci/runs.csv");
    let report = Folder::with(&[]).pipe(table, "triage --runs - --format json").json();
    assert_eq!(report["explanations"][0]["when"], json!({"worker": ["qemu"], "hip": ["5.7.1"]}));
    assert_eq!(report["explanations"][0]["misfits"], 0);
    assert_eq!(report["next_runs"], json!([{"gpu": "gfx900", "worker": "podman", "hip": "5.7.1"}]));
}

#[test]
fn text_from_logs_and_tables_stays_text() {
    let hostile = "\x1b]0;title\x07 ##[error] \u{202e}";
    let folder = Folder::with(&[]);
    let log = folder.pipe(&format!("{hostile} {NO_FUNCTION}FAILED a.py::test[{hostile}]\n"), "triage --all");
    let table = folder.pipe(&format!("{hostile},result\n::a{hostile},fail\nb,pass\n"), "triage --runs -");
    for run in [log, table] {
        assert!(run.out.contains("title"), "{}", run.out);
        assert!(!run.out.contains(['\x1b', '\x07', '\u{202e}']) && !run.out.contains("##["), "{}", run.out);
    }
}

#[test]
fn the_list_names_every_cause() {
    let out = Folder::with(&[]).run("triage --list").out;
    assert!(rocready_triage::catalog::causes().iter().all(|cause| out.contains(&cause.id)));
}
