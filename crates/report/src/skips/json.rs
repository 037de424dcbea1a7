//! `rocready.skips/1`. Fields may be added to these types; none may change its name or meaning.

use std::io::{self, Write};

use rocready_skips as skips;
use schemars::JsonSchema;
use serde::Serialize;

use super::names;

const SCHEMA: &str = "rocready.skips/1";

pub fn write(report: &super::Report, out: &mut dyn Write) -> io::Result<()> {
    crate::write_json(&Report::new(report), out)
}

/// The JSON Schema of what [`write`] prints.
pub fn schema() -> String {
    crate::schema_of::<Report>()
}

/// The result of `rocready skips --format json`. A test is named `path::Class::name` or `path::name`, and a generated
/// case of one has `[case]` after that.
#[derive(Serialize, JsonSchema)]
#[schemars(title = "rocready skips report")]
struct Report<'a> {
    #[schemars(extend("const" = SCHEMA))]
    schema: &'a str,
    /// The version of rocready that wrote the report.
    version: &'a str,
    /// The GPUs, and the release, whose losses are counted.
    targets: &'a [&'a str],
    rocm: String,
    /// The result in words.
    summary: String,
    /// Why the answer is partial, if it is.
    partial: &'a [String],
    counts: Counts,
    areas: Vec<Share<'a>>,
    /// Each GPU under the chosen release.
    gpus: Vec<Share<'a>>,
    /// Each release on the targets.
    releases: Vec<Share<'a>>,
    /// On any GPU and release, by path and line.
    sites: Vec<Site<'a>>,
    /// The sites that a waiver sets aside.
    waived: Vec<Site<'a>>,
    workarounds: Vec<Workaround<'a>>,
    /// With `--since`, the revision, and the counts there.
    #[serde(skip_serializing_if = "Option::is_none")]
    since: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    counts_before: Option<Counts>,
    #[serde(skip_serializing_if = "Option::is_none")]
    changes: Option<Changes<'a>>,
    /// Re-enabled minus added.
    #[serde(skip_serializing_if = "Option::is_none")]
    net_reenables: Option<i64>,
    /// With `--history`, oldest first.
    #[serde(skip_serializing_if = "Option::is_none")]
    history: Option<Vec<Period<'a>>>,
    /// With `--junit`.
    #[serde(skip_serializing_if = "Option::is_none")]
    junit: Option<Runs<'a>>,
    /// Files that could not be read or fully parsed.
    problems: Vec<Problem<'a>>,
}

/// Numbers of tests.
#[derive(Serialize, JsonSchema)]
struct Counts {
    tests: usize,
    /// Those that ROCm loses, whole or in part, and CUDA keeps.
    debt: usize,
    /// Those of the debt that are lost whole.
    whole: usize,
    /// Those of the debt that no test report shows as skipped or xfailed.
    silent: usize,
    /// Those that only have a looser tolerance.
    loosened: usize,
    /// Those that only a CUDA-only gate holds back.
    cuda_only: usize,
    waived: usize,
}

#[derive(Serialize, JsonSchema)]
struct Share<'a> {
    name: &'a str,
    debt: usize,
    tests: usize,
}

/// A decorator or an entry, or a guard with its action.
#[derive(Serialize, JsonSchema)]
struct Site<'a> {
    path: &'a str,
    line: u32,
    end_line: u32,
    #[schemars(extend("enum" = ["debt", "cuda-only"]))]
    bucket: &'a str,
    #[schemars(extend("enum" = names::KINDS.map(|kind| kind.1)))]
    kind: &'a str,
    /// Any of `partial`, `some-gpus`, `some-releases`, `expired`, `upcoming`, `shadowed`, `stale`, `nvidia-feature`,
    /// `run-elsewhere`, `indirect` and `likely`.
    tags: Vec<&'a str>,
    tests: &'a [String],
    /// The one that is given, or else the comment beside it.
    reason: Option<&'a str>,
    issues: &'a [String],
    area: &'a str,
    /// Whether it hits one of the report's targets under the report's release.
    counted: bool,
    /// The GPUs and the known releases that it hits.
    targets: &'a [&'a str],
    releases: Vec<String>,
    /// With `--history`.
    age: Option<Age>,
    /// The reason of its waiver.
    #[serde(skip_serializing_if = "Option::is_none")]
    waiver: Option<&'a str>,
}

/// How long a site's oldest test has been off with no break.
#[derive(Serialize, JsonSchema)]
struct Age {
    /// The end of the first period in which it was off.
    since: String,
    /// From then to the newest commit.
    days: i64,
    /// Whether it was off already before the history that was read.
    at_least: bool,
}

/// A branch outside the tests that only ROCm takes.
#[derive(Serialize, JsonSchema)]
struct Workaround<'a> {
    path: &'a str,
    line: u32,
    code: &'a str,
    reason: Option<&'a str>,
    issues: &'a [String],
}

/// Tests by their later names, but for the deleted ones.
#[derive(Serialize, JsonSchema)]
struct Changes<'a> {
    added: &'a [String],
    /// They still exist, and run again.
    reenabled: &'a [String],
    deleted: &'a [String],
    /// Still off, under another path or by another means.
    moved: &'a [String],
    /// Off in part before, and whole now.
    widened: &'a [String],
}

#[derive(Serialize, JsonSchema)]
struct Period<'a> {
    /// `2026-05`, `2026-Q2` or a short commit id.
    period: &'a str,
    /// Its last day in UTC, or that of the newest commit.
    date: String,
    commit: &'a str,
    debt: usize,
    tests: usize,
    /// Null where the state before it is not known.
    changes: Option<Changes<'a>>,
    net_reenables: Option<i64>,
    /// How many files git lacks, which count as they were at a later time.
    unread_files: usize,
}

#[derive(Serialize, JsonSchema)]
struct Runs<'a> {
    /// How many cases pass on CUDA; null without `--junit-reference`.
    reference_passes: Option<usize>,
    /// How many of those pass on ROCm.
    passes: usize,
    /// The others.
    gaps: Vec<Gap<'a>>,
    /// Tests that are off whole, and that the ROCm run reports as passed.
    false_passes: &'a [String],
    reenabled: Vec<Reenabled<'a>>,
}

#[derive(Serialize, JsonSchema)]
struct Gap<'a> {
    case: &'a str,
    #[schemars(extend("enum" = ["failed", "xfailed", "skipped", "not-run"]))]
    result: &'a str,
    message: &'a str,
    test: Option<&'a str>,
    /// Whether a site accounts for it.
    explained: bool,
}

#[derive(Serialize, JsonSchema)]
struct Reenabled<'a> {
    test: &'a str,
    /// The worst of its cases.
    #[schemars(extend("enum" = ["passed", "failed", "xfailed", "skipped", "not-run"]))]
    result: &'a str,
}

#[derive(Serialize, JsonSchema)]
struct Problem<'a> {
    path: &'a str,
    message: &'a str,
}

impl<'a> Report<'a> {
    fn new(report: &'a super::Report) -> Self {
        let ledger = report.ledger;
        let shares = |shares: &'a [skips::Share]| {
            shares.iter().map(|it| Share { name: &it.name, debt: it.debt, tests: it.tests }).collect()
        };
        let sites = |is_waived: bool| {
            let chosen = ledger.sites.iter().filter(|site| site.waiver.is_some() == is_waived);
            chosen.map(|site| Site::new(site, report.age(site))).collect()
        };
        let workaround = |it: &'a skips::Workaround| Workaround {
            path: &it.path,
            line: it.line,
            code: &it.code,
            reason: it.reason.as_deref(),
            issues: &it.issues,
        };
        Self {
            schema: SCHEMA,
            version: env!("CARGO_PKG_VERSION"),
            targets: &ledger.targets,
            rocm: ledger.rocm.to_string(),
            summary: report.headline(),
            partial: report.caveats,
            counts: ledger.counts.into(),
            areas: shares(&ledger.areas),
            gpus: shares(&ledger.gpus),
            releases: shares(&ledger.releases),
            sites: sites(false),
            waived: sites(true),
            workarounds: ledger.workarounds.iter().map(workaround).collect(),
            since: report.since.map(|since| since.revision.as_str()),
            counts_before: report.since.map(|since| since.before.into()),
            changes: report.since.map(|since| Changes::new(&since.changes)),
            net_reenables: report.since.map(|since| since.changes.net_reenables()),
            history: report.history.map(|history| history.stages.iter().map(Period::new).collect()),
            junit: report.runs.map(Runs::new),
            problems: ledger.problems.iter().map(|it| Problem { path: &it.path, message: &it.message }).collect(),
        }
    }
}

impl From<skips::Counts> for Counts {
    fn from(skips::Counts { tests, debt, whole, silent, loosened, cuda_only, waived }: skips::Counts) -> Self {
        Self { tests, debt, whole, silent, loosened, cuda_only, waived }
    }
}

impl<'a> Site<'a> {
    fn new(site: &'a skips::Site, age: Option<skips::Age>) -> Self {
        Self {
            path: &site.path,
            line: site.line,
            end_line: site.end_line,
            bucket: names::bucket(site.bucket),
            kind: names::kind(site.kind),
            tags: site.tags.iter().map(names::tag).collect(),
            tests: &site.tests,
            reason: site.reason.as_deref(),
            issues: &site.issues,
            area: &site.area,
            counted: site.counts,
            targets: &site.gpus,
            releases: site.releases.iter().map(ToString::to_string).collect(),
            age: age.map(|age| Age { since: age.since.to_string(), days: age.days, at_least: age.is_older }),
            waiver: site.waiver.as_deref(),
        }
    }
}

impl<'a> Changes<'a> {
    fn new(skips::Changes { added, reenabled, deleted, moved, widened, .. }: &'a skips::Changes) -> Self {
        Self { added, reenabled, deleted, moved, widened }
    }
}

impl<'a> Period<'a> {
    fn new(stage: &'a skips::Stage) -> Self {
        Self {
            period: &stage.point.label,
            date: stage.point.date.to_string(),
            commit: stage.point.commit.as_str(),
            debt: stage.counts.debt,
            tests: stage.counts.tests,
            changes: stage.changes.as_ref().map(Changes::new),
            net_reenables: stage.changes.as_ref().map(skips::Changes::net_reenables),
            unread_files: stage.unread_files,
        }
    }
}

impl<'a> Runs<'a> {
    fn new(runs: &'a skips::Runs) -> Self {
        let gap = |gap: &'a skips::Gap| Gap {
            case: &gap.case,
            result: names::fate(gap.fate),
            message: &gap.message,
            test: gap.test.as_deref(),
            explained: gap.is_explained,
        };
        Self {
            reference_passes: runs.reference_passes,
            passes: runs.passes,
            gaps: runs.gaps.iter().map(gap).collect(),
            false_passes: &runs.false_passes,
            reenabled: runs
                .reenabled
                .iter()
                .map(|(test, fate)| Reenabled { test, result: names::fate(*fate) })
                .collect(),
        }
    }
}
