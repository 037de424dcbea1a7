//! Many blobs in a known order, with no wait between them.

use std::io::{self, BufRead, Read};
use std::process::Command;

use anyhow::{Result, ensure};

use crate::{BlobId, Repository, git};

/// git stops at each blob that is damaged, and is started again this often.
const MAX_RESTARTS: usize = 200;

#[derive(Debug, PartialEq, Eq)]
pub enum Blob {
    Bytes(Vec<u8>),
    TooLarge,
    /// A partial clone has not fetched it, or it is damaged.
    Missing,
}

/// Blobs in the order that they were asked for, up to the first at which git stops.
pub type Blobs<'a> = dyn Iterator<Item = Blob> + 'a;

impl Repository {
    /// Hands `read` the blobs with these ids, which git unpacks ahead of it.
    pub fn with_blobs(&self, ids: &[BlobId], most_bytes: u64, read: impl FnOnce(&mut Blobs)) -> Result<()> {
        stream(self.git(), ids, most_bytes, read)
    }

    /// Gives `take` each of `ids` in turn. git is quickest where the versions of a file follow one another.
    pub fn each_blob(&self, ids: &[BlobId], most_bytes: u64, mut take: impl FnMut(usize, Blob)) -> Result<()> {
        let mut next = 0;
        for _ in 0..=MAX_RESTARTS {
            if next == ids.len() {
                break;
            }
            let mut command = self.git();
            // Mapped packs count as git's memory.
            command.args(["-c", "core.packedGitWindowSize=16m", "-c", "core.packedGitLimit=128m"]);
            stream(command, &ids[next..], most_bytes, |blobs| {
                for blob in blobs {
                    take(next, blob);
                    next += 1;
                }
            })?;
            if next < ids.len() {
                take(next, Blob::Missing);
                next += 1;
            }
        }
        ensure!(next == ids.len(), "git cannot read the repository's objects; `git fsck` names the damaged ones");
        Ok(())
    }
}

fn stream(mut command: Command, ids: &[BlobId], most_bytes: u64, read: impl FnOnce(&mut Blobs)) -> Result<()> {
    // glibc would hand each blob's memory back to the system, and fault it in again for the next.
    command.args(["cat-file", "--batch", "--buffer"]).env("MALLOC_TOP_PAD_", "16777216");
    let requests: String = ids.iter().map(|id| format!("{id}\n")).collect();
    git::converse(command, &requests, |answers| {
        read(&mut ids.iter().map_while(|_| next_blob(answers, most_bytes).ok()).fuse());
        Ok(())
    })?;
    Ok(())
}

/// Reads one answer of `git cat-file --batch`.
pub fn next_blob(answers: &mut dyn BufRead, most_bytes: u64) -> io::Result<Blob> {
    let mut header = String::new();
    answers.read_line(&mut header)?;
    if header.ends_with(" missing\n") {
        return Ok(Blob::Missing);
    }
    let size = header.split_whitespace().nth(2).and_then(|size| size.parse().ok());
    let size: u64 = size.ok_or(io::ErrorKind::UnexpectedEof)?;
    let blob = if size > most_bytes {
        io::copy(&mut answers.take(size), &mut io::sink())?;
        Blob::TooLarge
    } else {
        let mut bytes = Vec::with_capacity(size as usize);
        answers.take(size).read_to_end(&mut bytes)?;
        Blob::Bytes(bytes)
    };
    // A line feed follows the contents, unless git stopped within them.
    answers.read_exact(&mut [0])?;
    Ok(blob)
}
