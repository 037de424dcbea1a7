//! Which module each file is, and which file an import finds, from paths alone.

use rocready_core::{Reach, path};
use rocready_knowledge::packages;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::location::reach_limit;

/// Starts the qualified name of a module that has no importable name of its own.
const BY_PATH: &str = "/";

pub struct Layout<'a> {
    root_name: &'a str,
    /// Paths without `.py`, of modules and of every folder above one.
    modules: FxHashSet<&'a str>,
    folders: FxHashSet<&'a str>,
    /// Folders with an `__init__.py`.
    packages: FxHashSet<&'a str>,
    /// For each name, the outermost package that `import name` finds from anywhere in the project.
    top_packages: FxHashMap<&'a str, &'a str>,
}

impl<'a> Layout<'a> {
    pub fn new(root_name: &'a str, paths: impl Iterator<Item = &'a str>) -> Self {
        let mut layout = Self {
            root_name,
            modules: <_>::default(),
            folders: <_>::default(),
            packages: <_>::default(),
            top_packages: <_>::default(),
        };
        for file in paths {
            layout.folders.extend(path::ancestors(file));
            if is_package_file(file) { &mut layout.packages } else { &mut layout.modules }.insert(module_path(file));
        }
        let mut outermost: Vec<&str> =
            layout.packages.iter().copied().filter(|&package| layout.top_package(package) == Some(package)).collect();
        // The project's own package is the shallowest of its name, and no test fixture.
        outermost.retain(|package| reach_limit(&format!("{}/_", path::parent(package))) != Reach::Test);
        outermost.sort_by_key(|package| std::cmp::Reverse((package.matches('/').count(), *package)));
        layout.top_packages = outermost.into_iter().map(|package| (layout.folder_name(package), package)).collect();
        layout
    }

    /// The qualified name of the module or folder at `module`, a path without `.py`.
    pub fn name_of(&self, module: &str) -> String {
        let owner = self.top_package(module).filter(|top| self.top_packages.get(self.folder_name(top)) == Some(top));
        let (root, rest) = owner.map_or((BY_PATH, module), |top| (self.folder_name(top), &module[top.len()..]));
        let parts = rest.split('/').filter(|part| !part.is_empty()).map(|part| part.replace('.', "-"));
        parts.fold(root.to_owned(), |name, part| name + "." + &part)
    }

    /// The outermost package at or above `module`. A stray `__init__.py` at the root of a repository makes none.
    pub fn top_package<'m>(&self, module: &'m str) -> Option<&'m str> {
        let is_package =
            |folder: &&str| self.packages.contains(folder) && (!folder.is_empty() || self.root_is_package());
        std::iter::once(module).chain(path::ancestors(module)).filter(is_package).last()
    }

    /// The qualified name of the project's own module that an import in `importer` finds.
    pub fn resolve(&self, importer: &str, level: u32, dotted: &str) -> Option<String> {
        let relative = dotted.replace('.', "/");
        if level > 0 {
            return Some(self.name_of(&path::join(path::ancestors(importer).nth(level as usize - 1)?, &relative)?));
        }
        let first = dotted.split('.').next()?;
        // Python searches the folder of the script that it runs and the folder that it runs in, but never a package.
        let is_searched = |folder: &&str| match self.top_package(folder) {
            None => true,
            Some(_) => {
                folder.is_empty() && !matches!(first, "torch" | "triton") && packages::by_import(first).is_none()
            }
        };
        let holds_it = |folder: &&str| {
            let (start, whole) =
                (path::join(folder, first).unwrap_or_default(), path::join(folder, &relative).unwrap_or_default());
            let is_real = |module: &str| self.modules.contains(module) || self.packages.contains(module);
            // A folder with no `__init__.py` loses to an installed package, and a script does not import itself.
            let is_namespace = self.folders.contains(whole.as_str()) && whole != start;
            (is_real(&start) || is_real(&whole) || is_namespace) && whole != module_path(importer)
        };
        match path::ancestors(importer).filter(is_searched).find(holds_it) {
            Some(folder) => Some(self.name_of(&path::join(folder, &relative)?)),
            None if self.top_packages.contains_key(first) => Some(dotted.to_owned()),
            None => self.in_namespace(dotted),
        }
    }

    /// `cuda.shapes.box` is the project's own where its package `shapes` lies in a folder `cuda`.
    fn in_namespace(&self, dotted: &str) -> Option<String> {
        dotted.match_indices('.').find_map(|(dot, _)| {
            let (namespace, rest) = (&dotted[..dot], &dotted[dot + 1..]);
            let package = self.top_packages.get(rest.split('.').next()?)?;
            let mut folders = path::parent(package).rsplit('/');
            namespace.rsplit('.').all(|part| folders.next() == Some(part)).then(|| rest.to_owned())
        })
    }

    /// Whether the project itself provides the package that is imported under this name.
    pub fn provides(&self, import: &str) -> bool {
        self.top_packages.contains_key(import)
    }

    /// Whether a qualified name is that of a folder, with an `__init__.py` or without.
    pub fn is_folder(&self, name: &str) -> bool {
        let (root, rest) = name.split_once('.').unwrap_or((name, ""));
        let root = self.top_packages.get(root).copied().unwrap_or("");
        path::join(root, &rest.replace('.', "/")).is_some_and(|folder| self.folders.contains(folder.as_str()))
    }

    pub fn has_packages(&self) -> bool {
        !self.top_packages.is_empty()
    }

    fn root_is_package(&self) -> bool {
        !self.modules.contains("setup")
            && !self.packages.contains(self.root_name)
            && !self.root_name.contains(['.', '-'])
            && !self.root_name.is_empty()
    }

    fn folder_name<'m>(&self, folder: &'m str) -> &'m str
    where
        'a: 'm,
    {
        if folder.is_empty() { self.root_name } else { path::file_name(folder) }
    }
}

pub fn is_package_file(file: &str) -> bool {
    path::file_name(file).eq_ignore_ascii_case("__init__.py")
}

/// A file's path without its extension, or its folder where it is a package's `__init__.py`.
pub fn module_path(file: &str) -> &str {
    match path::stem_and_extension(file).1 {
        _ if is_package_file(file) => path::parent(file),
        extension if extension.eq_ignore_ascii_case("py") => &file[..file.len() - ".py".len()],
        _ => file,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const FILES: [&str; 7] = [
        "src/pkg/__init__.py",
        "src/pkg/ops/norm.py",
        "src/pkg/triton/__init__.py",
        "tools/run.py",
        "tools/util.py",
        "cuda/kernels.py",
        "tensorrt.py",
    ];

    #[test]
    fn imports_find_what_python_would() {
        let layout = Layout::new("repo", FILES.into_iter());
        let cases = [
            ("tools/run.py", 0, "pkg.ops.norm", Some("pkg.ops.norm")),
            ("tools/run.py", 0, "util", Some("/.tools.util")),
            ("src/pkg/ops/norm.py", 2, "triton", Some("pkg.triton")),
            ("src/pkg/ops/norm.py", 0, "triton", None),
            ("tools/run.py", 0, "cuda.kernels", Some("/.cuda.kernels")),
            ("tools/run.py", 0, "cuda.bindings", None),
            ("tensorrt.py", 0, "tensorrt", None),
        ];
        for (importer, level, dotted, found) in cases {
            assert_eq!(layout.resolve(importer, level, dotted).as_deref(), found, "{dotted} in {importer}");
        }
    }

    #[test]
    fn a_package_scanned_by_itself_keeps_its_name() {
        let layout = Layout::new("pkg", ["__init__.py", "ops.py", "triton/__init__.py"].into_iter());
        assert_eq!(layout.name_of("ops"), "pkg.ops");
        assert_eq!(layout.resolve("ops.py", 0, "pkg.triton").as_deref(), Some("pkg.triton"));
        assert_eq!(layout.resolve("ops.py", 0, "triton"), None);
    }
}
