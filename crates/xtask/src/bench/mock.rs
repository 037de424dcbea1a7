//! A tiled matrix product under `mock`, beside a plain loop on the host.

use std::path::Path;

use anyhow::{Context, Result};

use super::Bench;
use super::cost::Cost;
use crate::process;
use crate::toolchain::Toolchain;

const MOST_CPU_OF_HOST_LOOP: f64 = 10.0;
const TARGETS: [&str; 3] = ["gfx90a", "gfx942", "gfx1100"];

pub fn run(bench: &mut Bench) -> Result<()> {
    let folder = tempfile::tempdir()?;
    let program = folder.path().join("matmul");
    compile(&program)?;
    println!("A 512 by 512 matrix product, in tiles of 16:\n");
    println!("| GPU | kernel: CPU | host loop: CPU | kernel / loop | whole program: CPU | peak |");
    println!("| --- |{}", " ---: |".repeat(5));
    for target in TARGETS {
        let mut mock = bench.rocready("mock");
        mock.args(["--target", target, "--"]).arg(&program);
        let runs = (0..bench.rounds).map(|_| seconds(&process::stdout(&mut mock)?)).collect::<Result<Vec<_>>>()?;
        let [kernel, host] = [0, 1].map(|which| median(runs.iter().map(|run| run[which]).collect()));
        let (ratio, Cost { cpu, peak_mb, .. }) = (kernel / host, Cost::of(&mut mock)?);
        println!("| {target} | {kernel:.2} s | {host:.2} s | {ratio:.1} | {cpu:.2} s | {peak_mb:.0} MB |");
        bench.hold(ratio, MOST_CPU_OF_HOST_LOOP, &format!("CPU time over the host loop's on {target}"));
    }
    Ok(())
}

fn compile(program: &Path) -> Result<()> {
    let mut hipcc = std::process::Command::new(Toolchain::compilers()?.path("bin/hipcc"));
    hipcc.args(["-O2", "-Xarch_host", "-fno-vectorize", "-Xarch_host", "-fno-slp-vectorize"]);
    hipcc.args(TARGETS.map(|target| format!("--offload-arch={target}")));
    process::stdout(hipcc.arg(crate::root().join("crates/xtask/src/bench/matmul.hip")).arg("-o").arg(program)).map(drop)
}

/// The two figures that the program prints.
fn seconds(output: &str) -> Result<[f64; 2]> {
    let figures =
        output.trim().split_once(' ').and_then(|(kernel, host)| Some([kernel.parse().ok()?, host.parse().ok()?]));
    figures.with_context(|| format!("the program printed {output:?}, and not two times"))
}

fn median(mut figures: Vec<f64>) -> f64 {
    figures.sort_by(f64::total_cmp);
    figures[figures.len() / 2]
}
