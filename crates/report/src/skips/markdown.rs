//! `rocready skips --format markdown`, short enough for a comment on a pull request.

use std::io::{self, Write};

use super::Report;
use super::summary::LIMITS;
use super::tables::Cell;
use crate::markup::{code, prose};
use crate::wording::grouped;

/// `all` shortens no list.
pub fn write(report: &Report, all: bool, out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, "## Skip debt of {} on {}\n", code(report.name), report.platform())?;
    writeln!(out, "**{}** {}", prose(&report.headline()), report.details().join(" "))?;
    report.caveats.iter().try_for_each(|caveat| writeln!(out, "\n**Partial:** {}", prose(caveat)))?;
    for sentence in [report.trend(), report.change(), report.run()].into_iter().flatten() {
        writeln!(out, "\n{}", prose(&sentence))?;
    }
    for table in report.tables() {
        let most = if all { usize::MAX } else { table.brief_rows(report.since.is_some()) };
        if most == 0 {
            continue;
        }
        let lead = if table.lead.is_empty() { String::new() } else { format!("{}\n\n", table.lead) };
        let rules: Vec<&str> =
            (0..table.columns.len()).map(|column| if table.is_figure(column) { "---:" } else { "---" }).collect();
        writeln!(out, "\n### {}\n\n{lead}| {} |\n| {} |", table.title, table.columns.join(" | "), rules.join(" | "))?;
        for row in table.rows.iter().take(most) {
            let cell = |cell: &Cell| if let Cell::Code(text) = cell { code(text) } else { prose(&cell.plain()) };
            writeln!(out, "| {} |", row.iter().map(cell).collect::<Vec<_>>().join(" | "))?;
        }
        if table.rows.len() > most {
            writeln!(out, "\nAnd {} more.", grouped(table.rows.len() - most))?;
        }
    }
    writeln!(out, "\n{}", report.next_step().into_iter().chain([LIMITS]).collect::<Vec<_>>().join(" "))
}
