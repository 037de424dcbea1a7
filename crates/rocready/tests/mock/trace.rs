//! `--trace`.

use serde_json::Value;

use crate::programs::{from_the_manual, hip, hsa, openmp};
use crate::run::{finish, mock, run, shell, traced};

fn with<'a>(events: &'a [Value], key: &'a str) -> impl Iterator<Item = &'a Value> {
    events.iter().filter(move |event| event.get(key).is_some())
}

#[test]
fn the_manuals_test_of_the_openmp_plugin_passes() {
    let folder = tempfile::tempdir().unwrap();
    finish(mock("--target gfx90a --require-kernel --trace trace.jsonl", openmp(), "").current_dir(&folder))
        .ends(0, &[]);
    let mut python = assert_cmd::Command::new("python3");
    finish(python.arg(from_the_manual("python", "check_trace.py")).current_dir(&folder)).prints("");
}

#[test]
fn work_follows_the_call_that_submitted_it() {
    let (ran, events) = traced("", &hip("basics"), "copies");
    ran.prints("PASS\n");
    assert!(events.iter().zip(1..).all(|(event, seq)| event["seq"] == seq));
    assert_eq!(events[0]["call"], "hsa_init");
    let event = |seq: &Value| &events[seq.as_u64().unwrap() as usize - 1];
    for work in ["dispatch", "copy", "barrier"].into_iter().flat_map(|key| with(&events, key)) {
        let call = event(&work["submitted"]);
        assert!(call["seq"].as_u64() < work["seq"].as_u64(), "{work}");
        assert!(call["doorbell"] == work["queue"] && call["call"].is_string(), "{call} {work}");
    }
    let own: Vec<_> = with(&events, "dispatch").filter(|event| event["dispatch"] == "add_index(int*, int)").collect();
    assert_eq!((own.len(), &own[1]["grid"], &own[1]["block"][0]), (5, &[1024, 1, 1].into(), &256.into()));
    assert!(own.iter().all(|launch| with(&events, "done").any(|done| done["done"] == launch["seq"])));
}

#[test]
fn what_is_left_at_exit_is_listed() {
    let (_, events) = traced("", &hsa(), "leaks");
    let leaks: Vec<_> = with(&events, "leak").collect();
    assert_eq!(leaks.iter().map(|leak| &leak["leak"]).collect::<Vec<_>>(), ["memory", "signal", "work"]);
    assert_eq!((&leaks[0]["bytes"], &leaks[0]["pool"]), (&1234.into(), &"gpu0/coarse".into()));
}

#[test]
fn the_processes_of_a_script_share_one_trace() {
    let folder = tempfile::tempdir().unwrap();
    finish(shell("--trace events", "cd / && \"$0\" leaks && \"$0\" leaks").arg(hsa()).current_dir(&folder))
        .ends(0, &[]);
    let text = std::fs::read_to_string(folder.path().join("events")).unwrap();
    let starts =
        text.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()).filter(|event| event["seq"] == 1);
    assert_eq!(starts.map(|event| event["process"].clone()).collect::<Vec<_>>(), [1, 2]);
}

#[test]
fn a_trace_that_cannot_be_written_stops_the_run() {
    run("--trace /no/such/folder/events", "true", "").ends(2, &["cannot write /no/such/folder/events"]);
    run("--trace /dev/full", hsa(), "leaks").ends(125, &["cannot write /dev/full"]);
}

#[test]
fn a_missing_program_leaves_the_old_trace() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("events"), "old").unwrap();
    finish(mock("--trace events", "./absent", "").current_dir(&folder)).ends(2, &["cannot run ./absent"]);
    assert_eq!(std::fs::read_to_string(folder.path().join("events")).unwrap(), "old");
}

#[test]
fn a_dash_is_standard_output_and_its_reader_may_leave() {
    assert!(run("--trace -", hsa(), "leaks").ends(0, &[]).out.contains("{\"call\":\"hsa_init\""));
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_rocready"));
    command.args(["mock", "--trace", "-", "sh", "-c", "\"$0\" leaks >/dev/null"]).arg(hsa());
    assert!(command.env("XDG_CACHE_HOME", env!("CARGO_TARGET_TMPDIR")).stdout(writer).status().unwrap().success());
}

#[test]
fn a_trace_that_runs_out_of_room_ends_in_a_whole_line() {
    let folder = tempfile::tempdir().unwrap();
    let mut limited = shell("--trace events", "trap '' XFSZ; ulimit -f 1; exec \"$0\" leaks");
    finish(limited.arg(hsa()).current_dir(&folder)).ends(125, &["cannot write"]);
    assert!(std::fs::read_to_string(folder.path().join("events")).unwrap().ends_with("}\n"));
}
