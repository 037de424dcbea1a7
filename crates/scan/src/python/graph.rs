//! Who imports which module, and who refers to which function, class or variable. The same for every target.

use rayon::prelude::*;
use rocready_core::{Reach, path};
use rocready_syntax::guard::Guard;
use rocready_syntax::python::{DefinitionId, Import, Manner, Referent, prefixes};
use rustc_hash::{FxHashMap, FxHashSet};

use super::layout::is_package_file;
use super::product::{Extensions, Product};
use super::project::{File, Project};
use crate::shape::Shape;

/// One definition of one file; the first of each file is its module's body.
pub type Node = u32;

#[derive(Clone, Copy)]
pub struct Edge {
    pub to: Node,
    /// A guard of the file that the edge starts in.
    pub guard: Guard,
    /// Whether the code at its start mentions what it leads to, as opposed to importing or containing that.
    pub is_mention: bool,
    pub manner: Manner,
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
    /// For each file, whether it has a `__main__` block that is only a side script: a demo or a check of the module.
    pub has_side_main: Vec<bool>,
}

impl Graph {
    pub fn new(project: &Project, shape: &Shape) -> Self {
        let mut starts = vec![0];
        for file in &project.files {
            starts.push(starts[starts.len() - 1] + file.module.definitions.len().max(1) as Node);
        }
        let edges = vec![Vec::new(); starts[project.files.len()] as usize];
        let extensions = Extensions::of(project);
        let imports = project.files.par_iter().map(|file| imported_files(project, &extensions, file)).collect();
        let mut graph = Self { starts, edges, imports, roots: Vec::new(), has_side_main: Vec::new() };
        graph.link_imports(project);
        graph.link_references(project);
        graph.choose_roots(project, shape);
        graph
    }

    pub fn node(&self, file: usize, definition: DefinitionId) -> Node {
        self.starts[file] + definition.0
    }

    pub fn file_of(&self, node: Node) -> usize {
        self.starts.partition_point(|&start| start <= node) - 1
    }

    /// The definitions that `starts` mention, directly or not, at the places that `passes` lets through.
    pub fn mentioned_from(
        &self,
        starts: impl Iterator<Item = Node>,
        passes: impl Fn(usize, Guard) -> bool,
    ) -> FxHashSet<Node> {
        let mut pending: Vec<Node> = starts.collect();
        let mut seen: FxHashSet<Node> = pending.iter().copied().collect();
        while let Some(node) = pending.pop() {
            let mentions =
                self.edges[node as usize].iter().filter(|it| it.is_mention && passes(self.file_of(node), it.guard));
            pending.extend(mentions.map(|edge| edge.to).filter(|&to| seen.insert(to)));
        }
        seen
    }

    /// For each definition, whether it is one of `ends`, mentions one or contains one, directly or not.
    pub fn leading_to(&self, project: &Project, ends: impl Iterator<Item = Node>) -> Vec<bool> {
        let mut mentioned_by = vec![Vec::new(); self.edges.len()];
        for (from, edges) in (0..).zip(&self.edges) {
            edges.iter().filter(|edge| edge.is_mention).for_each(|edge| mentioned_by[edge.to as usize].push(from));
        }
        let (mut leads, mut pending) = (vec![false; self.edges.len()], Vec::from_iter(ends));
        while let Some(node) = pending.pop() {
            if !std::mem::replace(&mut leads[node as usize], true) {
                let file = self.file_of(node);
                let definition = project.files[file].module.definitions.get((node - self.starts[file]) as usize);
                pending.extend(definition.map(|definition| self.node(file, definition.parent)));
                pending.extend(&mentioned_by[node as usize]);
            }
        }
        leads
    }

    fn link(&mut self, from: Node, to: Node, guard: Guard) {
        self.edges[from as usize].push(Edge { to, guard, is_mention: false, manner: Manner::Plain });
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
                let edge = |to, is_mention| Edge { to, guard: reference.guard, is_mention, manner: reference.manner };
                match &reference.to {
                    Referent::Local(id) => links.push((from, edge(self.node(index, *id), true))),
                    Referent::Named(name) | Referent::Exported(name) => {
                        let nodes = found.entry(name).or_insert_with(|| {
                            let origin = project.names.origin(name);
                            let nodes = prefixes(&origin).filter_map(|prefix| named.get(prefix)).flatten().copied();
                            // That a test calls something says nothing of where the product does.
                            nodes.filter(|&node| !file.is_test || project.files[self.file_of(node)].is_test).collect()
                        });
                        let is_mention = matches!(reference.to, Referent::Named(_));
                        links.extend(nodes.iter().map(|&to| (from, edge(to, is_mention))));
                    }
                }
            }
            links
        };
        let links: Vec<_> = project.files.par_iter().enumerate().flat_map_iter(links).collect();
        let mut referred = vec![false; self.edges.len()];
        for (from, edge) in links.into_iter().filter(|(from, edge)| *from != edge.to) {
            referred[edge.to as usize] = true;
            self.edges[from as usize].push(edge);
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
    fn choose_roots(&mut self, project: &Project, shape: &Shape) {
        let files = &project.files;
        if let Some(starts) = &project.starts {
            self.has_side_main = (0..files.len()).map(|file| !starts.files.contains(&file)).collect();
            return self.roots.extend(starts.files.iter().map(|&file| (file, Reach::Required)));
        }
        let product = Product::of(project, shape);
        self.has_side_main = files
            .iter()
            .map(|file| file.module.main.is_some() && product.reach_of_root(file) != Reach::Required)
            .collect();
        let mut imported = vec![false; files.len()];
        for (importer, edges) in files.iter().zip(&self.imports) {
            // `setup.py` stands by itself, whoever needs what it builds.
            for edge in edges.iter().filter(|edge| !files[edge.file].topics.setup) {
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
            if !imported[index] || !seen[self.starts[index] as usize] || product.is_entry_point(&files[index]) {
                self.roots.push((index, product.reach_of_root(&files[index])));
                self.mark(self.starts[index], &mut seen);
            }
        }
        let core =
            [product.core_modules(&self.roots, &self.imports), product.essential_parts(&self.roots, &self.imports)]
                .concat();
        self.roots.extend(core.into_iter().map(|file| (file, Reach::Required)));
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

fn imported_files(project: &Project, extensions: &Extensions, file: &File) -> Vec<ImportEdge> {
    let around = prefixes(&file.name).rev().skip(1).find_map(|package| project.file_named(package));
    let mut edges = Vec::from_iter(around.map(|file| ImportEdge { import: None, file }));
    for (index, Import { module, members, .. }) in
        file.module.imports.iter().enumerate().filter(|(_, import)| import.own)
    {
        let submodules = members.iter().filter_map(|member| project.file_named(&format!("{module}.{member}")));
        let itself = prefixes(module).rev().find_map(|name| project.file_named(name));
        edges.extend(itself.into_iter().chain(submodules).map(|file| ImportEdge { import: Some(index), file }));
    }
    edges.extend(extensions.needed_by(file));
    edges
}
