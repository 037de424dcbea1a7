//! For a terminal: alarms in full, and a line for each check that is unknown or for information.

use std::io::{self, Write};

use anstyle::{AnsiColor, Style};
use rocready_host::{Area, Check, Severity, Snapshot};

use super::summary::{self, Headline};
use crate::terminal::{BOLD, DIM, inert, paragraph};

const INDENT: &str = "          ";

/// `all` shows every check in full.
pub fn write(snapshot: &Snapshot, checks: &[Check], all: bool, out: &mut dyn Write) -> io::Result<()> {
    for (heading, line) in summary::machine(snapshot) {
        writeln!(out, "{}", paragraph(&format!("{heading:8}"), &line))?;
    }
    if let Some(caveat) = summary::caveat(snapshot) {
        writeln!(out, "{DIM}{}{DIM:#}", paragraph("", caveat))?;
    }
    let headline = Headline::of(snapshot, checks);
    let style = style_of(headline.severity);
    writeln!(out, "\n{style}{}.{style:#} {}", headline.label, headline.sentence)?;

    // What a binary holds is what the user asked, so that is shown even when all is well.
    let is_full = |check: &Check| all || check.severity.is_alarm() || check.area == Area::Binaries;
    for check in checks.iter().filter(|check| is_full(check)) {
        in_full(check, all, out)?;
    }
    let brief: Vec<_> = checks.iter().filter(|check| !is_full(check) && check.severity != Severity::Ok).collect();
    let width = brief.iter().map(|check| check.id.len()).max().unwrap_or(0);
    for (index, check) in brief.iter().enumerate() {
        let (style, gap) = (style_of(check.severity), if index == 0 { "\n" } else { "" });
        let text = paragraph(&format!("{INDENT}{:width$}  ", check.id), &check.message);
        writeln!(out, "{gap}{style}{:10}{style:#}{}", check.severity.name(), text.trim_start())?;
    }
    let changes_process =
        checks.iter().any(|check| check.severity.is_alarm() && rocready_host::fix::is_automatic(&check.steps));
    let next = [
        (!all).then_some("`--all` shows every check with its evidence."),
        changes_process.then_some("`--emit-fix shell` or `--emit-fix python` prints the fixes as one block."),
        Some("`--save FILE` writes a snapshot for a bug report or for `rocready triage`."),
    ];
    writeln!(out, "\n{DIM}{}{DIM:#}", paragraph("", &next.into_iter().flatten().collect::<Vec<_>>().join(" ")))
}

fn in_full(check: &Check, all: bool, out: &mut dyn Write) -> io::Result<()> {
    let style = style_of(check.severity);
    writeln!(out, "\n{style}{:10}{style:#}{BOLD}{}{BOLD:#}", check.severity.name(), check.id)?;
    writeln!(out, "{}", paragraph(INDENT, &format!("{}.", check.message)))?;
    for fact in summary::evidence(check, all) {
        writeln!(out, "{DIM}{}{DIM:#}", paragraph(&format!("{INDENT}- "), &fact))?;
    }
    if let Some(consequence) = &check.consequence {
        writeln!(out, "{}", paragraph(INDENT, &format!("If ignored: {consequence}")))?;
    }
    if let Some(fix) = &check.fix {
        let heading = if check.consequence.is_some() { "Fix" } else { "To find out" };
        writeln!(out, "{INDENT}{BOLD}{heading} ({}):{BOLD:#}", check.fix_language.name())?;
        // Python would refuse indented lines, and a wrapped command cannot be pasted.
        let indent = if check.fix_language == rocready_host::fix::Language::Python { "" } else { "            " };
        fix.lines().try_for_each(|line| writeln!(out, "{indent}{}", inert(line)))?;
    }
    Ok(())
}

fn style_of(severity: Severity) -> Style {
    let colour = match severity {
        Severity::Critical => AnsiColor::Red,
        Severity::Warning => AnsiColor::Yellow,
        Severity::Unknown => AnsiColor::Magenta,
        Severity::Info => AnsiColor::Cyan,
        Severity::Ok => AnsiColor::Green,
    };
    colour.on_default().bold()
}
