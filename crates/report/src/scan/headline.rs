//! The verdict in words.

use rocready_core::{Reach, Verdict};
use rocready_scan::{Cause, Effort, Scan, Status};

use super::{features, gaps};
use crate::terminal::inert;
use crate::wording::{count, grouped, listed, some_of};

/// How many features and files a sentence names.
const NAMED: usize = 3;

pub struct Headline {
    /// The gravest verdict that the words speak of; `None` where the status is unknown.
    pub verdict: Option<Verdict>,
    pub label: &'static str,
    pub sentence: String,
}

impl Headline {
    pub fn of(scan: &Scan) -> Self {
        let status = scan.status();
        let required = |verdict: Verdict, state: &str| {
            let causes = scan.causes.iter().filter(|cause| (cause.verdict, cause.reach) == (verdict, Reach::Required));
            (Some(verdict), format!("Required code {state} {}.", work(&causes.collect::<Vec<_>>())))
        };
        let sound = |sentence: &str| (Some(Verdict::Works), sentence.to_owned());
        let (verdict, core) = match status {
            Status::NotReady => required(Verdict::Blocker, "is blocked by"),
            Status::NotSafe => required(Verdict::Risk, "may be silently wrong, for"),
            Status::NeedsPorting => required(Verdict::Mechanical, "fails loudly, for"),
            Status::MostlyReady if scan.causes.iter().all(|cause| cause.reach == Reach::Test) => {
                sound("Only tests, benchmarks or examples have faults.")
            }
            Status::MostlyReady => sound("No fault was found in the core."),
            Status::Ready => sound("Nothing was found that stands between this code and ROCm."),
            Status::Unknown => (None, String::new()),
        };
        let sentence = [core, optional(scan), rocm_build(scan), gaps::caveats(&scan.gaps)].concat();
        Self { verdict, label: status.label(), sentence: sentence.trim_start().to_owned() }
    }
}

/// `3 root causes: 1 needs a new kernel and 2 take a few lines each`.
fn work(causes: &[&Cause]) -> String {
    let part = |effort: Effort| {
        let number = causes.iter().filter(|cause| cause.effort == effort).count();
        let (one, many) = match effort {
            Effort::Kernel => ("needs a new kernel", "need new kernels"),
            Effort::Library => ("needs another library", "need other libraries"),
            Effort::Lines => ("takes a few lines", "take a few lines each"),
            Effort::Fix => ("is done by rocready fix", "are done by rocready fix"),
        };
        let subject = if number == causes.len() { ", which".to_owned() } else { grouped(number) };
        (number > 0).then(|| format!("{subject} {}", if number == 1 { one } else { many }))
    };
    let parts: Vec<String> =
        [Effort::Kernel, Effort::Library, Effort::Lines, Effort::Fix].into_iter().filter_map(part).collect();
    format!("{}{}{}", count(causes.len(), "root cause"), if parts.len() > 1 { ": " } else { "" }, listed(&parts))
}

/// Where the core is blocked, what else does not work is beside the point.
fn optional(scan: &Scan) -> String {
    let all = scan.unavailable();
    let Some(gravest) = all.first().map(|first| first.verdict).filter(|_| scan.status() != Status::NotReady) else {
        return String::new();
    };
    let names =
        all.iter().filter(|it| it.verdict == gravest).map(|it| inert(&features::name(&it.feature)).into_owned());
    let state = match gravest {
        Verdict::Blocker => "are unavailable",
        Verdict::Risk => "may be silently wrong",
        Verdict::Mechanical | Verdict::Works => "need porting",
    };
    format!(" Optional features that {state}: {}.", some_of(names, NAMED))
}

fn rocm_build(scan: &Scan) -> String {
    if scan.rocm_builds.is_empty() {
        return String::new();
    }
    let files = some_of(scan.rocm_builds.iter().map(|file| inert(file).into_owned()), 1);
    format!(" The scan judged the project's own ROCm build ({files}).")
}
