//! What git's index says of a work tree.

use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::git;

pub struct IndexEntry {
    pub path: PathBuf,
    pub is_submodule: bool,
    /// Whether a sparse checkout may have left it out of the work tree.
    pub skips_work_tree: bool,
}

/// The tracked files in `folder` and below it, each by its whole path.
pub fn index_of(folder: &Path) -> Result<Vec<IndexEntry>> {
    let listing = git::output(git::command(folder).args(["ls-files", "-z", "-t", "--stage"]))?;
    // Each record is `TAG MODE ID STAGE`, a tab, and the path.
    let entry = |record: &[u8]| {
        let tab = record.iter().position(|&byte| byte == b'\t')?;
        let name = &record[tab + 1..];
        #[cfg(unix)]
        let name = <std::ffi::OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(name);
        #[cfg(not(unix))]
        let name = String::from_utf8_lossy(name).into_owned();
        let is_submodule = record.get(2..)?.starts_with(b"160000");
        Some(IndexEntry { path: folder.join(name), is_submodule, skips_work_tree: record[0] == b'S' })
    };
    Ok(listing.split(|&byte| byte == 0).filter_map(entry).collect())
}
