//! What the ways in which a function is called say of its reach.

use rocready_syntax::python::{DefinitionId, Manner};

use super::graph::{Edge, Graph, Node};

/// Each list is by node of the graph.
pub struct Callers {
    /// Whether the project calls it, and only ever under a `try`.
    pub is_always_caught: Vec<bool>,
    /// Whether only the `__main__` block of a side script leads to it.
    pub serves_side_script: Vec<bool>,
}

impl Callers {
    pub fn of(graph: &Graph) -> Self {
        let nodes = graph.edges.len();
        let (mut caught, mut uncaught) = (vec![false; nodes], vec![false; nodes]);
        for edge in graph.edges.iter().flatten().filter(|edge| edge.is_mention) {
            let calls = if edge.manner == Manner::Caught { &mut caught } else { &mut uncaught };
            calls[edge.to as usize] = true;
        }
        let is_aside =
            |from: Node, edge: &Edge| edge.manner == Manner::InMain && graph.has_side_main[graph.file_of(from)];
        let modules = || (0..graph.imports.len()).map(|file| graph.node(file, DefinitionId::MODULE));
        let in_product = reachable(graph, modules(), |from, edge| !is_aside(from, edge));
        let at_all = reachable(graph, modules(), |_, _| true);
        Self {
            is_always_caught: caught.iter().zip(uncaught).map(|(&caught, uncaught)| caught && !uncaught).collect(),
            serves_side_script: at_all
                .iter()
                .zip(in_product)
                .map(|(&at_all, in_product)| at_all && !in_product)
                .collect(),
        }
    }
}

fn reachable(graph: &Graph, starts: impl Iterator<Item = Node>, passes: impl Fn(Node, &Edge) -> bool) -> Vec<bool> {
    let (mut seen, mut pending) = (vec![false; graph.edges.len()], Vec::from_iter(starts));
    while let Some(node) = pending.pop() {
        if !std::mem::replace(&mut seen[node as usize], true) {
            pending.extend(graph.edges[node as usize].iter().filter(|edge| passes(node, edge)).map(|edge| edge.to));
        }
    }
    seen
}
