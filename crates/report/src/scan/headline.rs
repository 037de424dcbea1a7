//! The verdict in words.

use rocready_core::{Reach, Verdict};
use rocready_scan::{Cause, Scan};

use crate::wording::count;

pub struct Headline {
    /// The gravest verdict that the words speak of; `None` where nothing could be judged.
    pub verdict: Option<Verdict>,
    pub label: &'static str,
    pub sentence: String,
}

impl Headline {
    pub fn of(scan: &Scan) -> Self {
        let causes = |verdict, required: bool| {
            scan.causes
                .iter()
                .filter(move |cause| cause.verdict == verdict && (cause.reach == Reach::Required) == required)
        };
        let [blocked, risky, mechanical] =
            [Verdict::Blocker, Verdict::Risk, Verdict::Mechanical].map(|verdict| causes(verdict, true).count());
        let (verdict, label, mut sentence) = if blocked > 0 {
            let is_mended = |cause: &&Cause| cause.findings.iter().all(|&index| scan.findings[index].fix.is_some());
            let by_fix = match causes(Verdict::Blocker, true).filter(is_mended).count() {
                0 => String::new(),
                mended => format!("; rocready fix writes it for {mended}"),
            };
            let sentence = format!("Required code needs redesign for {}{by_fix}.", count(blocked, "root cause"));
            (Some(Verdict::Blocker), "Not ready", sentence)
        } else if risky > 0 {
            (
                Some(Verdict::Risk),
                "Not safe yet",
                format!("Required code may be silently wrong, for {}.", count(risky, "root cause")),
            )
        } else if mechanical > 0 {
            let sentence =
                format!("Required code fails until {} mended, by known edits or ROCm packages.", are(mechanical));
            (Some(Verdict::Mechanical), "Needs porting", sentence)
        } else if !scan.causes.is_empty() {
            let sentence = format!(
                "Nothing stands in the way of required code; {} left in optional or test code.",
                are(scan.causes.len())
            );
            (Some(Verdict::Works), "Mostly ready", sentence)
        } else if scan.files.analysed.is_empty() {
            (None, "Unknown", "There is no file here that rocready can read.".to_owned())
        } else if !scan.problems.is_empty() || !scan.files.not_analysed.is_empty() {
            (
                Some(Verdict::Works),
                "Ready as far as read",
                "No fault was found, but some files were not analysed.".to_owned(),
            )
        } else {
            (Some(Verdict::Works), "Ready", "Nothing was found that stands between this code and ROCm.".to_owned())
        };
        let blocked_elsewhere = causes(Verdict::Blocker, false).count();
        if blocked == 0 && blocked_elsewhere > 0 {
            sentence +=
                &format!(" Optional or test code needs redesign for {}.", count(blocked_elsewhere, "root cause"));
        }
        Self { verdict, label, sentence }
    }
}

fn are(causes: usize) -> String {
    format!("{} {}", count(causes, "root cause"), if causes == 1 { "is" } else { "are" })
}
