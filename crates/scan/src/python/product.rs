//! Which Python files are the product, and which only stand beside it.

use std::collections::{BTreeSet, VecDeque};

use fixedbitset::FixedBitSet;
use rocready_core::{Reach, path};
use rocready_knowledge::no_gpu_code;
use rocready_knowledge::packages::{self, Status, normalize};
use rocready_syntax::distribution::entry_point;
use rocready_syntax::python::DefinitionId;
use rustc_hash::{FxHashMap, FxHashSet};

use super::graph::ImportEdge;
use super::layout::{is_package_file, module_path};
use super::project::{File, Project};
use crate::location::below_examples;
use crate::shape::Shape;

/// Folders of other people's code, and of scripts that only release the project.
const SIDE_FOLDERS: [&str; 9] =
    ["packaging", "ci", "third_party", "third-party", "3rdparty", "thirdparty", "vendor", "external", "submodules"];
/// Beside the product, a folder with one of these names holds scripts, even if it has an `__init__.py`.
const SCRIPT_FOLDERS: [&str; 4] = ["scripts", "script", "tools", "bin"];
/// How many programs must use a package before the modules that most of them need count as its core.
const LEAST_PROGRAMS: usize = 3;

pub struct Product<'a> {
    project: &'a Project<'a>,
    shape: &'a Shape<'a>,
    /// The modules behind the distribution's commands.
    entry_points: FxHashSet<&'a str>,
    /// Whether users get what they came for by importing the package that is named after the distribution.
    is_library: bool,
    has_scripts_at_top: bool,
}

impl<'a> Product<'a> {
    pub fn of(project: &'a Project, shape: &'a Shape) -> Self {
        let setups = project.files.iter().filter(|it| it.topics.setup && shape.is_main_folder(path::parent(it.path)));
        let texts = setups.flat_map(|setup| &setup.module.texts);
        let declared = shape.main_distributions().flat_map(|it| &it.entry_points).map(String::as_str);
        let entry_points = texts.clone().flat_map(|text| text.value.lines()).filter_map(entry_point).chain(declared);
        let names = texts.filter(|text| text.keyword.as_deref() == Some("name")).map(|text| &*text.value);
        let mut names = names.chain(shape.main_distributions().filter_map(|it| it.name.as_deref()));
        let package = |name: &str| project.file_named(&normalize(name).replace('-', "_"));
        Self {
            project,
            shape,
            entry_points: entry_points.collect(),
            is_library: names.any(|name| package(name).is_some_and(|file| !is_empty(&project.files[file]))),
            has_scripts_at_top: project.files.iter().any(|it| !it.path.contains('/') && !it.is_test && is_program(it)),
        }
    }

    /// Whether users start here, whoever else imports it: an outermost package, its `__main__`, a command or a script.
    pub fn is_entry_point(&self, file: &File) -> bool {
        let module = module_path(file.path);
        self.is_command(file)
            || match self.project.layout.top_package(module) {
                Some(top) => top == module || (path::file_name(module) == "__main__" && path::parent(module) == top),
                None => file.module.has_main && !module.contains('/'),
            }
    }

    fn is_command(&self, file: &File) -> bool {
        self.entry_points.contains(file.name.trim_start_matches("/."))
    }

    /// The reach of a file that nothing imports, or that users start at.
    pub fn reach_of_root(&self, file: &File) -> Reach {
        let folder = path::parent(file.path);
        let is_foreign = folder.split('/').any(|name| SIDE_FOLDERS.contains(&name) || name.starts_with('.'));
        let is_required = match self.project.layout.top_package(module_path(file.path)).filter(|top| !top.is_empty()) {
            _ if self.is_command(file) || file.topics.setup && self.shape.is_main_folder(folder) => true,
            _ if is_foreign || self.shape.is_outside_product(file.path) => false,
            Some(top) if SCRIPT_FOLDERS.contains(&path::file_name(top)) && self.shape.is_packaged() => false,
            Some(_) => self.is_entry_point(file) || self.is_front_of_bare_package(file),
            // With no package in the project, nothing tells a script from a module that is only there to be imported.
            None if !self.project.layout.has_packages() => true,
            None if folder.is_empty() || self.shape.is_main_folder(folder) => !self.is_library,
            None if self.shape.is_packaged() => false,
            None if self.has_scripts_at_top && folder.split('/').any(|name| SCRIPT_FOLDERS.contains(&name)) => false,
            None => is_program(file) || file.module.runs,
        };
        match is_required {
            _ if file.is_test => Reach::Test,
            true => Reach::Required,
            false => Reach::Optional,
        }
    }

    /// Where a package's `__init__.py` imports nothing of its own, users import the modules directly under it.
    fn is_front_of_bare_package(&self, file: &File) -> bool {
        let folder = path::parent(module_path(file.path));
        let package = self.package_of(file).filter(|package| module_path(package.path) == folder);
        package.is_some_and(|package| package.module.imports.iter().all(|import| !import.own))
    }

    /// The `__init__.py` of the outermost package around a file.
    fn package_of(&self, file: &File) -> Option<&'a File<'a>> {
        let layout = &self.project.layout;
        let index = self.project.file_named(&layout.name_of(layout.top_package(module_path(file.path))?))?;
        Some(&self.project.files[index])
    }

    /// The modules of the product that most of its scripts and examples load. Importing the package may not load them,
    /// but little can be done without them.
    pub fn core_modules(&self, roots: &[(usize, Reach)], imports: &[Vec<ImportEdge>]) -> Vec<usize> {
        let files = &self.project.files;
        let is_user = |file: &File| is_program(file) && (!file.is_test || below_examples(file.path).is_some());
        let programs: Vec<usize> = roots.iter().map(|&(file, _)| file).filter(|&file| is_user(&files[file])).collect();
        let loaded_by = loaders(files, &programs, imports);
        let is_core = |&index: &usize| {
            let file = &files[index];
            let package = self.package_of(file).filter(|package| self.reach_of_root(package) == Reach::Required);
            let Some(package) = package.filter(|_| !file.is_test && !is_program(file)) else { return false };
            let all = self.project.file_named(&package.name).map_or(0, |package| loaded_by[package].count_ones(..));
            2 * loaded_by[index].count_ones(..) > all && (all >= LEAST_PROGRAMS || is_empty(package))
        };
        (0..files.len()).filter(|&index| !loaded_by[index].is_clear()).filter(is_core).collect()
    }

    /// A package may be little more than a list of parts, each imported under `try`. Where most of them need one library
    /// that ROCm lacks, nothing is left of the package without it, and those parts are required.
    pub fn essential_parts(&self, roots: &[(usize, Reach)], imports: &[Vec<ImportEdge>]) -> Vec<usize> {
        let files = &self.project.files;
        let mut essential = Vec::new();
        for &(package, _) in
            roots.iter().filter(|&&(file, reach)| reach == Reach::Required && is_package_file(files[file].path))
        {
            let import_of = |edge: &ImportEdge| Some(&files[package].module.imports[edge.import?]);
            let parts = |caught: bool| -> Vec<usize> {
                let is_part = |edge: &&ImportEdge| {
                    import_of(edge).is_some_and(|it| it.site.owner == DefinitionId::MODULE && it.site.caught == caught)
                };
                let parts: BTreeSet<usize> = imports[package].iter().filter(is_part).map(|edge| edge.file).collect();
                parts.into_iter().filter(|&part| part != package).collect()
            };
            let tried = parts(true);
            if tried.len() < LEAST_PROGRAMS || tried.len() <= parts(false).len() {
                continue;
            }
            let mut needed_by: FxHashMap<&str, FixedBitSet> = FxHashMap::default();
            for (file, loaders) in files.iter().zip(loaders(files, &tried, imports)).filter(|(_, it)| !it.is_clear()) {
                let outside = file.module.imports.iter().filter(|import| !import.own && !import.deferred);
                let rows = outside.filter_map(|import| packages::by_import(&import.module));
                for row in rows.filter(|row| matches!(row.status, Status::None | Status::Unknown)) {
                    needed_by.entry(&row.name).or_default().union_with(&loaders);
                }
            }
            let by_most = needed_by.values().filter(|parts| 2 * parts.count_ones(..) > tried.len());
            essential.extend(by_most.flat_map(FixedBitSet::ones).map(|number| tried[number]));
        }
        essential
    }
}

/// For each file, which of `programs` load it whatever the platform and the settings.
fn loaders(files: &[File], programs: &[usize], imports: &[Vec<ImportEdge>]) -> Vec<FixedBitSet> {
    let mut loaded_by = vec![FixedBitSet::new(); files.len()];
    programs.iter().enumerate().for_each(|(number, &file)| loaded_by[file].grow_and_insert(number));
    let mut pending: VecDeque<usize> = programs.iter().copied().collect();
    let mut is_pending = FixedBitSet::from_iter(programs.iter().copied());
    is_pending.grow(files.len());
    while let Some(file) = pending.pop_front() {
        is_pending.remove(file);
        let loaders = loaded_by[file].clone();
        let is_eager = |edge: &&ImportEdge| {
            let import = edge.import.map(|import| &files[file].module.imports[import]);
            import.is_none_or(|import| !import.deferred && import.site.guard == Default::default())
        };
        for edge in imports[file].iter().filter(is_eager) {
            if !loaders.is_subset(&loaded_by[edge.file]) {
                loaded_by[edge.file].union_with(&loaders);
                pending.extend((!is_pending.put(edge.file)).then_some(edge.file));
            }
        }
    }
    loaded_by
}

fn is_program(file: &File) -> bool {
    let is_script = file.module.runs && file.name.starts_with('/');
    !file.topics.setup && (file.module.has_main || is_script || file.is_notebook())
}

/// Whether an `__init__.py` offers its users no code.
fn is_empty(package: &File) -> bool {
    package.module.definitions.len() <= 1 && package.module.imports.iter().all(|import| !import.own)
}

/// The `setup.py` files of a project, by what they build. Whatever imports that needs the build as much.
pub struct Extensions<'a> {
    by_module: FxHashMap<&'a str, usize>,
    by_folder: FxHashMap<&'a str, usize>,
}

impl<'a> Extensions<'a> {
    pub fn of(project: &'a Project) -> Self {
        let mut extensions = Self { by_module: FxHashMap::default(), by_folder: FxHashMap::default() };
        for (index, setup) in project.files.iter().enumerate().filter(|(_, file)| file.topics.setup) {
            extensions.by_folder.insert(path::parent(setup.path), index);
            let names = setup
                .module
                .texts
                .iter()
                .filter(|it| matches!(it.keyword.as_deref(), None | Some("name" | "ext_modules")));
            let is_own = |name: &&str| !no_gpu_code::is_standard_library(name) && !no_gpu_code::is_listed(name);
            let names = names.map(|text| text.value.trim()).filter(is_own).filter(|it| !it.contains(' '));
            let names = names.filter(|name| packages::by_distribution(name, &[]).is_none());
            extensions.by_module.extend(names.map(|name| (name, index)));
        }
        extensions
    }

    pub fn needed_by(&self, file: &File) -> impl Iterator<Item = ImportEdge> {
        let imports = file.module.imports.iter().enumerate().filter(|(_, import)| !import.own);
        let by_import =
            imports.filter_map(|(index, import)| Some((Some(index), *self.by_module.get(&*import.module)?)));
        let package = Some(path::parent(file.path)).filter(|_| is_package_file(file.path));
        let beside = package.and_then(|package| self.by_folder.get(path::parent(package))).map(|&setup| (None, setup));
        by_import.chain(beside).map(|(import, file)| ImportEdge { import, file })
    }
}
