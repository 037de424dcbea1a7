//! `--since REV`: the work tree against an earlier revision, which also sets the terms of the scan.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use rocready_core::path;
use rocready_history::{Repository, Revision};
use rocready_scan::{Earlier, Skipped, Tree};
use rocready_syntax::Language;

use crate::folder::{Ignores, gitignore_on_disk, left_out_by_name, repository_root};
use crate::origin::path_in;
use crate::output::note;
use crate::project::{Project, Selection};
use crate::settings::Settings;
use crate::workers::on_workers;

/// The project under the settings of `revision`, and what a scan finds there. With `trusting`, the work tree's
/// `.gitignore` files count in place of that revision's.
pub fn open(
    selection: &Selection,
    ignore: &[String],
    revision: &str,
    trusting: bool,
    python: Option<&Path>,
) -> Result<(Project, Earlier)> {
    let (_, root) = selection.locate("scan")?;
    let outside = || format!("--since needs a git repository, and {} is in none; use --baseline", root.display());
    ensure!(repository_root(&root).is_some(), outside());
    let repository = Repository::holding(&root).context("cannot use --since")?;
    let mut tree = match repository.resolve(revision) {
        // Before the first commit, everything is new.
        Err(_) if revision == "HEAD" && repository.is_unborn() => Revision::default(),
        commit => Revision::of(&repository, &commit.context("cannot use --since")?)?,
    };

    let read = |file: &Path| Some(tree.file(&path_in(&repository, file)?)?.map_err(anyhow::Error::msg));
    let settings = Settings::find_with(&root, read).with_context(|| format!("as of {revision}"))?;
    if !Settings::find(&root).is_ok_and(|current| current == settings) {
        note(format_args!("note: the settings have changed since {revision}; this scan uses the earlier ones"));
    }
    let mut project = selection.open_under("scan", ignore, settings)?.with_imports().with_packages_of(python)?;
    let root = project.top().to_owned();
    project.tracking = Some(Tracking::new(&repository, &tree, &root, trusting)?.into());

    let name = root.file_name().unwrap_or_default().to_string_lossy();
    tree.enter(&path_in(&repository, &root).with_context(outside)?, &name);
    tree.leave_out(|path, is_folder| {
        let on_disk = root.join(path);
        let is_left_out = !project.path.starts_with(&on_disk) && project.excludes(&on_disk, is_folder);
        is_left_out.then_some("").or_else(|| left_out_by_name(path, is_folder))
    });
    if let Some(file) = tree.missing().find(|file| Language::of_path(file).is_some()) {
        bail!("this partial clone lacks {file:?} as of {revision}; run `git fetch --refetch --no-filter` first");
    }
    let earlier = on_workers(|| Earlier::of(&project.scan(&tree), revision))?;
    Ok((project, earlier))
}

/// What git tracks and what it ignored before the change, so that the change cannot hide a file.
pub struct Tracking {
    root: PathBuf,
    /// Files in the index or the revision, and the folders above them.
    tracked: HashSet<PathBuf>,
    ignores: Ignores,
    /// Submodules that lack their earlier commit, in which everything would look new.
    incomparable: HashSet<PathBuf>,
}

impl Tracking {
    pub fn new(repository: &Repository, earlier: &Revision, root: &Path, trusting: bool) -> Result<Self> {
        let (top, index) = (repository.top(), repository.tracked()?);
        let (mut tracked, mut ignores) = (HashSet::new(), Ignores::default());
        let untracked_top = [".gitignore".to_owned()];
        for file in index.iter().chain(earlier.paths()) {
            top.join(file).ancestors().all(|above| tracked.insert(above.to_owned()));
        }
        let files = index.iter().chain(earlier.paths()).chain(&untracked_top);
        for file in files.filter(|file| path::file_name(file) == ".gitignore") {
            let folder = top.join(path::parent(file));
            let bytes = if trusting { gitignore_on_disk(&folder) } else { earlier.bytes(file).ok() };
            bytes.into_iter().for_each(|bytes| ignores.add(&folder, &bytes));
        }
        let submodules = earlier.left_out().0.iter().map(|skipped| top.join(&skipped.path));
        let incomparable = submodules.filter(|folder| folder.join(".git").exists()).collect();
        Ok(Self { root: root.to_owned(), tracked, ignores, incomparable })
    }

    pub fn tracks(&self, path: &Path) -> bool {
        self.tracked.contains(path)
    }

    /// Why `path` is left out; empty where that is not worth a word.
    pub fn hides(&self, path: &Path, is_folder: bool) -> Option<&'static str> {
        if self.incomparable.contains(path) {
            return Some(Skipped::SUBMODULE_WITHOUT_COMMIT);
        }
        let is_ignored = || self.ignores.cover(&self.root, path, is_folder) || is_folder && ignores_itself(path);
        (!self.tracks(path) && is_ignored()).then_some("")
    }
}

/// Build tools mark their own folders so.
fn ignores_itself(folder: &Path) -> bool {
    let bytes = gitignore_on_disk(folder);
    bytes.is_some_and(|bytes| String::from_utf8_lossy(&bytes).lines().any(|line| line == "*"))
}
