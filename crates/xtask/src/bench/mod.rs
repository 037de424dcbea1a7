//! `cargo xtask bench`: holds each command to its budgets of time and memory. See docs/performance.md.

mod corpus;
mod cost;
mod doctor;
mod drift;
mod fix;
mod mock;
mod scan;
mod skips;
mod triage;

use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::{process, toolchain};

#[derive(clap::Args)]
pub struct Args {
    /// The benchmarks to run [default: all]
    names: Vec<Name>,
    /// The folder that holds the corpora; a missing one is fetched [default: ~/.cache/rocready/corpus]
    #[arg(long, env = "ROCREADY_CORPUS", value_name = "DIR")]
    corpus: Option<PathBuf>,
    /// Measure this program, and build none
    #[arg(long, value_name = "FILE")]
    program: Option<PathBuf>,
    /// How often each command is measured
    #[arg(long, default_value_t = 3, value_parser = clap::value_parser!(u8).range(1..))]
    rounds: u8,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Name {
    Scan,
    Fix,
    Mock,
    Doctor,
    Triage,
    Skips,
    Drift,
}

struct Bench {
    program: PathBuf,
    cache: PathBuf,
    rounds: u8,
    /// The budgets that were exceeded.
    misses: Vec<String>,
}

pub fn run(args: &Args) -> Result<()> {
    let cache = args.corpus.clone().map_or_else(|| toolchain::cache("corpus"), Ok)?;
    let program = args.program.clone().map_or_else(build, Ok)?;
    let mut bench = Bench { program, cache, rounds: args.rounds, misses: Vec::new() };
    println!("{}; rounds: {}.", machine(), bench.rounds);
    let names = if args.names.is_empty() { <Name as clap::ValueEnum>::value_variants() } else { &args.names };
    for name in names {
        println!();
        match name {
            Name::Scan => scan::run(&mut bench)?,
            Name::Fix => fix::run(&mut bench)?,
            Name::Mock => mock::run(&mut bench)?,
            Name::Doctor => doctor::run(&mut bench)?,
            Name::Triage => triage::run(&mut bench)?,
            Name::Skips => skips::run(&mut bench)?,
            Name::Drift => drift::run(&mut bench)?,
        }
    }
    ensure!(bench.misses.is_empty(), "over budget: {}", bench.misses.join("; "));
    Ok(())
}

pub fn build() -> Result<PathBuf> {
    eprintln!("building the release binary");
    let mut cargo = Command::new(std::env::var_os("CARGO").unwrap_or_else(|| "cargo".into()));
    cargo.args(["build", "--release", "--package", "rocready", "--message-format=json-render-diagnostics"]);
    let messages = process::stdout(cargo.current_dir(crate::root()))?;
    let executable = |line| Some(serde_json::from_str::<serde_json::Value>(line).ok()?["executable"].as_str()?.into());
    messages.lines().rev().find_map(executable).context("cargo named no executable")
}

impl Bench {
    /// The program under test, with its subcommand.
    fn rocready(&self, command: &str) -> Command {
        let mut rocready = Command::new(&self.program);
        rocready.arg(command);
        rocready
    }

    fn hold(&mut self, figure: f64, most: f64, what: &str) {
        if figure > most {
            self.misses.push(format!("{what} is {figure:.2}, and may be {most:.2}"));
        }
    }
}

fn machine() -> String {
    let info = std::fs::read_to_string("/proc/cpuinfo").unwrap_or_default();
    let model = info.lines().find_map(|line| line.strip_prefix("model name")?.split_once(':'));
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    format!("{}, {cores} cores", model.map_or(std::env::consts::ARCH, |(_, model)| model.trim()))
}
