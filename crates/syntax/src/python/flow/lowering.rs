//! The state of the pass that builds a file's graph, and its scopes of variables.

use rocready_core::Span;
use ruff_python_ast::{Stmt, StmtFunctionDef};
use ruff_text_size::Ranged;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Edge, Flow, Kind, Node, NodeId, Step};
use crate::guard::Term;
use crate::python::{Name, Site, Surroundings, last_part, span_of};

/// What the walker knows of guards and names, by the span of the syntax that it belongs to.
#[derive(Default)]
pub struct Notes {
    /// Where each statement, name and literal stands.
    pub sites: FxHashMap<Span, Site>,
    /// Where control goes when no test of an `if` statement holds.
    pub untaken: FxHashMap<Span, Site>,
    /// The qualified name of a name or a chain of attributes, and whether it is the project's own.
    pub names: FxHashMap<Span, (Name, bool)>,
    /// Each `and`, `or` and sum that is about the platform.
    pub terms: FxHashMap<Span, Term>,
}

pub struct Lowering<'a> {
    pub text: &'a str,
    pub surroundings: &'a dyn Surroundings,
    pub notes: &'a Notes,
    pub flow: Flow,
    /// From the module inward.
    pub scopes: Vec<Scope<'a>>,
    /// Where the current statement stands.
    pub site: Site,
    /// The node that the conditions around the current statement flow into.
    pub control: Option<NodeId>,
    /// How many `return`, `break` and `continue` statements have been seen.
    pub exits: usize,
    /// The functions whose bodies wait until the scope around them is complete, each with its index.
    pub waiting: Vec<(&'a StmtFunctionDef, usize)>,
}

#[derive(Default)]
pub struct Scope<'a> {
    pub name: Name,
    pub is_class: bool,
    pub variables: FxHashMap<&'a str, NodeId>,
    /// What each assignment replaced, so that a branch can be undone before its sibling is lowered.
    pub replaced: Vec<(&'a str, Option<NodeId>)>,
    pub read: FxHashSet<&'a str>,
    /// The qualified names of the functions and classes that are defined here.
    pub defined: FxHashMap<&'a str, Name>,
    /// The names that are declared `global` or `nonlocal`.
    pub outer: FxHashSet<&'a str>,
    /// A method's first parameter, and its class.
    pub receiver: Option<(&'a str, Name)>,
    /// Where `return` leads.
    pub result: Option<NodeId>,
}

/// The last value of each variable that a branch assigned.
pub type Changes<'a> = FxHashMap<&'a str, NodeId>;

pub fn lower(text: &str, body: &[Stmt], notes: &Notes, surroundings: &dyn Surroundings) -> Flow {
    let mut lowering = Lowering {
        text,
        surroundings,
        notes,
        flow: Flow::default(),
        scopes: vec![Scope { name: surroundings.module_name().into(), ..Scope::default() }],
        site: Site::default(),
        control: None,
        exits: 0,
        waiting: Vec::new(),
    };
    lowering.module(body);
    let mut flow = lowering.flow;
    flow.edges.sort_by_key(|edge| edge.from);
    flow.by_end = (0..flow.edges.len() as u32).collect();
    flow.by_end.sort_by_key(|&index| flow.edges[index as usize].to);
    flow
}

impl<'a> Lowering<'a> {
    pub fn site_of(&self, syntax: &impl Ranged) -> Site {
        self.notes.sites.get(&span_of(syntax.range())).copied().unwrap_or(self.site)
    }

    pub fn node(&mut self, kind: Kind) -> NodeId {
        self.node_at(self.site, kind)
    }

    pub fn node_at(&mut self, site: Site, kind: Kind) -> NodeId {
        let id = self.flow.nodes.len() as NodeId;
        let word = match &kind {
            Kind::Read { of, .. } | Kind::Store(of) => Some(of.word.clone()),
            Kind::Global { name, .. } => Some(last_part(name).into()),
            _ => None,
        };
        word.into_iter().for_each(|word| self.flow.by_word.entry(word).or_default().push(id));
        self.flow.nodes.push(Node { site, kind });
        id
    }

    pub fn link(&mut self, from: NodeId, step: Step, to: NodeId) {
        self.flow.edges.push(Edge { from, to, step });
    }

    /// A new node that holds what `step` makes of `from`.
    pub fn after(&mut self, from: NodeId, step: Step) -> NodeId {
        let to = self.node(Kind::Plain);
        self.link(from, step, to);
        to
    }

    /// Makes `node` depend on the conditions around the current statement.
    pub fn decided(&mut self, node: NodeId) -> NodeId {
        self.control.into_iter().for_each(|control| self.link(control, Step::Decide, node));
        node
    }

    pub fn scope(&mut self) -> &mut Scope<'a> {
        let last = self.scopes.len() - 1;
        &mut self.scopes[last]
    }

    /// The index of the innermost scope that knows `name`.
    pub fn scope_of(&self, name: &str) -> Option<usize> {
        self.scopes.iter().rposition(|scope| scope.variables.contains_key(name) || scope.defined.contains_key(name))
    }

    pub fn read_variable(&mut self, name: &'a str) -> Option<NodeId> {
        let scope = self.scope_of(name)?;
        if scope == 0 {
            self.scopes[0].read.insert(name);
        }
        self.scopes[scope].variables.get(name).copied()
    }

    pub fn bind(&mut self, name: &'a str, value: NodeId) {
        if self.scope().outer.contains(name) {
            let around = &self.scopes[..self.scopes.len() - 1];
            let outer = around.iter().rev().find_map(|scope| scope.variables.get(name)).copied();
            let outer = outer.unwrap_or_else(|| self.node(Kind::Escape));
            return self.link(value, Step::Copy, outer);
        }
        let scope = self.scope();
        scope.replaced.push((name, scope.variables.insert(name, value)));
    }

    /// Runs `lower`, and then takes back its assignments and returns them.
    pub fn undone(&mut self, lower: impl FnOnce(&mut Self)) -> Changes<'a> {
        let mark = self.scope().replaced.len();
        lower(self);
        let Scope { variables, replaced, .. } = self.scope();
        let mut changes = Changes::default();
        for (name, before) in replaced.drain(mark..).rev() {
            let after = match before {
                Some(before) => variables.insert(name, before),
                None => variables.remove(name),
            };
            after.into_iter().for_each(|after| _ = changes.entry(name).or_insert(after));
        }
        changes
    }

    /// Joins branches, each given with where it starts. A value that a branch leaves alone passes through a node at
    /// that site, so that it is dropped on a platform that surely overwrites it.
    pub fn join(&mut self, branches: &[(Site, Changes<'a>)]) {
        /// A longer chain of branches is taken to leave every variable alone in one of them, which keeps this linear.
        const MAX_TOLD_APART: usize = 16;
        let mut joined = Changes::default();
        for (&name, &value) in branches.iter().flat_map(|(_, changes)| changes) {
            let node = joined.get(name).copied().unwrap_or_else(|| self.node(Kind::Plain));
            joined.insert(name, node);
            self.link(value, Step::Copy, node);
        }
        for (name, node) in joined {
            match self.scope().variables.get(name).copied() {
                Some(before) if branches.len() > MAX_TOLD_APART => self.link(before, Step::Copy, node),
                Some(before) => {
                    for (site, _) in branches.iter().filter(|(_, changes)| !changes.contains_key(name)) {
                        let passed = self.node_at(*site, Kind::Plain);
                        self.link(before, Step::Copy, passed);
                        self.link(passed, Step::Copy, node);
                    }
                }
                None => {}
            }
            self.bind(name, node);
        }
    }
}
