//! Where results and notes go.

mod guard;

use std::fmt::Display;
use std::fs::{self, File};
use std::io::{self, BufWriter, IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anstream::{AutoStream, ColorChoice, StripStream};
use anyhow::{Context, Result};
use clap::ValueEnum;
use indicatif::{ProgressBar, ProgressFinish};
use rocready_process::Draft;

pub use guard::{Destination, PAGE_MARK, head};

#[derive(clap::Args)]
pub struct Output {
    /// Write the result to FILE instead of standard output
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
}

impl Output {
    #[cfg(has_mock)]
    pub fn standard() -> Self {
        Self { output: None }
    }

    /// Fails if the result would replace one of these files, or a file of these folders that is no earlier result.
    pub fn spare(&self, inputs: impl IntoIterator<Item: AsRef<Path>>) -> Result<()> {
        self.destination().map_or(Ok(()), |destination| destination.spare(inputs))
    }

    /// As [`Output::spare`], for all the files of the project at `path`, which may be one file of it.
    pub fn spare_project(&self, path: &Path) -> Result<()> {
        self.destination().map_or(Ok(()), |destination| destination.spare_project(path))
    }

    pub fn destination(&self) -> Option<Destination<'_>> {
        Destination::new(self.output.as_deref()?)
    }

    /// Runs `render` on the destination. Colour reaches only a terminal, and a file is replaced whole or not at all.
    pub fn write(&self, render: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
        match self.file() {
            Some(path) => write_with_folder(path, |file| buffered(StripStream::new(file), render)),
            None => write_standard_output(AutoStream::choice(&io::stdout()), render),
        }
    }

    /// As [`Output::write`], for bytes that must arrive exactly as they are.
    pub fn write_bytes(&self, render: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
        match self.file() {
            Some(path) => write_with_folder(path, |file| buffered(file, render)),
            None => write_standard_output(ColorChoice::AlwaysAnsi, render),
        }
    }

    /// The file's extension chooses nothing, so one that promises another format is pointed out.
    pub fn warn_unless_named_for<Format: ValueEnum>(&self, format: Format) {
        let (Some(path), Some(written)) = (self.file(), format.to_possible_value()) else { return };
        let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        let written = written.get_name();
        let promised = match extension.as_str() {
            "json" if written == "sarif" => return,
            "md" => "markdown",
            "htm" => "html",
            name @ ("json" | "html" | "sarif" | "markdown" | "csv") => name,
            _ => return,
        };
        if promised != written {
            let is_offered = Format::from_str(promised, false).is_ok();
            let way_out = if is_offered { format!("; give --format {promised}") } else { String::new() };
            note(format_args!("warning: {} will hold {written}, not {promised}{way_out}", path.display()));
        }
    }

    pub fn is_terminal(&self) -> bool {
        self.file().is_none() && io::stdout().is_terminal()
    }

    fn file(&self) -> Option<&Path> {
        self.output.as_deref().filter(|path| *path != Path::new("-"))
    }
}

/// A line on standard error. If that is closed too, there is no one left to tell.
pub fn note(message: impl Display) {
    let _ = writeln!(StripStream::new(io::stderr().lock()), "{message}");
}

/// Text on standard error that is coloured on a terminal, and in which `render` has made scanned text inert.
pub fn note_styled(render: impl FnOnce(&mut dyn Write) -> io::Result<()>) {
    let _ = buffered(AutoStream::auto(io::stderr().lock()), render);
}

/// Turns on standard error, if that is a terminal, until it is dropped.
pub fn spinner() -> ProgressBar {
    let spinner = ProgressBar::new_spinner().with_finish(ProgressFinish::AndClear);
    spinner.enable_steady_tick(Duration::from_millis(120));
    spinner
}

fn buffered(sink: impl Write, render: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    let mut out = BufWriter::with_capacity(1 << 16, sink);
    render(&mut out)?;
    out.flush()
}

fn write_standard_output(colour: ColorChoice, render: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    match buffered(AutoStream::new(io::stdout().lock(), colour), render) {
        // The reader, such as `head`, has all that it wants.
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        result => result.context("cannot write to standard output"),
    }
}

fn write_with_folder(path: &Path, fill: impl FnOnce(&mut File) -> io::Result<()>) -> Result<()> {
    let made = path.parent().map_or(Ok(()), fs::create_dir_all);
    made.with_context(|| format!("cannot make the folder of {}", path.display()))?;
    write_file(path, fill)
}

/// Replaces the file at `path` whole or not at all.
pub fn write_file(path: &Path, fill: impl FnOnce(&mut File) -> io::Result<()>) -> Result<()> {
    let write = || {
        if fs::metadata(path).is_ok_and(|existing| !existing.is_file()) {
            // A device or a pipe cannot be replaced by renaming.
            return fill(&mut File::create(path)?);
        }
        let mut draft = Draft::beside(&fs::canonicalize(path).unwrap_or_else(|_| path.to_owned()))?;
        fill(draft.file())?;
        draft.close()?.commit()
    };
    write().with_context(|| format!("cannot write {}", path.display()))
}
