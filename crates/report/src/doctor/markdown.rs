//! For a bug report or a CI summary: alarms in full, and the other checks folded away.

use std::io::{self, Write};

use rocready_host::{Check, Snapshot};

use super::summary::{self, Headline};
use crate::markup::{block, code, prose};

/// `all` shortens no list of evidence.
pub fn write(snapshot: &Snapshot, checks: &[Check], all: bool, out: &mut dyn Write) -> io::Result<()> {
    let headline = Headline::of(snapshot, checks);
    writeln!(out, "## rocready doctor: {}\n\n{}\n", headline.label, headline.sentence)?;
    for (heading, line) in summary::machine(snapshot) {
        writeln!(out, "- **{heading}:** {}", prose(&line))?;
    }
    writeln!(out)?;
    if let Some(caveat) = summary::caveat(snapshot) {
        writeln!(out, "{caveat}\n")?;
    }
    let (alarms, others): (Vec<_>, Vec<_>) = checks.iter().partition(|check| check.severity.is_alarm());
    for check in alarms {
        writeln!(out, "### {} {}: {}\n", check.severity.name(), code(check.id), prose(&check.message))?;
        for fact in summary::evidence(check, all) {
            writeln!(out, "- {}", code(&fact))?;
        }
        if let Some(consequence) = &check.consequence {
            writeln!(out, "\n**If ignored:** {}\n", prose(consequence))?;
        }
        if let Some(fix) = &check.fix {
            write!(out, "{}", block(check.fix_language.name(), fix))?;
        }
    }
    writeln!(out, "<details><summary>The checks that raise no alarm</summary>\n")?;
    writeln!(out, "| result | check | finding | evidence |\n| --- | --- | --- | --- |")?;
    for check in others {
        let evidence = summary::evidence(check, all).iter().map(|fact| code(fact)).collect::<Vec<_>>().join("; ");
        writeln!(out, "| {} | {} | {} | {evidence} |", check.severity.name(), code(check.id), prose(&check.message))?;
    }
    writeln!(out, "\n</details>")
}
