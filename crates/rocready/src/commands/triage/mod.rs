use std::fs::File;
use std::io::{self, IsTerminal, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use rocready_core::{MAX_FILE_BYTES, grouped, read_bytes};
use rocready_host::Snapshot;
use rocready_report::triage as report;
use rocready_triage::{Problem, log, runs};

use super::Format;
use crate::Outcome;
use crate::output::{Output, note_styled};

const EXAMPLES: &str = "Examples:
  rocready triage ci.log.gz dmesg.log
  pytest 2>&1 | rocready triage --snapshot worker.json
  rocready triage --runs runs.csv";

/// Name the cause of a failed run, from its log or from a table of runs
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// The logs of one run, plain or gzip [default: standard input]
    #[arg(value_name = "LOG")]
    logs: Vec<PathBuf>,
    /// Tell causes apart by what `rocready doctor --save` found on the run's machine
    #[arg(long, value_name = "FILE")]
    snapshot: Option<PathBuf>,
    /// Find what failed runs share, in a CSV table with a row for each run and a `result` column
    #[arg(long, value_name = "FILE", conflicts_with_all = ["logs", "snapshot"])]
    runs: Option<PathBuf>,
    /// List the causes that a log can be given
    #[arg(long, conflicts_with_all = ["logs", "snapshot", "runs", "format"])]
    list: bool,
    /// How to print the result
    #[arg(long, value_enum, ignore_case = true, default_value_t)]
    format: Format,
    /// Show every cause, test and explanation in full
    #[arg(long)]
    all: bool,
    #[command(flatten)]
    output: Output,
}

pub fn run(arguments: Arguments) -> Result<Outcome> {
    arguments.output.warn_unless_named_for(arguments.format);
    match &arguments.runs {
        Some(table) => compare_runs(table, &arguments)?,
        None if arguments.list => arguments.output.write(report::list)?,
        None => diagnose_logs(&arguments)?,
    }
    Ok(Outcome::Done)
}

fn diagnose_logs(arguments: &Arguments) -> Result<()> {
    let read_snapshot = |path: &Path| Snapshot::read(path).with_context(|| format!("cannot read {}", path.display()));
    let snapshot = arguments.snapshot.as_deref().map(read_snapshot).transpose()?;
    let mut paths: Vec<&Path> = arguments.logs.iter().map(PathBuf::as_path).collect();
    if paths.is_empty() {
        ensure!(!io::stdin().is_terminal(), "name a log, pipe one in, or give a table of runs with --runs");
        paths.push(Path::new("-"));
    }
    arguments.output.spare(paths.iter().copied().chain(arguments.snapshot.as_deref()))?;
    let (mut scans, mut problems) = (Vec::new(), Vec::new());
    for path in paths {
        let name = name(path);
        match open(path).map_err(Into::into).and_then(|reader| log::scan(&name, reader, None)) {
            Ok(scan) => scans.push(scan),
            Err(error) => problems.push(Problem { path: name, message: error.to_string() }),
        }
    }
    if let Some((last, others)) = problems.split_last().filter(|_| scans.is_empty()) {
        warn(others);
        bail!("cannot read {}: {}", last.path, last.message);
    }
    for scan in scans.iter().filter(|scan| scan.has_more_failed_tests) {
        let message = format!(
            "it names more failed tests than the limit of {}; the rest are not listed",
            grouped(log::MAX_FAILED_TESTS)
        );
        problems.push(Problem { path: scan.name.clone(), message });
    }
    warn(&problems);
    let diagnosis = rocready_triage::diagnose(scans, snapshot.as_ref());
    arguments.output.write(|out| match arguments.format {
        Format::Text => report::logs_text(&diagnosis, arguments.all, out),
        Format::Json => report::json::logs(&diagnosis, &problems, out),
    })
}

fn compare_runs(table: &Path, arguments: &Arguments) -> Result<()> {
    let compare = || -> Result<_> {
        let bytes = read_bytes(open(table)?, MAX_FILE_BYTES)?;
        Ok(runs::compare(bytes, table.parent().unwrap_or(Path::new("")))?)
    };
    let result = compare().with_context(|| format!("cannot read {}", name(table)))?;
    arguments.output.spare(result.files.iter().map(PathBuf::as_path).chain([table]))?;
    warn(&result.problems);
    arguments.output.write(|out| match arguments.format {
        Format::Text => report::runs_text(&result, &name(table), arguments.all, out),
        Format::Json => report::json::runs(&result, out),
    })
}

fn open(path: &Path) -> io::Result<Box<dyn Read>> {
    Ok(if path == Path::new("-") { Box::new(io::stdin().lock()) } else { Box::new(File::open(path)?) })
}

fn name(path: &Path) -> String {
    if path == Path::new("-") { "standard input".into() } else { path.display().to_string() }
}

fn warn(problems: &[Problem]) {
    note_styled(|out| report::problems(problems, out));
}
