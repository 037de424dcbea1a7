mod inputs;
mod past;

use std::path::PathBuf;

use anyhow::{Result, bail, ensure};
use rocready_history::timeline::{Date, Period};
use rocready_report::skips::{self as report, Report};
use rocready_scan::Tree;
use rocready_skips::{Runs, Sources};

use crate::Outcome;
use crate::origin::origin_of;
use crate::output::{Output, note};
use crate::project::Selection;
use inputs::Inputs;
use past::Past;

/// A failed gate names this many lines; the report has the rest.
const NAMED_LINES: usize = 10;
const EXAMPLES: &str = "Examples:
  rocready skips
  rocready skips --history --from 2025-01 --format html -o skips.html
  rocready skips --since origin/main --fail-on-increase
  rocready skips --since v2.0 --junit rocm.xml --junit-reference cuda.xml";

/// Count the tests that CUDA runs and ROCm does not, now and over time
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    #[command(flatten)]
    selection: Selection,
    /// Tell which tests were added to the debt, re-enabled, deleted and moved since this git revision
    #[arg(long, value_name = "REV", help_heading = "Over time")]
    since: Option<String>,
    /// Exit with 1 if more tests were turned off than on again, since --since or else since HEAD
    #[arg(long, help_heading = "Over time")]
    fail_on_increase: bool,
    /// Follow the debt through the branch's history, and give each skip's age
    #[arg(long, help_heading = "Over time")]
    history: bool,
    /// The periods of the history
    #[arg(long, value_enum, ignore_case = true, default_value_t, requires = "history", help_heading = "Over time")]
    #[arg(value_name = "PERIOD")]
    by: By,
    /// Start the history at DATE, such as 2025-01 or 2025-01-15
    #[arg(long, value_name = "DATE", requires = "history", help_heading = "Over time")]
    from: Option<Date>,
    /// Count the entries for ROCm in PyTorch's disabled-tests JSON too
    #[arg(long, value_name = "FILE", help_heading = "Other evidence")]
    disabled: Option<PathBuf>,
    /// That list as it was at --since [default: as git has it there, or else unchanged]
    #[arg(long, value_name = "FILE", requires_all = ["disabled", "since"], help_heading = "Other evidence")]
    disabled_before: Option<PathBuf>,
    /// The JUnit XML of a run on ROCm; give it again, or give a folder, for more shards
    #[arg(long, value_name = "ROCM.xml", help_heading = "Other evidence")]
    junit: Vec<PathBuf>,
    /// The JUnit XML of a run on CUDA, to compare with
    #[arg(long, value_name = "CUDA.xml", requires = "junit", help_heading = "Other evidence")]
    junit_reference: Vec<PathBuf>,
    /// How to print the result
    #[arg(long, value_enum, ignore_case = true, default_value_t)]
    format: Format,
    /// Show every site and period
    #[arg(long)]
    all: bool,
    #[command(flatten)]
    output: Output,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum By {
    #[default]
    Month,
    Quarter,
    Commit,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Format {
    #[default]
    Text,
    Json,
    Markdown,
    Html,
    Csv,
}

impl Arguments {
    fn earlier_revision(&self) -> Option<&str> {
        self.since.as_deref().or(self.fail_on_increase.then_some("HEAD"))
    }

    fn period(&self) -> Period {
        match self.by {
            By::Month => Period::Month,
            By::Quarter => Period::Quarter,
            By::Commit => Period::Commit,
        }
    }
}

pub fn run(arguments: Arguments) -> Result<Outcome> {
    arguments.output.warn_unless_named_for(arguments.format);
    let (project, past) = Past::open(&arguments)?;
    arguments.output.spare_project(&project.path)?;
    arguments.output.spare(arguments.disabled.iter().chain(&arguments.disabled_before))?;
    arguments.output.spare(arguments.junit.iter().chain(&arguments.junit_reference))?;
    let (options, inputs) = (inputs::options(&project)?, Inputs::read(&arguments, &project)?);
    let mut caveats = Vec::new();
    let (ledger, since, history) = project.read(|folder| {
        let mut sources = Sources::new(&options, folder.name());
        sources.load(folder);
        let mut ledger = sources.ledger(inputs.disabled.as_ref());
        ledger.problems.extend_from_slice(folder.left_out().1);
        let Some(past) = &past else { return Ok((ledger, None, None)) };
        let since = past.since(&arguments, &project, &inputs, &sources, &ledger, &mut caveats)?;
        let history = arguments.history.then(|| past.history(&arguments, &project, sources, &mut caveats));
        anyhow::Ok((ledger, since, history.transpose()?))
    })??;
    for reason in &ledger.unused_waivers {
        note(format_args!("note: the waiver {reason:?} sets no test aside"));
    }
    let changes = since.as_ref().map(|since| &since.changes);
    let changes = changes.or_else(|| history.as_ref()?.stages.last()?.changes.as_ref());
    let runs = inputs
        .rocm_run
        .as_deref()
        .map(|rocm| Runs::compare(rocm, inputs.cuda_run.as_deref(), &ledger.snapshot, changes));
    let (name, since) = (project.name(), since.as_ref());
    let origin = matches!(arguments.format, Format::Html).then(|| origin_of(&project.root)).flatten();
    let report = Report {
        origin: origin.as_ref(),
        name: &name,
        ledger: &ledger,
        since,
        history: history.as_ref(),
        runs: runs.as_ref(),
        caveats: &caveats,
    };
    arguments.output.write(|out| match arguments.format {
        Format::Text => report::text::write(&report, arguments.all, out),
        Format::Json => report::json::write(&report, out),
        Format::Markdown => report::markdown::write(&report, arguments.all, out),
        Format::Html => report::html::write(&report, out),
        Format::Csv => report::csv::write(&report, out),
    })?;
    if matches!(arguments.format, Format::Csv) {
        caveats.iter().for_each(|caveat| note(format_args!("warning: the answer is partial. {caveat}")));
    }
    let Some(since) = since.filter(|_| arguments.fail_on_increase) else { return Ok(Outcome::Done) };
    if since.changes.is_increase() {
        let (off, on) = (since.changes.added.len() + since.changes.widened.len(), since.changes.reenabled.len());
        note(format_args!(
            "failed: the skip debt has grown since {}: {off} turned off, {on} re-enabled",
            since.revision.escape_debug()
        ));
        for (test, (path, line)) in since.lines.iter().take(NAMED_LINES) {
            note(format_args!("  {}:{line} turns off {}", path.escape_debug(), test.escape_debug()));
        }
        return Ok(Outcome::GateFailed);
    }
    ensure!(
        since.is_whole,
        "cannot tell whether the debt has grown, as git lacks files; run `git fetch --refetch --no-filter`"
    );
    if let Some(first) = since.unread.first() {
        let more =
            if since.unread.len() > 1 { format!(" (and {} more)", since.unread.len() - 1) } else { String::new() };
        bail!(
            "cannot tell whether the debt has grown: {}: {}{more}; correct it, or leave it out with --exclude",
            first.path.escape_debug(),
            first.message.replace(char::is_control, " ")
        );
    }
    Ok(Outcome::Done)
}
