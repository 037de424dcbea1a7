//! `rocready skips` on a terminal.

use std::io::{self, Write};

use rocready_core::Verdict;

use super::Report;
use super::summary::LIMITS;
use super::tables::brief_rows;
use crate::chart::{self, Unit};
use crate::table;
use crate::terminal::{BOLD, DIM, inert, paragraph, verdict_style};

/// `all` shortens no list and no reason.
pub fn write(report: &Report, all: bool, out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, "{BOLD}{}{BOLD:#} on {}", inert(report.name), report.platform())?;
    let style = verdict_style(if report.ledger.counts.debt > 0 { Verdict::Risk } else { Verdict::Works });
    writeln!(out, "\n{style}{}{style:#}", report.headline())?;
    let details = Some(report.details().join(" ")).filter(|text| !text.is_empty());
    details.iter().try_for_each(|text| writeln!(out, "{}", paragraph("", text)))?;
    report.caveats.iter().try_for_each(|caveat| writeln!(out, "\n{}", paragraph("Partial: ", caveat)))?;
    if let Some(history) = report.history.filter(|history| history.stages.len() > 1) {
        let (labels, values): (Vec<String>, Vec<f64>) =
            history.stages.iter().map(|it| (it.point.label.clone(), it.counts.debt as f64)).unzip();
        write!(out, "\n{}", chart::columns(&labels, &values, Unit::Count))?;
    }
    for sentence in [report.cause(), report.trend(), report.change(), report.run()].into_iter().flatten() {
        writeln!(out, "\n{}", paragraph("", &sentence))?;
    }
    let mut is_shortened = false;
    for table in report.tables() {
        is_shortened |= match brief_rows(&table, report.since.is_some()) {
            0 if !all => true,
            most => table::text::write(&table, most, all, out)?,
        };
    }
    let more = is_shortened.then_some("`--all` lists every site, and `--format html` makes a page.");
    let closing: Vec<&str> = more.into_iter().chain(report.next_step()).chain([LIMITS]).collect();
    writeln!(out, "\n{DIM}{}{DIM:#}", paragraph("", &closing.join(" ")))
}
