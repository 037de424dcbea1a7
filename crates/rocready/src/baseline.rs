//! `--baseline FILE`: a stored JSON report as what was known before.

use std::path::Path;

use anyhow::{Context, Result, anyhow};
use rocready_core::{Reach, Verdict};
use rocready_report::scan::json;
use rocready_scan::{Earlier, Fault, Gap, GapKind, Grade, Identity, Problem, Skipped, Target};

use crate::input;
use crate::output::note;

pub fn read(file: &Path, targets: &[Target]) -> Result<Earlier> {
    let read = || {
        let way_out = |error| anyhow!("{error}; write it with `rocready scan --format json -o FILE`");
        let text = input::report_text(file).map_err(way_out)?;
        let report = json::read(&text).map_err(|cause| anyhow!(cause))?;
        warn_of_differences(&report, targets);
        let active = report.findings.iter().filter(|finding| finding.verdict != json::Verdict::Works);
        let findings =
            active.map(|finding| (finding, false)).chain(report.ignored.iter().map(|finding| (finding, true)));
        let faults: Option<Vec<Fault>> =
            findings.map(|(finding, ignored)| fault(&report, finding, ignored, targets)).collect();
        let problem =
            |problem: &json::Problem| Problem { path: problem.path.to_string(), message: problem.message.to_string() };
        anyhow::Ok(Earlier {
            name: file.file_name().unwrap_or_default().to_string_lossy().into_owned(),
            score: report.score,
            faults: faults.context("a finding has no `identity`; write it again with `rocready scan --format json`")?,
            problems: report.problems.iter().map(problem).collect(),
            gaps: gaps(&report),
        })
    };
    read().with_context(|| format!("cannot use the baseline {}", file.display()))
}

/// A report of format version 1 lists no gaps, but shows in other fields what it had not judged.
fn gaps(report: &json::Report) -> Vec<Gap> {
    let gap = |kind, subject: &str, reach, message: &str| Gap {
        kind,
        subject: subject.into(),
        reach,
        message: message.into(),
    };
    if let Some(gaps) = &report.gaps {
        return gaps.iter().map(|it| gap(it.kind.into(), &it.subject, it.reach.into(), &it.message)).collect();
    }
    let unread = report.problems.iter().map(|problem| (GapKind::Unread, &*problem.path));
    let languages = report.files.not_analysed.keys().map(|language| (GapKind::Language, &**language));
    let skipped = report.files.skipped.iter().filter_map(|(path, reason)| match &**reason {
        Skipped::SUBMODULE => Some((GapKind::Submodule, &**path)),
        Skipped::LINK => Some((GapKind::Unread, &**path)),
        _ => None,
    });
    unread.chain(languages).chain(skipped).map(|(kind, subject)| gap(kind, subject, Reach::Required, "")).collect()
}

fn fault(report: &json::Report, finding: &json::Finding, ignored: bool, targets: &[Target]) -> Option<Fault> {
    let verdict = |target: &Target| {
        let names = |listed: &[_]| listed.contains(&std::borrow::Cow::from(target.gfx()));
        if names(&report.targets) && !names(&finding.targets) {
            return Verdict::Works;
        }
        // On a GPU that the baseline did not judge, the finding stands as it is.
        finding
            .verdicts
            .as_ref()
            .and_then(|verdicts| verdicts.get(target.gfx()).copied())
            .unwrap_or(finding.verdict)
            .into()
    };
    Some(Fault {
        path: finding.path.to_string(),
        rule: finding.rule.to_string(),
        identity: Identity::parse(finding.identity.as_deref()?)?,
        grade: Grade { verdicts: targets.iter().map(verdict).collect(), reach: finding.reach.into(), ignored },
    })
}

fn warn_of_differences(report: &json::Report, targets: &[Target]) {
    let was_judged = |target: &Target| {
        report.targets.iter().any(|gfx| gfx == target.gfx()) && report.rocm == target.rocm.to_string()
    };
    if report.version != env!("CARGO_PKG_VERSION") || !targets.iter().all(was_judged) {
        let made = format!("by rocready {} for {} on ROCm {}", report.version, report.targets.join(", "), report.rocm);
        note(format_args!("warning: the baseline was made {}, so old code may show as new", made.escape_debug()));
    }
}
