//! The files that a run wrote.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{fs, io};

use anyhow::{Context, Result};
use rocready_machine::written::{AFTER, BEFORE, LINK};

/// By each file's path, the folder with its copies.
pub struct Written(BTreeMap<PathBuf, PathBuf>);

impl Written {
    /// Keeps a copy of each file that the library has noted in `folder`.
    pub fn collect(folder: &Path) -> Result<Self> {
        let entries = fs::read_dir(folder)?.flatten().map(|entry| entry.path());
        let files: BTreeMap<_, _> =
            entries.filter_map(|entry| Some((fs::read_link(entry.join(LINK)).ok()?, entry))).collect();
        for (file, entry) in files.iter().filter(|(file, _)| file.is_file()) {
            fs::copy(file, entry.join(AFTER)).with_context(|| format!("cannot keep a copy of {}", file.display()))?;
        }
        Ok(Self(files))
    }

    /// Puts each file back as it was, so that the next run starts as this one did.
    pub fn undo(&self) -> Result<()> {
        self.0.iter().try_for_each(|(file, entry)| {
            let undone = match (entry.join(BEFORE).exists(), entry.join(AFTER).exists()) {
                (true, _) => fs::copy(entry.join(BEFORE), file).map(drop),
                (false, true) => fs::remove_file(file),
                (false, false) => Ok(()),
            };
            // The run may have removed the folder too.
            let undone =
                undone.or_else(|error| if error.kind() == io::ErrorKind::NotFound { Ok(()) } else { Err(error) });
            undone.with_context(|| format!("cannot put {} back for the next run", file.display()))
        })
    }

    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        self.0.keys().map(PathBuf::as_path)
    }

    /// The copy of what the run left in a file.
    pub fn result(&self, file: &Path) -> Option<PathBuf> {
        self.0.get(file).map(|entry| entry.join(AFTER)).filter(|copy| copy.exists())
    }
}
