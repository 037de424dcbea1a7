//! Fills the JSON types from a result.

use rocready_scan as scan;

use super::*;
use crate::scan::headline::Headline;

impl<'a> Report<'a> {
    pub fn new(scan: &'a Scan) -> Self {
        let (counts, headline) = (scan.counts(), Headline::of(scan));
        let findings =
            |findings: &'a [scan::Finding]| findings.iter().map(|finding| Finding::new(scan, finding)).collect();
        Self {
            schema: SCHEMA.into(),
            version: env!("CARGO_PKG_VERSION").into(),
            name: None,
            origin: None,
            targets: scan.targets.iter().map(|target| target.gfx().into()).collect(),
            rocm: scan.targets.first().map(|target| target.rocm.to_string()).unwrap_or_default(),
            knowledge_date: rocready_knowledge::DATE.into(),
            summary: format!("{}. {}", headline.label, headline.sentence),
            status: Some(scan.status().into()),
            gaps: Some(scan.gaps.iter().map(Gap::from).collect()),
            score: scan.score(),
            scores: scan.scores_by_target().map(|(target, score)| (target.gfx().into(), score)).collect(),
            counts: Counts {
                works: counts[core::Verdict::Works],
                mechanical: counts[core::Verdict::Mechanical],
                risk: counts[core::Verdict::Risk],
                blocker: counts[core::Verdict::Blocker],
            },
            comparison: scan.comparison.as_ref().map(|comparison| Comparison {
                since: comparison.since.clone(),
                earlier_score: comparison.earlier_score,
                new: scan.faults().filter(|finding| finding.new == Some(true)).count(),
                mended: comparison.mended,
            }),
            files: Files {
                analysed: with_cow_keys(&scan.files.analysed),
                not_analysed: with_cow_keys(&scan.files.not_analysed),
                skipped: scan
                    .skipped
                    .iter()
                    .map(|skipped| (skipped.path.as_str().into(), skipped.reason.into()))
                    .collect(),
            },
            kernels: scan.kernels,
            uses_triton: scan.uses_triton,
            causes: scan.causes.iter().map(Cause::new).collect(),
            features: Some(scan.unavailable().into_iter().map(Feature::from).collect()),
            rocm_builds: scan.rocm_builds.clone(),
            assumptions: scan.assumptions.clone(),
            findings: findings(&scan.findings),
            ignored: findings(&scan.ignored),
            problems: scan
                .problems
                .iter()
                .map(|problem| Problem { path: Cow::Borrowed(&problem.path), message: Cow::Borrowed(&problem.message) })
                .collect(),
        }
    }

    /// Says what was scanned.
    pub fn about(self, name: &str, origin: Option<Origin>) -> Self {
        Self { name: Some(name.to_owned()), origin, ..self }
    }
}

impl From<&scan::Gap> for Gap {
    fn from(scan::Gap { kind, subject, reach, message }: &scan::Gap) -> Self {
        Self { kind: (*kind).into(), subject: subject.clone(), reach: (*reach).into(), message: message.clone() }
    }
}

impl From<scan::Unavailable> for Feature {
    fn from(scan::Unavailable { feature, verdict, findings }: scan::Unavailable) -> Self {
        Self { kind: feature.kind.into(), name: feature.name, verdict: verdict.into(), findings }
    }
}

impl From<&Feature> for scan::Unavailable {
    fn from(Feature { kind, name, verdict, findings }: &Feature) -> Self {
        let feature = scan::Feature { kind: (*kind).into(), name: name.clone() };
        Self { feature, verdict: (*verdict).into(), findings: *findings }
    }
}

impl Gap {
    pub fn may_hide_required_code(&self) -> bool {
        self.kind != GapKind::Dependency && self.reach == Reach::Required
    }
}

impl<'a> Cause<'a> {
    fn new(cause: &'a scan::Cause) -> Self {
        Self {
            rule: cause.rule.id.into(),
            subject: Cow::Borrowed(&cause.subject),
            title: cause.title(),
            verdict: cause.verdict.into(),
            reach: cause.reach.into(),
            effort: Some(cause.effort.into()),
            findings: cause.findings.len(),
            files: cause.files,
            deduction: (cause.deduction * 100.0).round() / 100.0,
        }
    }
}

impl<'a> Finding<'a> {
    fn new(scan: &'a Scan, finding: &'a scan::Finding) -> Self {
        let by_target = || scan.targets_of(finding).map(|(target, verdict)| (target.gfx(), verdict));
        let verdicts_differ = by_target().any(|(_, verdict)| verdict != finding.verdict);
        Self {
            rule: finding.rule.id.into(),
            subject: Cow::Borrowed(&finding.subject),
            verdict: finding.verdict.into(),
            reach: finding.reach.into(),
            feature: finding.feature.as_ref().map(|feature| Cow::Borrowed(feature.name.as_str())),
            path: Cow::Borrowed(&finding.path),
            line: finding.line,
            column: finding.column,
            end_line: finding.end_line,
            cell: finding.cell,
            targets: by_target().map(|(gfx, _)| gfx.into()).collect(),
            verdicts: verdicts_differ.then(|| by_target().map(|(gfx, verdict)| (gfx.into(), verdict.into())).collect()),
            confidence: finding.confidence.into(),
            fingerprint: format!("{:016x}", finding.fingerprint),
            identity: finding.is_fault().then(|| finding.identity.to_string()),
            message: Cow::Borrowed(&finding.message),
            advice: Cow::Borrowed(&finding.advice),
            fixable: finding.fix.is_some(),
            diff: finding.diff.as_deref().map(Cow::Borrowed),
            snippet: finding.snippet.as_ref().map(|snippet| Cow::Borrowed(&*snippet.text)),
            marked: finding.snippet.as_ref().map(|snippet| {
                [snippet.marked.start, snippet.marked.end].map(|at| snippet.text[..at as usize].chars().count())
            }),
            import_chain: finding.chain.as_deref().map(Cow::Borrowed),
            new: finding.new,
            model_advice: finding.model_advice.as_ref().map(|advice| ModelAdvice {
                model: advice.model.clone(),
                text: advice.answer.clone().ok(),
                error: advice.answer.clone().err(),
            }),
        }
    }
}

fn with_cow_keys(counts: &BTreeMap<&'static str, usize>) -> BTreeMap<Cow<'static, str>, usize> {
    counts.iter().map(|(language, files)| ((*language).into(), *files)).collect()
}
