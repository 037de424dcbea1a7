//! The figures at the top of a report, which a leaderboard repeats.

use std::borrow::Cow;
use std::collections::BTreeMap;

use rocready_knowledge::gpus;

use super::text::verdict_name;
use crate::scan::json::{Counts, Finding, Gap, Reach, Report, Verdict};
use crate::wording::{self, listed};

pub struct Overview<'a> {
    /// `None` where the status is unknown. A report of format version 1 has a score even if it read no file.
    pub score: Option<u8>,
    /// The gravest verdict in required code.
    pub worst: Verdict,
    pub label: &'a str,
    pub sentence: &'a str,
    pub files: usize,
    /// Source files in other languages, and files that could not be read in full.
    pub unread: usize,
    pub triton_files: usize,
    pub gaps: &'a [Gap],
}

impl<'a> Overview<'a> {
    pub fn of(report: &'a Report) -> Self {
        let (label, sentence) = report.summary.split_once(". ").unwrap_or((&report.summary, ""));
        let files = total(&report.files.analysed);
        let required = report.causes.iter().filter(|cause| cause.reach == Reach::Required);
        let triton = report.findings.iter().filter(|finding| finding.rule == "triton-kernel");
        let troubled = distinct(report.problems.iter().map(|problem| &*problem.path));
        Self {
            score: report.score.filter(|_| files > 0).map(|score| score.min(100)),
            worst: required.map(|cause| cause.verdict).max_by_key(|verdict| *verdict as u8).unwrap_or(Verdict::Works),
            label,
            sentence,
            files,
            unread: total(&report.files.not_analysed).saturating_add(troubled),
            gaps: report.gaps.as_deref().unwrap_or_default(),
            triton_files: distinct(triton.map(|finding| &*finding.path)),
        }
    }

    pub fn tone(&self) -> &'static str {
        tone(self.score, self.worst)
    }
}

/// The class that colours a score. It follows the verdict, since a high score can hide a blocker.
pub fn tone(score: Option<u8>, worst: Verdict) -> &'static str {
    score.map_or("unknown", |_| verdict_name(worst))
}

/// The verdicts of all findings on one GPU.
pub struct OnGpu<'a> {
    pub gfx: &'a str,
    pub score: Option<u8>,
    pub worst: Verdict,
    /// Gravest first.
    pub counts: [usize; 4],
}

impl<'a> OnGpu<'a> {
    pub fn of(report: &'a Report, gfx: &'a str) -> Self {
        let score = report.scores.get(gfx).filter(|_| !report.files.analysed.is_empty()).map(|score| *score.min(&100));
        let mut gpu = Self { gfx, score, worst: Verdict::Works, counts: [0; 4] };
        for finding in &report.findings {
            let Some(verdict) = verdict_on(finding, gfx) else { continue };
            gpu.counts[Verdict::Blocker as usize - verdict as usize] += 1;
            if finding.reach == Reach::Required && verdict as u8 > gpu.worst as u8 {
                gpu.worst = verdict;
            }
        }
        gpu
    }

    pub fn tone(&self) -> &'static str {
        tone(self.score, self.worst)
    }
}

pub fn verdict_on(finding: &Finding, gfx: &str) -> Option<Verdict> {
    match &finding.verdicts {
        Some(verdicts) => verdicts.get(gfx).copied(),
        None => finding.targets.iter().any(|target| target == gfx).then_some(finding.verdict),
    }
}

/// Each verdict with its number of findings and its meaning, gravest first.
pub fn explained(counts: &Counts) -> [(&'static str, usize, &'static str); 4] {
    [
        ("blocker", counts.blocker, "Needs a redesign"),
        ("risk", counts.risk, "May be silently wrong"),
        ("mechanical", counts.mechanical, "A known edit mends it"),
        ("works", counts.works, "Needs no change"),
    ]
}

/// The best-known product with this GPU. A saved report may name a GPU that is unknown here.
pub fn product(gfx: &str) -> &str {
    gpus::named(gfx).map_or(gfx, |gpu| &gpu.products[0])
}

/// `MI300X (gfx942) with ROCm 7.2`.
pub fn platform(report: &Report) -> String {
    let gpus = match report.targets.as_slice() {
        [only] => format!("{} ({only})", product(only)),
        several => listed(&several.iter().map(|gfx| product(gfx).to_owned()).collect::<Vec<_>>()),
    };
    format!("{gpus} with ROCm {}", report.rocm)
}

/// No line ends between a number and its language.
pub fn by_language(counts: &BTreeMap<Cow<str>, usize>) -> String {
    wording::by_language(counts, '\u{a0}')
}

fn total(counts: &BTreeMap<Cow<str>, usize>) -> usize {
    counts.values().fold(0, |sum, files| sum.saturating_add(*files))
}

fn distinct<'a>(paths: impl Iterator<Item = &'a str>) -> usize {
    paths.collect::<rustc_hash::FxHashSet<_>>().len()
}
