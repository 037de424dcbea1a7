//! What a comparison with an earlier scan comes to, in words and in the text format.

use std::io::{self, Write};

use rocready_core::Verdict;
use rocready_scan::{Comparison, Scan};

use super::{Detail, Invocation, details, gaps, summary};
use crate::terminal::{BOLD, inert, paragraph, verdict_style};
use crate::wording::{count, grouped, listed};

/// `2 new findings since main: 1 blocker and 1 risk.` `new` is the scan of the new findings only.
pub fn headline(new: &Scan, comparison: &Comparison) -> String {
    let findings = match new.findings.len() {
        0 => format!("No new findings since {}.", comparison.since),
        number => format!("{} since {}: {}.", count(number, "new finding"), comparison.since, by_verdict(new)),
    };
    findings + &gaps::caveats(&new.gaps)
}

/// `1 blocker and 2 risk`.
pub fn by_verdict(scan: &Scan) -> String {
    let counts = scan.counts();
    let found = Verdict::GRAVEST_FIRST.into_iter().filter(|&verdict| verdict != Verdict::Works && counts[verdict] > 0);
    listed(&found.map(|verdict| format!("{} {verdict}", grouped(counts[verdict]))).collect::<Vec<_>>())
}

/// The score then and now, and the numbers of old and mended findings.
pub fn standing(scan: &Scan, comparison: &Comparison) -> String {
    let old = scan.faults().filter(|finding| finding.new == Some(false)).count();
    let (now, then) = (scan.score(), comparison.earlier_score);
    let before = match then {
        _ if now == then => "as before".to_owned(),
        Some(then) => format!("was {then}"),
        None => "was unknown".to_owned(),
    };
    let (label, score, gone) = (scan.status().label(), super::score(now), grouped(comparison.mended));
    format!("{label}. {score}, {before}. Older findings: {} left, {gone} gone.", grouped(old))
}

pub fn write(
    scan: &Scan,
    comparison: &Comparison,
    subject: &str,
    detail: Detail,
    typed: &Invocation,
    out: &mut dyn Write,
) -> io::Result<()> {
    let Some(new) = scan.only_new() else { return Ok(()) };
    writeln!(out, "{BOLD}{}{BOLD:#} on {}\n", inert(subject), summary::platform(&scan.targets))?;
    let gravest = new.faults().map(|finding| finding.verdict).max().unwrap_or(Verdict::Works);
    let style = if new.score().is_some() { verdict_style(gravest) } else { BOLD };
    writeln!(out, "{style}{}{style:#}", paragraph("", &headline(&new, comparison)))?;
    writeln!(out, "{}", standing(scan, comparison))?;
    writeln!(out, "\n{}", paragraph("", &summary::coverage(&new)))?;
    summary::write_gaps(&new, detail, out)?;
    details::write(&new, detail, typed, out)?;
    if detail.all {
        details::write_list("Older findings", scan.faults().filter(|finding| finding.new == Some(false)), out)?;
    }
    if detail.works {
        details::write_list("Works as it is", scan.findings.iter().filter(|finding| !finding.is_fault()), out)?;
    }
    Ok(())
}
