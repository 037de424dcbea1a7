mod outer_header;
mod save;

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use rayon::prelude::*;
use rocready_port::Port;
use rocready_report::fix as report;
use rocready_syntax::Language;

use super::Format;
use crate::Outcome;
use crate::folder::Folder;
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
    arguments.output.spare_project(&project.path)?;
    let style = match arguments.style {
        Style::Portable => rocready_scan::Style::Portable,
        Style::Hip => rocready_scan::Style::Hip,
    };
    let (port, destinations) = project.read(|folder| {
        let port = rocready_port::port(folder, &project.options, style);
        refuse_if_unsound(&port, &project.root, folder)?;
        let destinations: Vec<PathBuf> =
            port.changes.iter().map(|change| save::destination(folder, &change.path)).collect();
        if arguments.apply {
            save::remove_abandoned_drafts(folder);
        }
        anyhow::Ok((port, destinations))
    })??;
    if arguments.apply {
        save::apply(&project.root, &port.changes, &destinations)?;
    } else {
        port.changes
            .par_iter()
            .zip(&destinations)
            .try_for_each(|(change, to)| save::check(&project.root, change, to))?;
    }
    let names: Vec<Vec<u8>> = destinations.iter().map(|file| name_in_patch(&project.root, file)).collect();
    match arguments.format {
        Format::Json => arguments.output.write_bytes(|out| report::json(&port, &names, arguments.apply, out))?,
        Format::Text => {
            if !arguments.apply && arguments.output.is_terminal() {
                arguments.output.write(|out| report::patch_for_reading(&port, &names, out))?;
            } else if !arguments.apply {
                arguments.output.write_bytes(|out| report::patch(&port, &names, out))?;
            }
            let typed = arguments.selection.typed(&arguments.ignore);
            note_styled(|out| report::summary(&port, style, arguments.apply, &typed, out));
        }
    }
    Ok(Outcome::Done)
}

/// Stops a port that would not build, or that would take the place of a user's file.
fn refuse_if_unsound(port: &Port, root: &Path, folder: &Folder) -> Result<()> {
    let changes_cpp = port.changes.iter().any(|change| Language::of_path(&change.path) == Some(Language::Cpp));
    if changes_cpp && let Some(header) = outer_header::find(root, folder) {
        let whole = root.ancestors().find(|above| header.starts_with(above)).unwrap_or(root);
        bail!(
            "cannot fix a part of a ported project: its header, {}, is outside that part; run `rocready fix` on {}, with \
             --exclude for what is to stay as it is",
            header.display(),
            whole.display()
        );
    }
    if let Some(file) = port.in_the_way.first() {
        bail!(
            "cannot write {file}: a file of that name is there, without the comments that mark it as written by `rocready fix`; rename it"
        );
    }
    Ok(())
}

fn name_in_patch(root: &Path, file: &Path) -> Vec<u8> {
    let parts: Vec<&[u8]> =
        file.strip_prefix(root).unwrap_or(file).iter().map(|part| part.as_encoded_bytes()).collect();
    parts.join(&b'/')
}
