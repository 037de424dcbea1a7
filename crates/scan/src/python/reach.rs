//! What ROCm reaches on one target, and how a user gets there.

use std::collections::{BinaryHeap, VecDeque};
use std::sync::{Arc, OnceLock};

use rayon::prelude::*;
use rocready_core::Reach;
use rocready_syntax::guard::{Decisions, Evaluator, Guard, Property, Scope, Truth, Value};
use rocready_syntax::python::{DefinitionId, Site};

use super::callers::Callers;
use super::graph::{Graph, Node};
use super::project::{File, Project};
use crate::Target;

/// Longer import chains are cut at their start.
const MAX_CHAIN: usize = 32;

pub type SharedScope<'a> = &'a (dyn Scope + Sync);

pub struct Reached<'a> {
    pub target: &'a Target,
    project: &'a Project<'a>,
    graph: &'a Graph,
    callers: &'a Callers,
    /// For each definition, whether it is used only on request.
    is_on_request: Vec<bool>,
    /// The project's names under any setting, and under the default one.
    scopes: [SharedScope<'a>; 2],
    decisions: Vec<Decisions>,
    by_default: Vec<OnceLock<Decisions>>,
    live: Vec<bool>,
    routes: Vec<Option<Route>>,
}

/// The best way to a module.
#[derive(Clone, Copy)]
pub struct Route {
    pub reach: Reach,
    pub truth: Truth,
    /// The file that leads here, and by which of its imports.
    from: Option<(usize, Option<usize>)>,
}

impl<'a> Reached<'a> {
    pub fn new(
        project: &'a Project,
        graph: &'a Graph,
        callers: &'a Callers,
        target: &'a Target,
        scopes: [SharedScope<'a>; 2],
    ) -> Self {
        let decisions = project
            .files
            .par_iter()
            .map(|file| file.module.guards.decide(&evaluator(file, target, scopes[0])))
            .collect();
        let by_default = project.files.iter().map(|_| OnceLock::new()).collect();
        let mut reached = Self {
            target,
            project,
            graph,
            callers,
            is_on_request: callers.serves_side_script.clone(),
            scopes,
            decisions,
            by_default,
            live: Vec::new(),
            routes: Vec::new(),
        };
        reached.live = reached.find_live();
        reached.routes = reached.find_routes();
        reached
    }

    pub fn evaluator(&self, file: usize) -> Evaluator<'a> {
        evaluator(&self.project.files[file], self.target, self.scopes[0])
    }

    pub fn route(&self, file: usize) -> Option<Route> {
        self.routes[file]
    }

    /// Whether ROCm gets to a place, given that its module loads. `within` is the definition that must be in use.
    pub fn truth(&self, file: usize, guard: Guard, within: DefinitionId) -> Truth {
        let definition = &self.project.files[file].module.definitions[within.0 as usize];
        let is_live =
            self.live[self.graph.node(file, within) as usize] && self.decisions[file][definition.guard] != Truth::No;
        self.decisions[file][guard].and(is_live.into())
    }

    /// The most that a place's reach can be, whatever its module's is.
    pub fn limit(&self, file: usize, site: &Site, deferred: bool) -> Reach {
        let source = &self.project.files[file];
        let decide = || source.module.guards.decide(&evaluator(source, self.target, self.scopes[1]));
        let is_opt_in = || {
            self.decisions[file][site.guard] == Truth::Maybe
                && self.by_default[file].get_or_init(decide)[site.guard] == Truth::No
        };
        let is_in_side_main =
            self.graph.has_side_main[file] && source.module.main.is_some_and(|it| it.contains(site.span));
        let is_on_request = is_in_side_main || self.is_on_request[self.graph.node(file, site.owner) as usize];
        if deferred || is_on_request || is_opt_in() { Reach::Optional } else { Reach::Required }
    }

    pub fn set_on_request(&mut self, definitions: &[Node]) {
        definitions.iter().for_each(|&node| self.is_on_request[node as usize] = true);
    }

    /// Whether an error at a place is caught there, or by each caller of its function.
    pub fn is_caught(&self, file: usize, site: &Site) -> bool {
        site.caught || self.callers.is_always_caught[self.graph.node(file, site.owner) as usize]
    }

    /// The imports that lead from an entry point to `file`.
    pub fn chain(&self, file: usize) -> Option<Arc<[String]>> {
        let before = |&(file, _): &(usize, Option<usize>)| self.routes[file]?.from;
        let steps = std::iter::successors(before(&(file, None)), before).take(MAX_CHAIN);
        let describe = |(file, import): (usize, Option<usize>)| {
            let File { shown, import_lines, .. } = &self.project.files[file];
            format!("{shown}:{}", import.map_or(1, |import| import_lines[import]))
        };
        let mut chain: Vec<String> = steps.map(describe).collect();
        chain.reverse();
        (!chain.is_empty()).then(|| chain.into())
    }

    fn find_live(&self) -> Vec<bool> {
        let mut live = vec![false; self.graph.edges.len()];
        let mut open: VecDeque<_> =
            self.graph.roots.iter().map(|&(file, _)| self.graph.node(file, DefinitionId::MODULE)).collect();
        while let Some(node) = open.pop_front() {
            if !std::mem::replace(&mut live[node as usize], true) {
                let decisions = &self.decisions[self.graph.file_of(node)];
                open.extend(
                    self.graph.edges[node as usize]
                        .iter()
                        .filter(|edge| decisions[edge.guard] != Truth::No)
                        .map(|edge| edge.to),
                );
            }
        }
        live
    }

    /// Settles modules from the most required down, each by its surest and then its shortest route.
    fn find_routes(&self) -> Vec<Option<Route>> {
        use std::cmp::Reverse;
        let mut routes = vec![None; self.project.files.len()];
        let mut open: BinaryHeap<_> = self
            .graph
            .roots
            .iter()
            .map(|&(file, reach)| (reach, Truth::Yes, Reverse(0), file, Reverse(None)))
            .collect();
        while let Some((reach, truth, Reverse(steps), file, Reverse(from))) = open.pop() {
            if routes[file].is_some() {
                continue;
            }
            routes[file] = Some(Route { reach, truth, from });
            for edge in self.graph.imports[file].iter().filter(|edge| routes[edge.file].is_none()) {
                let import = edge.import.map(|import| &self.project.files[file].module.imports[import]);
                let (passed, limit) = import.map_or((Truth::Yes, Reach::Required), |import| {
                    (
                        self.truth(file, import.site.guard, import.site.owner),
                        self.limit(file, &import.site, import.deferred),
                    )
                });
                if passed != Truth::No {
                    open.push((
                        reach.min(limit),
                        truth.and(passed),
                        Reverse(steps + 1),
                        edge.file,
                        Reverse(Some((file, edge.import))),
                    ));
                }
            }
        }
        routes
    }
}

/// A build script that knows nothing of ROCm is judged as if its test for CUDA's toolkit were mended already.
fn evaluator<'a>(file: &File, target: &'a Target, scope: SharedScope<'a>) -> Evaluator<'a> {
    let evaluator = Evaluator::new(&target.platform, scope);
    if file.topics.extension && !file.module.asks_for_rocm {
        evaluator.supposing(Property::CudaToolkit, Value::Present)
    } else {
        evaluator
    }
}
