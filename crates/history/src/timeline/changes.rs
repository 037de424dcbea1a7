//! The files that differ between two commits, and their contents, with no look at the files that do not.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::process::{ChildStdout, Stdio};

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

type Answers = BufReader<ChildStdout>;

impl FileChange {
    fn new(path: &str, mode: &str, id: &str) -> Self {
        Self { path: path.to_owned(), blob: mode.starts_with("100").then(|| id.to_owned()) }
    }
}

impl Repository {
    /// Every plain file of a commit, as a change from nothing.
    pub fn all_files(&self, commit: &Commit) -> Result<Vec<FileChange>> {
        let listing = git::output(self.git().args(["ls-tree", "-r", "-z", "--full-tree", commit.as_str()]))?;
        let file = |record: &str| {
            let (fields, path) = record.split_once('\t')?;
            let [mode, _, id] = fields.split(' ').collect::<Vec<_>>()[..] else { return None };
            Some(FileChange::new(path, mode, id))
        };
        Ok(String::from_utf8_lossy(&listing).split_terminator('\0').filter_map(file).collect())
    }

    /// What turns each commit into the next. The list ends early where a partial clone lacks a folder.
    pub fn changes_along(&self, commits: &[&Commit]) -> Result<Vec<Vec<FileChange>>> {
        let pairs: String = commits.windows(2).map(|pair| format!("{} {}\n", pair[1], pair[0])).collect();
        let mut listing = Vec::new();
        let options = ["diff-tree", "--stdin", "--always", "-r", "-z", "--no-renames", "--no-abbrev"];
        let (read, succeeded) = self.ask(&options, &pairs, |answers| answers.read_to_end(&mut listing))?;
        read?;
        let listing = String::from_utf8_lossy(&listing);
        let mut records = listing.split_terminator('\0');
        let mut steps: Vec<Vec<FileChange>> = Vec::new();
        while let Some(record) = records.next() {
            match record.split(' ').collect::<Vec<_>>()[..] {
                [_, mode, _, id, _] => {
                    let change = records.next().map(|path| FileChange::new(path, mode, id));
                    steps.last_mut().into_iter().for_each(|step| step.extend(change.clone()));
                }
                _ => steps.push(Vec::new()),
            }
        }
        // The last one may be cut off.
        steps.truncate(steps.len().saturating_sub(usize::from(!succeeded)));
        Ok(steps)
    }

    /// Hands `read` the blobs with these ids, which git unpacks ahead of it.
    pub fn with_blobs<T>(&self, ids: &[&str], read: impl FnOnce(&mut Blobs) -> T) -> Result<T> {
        ensure!(ids.iter().all(|id| id.bytes().all(|byte| byte.is_ascii_hexdigit())), "git gave a bad object id");
        let requests: String = ids.iter().flat_map(|id| [id, "\n"]).collect();
        let read_all = |answers: &mut Answers| {
            let mut next = || next_blob(answers).unwrap_or_else(|_| Err("git cannot read it".to_owned()));
            read(&mut ids.iter().map(|_| next()))
        };
        Ok(self.ask(&["cat-file", "--batch", "--buffer"], &requests, read_all)?.0)
    }

    /// Feeds git all `requests` while `read` takes its answers, and says whether it succeeded.
    fn ask<T>(&self, arguments: &[&str], requests: &str, read: impl FnOnce(&mut Answers) -> T) -> Result<(T, bool)> {
        let mut command = self.git();
        command.args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut child = command.spawn().map_err(git::cannot_start)?;
        let (mut input, answers) = child.stdin.take().zip(child.stdout.take()).context("git has no pipes")?;
        let result = std::thread::scope(|scope| {
            scope.spawn(move || input.write_all(requests.as_bytes()));
            // Dropping the answers ends a git that has more to say, and with it the writer.
            read(&mut BufReader::new(answers))
        });
        Ok((result, child.wait()?.success()))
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
