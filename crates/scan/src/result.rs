use std::collections::BTreeMap;

use rayon::prelude::*;
use rocready_core::Verdict;
use rocready_syntax::Language;
use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::context::{Context, File, Remarks};
use crate::{
    Cause, Comparison, Finding, Gap, Problem, Skipped, Status, Target, Unavailable, features, gaps, installed, plan,
};

/// All that a scan found.
#[derive(Clone, Debug)]
pub struct Scan {
    pub targets: Vec<Target>,
    /// One for each target. They count only where the status is known.
    pub scores: Vec<u8>,
    /// By path and position.
    pub findings: Vec<Finding>,
    /// Faults that a comment or a setting set aside. They count toward nothing else.
    pub ignored: Vec<Finding>,
    pub causes: Vec<Cause>,
    pub problems: Vec<Problem>,
    /// What was not judged, the gravest first.
    pub gaps: Vec<Gap>,
    /// The files that build or install the project for ROCm already.
    pub rocm_builds: Vec<String>,
    /// What could not be followed, and what was assumed of it.
    pub assumptions: Vec<String>,
    pub files: FileCounts,
    pub skipped: Vec<Skipped>,
    /// How many GPU kernels the project defines in C++.
    pub kernels: usize,
    pub uses_triton: bool,
    pub comparison: Option<Comparison>,
}

/// Numbers of files by language.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct FileCounts {
    pub analysed: BTreeMap<&'static str, usize>,
    pub not_analysed: BTreeMap<&'static str, usize>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Counts([usize; 4]);

impl std::ops::Index<Verdict> for Counts {
    type Output = usize;

    fn index(&self, verdict: Verdict) -> &usize {
        &self.0[verdict as usize]
    }
}

impl Scan {
    pub(crate) fn new(context: Context, kernels: usize) -> Self {
        let (targets, files) = (context.targets().to_vec(), count_files(&context.languages()));
        let skipped = if context.entry.is_some() { Vec::new() } else { context.tree.left_out().0.to_vec() };
        let (mut findings, mut problems) = context.take_results();
        crate::binaries::judge(&context, &mut findings, &mut problems);
        let gaps = gaps::find(&context, &mut findings, &problems);
        problems.iter_mut().for_each(|problem| problem.path = context.shown(&problem.path).into_owned());
        installed::clear_imports(&mut findings);
        installed::ease_requirements(&mut findings);
        if context.shape.is_packaged() && context.remark(|remarks| !remarks.rocm_builds.is_empty()) {
            installed::set_cuda_environments_aside(&mut findings);
        }
        findings.par_sort_unstable_by(|a, b| a.order().cmp(&b.order()));
        tell_twins_apart(&mut findings);
        features::assign(&context, &mut findings);
        let Remarks { rocm_builds, assumptions, uses_triton, .. } = context.remark(std::mem::take);
        let (mut rocm_builds, assumptions) = (Vec::from_iter(rocm_builds), Vec::from_iter(assumptions));
        rocm_builds.sort_by_key(|file| file.matches('/').count());
        let ignored = findings.extract_if(.., |finding| finding.ignored).collect();
        let (causes, scores) = plan::causes_and_scores(&findings, targets.len());
        Self {
            targets,
            scores,
            findings,
            ignored,
            causes,
            problems,
            gaps,
            rocm_builds,
            assumptions,
            files,
            skipped,
            kernels,
            uses_triton,
            comparison: None,
        }
    }

    pub fn status(&self) -> Status {
        Status::of(&self.causes, &self.gaps)
    }

    /// The lowest over all targets; none where the status is unknown.
    pub fn score(&self) -> Option<u8> {
        self.scores_by_target().map(|(_, score)| score).min()
    }

    /// Nothing where the status is unknown.
    pub fn scores_by_target(&self) -> impl Iterator<Item = (&Target, u8)> {
        let is_known = self.status() != Status::Unknown;
        self.targets.iter().zip(self.scores.iter().copied()).filter(move |_| is_known)
    }

    /// The optional features that have faults, the gravest first.
    pub fn unavailable(&self) -> Vec<Unavailable> {
        features::unavailable(&self.findings)
    }

    pub fn counts(&self) -> Counts {
        let mut counts = Counts::default();
        for finding in &self.findings {
            counts.0[finding.verdict as usize] += 1;
        }
        counts
    }

    /// The targets on which a finding holds, each with its verdict there. A fault does not hold where the code works.
    pub fn targets_of<'a>(&'a self, finding: &'a Finding) -> impl Iterator<Item = (&'a Target, Verdict)> {
        let verdicts =
            self.targets.iter().zip(&finding.verdicts).filter_map(|(target, verdict)| Some((target, (*verdict)?)));
        verdicts.filter(|(_, verdict)| *verdict != Verdict::Works || !finding.is_fault())
    }

    /// The findings that ask for something to be done.
    pub fn faults(&self) -> impl Iterator<Item = &Finding> {
        self.findings.iter().filter(|finding| finding.is_fault())
    }
}

fn count_files(files: &[File]) -> FileCounts {
    let mut counts = FileCounts::default();
    for file in files {
        let unsupported = matches!(file.language, Language::Unsupported(_));
        let by_language = if unsupported { &mut counts.not_analysed } else { &mut counts.analysed };
        *by_language.entry(file.language.name()).or_default() += 1;
    }
    counts
}

/// The same code twice in a file hashes alike, so each repeat is hashed again with its number.
fn tell_twins_apart(findings: &mut [Finding]) {
    for file in findings.chunk_by_mut(|a, b| a.path == b.path) {
        let mut seen: FxHashMap<u64, u64> = FxHashMap::default();
        for finding in file {
            let repeats = seen.entry(finding.fingerprint).or_default();
            if *repeats > 0 {
                finding.fingerprint = xxh3_64_with_seed(&repeats.to_le_bytes(), finding.fingerprint);
            }
            *repeats += 1;
        }
    }
}
