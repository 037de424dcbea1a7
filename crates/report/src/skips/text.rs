//! `rocready skips` on a terminal.

use std::io::{self, Write};

use rocready_core::Verdict;

use super::Report;
use super::summary::LIMITS;
use super::tables::{Cell, Table};
use crate::chart::{self, Unit};
use crate::terminal::{BOLD, DIM, WIDTH, inert, paragraph, verdict_style};
use crate::wording::grouped;

const MAX_COLUMN_WIDTH: usize = 72;
/// With less room than this beside the other cells, a quote goes on a line of its own.
const MIN_QUOTE_WIDTH: usize = 36;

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
    for sentence in [report.trend(), report.change(), report.run()].into_iter().flatten() {
        writeln!(out, "\n{}", paragraph("", &sentence))?;
    }
    let mut is_shortened = false;
    for table in report.tables() {
        let most = if all { usize::MAX } else { table.brief_rows(report.since.is_some()) };
        is_shortened |= table.rows.len() > most;
        if most > 0 {
            write_table(&table, most, all, out)?;
        }
    }
    let more = is_shortened.then_some("`--all` lists every site, and `--format html` makes a page.");
    let closing: Vec<&str> = more.into_iter().chain(report.next_step()).chain([LIMITS]).collect();
    writeln!(out, "\n{DIM}{}{DIM:#}", paragraph("", &closing.join(" ")))
}

fn write_table(table: &Table, most: usize, all: bool, out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, "\n{BOLD}{}{BOLD:#}", table.title)?;
    if !table.lead.is_empty() {
        writeln!(out, "{DIM}{}{DIM:#}", paragraph("", table.lead))?;
    }
    let shown = &table.rows[..table.rows.len().min(most)];
    let has_quote = matches!(shown[0].last(), Some(Cell::Quote(..)));
    let texts = |row: &Vec<Cell>| row.iter().map(|cell| inert(&cell.plain()).into_owned()).collect::<Vec<_>>();
    let rows: Vec<Vec<String>> = std::iter::once(table.columns.iter().map(|name| (*name).to_owned()).collect())
        .chain(shown.iter().map(texts))
        .collect();
    let width_of =
        |column: usize| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0).min(MAX_COLUMN_WIDTH);
    let widths: Vec<usize> = (0..table.columns.len() - usize::from(has_quote)).map(width_of).collect();
    let room = WIDTH.saturating_sub(widths.iter().map(|width| width + 2).sum::<usize>() + 2);
    for (index, row) in rows.iter().enumerate() {
        let cell = |(column, width): (usize, &usize)| match table.is_figure(column) {
            true => format!("  {:>width$}", row[column]),
            false => format!("  {:width$}", row[column]),
        };
        let line: String = widths.iter().enumerate().map(cell).collect();
        let quote = row.get(widths.len()).filter(|quote| !quote.is_empty());
        let is_beside = room >= MIN_QUOTE_WIDTH;
        let cut = |quote: &str, room: usize| if all { quote.to_owned() } else { shortened(quote, room) };
        match quote {
            Some(quote) if index == 0 && is_beside => writeln!(out, "{DIM}{line}  {quote}{DIM:#}")?,
            _ if index == 0 => writeln!(out, "{DIM}{}{DIM:#}", line.trim_end())?,
            Some(quote) if is_beside => writeln!(out, "{line}  {}", cut(quote, room))?,
            Some(quote) => writeln!(out, "{}\n      {DIM}{}{DIM:#}", line.trim_end(), cut(quote, WIDTH - 6))?,
            None => writeln!(out, "{}", line.trim_end())?,
        }
    }
    match table.rows.len() - shown.len() {
        0 => Ok(()),
        rest => writeln!(out, "  and {} more", grouped(rest)),
    }
}

fn shortened(text: &str, room: usize) -> String {
    if text.chars().count() <= room { text.to_owned() } else { text.chars().take(room - 1).chain(['…']).collect() }
}
