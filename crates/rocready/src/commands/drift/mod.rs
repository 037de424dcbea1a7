mod scope;
mod sides;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use rocready_drift::Options;
use rocready_history::Workspace;
use rocready_history::timeline::Date;
use rocready_report::drift::{self as report, Comparison, Fork};

use self::scope::{Filters, Scope};
use self::sides::Sources;
use crate::Outcome;
use crate::folder::repository_root;
use crate::output::{Output, note, spinner};
use crate::project::Platforms;
use crate::settings::Settings;
use crate::workers::on_workers;

const EXAMPLES: &str =
    "A SIDE is a revision of the repository at PATH, or a folder or git URL with an optional #REVISION.

Examples:
  rocready drift --upstream upstream/main
  rocready drift --upstream https://github.com/NVIDIA/apex --fork https://github.com/ROCm/apex
  rocready drift --upstream main --fork release,staging --path offload
  rocready drift --upstream main --history --format html -o drift.html
  rocready drift --upstream ../zlib#v1.3 --map third_party/zlib=. --max-fork-lines 500";

/// Show what a fork holds that its upstream lacks, and what to send first
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// The repository whose revisions are meant; a folder in it narrows the report to that folder
    #[arg(default_value = ".")]
    path: PathBuf,
    /// The original project
    #[arg(long, value_name = "SIDE")]
    upstream: String,
    /// The fork; several are shown side by side
    #[arg(long, value_name = "SIDE", default_value = "HEAD", value_delimiter = ',')]
    fork: Vec<String>,
    /// Take each side as it stood at the end of this day in UTC, such as 2026-05-26
    #[arg(long, value_name = "DATE")]
    as_of: Option<Date>,
    #[command(flatten)]
    filters: Filters,
    /// Give the divergence at the end of each month
    #[arg(long)]
    history: bool,
    /// Sum lines up by this many levels of folders
    #[arg(long, value_name = "N", default_value_t = 2, value_parser = clap::value_parser!(u8).range(1..))]
    folder_depth: u8,
    /// Exit with 1 if a fork has more than N fork-only lines, or if they cannot all be counted
    #[arg(long, value_name = "N")]
    max_fork_lines: Option<usize>,
    #[command(flatten)]
    platforms: Platforms,
    /// How to print the result
    #[arg(long, value_enum, ignore_case = true, default_value_t)]
    format: Format,
    /// Show every row and commit
    #[arg(long)]
    all: bool,
    #[command(flatten)]
    output: Output,
}

#[derive(Clone, Copy, Default, PartialEq, clap::ValueEnum)]
enum Format {
    #[default]
    Text,
    Json,
    Markdown,
    Html,
}

pub fn run(arguments: Arguments) -> Result<Outcome> {
    arguments.output.warn_unless_named_for(arguments.format);
    arguments.output.spare_project(&arguments.path)?;
    // A side may be a folder, with or without a revision.
    let sides = arguments.fork.iter().chain([&arguments.upstream]);
    let places = sides.flat_map(|side| [side.as_str(), side.rsplit_once('#').map_or("", |(place, _)| place)]);
    arguments.output.spare(places.filter(|place| Path::new(place).is_dir()))?;
    let comparison = compare(&arguments)?;
    arguments.output.write(|out| match arguments.format {
        Format::Text => report::text::write(&comparison, arguments.all, out),
        Format::Json => report::json::write(&comparison, out),
        Format::Markdown => report::markdown::write(&comparison, arguments.all, out),
        Format::Html => report::html::write(&comparison, out),
    })?;
    if arguments.format != Format::Text || !arguments.output.is_terminal() {
        report::warnings(&comparison).for_each(|warning| note(format_args!("warning: {warning}")));
    }
    let failures: Vec<String> = report::gate_failures(&comparison).collect();
    failures.iter().for_each(|failure| note(format_args!("failed {failure}")));
    Ok(if failures.is_empty() { Outcome::Done } else { Outcome::GateFailed })
}

fn compare(arguments: &Arguments) -> Result<Comparison> {
    let targets = arguments.platforms.options(&Settings::default(), &[])?.targets;
    let spinner = spinner();
    let mut sources = Sources::new(&arguments.path)?;
    let mut open = |flag: &str, name: &str| {
        spinner.set_message(format!("Reading {flag}"));
        sources.open(name, arguments.as_of).with_context(|| format!("bad {flag}"))
    };
    let upstream = open("--upstream", &arguments.upstream)?;
    let forks: Vec<_> = arguments.fork.iter().map(|fork| open("--fork", fork)).collect::<Result<_>>()?;

    let workspace = Workspace::over(&sources.repositories())?;
    let upstream_commit = upstream.commit(&workspace)?;
    let fork_commits: Vec<_> = forks.iter().map(|fork| fork.commit(&workspace)).collect::<Result<_>>()?;
    let scope = Scope::new(&arguments.filters, sources.prefix())?;
    scope.check(workspace.repository(), &upstream_commit, &fork_commits)?;
    let includes = |path: &str| scope.includes(path);
    let options = Options {
        filter: scope.is_narrow().then_some(&includes),
        mappings: scope.mappings.clone(),
        depth: usize::from(arguments.folder_depth) + scope.depth(),
        history: arguments.history,
        as_of: arguments.as_of,
        targets,
    };
    spinner.set_message("Comparing");
    let mut measured = Vec::new();
    for (fork, commit) in forks.into_iter().zip(&fork_commits) {
        let drift = on_workers(|| rocready_drift::measure(&workspace, &upstream_commit, commit, &options))?;
        let mut drift =
            drift.with_context(|| format!("cannot compare {} with {}", fork.side.name, upstream.side.name))?;
        drift.enter(sources.prefix());
        measured.push(Fork { side: fork.side, drift });
    }
    let is_revision = |side: &String| !side.contains([':', '#']) && !Path::new(side).is_dir();
    let folder = arguments.path.canonicalize().ok().filter(|_| arguments.fork.iter().any(is_revision));
    let top = folder.as_deref().and_then(repository_root);
    Ok(Comparison {
        project: top.and_then(|top| Some(top.file_name()?.to_string_lossy().into_owned())),
        upstream: upstream.side,
        forks: measured,
        paths: scope.shown(),
        max_fork_lines: arguments.max_fork_lines,
    })
}
