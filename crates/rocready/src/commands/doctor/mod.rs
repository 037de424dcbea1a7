use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use rocready_host::capture::{self, Interpreter, Options};
use rocready_host::{Severity, Snapshot, fix};
use rocready_process::locate;
use rocready_report::doctor as report;

use crate::Outcome;
use crate::output::{Destination, Output, note, spinner, write_file};

const EXAMPLES: &str = "Examples:
  rocready doctor
  rocready doctor --python .venv/bin/python --emit-fix python
  rocready doctor build/my_tests /opt/rocm/lib/librocfft.so
  rocready doctor --save worker.json
  rocready doctor --snapshot worker.json";

/// Find what is wrong with a machine, its ROCm and its PyTorch
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// Programs, libraries or package folders whose GPU code is held against the machine
    #[arg(value_name = "BINARY")]
    binaries: Vec<PathBuf>,
    /// The interpreter, or its environment's folder [default: python3 from PATH; none with --root]
    #[arg(long, value_name = "EXE", help_heading = "Examining")]
    python: Option<PathBuf>,
    /// Examine no Python, and start no process
    #[arg(long, conflicts_with = "python", help_heading = "Examining")]
    no_python: bool,
    /// Read PyTorch's settings, but run no work on the GPUs
    #[arg(long, help_heading = "Examining")]
    no_probes: bool,
    /// The time limit for each process that is started
    #[arg(long, value_name = "SECONDS", default_value_t = 120, value_parser = clap::value_parser!(u32).range(1..))]
    #[arg(help_heading = "Examining")]
    timeout: u32,
    /// Read sys/, proc/, dev/, etc/, opt/ and usr/ under DIR
    #[arg(long, value_name = "DIR", help_heading = "Examining")]
    root: Option<PathBuf>,
    /// Also write the snapshot, which has no secrets or user names, to FILE
    #[arg(long, value_name = "FILE", help_heading = "Snapshots")]
    save: Option<PathBuf>,
    /// Judge a saved snapshot in place of this machine; - is standard input
    #[arg(long, value_name = "FILE", conflicts_with_all = ["python", "no_python", "no_probes", "root"])]
    #[arg(help_heading = "Snapshots")]
    snapshot: Option<PathBuf>,
    /// Print only one block with the fixes that apply
    #[arg(long, value_enum, ignore_case = true, value_name = "LANGUAGE", conflicts_with_all = ["format", "all"])]
    #[arg(help_heading = "Fixes")]
    emit_fix: Option<Language>,
    /// Add a profile of PyTorch settings to that block
    #[arg(long, value_enum, ignore_case = true, requires = "emit_fix", help_heading = "Fixes")]
    profile: Option<Profile>,
    /// How to print the result
    #[arg(long, value_enum, ignore_case = true, default_value_t)]
    format: Format,
    /// Show every check, with all its evidence
    #[arg(long)]
    all: bool,
    #[command(flatten)]
    output: Output,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Format {
    #[default]
    Text,
    Json,
    Markdown,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Language {
    Python,
    Shell,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Profile {
    /// Autotuning off, ATEN only, cudagraphs and their trees off, memory planning off, recompile limit 128
    Conservative,
}

pub fn run(arguments: Arguments) -> Result<Outcome> {
    spare_inputs(&arguments)?;
    let snapshot = snapshot(&arguments)?;
    let checks = rocready_host::judge(&snapshot);
    let outcome = if checks.iter().any(|check| check.severity == Severity::Critical) {
        Outcome::GateFailed
    } else {
        Outcome::Done
    };
    match arguments.save.as_deref() {
        // The snapshot takes the report's place on standard output.
        Some(path) if path == Path::new("-") => {
            return arguments.output.write_bytes(|out| snapshot.write(out)).map(|()| outcome);
        }
        Some(path) => {
            write_file(path, |file| snapshot.write(file))?;
            note(format_args!("Saved the snapshot to {}", path.display()));
        }
        None => {}
    }
    arguments.output.warn_unless_named_for(arguments.format);
    let block = |language| fix::block(&snapshot, &checks, language, arguments.profile.is_some());
    arguments.output.write(|out| match (arguments.emit_fix, arguments.format) {
        (Some(Language::Python), _) => out.write_all(block(fix::Language::Python).as_bytes()),
        (Some(Language::Shell), _) => out.write_all(block(fix::Language::Shell).as_bytes()),
        (None, Format::Text) => report::text(&snapshot, &checks, arguments.all, out),
        (None, Format::Json) => report::json::write(&snapshot, &checks, out),
        (None, Format::Markdown) => report::markdown(&snapshot, &checks, arguments.all, out),
    })?;
    Ok(outcome)
}

fn spare_inputs(arguments: &Arguments) -> Result<()> {
    let (report, saved) = (arguments.output.destination(), arguments.save.as_deref().and_then(Destination::new));
    if let Some((report, saved)) = report.as_ref().zip(saved.as_ref()) {
        ensure!(!report.is_same_as(saved), "--save and --output name the same file; give each its own");
    }
    for destination in report.iter().chain(&saved) {
        let options = [&arguments.snapshot, &arguments.python, &arguments.root];
        destination.spare(arguments.binaries.iter().chain(options.into_iter().flatten()))?;
        destination.spare(arguments.python.as_ref().and_then(locate))?;
    }
    Ok(())
}

fn snapshot(arguments: &Arguments) -> Result<Snapshot> {
    let spinner = spinner();
    let progress = |step: &str| spinner.set_message(step.to_owned());
    // Before the slow steps, so that a mistyped path is told at once.
    let binaries = capture::binaries(&arguments.binaries, &progress)?;
    let mut snapshot = match &arguments.snapshot {
        Some(path) => saved(path).with_context(|| format!("cannot read the snapshot {}", path.display()))?,
        None => capture::capture(&options(arguments), &progress)?,
    };
    if arguments.snapshot.is_some() && arguments.save.is_some() {
        // The release that saved it may have kept more.
        snapshot = capture::made_private(snapshot)?;
    }
    snapshot.binaries.retain(|saved| binaries.iter().all(|binary| binary.path != saved.path));
    snapshot.binaries.extend(binaries);
    Ok(snapshot)
}

fn saved(path: &Path) -> Result<Snapshot> {
    Ok(if path == Path::new("-") { Snapshot::read_from(std::io::stdin().lock()) } else { Snapshot::read(path) }?)
}

fn options(arguments: &Arguments) -> Options {
    let python = match &arguments.python {
        Some(path) => Interpreter::Named(path.clone()),
        None if arguments.no_python => Interpreter::None,
        None => Interpreter::Default,
    };
    let time_limit = Duration::from_secs(arguments.timeout.into());
    Options { root: arguments.root.clone(), python, probes: !arguments.no_probes, time_limit }
}
