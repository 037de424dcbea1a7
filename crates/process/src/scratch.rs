//! A temporary folder that only its owner can enter.

use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use crate::interrupt::{Leftover, Listed, postpone};
use crate::undertaker::Undertaker;

pub struct Scratch {
    path: PathBuf,
    _listed: Listed,
    _undertaker: Option<Undertaker>,
}

impl Scratch {
    /// `purpose` becomes part of the folder's name.
    pub fn new(purpose: &str) -> io::Result<Self> {
        Self::make(&format!("rocready-{purpose}-")).map_err(|error| {
            let message =
                format!("cannot make a temporary folder: {error}; set TMPDIR to one that can be written and has room");
            io::Error::new(error.kind(), message)
        })
    }

    fn make(prefix: &str) -> io::Result<Self> {
        let _running = postpone();
        let mut builder = tempfile::Builder::new();
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        let folder = builder.prefix(prefix).tempdir()?;
        // A full disk often still takes a folder, and the program that meets it next would get the blame.
        let probe = folder.path().join("probe");
        std::fs::write(&probe, [1; 4096])?;
        std::fs::remove_file(probe)?;
        // Programs print real paths, but few take the form that Windows gives them.
        let path = if cfg!(unix) { folder.path().canonicalize()? } else { std::path::absolute(folder.path())? };
        // Programs that were killed with rocready may write for a moment longer.
        let undertaker = Undertaker::new(r#"[ ! -e "$1" ] || { sleep 1; rm -rf -- "$1"; }"#, path.as_os_str())?;
        drop(folder.keep());
        Ok(Self { _listed: Listed::new(Leftover::Folder(path.clone())), path, _undertaker: undertaker })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        let _running = postpone();
        remove(&self.path);
    }
}

pub fn remove(folder: &Path) {
    // A grandchild may finish one last write as it dies.
    for _ in 0..20 {
        if std::fs::remove_dir_all(folder).is_ok() || !folder.exists() {
            break;
        }
        std::thread::sleep(Duration::from_millis(25));
    }
}
