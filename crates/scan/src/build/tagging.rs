//! Which mentions of source files in CMake only set their properties, and so say nothing of when they are compiled.

use rocready_syntax::build::{Kind, PartKind};
use rocready_syntax::guard::{Platform, Truth};
use rustc_hash::{FxHashMap, FxHashSet};

use super::links::{Edge, Node};
use super::project::Unit;
use super::reach::Conditions;

/// A fact, by the index of its file and its own.
pub type FactId = (usize, usize);

/// The facts of the commands that only tag files. A file that is tagged for ROCm alone is taken to be compiled there.
pub fn facts(units: &[Unit], options: &FxHashMap<String, bool>) -> FxHashSet<FactId> {
    let functions = functions(units);
    let mut found = FxHashSet::default();
    for (index, unit) in units.iter().enumerate().filter(|(_, unit)| !unit.file.taggings.is_empty()) {
        let on_cuda = Conditions::decide(&Platform::Cuda, |defaults| unit.switches(defaults, options));
        let is_for_cuda_too = |&fact: &usize| on_cuda.at(&unit.file.facts[fact]).truth != Truth::No;
        let taggings = unit.file.taggings.iter();
        let sure = taggings.filter(|it| it.callees.iter().all(|callee| functions.contains(callee.as_str())));
        found.extend(sure.flat_map(|it| it.facts.clone()).filter(is_for_cuda_too).map(|fact| (index, fact)));
    }
    found
}

/// Drops the links from such commands to lists of sources. A variable of flags is still used by them.
pub fn drop_links(units: &[Unit], tagging: &FxHashSet<FactId>, edges: &mut Vec<Edge>) {
    let is_variable = |(unit, part): Node| units[unit].file.parts[part].kind == PartKind::Variable;
    let mut readers: FxHashMap<Node, Vec<Node>> = FxHashMap::default();
    for edge in edges.iter() {
        readers.entry(edge.to).or_default().push((edge.unit, units[edge.unit].file.facts[edge.fact].part));
    }
    let mut pending: Vec<Node> = Vec::new();
    for (index, unit) in units.iter().enumerate() {
        let sources = unit.file.facts.iter().filter(|fact| matches!(fact.kind, Kind::Source(_)));
        pending.extend(sources.map(|fact| (index, fact.part)));
    }
    let mut lists = FxHashSet::default();
    while let Some(node) = pending.pop() {
        if is_variable(node) && lists.insert(node) {
            pending.extend(readers.remove(&node).unwrap_or_default());
        }
    }
    edges.retain(|edge| !(tagging.contains(&(edge.unit, edge.fact)) && lists.contains(&edge.to)));
}

/// The project's functions that only tag files in each of their definitions, and call only such functions.
fn functions<'a>(units: &'a [Unit]) -> FxHashSet<&'a str> {
    // For each function, its definitions that may build and the callees that are not yet known to only tag.
    let mut doubts: FxHashMap<&str, usize> = FxHashMap::default();
    let mut callers: FxHashMap<&str, Vec<&str>> = FxHashMap::default();
    for file in units.iter().map(|unit| &unit.file) {
        let mut tagging = FxHashSet::default();
        for (name, callees) in file.taggings.iter().filter_map(|it| Some((it.function.as_deref()?, &it.callees))) {
            tagging.insert(name);
            *doubts.entry(name).or_default() += callees.len();
            callees.iter().for_each(|callee| callers.entry(callee).or_default().push(name));
        }
        let defined = file.parts.iter().filter(|part| part.kind == PartKind::Function).map(|part| part.name.as_str());
        defined.filter(|name| !tagging.contains(name)).for_each(|name| *doubts.entry(name).or_default() += 1);
    }
    let mut pending: Vec<&str> = doubts.iter().filter(|(_, count)| **count == 0).map(|(name, _)| *name).collect();
    let mut found = FxHashSet::default();
    while let Some(name) = pending.pop() {
        found.insert(name);
        for caller in callers.remove(name).unwrap_or_default() {
            let count = doubts.entry(caller).or_default();
            *count -= 1;
            pending.extend((*count == 0).then_some(caller));
        }
    }
    found
}
