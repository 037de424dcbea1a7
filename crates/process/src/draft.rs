//! Replaces a file whole or not at all.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use tempfile::{NamedTempFile, TempPath};

use crate::interrupt::{Leftover, Listed, postpone};
use crate::remover::Remover;

/// A draft's name goes on with the id of its process, a dash, and random letters.
const PREFIX: &str = ".rocready-draft-";
const RANDOM_LETTERS: usize = 6;

/// A file's next content, in a temporary file that is removed unless it is committed.
pub struct Draft {
    file: NamedTempFile,
    destination: PathBuf,
    cleanup: Cleanup,
}

/// A finished draft that holds no file open, so that any number can wait.
pub struct ClosedDraft {
    path: TempPath,
    destination: PathBuf,
    cleanup: Cleanup,
}

/// What removes a draft after a signal, and after `kill -9`.
struct Cleanup {
    _listed: Listed,
    _remover: Option<Arc<Remover>>,
}

impl Draft {
    pub fn beside(destination: &Path) -> io::Result<Self> {
        let destination = std::path::absolute(destination)?;
        let folder = destination.parent().unwrap_or(&destination);
        Self::remove_abandoned(folder);
        let _running = postpone();
        let remover = Remover::shared();
        // Made as any new file is, because a temporary file's own mode would let only its owner read it.
        let create = |path: &Path| {
            remover.iter().for_each(|remover| remover.add(path));
            File::create_new(path)
        };
        let prefix = format!("{PREFIX}{}-", std::process::id());
        let file = tempfile::Builder::new().prefix(&prefix).rand_bytes(RANDOM_LETTERS).make_in(folder, create)?;
        let cleanup = Cleanup { _listed: Listed::new(Leftover::File(file.path().to_owned())), _remover: remover };
        Ok(Self { file, destination, cleanup })
    }

    pub fn is_draft(file_name: &str) -> bool {
        owner(file_name).is_some()
    }

    /// Removes the drafts of runs that have ended. They stay behind where a whole container or machine was stopped.
    pub fn remove_abandoned(folder: &Path) {
        static SWEPT: Mutex<BTreeSet<PathBuf>> = Mutex::new(BTreeSet::new());
        let Ok(folder) = folder.canonicalize() else { return };
        // Held to the end, so that this run has no draft in the folder yet. One with its id is from an earlier container.
        let mut swept = SWEPT.lock().unwrap_or_else(PoisonError::into_inner);
        if swept.insert(folder.clone()) {
            for entry in fs::read_dir(&folder).into_iter().flatten().flatten() {
                let owner = entry.file_name().to_str().and_then(owner);
                if owner.is_some_and(|id| id == std::process::id() || has_ended(id, &entry)) {
                    let _ = fs::remove_file(entry.path());
                }
            }
        }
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
        Ok(ClosedDraft { path: self.file.into_temp_path(), destination: self.destination, cleanup: self.cleanup })
    }
}

impl ClosedDraft {
    pub fn commit(self) -> io::Result<()> {
        let moved = self.path.persist(&self.destination).map_err(|failure| failure.error);
        drop(self.cleanup);
        moved
    }
}

/// The process that made the draft with this name.
fn owner(file_name: &str) -> Option<u32> {
    let (id, random) = file_name.strip_prefix(PREFIX)?.split_once('-')?;
    let is_random = random.len() == RANDOM_LETTERS && random.bytes().all(|byte| byte.is_ascii_alphanumeric());
    id.parse().ok().filter(|_| is_random)
}

/// Process ids are used again, so a draft that has not been written to for a day counts as abandoned too.
fn has_ended(id: u32, draft: &fs::DirEntry) -> bool {
    const DAY: std::time::Duration = std::time::Duration::from_secs(24 * 60 * 60);
    let written = draft.metadata().and_then(|metadata| metadata.modified());
    is_gone(id) || written.is_ok_and(|time| time.elapsed().is_ok_and(|age| age > DAY))
}

#[cfg(unix)]
fn is_gone(id: u32) -> bool {
    use rustix::process::{Pid, test_kill_process};
    i32::try_from(id)
        .ok()
        .and_then(Pid::from_raw)
        .is_some_and(|id| test_kill_process(id) == Err(rustix::io::Errno::SRCH))
}

#[cfg(not(unix))]
fn is_gone(_: u32) -> bool {
    false
}

#[cfg(all(test, unix))]
mod tests {
    use std::process::Command;

    use super::*;

    #[test]
    fn a_new_draft_clears_away_only_those_of_runs_that_have_ended() {
        let folder = tempfile::tempdir().unwrap();
        let mut ended = Command::new("true").spawn().unwrap();
        ended.wait().unwrap();
        let [abandoned, in_use] =
            [ended.id(), std::os::unix::process::parent_id()].map(|id| format!("{PREFIX}{id}-aB3dE6"));
        for name in [&abandoned, &in_use, ".rocreadyignore"] {
            fs::write(folder.path().join(name), "").unwrap();
        }
        let drafts = ["a", "b"].map(|name| Draft::beside(&folder.path().join(name)).unwrap());
        drafts.into_iter().for_each(|draft| draft.close().unwrap().commit().unwrap());
        let mut left: Vec<_> = fs::read_dir(folder.path()).unwrap().map(|entry| entry.unwrap().file_name()).collect();
        left.sort();
        assert_eq!(left, [&in_use, ".rocreadyignore", "a", "b"]);
    }
}
