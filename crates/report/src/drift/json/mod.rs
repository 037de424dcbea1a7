//! `rocready.drift/1`. Fields may be added to these types; none may change its name or meaning.

mod fill;

use std::io::{self, Write};

use schemars::JsonSchema;
use serde::Serialize;

use super::Comparison;

const SCHEMA: &str = "rocready.drift/1";

pub fn write(comparison: &Comparison, out: &mut dyn Write) -> io::Result<()> {
    let mut forks = comparison.forks.iter().map(|fork| Fork::new(comparison, fork));
    let report = Report {
        schema: SCHEMA,
        version: env!("CARGO_PKG_VERSION"),
        paths: &comparison.paths,
        max_fork_lines: comparison.max_fork_lines,
        first: forks.next().ok_or_else(|| io::Error::other("there is no fork"))?,
        other_forks: forks.collect(),
    };
    crate::write_json(&report, out)
}

/// The JSON Schema of what [`write`] prints.
pub fn schema() -> String {
    crate::schema_of::<Report>()
}

/// The result of `rocready drift --format json`. The first fork's fields stand at the top.
#[derive(Serialize, JsonSchema)]
#[schemars(title = "rocready drift report")]
struct Report<'a> {
    #[schemars(extend("const" = SCHEMA))]
    schema: &'a str,
    /// The version of rocready that wrote the report.
    version: &'a str,
    /// What `--path` named.
    paths: &'a [String],
    max_fork_lines: Option<usize>,
    #[serde(flatten)]
    first: Fork<'a>,
    other_forks: Vec<Fork<'a>>,
}

#[derive(Serialize, JsonSchema)]
struct Fork<'a> {
    fork: Side<'a>,
    upstream: Side<'a>,
    /// Null where the two share no history.
    merge_base: Option<&'a str>,
    /// The standing in words.
    summary: String,
    /// The commits that only the fork has, merges included. With a filter, those that are no merge and change a path in it.
    ahead: usize,
    /// The same for upstream.
    behind: usize,
    /// How many commits have each status.
    counts: Counts,
    /// The lines, not blank, that the fork wrote and still has, and that upstream never had.
    fork_only_lines: usize,
    /// The fork's own commits but merges, each after its parents. Empty where there is no merge base.
    commits: Vec<Commit<'a>>,
    /// The fork's surviving lines, most fork-only lines first.
    folders: Vec<Share<'a>>,
    files: Vec<Share<'a>>,
    conflicts: &'a [String],
    /// Whether no trial merge stands behind `conflicts`.
    conflicts_estimated: bool,
    /// Source files whose fork-only lines have no test beside them.
    untested: Vec<&'a str>,
    tests: Tests<'a>,
    /// What to send upstream first.
    suggestions: Vec<Suggestion<'a>>,
    /// The fork-only commits that are not suggested.
    held_back: Vec<HeldBack<'a>>,
    /// The fork-only lines, and the fork's lines that upstream has or once had.
    surviving_lines: usize,
    /// Set where the files were compared in place of the commits.
    trees: Option<Trees<'a>>,
    /// With `--history`, oldest first.
    #[serde(skip_serializing_if = "Option::is_none")]
    history: Option<Vec<Month<'a>>>,
    /// Whether all of the fork's own work could be read.
    complete: bool,
    problems: Vec<Problem<'a>>,
    /// The paths of which the repository lacks a version.
    missing_files: &'a [String],
}

#[derive(Serialize, JsonSchema)]
struct Side<'a> {
    /// As it was given.
    name: &'a str,
    /// Null for a plain folder, as is `date`.
    commit: Option<&'a str>,
    date: Option<String>,
}

#[derive(Serialize, JsonSchema)]
struct Counts {
    upstreamed: usize,
    partly_upstreamed: usize,
    fork_only: usize,
    undone: usize,
    unknown: usize,
}

#[derive(Serialize, JsonSchema)]
struct Commit<'a> {
    id: &'a str,
    /// `unknown` only where the repository lacks the commit's contents.
    #[schemars(extend("enum" = ["upstreamed", "partly-upstreamed", "fork-only", "undone", "unknown"]))]
    status: &'a str,
    /// `likely` where missing objects could change the status.
    #[schemars(extend("enum" = ["certain", "likely"]))]
    confidence: &'a str,
    subject: &'a str,
    author: &'a str,
    /// When it was written, in UTC.
    date: String,
    /// The upstream commit that holds most of its work.
    upstream_commit: Option<&'a str>,
    /// Up to five upstream commits that hold its work, that one first.
    evidence: Vec<Evidence<'a>>,
    /// `picked` covers a rebase, and a pick from upstream.
    #[schemars(extend("enum" = ["picked", "reworded", "squashed", "moved", null]))]
    how: Option<&'a str>,
    undone_by: Option<&'a str>,
    undoes: Option<&'a str>,
    changes: Changes,
    /// Its share of the fork's `fork_only_lines`.
    fork_only_lines: usize,
    files: usize,
    /// The other forks that hold the same change.
    also_in: Vec<&'a str>,
}

#[derive(Serialize, JsonSchema)]
struct Evidence<'a> {
    id: &'a str,
    subject: &'a str,
}

/// What the status rests on: significant lines added or deleted, and changes of a file that no line shows.
#[derive(Serialize, JsonSchema)]
struct Changes {
    /// Upstream has them, or had them.
    upstream: usize,
    fork_only: usize,
    /// Neither side has them.
    gone: usize,
}

#[derive(Serialize, JsonSchema)]
struct Share<'a> {
    /// `.` for the top folder.
    path: &'a str,
    fork_only_lines: usize,
    upstreamed_lines: usize,
    /// How many files have fork-only lines.
    files: usize,
    /// Of the fork-only lines, counted to `--as-of` or else to the newer side's date.
    median_age_days: Option<usize>,
    oldest_age_days: Option<usize>,
}

/// Those that upstream has not lost too, as `path::Class::name` or `path::name`.
#[derive(Serialize, JsonSchema)]
struct Tests<'a> {
    deleted: &'a [String],
    turned_off: &'a [String],
}

#[derive(Serialize, JsonSchema)]
struct HeldBack<'a> {
    id: &'a str,
    /// One of `not-tried`, `conflicts`, `dependent`, `large`, `rewritten`, `no-place`, `only-skips`, `redirects`, `pins` and
    /// `uncertain`.
    reason: &'a str,
}

#[derive(Serialize, JsonSchema)]
struct Suggestion<'a> {
    id: &'a str,
    subject: &'a str,
    paths: &'a [String],
    added_lines: usize,
    removed_lines: usize,
    has_test: bool,
}

#[derive(Serialize, JsonSchema)]
struct Trees<'a> {
    /// How many files are the same.
    same: usize,
    differences: Vec<Difference<'a>>,
}

#[derive(Serialize, JsonSchema)]
struct Difference<'a> {
    /// Null for a file that only upstream has.
    path: Option<&'a str>,
    /// Null for a file that only the fork has.
    upstream_path: Option<&'a str>,
    fork_only_lines: usize,
    upstream_only_lines: usize,
}

#[derive(Serialize, JsonSchema)]
struct Month<'a> {
    /// Such as `2026-05`.
    month: &'a str,
    date: String,
    fork_commit: &'a str,
    upstream_commit: Option<&'a str>,
    ahead: usize,
    behind: usize,
    fork_only_lines: usize,
    files: usize,
}

#[derive(Serialize, JsonSchema)]
struct Problem<'a> {
    message: &'a str,
}
