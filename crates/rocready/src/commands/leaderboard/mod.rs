pub mod site;
pub mod source;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use self::site::Site;
use self::source::{CloneLimits, Source};
use crate::output::note;
use crate::project::Platforms;
use crate::{Outcome, input};

const WELL_KNOWN: &str = include_str!("well-known.txt");

const EXAMPLES: &str = "Examples:
  rocready leaderboard --well-known -o site
  rocready leaderboard ours/ https://github.com/state-spaces/mamba -o site
  rocready leaderboard reports/*.json -o site";

/// Rank projects by readiness, as a static site
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// Folders, git URLs, or reports saved by `scan --format json`
    #[arg(value_name = "PROJECT", required_unless_present_any = ["list", "well_known"])]
    projects: Vec<PathBuf>,
    /// Add the projects in FILE, one a line
    #[arg(long, value_name = "FILE")]
    list: Vec<PathBuf>,
    /// Add the built-in list of well-known CUDA projects, which are cloned from GitHub
    #[arg(long)]
    well_known: bool,
    /// The folder to write the site in
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
    #[command(flatten)]
    platforms: Platforms,
    #[command(flatten)]
    limits: CloneLimits,
}

pub fn run(arguments: Arguments) -> Result<Outcome> {
    let (options, limits) = (source::impartial(&arguments.platforms)?, arguments.limits.limits());
    let sources = arguments.sources()?;
    let mut site = Site::open(&arguments.output)?;
    // Nothing is written before every project is read, since a saved report may lie in the site.
    let mut results = Vec::new();
    for (number, source) in (1..).zip(&sources) {
        note(format_args!("[{number}/{}] {source}", sources.len()));
        let report = source.report(&options, &limits, &|_| ());
        results.push((source, report.inspect_err(|error| note(format_args!("warning: {error:#}")))));
    }
    let (index, failed) = (site.index(), results.iter().filter(|(_, report)| report.is_err()).count());
    let _only_writer = site.lock()?;
    let has_scores = site.board.entries().iter().any(|entry| entry.standing.is_some());
    ensure!(failed < sources.len() || !has_scores, "every project failed; {} is left as it was", index.display());
    let kept = site.rank(&results)?;
    ensure!(failed < sources.len(), "every project failed; {} gives each cause", index.display());
    let kept = if kept > 0 { format!(", {kept} kept from before") } else { String::new() };
    note(format_args!("Wrote {}: {} scanned, {failed} failed{kept}.", index.display(), sources.len() - failed));
    Ok(Outcome::Done)
}

impl Arguments {
    /// Each project once, in the order given.
    fn sources(&self) -> Result<Vec<Source>> {
        let mut sources: Vec<Source> = self.projects.iter().map(|given| Source::new(given, Path::new(""))).collect();
        for file in &self.list {
            let text = input::text(file).with_context(|| format!("cannot read the list {}", file.display()))?;
            sources.extend(listed(&text, file.parent().unwrap_or(file)));
        }
        if self.well_known {
            sources.extend(listed(WELL_KNOWN, Path::new("")));
        }
        let mut seen = std::collections::HashSet::new();
        sources.retain(|source| seen.insert(source.clone()));
        ensure!(!sources.is_empty(), "the list names no project; give a folder, a git URL or a report on each line");
        Ok(sources)
    }
}

fn listed(text: &str, folder: &Path) -> impl Iterator<Item = Source> {
    text.lines().map(entry).filter(|entry| !entry.is_empty()).map(move |entry| Source::new(Path::new(entry), folder))
}

/// A line of a list, without its quotes and its comment.
fn entry(line: &str) -> &str {
    let line = line.trim();
    let quoted = ['"', '\''].into_iter().find_map(|quote| Some(line.strip_prefix(quote)?.split_once(quote)?.0));
    let comment = line.match_indices('#').find(|&(at, _)| at == 0 || line[..at].ends_with(char::is_whitespace));
    quoted.unwrap_or_else(|| comment.map_or(line, |(at, _)| line[..at].trim_end()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_built_in_list_holds_distinct_public_urls() {
        let sources: std::collections::HashSet<Source> = listed(WELL_KNOWN, Path::new("")).collect();
        assert_eq!(sources.len(), 25);
        assert!(sources.iter().all(|source| matches!(source, Source::Url(url) if url.starts_with("https://"))));
    }
}
