//! Reads blobs through one `git cat-file --batch`.

use std::io::{self, BufReader, Write};
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};
use std::sync::{Mutex, PoisonError};

use anyhow::{Context, Result};
use rocready_core::MAX_FILE_BYTES;

use crate::{Blob, BlobId, git, stream};

pub struct Objects {
    child: Child,
    pipes: Mutex<(ChildStdin, BufReader<ChildStdout>)>,
}

impl Objects {
    pub fn start(mut git: Command) -> Result<Self> {
        git.args(["cat-file", "--batch"]).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut child = git.spawn().map_err(git::cannot_start)?;
        let (requests, answers) = child.stdin.take().zip(child.stdout.take()).context("git has no pipes")?;
        Ok(Self { child, pipes: Mutex::new((requests, BufReader::with_capacity(1 << 16, answers))) })
    }

    pub fn read(&self, id: BlobId) -> io::Result<Vec<u8>> {
        let (requests, answers) = &mut *self.pipes.lock().unwrap_or_else(PoisonError::into_inner);
        requests.write_all(format!("{id}\n").as_bytes())?;
        match stream::next_blob(answers, MAX_FILE_BYTES) {
            Ok(Blob::Bytes(bytes)) => Ok(bytes),
            _ => Err(io::Error::other("git cannot read its object")),
        }
    }
}

impl Drop for Objects {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
