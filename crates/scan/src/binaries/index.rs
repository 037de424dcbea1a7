//! Finds installed packages by name and by module, and follows their requirements.

use std::collections::VecDeque;

use rocready_knowledge::packages::normalize;
use rocready_syntax::build::RequiresDist;
use rocready_syntax::python::prefixes;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Environment;
use super::needs::{Wanted, module_name};

/// Packages that load whatever is installed in a folder of plug-ins, though they require none of it.
const PLUGIN_FOLDERS: [(&str, &str); 1] = [("jax", "jax_plugins/")];
/// How the names of NVIDIA's own packages start.
const CUDA_PACKAGES: [&str; 2] = ["nvidia-", "cuda-"];

pub struct Index<'a> {
    environment: &'a dyn Environment,
    by_name: FxHashMap<String, usize>,
    by_module: FxHashMap<String, Vec<usize>>,
}

/// A package that comes with another.
pub struct Step {
    pub name: String,
    /// Nothing where it is not installed.
    pub package: Option<usize>,
    /// The packages that lead to it, from the one that the project asks for.
    pub way: Vec<String>,
}

impl<'a> Index<'a> {
    pub fn new(environment: &'a dyn Environment) -> Self {
        let mut index = Self { environment, by_name: FxHashMap::default(), by_module: FxHashMap::default() };
        for (number, package) in environment.packages().iter().enumerate() {
            // The first of a name hides the later ones.
            if *index.by_name.entry(normalize(&package.metadata.name)).or_insert(number) == number {
                let modules = package.files.iter().filter_map(|file| module_name(file));
                let modules: FxHashSet<String> = modules.chain(package.modules.iter().cloned()).collect();
                modules.into_iter().for_each(|module| index.by_module.entry(module).or_default().push(number));
            }
        }
        index
    }

    /// The installed packages that give what is wanted.
    pub fn providers(&self, wanted: &Wanted) -> Vec<usize> {
        match wanted {
            Wanted::Distribution { name, .. } => Vec::from_iter(self.by_name.get(&normalize(name)).copied()),
            Wanted::Modules { is_own: true, .. } => Vec::new(),
            Wanted::Modules { names, .. } => {
                let nearest = |name: &String| prefixes(name).rev().find_map(|module| self.by_module.get(module));
                // The last name is the module itself, which several packages may share where its members differ.
                let names = if names.len() > 1 { &names[..names.len() - 1] } else { names };
                let mut found: Vec<usize> = names.iter().filter_map(nearest).flatten().copied().collect();
                found.sort_unstable();
                found.dedup();
                found
            }
        }
    }

    /// A package, and all that it requires with these extras, the nearest first. NVIDIA's packages are left out where a
    /// CUDA build requires them, since they go with that build.
    pub fn closure(&self, root: usize, extras: &[String], is_cuda_build: &dyn Fn(usize) -> bool) -> Vec<Step> {
        let packages = self.environment.packages();
        let start = (normalize(&packages[root].metadata.name), extras.to_vec(), Vec::new());
        let (mut pending, mut steps) = (VecDeque::from([start]), Vec::new());
        let mut seen: FxHashSet<(String, String)> = FxHashSet::default();
        while let Some((name, extras, way)) = pending.pop_front() {
            let package = self.by_name.get(&name).copied();
            let onward = || [way.as_slice(), std::slice::from_ref(&name)].concat();
            for extra in [String::new()].into_iter().chain(extras) {
                if !seen.insert((name.clone(), extra.clone())) {
                    continue;
                }
                if extra.is_empty() {
                    steps.push(Step { name: name.clone(), package, way: way.clone() });
                    pending.extend(self.plugins(&name).map(|plugin| (plugin, Vec::new(), onward())));
                }
                let Some(package) = package else { break };
                for RequiresDist { requirement, .. } in self.required_by(package, &extra) {
                    let required = normalize(&requirement.name);
                    if !(CUDA_PACKAGES.iter().any(|start| required.starts_with(start)) && is_cuda_build(package)) {
                        pending.push_back((required, requirement.extras.clone(), onward()));
                    }
                }
            }
        }
        steps
    }

    fn required_by(&self, package: usize, extra: &str) -> impl Iterator<Item = &'a RequiresDist> {
        let value_of = move |name: &str| match name {
            "extra" => Some(extra.to_owned()),
            _ => self.environment.marker(name),
        };
        self.environment.packages()[package].metadata.requires.iter().filter(move |listed| listed.applies(&value_of))
    }

    fn plugins(&self, name: &str) -> impl Iterator<Item = String> {
        let folders = PLUGIN_FOLDERS.iter().filter(move |(host, _)| *host == name);
        folders.flat_map(|(_, folder)| {
            let packages = self.environment.packages().iter();
            let plugins = packages.filter(move |package| package.files.iter().any(|file| file.starts_with(folder)));
            plugins.map(|package| normalize(&package.metadata.name))
        })
    }

    /// Whether AMD's package with the `.kpack` archives for this GPU is installed, such as `amd-torch-device-gfx942`.
    pub fn has_device_package(&self, gfx: &str) -> bool {
        let ending = format!("-device-{gfx}");
        self.by_name.keys().any(|name| name.ends_with(&ending))
    }
}
