//! `rocready drift --format text`.

use std::io::{self, Write};

use anstyle::Style;
use rocready_core::Verdict;
use rocready_drift::Status;

use super::{Comparison, Fork, label, overview, sections};
use crate::chart::{Unit, columns};
use crate::table::{self, Table};
use crate::terminal::{BOLD, DIM, inert, paragraph, verdict_style};
use crate::wording::grouped;

const SHOWN_ROWS: usize = 10;
const SHOWN_MONTHS: usize = 12;

/// `all` shortens no list, and lists every commit.
pub fn write(comparison: &Comparison, all: bool, out: &mut dyn Write) -> io::Result<()> {
    let mut printer = Printer { out, all, has_shortened: false };
    for (index, fork) in comparison.forks.iter().enumerate() {
        write!(printer.out, "{}", if index > 0 { "\n\n" } else { "" })?;
        printer.fork(comparison, fork)?;
    }
    for table in overview::side_by_side(comparison) {
        printer.table(&table, if table.id == "forks" { usize::MAX } else { SHOWN_ROWS })?;
    }
    if printer.has_shortened {
        writeln!(printer.out, "\n{DIM}--all shows every row and commit; --format html writes a page.{DIM:#}")?;
    }
    Ok(())
}

fn style(status: Status) -> Style {
    match status {
        Status::Upstreamed => verdict_style(Verdict::Works),
        Status::PartlyUpstreamed => verdict_style(Verdict::Risk),
        Status::ForkOnly => verdict_style(Verdict::Blocker),
        Status::Undone | Status::Unknown => BOLD,
    }
}

struct Printer<'a> {
    out: &'a mut dyn Write,
    all: bool,
    has_shortened: bool,
}

impl Printer<'_> {
    fn fork(&mut self, comparison: &Comparison, fork: &Fork) -> io::Result<()> {
        let drift = &fork.drift;
        writeln!(self.out, "{BOLD}{}{BOLD:#} against {}", inert(&fork.side.name), inert(&comparison.upstream.name))?;
        writeln!(self.out, "{DIM}{}{DIM:#}", paragraph("", &overview::method(comparison, fork)))?;
        writeln!(
            self.out,
            "\n{BOLD}{}.{BOLD:#}\n{}",
            overview::headline(drift),
            paragraph("", &overview::sentence(drift))
        )?;
        for (index, (status, commits, meaning)) in overview::statuses(drift).into_iter().enumerate() {
            let (gap, style) = (if index == 0 { "\n" } else { "" }, style(status));
            writeln!(
                self.out,
                "{gap}  {:>7}  {style}{:17}{style:#}  {DIM}{meaning}{DIM:#}",
                grouped(commits),
                label(status)
            )?;
        }
        for table in sections::findings(comparison, fork) {
            self.table(&table, SHOWN_ROWS)?;
        }
        for status in [Status::ForkOnly, Status::PartlyUpstreamed, Status::Unknown, Status::Upstreamed, Status::Undone]
        {
            if self.all || !matches!(status, Status::Upstreamed | Status::Undone) {
                self.table(&sections::commits(comparison, fork, status), SHOWN_ROWS)?;
            } else {
                self.has_shortened |= drift.count(status) > 0;
            }
        }
        let (labels, lines) = sections::curve(drift, |month| month.fork_only_lines);
        if labels.len() > 1 {
            writeln!(
                self.out,
                "\n{BOLD}Fork-only lines{BOLD:#}\n{}",
                columns(&labels, &lines, Unit::Count).trim_end()
            )?;
        }
        self.table(&sections::history(drift), SHOWN_MONTHS)?;
        if !drift.problems.is_empty() {
            writeln!(self.out, "\n{BOLD}What is missing{BOLD:#}")?;
            drift.problems.iter().try_for_each(|problem| writeln!(self.out, "{}", paragraph(" - ", problem)))?;
        }
        overview::next_step(drift).iter().try_for_each(|step| writeln!(self.out, "\n{}", paragraph("", step)))
    }

    fn table(&mut self, table: &Table, limit: usize) -> io::Result<()> {
        self.has_shortened |= table::text::write(table, limit, self.all, self.out)?;
        Ok(())
    }
}
