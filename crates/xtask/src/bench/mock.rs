//! Kernels under `mock`, beside a plain loop on the host, Triton's interpreter and PyTorch.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use super::Bench;
use super::cost::{self, Cost};
use crate::process;
use crate::toolchain::Toolchain;

const MOST_CPU_OF_HOST_LOOP: f64 = 10.0;
const MOST_CPU_WITH_CHECKS: f64 = 10.0;
const LEAST_GAIN_OF_TWO_JOBS: f64 = 1.7;
const TARGETS: [&str; 5] = ["gfx90a", "gfx942", "gfx950", "gfx1100", "gfx1201"];
/// Each kernel, its peer, and the most CPU time that it may take over the peer's.
const TRITON_KERNELS: [(&str, &str, f64); 3] = [
    ("Add 4 Mi floats", "Triton's interpreter", 1.0 / 25.0),
    ("Softmax of 1024 rows of 1024", "Triton's interpreter", 1.0 / 25.0),
    ("1024-cubed f16 product", "PyTorch in f32, one thread", 40.0),
];

pub fn run(bench: &mut Bench) -> Result<()> {
    let folder = tempfile::tempdir()?;
    let program = folder.path().join("matmul");
    compile(&program)?;
    each_target(bench, &program)?;
    two_jobs(bench, &program)?;
    triton(bench)
}

fn each_target(bench: &mut Bench, program: &Path) -> Result<()> {
    println!("A 512 by 512 matrix product, in tiles of 16:\n");
    println!("| GPU | kernel: CPU | host loop: CPU | kernel / loop | whole program: CPU | peak | with `--check all` |");
    println!("| --- |{}", " ---: |".repeat(6));
    for target in TARGETS {
        let mock = |options: &[&str]| {
            let mut mock = bench.rocready("mock");
            mock.args(options).args(["--target", target, "--"]).arg(program);
            mock
        };
        let [kernel, host, _] = medians(&mut mock(&[]), bench.rounds)?;
        let (Cost { cpu, peak_mb, .. }, checked) = cost::compare(mock(&[]), mock(&["--check", "all"]), 1)?;
        let (ratio, checked) = (kernel / host, checked.cpu);
        println!(
            "| {target} | {kernel:.2} s | {host:.2} s | {ratio:.1} | {cpu:.2} s | {peak_mb:.0} MB | {checked:.2} s |"
        );
        bench.hold(ratio, MOST_CPU_OF_HOST_LOOP, &format!("CPU time over the host loop's on {target}"));
        bench.hold(checked / cpu, MOST_CPU_WITH_CHECKS, &format!("CPU time with checks over that without on {target}"));
    }
    Ok(())
}

fn two_jobs(bench: &mut Bench, program: &Path) -> Result<()> {
    let wall = |jobs| {
        let [.., wall] = medians(bench.rocready("mock").args(["--jobs", jobs, "--"]).arg(program), bench.rounds)?;
        anyhow::Ok(wall)
    };
    let (one, two) = (wall("1")?, wall("2")?);
    println!(
        "\nThe kernel's wall time: {one:.3} s, and {two:.3} s with `--jobs 2`, which is {:.2} times as fast.",
        one / two
    );
    bench.hold(two / one, 1.0 / LEAST_GAIN_OF_TWO_JOBS, "wall time of two jobs over that of one");
    Ok(())
}

fn triton(bench: &mut Bench) -> Result<()> {
    let (python, script) = (Toolchain::compilers()?.path("python/bin/python"), source("triton_kernels.py"));
    let ours = medians(bench.rocready("mock").arg("--").args([&python, &script]).arg("cuda"), bench.rounds)?;
    let theirs = medians(Command::new(&python).arg(&script).arg("cpu").env("TRITON_INTERPRET", "1"), 1)?;
    println!("\n| Triton kernel, on gfx942 | CPU | peer | CPU | mock / peer |");
    println!("| --- | ---: | --- | ---: | ---: |");
    for ((kernel, peer, most), (ours, theirs)) in TRITON_KERNELS.into_iter().zip(ours.into_iter().zip(theirs)) {
        println!("| {kernel} | {ours:.3} s | {peer} | {theirs:.3} s | {:.3} |", ours / theirs);
        bench.hold(ours / theirs, most, &format!("{kernel}: CPU time over the peer's"));
    }
    Ok(())
}

fn source(name: &str) -> PathBuf {
    crate::root().join("crates/xtask/src/bench").join(name)
}

fn compile(program: &Path) -> Result<()> {
    let mut hipcc = Toolchain::compilers()?.command("hipcc");
    hipcc.args(["-O2", "-Xarch_host", "-fno-vectorize", "-Xarch_host", "-fno-slp-vectorize"]);
    hipcc.args(TARGETS.map(|target| format!("--offload-arch={target}")));
    process::stdout(hipcc.arg(source("matmul.hip")).arg("-o").arg(program)).map(drop)
}

/// The median of each of the three times that the command prints.
fn medians(command: &mut Command, rounds: u8) -> Result<[f64; 3]> {
    let run = |_| {
        let output = process::stdout(command)?;
        let times = output.split_whitespace().map_while(|word| word.parse().ok()).collect::<Vec<f64>>();
        <[f64; 3]>::try_from(times).ok().with_context(|| format!("the program printed {output:?}, and not three times"))
    };
    let runs = (0..rounds).map(run).collect::<Result<Vec<_>>>()?;
    Ok([0, 1, 2].map(|which| {
        let mut times: Vec<f64> = runs.iter().map(|run| run[which]).collect();
        times.sort_by(f64::total_cmp);
        times[times.len() / 2]
    }))
}
