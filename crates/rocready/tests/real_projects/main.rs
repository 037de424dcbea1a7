//! What `scan` finds in pinned real projects, so that every change shows what it does to real code.
//!
//! The snapshots record findings, and do not say that each is right. `UPDATE_EXPECT=1` rewrites them.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;

/// The project's folder, which is fetched on first use.
fn corpus(name: &str) -> PathBuf {
    let default = || std::env::home_dir().unwrap().join(".cache/rocready/corpus");
    let folder = std::env::var_os("ROCREADY_CORPUS").map_or_else(default, PathBuf::from).join(name);
    if !folder.exists() {
        let script = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../scripts/fetch-corpus");
        assert!(Command::new(script).arg(name).arg(&folder).status().unwrap().success(), "cannot fetch {name}");
    }
    folder
}

/// The verdict, the gaps, and the lines of each file's faults by rule and grade.
fn snapshot(report: &Value) -> String {
    let words = |item: &Value, fields: &[&str]| -> String {
        fields.iter().map(|field| item[field].as_str().unwrap()).collect::<Vec<_>>().join(" ")
    };
    let mut text = format!("{}\nscore {}, {}\n", words(report, &["summary"]), report["score"], report["counts"]);
    for gap in report["gaps"].as_array().unwrap() {
        writeln!(text, "gap {}", words(gap, &["kind", "subject", "reach"])).unwrap();
    }
    let mut files: BTreeMap<String, BTreeMap<String, Vec<u64>>> = BTreeMap::new();
    for finding in report["findings"].as_array().unwrap().iter().filter(|finding| finding["verdict"] != "works") {
        let kind = words(finding, &["rule", "verdict", "reach", "confidence"]);
        let lines = files.entry(words(finding, &["path"])).or_default().entry(kind).or_default();
        lines.push(finding["line"].as_u64().unwrap());
    }
    for (path, kinds) in files {
        writeln!(text, "{path}").unwrap();
        for (kind, lines) in kinds {
            let lines: Vec<String> = lines.iter().map(u64::to_string).collect();
            writeln!(text, "  {kind}: {}", lines.join(" ")).unwrap();
        }
    }
    text
}

fn check(name: &str) {
    let mut scan = Command::new(env!("CARGO_BIN_EXE_rocready"));
    let output = scan.arg("scan").arg(corpus(name)).args(["--rocm", "7.2", "--format", "json"]).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let file = format!("{}/tests/real_projects/{name}.txt", env!("CARGO_MANIFEST_DIR"));
    expect_test::expect_file![file].assert_eq(&snapshot(&serde_json::from_slice(&output.stdout).unwrap()));
}

#[test]
fn gsplat() {
    check("gsplat");
}

#[test]
fn candle_kernels() {
    check("candle-kernels");
}

#[test]
fn llama_cpp() {
    check("llama-cpp");
}

#[test]
fn nvidia_samples() {
    check("samples");
}

#[test]
fn liger_kernel() {
    check("liger-kernel");
}

#[test]
fn accelerate() {
    check("accelerate");
}
