//! Replaces a file whole or not at all.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use tempfile::{NamedTempFile, TempPath};

use crate::interrupt::{Leftover, Listed, postpone};

/// A file's next content, in a temporary file that is removed unless it is committed.
pub struct Draft {
    file: NamedTempFile,
    destination: PathBuf,
    listed: Listed,
}

/// A finished draft that holds no file open, so that any number can wait.
pub struct ClosedDraft {
    path: TempPath,
    destination: PathBuf,
    listed: Listed,
}

impl Draft {
    pub fn beside(destination: &Path) -> io::Result<Self> {
        let destination = std::path::absolute(destination)?;
        let folder = destination.parent().unwrap_or(&destination);
        let _running = postpone();
        // Made as any new file is, because a temporary file's own mode would let only its owner read it.
        let file = tempfile::Builder::new().prefix(".rocready").make_in(folder, |path| File::create_new(path))?;
        Ok(Self { listed: Listed::new(Leftover::File(file.path().to_owned())), file, destination })
    }

    pub fn file(&mut self) -> &mut File {
        self.file.as_file_mut()
    }

    /// Gives the draft the mode and, where that is allowed, the owner of the file that it replaces.
    pub fn close(self) -> io::Result<ClosedDraft> {
        if let Ok(existing) = fs::metadata(&self.destination) {
            #[cfg(unix)]
            {
                use std::os::unix::fs::{MetadataExt, fchown};
                let _ = fchown(self.file.as_file(), Some(existing.uid()), Some(existing.gid()));
            }
            self.file.as_file().set_permissions(existing.permissions())?;
        }
        Ok(ClosedDraft { path: self.file.into_temp_path(), destination: self.destination, listed: self.listed })
    }
}

impl ClosedDraft {
    pub fn commit(self) -> io::Result<()> {
        let moved = self.path.persist(&self.destination).map_err(|failure| failure.error);
        drop(self.listed);
        moved
    }
}
