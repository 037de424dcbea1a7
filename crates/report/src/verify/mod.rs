//! The formats of `rocready verify`.

mod details;
pub mod json;
mod runs;
mod summary;

use std::io::{self, Write};

use rocready_verify::Verification;

use crate::scan::Invocation;

/// The verdict and the files, then root causes, lost kernels and built ones. `all` shortens no list.
pub fn text(
    result: &Verification,
    subject: &str,
    all: bool,
    typed: &Invocation,
    out: &mut dyn Write,
) -> io::Result<()> {
    summary::write(result, subject, all, out)?;
    result.runs.iter().try_for_each(|run| runs::write(run, all, out))?;
    details::write(result, all, typed, out)
}

/// The first `limit` items, or all of them, and how many are left out.
fn first<T>(items: &[T], limit: usize, all: bool) -> (&[T], usize) {
    // "And 1 more" takes the room of that one.
    let shown = if all || items.len() <= limit + 1 { items.len() } else { limit };
    (&items[..shown], items.len() - shown)
}

/// What to tell of a unit that is done, where there is no terminal for a progress bar.
pub fn progress(done: usize, total: usize, unit: &rocready_verify::Unit) -> String {
    format!("[{done}/{total}] {} on {}: {}", crate::terminal::inert(&unit.path), unit.target, unit.status.name())
}
