use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use clap::ValueEnum;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use rocready_core::Version;
use rocready_knowledge::releases;
use rocready_machine::Profile;
use rocready_process::locate;
use rocready_report::verify as report;
use rocready_scan::{Style, Target, Tree};
use rocready_toolchain::Environment;
use rocready_verify::{Flags, Macro, Options, Request, Sources, Unit};

use super::Format;
use super::mock::Check;
use crate::Outcome;
use crate::output::{Output, note};
use crate::project::{Project, Selection};

const EXAMPLES: &str = "Examples:
  rocready verify
  rocready verify --target MI300X,rx7900xtx --compile-commands build
  rocready verify --run 'make USE_HIP=1 && ./tests'
  rocready verify --run 'pytest'
  rocready verify path/to/extension --python .venv/bin/python";

/// Compile what `fix` would write, with a real compiler and no GPU
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    #[command(flatten)]
    selection: Selection,
    /// Leave the findings of these rules as they are, as `fix --ignore` does
    #[arg(long, value_name = "RULE", value_delimiter = ',')]
    ignore: Vec<String>,
    /// The HIP compiler [default: hipcc from ROCM_PATH, PATH or /opt/rocm]
    #[arg(long, value_name = "CMD", help_heading = "Compiling")]
    compiler: Option<String>,
    /// Look for headers in DIR, before the folders that are inferred
    #[arg(short = 'I', value_name = "DIR", help_heading = "Compiling")]
    include: Vec<PathBuf>,
    /// Define a macro
    #[arg(short = 'D', value_name = "NAME[=VALUE]", value_parser = clap::builder::NonEmptyStringValueParser::new())]
    #[arg(help_heading = "Compiling")]
    define: Vec<String>,
    /// The C++ standard [default: what the build files ask for, or c++17]
    #[arg(long, value_parser = ["c++11", "c++14", "c++17", "c++20", "c++23"], help_heading = "Compiling")]
    std: Option<String>,
    /// Take files and flags from this compile_commands.json, or the one in this folder
    #[arg(long, value_name = "FILE", help_heading = "Compiling")]
    compile_commands: Option<PathBuf>,
    /// Check PyTorch extensions against the torch of this Python, which may be a CUDA build
    #[arg(long, value_name = "EXE", help_heading = "Compiling")]
    python: Option<PathBuf>,
    /// The NVIDIA GPUs whose kernels must not be lost [default: those of the compile commands, or 80,90,120]
    #[arg(long, value_name = "SM", value_delimiter = ',', value_parser = architecture, help_heading = "Compiling")]
    cuda_arch: Vec<u32>,
    /// The time limit for each file and GPU
    #[arg(long, value_name = "SECONDS", default_value_t = 600, value_parser = clap::value_parser!(u32).range(1..))]
    #[arg(help_heading = "Compiling")]
    timeout: u32,
    /// How many compilers run at once [default: one for each core]
    #[arg(short, long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024), help_heading = "Compiling")]
    jobs: Option<u16>,
    /// Build the port and run its tests on the mock with this shell command, once for each GPU. It runs the project's code
    #[arg(long, value_name = "COMMAND", help_heading = "Running", value_parser = clap::builder::NonEmptyStringValueParser::new())]
    run: Option<String>,
    /// The time limit of that command for each GPU
    #[arg(long, value_name = "SECONDS", default_value_t = 3600, value_parser = clap::value_parser!(u32).range(1..))]
    #[arg(requires = "run", help_heading = "Running")]
    run_timeout: u32,
    /// Have the mock report races, uninitialized values or both
    #[arg(long, value_name = "WHAT", value_delimiter = ',', ignore_case = true)]
    #[arg(requires = "run", help_heading = "Running")]
    check: Vec<Check>,
    /// How to print the result
    #[arg(long, value_enum, ignore_case = true, default_value_t)]
    format: Format,
    /// Show every file, place and kernel
    #[arg(long)]
    all: bool,
    #[command(flatten)]
    output: Output,
}

pub fn run(arguments: Arguments) -> Result<Outcome> {
    arguments.output.warn_unless_named_for(arguments.format);
    let mut project = arguments.selection.open("verify", &arguments.ignore)?;
    let options = options(&arguments, &project)?;
    let request = arguments.run.as_ref().map(|command| request(command, &arguments, &options)).transpose()?;
    arguments.output.spare_project(&project.path)?;
    arguments.output.spare(options.flags.include_folders.iter().chain(&options.compile_commands))?;
    arguments.output.spare(options.python.iter().filter_map(locate))?;
    arguments
        .output
        .spare(options.compiler.iter().flat_map(|command| command.split_whitespace()).filter_map(locate))?;
    if let Some(installed) = rocready_verify::hip_version(&options).map(releases::rocm_with) {
        take_release(&mut project, &arguments, installed);
    }
    let sources = project.read(|folder| {
        let port = rocready_port::port(folder, &project.options, Style::Portable);
        let changes = port.changes.into_iter().map(|change| (change.path, change.after)).collect();
        Sources { root: project.root.clone(), paths: folder.paths().to_vec(), changes }
    })?;
    let mut result = rocready_verify::verify(&sources, &options, &progress())?;
    for (request, &gpu) in request.iter().flat_map(|request| options.targets.iter().map(move |gpu| (request, gpu))) {
        note(format_args!("Running the command for {}", gpu.gfx));
        result.runs.push(rocready_verify::run(&sources, request, gpu)?);
    }
    let typed = arguments.selection.typed(&arguments.ignore);
    arguments.output.write(|out| match arguments.format {
        Format::Text => report::text(&result, &project.name(), arguments.all, &typed, out),
        Format::Json => report::json::write(&result, out),
    })?;
    if !result.has_failure() && !result.has_checked_a_file() {
        note("failed: no file could be checked, so nothing is proved");
        return Ok(Outcome::GateFailed);
    }
    Ok(if result.has_failure() { Outcome::GateFailed } else { Outcome::Done })
}

/// Ports for the compiler's release, unless the user has asked for another.
fn take_release(project: &mut Project, arguments: &Arguments, installed: Version) {
    let targets = &mut project.options.targets;
    let asked = Version::new(targets[0].rocm.major, targets[0].rocm.minor);
    if !arguments.selection.platforms.names_release(&project.settings) {
        *targets = targets.iter().map(|target| Target::new(target.gpu, installed)).collect();
    } else if asked != installed {
        note(format_args!("warning: the port is for ROCm {asked}, but the compiler is that of ROCm {installed}"));
    }
}

fn options(arguments: &Arguments, project: &Project) -> Result<Options> {
    let include_folders = arguments.include.iter().map(|folder| include_folder(folder, &project.root));
    Ok(Options {
        targets: project.options.targets.iter().map(|target| target.gpu).collect(),
        compiler: arguments.compiler.clone(),
        flags: Flags {
            include_folders: include_folders.collect::<Result<_>>()?,
            macros: arguments.define.iter().cloned().map(Macro::Define).collect(),
            standard: arguments.std.clone(),
            cuda_architectures: arguments.cuda_arch.clone(),
            ..Flags::default()
        },
        compile_commands: arguments.compile_commands.clone(),
        python: arguments.python.clone(),
        time_limit: Duration::from_secs(arguments.timeout.into()),
        jobs: arguments.jobs.map_or(0, usize::from),
    })
}

fn request(command: &str, arguments: &Arguments, options: &Options) -> Result<Request> {
    let known = Profile::TARGETS.map(|profile| profile.facts().gfx).join(", ");
    for gpu in &options.targets {
        ensure!(
            Profile::named(&gpu.gfx).is_some(),
            "--run: the mock cannot be a {}; give --target with {known}",
            gpu.gfx
        );
    }
    let mut environment = Environment::find()?;
    if let Some(python) = arguments.python.as_deref().filter(|python| python.components().count() > 1) {
        environment.prefer_python(&std::path::absolute(python)?)?;
    }
    Ok(Request {
        command: command.to_owned(),
        rocready: std::env::current_exe().context("cannot find rocready's own program")?,
        environment,
        checks: arguments
            .check
            .iter()
            .filter_map(|check| Some(check.to_possible_value()?.get_name().to_owned()))
            .collect(),
        time_limit: Duration::from_secs(arguments.run_timeout.into()),
    })
}

/// As the shell sees it, or else as the project's build would.
fn include_folder(folder: &Path, root: &Path) -> Result<PathBuf> {
    let found = [folder.to_owned(), root.join(folder)].into_iter().find(|found| found.is_dir());
    Ok(found.with_context(|| format!("-I {}: there is no such folder", folder.display()))?.canonicalize()?)
}

fn architecture(text: &str) -> Result<u32> {
    let number = text.trim_start_matches("sm_").trim_end_matches(['a', 'f']).replace('.', "").parse().unwrap_or(0);
    ensure!((30..1000).contains(&number), "give one such as 80, sm_90 or 8.9");
    Ok(number)
}

/// A bar on a terminal, and a line for each file in a log.
fn progress() -> impl Fn(usize, usize, Option<&Unit>) + Sync {
    let style = ProgressStyle::with_template("Compiling {wide_bar} {human_pos}/{human_len} {elapsed}");
    let bar = ProgressBar::no_length().with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()));
    let bar = bar.with_finish(ProgressFinish::AndClear);
    move |done, total, unit| match unit {
        Some(unit) if bar.is_hidden() => note(report::progress(done, total, unit)),
        Some(_) => bar.inc(1),
        None => {
            bar.set_length(total as u64);
            bar.enable_steady_tick(Duration::from_secs(1));
        }
    }
}
