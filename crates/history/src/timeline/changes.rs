//! The files that differ between two commits, and their contents, with no look at the files that do not.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::process::Stdio;

use anyhow::{Context, Result, ensure};
use rocready_core::{DecodeError, MAX_FILE_BYTES};

use crate::{Commit, Repository, git};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FileChange {
    pub path: String,
    /// The id of its new contents; `None` where it is gone, or is no plain file any more.
    pub blob: Option<String>,
}

/// The contents of some blobs in the order that they were asked for, or why one cannot be had.
pub type Blobs<'a> = dyn Iterator<Item = Result<Vec<u8>, String>> + Send + 'a;

impl Repository {
    /// What turns `from` into `to`. With no `from`, that is every file.
    pub fn changed_files(&self, from: Option<&Commit>, to: &Commit) -> Result<Vec<FileChange>> {
        let mut command = self.git();
        match from {
            Some(from) => command.args(["diff-tree", "-r", "-z", "--no-renames", "--no-abbrev", from.as_str()]),
            None => command.args(["ls-tree", "-r", "-z", "--full-tree"]),
        };
        let listing = git::output(command.arg(to.as_str()))?;
        let listing = String::from_utf8_lossy(&listing);
        let change = |path: &str, mode: &str, id: &str| FileChange {
            path: path.to_owned(),
            blob: mode.starts_with("100").then(|| id.to_owned()),
        };
        let mut records = listing.split_terminator('\0');
        let mut changes = Vec::new();
        while let Some(record) = records.next() {
            let (fields, path) = record.split_once('\t').or_else(|| Some((record, records.next()?))).unwrap_or_default();
            if let [mode, _, id] | [_, mode, _, id, _] = fields.split(' ').collect::<Vec<_>>()[..] {
                changes.push(change(path, mode, id));
            }
        }
        Ok(changes)
    }

    /// Hands `read` the blobs with these ids, which git unpacks ahead of it.
    pub fn with_blobs<T>(&self, ids: &[&str], read: impl FnOnce(&mut Blobs) -> T) -> Result<T> {
        ensure!(ids.iter().all(|id| id.bytes().all(|byte| byte.is_ascii_hexdigit())), "git gave a bad object id");
        let mut command = self.git();
        command.args(["cat-file", "--batch", "--buffer"]);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut child = command.spawn().map_err(git::cannot_start)?;
        let (mut requests, answers) = child.stdin.take().zip(child.stdout.take()).context("git has no pipes")?;
        let result = std::thread::scope(|scope| {
            scope.spawn(move || requests.write_all((ids.join("\n") + "\n").as_bytes()));
            let mut answers = BufReader::new(answers);
            let mut next = || next_blob(&mut answers).unwrap_or_else(|_| Err("git cannot read it".to_owned()));
            // Dropping the answers ends a git that has more to say, and with it the writer.
            read(&mut ids.iter().map(|_| next()))
        });
        child.wait()?;
        Ok(result)
    }
}

fn next_blob(answers: &mut impl BufRead) -> io::Result<Result<Vec<u8>, String>> {
    let mut header = String::new();
    answers.read_line(&mut header)?;
    let Some(size) = header.split_whitespace().nth(2).and_then(|size| size.parse::<u64>().ok()) else {
        return Ok(Err("this clone lacks it".to_owned()));
    };
    // A line feed follows the contents.
    let mut contents = answers.take(size + 1);
    if size > MAX_FILE_BYTES {
        io::copy(&mut contents, &mut io::sink())?;
        return Ok(Err(DecodeError::TooLarge.to_string()));
    }
    let mut bytes = Vec::with_capacity(size as usize + 1);
    contents.read_to_end(&mut bytes)?;
    bytes.pop().filter(|_| bytes.len() as u64 == size).ok_or(io::ErrorKind::UnexpectedEof)?;
    Ok(Ok(bytes))
}
