//! Who imports which module, and who refers to which function, class or variable. The same for every target.

use rayon::prelude::*;
use rocready_core::{Reach, path};
use rocready_syntax::guard::Guard;
use rocready_syntax::python::{DefinitionId, Import, Referent, prefixes};
use rustc_hash::FxHashMap;

use super::layout::{is_package_file, module_path};
use super::project::{File, Project};

/// Folders of other people's code, and of scripts that only release the project.
const SIDE_FOLDERS: [&str; 9] =
    ["packaging", "ci", "third_party", "third-party", "3rdparty", "thirdparty", "vendor", "external", "submodules"];

/// One definition of one file; the first of each file is its module's body.
pub type Node = u32;

#[derive(Clone, Copy)]
pub struct Edge {
    pub to: Node,
    /// A guard of the file that the edge starts in.
    pub guard: Guard,
}

#[derive(Clone, Copy)]
pub struct ImportEdge {
    /// The index of the import in its file; none for the packages around a module, which load before it.
    pub import: Option<usize>,
    pub file: usize,
}

pub struct Graph {
    /// The first node of each file, and then the number of nodes.
    starts: Vec<Node>,
    pub edges: Vec<Vec<Edge>>,
    /// For each file.
    pub imports: Vec<Vec<ImportEdge>>,
    /// The files that a user runs or imports first, with the reach that this gives.
    pub roots: Vec<(usize, Reach)>,
}

impl Graph {
    pub fn new(project: &Project) -> Self {
        let mut starts = vec![0];
        for file in &project.files {
            starts.push(starts[starts.len() - 1] + file.module.definitions.len().max(1) as Node);
        }
        let edges = vec![Vec::new(); starts[project.files.len()] as usize];
        let imports = project.files.par_iter().map(|file| imported_files(project, file)).collect();
        let mut graph = Self { starts, edges, imports, roots: Vec::new() };
        graph.link_imports(project);
        graph.link_references(project);
        graph.choose_roots(project);
        graph
    }

    pub fn node(&self, file: usize, definition: DefinitionId) -> Node {
        self.starts[file] + definition.0
    }

    pub fn file_of(&self, node: Node) -> usize {
        self.starts.partition_point(|&start| start <= node) - 1
    }

    fn link(&mut self, from: Node, to: Node, guard: Guard) {
        self.edges[from as usize].push(Edge { to, guard });
    }

    fn link_imports(&mut self, project: &Project) {
        for (index, file) in project.files.iter().enumerate() {
            for edge in self.imports[index].clone() {
                let site = edge.import.map(|import| file.module.imports[import].site).unwrap_or_default();
                self.link(self.node(index, site.owner), self.starts[edge.file], site.guard);
            }
        }
    }

    fn link_references(&mut self, project: &Project) {
        let mut named: FxHashMap<&str, Vec<Node>> = FxHashMap::default();
        for (index, file) in project.files.iter().enumerate() {
            for (id, definition) in (0..).map(DefinitionId).zip(&file.module.definitions) {
                definition.name.iter().for_each(|name| named.entry(name).or_default().push(self.node(index, id)));
            }
        }
        let links = |(index, file): (usize, &File)| {
            let mut found: FxHashMap<&str, Vec<Node>> = FxHashMap::default();
            let mut links = Vec::new();
            for reference in &file.module.references {
                let from = self.node(index, reference.from);
                match &reference.to {
                    Referent::Local(id) => links.push((from, self.node(index, *id), reference.guard)),
                    Referent::Named(name) => {
                        let nodes = found.entry(name).or_insert_with(|| {
                            let origin = project.names.origin(name);
                            let nodes = prefixes(&origin).filter_map(|prefix| named.get(prefix)).flatten().copied();
                            // That a test calls something says nothing of where the product does.
                            nodes.filter(|&node| !file.is_test || project.files[self.file_of(node)].is_test).collect()
                        });
                        links.extend(nodes.iter().map(|&to| (from, to, reference.guard)));
                    }
                }
            }
            links
        };
        let links: Vec<_> = project.files.par_iter().enumerate().flat_map_iter(links).collect();
        let mut referred = vec![false; self.edges.len()];
        for (from, to, guard) in links.into_iter().filter(|(from, to, _)| from != to) {
            referred[to as usize] = true;
            self.link(from, to, guard);
        }
        // What nothing refers to is there for the project's users.
        self.anchor(project, |node, is_entry| is_entry || !referred[node as usize]);
    }

    /// Lets the chosen definitions count wherever their parent does.
    fn anchor(&mut self, project: &Project, chosen: impl Fn(Node, bool) -> bool) {
        for (index, file) in project.files.iter().enumerate() {
            for (id, definition) in (0..).map(DefinitionId).zip(&file.module.definitions).skip(1) {
                if chosen(self.node(index, id), definition.is_entry) {
                    self.link(self.node(index, definition.parent), self.node(index, id), Guard::ALWAYS);
                }
            }
        }
    }

    /// Makes everything reachable if every guard is passed, so that only a guard can cut something off.
    fn choose_roots(&mut self, project: &Project) {
        let files = &project.files;
        if let Some(starts) = &project.starts {
            return self.roots.extend(starts.files.iter().map(|&file| (file, Reach::Required)));
        }
        let mut imported = vec![false; files.len()];
        for (importer, edges) in files.iter().zip(&self.imports) {
            for edge in edges {
                let is_from_within = is_package_file(files[edge.file].path)
                    && path::is_under(importer.path, path::parent(files[edge.file].path));
                imported[edge.file] |= !is_from_within && (files[edge.file].is_test || !importer.is_test);
            }
        }
        let mut seen = vec![false; self.edges.len()];
        let mut order: Vec<usize> = (0..files.len()).collect();
        // Modules that only import each other come last, and the first of each such ring becomes its root.
        order.sort_by_key(|&index| (files[index].is_test, imported[index], !is_package_file(files[index].path)));
        for index in order {
            if !imported[index] || !seen[self.starts[index] as usize] || is_entry_point(project, &files[index]) {
                self.roots.push((index, root_reach(project, &files[index])));
                self.mark(self.starts[index], &mut seen);
            }
        }
        self.anchor(project, |node, _| !seen[node as usize]);
    }

    fn mark(&self, start: Node, seen: &mut [bool]) {
        let mut open = vec![start];
        while let Some(node) = open.pop() {
            if !std::mem::replace(&mut seen[node as usize], true) {
                open.extend(self.edges[node as usize].iter().map(|edge| edge.to));
            }
        }
    }
}

fn imported_files(project: &Project, file: &File) -> Vec<ImportEdge> {
    let around = prefixes(&file.name).rev().skip(1).find_map(|package| project.file_named(package));
    let mut edges = Vec::from_iter(around.map(|file| ImportEdge { import: None, file }));
    for (index, Import { module, members, .. }) in
        file.module.imports.iter().enumerate().filter(|(_, import)| import.own)
    {
        let submodules = members.iter().filter_map(|member| project.file_named(&format!("{module}.{member}")));
        let itself = prefixes(module).rev().find_map(|name| project.file_named(name));
        edges.extend(itself.into_iter().chain(submodules).map(|file| ImportEdge { import: Some(index), file }));
    }
    edges
}

/// Whether users start here, whoever else imports it: an outermost package, its `__main__`, or a script.
fn is_entry_point(project: &Project, file: &File) -> bool {
    let module = module_path(file.path);
    match project.layout.top_package(module) {
        Some(top) => top == module || (path::file_name(module) == "__main__" && path::parent(module) == top),
        None => file.module.has_main && !module.contains('/'),
    }
}

/// Where a package's `__init__.py` imports nothing of its own, users import the modules directly under it.
fn is_front_of_bare_package(project: &Project, file: &File) -> bool {
    let folder = path::parent(module_path(file.path));
    let package = project
        .layout
        .top_package(folder)
        .filter(|top| *top == folder)
        .and_then(|top| project.file_named(&project.layout.name_of(top)));
    package.is_some_and(|package| project.files[package].module.imports.iter().all(|import| !import.own))
}

fn root_reach(project: &Project, file: &File) -> Reach {
    let is_script = project.layout.top_package(module_path(file.path)).is_none_or(str::is_empty)
        && (file.module.has_main || file.module.runs || file.is_notebook() || !file.path.contains('/'));
    // With no package in the project, nothing tells a script from a module that is only there to be imported.
    let is_loose = !project.layout.has_packages();
    if file.is_test {
        Reach::Test
    } else if path::parent(file.path).split('/').any(|folder| SIDE_FOLDERS.contains(&folder) || folder.starts_with('.'))
    {
        Reach::Optional
    } else if is_script || is_loose || is_entry_point(project, file) || is_front_of_bare_package(project, file) {
        Reach::Required
    } else {
        Reach::Optional
    }
}
