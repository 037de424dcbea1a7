//! `rocready skips --format markdown`, short enough for a comment on a pull request.

use std::io::{self, Write};

use super::Report;
use super::summary::LIMITS;
use super::tables::brief_rows;
use crate::markup::{code, prose};
use crate::table;

/// `all` shortens no list.
pub fn write(report: &Report, all: bool, out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, "## Skip debt of {} on {}\n", code(report.name), report.platform())?;
    writeln!(out, "**{}** {}", prose(&report.headline()), report.details().join(" "))?;
    report.caveats.iter().try_for_each(|caveat| writeln!(out, "\n**Partial:** {}", prose(caveat)))?;
    for sentence in [report.cause(), report.trend(), report.change(), report.run()].into_iter().flatten() {
        writeln!(out, "\n{}", prose(&sentence))?;
    }
    writeln!(out)?;
    for table in report.tables() {
        let most = if all { usize::MAX } else { brief_rows(&table, report.since.is_some()) };
        if most > 0 {
            writeln!(out, "### {}\n", table.title)?;
            table::markdown::write(&table, most, out)?;
        }
    }
    writeln!(out, "{}", report.next_step().into_iter().chain([LIMITS]).collect::<Vec<_>>().join(" "))
}
