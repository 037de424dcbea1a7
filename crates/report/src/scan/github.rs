//! GitHub Actions' workflow commands, which become annotations.

use std::io::{self, Write};

use rocready_scan::Scan;

use super::{change, gravest_first, in_repository, level};
use crate::terminal::inert;

/// GitHub makes annotations of this many errors and as many warnings in a step. The rest show in the log only.
const SHOWN_PER_LEVEL: usize = 10;

/// After a comparison, only what is new. `prefix` is the scanned folder's path in its repository.
pub fn write(scan: &Scan, prefix: &str, out: &mut dyn Write) -> io::Result<()> {
    let new = scan.only_new();
    let shown = new.as_ref().unwrap_or(scan);
    writeln!(out, "::notice title=rocready::{}", data(&summary(scan, shown)))?;
    for finding in gravest_first(shown) {
        let (file, line, end_line) = (property(&in_repository(prefix, &finding.path)), finding.line, finding.end_line);
        // GitHub takes no column for a place of several lines.
        let column = if line == end_line { format!(",col={}", finding.column) } else { String::new() };
        let title = property(&format!("ROCm {} ({}, {})", finding.verdict, finding.rule.id, finding.reach));
        // The log shows a command's message and not its properties.
        let message = data(&format!("{}:{line}: {}", finding.path, finding.message));
        let (level, advice) = (level(finding), data(&finding.advice));
        writeln!(
            out,
            "::{level} file={file},line={line},endLine={end_line}{column},title={title}::{message}%0A{advice}"
        )?;
    }
    for gap in shown.gaps.iter().filter(|gap| gap.may_hide_required_code()) {
        writeln!(
            out,
            "::warning title=rocready did not judge this::{}",
            data(&format!("{}: {}", gap.subject, gap.message))
        )?;
    }
    for problem in &shown.problems {
        let file = property(&in_repository(prefix, &problem.path));
        let message = data(&format!("{}: {}", problem.path, problem.message));
        writeln!(out, "::notice file={file},title=rocready could not read this file in full::{message}")?;
    }
    Ok(())
}

fn summary(scan: &Scan, shown: &Scan) -> String {
    let mut text = match &scan.comparison {
        Some(comparison) => format!("{} {}", change::headline(shown, comparison), change::standing(scan, comparison)),
        None => {
            let headline = super::headline::Headline::of(scan);
            format!("{}. {} {}.", headline.label, headline.sentence, super::score(scan.score()))
        }
    };
    let at = |name: &str| shown.faults().filter(|finding| level(finding) == name).count();
    if at("error").max(at("warning")) > SHOWN_PER_LEVEL {
        text += &format!(" GitHub annotates the first {SHOWN_PER_LEVEL} errors and warnings; the log has them all.");
    }
    text
}

fn data(text: &str) -> String {
    inert(text).replace('%', "%25")
}

fn property(text: &str) -> String {
    let text = text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A");
    inert(&text.replace(':', "%3A").replace(',', "%2C")).into_owned()
}
