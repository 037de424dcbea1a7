//! A folder on disk, as a tree to scan.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use anyhow::Context;
use ignore::gitignore::{Gitignore, GitignoreBuilder};
use ignore::{DirEntry, WalkBuilder};
use indicatif::{ProgressBar, ProgressStyle};
use rocready_core::{DecodeError, MAX_FILE_BYTES, Source};
use rocready_scan::{Problem, Skipped, Tree};

use crate::since::Tracking;

/// A scan that ends sooner shows no progress bar.
const QUIET_TIME: Duration = Duration::from_millis(500);

const TOOL_FOLDERS: [&str; 5] = [".git", ".hg", ".svn", "__pycache__", ".ipynb_checkpoints"];
const PACKAGE_FOLDERS: [&str; 7] = ["site-packages", "dist-packages", "node_modules", ".tox", ".nox", ".eggs", ".pixi"];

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
        let left_out = Arc::new(Mutex::new(Vec::new()));
        for entry in walker(path, excludes, tracking, left_out.clone()) {
            match entry {
                Ok(entry) => folder.add(&entry),
                Err(error) => folder.add_problem(&error),
            }
        }
        for (path, reason) in left_out.lock().unwrap_or_else(PoisonError::into_inner).iter() {
            folder.skipped.push(Skipped { path: folder.relative(path), reason });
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
                    return self.skipped.push(Skipped { path, reason: "link out of the folder" });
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
        let relative = path.strip_prefix(&self.root).unwrap_or(path).to_string_lossy();
        relative.replace(std::path::MAIN_SEPARATOR, "/")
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

type LeftOut = Arc<Mutex<Vec<(PathBuf, &'static str)>>>;

/// Honours the tree's own `.gitignore` files but not the user's global ones, so that everyone gets the same result.
fn walker(path: &Path, excludes: Vec<Gitignore>, tracking: Option<Arc<Tracking>>, left_out: LeftOut) -> ignore::Walk {
    let in_repository = repository_root(path).is_some();
    let reads_gitignore = tracking.is_none();
    let keep = move |entry: &DirEntry| {
        if TOOL_FOLDERS.iter().any(|name| entry.file_name() == *name) {
            return false;
        }
        let is_folder = entry.file_type().is_some_and(|kind| kind.is_dir());
        let (path, tracking) = (entry.path(), tracking.as_deref());
        let is_tracked = tracking.is_some_and(|tracking| tracking.tracks(path));
        let reason = tracking
            .and_then(|tracking| tracking.hides(path, is_folder))
            .or_else(|| is_excluded(&excludes, path, is_folder).then_some("excluded"))
            .or_else(|| is_folder.then(|| installed_packages(path, is_tracked)).flatten());
        if let Some(reason) = reason.filter(|reason| !reason.is_empty()) {
            left_out.lock().unwrap_or_else(PoisonError::into_inner).push((entry.path().to_owned(), reason));
        }
        reason.is_none()
    };
    let mut builder = WalkBuilder::new(path);
    builder.standard_filters(false).git_ignore(reads_gitignore).parents(in_repository).require_git(in_repository);
    builder.filter_entry(keep).build()
}

/// Lines in the syntax of `.gitignore`, as it would read them in `folder`.
pub fn patterns(folder: &Path, lines: &[String]) -> anyhow::Result<Gitignore> {
    let mut builder = GitignoreBuilder::new(folder);
    for line in lines {
        // `./vendor` is how a shell completes a path, and matches nothing in .gitignore's syntax.
        let pattern = line.strip_prefix("./").map_or_else(|| line.clone(), |rest| format!("/{rest}"));
        builder.add_line(None, &pattern).with_context(|| format!("cannot exclude `{line}`"))?;
    }
    Ok(builder.build()?)
}

pub fn is_excluded(excludes: &[Gitignore], path: &Path, is_folder: bool) -> bool {
    excludes.iter().any(|patterns| patterns.matched(path, is_folder).is_ignore())
}

/// Why a commit's file or folder is left out, as it would be on disk; empty where that is not worth a word.
pub fn left_out_by_name(path: &str, is_folder: bool) -> Option<&'static str> {
    let name = rocready_core::path::file_name(path);
    let packages = (is_folder && PACKAGE_FOLDERS.contains(&name)).then_some("installed packages");
    packages.or(TOOL_FOLDERS.contains(&name).then_some(""))
}

/// Why a folder holds other people's packages and not the project. A marker file hides no tracked folder.
fn installed_packages(folder: &Path, is_tracked: bool) -> Option<&'static str> {
    if PACKAGE_FOLDERS.iter().any(|name| folder.ends_with(name)) {
        return Some("installed packages");
    }
    let is_marked = folder.join("pyvenv.cfg").exists() || folder.join("conda-meta").exists();
    (is_marked && !is_tracked).then_some("virtual environment")
}
