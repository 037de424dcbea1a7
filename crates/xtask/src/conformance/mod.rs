//! `cargo xtask conformance`: AMD's own tests, which pass on real hardware, as the mock's oracle. See docs/conformance.md.

mod gtest;
mod suites;

use std::fs;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Result, ensure};
use clap::ValueEnum;
use rayon::prelude::*;

use crate::toolchain::Toolchain;
use gtest::{Case, Outcome, Runner};
use suites::Suite;

#[derive(clap::Args)]
pub struct Args {
    /// The suites to run [default: all]
    suites: Vec<Suite>,
    /// The GPUs [default: each that a suite has code for]
    #[arg(long, value_name = "GFX", value_delimiter = ',')]
    target: Vec<String>,
    /// The size of the sample, in percent of the usual one
    #[arg(long, default_value_t = 100)]
    percent: usize,
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// A case that takes longer counts as too slow
    #[arg(long, value_name = "SECONDS", default_value_t = 10)]
    limit: u64,
    /// Run with `--check all`, and count its reports
    #[arg(long)]
    check: bool,
    /// Use this program, and build none
    #[arg(long, value_name = "FILE")]
    program: Option<PathBuf>,
}

pub fn run(args: &Args) -> Result<()> {
    let (toolchain, rocready) = (Toolchain::with_suites()?, args.program.clone().map_or_else(crate::bench::build, Ok)?);
    let logs = crate::root().join("target/conformance");
    fs::create_dir_all(&logs)?;
    let suites = if args.suites.is_empty() { Suite::value_variants() } else { &args.suites };
    let pairs = suites.iter().flat_map(|&suite| suite.targets().iter().map(move |&gfx| (suite, gfx)));
    let pairs: Vec<_> =
        pairs.filter(|(_, gfx)| args.target.is_empty() || args.target.iter().any(|it| it == gfx)).collect();
    let run_pair = |&(suite, gfx): &(Suite, &str)| {
        let log = logs.join(format!("{}-{gfx}.log", suite.name()));
        fs::write(&log, "")?;
        let limit = Duration::from_secs(args.limit);
        let runner = Runner { rocready: &rocready, toolchain: &toolchain, gfx, check: args.check, limit, log };
        let cases = suite.sample(&runner, args.percent, args.seed);
        eprintln!("{} on {gfx} is done", suite.name());
        cases
    };
    let results: Vec<Vec<Case>> = pairs.par_iter().with_max_len(1).map(run_pair).collect::<Result<_>>()?;

    println!(
        "| suite | GPU | launched a kernel | passed | too slow | failed |{}",
        if args.check { " reports |" } else { "" }
    );
    println!("| --- | --- |{}", " ---: |".repeat(4 + usize::from(args.check)));
    let row = |suite: &str, gfx: &str, cases: &[&Case]| {
        let counted = || cases.iter().filter(|case| case.launched_kernel && case.outcome != Outcome::Skipped);
        let [passed, slow, failed] = [Outcome::Passed, Outcome::TooSlow, Outcome::Failed]
            .map(|it| counted().filter(|case| case.outcome == it).count());
        let reports = if args.check {
            format!(" {} |", cases.iter().map(|case| case.reports).sum::<usize>())
        } else {
            String::new()
        };
        println!("| {suite} | {gfx} | {} | {passed} | {slow} | {failed} |{reports}", counted().count());
    };
    for ((suite, gfx), cases) in pairs.iter().zip(&results) {
        row(suite.name(), gfx, &Vec::from_iter(cases));
    }
    row("All", "", &Vec::from_iter(results.iter().flatten()));
    let failed = pairs.iter().zip(&results).flat_map(|((_, gfx), cases)| {
        cases.iter().filter(|case| case.outcome == Outcome::Failed).map(move |case| format!("{gfx}: {}", case.name))
    });
    let failed: Vec<String> = failed.collect();
    ensure!(failed.is_empty(), "these failed; their output is in {}:\n{}", logs.display(), failed.join("\n"));
    Ok(())
}
