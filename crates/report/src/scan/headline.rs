//! The verdict in words.

use rocready_core::{Reach, Verdict};
use rocready_scan::{Cause, Scan, Status};

use super::gaps;
use crate::wording::count;

pub struct Headline {
    /// The gravest verdict that the words speak of; `None` where the status is unknown.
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
        let required = |verdict| causes(verdict, true).count();
        let status = scan.status();
        let (verdict, mut sentence) = match status {
            Status::NotReady => {
                let is_mended = |cause: &&Cause| cause.findings.iter().all(|&index| scan.findings[index].fix.is_some());
                let by_fix = match causes(Verdict::Blocker, true).filter(is_mended).count() {
                    0 => String::new(),
                    mended => format!("; rocready fix writes it for {mended}"),
                };
                let blocked = count(required(Verdict::Blocker), "root cause");
                (Some(Verdict::Blocker), format!("Required code needs redesign for {blocked}{by_fix}."))
            }
            Status::NotSafe => {
                let risky = count(required(Verdict::Risk), "root cause");
                (Some(Verdict::Risk), format!("Required code may be silently wrong, for {risky}."))
            }
            Status::NeedsPorting => {
                let causes = are(required(Verdict::Mechanical));
                (
                    Some(Verdict::Mechanical),
                    format!("Required code fails until {causes} mended, by known edits or ROCm packages."),
                )
            }
            Status::MostlyReady => {
                let causes = are(scan.causes.len());
                (
                    Some(Verdict::Works),
                    format!("Nothing stands in the way of required code; {causes} left in optional or test code."),
                )
            }
            Status::Ready => {
                (Some(Verdict::Works), "Nothing was found that stands between this code and ROCm.".to_owned())
            }
            Status::Unknown => (None, String::new()),
        };
        let blocked_elsewhere = causes(Verdict::Blocker, false).count();
        if status != Status::NotReady && blocked_elsewhere > 0 {
            sentence +=
                &format!(" Optional or test code needs redesign for {}.", count(blocked_elsewhere, "root cause"));
        }
        Self {
            verdict,
            label: status.label(),
            sentence: (sentence + &gaps::caveats(&scan.gaps)).trim_start().to_owned(),
        }
    }
}

fn are(causes: usize) -> String {
    format!("{} {}", count(causes, "root cause"), if causes == 1 { "is" } else { "are" })
}
