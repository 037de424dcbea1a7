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
