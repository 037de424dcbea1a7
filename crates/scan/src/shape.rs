//! What a tree is as a whole: a Python distribution, an application or a collection of examples. That decides which of
//! its files are the product, and which only stand beside it.

use std::collections::BTreeMap;

use rocready_core::{Reach, Source, is_one_of, path};
use rocready_syntax::Language;
use rocready_syntax::distribution::Distribution;
use rocready_syntax::guard::words;

use crate::Tree;
use crate::context::File;
use crate::location::{below_examples, reach_limit};

/// The words that mark a script or an environment as the way to install a package.
const INSTALLING: &str = "install setup build compile make env environment conda";

#[derive(Default)]
pub struct Shape<'a> {
    /// Each folder that pip can install, outside tests and examples.
    distributions: BTreeMap<&'a str, Distribution>,
    /// The folders of the outermost of those. There are none in an application that merely holds some.
    main_folders: Vec<&'a str>,
    /// The text of the files that describe the distributions.
    metadata: String,
    /// Whether the examples are all that there is, as in a course or a collection of samples.
    is_collection: bool,
}

impl<'a> Shape<'a> {
    pub fn of(tree: &'a dyn Tree, files: &[File<'a>]) -> Self {
        let mut shape = Self::default();
        for file in files {
            let read = |parse: fn(&str) -> Option<Distribution>| parse(tree.read(file.path).ok()?.text());
            let found = match path::file_name(file.path) {
                "setup.py" => Some(Distribution::default()),
                "pyproject.toml" => read(Distribution::of_pyproject),
                "setup.cfg" => read(Distribution::of_setup_cfg),
                _ => None,
            };
            if let Some(found) = found.filter(|_| reach_limit(file.path) != Reach::Test) {
                shape.metadata.extend(tree.read(file.path).iter().map(Source::text));
                let known = shape.distributions.entry(path::parent(file.path)).or_default();
                known.name = known.name.take().or(found.name);
                known.lists_dependencies |= found.lists_dependencies;
                known.entry_points.extend(found.entry_points);
            }
        }
        shape.distributions.extend(crate::binaries::wheel::distribution(tree).map(|found| ("", found)));
        shape.main_folders = shape.find_main_folders(files);
        shape.is_collection = shape.main_folders.is_empty() && is_collection(files);
        shape
    }

    fn find_main_folders(&self, files: &[File]) -> Vec<&'a str> {
        let depth = |folder: &str| if folder.is_empty() { 0 } else { folder.split('/').count() };
        let outermost = self.distributions.keys().map(|folder| depth(folder)).min().unwrap_or(0);
        let mut folders: Vec<&str> = self.distributions.keys().copied().filter(|it| depth(it) == outermost).collect();
        let modules =
            || files.iter().filter(|it| it.language == Language::Python && reach_limit(it.path) != Reach::Test);
        let is_inside = |file: &&File| folders.iter().any(|folder| path::is_under(file.path, folder));
        // A distribution that holds the lesser part of the code is a vendored library or one extension of an application.
        let is_most = 2 * modules().filter(is_inside).count() > modules().count();
        let has_package = modules().filter(is_inside).any(|file| path::file_name(file.path) == "__init__.py");
        let has_scripts_above = outermost > 0 && modules().any(|file| !file.path.contains('/'));
        if !is_most || !has_package || has_scripts_above {
            folders.clear();
        }
        folders
    }

    /// Whether the product is a package that users install.
    pub fn is_packaged(&self) -> bool {
        !self.main_folders.is_empty()
    }

    pub fn is_main_folder(&self, folder: &str) -> bool {
        self.main_folders.contains(&folder)
    }

    pub fn main_distributions(&self) -> impl Iterator<Item = &Distribution> {
        self.main_folders.iter().map(|folder| &self.distributions[folder])
    }

    /// Whether the product lists its dependencies in its own metadata, so that no file of requirements is that list.
    pub fn lists_dependencies(&self) -> bool {
        self.main_distributions().any(|distribution| distribution.lists_dependencies)
    }

    /// Whether a distribution's own description names a file or folder, and so may read or build it.
    pub fn is_named_in_metadata(&self, file: &str) -> bool {
        self.metadata.contains(path::file_name(file))
    }

    /// Whether a file belongs to another distribution than the product, or to none.
    pub fn is_outside_product(&self, file: &str) -> bool {
        let nearest = path::ancestors(file).find(|folder| self.distributions.contains_key(folder));
        self.is_packaged() && !nearest.is_some_and(|folder| self.is_main_folder(folder))
    }

    /// The most that a file's place in the tree allows.
    pub fn reach_limit(&self, file: &str) -> Reach {
        reach_limit(below_examples(file).filter(|_| self.is_collection).unwrap_or(file))
    }

    /// The same for a build file. In a package's repository, images, scripts and the files in folders of their own serve
    /// some other purpose than installing it.
    pub fn reach_of_build(&self, file: &str, language: Language) -> Reach {
        let folder = path::parent(file);
        let is_at_top = |folder: &str| folder.is_empty() || self.is_main_folder(folder);
        let is_aside = match language {
            Language::CMake | Language::Makefile => {
                path::ancestors(file).any(|it| self.distributions.contains_key(it)) && self.is_outside_product(file)
            }
            Language::Requirements if path::file_name(folder).starts_with("req") => !is_at_top(path::parent(folder)),
            Language::Dockerfile => true,
            Language::Shell | Language::Yaml if !words(path::file_name(file)).any(|it| is_one_of(it, INSTALLING)) => {
                true
            }
            _ => !is_at_top(folder),
        };
        self.reach_limit(file).min(if self.is_packaged() && is_aside { Reach::Optional } else { Reach::Required })
    }
}

/// Whether nearly all code is in folders of examples, with no library beside them for the examples to show.
fn is_collection(files: &[File]) -> bool {
    let is_code = |it: &&File| {
        matches!(it.language, Language::Python | Language::Notebook | Language::Cpp | Language::Unsupported(_))
    };
    let code = files.iter().filter(is_code);
    let (examples, others): (Vec<&File>, Vec<&File>) = code.partition(|file| below_examples(file.path).is_some());
    let others: Vec<&str> =
        others.iter().map(|file| file.path).filter(|file| reach_limit(file) != Reach::Test).collect();
    let is_of_library = |file: &&str| {
        path::file_name(file) == "__init__.py" || ["include", "src"].iter().any(|folder| path::is_under(file, folder))
    };
    examples.len() > 3 * others.len() && !others.iter().any(is_of_library)
}
