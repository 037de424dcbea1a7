//! A shell that removes a list of files when it is dropped, or when rocready ends in any way, even by `kill -9`.

use std::io::Write;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::{Arc, Mutex, PoisonError, Weak};

use crate::undertaker::join_group;

pub struct Remover(Mutex<Child>);

impl Remover {
    /// The one that all drafts share while any exists. There is none where the system has no shell.
    pub fn shared() -> Option<Arc<Self>> {
        static SHARED: Mutex<Weak<Remover>> = Mutex::new(Weak::new());
        let mut shared = SHARED.lock().unwrap_or_else(PoisonError::into_inner);
        let remover = shared.upgrade().or_else(|| Self::start().map(Arc::new))?;
        *shared = Arc::downgrade(&remover);
        Some(remover)
    }

    fn start() -> Option<Self> {
        if cfg!(not(unix)) {
            return None;
        }
        let mut shell = Command::new("/bin/sh");
        // `sort` holds the names back until the pipe closes.
        shell.args(["-c", "sort -z | xargs -0 rm -f --"]).env("LC_ALL", "C").env("PATH", "/usr/bin:/bin");
        join_group(&mut shell, 0);
        let shell = shell.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn().ok()?;
        Some(Self(shell.into()))
    }

    pub fn add(&self, file: &Path) {
        let mut shell = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(pipe) = &mut shell.stdin {
            // One write, which a kill cannot cut short. Should it fail, the next run removes the file.
            let _ = pipe.write_all(&[file.as_os_str().as_encoded_bytes(), b"\0"].concat());
        }
    }
}

impl Drop for Remover {
    fn drop(&mut self) {
        // Waiting closes the pipe that the shell reads.
        let _ = self.0.get_mut().unwrap_or_else(PoisonError::into_inner).wait();
    }
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn files_stay_until_the_pipe_closes() {
        let folder = tempfile::tempdir().unwrap();
        let files = ["a b", "line\nbreak", "line"].map(|name| folder.path().join(name));
        files.iter().for_each(|file| std::fs::write(file, "").unwrap());
        let remover = Remover::start().unwrap();
        files[..2].iter().for_each(|file| remover.add(file));
        assert!(files.iter().all(|file| file.exists()));
        drop(remover);
        assert_eq!(files.map(|file| file.exists()), [false, false, true]);
    }
}
