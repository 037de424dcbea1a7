//! `rocready drift --format markdown`, for a pull request or a job's summary.

use std::io::{self, Write};

use rocready_drift::Status;

use super::{Comparison, Fork, label, overview, sections};
use crate::markup::{code, prose};
use crate::table::{self, Cell, Table};
use crate::wording::grouped;

const SHOWN_ROWS: usize = 15;

/// `all` shortens no list.
pub fn write(comparison: &Comparison, all: bool, out: &mut dyn Write) -> io::Result<()> {
    let limit = if all { usize::MAX } else { SHOWN_ROWS };
    for table in overview::side_by_side(comparison) {
        writeln!(out, "## {}\n", table.title)?;
        table::markdown::write(&table, limit, out)?;
    }
    comparison.forks.iter().try_for_each(|fork| write_fork(comparison, fork, limit, out))
}

fn write_fork(comparison: &Comparison, fork: &Fork, limit: usize, out: &mut dyn Write) -> io::Result<()> {
    let drift = &fork.drift;
    writeln!(out, "## {} against {}\n", code(&fork.side.name), code(&comparison.upstream.name))?;
    writeln!(out, "**{}.** {}\n", overview::headline(drift), overview::sentence(drift))?;
    writeln!(out, "{}\n", prose(&overview::method(comparison, fork)))?;
    let statuses = overview::statuses(drift).into_iter();
    let statuses = statuses
        .map(|(status, commits, meaning)| vec![Cell::Number(commits), Cell::text(label(status)), Cell::text(meaning)]);
    table::markdown::write(
        &Table::new("statuses", "", "", &["Commits", "Status", "Meaning"]).with(statuses),
        limit,
        out,
    )?;
    for problem in &drift.problems {
        writeln!(out, "> Warning: {}.\n", prose(problem))?;
    }
    overview::next_step(drift).iter().try_for_each(|step| writeln!(out, "{}\n", prose(step)))?;

    for table in sections::findings(comparison, fork) {
        writeln!(out, "### {}\n", table.title)?;
        table::markdown::write(&table, limit, out)?;
    }
    let folded = Status::ALL.map(|status| sections::commits(comparison, fork, status));
    for table in folded.into_iter().chain([sections::history(drift)]).filter(|table| !table.rows.is_empty()) {
        writeln!(out, "<details><summary>{} ({})</summary>\n", table.title, grouped(table.rows.len()))?;
        table::markdown::write(&table, limit, out)?;
        writeln!(out, "</details>\n")?;
    }
    Ok(())
}
