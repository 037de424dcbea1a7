//! The result in sentences, the same in every format.

use std::cmp::Ordering;
use std::collections::{BTreeMap, BTreeSet};

use rocready_skips::{Bucket, Changes, Fate, Kind, Tag};

use super::{Report, percent};
use crate::wording::{count, grouped, listed};

pub const LIMITS: &str = "Read from source; no test was run, and nothing was checked on an AMD GPU.";

fn verb<'a>(number: usize, one: &'a str, many: &'a str) -> &'a str {
    if number == 1 { one } else { many }
}

pub fn share(part: usize, whole: usize) -> String {
    match percent(part, whole) {
        0.0 => "0%".to_owned(),
        ..0.1 => "<0.1%".to_owned(),
        share => format!("{share:.1}%"),
    }
}

/// What the debt did between two counts.
pub fn course(before: usize, now: usize) -> String {
    match now.cmp(&before) {
        Ordering::Greater => format!("rose by {}", grouped(now - before)),
        Ordering::Less => format!("fell by {}", grouped(before - now)),
        Ordering::Equal => "did not change".to_owned(),
    }
}

fn from_to(before: usize, now: usize) -> String {
    let verb = match now.cmp(&before) {
        Ordering::Greater => "rose",
        Ordering::Less => "fell",
        Ordering::Equal => return format!("the debt stayed at {}", count(now, "test")),
    };
    format!("the debt {verb} from {} to {}", grouped(before), count(now, "test"))
}

impl Report<'_> {
    pub(super) fn platform(&self) -> String {
        let targets: Vec<String> = self.ledger.targets.iter().map(|gfx| (*gfx).to_owned()).collect();
        format!("{}, ROCm {}", listed(&targets), self.ledger.rocm)
    }

    pub(super) fn headline(&self) -> String {
        let counts = self.ledger.counts;
        match (counts.tests, counts.debt) {
            (0, _) => "No tests were found.".to_owned(),
            (tests, 0) => format!("None of {} is turned off for ROCm.", count(tests, "test")),
            (tests, debt) => {
                format!(
                    "{} of {} ({}) {} off on ROCm.",
                    grouped(debt),
                    count(tests, "test"),
                    share(debt, tests),
                    verb(debt, "is", "are")
                )
            }
        }
    }

    pub(super) fn details(&self) -> Vec<String> {
        let counts = self.ledger.counts;
        let elsewhere = self
            .sites(Bucket::Debt)
            .filter(|site| !site.counts && !site.is_needless && site.kind != Kind::Tolerance)
            .count();
        let sentences = [
            (
                counts.debt,
                format!(
                    "{} off whole and {} in part, at {}.",
                    grouped(counts.whole),
                    grouped(counts.debt - counts.whole),
                    count(self.debt().count(), "site")
                ),
            ),
            (
                counts.silent,
                format!(
                    "{} of them {} lost silently, with no skip in a test report.",
                    grouped(counts.silent),
                    verb(counts.silent, "is", "are")
                ),
            ),
            (
                counts.loosened,
                format!(
                    "{} more {} a looser tolerance.",
                    grouped(counts.loosened),
                    verb(counts.loosened, "has", "have")
                ),
            ),
            (
                counts.cuda_only,
                format!(
                    "{} {} behind a gate for CUDA that never names ROCm.",
                    count(counts.cuda_only, "other test"),
                    verb(counts.cuda_only, "is", "are")
                ),
            ),
            (counts.waived, format!("Waivers set {} aside.", count(counts.waived, "test"))),
            (
                elsewhere,
                format!(
                    "{} {} only other GPUs, other releases, or one of several CI jobs.",
                    count(elsewhere, "site"),
                    verb(elsewhere, "hits", "hit")
                ),
            ),
        ];
        sentences.into_iter().filter(|(number, _)| *number > 0).map(|(_, sentence)| sentence).collect()
    }

    /// The reason that most tests are off for, where it stands out, and how much of the debt a waiver may suit.
    pub(super) fn cause(&self) -> Option<String> {
        const LEAST_TESTS: usize = 10;
        const LONGEST_REASON: usize = 100;
        let (mut by_reason, mut nvidia) = (BTreeMap::<&str, BTreeSet<&String>>::new(), BTreeSet::new());
        for site in self.debt() {
            site.reason.as_deref().inspect(|reason| by_reason.entry(reason).or_default().extend(&site.tests));
            nvidia.extend(site.tests.iter().filter(|_| site.tags.contains(&Tag::NvidiaFeature)));
        }
        let stands_out = |tests: usize| tests >= LEAST_TESTS && tests * 4 >= self.ledger.counts.debt;
        let top = by_reason.into_iter().map(|(reason, tests)| (tests.len(), reason)).max();
        let top = top.filter(|(tests, _)| stands_out(*tests)).map(|(tests, reason)| {
            let reason = reason.trim_end_matches('.').replace('`', "");
            let cut = if reason.chars().count() > LONGEST_REASON { "…" } else { "" };
            format!("The top reason, for {}, is \"{reason:.LONGEST_REASON$}{cut}\".", count(tests, "test"))
        });
        let hint = stands_out(nvidia.len()).then(|| {
            let tests = count(nvidia.len(), "test");
            format!("{tests} seem to need an NVIDIA feature; a waiver in rocready.toml sets such tests aside.")
        });
        Some(top.into_iter().chain(hint).collect::<Vec<_>>().join(" ")).filter(|text| !text.is_empty())
    }

    pub(super) fn change(&self) -> Option<String> {
        let since = self.since?;
        let course = from_to(since.before.debt, self.ledger.counts.debt);
        Some(format!("Since {}, {course}: {}", since.revision, movement(&[&since.changes])))
    }

    pub(super) fn trend(&self) -> Option<String> {
        const RECENT_PERIODS: usize = 12;
        let stages = &self.history?.stages;
        let (first, later) = stages[stages.len().saturating_sub(RECENT_PERIODS + 1)..].split_first()?;
        let changes: Vec<&Changes> = later.iter().filter_map(|stage| stage.changes.as_ref()).collect();
        let course = from_to(first.counts.debt, later.last()?.counts.debt);
        Some(format!("Since {}, {course}: {}", first.point.label, movement(&changes)))
    }

    pub(super) fn run(&self) -> Option<String> {
        let runs = self.runs?;
        let mut text = match runs.reference_passes {
            Some(passes) => format!(
                "Of {} that {} on CUDA, ROCm passes {}.",
                count(passes, "case"),
                verb(passes, "passes", "pass"),
                grouped(runs.passes)
            ),
            None => {
                format!("ROCm passes {} of {}.", grouped(runs.passes), count(runs.passes + runs.gaps.len(), "case"))
            }
        };
        let fates = [
            (Fate::Failed, "failed"),
            (Fate::Xfailed, "xfailed"),
            (Fate::Skipped, "skipped"),
            (Fate::NotRun, "not run"),
        ];
        let tally = |(fate, word): (Fate, &str)| {
            let number = runs.gaps.iter().filter(|gap| gap.fate == fate).count();
            (number > 0).then(|| format!("{} {word}", grouped(number)))
        };
        if !runs.gaps.is_empty() {
            let unexplained = runs.gaps.iter().filter(|gap| !gap.is_explained).count();
            let rest = listed(&fates.into_iter().filter_map(tally).collect::<Vec<_>>());
            text += &format!(" The rest: {rest}. No site accounts for {}.", grouped(unexplained));
        }
        if !runs.reenabled.is_empty() {
            let passing = runs.reenabled.iter().filter(|(_, fate)| *fate == Fate::Passed).count();
            text += &format!(
                " {} of {} really {}.",
                grouped(passing),
                count(runs.reenabled.len(), "re-enabled test"),
                verb(passing, "passes", "pass")
            );
        }
        Some(text)
    }

    pub(super) fn next_step(&self) -> Option<&'static str> {
        Some(match (self.since, self.history) {
            _ if self.ledger.counts.tests == 0 => {
                "Give the folder that holds the project's tests; pytest, unittest, GoogleTest and lit are read."
            }
            (Some(since), _) if since.changes.is_increase() => {
                "Fix the added tests, or give one that needs an NVIDIA feature a waiver under `[[skips.waivers]]` in rocready.toml."
            }
            (None, None) => {
                "`--history` gives each skip's age and the trend; `--since origin/main --fail-on-increase` keeps it going down."
            }
            (None, Some(_)) => "In CI, `--since origin/main --fail-on-increase` keeps the debt going down.",
            (Some(since), _) if !since.changes.reenabled.is_empty() && self.runs.is_none() => {
                "`--junit ROCM.xml --junit-reference CUDA.xml` shows whether the re-enabled tests really pass."
            }
            _ => return None,
        })
    }
}

fn movement(periods: &[&Changes]) -> String {
    let sum = |tests: fn(&Changes) -> &Vec<String>| periods.iter().map(|changes| tests(changes).len()).sum::<usize>();
    let widened =
        Some(sum(|it| &it.widened)).filter(|number| *number > 0).map(|number| format!(", {} widened", grouped(number)));
    format!(
        "{} added, {} re-enabled, {} deleted, {} moved{}.",
        grouped(sum(|it| &it.added)),
        grouped(sum(|it| &it.reenabled)),
        grouped(sum(|it| &it.deleted)),
        grouped(sum(|it| &it.moved)),
        widened.unwrap_or_default()
    )
}
