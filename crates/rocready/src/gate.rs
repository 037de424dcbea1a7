//! The conditions under which a scan exits 1.

use clap::ValueEnum;
use rocready_core::{Reach, Verdict};
use rocready_scan::Scan;
use serde::Deserialize;

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum FailOn {
    Blocker,
    Risk,
    Mechanical,
    Problem,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum GateReach {
    Required,
    Optional,
    Test,
}

pub struct Gate {
    pub fail_on: Vec<FailOn>,
    /// The reaches whose findings count; all of them when empty.
    pub reach: Vec<GateReach>,
    pub min_score: Option<u8>,
}

impl Gate {
    /// Why the scan fails the gate, a sentence for each reason.
    pub fn failures(&self, scan: &Scan) -> Vec<String> {
        let mut failures = Vec::new();
        let gaps: Vec<_> = scan.gaps.iter().filter(|gap| gap.may_hide_required_code()).collect();
        if !gaps.is_empty() && (!self.fail_on.is_empty() || self.min_score.is_some()) {
            failures.push(format!("every gate: required code may be in {}", rocready_report::scan::gaps::named(&gaps)));
        }
        if let Some(mildest) = self.fail_on.iter().filter_map(|level| level.verdict()).min() {
            let counts =
                |reach: Reach| self.reach.is_empty() || self.reach.iter().any(|listed| listed.reach() == reach);
            let found = scan.faults().filter(|finding| finding.verdict >= mildest && counts(finding.reach)).count();
            if found > 0 {
                failures.push(format!("--fail-on {mildest}: found {found} of that verdict or worse"));
            }
        }
        if self.fail_on.contains(&FailOn::Problem) && !scan.problems.is_empty() {
            failures.push("--fail-on problem: some files could not be read in full".to_owned());
        }
        if let Some((least, score)) = self.min_score.zip(scan.score()).filter(|(least, score)| score < least) {
            failures.push(format!("--min-score {least}: the score is {score}"));
        }
        failures
    }
}

impl FailOn {
    fn verdict(self) -> Option<Verdict> {
        match self {
            Self::Blocker => Some(Verdict::Blocker),
            Self::Risk => Some(Verdict::Risk),
            Self::Mechanical => Some(Verdict::Mechanical),
            Self::Problem => None,
        }
    }
}

impl GateReach {
    fn reach(self) -> Reach {
        match self {
            Self::Required => Reach::Required,
            Self::Optional => Reach::Optional,
            Self::Test => Reach::Test,
        }
    }
}
