//! A table in Markdown.

use std::io::{self, Write};

use super::{Cell, Table};
use crate::markup::{code, prose};
use crate::wording::grouped;

/// Writes the lead and about `limit` rows, with a blank line after them.
pub fn write(table: &Table, limit: usize, out: &mut dyn Write) -> io::Result<()> {
    let (rows, rest) = table.first(limit);
    if rows.is_empty() {
        return Ok(());
    }
    if !table.lead.is_empty() {
        writeln!(out, "{}\n", prose(&table.lead))?;
    }
    let mut line = |cells: Vec<String>| writeln!(out, "| {} |", cells.join(" | "));
    line(table.columns.iter().map(|column| prose(column)).collect())?;
    line(
        (0..table.columns.len())
            .map(|column| if table.is_numeric(column) { "---:" } else { "---" }.to_owned())
            .collect(),
    )?;
    rows.iter().try_for_each(|row| line(row.iter().map(cell).collect()))?;
    if rest > 0 { writeln!(out, "\nAnd {} more.\n", grouped(rest)) } else { writeln!(out) }
}

fn cell(cell: &Cell) -> String {
    match cell {
        Cell::Commit { id, url: Some(url) } => format!("[`{id}`]({url})"),
        Cell::Commit { id: text, .. } | Cell::Code(text) | Cell::Place(text, _) => code(text),
        other => prose(&other.plain()),
    }
}
