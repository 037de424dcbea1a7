//! The command line: arguments, settings, walking folders, and a module for each command.

mod advise;
mod baseline;
mod built;
mod commands;
mod folder;
mod gate;
mod input;
mod origin;
mod output;
mod project;
mod remote;
mod script;
mod settings;
mod since;
mod workers;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

// Parsing allocates many small nodes on every core, where the system allocator is the largest single cost.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const EXAMPLES: &str = "Examples:
  rocready scan path/to/project           what stands between it and AMD GPUs
  rocready fix path/to/project --apply    port what can be ported
  rocready verify path/to/project         compile the port
  rocready mock -- ./program              run it on a mock GPU

Exit codes:
  0  done
  1  a gate that was asked for failed, or verify or doctor found a failure
  2  the job could not be done";

/// Tells whether CUDA or PyTorch code will work on AMD GPUs (ROCm), with no AMD GPU.
#[derive(Parser)]
#[command(version, max_term_width = 100, after_help = EXAMPLES)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Scan(commands::scan::Arguments),
    Fix(commands::fix::Arguments),
    Verify(commands::verify::Arguments),
    Mock(commands::mock::Arguments),
    Toolchain(commands::toolchain::Arguments),
    Doctor(commands::doctor::Arguments),
    Triage(commands::triage::Arguments),
    Skips(commands::skips::Arguments),
    Drift(commands::drift::Arguments),
    Explain(commands::explain::Arguments),
    Leaderboard(commands::leaderboard::Arguments),
    Serve(commands::serve::Arguments),
    Completions(commands::completions::Arguments),
    Man(commands::man::Arguments),
}

/// How a command that did its job ends.
enum Outcome {
    Done,
    GateFailed,
    /// With the exit code of a program that it ran.
    #[cfg_attr(not(has_mock), expect(dead_code))]
    Exit(u8),
}

fn main() -> ExitCode {
    let outcome = match Cli::parse().command {
        Command::Scan(arguments) => commands::scan::run(arguments),
        Command::Fix(arguments) => commands::fix::run(arguments),
        Command::Verify(arguments) => commands::verify::run(arguments),
        Command::Mock(arguments) => commands::mock::run(arguments),
        Command::Toolchain(arguments) => commands::toolchain::run(arguments),
        Command::Doctor(arguments) => commands::doctor::run(arguments),
        Command::Triage(arguments) => commands::triage::run(arguments),
        Command::Skips(arguments) => commands::skips::run(arguments),
        Command::Drift(arguments) => commands::drift::run(arguments),
        Command::Explain(arguments) => commands::explain::run(arguments),
        Command::Leaderboard(arguments) => commands::leaderboard::run(arguments),
        Command::Serve(arguments) => commands::serve::run(arguments),
        Command::Completions(arguments) => commands::completions::run(arguments),
        Command::Man(arguments) => commands::man::run(arguments),
    };
    match outcome {
        Ok(Outcome::Done) => ExitCode::SUCCESS,
        Ok(Outcome::GateFailed) => ExitCode::from(1),
        Ok(Outcome::Exit(code)) => ExitCode::from(code),
        Err(error) => {
            output::note(format_args!("error: {error:#}"));
            ExitCode::from(2)
        }
    }
}
