//! Which faults of a scan are new, against an earlier revision or a stored report.
//!
//! Each earlier fault excuses one fault at most, so one more copy is new. Pairs are made from the closest likeness to
//! the loosest, so that it is the copy that is called new and not the original.

use std::collections::{BTreeSet, VecDeque};

use rocready_core::{Reach, Verdict};
use rustc_hash::FxHashMap;

use crate::{Finding, Gap, GapKind, Identity, Problem, Scan, plan};

/// What was known before.
#[derive(Clone, Debug, Default)]
pub struct Earlier {
    /// The revision or file, as the user named it.
    pub name: String,
    pub score: Option<u8>,
    pub faults: Vec<Fault>,
    pub problems: Vec<Problem>,
    pub gaps: Vec<Gap>,
}

/// A fault, as far as matching needs it.
#[derive(Clone, Debug)]
pub struct Fault {
    pub path: String,
    pub rule: String,
    pub identity: Identity,
    pub grade: Grade,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Grade {
    /// For each target of the later scan; `Works` where the fault does not hold.
    pub verdicts: Vec<Verdict>,
    pub reach: Reach,
    pub ignored: bool,
}

/// How a scan stands to an earlier one. Each fault says for itself whether it is new.
#[derive(Clone, Debug)]
pub struct Comparison {
    pub since: String,
    pub earlier_score: Option<u8>,
    /// How many earlier faults are gone.
    pub mended: usize,
    /// Problems with files that had none.
    pub problems: Vec<Problem>,
    /// Gaps that were not there, or that mattered less.
    pub gaps: Vec<Gap>,
}

impl Earlier {
    pub fn of(scan: &Scan, name: &str) -> Self {
        let faults = scan.faults().chain(&scan.ignored).map(Fault::of).collect();
        Self {
            name: name.to_owned(),
            score: scan.score(),
            faults,
            problems: scan.problems.clone(),
            gaps: scan.gaps.clone(),
        }
    }
}

impl Fault {
    fn of(finding: &Finding) -> Self {
        let verdicts = finding.verdicts.iter().map(|verdict| verdict.unwrap_or(Verdict::Works)).collect();
        let grade = Grade { verdicts, reach: finding.reach, ignored: finding.ignored };
        Self { path: finding.path.to_string(), rule: finding.rule.id.to_owned(), identity: finding.identity, grade }
    }
}

impl Grade {
    fn covers(&self, later: &Self) -> bool {
        self.reach >= later.reach && self.verdicts.iter().zip(&later.verdicts).all(|(then, now)| then >= now)
    }
}

impl Scan {
    /// Marks each fault as new or not. `is_gone` tells whether the tree no longer has a path. An ignored finding that was not ignored
    /// earlier counts again, unless `may_ignore` lets it be.
    pub fn compare(
        &mut self,
        earlier: &Earlier,
        is_gone: impl Fn(&str) -> bool,
        may_ignore: impl Fn(&Finding) -> bool,
    ) {
        let mut findings = std::mem::take(&mut self.findings);
        findings.append(&mut self.ignored);
        findings.sort_by(|a, b| a.order().cmp(&b.order()));

        let later: Vec<Fault> = findings.iter().filter(|finding| finding.is_fault()).map(Fault::of).collect();
        let partners = pair(&earlier.faults, &later, &is_gone);
        let mut mended = earlier.faults.iter().filter(|fault| !fault.grade.ignored).count();
        let faults = findings.iter_mut().filter(|finding| finding.is_fault());
        for ((finding, now), partner) in faults.zip(&later).zip(partners) {
            let then = partner.map(|index| &earlier.faults[index].grade);
            mended -= usize::from(then.is_some_and(|then| !then.ignored));
            finding.new = Some(!then.is_some_and(|then| then.covers(&now.grade)));
            finding.ignored &= then.is_some_and(|then| then.ignored) || may_ignore(finding);
        }

        self.ignored = findings.extract_if(.., |finding| finding.ignored).collect();
        (self.causes, self.scores) = plan::causes_and_scores(&findings, self.targets.len());
        self.findings = findings;
        let problems = new_problems(&earlier.problems, &self.problems, &is_gone);
        let gaps = new_gaps(&earlier.gaps, &self.gaps, &is_gone);
        self.comparison =
            Some(Comparison { since: earlier.name.clone(), earlier_score: earlier.score, mended, problems, gaps });
    }

    /// After a comparison, the scan as if its new faults, problems and gaps were the only ones.
    pub fn only_new(&self) -> Option<Self> {
        let comparison = self.comparison.as_ref()?;
        let new = |findings: &[Finding]| -> Vec<Finding> {
            findings.iter().filter(|finding| finding.new == Some(true)).cloned().collect()
        };
        let findings = new(&self.findings);
        let (causes, scores) = plan::causes_and_scores(&findings, self.targets.len());
        Some(Self {
            targets: self.targets.clone(),
            scores,
            findings,
            ignored: new(&self.ignored),
            causes,
            problems: comparison.problems.clone(),
            gaps: comparison.gaps.clone(),
            rocm_builds: self.rocm_builds.clone(),
            assumptions: self.assumptions.clone(),
            files: self.files.clone(),
            skipped: self.skipped.clone(),
            kernels: self.kernels,
            uses_triton: self.uses_triton,
            comparison: None,
        })
    }
}

type Key<'a> = (&'a str, &'a str, u64);
/// What two faults must share to be paired; `None` for one that takes no part.
type Likeness = for<'a> fn(&'a Fault) -> Option<Key<'a>>;

/// Each likeness, and whether it holds only for faults of files that are gone.
const LIKENESSES: [(Likeness, bool); 7] = [
    (|fault| Some((&fault.path, "", fault.identity.neighbours)), false),
    (|fault| Some((&fault.path, "", fault.identity.lines)), false),
    (|fault| Some((&fault.path, "", fault.identity.code)), false),
    (|fault| Some(("", "", fault.identity.neighbours)), false),
    (|fault| Some(("", "", fault.identity.lines)), false),
    // The construct alone may be one word, which proves a move between files only where a file was renamed.
    (|fault| Some(("", "", fault.identity.code)), true),
    // Code may be edited under its ignore comment.
    (|fault| fault.grade.ignored.then_some((&fault.path, &fault.rule, 0)), false),
];

/// For each later fault, the index of the earlier one that it is.
fn pair(earlier: &[Fault], later: &[Fault], is_gone: &dyn Fn(&str) -> bool) -> Vec<Option<usize>> {
    let fits: [fn(&Grade, &Grade) -> bool; 3] = [Grade::eq, Grade::covers, |_, _| true];
    let (mut partners, mut taken) = (vec![None; later.len()], vec![false; earlier.len()]);
    for (likeness, only_gone) in LIKENESSES {
        // Queues by grade, of which there are few, keep this linear however many faults are alike.
        let mut free: FxHashMap<Key, Vec<(&Grade, VecDeque<usize>)>> = FxHashMap::default();
        for (index, fault) in earlier.iter().enumerate().filter(|(index, _)| !taken[*index]) {
            let Some(key) = likeness(fault).filter(|_| !only_gone || is_gone(&fault.path)) else { continue };
            let queues = free.entry(key).or_default();
            match queues.iter_mut().find(|(grade, _)| **grade == fault.grade) {
                Some((_, queue)) => queue.push_back(index),
                None => queues.push((&fault.grade, VecDeque::from([index]))),
            }
        }
        for fit in fits {
            for (fault, partner) in later.iter().zip(&mut partners).filter(|(_, partner)| partner.is_none()) {
                let Some(queues) = likeness(fault).and_then(|key| free.get_mut(&key)) else { continue };
                let mut fitting = queues.iter_mut().filter(|(grade, _)| fit(grade, &fault.grade));
                *partner = fitting.find_map(|(_, queue)| queue.pop_front()).inspect(|&index| taken[index] = true);
            }
        }
    }
    partners
}

fn new_problems(earlier: &[Problem], later: &[Problem], is_gone: &dyn Fn(&str) -> bool) -> Vec<Problem> {
    let troubled: BTreeSet<&str> = earlier.iter().map(|problem| problem.path.as_str()).collect();
    let mut renamed: FxHashMap<&str, usize> = FxHashMap::default();
    for problem in earlier.iter().filter(|problem| is_gone(&problem.path)) {
        *renamed.entry(&problem.message).or_default() += 1;
    }
    let mut was_renamed = |problem: &Problem| {
        renamed.get_mut(problem.message.as_str()).filter(|left| **left > 0).map(|left| *left -= 1).is_some()
    };
    later.iter().filter(|problem| !troubled.contains(problem.path.as_str()) && !was_renamed(problem)).cloned().collect()
}

fn new_gaps(earlier: &[Gap], later: &[Gap], is_gone: &dyn Fn(&str) -> bool) -> Vec<Gap> {
    let known: FxHashMap<_, Reach> = earlier.iter().map(|gap| ((gap.kind, &gap.subject), gap.reach)).collect();
    let mut renamed: FxHashMap<&str, usize> = FxHashMap::default();
    for gap in earlier.iter().filter(|gap| gap.kind == GapKind::Unread && is_gone(&gap.subject)) {
        *renamed.entry(&gap.message).or_default() += 1;
    }
    let is_new = |gap: &&Gap| match known.get(&(gap.kind, &gap.subject)) {
        Some(&reach) => reach < gap.reach,
        None => renamed.get_mut(gap.message.as_str()).filter(|left| **left > 0).map(|left| *left -= 1).is_none(),
    };
    later.iter().filter(is_new).cloned().collect()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn faults() -> impl Strategy<Value = Vec<Fault>> {
        let fault = ("[ab]", 0..3u64, 0..2u64, 0..2u64).prop_map(|(path, code, lines, neighbours)| Fault {
            path,
            rule: String::new(),
            identity: Identity { code, lines: code * 2 + lines, neighbours: code * 4 + lines * 2 + neighbours },
            grade: Grade { verdicts: vec![Verdict::Risk], reach: Reach::Required, ignored: false },
        });
        prop::collection::vec(fault, 0..20)
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn as_many_faults_are_new_as_were_added(old in faults(), added in faults(), are_renamed: bool) {
            let mut later: Vec<Fault> = old.iter().chain(&added).rev().cloned().collect();
            later.iter_mut().filter(|_| are_renamed).for_each(|fault| fault.path.push('2'));
            let partners: Vec<usize> = pair(&old, &later, &|_| are_renamed).into_iter().flatten().collect();
            prop_assert_eq!(partners.len(), old.len());
            prop_assert_eq!(BTreeSet::from_iter(partners).len(), old.len());
        }
    }
}
