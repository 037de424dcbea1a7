//! Ranks the causes of what the logs hold.

use std::collections::BTreeSet;

use rocready_host::{Check, Snapshot};

use crate::catalog::{self, Cause, Level, Signature};
use crate::log::{Line, Matches, Scan, Status, Tally};
use crate::machine::{Machine, Observation};

/// A failure prints many messages, so each one past the strongest counts for only this share of its weight.
const FURTHER_MESSAGE_SHARE: f64 = 0.5;
/// A cause this sure accounts for its messages, and others that have no further ones are discounted.
const DECISIVE: f64 = 0.85;
const DISCOUNT: f64 = 0.4;
/// What a snapshot does to a cause's odds.
const NEED_MET: f64 = 8.0;
const NEED_UNMET: f64 = 0.03;
const FAVOURED: f64 = 4.0;
const KEPT_EVIDENCE: usize = 12;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Likelihood {
    Likely,
    Possible,
    Unlikely,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Evidence {
    pub log: String,
    pub line: usize,
    pub text: String,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Suspect {
    pub cause: &'static Cause,
    /// From 0 to 1. It orders the causes, and is no measured probability.
    pub score: f64,
    /// No line that points to it is an error.
    pub only_warnings: bool,
    /// The first line of each message, strongest first, and then their repeats.
    pub evidence: Vec<Evidence>,
    /// How many lines point to it, kept or not.
    pub lines: usize,
    pub snapshot: Option<Observation>,
    pub sources: Vec<&'static str>,
    messages: BTreeSet<usize>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Diagnosis {
    pub logs: Vec<Scan>,
    /// The worst of the logs'.
    pub status: Status,
    /// Most likely first.
    pub causes: Vec<Suspect>,
    /// Known messages in runs and tests that passed.
    pub notes: Vec<Suspect>,
    /// What `doctor` finds wrong in the snapshot, if there is one.
    pub alarms: Option<Vec<Check>>,
}

type Sighting<'a> = (&'a Scan, &'a Matches);

pub fn diagnose(logs: Vec<Scan>, snapshot: Option<&Snapshot>) -> Diagnosis {
    let status = logs.iter().map(|log| log.status).max().unwrap_or_default();
    let machine = snapshot.map(Machine::new);
    let (mut passed, others): (Vec<Sighting>, _) =
        logs.iter().map(|log| (log, &log.matches)).partition(|(log, _)| log.status == Status::Passed);
    passed.extend(logs.iter().map(|log| (log, &log.survived)));
    let causes = rank(&others, machine.as_ref());
    let mut notes = rank(&passed, None);
    let mut told = BTreeSet::new();
    notes.retain(|note| note.messages.iter().filter(|&&message| told.insert(message)).count() > 0);
    Diagnosis { status, causes, notes, alarms: machine.map(Machine::alarms), logs }
}

impl Diagnosis {
    /// Whether the run failed, and no error in it is a known one.
    pub fn is_unexplained(&self) -> bool {
        self.status == Status::Failed && self.causes.iter().all(|suspect| suspect.only_warnings)
    }

    /// Each once, in the order of the logs.
    pub fn failed_tests(&self) -> Vec<&str> {
        let mut tests = Vec::new();
        for (log, scan) in self.logs.iter().enumerate() {
            tests.extend(scan.failed_tests.iter().map(|(name, line)| (log, line, name.as_str())));
        }
        tests.sort_unstable();
        let mut seen = BTreeSet::new();
        tests.into_iter().map(|(.., name)| name).filter(|name| seen.insert(*name)).collect()
    }

    /// The first errors and crashes of the logs that failed, known or not.
    pub fn failures(&self) -> Vec<Evidence> {
        let failed = self.logs.iter().filter(|log| log.status == Status::Failed);
        failed.flat_map(|log| log.failures.first.iter().map(|line| Evidence::new(log, line))).collect()
    }
}

impl Evidence {
    fn new(log: &Scan, line: &Line) -> Self {
        Self { log: log.name.clone(), line: line.number, text: line.text.clone() }
    }
}

impl Suspect {
    pub fn likelihood(&self) -> Likelihood {
        match self.score {
            0.7.. => Likelihood::Likely,
            0.17.. => Likelihood::Possible,
            _ => Likelihood::Unlikely,
        }
    }
}

fn rank(sightings: &[Sighting], machine: Option<&Machine>) -> Vec<Suspect> {
    let mut suspects: Vec<_> = catalog::causes().iter().filter_map(|cause| weigh(cause, sightings, machine)).collect();
    let decisive = suspects.iter().filter(|suspect| suspect.score >= DECISIVE);
    let accounted: BTreeSet<usize> = decisive.flat_map(|suspect| suspect.messages.iter().copied()).collect();
    for suspect in &mut suspects {
        if suspect.score < DECISIVE && suspect.messages.is_subset(&accounted) {
            suspect.score *= DISCOUNT;
        }
    }
    suspects.sort_by(|a, b| a.only_warnings.cmp(&b.only_warnings).then(b.score.total_cmp(&a.score)));
    suspects
}

/// One signature's lines in one log, and its weight for a cause.
struct Clue<'a> {
    index: usize,
    signature: &'static Signature,
    weight: f64,
    log: &'a Scan,
    tally: &'a Tally,
}

fn clues<'a>(cause: &Cause, sightings: &[Sighting<'a>]) -> Vec<Clue<'a>> {
    let mut clues = Vec::new();
    for &(log, matches) in sightings {
        for (&index, tally) in matches {
            let signature = &catalog::signatures()[index];
            clues.extend(signature.causes.get(&cause.id).map(|&weight| Clue { index, signature, weight, log, tally }));
        }
    }
    clues.sort_by(|a, b| (a.signature.level.cmp(&b.signature.level)).then(b.weight.total_cmp(&a.weight)));
    clues
}

fn weigh(cause: &'static Cause, sightings: &[Sighting], machine: Option<&Machine>) -> Option<Suspect> {
    let mut clues = clues(cause, sightings);
    let level = clues.first().map(|clue| clue.signature.level).filter(|&level| level != Level::Hint)?;
    let (mut doubt, mut factor) = (1.0, 1.0);
    let (mut messages, mut hints) = (BTreeSet::new(), BTreeSet::new());
    for clue in &clues {
        if clue.signature.level == Level::Hint {
            factor *= if hints.insert(clue.index) { clue.weight } else { 1.0 };
        } else if messages.insert(clue.index) {
            doubt *= 1.0 - clue.weight * if messages.len() == 1 { 1.0 } else { FURTHER_MESSAGE_SHARE };
        }
    }
    let (snapshot, machine_factor) = machine.and_then(|machine| consult(cause, machine)).unzip();
    let odds = (1.0 - doubt) / doubt * factor * machine_factor.unwrap_or(1.0);

    clues.retain(|clue| clue.signature.level != Level::Hint || clue.weight > 1.0);
    let evidence = evidence(&clues);
    let unkept: usize = clues.iter().map(|clue| clue.tally.count - clue.tally.first.len()).sum();
    let mut seen = BTreeSet::new();
    let sources = clues.iter().flat_map(|clue| &clue.signature.sources).map(String::as_str);
    Some(Suspect {
        cause,
        score: odds / (1.0 + odds),
        only_warnings: level == Level::Warning,
        lines: evidence.len() + unkept,
        evidence: evidence.into_iter().take(KEPT_EVIDENCE).collect(),
        snapshot,
        sources: sources.filter(|source| seen.insert(*source)).collect(),
        messages,
    })
}

fn evidence(clues: &[Clue]) -> Vec<Evidence> {
    let mut lines = Vec::new();
    for clue in clues {
        lines.extend(clue.tally.first.iter().enumerate().map(|(repeat, line)| (repeat, Evidence::new(clue.log, line))));
    }
    lines.sort_by_key(|&(repeat, _)| repeat);
    let mut seen = BTreeSet::new();
    lines.into_iter().map(|(_, line)| line).filter(|line| seen.insert((line.log.clone(), line.line))).collect()
}

/// What the snapshot says of a cause, and the factor for its odds.
fn consult(cause: &Cause, machine: &Machine) -> Option<(Observation, f64)> {
    if let Some(observation) = cause.needs.and_then(|condition| machine.observe(condition)) {
        let factor = if observation.holds { NEED_MET } else { NEED_UNMET };
        return Some((observation, factor));
    }
    machine.observe(cause.favoured_by?).filter(|observation| observation.holds).map(|seen| (seen, FAVOURED))
}
