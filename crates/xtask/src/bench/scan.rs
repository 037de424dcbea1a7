//! `scan` beside `ruff check`, and its growth with the input.

use std::path::Path;
use std::process::Command;

use anyhow::Result;

use super::{Bench, corpus, cost};
use crate::process;

/// Each corpus, and the most CPU time that a scan of it may take as a multiple of ruff's.
const BUDGETS: [(&str, f64); 2] = [("pytorch", 1.25), ("flashinfer", 3.0)];
const MOST_MB: f64 = 1500.0;
const GROWTH_OF_INPUT: usize = 10;
const MOST_GROWTH_OF_TIME: f64 = 12.0;

const PYTHON: &[&str] = &["py", "pyi", "ipynb"];
const CPP: &[&str] = &["cu", "cuh", "hip", "c", "cc", "cpp", "cxx", "h", "hh", "hpp", "inl", "inc"];

pub fn run(bench: &mut Bench) -> Result<()> {
    beside_ruff(bench)?;
    scaling(bench)
}

fn scan(bench: &Bench, folder: &Path) -> Command {
    let mut scan = bench.rocready("scan");
    scan.arg(folder);
    scan
}

fn beside_ruff(bench: &mut Bench) -> Result<()> {
    let ruff = corpus::fetch(&bench.cache, "ruff")?.join("ruff");
    let version = process::stdout(Command::new(&ruff).arg("--version"))?;
    println!("Beside {}:\n", version.trim());
    println!("| corpus | Python | C++ | scan: CPU | wall | peak | ruff: CPU | wall | peak | CPU, scan / ruff |");
    println!("| --- |{}", " ---: |".repeat(9));
    for (name, most) in BUDGETS {
        let folder = corpus::fetch(&bench.cache, name)?;
        let mut check = Command::new(&ruff);
        check.args(["check", "--no-cache", "--isolated", "--quiet", "--exit-zero"]).arg(&folder);
        let (ours, theirs) = cost::compare(scan(bench, &folder), check, bench.rounds)?;
        let sizes = [PYTHON, CPP].map(|extensions| format!("{:.0} MB", corpus::megabytes(&folder, extensions)));
        let costs = [ours, theirs].map(|run| format!("{:.2} s | {:.2} s | {:.0} MB", run.cpu, run.wall, run.peak_mb));
        let ratio = ours.cpu / theirs.cpu;
        println!("| {name} | {} | {} | {ratio:.2} |", sizes.join(" | "), costs.join(" | "));
        bench.hold(ratio, most, &format!("CPU time over ruff's on {name}"));
        bench.hold(ours.peak_mb, MOST_MB, &format!("peak MB on {name}"));
    }
    Ok(())
}

fn scaling(bench: &mut Bench) -> Result<()> {
    type Fill = fn(&Path, &Path, usize) -> Result<()>;
    let pytorch = corpus::fetch(&bench.cache, "pytorch")?;
    println!("\n| input | CPU, once | CPU, {GROWTH_OF_INPUT} times over | growth |\n| --- |{}", " ---: |".repeat(3));
    for (name, fill) in [("more files", corpus::many_files as Fill), ("a longer file", corpus::one_file)] {
        let (small, large) = (tempfile::tempdir()?, tempfile::tempdir()?);
        fill(&pytorch, small.path(), 1)?;
        fill(&pytorch, large.path(), GROWTH_OF_INPUT)?;
        let (once, grown) = cost::compare(scan(bench, small.path()), scan(bench, large.path()), bench.rounds)?;
        let growth = grown.cpu / once.cpu;
        println!("| {name} | {:.3} s | {:.3} s | {growth:.1} |", once.cpu, grown.cpu);
        bench.hold(growth, MOST_GROWTH_OF_TIME, &format!("growth of CPU time with {name}"));
    }
    Ok(())
}
