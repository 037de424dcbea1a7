use std::collections::BTreeMap;

use rocready_core::Source;

use crate::Problem;

/// A folder or file that was left out, or that is not there to read.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Skipped {
    pub path: String,
    pub reason: &'static str,
}

/// The reasons that make a gap in the scan.
impl Skipped {
    pub const SUBMODULE: &str = "submodule";
    pub const SUBMODULE_WITHOUT_COMMIT: &str = "submodule without its earlier commit";
    pub const LINK: &str = "link out of the folder";
    pub const SPARSE: &str = "outside the sparse checkout";
    /// As [`Skipped::SPARSE`], where some of it [may hold GPU code](crate::may_hold_gpu_code).
    pub const SPARSE_CODE: &str = "code outside the sparse checkout";
}

/// The files to scan: a folder, a git revision, or text in memory.
pub trait Tree: Sync {
    /// The name of the root folder, which is a package's name when a Python package is scanned by itself.
    fn name(&self) -> &str {
        ""
    }

    /// Every file, sorted, relative to the root and with `/`.
    fn paths(&self) -> &[String];

    /// A file's bytes, or why they cannot be had. A file may be read more than once.
    fn bytes(&self, path: &str) -> Result<Vec<u8>, String>;

    fn read(&self, path: &str) -> Result<Source, String> {
        Source::decode(self.bytes(path)?).map_err(|error| error.to_string())
    }

    /// The first line of a file, to tell a script with no extension from other files.
    fn first_line(&self, path: &str) -> Option<String> {
        Some(self.read(path).ok()?.text().lines().next()?.to_owned())
    }

    /// What is missing from [`Tree::paths`]: on purpose, and because it could not be listed.
    fn left_out(&self) -> (&[Skipped], &[Problem]) {
        (&[], &[])
    }

    /// Hears that `done` of the `total` files that a reader handles are through.
    fn progress(&self, _done: usize, _total: usize) {}
}

#[derive(Clone, Debug, Default)]
pub struct MemoryTree {
    paths: Vec<String>,
    files: BTreeMap<String, Vec<u8>>,
}

impl<P: Into<String>, B: Into<Vec<u8>>> FromIterator<(P, B)> for MemoryTree {
    fn from_iter<I: IntoIterator<Item = (P, B)>>(files: I) -> Self {
        let files: BTreeMap<_, _> = files.into_iter().map(|(path, bytes)| (path.into(), bytes.into())).collect();
        Self { paths: files.keys().cloned().collect(), files }
    }
}

impl Tree for MemoryTree {
    fn paths(&self) -> &[String] {
        &self.paths
    }

    fn bytes(&self, path: &str) -> Result<Vec<u8>, String> {
        Ok(self.files.get(path).ok_or("there is no such file")?.clone())
    }
}
