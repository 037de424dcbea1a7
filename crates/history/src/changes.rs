//! Which files commits hold and change, by the ids of their contents. No contents are read.

use std::collections::BTreeMap;
use std::fmt;

use anyhow::{Context, Result};

use crate::{Commit, Repository, git};

/// git stops at each folder that it cannot read, and is started again this often.
const MAX_RESTARTS: usize = 200;
/// For the list of one commit's files, and for that of the changes of many commits.
const MAX_FILE_LIST_BYTES: u64 = 512 << 20;
const MAX_CHANGE_LIST_BYTES: u64 = 2 << 30;

/// A SHA-1 or SHA-256.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct BlobId {
    bytes: [u8; 32],
    length: u8,
}

impl BlobId {
    fn parse(hex: &str) -> Option<Self> {
        let mut bytes = [0; 32];
        for (byte, at) in bytes.iter_mut().zip((0..hex.len()).step_by(2)) {
            *byte = u8::from_str_radix(hex.get(at..at + 2)?, 16).ok()?;
        }
        matches!(hex.len(), 40 | 64).then_some(Self { bytes, length: (hex.len() / 2) as u8 })
    }

    /// Whether this names the file of no bytes.
    pub fn is_of_nothing(&self) -> bool {
        const STARTS: [[u8; 8]; 2] = [0xe69d_e29b_b2d1_d643_u64.to_be_bytes(), 0x473a_0f4c_3be8_a936_u64.to_be_bytes()];
        STARTS.iter().any(|start| self.bytes.starts_with(start))
    }
}

impl fmt::Display for BlobId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.bytes[..self.length.into()].iter().try_for_each(|byte| write!(f, "{byte:02x}"))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct File {
    pub id: BlobId,
    pub mode: u32,
}

impl File {
    fn parse(mode: &str, id: &str) -> Option<Self> {
        Some(Self { mode: u32::from_str_radix(mode, 8).ok().filter(|&mode| mode != 0)?, id: BlobId::parse(id)? })
    }

    /// Neither a link nor a submodule.
    pub fn is_plain(&self) -> bool {
        self.mode & 0o170_000 == 0o100_000
    }

    pub fn is_link(&self) -> bool {
        self.mode == 0o120_000
    }

    /// Its id is then that of a commit in another repository.
    pub fn is_submodule(&self) -> bool {
        self.mode == 0o160_000
    }
}

#[derive(Clone, Debug)]
pub struct Change {
    pub path: String,
    /// The file in each commit that was compared with.
    pub before: Vec<Option<File>>,
    pub after: Option<File>,
}

pub(crate) struct Listed {
    pub path: String,
    pub file: File,
    /// `None` where it was not asked for, or a partial clone lacks the file.
    pub size: Option<u64>,
}

/// A commit, and those to compare it with: none for all its files, several for the files that differ from each.
pub type Comparison<'a> = (&'a Commit, &'a [Commit]);

impl Repository {
    /// Every file of `commit`, by its path.
    pub fn files(&self, commit: &Commit) -> Result<BTreeMap<String, File>> {
        let listed =
            self.list(commit, false)?.with_context(|| format!("git cannot read the folders of {commit:.12}"))?;
        Ok(listed.into_iter().map(|listed| (listed.path, listed.file)).collect())
    }

    /// `None` where git cannot read a folder. For the sizes, it has to open every blob.
    pub(crate) fn list(&self, commit: &Commit, with_sizes: bool) -> Result<Option<Vec<Listed>>> {
        let mut command = self.git();
        command.args(["ls-tree", "-r", "-z", "--full-tree"]).args(with_sizes.then_some("--long")).arg(commit.as_str());
        let (files, succeeded) = git::records(command, "", MAX_FILE_LIST_BYTES, |records| {
            records.filter_map(|record| parse_listed(&record)).collect()
        })?;
        Ok(succeeded.then_some(files))
    }

    /// The changes of each comparison, or `None` where the repository lacks one of its folders.
    pub fn changes(&self, comparisons: &[Comparison]) -> Result<Vec<Option<Vec<Change>>>> {
        let mut all = Vec::with_capacity(comparisons.len());
        for _ in 0..=MAX_RESTARTS {
            let rest = &comparisons[all.len()..];
            if rest.is_empty() {
                break;
            }
            let mut done = self.changes_until_failure(rest)?;
            done.truncate(rest.len());
            let has_failed = done.len() < rest.len();
            all.extend(done.into_iter().map(Some).chain(has_failed.then_some(None)));
        }
        all.resize(comparisons.len(), None);
        Ok(all)
    }

    /// What turns each commit into the next. The list ends early where a partial clone lacks a folder.
    pub fn changes_along(&self, commits: &[Commit]) -> Result<Vec<Vec<Change>>> {
        let comparisons: Vec<Comparison> = commits.windows(2).map(|pair| (&pair[1], &pair[..1])).collect();
        self.changes_until_failure(&comparisons)
    }

    fn changes_until_failure(&self, comparisons: &[Comparison]) -> Result<Vec<Vec<Change>>> {
        let line = |(commit, others): &Comparison| {
            others.iter().fold(commit.to_string(), |line, other| line + " " + other.as_str()) + "\n"
        };
        let mut command = self.git();
        command.args(["diff-tree", "--stdin", "--always", "--root", "-c", "-r", "-z", "--raw", "--no-abbrev"]);
        command.args(["--no-renames", "--ignore-submodules=none"]);
        let requests: String = comparisons.iter().map(line).collect();
        let (mut done, succeeded) = git::records(command, &requests, MAX_CHANGE_LIST_BYTES, |records| {
            let mut done: Vec<Vec<Change>> = Vec::new();
            while let Some(record) = records.next() {
                if !record.starts_with(':') {
                    done.push(Vec::new());
                } else if let Some((changes, path)) = done.last_mut().zip(records.next()) {
                    changes.extend(parse_change(&record, path));
                }
            }
            done
        })?;
        // git names a merge before it compares it.
        let last = done.len().checked_sub(1).and_then(|last| comparisons.get(last));
        if !succeeded && last.is_some_and(|(_, others)| others.len() > 1) && done.last().is_some_and(Vec::is_empty) {
            done.pop();
        }
        Ok(done)
    }
}

/// Reads `MODE TYPE ID<tab>PATH`, which may have a size after the id.
fn parse_listed(record: &str) -> Option<Listed> {
    let (fields, path) = record.split_once('\t')?;
    let mut fields = fields.split_ascii_whitespace();
    let file = File::parse(fields.next()?, fields.nth(1)?)?;
    Some(Listed { path: path.to_owned(), file, size: fields.next().and_then(|size| size.parse().ok()) })
}

/// Reads `:MODE MODE ID ID STATUS`, which has a colon, a mode and an id more for each further parent.
fn parse_change(record: &str, path: String) -> Option<Change> {
    let fields: Vec<&str> = record.trim_start_matches(':').split(' ').collect();
    let (modes, ids) = fields.split_at(fields.len() / 2);
    let mut before: Vec<Option<File>> = modes.iter().zip(ids).map(|(mode, id)| File::parse(mode, id)).collect();
    let after = before.pop()?;
    (!before.is_empty()).then_some(Change { path, before, after })
}
