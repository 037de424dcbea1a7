//! What git's index and the `.gitignore` files say of the folders that a walk enters.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};

use ignore::gitignore::{Gitignore, GitignoreBuilder};
use rocready_history::IndexEntry;
use rocready_scan::{Skipped, may_hold_gpu_code};
use rocready_syntax::gitmodules;

use super::repository_root;
use crate::input;

/// Outside git nothing tells a project's files from those that a build made, but for the names that builds use.
const OUTPUT_WORDS: &str =
    "build builds dist out output outputs target bin obj tmp temp cache gen generated egg venv env wandb";

#[derive(Default)]
pub struct WorkTree {
    root: PathBuf,
    /// The folders whose index was read.
    repositories: Vec<PathBuf>,
    /// The files of those indexes, and the folders above them.
    tracked: HashSet<PathBuf>,
    ignores: Ignores,
    /// What belongs to the project and is not on disk, each with the reason.
    pub absent: BTreeMap<PathBuf, &'static str>,
}

/// The patterns of `.gitignore` files, by the folder that each applies to. The user's global ones are left out, so that
/// everyone gets the same result.
#[derive(Default)]
pub struct Ignores(HashMap<PathBuf, Gitignore>);

impl WorkTree {
    pub fn new(root: &Path) -> Self {
        let mut tree = Self { root: root.to_owned(), ..Self::default() };
        if let Some(top) = repository_root(root).filter(|top| *top != root) {
            tree.read_index(root);
            root.ancestors()
                .skip(1)
                .take_while(|above| above.starts_with(top))
                .for_each(|above| tree.ignores.read(above));
        }
        tree.enter(root);
        tree
    }

    /// Called for each folder before anything in it.
    pub fn enter(&mut self, folder: &Path) {
        self.ignores.read(folder);
        if folder.join(".git").exists() {
            self.read_index(folder);
        }
        if !self.is_in_git(folder) {
            let text = input::text(&folder.join(".gitmodules")).unwrap_or_default();
            let inside = gitmodules::read(&text).into_iter().filter_map(|it| rocready_core::path::join("", it.path));
            inside.for_each(|submodule| self.expect_submodule(folder.join(submodule)));
        }
    }

    pub fn tracks(&self, path: &Path) -> bool {
        self.tracked.contains(path)
    }

    /// Why `.gitignore` leaves `path` out; empty where that is not worth a word.
    pub fn hides(&self, path: &Path, is_folder: bool) -> Option<&'static str> {
        if self.tracks(path) {
            None
        } else if self.is_in_git(path) {
            self.ignores.cover(&self.root, path, is_folder).then_some("")
        } else {
            (is_folder && is_output(path) && self.ignores.cover(&self.root, path, true)).then_some("build output")
        }
    }

    fn is_in_git(&self, path: &Path) -> bool {
        self.repositories.iter().any(|repository| path.starts_with(repository))
    }

    /// Where git cannot be asked, or tracks nothing, the folder is read as one outside git.
    fn read_index(&mut self, folder: &Path) {
        let entries = rocready_history::index_of(folder).unwrap_or_default();
        self.repositories.extend((!entries.is_empty()).then(|| folder.to_owned()));
        for IndexEntry { path, is_submodule, skips_work_tree } in entries {
            path.ancestors().all(|above| self.tracked.insert(above.to_owned()));
            if is_submodule {
                self.expect_submodule(path);
            } else if skips_work_tree {
                self.expect_file(&path);
            }
        }
    }

    fn expect_submodule(&mut self, folder: PathBuf) {
        let has_files = fs::read_dir(&folder).is_ok_and(|entries| entries.flatten().any(|it| it.file_name() != ".git"));
        if !has_files {
            self.absent.insert(folder, Skipped::SUBMODULE);
        }
    }

    /// A sparse checkout is told by its outermost missing folders.
    fn expect_file(&mut self, file: &Path) {
        let Some(outermost) = file.ancestors().take_while(|place| fs::symlink_metadata(place).is_err()).last() else {
            return;
        };
        let reason = self.absent.entry(outermost.to_owned()).or_insert(Skipped::SPARSE);
        if may_hold_gpu_code(&super::relative(&self.root, file)) {
            *reason = Skipped::SPARSE_CODE;
        }
    }
}

fn is_output(folder: &Path) -> bool {
    let name = folder.file_name().unwrap_or_default().to_string_lossy().to_ascii_lowercase();
    let is_named_so =
        name.split(|c: char| !c.is_ascii_alphabetic()).any(|word| rocready_core::is_one_of(word, OUTPUT_WORDS));
    let has = |file: &str| folder.join(file).exists();
    (is_named_so || name.starts_with('.') || has("CMakeCache.txt") || has("CACHEDIR.TAG")) && !has("__init__.py")
}

impl Ignores {
    pub fn add(&mut self, folder: &Path, gitignore: &[u8]) {
        let mut builder = GitignoreBuilder::new(folder);
        for line in String::from_utf8_lossy(gitignore).trim_start_matches('\u{feff}').lines() {
            // git passes over a line that is no pattern.
            let _ = builder.add_line(None, line);
        }
        self.0.extend(builder.build().ok().map(|patterns| (folder.to_owned(), patterns)));
    }

    /// Adds the `.gitignore` that `folder` has on disk.
    pub fn read(&mut self, folder: &Path) {
        gitignore_on_disk(folder).into_iter().for_each(|bytes| self.add(folder, &bytes));
    }

    /// Whether the patterns name `path`, or a folder between it and `root`.
    pub fn cover(&self, root: &Path, path: &Path, is_folder: bool) -> bool {
        path.ancestors().take_while(|place| *place != root).any(|place| {
            let nearest_first = place.ancestors().skip(1).filter_map(|folder| self.0.get(folder));
            let mut answers = nearest_first.map(|patterns| patterns.matched(place, is_folder || place != path));
            answers.find(|answer| !answer.is_none()).is_some_and(|answer| answer.is_ignore())
        })
    }
}

/// git, too, follows no link to a `.gitignore`.
pub fn gitignore_on_disk(folder: &Path) -> Option<Vec<u8>> {
    let file = folder.join(".gitignore");
    fs::symlink_metadata(&file).ok().filter(fs::Metadata::is_file).and_then(|_| input::bytes(&file).ok())
}
