//! What version 1 of each format stored still opens. The files in `version-1` are never regenerated.

use serde_json::Value;

use crate::shell::Shell;

fn shell() -> Shell {
    Shell::in_copy_of("crates/rocready/tests/product/version-1")
}

fn json(shell: &Shell, line: &str) -> Value {
    serde_json::from_str(&shell.run(&format!("{line} 2>/dev/null")).1).unwrap_or_else(|_| panic!("no JSON from {line}"))
}

/// The place of every field, with `[]` for each item of a list.
fn fields(value: &Value) -> Vec<String> {
    let below = |step: &str, value| fields(value).into_iter().map(|rest| format!("{step}{rest}")).collect::<Vec<_>>();
    match value {
        Value::Object(object) => object.iter().flat_map(|(name, value)| below(&format!(".{name}"), value)).collect(),
        Value::Array(items) => items.iter().flat_map(|item| below("[]", item)).collect(),
        _ => vec![String::new()],
    }
}

fn assert_keeps_fields(stored: &Value, written: &Value, what: &str) {
    let now = fields(written);
    let lost: Vec<String> = fields(stored).into_iter().filter(|field| !now.contains(field)).collect();
    assert!(lost.is_empty(), "{what} lost {lost:?}");
}

#[test]
fn a_scan_report_is_a_baseline_that_knows_its_findings() {
    let shell = shell();
    shell.must("rocready scan project --baseline scan.json --fail-on mechanical");
    shell.must("echo 'import pycuda' >> project/app.py");
    assert_eq!(shell.run("rocready scan project --baseline scan.json --fail-on mechanical").0, 1);
}

#[test]
fn a_scan_report_opens_whole_in_a_leaderboard() {
    let shell = shell();
    shell.must("rocready leaderboard scan.json -o site");
    assert_eq!(json(&shell, "cat site/projects/project.json"), json(&shell, "cat scan.json"));
}

#[test]
fn a_ranking_opens_with_its_entries() {
    let stored = include_str!("version-1/leaderboard.json");
    let mut written = Vec::new();
    rocready_report::html::leaderboard::Board::read(stored).unwrap().write_json(&mut written).unwrap();
    let [stored, written] = [stored.as_bytes(), &written].map(|text| serde_json::from_slice::<Value>(text).unwrap());
    assert_eq!(written["projects"][0]["name"], "project");
    assert_eq!(written["projects"], stored["projects"]);
}

#[test]
fn a_snapshot_opens_in_doctor_and_in_triage() {
    let shell = shell();
    let report = json(&shell, "rocready doctor --snapshot snapshot.json --format json");
    assert_eq!(report["gpus"], json(&shell, "cat doctor.json")["gpus"]);
    assert_eq!(report["gpus"][0]["pcie_atomics"], false);
    assert!(shell.must("rocready triage run.log --snapshot snapshot.json").contains("PCIe atomics"));
}

#[test]
fn every_report_still_has_each_field_that_it_had() {
    let shell = shell();
    shell.must("bash make-history.sh");
    for line in shell.must("cat commands.txt").lines() {
        let (file, command) = line.split_once(' ').unwrap();
        let (stored, written) = (json(&shell, &format!("cat {file}")), json(&shell, command.trim()));
        assert_eq!(written["schema"], stored["schema"]);
        assert_keeps_fields(&stored, &written, file);
    }
}

#[test]
fn a_trace_still_has_each_field_that_it_had() {
    let shell = shell();
    shell.must(
        "ompcc --offload-arch=gfx90a twice.c -o twice && rocready mock --target gfx90a --trace now.jsonl -- ./twice",
    );
    // Which other events there are, and which signals they wait for, depends on timing.
    let events = |file: &str| {
        let text = shell.must(&format!("cat {file}"));
        let all = text.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
        let is_certain = |event: &Value| {
            event["call"] == "hsa_queue_create"
                || ["dispatch", "copy", "done"].iter().any(|&kind| !event[kind].is_null())
        };
        let without_signals = |mut event: Value| {
            event.get_mut("after").map(Value::take);
            event
        };
        all.filter(is_certain).map(without_signals).collect()
    };
    assert_keeps_fields(&events("trace.jsonl"), &events("now.jsonl"), "the trace");
}
