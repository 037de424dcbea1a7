//! Findings grouped by root cause, in the order to tackle them.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use rocready_core::{Reach, Verdict};

use crate::hit::Text;
use crate::{Effort, Finding, Rule, score};

/// One job: every finding of one rule about one subject.
#[derive(Clone, Debug)]
pub struct Cause {
    pub rule: &'static Rule,
    pub subject: Text,
    /// The widest reach of its findings, and the gravest verdict at that reach.
    pub verdict: Verdict,
    pub reach: Reach,
    /// The most work that any of its findings of that reach is.
    pub effort: Effort,
    /// Indices into the scan's findings, gravest first.
    pub findings: Vec<usize>,
    pub files: usize,
    /// Its share of the points below 100, on the target with the lowest score.
    pub deduction: f64,
}

impl Cause {
    pub fn title(&self) -> String {
        if self.subject.is_empty() {
            self.rule.title().to_owned()
        } else {
            format!("{}: {}", self.rule.title(), self.subject)
        }
    }

    fn new(findings: &[Finding], mut members: Vec<usize>) -> Self {
        let files = members.chunk_by(|&a, &b| findings[a].path == findings[b].path).count();
        // Reach goes first, so that a blocker in optional code cannot hide a milder fault in required code.
        members.sort_by_key(|&index| Reverse((findings[index].reach, findings[index].verdict)));
        let Finding { rule, subject, verdict, reach, .. } = findings[members[0]].clone();
        let of_reach = members.iter().map(|&index| &findings[index]).filter(|finding| finding.reach == reach);
        let effort = of_reach.map(Effort::of).max().unwrap_or(Effort::Lines);
        Self { rule, subject, verdict, reach, effort, findings: members, files, deduction: 0.0 }
    }

    fn load(&self, findings: &[Finding], target: usize) -> f64 {
        let weight = |finding: &Finding| Some(score::weight(finding.verdicts[target]?, finding.reach));
        score::load(self.findings.iter().filter_map(|&index| weight(&findings[index])).collect())
    }
}

/// The causes of `findings`, which are sorted by path, and the score on each of the scan's targets.
pub fn causes_and_scores(findings: &[Finding], targets: usize) -> (Vec<Cause>, Vec<u8>) {
    let mut groups: BTreeMap<(&str, &str), Vec<usize>> = BTreeMap::new();
    for (index, finding) in findings.iter().enumerate().filter(|(_, finding)| finding.is_fault()) {
        groups.entry((finding.rule.id, &finding.subject)).or_default().push(index);
    }
    let mut causes: Vec<Cause> = groups.into_values().map(|members| Cause::new(findings, members)).collect();

    let totals: Vec<f64> =
        (0..targets).map(|target| causes.iter().map(|cause| cause.load(findings, target)).sum()).collect();
    let gravest_required = |target: usize| {
        let required = findings.iter().filter(|finding| finding.reach == Reach::Required);
        required.filter_map(|finding| finding.verdicts[target]).max().unwrap_or(Verdict::Works)
    };
    let scores: Vec<u8> = (0..targets).map(|target| score::score(gravest_required(target), totals[target])).collect();
    if let Some(worst) = (0..targets).min_by_key(|&target| scores[target]).filter(|&worst| totals[worst] > 0.0) {
        let (lost, total) = (f64::from(100 - scores[worst]), totals[worst]);
        for cause in &mut causes {
            cause.deduction = lost * cause.load(findings, worst) / total;
        }
    }
    causes.sort_by(|a, b| (b.reach, b.verdict).cmp(&(a.reach, a.verdict)).then(b.deduction.total_cmp(&a.deduction)));
    (causes, scores)
}
