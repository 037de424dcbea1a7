//! A table on a terminal.

use std::io::{self, Write};

use super::{Cell, Table};
use crate::terminal::{BOLD, DIM, WIDTH, inert, paragraph};
use crate::wording::{clipped_between_words, grouped};

/// A longer cell pushes its own row on, and no other.
const MAX_COLUMN_WIDTH: usize = 72;
/// With less room than this beside the other cells, a quote goes on a line of its own.
const MIN_QUOTE_WIDTH: usize = 36;

/// Writes about `limit` rows, and tells whether any were left out. `all` cuts neither the list nor a quote.
pub fn write(table: &Table, limit: usize, all: bool, out: &mut dyn Write) -> io::Result<bool> {
    let (shown, rest) = table.first(if all { usize::MAX } else { limit });
    let Some(first) = shown.first() else { return Ok(rest > 0) };
    writeln!(out, "\n{BOLD}{}{BOLD:#}", table.title)?;
    if !table.lead.is_empty() {
        writeln!(out, "{DIM}{}{DIM:#}", paragraph("", &table.lead))?;
    }
    let has_quote = matches!(first.last(), Some(Cell::Quote(..)));
    let heads = table.columns.iter().map(|name| inert(name).into_owned()).collect();
    let texts = |row: &Vec<Cell>| row.iter().map(|cell| inert(&cell.plain()).into_owned()).collect();
    let rows: Vec<Vec<String>> = std::iter::once(heads).chain(shown.iter().map(texts)).collect();
    let width_of =
        |column: usize| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0).min(MAX_COLUMN_WIDTH);
    let widths: Vec<usize> = (0..table.columns.len() - usize::from(has_quote)).map(width_of).collect();
    let room = WIDTH.saturating_sub(widths.iter().map(|width| width + 2).sum::<usize>() + 2);
    let is_beside = room >= MIN_QUOTE_WIDTH;
    let cut = |quote: &str, room: usize| if all { quote.to_owned() } else { clipped_between_words(quote, room) };
    for (index, row) in rows.iter().enumerate() {
        let cell = |(column, width): (usize, &usize)| match table.is_numeric(column) {
            true => format!("  {:>width$}", row[column]),
            false => format!("  {:width$}", row[column]),
        };
        let line: String = widths.iter().enumerate().map(cell).collect();
        match row.get(widths.len()).filter(|quote| !quote.is_empty()) {
            Some(quote) if index == 0 && is_beside => writeln!(out, "{DIM}{line}  {quote}{DIM:#}")?,
            _ if index == 0 => writeln!(out, "{DIM}{}{DIM:#}", line.trim_end())?,
            Some(quote) if is_beside => writeln!(out, "{line}  {}", cut(quote, room))?,
            Some(quote) => writeln!(out, "{}\n      {DIM}{}{DIM:#}", line.trim_end(), cut(quote, WIDTH - 6))?,
            None => writeln!(out, "{}", line.trim_end())?,
        }
    }
    if rest > 0 {
        writeln!(out, "  and {} more", grouped(rest))?;
    }
    Ok(rest > 0)
}
