use std::fs;
use std::io::Write;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use rayon::prelude::*;
use rocready_core::Change;
use rocready_process::{Draft, interrupt};
use rocready_report::fix as report;

use super::Format;
use crate::Outcome;
use crate::output::{Output, note_styled};
use crate::project::Selection;

const EXAMPLES: &str = "Examples:
  rocready fix > rocm.patch
  rocready fix --apply --target MI300X,rx7900xtx
  rocready fix path/to/project --style hip --apply";

/// Write the port, as a patch or in place
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    #[command(flatten)]
    selection: Selection,
    /// How to write the port
    #[arg(long, value_enum, ignore_case = true, default_value_t)]
    style: Style,
    /// Change the files instead of printing a patch
    #[arg(long)]
    apply: bool,
    /// Leave the findings of these rules as they are
    #[arg(long, value_name = "RULE", value_delimiter = ',')]
    ignore: Vec<String>,
    /// How to print the result
    #[arg(long, value_enum, ignore_case = true, default_value_t)]
    format: Format,
    #[command(flatten)]
    output: Output,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Style {
    /// One source for both vendors: CUDA's spelling stays, and a generated header maps it
    #[default]
    Portable,
    /// Rename outright, for leaving CUDA
    Hip,
}

pub fn run(arguments: Arguments) -> Result<Outcome> {
    arguments.output.warn_unless_named_for(arguments.format);
    let project = arguments.selection.open("fix", &arguments.ignore)?;
    let style = match arguments.style {
        Style::Portable => rocready_scan::Style::Portable,
        Style::Hip => rocready_scan::Style::Hip,
    };
    let port = project.read(|folder| rocready_scan::port(folder, &project.options, style))?;
    if arguments.apply {
        apply(&project.root, &port.changes)?;
    } else {
        port.changes.par_iter().try_for_each(|change| check(&project.root, change))?;
    }
    match arguments.format {
        Format::Json => arguments.output.write_bytes(|out| report::json(&port, arguments.apply, out))?,
        Format::Text => {
            if !arguments.apply && arguments.output.is_terminal() {
                arguments.output.write(|out| report::patch_for_reading(&port, out))?;
            } else if !arguments.apply {
                arguments.output.write_bytes(|out| report::patch(&port, out))?;
            }
            let typed = arguments.selection.typed(&arguments.ignore);
            note_styled(|out| report::summary(&port, style, arguments.apply, &typed, out));
        }
    }
    Ok(Outcome::Done)
}

/// Writes every file beside its original first, so that a full disk or a read-only folder changes none.
fn apply(root: &Path, changes: &[Change]) -> Result<()> {
    let draft = |change: &Change| {
        check(root, change)?;
        let cannot = || format!("cannot write {}; no file was changed", change.path);
        let mut draft = Draft::beside(&root.join(&change.path)).with_context(cannot)?;
        draft.file().write_all(&change.after).with_context(cannot)?;
        draft.close().with_context(cannot)
    };
    let mut drafts = changes.par_iter().map(|change| Ok((change, draft(change)?))).collect::<Result<Vec<_>>>()?;
    // New files go first: after a kill, no source includes a header that is not there.
    drafts.sort_by_key(|(change, _)| change.before.is_some());
    let _all_or_none = interrupt::postpone();
    for (change, draft) in drafts {
        draft
            .commit()
            .with_context(|| format!("cannot replace {}; run `rocready fix --apply` again to finish", change.path))?;
    }
    Ok(())
}

/// Makes sure that a change would land in the tree, on what it was made from.
fn check(root: &Path, change: &Change) -> Result<()> {
    let path = root.join(&change.path);
    let folder = path.parent().and_then(|folder| folder.canonicalize().ok());
    let is_inside = folder.is_some_and(|folder| folder.starts_with(root)) && !path.is_symlink();
    ensure!(is_inside, "cannot change {}: it is a link, or lies behind one; move it or use --exclude", change.path);
    let is_unchanged =
        if path.is_file() { fs::read(&path).ok() == change.before } else { !path.exists() && change.before.is_none() };
    ensure!(is_unchanged, "cannot change {}: it is not what was read; run `rocready fix` again", change.path);
    Ok(())
}
