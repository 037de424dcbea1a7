//! What one commit does to one file.

use std::collections::BTreeMap;
use std::hash::{Hash, Hasher};
use std::sync::{Arc, LazyLock};

use rocready_history::{BlobId, File};
use xxhash_rust::xxh3::Xxh3Default;

use super::{Family, Line, Patch, Readability};

/// The files of a commit, by path.
pub type Files = BTreeMap<String, File>;

/// The contents before and after.
pub type Versions = (Option<BlobId>, Option<BlobId>);

#[derive(Clone, Debug)]
pub struct Edit {
    /// A place in the graph.
    pub commit: usize,
    pub path: String,
    /// The path before, if the file was renamed.
    pub from: Option<String>,
    pub old: Option<File>,
    pub new: Option<File>,
    pub family: Family,
    pub patch: Arc<Patch>,
}

impl Edit {
    /// Its family and its patch are filled in later.
    pub fn new(commit: usize, path: String, old: Option<File>, new: Option<File>) -> Self {
        static NOTHING: LazyLock<Arc<Patch>> = LazyLock::new(Arc::default);
        Self { commit, path, from: None, old, new, family: Family::default(), patch: NOTHING.clone() }
    }

    /// The edits that make `new` of `old`, among the paths that are wanted.
    pub fn between(old: &Files, new: &Files, is_wanted: impl Fn(&str) -> bool) -> Vec<Self> {
        let paths = new.keys().chain(old.keys().filter(|path| !new.contains_key(*path)));
        let changed = paths.filter(|path| old.get(*path) != new.get(*path) && is_wanted(path));
        changed.map(|path| Self::new(0, path.clone(), old.get(path).copied(), new.get(path).copied())).collect()
    }

    pub fn versions(&self) -> Versions {
        (self.old.map(|file| file.id), self.new.map(|file| file.id))
    }

    pub fn old_path(&self) -> &str {
        self.from.as_deref().unwrap_or(&self.path)
    }

    pub fn is_missing(&self) -> bool {
        self.patch.readability == Readability::Missing
    }

    pub fn is_uncompared(&self) -> bool {
        self.patch.readability == Readability::Uncompared
    }

    /// Whether the contents change in a way that no line shows.
    pub fn is_opaque(&self) -> bool {
        self.patch.hunks.is_empty() && self.patch.size == 0 && self.versions().0 != self.versions().1
    }

    pub fn changes_mode(&self) -> bool {
        self.old.zip(self.new).is_some_and(|(old, new)| old.mode != new.mode)
    }

    /// The same for the same change in the same place of the same file.
    pub fn fingerprint(&self) -> u64 {
        hash((self.family, self.version(false), self.version(true)))
    }

    /// As [`Edit::fingerprint`], but by path, which is the same in another fork.
    pub fn portable_fingerprint(&self) -> u64 {
        hash((&self.path, self.version(false), self.version(true)))
    }

    /// The fingerprint of the edit that takes this one back.
    pub fn inverse_fingerprint(&self) -> u64 {
        hash((self.family, self.version(true), self.version(false)))
    }

    fn version(&self, is_new: bool) -> u64 {
        let (lines, file, path) = match is_new {
            true => (&self.patch.added, self.new, self.path.as_str()),
            false => (&self.patch.removed, self.old, self.old_path()),
        };
        hash((
            lines.iter().map(Line::signature).fold(0, u64::wrapping_add),
            file.map(|file| (self.is_opaque().then_some(file.id), self.changes_mode().then_some(file.mode))),
            self.from.is_some().then_some(path),
        ))
    }
}

fn hash(value: impl Hash) -> u64 {
    let mut hasher = Xxh3Default::new();
    value.hash(&mut hasher);
    hasher.finish()
}
