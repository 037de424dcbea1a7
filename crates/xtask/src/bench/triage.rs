//! `triage` against ripgrep, which only counts the lines that hold the same text.

use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result};

use super::{Bench, cost};

const LOG_BYTES: usize = 256 << 20;
const MOST_TIMES_RIPGREP: f64 = 5.0;
const MOST_MB: f64 = 64.0;
const FAULT: &str = ":1:rocvirtual.cpp :2902: 1234 us: Pcie atomics not enabled, hostcall not supported";

/// A log's name, and its text for one step.
type Shape = (&'static str, fn(usize) -> String);

const SHAPES: [Shape; 4] = [
    ("training", |step| {
        format!("[2026-03-02 10:00:{:02}] INFO step {step}: loss 0.{}, device cuda:0\n", step % 60, step % 97)
    }),
    ("pytest, with colours", |step| {
        let test = format!("test/test_ops.py::TestCommon::test_errors_{step}_cuda_float{}", 16 << (step % 3));
        format!("2026-03-02T10:00:00.{step:07}Z {test} \x1b[32mPASSED\x1b[0m\x1b[33m [ {}%]\x1b[0m\n", step % 100)
    }),
    ("GoogleTest", |step| {
        let test = format!("pow2_1D/accuracy_test.vs_fftw/complex_forward_len_{step}_single_ip_batch_2_istride_1");
        format!("[ RUN      ] {test}\n[       OK ] {test} ({} ms)\n", step % 50)
    }),
    ("an error on every line", |step| {
        format!("[rank{}]: RuntimeError: HIP error: invalid device function\n", step % 8)
    }),
];

pub fn run(bench: &mut Bench) -> Result<()> {
    let folder = tempfile::tempdir()?;
    let (log, patterns) = (folder.path().join("run.log"), folder.path().join("patterns"));
    fs::write(&patterns, rocready_triage::log::literals().join("\n"))?;
    println!("| log of {} MiB | `triage` CPU | `rg -c` CPU | ratio | peak memory |", LOG_BYTES >> 20);
    println!("| --- | --- | --- | --- | --- |");
    for (name, step) in SHAPES {
        write_log(&log, step)?;
        let (mut triage, mut ripgrep) = (bench.rocready("triage"), Command::new("rg"));
        triage.arg(&log);
        ripgrep.args(["--no-config", "--count", "--ignore-case", "--no-unicode", "--fixed-strings", "--file"]);
        ripgrep.args([&patterns, &log]);
        let (ours, theirs) = cost::compare(triage, ripgrep, bench.rounds).context("this benchmark needs ripgrep")?;
        let ratio = ours.cpu / theirs.cpu;
        println!("| {name} | {:.2} s | {:.2} s | {ratio:.2} | {:.0} MB |", ours.cpu, theirs.cpu, ours.peak_mb);
        bench.hold(ratio, MOST_TIMES_RIPGREP, &format!("triage's CPU time over ripgrep's ({name})"));
        bench.hold(ours.peak_mb, MOST_MB, &format!("triage's peak memory in MB ({name})"));
    }
    Ok(())
}

fn write_log(path: &Path, step: fn(usize) -> String) -> Result<()> {
    let mut out = BufWriter::new(File::create(path)?);
    let mut written = 0;
    for text in (0..).map(step) {
        out.write_all(text.as_bytes())?;
        written += text.len();
        if written >= LOG_BYTES {
            break;
        }
    }
    writeln!(out, "{FAULT}")?;
    Ok(out.flush()?)
}
