//! Which files and folders belong to the project.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Context;
use ignore::DirEntry;
use ignore::gitignore::{Gitignore, GitignoreBuilder};

use super::work_tree::WorkTree;
use crate::since::Tracking;

const TOOL_FOLDERS: [&str; 5] = [".git", ".hg", ".svn", "__pycache__", ".ipynb_checkpoints"];
const PACKAGE_FOLDERS: [&str; 7] = ["site-packages", "dist-packages", "node_modules", ".tox", ".nox", ".eggs", ".pixi"];

pub struct Filter {
    pub excludes: Vec<Gitignore>,
    /// Stands in for the `.gitignore` files on disk.
    pub tracking: Option<Arc<Tracking>>,
    /// The one file that was asked about, which nothing hides.
    pub script: Option<PathBuf>,
}

/// A walk so far.
pub struct Walk {
    pub filter: Filter,
    pub work_tree: WorkTree,
    pub left_out: Vec<(PathBuf, &'static str)>,
}

impl Walk {
    pub fn keeps(&mut self, entry: &DirEntry) -> bool {
        let (path, is_folder) = (entry.path(), entry.file_type().is_some_and(|kind| kind.is_dir()));
        let is_asked_for = self.filter.script.as_ref().is_some_and(|script| script.starts_with(path));
        let reason = if is_asked_for { None } else { self.reason_to_leave(path, is_folder) };
        match reason {
            Some("") => {}
            Some(reason) => self.left_out.push((path.to_owned(), reason)),
            None if is_folder => self.work_tree.enter(path),
            None => {}
        }
        reason.is_none()
    }

    /// What was left out, and what is not on disk though the user did not exclude it.
    pub fn left_out(&mut self, root: &Path) -> Vec<(PathBuf, &'static str)> {
        let is_wanted = |(path, _): &(PathBuf, _)| {
            path.ancestors()
                .take_while(|place| *place != root)
                .all(|place| !is_excluded(&self.filter.excludes, place, true))
        };
        let absent = std::mem::take(&mut self.work_tree.absent).into_iter().filter(is_wanted);
        absent.chain(std::mem::take(&mut self.left_out)).collect()
    }

    /// Empty where the reason is not worth a word.
    fn reason_to_leave(&self, path: &Path, is_folder: bool) -> Option<&'static str> {
        let Filter { excludes, tracking, script } = &self.filter;
        if TOOL_FOLDERS.iter().any(|name| path.ends_with(name)) {
            return Some("");
        }
        let is_tracked = || self.work_tree.tracks(path) || tracking.as_ref().is_some_and(|it| it.tracks(path));
        // A script imports nothing from the other clones and the hidden folders that happen to lie beside it.
        let is_apart = || {
            let is_hidden = path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
            script.is_some() && is_folder && (is_hidden || path.join(".git").exists() && !is_tracked())
        };
        let by_git = match tracking {
            Some(tracking) => tracking.hides(path, is_folder),
            None => self.work_tree.hides(path, is_folder),
        };
        by_git
            .or_else(|| is_excluded(excludes, path, is_folder).then_some("excluded"))
            .or_else(|| is_folder.then(|| installed_packages(path, is_tracked())).flatten())
            .or_else(|| is_apart().then_some(""))
    }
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
