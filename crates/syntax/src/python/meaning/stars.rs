//! Which module supplies a name through `from module import *`, directly or through further such imports.

use std::collections::BTreeMap;

use fixedbitset::FixedBitSet;
use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};
use rustc_hash::FxHashMap;

use crate::python::Name;

/// Modules that import `*` from each other see the same names, so what they see is worked out once for all of them.
#[derive(Debug, Default)]
pub struct Stars {
    /// An edge leads from a module to each one that it imports `*` from.
    imports: DiGraph<Name, ()>,
    nodes: FxHashMap<Name, NodeIndex>,
    /// The position of each import among those of its module.
    positions: FxHashMap<(NodeIndex, NodeIndex), usize>,
    /// For each name, the imported modules that bind it, in order.
    suppliers: FxHashMap<Box<str>, Vec<NodeIndex>>,
    /// For each module, its strongly connected component.
    components: Vec<usize>,
    /// For each component, the components that it leads to.
    reachable: Vec<FixedBitSet>,
}

impl Stars {
    /// `direct` has the modules that each one imports `*` from, and `members` gives the names that a module binds.
    pub fn new<'a, Members: Iterator<Item = &'a Box<str>>>(
        direct: &BTreeMap<&str, Vec<Name>>,
        members: impl Fn(&str) -> Members,
    ) -> Self {
        let mut stars = Self::default();
        for (importer, imported) in direct {
            let from = stars.node(importer);
            for (position, module) in imported.iter().enumerate() {
                let to = stars.node(module);
                stars.imports.add_edge(from, to, ());
                stars.positions.insert((from, to), position);
            }
        }
        for node in stars.imports.node_indices() {
            if stars.imports.neighbors_directed(node, petgraph::Incoming).next().is_some() {
                members(&stars.imports[node])
                    .for_each(|name| stars.suppliers.entry(name.clone()).or_default().push(node));
            }
        }
        stars.find_reachable();
        stars
    }

    /// The module from which `importer` gets `name`: the last that it imports itself, or else one behind those.
    pub fn source_of(&self, importer: &str, name: &str) -> Option<&str> {
        let (from, suppliers) = (*self.nodes.get(importer)?, self.suppliers.get(name)?);
        // A name may have many suppliers, and a module many imports. The shorter list is searched.
        let direct = if self.imports.neighbors(from).nth(suppliers.len()).is_some() {
            let imported = suppliers.iter().filter_map(|&to| Some((self.positions.get(&(from, to))?, to)));
            imported.max().map(|(_, to)| to)
        } else {
            // Neighbours come in the reverse of the order in which they were added.
            self.imports.neighbors(from).find(|to| suppliers.binary_search(to).is_ok())
        };
        let reachable = &self.reachable[self.components[from.index()]];
        let further = || suppliers.iter().copied().find(|to| reachable.contains(self.components[to.index()]));
        Some(&self.imports[direct.or_else(further)?])
    }

    fn node(&mut self, module: &str) -> NodeIndex {
        *self.nodes.entry(module.into()).or_insert_with_key(|name| self.imports.add_node(name.clone()))
    }

    /// Each component comes after all those that it leads to.
    fn find_reachable(&mut self) {
        self.components = vec![0; self.imports.node_count()];
        for (component, modules) in kosaraju_scc(&self.imports).into_iter().enumerate() {
            modules.iter().for_each(|module| self.components[module.index()] = component);
            let mut reachable = FixedBitSet::new();
            for imported in modules.iter().flat_map(|&module| self.imports.neighbors(module)) {
                let next = self.components[imported.index()];
                if !reachable.contains(next) {
                    reachable.grow_and_insert(next);
                    self.reachable.get(next).into_iter().for_each(|further| reachable.union_with(further));
                }
            }
            self.reachable.push(reachable);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn stars(imports: &[(String, String)], binders: &[&str]) -> Stars {
        let mut direct: BTreeMap<&str, Vec<Name>> = BTreeMap::new();
        imports.iter().for_each(|(from, to)| direct.entry(from).or_default().push(to.as_str().into()));
        let name = Box::from("flag");
        Stars::new(&direct, |module| binders.contains(&module).then_some(&name).into_iter())
    }

    #[test]
    fn a_name_is_found_at_any_distance_and_around_a_cycle_but_never_upstream() {
        let mut imports: Vec<_> = (0..1000).map(|number| (format!("m{number}"), format!("m{}", number + 1))).collect();
        imports.push(("m999".into(), "m500".into()));
        assert_eq!(stars(&imports, &["m1000"]).source_of("m0", "flag"), Some("m1000"));
        assert_eq!(stars(&imports, &["m600"]).source_of("m900", "flag"), Some("m600"));
        assert_eq!(stars(&imports, &["m400"]).source_of("m900", "flag"), None);
    }

    #[test]
    fn the_last_import_wins() {
        let imports = ["b", "a", "c"].map(|module| ("user".to_owned(), module.to_owned()));
        assert_eq!(stars(&imports, &["a", "b"]).source_of("user", "flag"), Some("a"));
        assert_eq!(stars(&imports, &["a", "b", "c"]).source_of("user", "flag"), Some("c"));
    }
}
