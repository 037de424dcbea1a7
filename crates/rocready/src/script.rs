//! One file that is scanned with all that it imports, and the folder in which those imports are found.

use std::path::{Path, PathBuf};

use rocready_core::path;
use rocready_syntax::Language;

use crate::folder::{relative, repository_root};

const PROJECT_FILES: [&str; 3] = ["pyproject.toml", "setup.py", "setup.cfg"];

#[derive(Clone)]
pub struct Script {
    pub top: PathBuf,
    /// The file's path from `top`.
    pub file: String,
}

impl Script {
    /// `file` is canonical.
    pub fn at(file: &Path) -> Self {
        let folder = file.parent().unwrap_or(file);
        // A build file names what it takes in by a path from its own folder.
        let is_build = Language::of_path(&relative(folder, file)).is_some_and(|it| Language::BUILD_FILES.contains(&it));
        let top = if is_build { folder } else { project_around(folder) };
        Self { top: top.to_owned(), file: relative(top, file) }
    }

    /// A path of the results, which start from the file's own folder, as one from `top`.
    pub fn path_from_top(&self, shown: &str) -> String {
        path::join(path::parent(&self.file), shown).unwrap_or_default()
    }
}

fn project_around(folder: &Path) -> &Path {
    let has = |folder: &Path, file: &str| folder.join(file).exists();
    // A repository of a user's settings, or a stray manifest, does not make the home folder a project.
    let home = std::env::home_dir().unwrap_or_default();
    let is_project = |top: &&Path| !home.starts_with(top);
    let by_manifest = || folder.ancestors().find(|above| PROJECT_FILES.iter().any(|file| has(above, file)));
    let outside_packages = || folder.ancestors().find(|above| !has(above, "__init__.py"));
    let top = repository_root(folder).filter(is_project).or_else(|| by_manifest().filter(is_project));
    top.or_else(outside_packages).unwrap_or(folder)
}
