use std::io::Write;

use flate2::Compression;
use flate2::write::GzEncoder;

use crate::{Folder, NO_FUNCTION};

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::default());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

#[test]
fn each_error_names_the_file_and_the_cause() {
    let folder = Folder::with(&[
        ("a.log", NO_FUNCTION.as_bytes()),
        ("cut.gz", &gzip(NO_FUNCTION.as_bytes())[..30]),
        ("program", &[0; 64]),
        ("cut.json", br#"{"schema": "rocready.snapshot/1", "gpus": ["#),
        ("runs.csv", b"gpu,status\ngfx942,pass\n"),
    ]);
    for (arguments, message) in [
        ("cut.gz", "cannot read cut.gz: its gzip data is cut short"),
        ("program", "cannot read program: it holds binary data"),
        (".", "cannot read .: it is a folder"),
        ("lost.log", "cannot read lost.log: No such file"),
        ("a.log --snapshot cut.json", "cannot read cut.json: it is cut short"),
        ("--runs runs.csv", "cannot read runs.csv: it has no `result` column"),
        ("--runs runs.csv a.log", "cannot be used with"),
    ] {
        let run = folder.run(&format!("triage {arguments}"));
        assert!(run.code == 2 && run.out.is_empty() && run.err.contains(message), "{arguments}: {}", run.err);
    }
}

#[test]
fn one_bad_log_does_not_stop_the_others() {
    let run = Folder::with(&[("a.log", NO_FUNCTION.as_bytes())]).run("triage lost.log a.log --format json");
    assert!(run.err.starts_with("warning: cannot read lost.log"), "{}", run.err);
    assert_eq!(run.json()["problems"][0]["path"], "lost.log");
    assert_eq!(run.json()["causes"][0]["id"], "arch-not-in-binary");
}

#[test]
fn what_is_no_log_is_not_taken_for_a_healthy_run() {
    let junit = "<?xml version='1.0'?><testsuite><testcase classname='a' name='b'><failure/></testcase></testsuite>";
    for (input, said) in [
        ("", "`2>&1`"),
        ("gpu,result\ngfx942,fail\n", "`--runs`"),
        (junit, "1 failed test\n   a.b\n"),
        (&junit[..junit.len() - 9], "The run failed"),
        (&junit.replace("<failure/>", ""), "The run passed"),
    ] {
        let out = Folder::with(&[]).pipe(input, "triage").out;
        assert!(out.contains(said), "{input}: {out}");
    }
}

#[test]
fn a_log_may_be_pasted_or_have_utf16_appended() {
    let appended: Vec<u8> = "start\n".bytes().chain(NO_FUNCTION.encode_utf16().flat_map(u16::to_le_bytes)).collect();
    for log in [appended, NO_FUNCTION.replace(' ', "\u{a0}").into_bytes()] {
        let report = Folder::with(&[("a.log", &log)]).run("triage a.log --format json").json();
        assert_eq!(report["causes"][0]["id"], "arch-not-in-binary");
    }
    assert!(Folder::with(&[]).pipe("[ RUN ] A.b\n[ FAILED ] A.b (1 ms)\n", "triage").out.contains("1 failed test"));
}
