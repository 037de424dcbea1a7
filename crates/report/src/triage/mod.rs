//! The formats of `rocready triage`.

pub mod json;
mod logs;
mod runs;

use std::io::{self, Write};

pub use logs::write as logs_text;
use rocready_triage::{Problem, catalog};
pub use runs::write as runs_text;

use crate::terminal::{BOLD, DIM, inert, paragraph};

/// Every cause that a log can be given.
pub fn list(out: &mut dyn Write) -> io::Result<()> {
    let width = catalog::causes().iter().map(|cause| cause.id.len()).max().unwrap_or(0);
    for cause in catalog::causes() {
        writeln!(out, "{}", paragraph(&format!("{:width$}  ", cause.id), &cause.title))?;
    }
    let (causes, messages) = (catalog::causes().len(), catalog::signatures().len());
    writeln!(out, "\n{DIM}{causes} causes and {messages} signatures, as of {}.{DIM:#}", catalog::date())
}

/// Warnings about files that could not be read.
pub fn problems(problems: &[Problem], out: &mut dyn Write) -> io::Result<()> {
    let warn =
        |Problem { path, message }: &Problem| writeln!(out, "warning: cannot read {}: {}", inert(path), inert(message));
    problems.iter().try_for_each(warn)
}

fn heading(text: &str, out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, "\n{BOLD}{text}{BOLD:#}")
}

/// The first `limit` items, or all of them, and how many are left out.
fn first<T>(items: &[T], limit: usize, all: bool) -> (&[T], usize) {
    let shown = if all || items.len() <= limit + 1 { items.len() } else { limit };
    (&items[..shown], items.len() - shown)
}
