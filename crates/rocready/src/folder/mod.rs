//! A folder on disk, as a tree to scan.

mod filter;
mod work_tree;

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use ignore::gitignore::Gitignore;
use ignore::{DirEntry, WalkBuilder};
use indicatif::{ProgressBar, ProgressStyle};
use rocready_core::{DecodeError, MAX_FILE_BYTES, Source};
use rocready_scan::{Problem, Skipped, Tree};

use crate::since::Tracking;
use filter::{Filter, Walk};
pub use filter::{is_excluded, left_out_by_name, patterns};
use work_tree::WorkTree;
pub use work_tree::{Ignores, gitignore_on_disk};

/// A scan that ends sooner shows no progress bar.
const QUIET_TIME: Duration = Duration::from_millis(500);

pub struct Folder {
    root: PathBuf,
    paths: Vec<String>,
    /// Files that cannot simply be opened by their path under the root.
    unusual: BTreeMap<String, Unusual>,
    skipped: Vec<Skipped>,
    problems: Vec<Problem>,
    started: Instant,
    bar: ProgressBar,
}

enum Unusual {
    /// The name is not UTF-8, so results can only approximate it.
    Name(PathBuf),
    Refused(&'static str),
}

/// The top of the git work tree that holds `folder`.
pub fn repository_root(folder: &Path) -> Option<&Path> {
    folder.ancestors().find(|above| above.join(".git").exists())
}

impl Folder {
    /// Lists the files under `path`, which is canonical and may be a single file.
    pub fn walk(path: &Path, excludes: Vec<Gitignore>) -> Self {
        Self::walk_tracked(path, excludes, None)
    }

    /// As [`Folder::walk`], where `tracking` stands in for the `.gitignore` files.
    pub fn walk_tracked(path: &Path, excludes: Vec<Gitignore>, tracking: Option<Arc<Tracking>>) -> Self {
        Self::list(path, Filter { excludes, tracking, script: None })
    }

    /// As [`Folder::walk_tracked`], for the files among which the imports of `script` are looked for.
    pub fn walk_around(script: &Path, top: &Path, excludes: Vec<Gitignore>, tracking: Option<Arc<Tracking>>) -> Self {
        Self::list(top, Filter { excludes, tracking, script: Some(script.to_owned()) })
    }

    fn list(path: &Path, filter: Filter) -> Self {
        let root = if path.is_dir() { path } else { path.parent().unwrap_or(path) };
        let style = ProgressStyle::with_template("Scanning {wide_bar} {human_pos}/{human_len} files");
        let mut folder = Self {
            root: root.to_owned(),
            paths: Vec::new(),
            unusual: BTreeMap::new(),
            skipped: Vec::new(),
            problems: Vec::new(),
            started: Instant::now(),
            bar: ProgressBar::no_length().with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar())),
        };
        let work_tree = if path.is_dir() { WorkTree::new(path) } else { WorkTree::default() };
        let walk = Arc::new(Mutex::new(Walk { filter, work_tree, left_out: Vec::new() }));
        let shared = walk.clone();
        let keep = move |entry: &DirEntry| shared.lock().unwrap_or_else(PoisonError::into_inner).keeps(entry);
        for entry in WalkBuilder::new(path).standard_filters(false).filter_entry(keep).build() {
            match entry {
                Ok(entry) => folder.add(&entry),
                Err(error) => folder.add_problem(&error),
            }
        }
        for (path, reason) in walk.lock().unwrap_or_else(PoisonError::into_inner).left_out(root) {
            folder.skipped.push(Skipped { path: folder.relative(&path), reason });
        }
        folder.paths.sort();
        folder.skipped.sort();
        folder
    }

    fn add(&mut self, entry: &DirEntry) {
        let Some(kind) = entry.file_type().filter(|kind| !kind.is_dir()) else { return };
        let path = self.relative(entry.path());
        let unusual = if kind.is_symlink() {
            match fs::canonicalize(entry.path()) {
                // What it points to is scanned under its own name.
                Ok(target) if target.starts_with(&self.root) => return,
                Ok(target) if target.is_dir() => {
                    return self.skipped.push(Skipped { path, reason: Skipped::LINK });
                }
                Ok(_) => Some(Unusual::Refused("it is a link that leads out of the scanned folder")),
                Err(_) => Some(Unusual::Refused("it is a link that leads nowhere")),
            }
        } else if !kind.is_file() {
            Some(Unusual::Refused("it is not a regular file"))
        } else {
            entry.path().to_str().is_none().then(|| Unusual::Name(entry.path().to_owned()))
        };
        self.unusual.extend(unusual.map(|unusual| (path.clone(), unusual)));
        self.paths.push(path);
    }

    fn add_problem(&mut self, error: &ignore::Error) {
        let (path, cause) = match error {
            ignore::Error::WithDepth { err, .. } => return self.add_problem(err),
            ignore::Error::WithPath { path, err } => (self.relative(path), &**err),
            _ => (".".to_owned(), error),
        };
        let cause = cause.io_error().map_or_else(|| cause.to_string(), |error| error.kind().to_string());
        self.problems.push(Problem { path, message: format!("could not be read: {cause}") });
    }

    fn relative(&self, path: &Path) -> String {
        relative(&self.root, path)
    }

    fn open(&self, path: &str) -> Result<File, String> {
        if let Some(Unusual::Refused(reason)) = self.unusual.get(path) {
            return Err((*reason).to_owned());
        }
        File::open(self.on_disk(path)).map_err(|error| error.to_string())
    }

    /// Where a file of the tree is, even if its name is not UTF-8.
    pub fn on_disk(&self, path: &str) -> PathBuf {
        match self.unusual.get(path) {
            Some(Unusual::Name(real)) => real.clone(),
            _ => self.root.join(path),
        }
    }
}

impl Tree for Folder {
    fn name(&self) -> &str {
        self.root.file_name().and_then(|name| name.to_str()).unwrap_or("")
    }

    fn paths(&self) -> &[String] {
        &self.paths
    }

    fn bytes(&self, path: &str) -> Result<Vec<u8>, String> {
        let file = self.open(path)?;
        let length = file.metadata().map_err(|error| error.to_string())?.len();
        if length > MAX_FILE_BYTES {
            return Err(DecodeError::TooLarge.to_string());
        }
        let mut bytes = Vec::with_capacity(length as usize);
        file.take(length).read_to_end(&mut bytes).map_err(|error| error.to_string())?;
        Ok(bytes)
    }

    fn first_line(&self, path: &str) -> Option<String> {
        let mut head = Vec::new();
        self.open(path).ok()?.take(128).read_to_end(&mut head).ok()?;
        Some(Source::decode(head).ok()?.text().lines().next()?.to_owned())
    }

    fn left_out(&self) -> (&[Skipped], &[Problem]) {
        (&self.skipped, &self.problems)
    }

    fn progress(&self, done: usize, total: usize) {
        if !self.bar.is_hidden() && self.started.elapsed() > QUIET_TIME {
            self.bar.set_length(total as u64);
            self.bar.set_position(done as u64);
        }
    }
}

impl Drop for Folder {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}

/// `path` as a tree rooted at `root` names it.
pub fn relative(root: &Path, path: &Path) -> String {
    path.strip_prefix(root).unwrap_or(path).to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}
