//! `rocready.triage/1`. Fields may be added to these types; none may change its name or meaning.

use std::collections::BTreeMap;
use std::io::{self, Write};

use rocready_triage::log::Status;
use rocready_triage::{self as triage, Diagnosis, Suspect, catalog, runs};
use schemars::JsonSchema;
use serde::Serialize;

use super::{logs as log_text, runs as run_text};

const SCHEMA: &str = "rocready.triage/1";

pub fn logs(diagnosis: &Diagnosis, problems: &[triage::Problem], out: &mut dyn Write) -> io::Result<()> {
    let (_, label, sentence) = log_text::headline(diagnosis);
    let body = Body::Logs(Logs {
        knowledge_date: catalog::date(),
        status: status(diagnosis.status),
        logs: diagnosis
            .logs
            .iter()
            .map(|log| Log { path: &log.name, lines: log.lines, status: status(log.status) })
            .collect(),
        causes: diagnosis.causes.iter().map(Cause::new).collect(),
        notes: diagnosis.notes.iter().map(Cause::new).collect(),
        failed_tests: diagnosis.failed_tests(),
        errors: diagnosis.failures().iter().map(Line::new).collect(),
        snapshot_alarms: diagnosis.alarms.iter().flatten().map(|check| check.id).collect(),
        capture_next: log_text::capture_next(diagnosis),
    });
    write(format!("{label}. {sentence}"), body, problems, out)
}

pub fn runs(result: &runs::Comparison, out: &mut dyn Write) -> io::Result<()> {
    let (_, label, sentence) = run_text::headline(&result.analysis);
    let log_causes = result.log_causes.iter().map(|&(cause, runs)| LogCause { id: &cause.id, runs, fix: &cause.fix });
    let tests =
        result.tests.iter().map(|group| Tests { names: &group.names, analysis: Analysis::new(&group.analysis) });
    let body = Body::Runs(Runs {
        factors: &result.factors,
        ignored_factors: &result.ignored,
        rows_without_result: result.rows_without_result,
        analysis: Analysis::new(&result.analysis),
        tests: tests.collect(),
        tests_left_out: result.tests_left_out,
        log_causes: log_causes.collect(),
    });
    write(format!("{label}. {sentence}"), body, &result.problems, out)
}

/// The JSON Schema of what [`logs`] and [`runs`] print.
pub fn schema() -> String {
    crate::schema_of::<Report>()
}

fn write(summary: String, body: Body, problems: &[triage::Problem], out: &mut dyn Write) -> io::Result<()> {
    let problems = problems.iter().map(|problem| Problem { path: &problem.path, message: &problem.message }).collect();
    let report = Report { schema: SCHEMA, version: env!("CARGO_PKG_VERSION"), summary, body, problems };
    crate::write_json(&report, out)
}

fn status(status: Status) -> &'static str {
    match status {
        Status::Passed => "passed",
        Status::Unknown => "unknown",
        Status::Failed => "failed",
    }
}

/// The result of `rocready triage --format json`, for logs or for `--runs`.
#[derive(Serialize, JsonSchema)]
#[schemars(title = "rocready triage report")]
struct Report<'a> {
    #[schemars(extend("const" = SCHEMA))]
    schema: &'a str,
    /// The version of rocready that wrote the report.
    version: &'a str,
    /// The verdict in words.
    summary: String,
    #[serde(flatten)]
    body: Body<'a>,
    /// Files that could not be read.
    problems: Vec<Problem<'a>>,
}

#[derive(Serialize, JsonSchema)]
#[serde(untagged)]
enum Body<'a> {
    Logs(Logs<'a>),
    Runs(Runs<'a>),
}

#[derive(Serialize, JsonSchema)]
struct Problem<'a> {
    path: &'a str,
    message: &'a str,
}

#[derive(Serialize, JsonSchema)]
struct Logs<'a> {
    /// The date of the newest signature.
    knowledge_date: &'a str,
    /// The worst of the logs'.
    #[schemars(extend("enum" = ["passed", "unknown", "failed"]))]
    status: &'a str,
    logs: Vec<Log<'a>>,
    /// Most likely first, and those that only warnings point to last.
    causes: Vec<Cause<'a>>,
    /// Known messages in runs and tests that passed.
    notes: Vec<Cause<'a>>,
    failed_tests: Vec<&'a str>,
    /// The first errors and crashes of each log that failed, known or not.
    errors: Vec<Line>,
    /// The checks of `rocready doctor` that are critical or warn in the snapshot.
    snapshot_alarms: Vec<&'a str>,
    /// What to do, where the run failed with no known error.
    capture_next: &'a [&'a str],
}

#[derive(Serialize, JsonSchema)]
struct Log<'a> {
    path: &'a str,
    lines: usize,
    #[schemars(extend("enum" = ["passed", "unknown", "failed"]))]
    status: &'a str,
}

#[derive(Serialize, JsonSchema)]
struct Cause<'a> {
    id: &'a str,
    title: &'a str,
    #[schemars(extend("enum" = ["likely", "possible", "unlikely"]))]
    likelihood: &'a str,
    /// No line that points to it is an error.
    only_warnings: bool,
    /// The first lines of each message that points to it.
    evidence: Vec<Line>,
    /// How many lines point to it in all.
    lines: usize,
    /// What `--snapshot` says of it, if anything.
    snapshot: Option<Observation<'a>>,
    fix: &'a str,
    /// The one check that would settle it.
    next_check: &'a str,
    sources: &'a [&'a str],
}

#[derive(Serialize, JsonSchema)]
struct Observation<'a> {
    agrees: bool,
    fact: &'a str,
}

#[derive(Serialize, JsonSchema)]
struct Line {
    path: String,
    line: usize,
    /// Without colour codes, and cut to about 500 bytes around the message.
    text: String,
}

impl Line {
    fn new(evidence: &triage::Evidence) -> Self {
        Self { path: evidence.log.clone(), line: evidence.line, text: evidence.text.clone() }
    }
}

impl<'a> Cause<'a> {
    fn new(suspect: &'a Suspect) -> Self {
        Self {
            id: &suspect.cause.id,
            title: &suspect.cause.title,
            likelihood: log_text::likelihood(suspect),
            only_warnings: suspect.only_warnings,
            evidence: suspect.evidence.iter().map(Line::new).collect(),
            lines: suspect.lines,
            snapshot: suspect.snapshot.as_ref().map(|seen| Observation { agrees: seen.holds, fact: seen.fact }),
            fix: &suspect.cause.fix,
            next_check: &suspect.cause.next_check,
            sources: &suspect.sources,
        }
    }
}

#[derive(Serialize, JsonSchema)]
struct Runs<'a> {
    /// The columns and snapshot facts that differ between runs.
    factors: &'a [String],
    /// Columns with another value in nearly every run.
    ignored_factors: &'a [String],
    rows_without_result: usize,
    #[serde(flatten)]
    analysis: Analysis<'a>,
    /// Failing tests, grouped by the runs in which they pass and fail.
    tests: Vec<Tests<'a>>,
    /// Failing tests in groups past the limit.
    tests_left_out: usize,
    /// The causes that come first in the failed runs' logs.
    log_causes: Vec<LogCause<'a>>,
}

#[derive(Serialize, JsonSchema)]
struct Tests<'a> {
    names: &'a [String],
    #[serde(flatten)]
    analysis: Analysis<'a>,
}

#[derive(Serialize, JsonSchema)]
struct LogCause<'a> {
    id: &'a str,
    runs: usize,
    fix: &'a str,
}

#[derive(Serialize, JsonSchema)]
struct Analysis<'a> {
    runs: usize,
    failed: usize,
    /// The best, and then its rivals. Empty if nothing fits better than chance.
    explanations: Vec<Explanation<'a>>,
    /// Separate causes, each counted over the runs that the best explanation and those before it leave.
    further_explanations: Vec<Explanation<'a>>,
    /// The factors that no run tells apart.
    confounded: &'a [String],
    /// Settings that would tell the best explanation from its rivals.
    next_runs: Vec<BTreeMap<&'a str, &'a str>>,
    /// How many settings of all the factors both passed and failed.
    flaky_settings: usize,
}

#[derive(Serialize, JsonSchema)]
struct Explanation<'a> {
    /// Runs fail when each factor has one of its values.
    when: BTreeMap<&'a str, &'a [String]>,
    /// The same in words.
    text: String,
    /// How many runs it holds for, and how many of those failed.
    runs: usize,
    failed: usize,
    /// How many runs pass though it holds, or fail though it does not.
    misfits: usize,
    misfit_runs: &'a [String],
    /// `weak` where chance could give so good a fit.
    #[schemars(extend("enum" = ["strong", "weak"]))]
    support: &'a str,
    /// It holds for the very runs that the best explanation holds for.
    confounded: bool,
    /// `pass` or `fail`, for each of `next_runs`.
    predicts: Vec<&'a str>,
}

impl<'a> Analysis<'a> {
    fn new(analysis: &'a runs::Analysis) -> Self {
        let setting = |run: &'a runs::NextRun| run.setting.iter().map(|(name, value)| (&**name, &**value)).collect();
        Self {
            runs: analysis.total.runs(),
            failed: analysis.total.failed,
            explanations: analysis.explanations.iter().map(Explanation::new).collect(),
            further_explanations: analysis.further.iter().map(Explanation::new).collect(),
            confounded: &analysis.confounded,
            next_runs: analysis.next_runs.iter().map(setting).collect(),
            flaky_settings: analysis.flaky_settings,
        }
    }
}

impl<'a> Explanation<'a> {
    fn new(explanation: &'a runs::Explanation) -> Self {
        Self {
            when: explanation.when.iter().map(|clause| (&*clause.factor, &*clause.values)).collect(),
            text: run_text::condition(explanation, true),
            runs: explanation.inside.runs(),
            failed: explanation.inside.failed,
            misfits: explanation.misfits.len(),
            misfit_runs: &explanation.misfits,
            support: if explanation.is_strong { "strong" } else { "weak" },
            confounded: explanation.is_confounded,
            predicts: explanation.predicts_failure.iter().map(|&fails| if fails { "fail" } else { "pass" }).collect(),
        }
    }
}
