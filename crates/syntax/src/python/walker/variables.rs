//! Scopes and the terms that their variables hold.

use ruff_python_ast::statement_visitor::{StatementVisitor, walk_stmt};
use ruff_python_ast::{Expr, Stmt};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::{MAX_TERM_SIZE, Walker, is_about_platform};
use crate::guard::{Term, Value};
use crate::python::meaning::libraries;
use crate::python::{DefinitionId, Name};

/// What a branch assigned: each variable's last term.
pub type Changes<'a> = Vec<(&'a str, Term)>;

#[derive(Default)]
pub struct Frame<'a> {
    /// The qualified name of a module or class, whose variables others can see.
    pub name: Option<Name>,
    pub is_class: bool,
    pub variables: FxHashMap<&'a str, Term>,
    /// What each assignment replaced, so that a branch can be undone before its sibling is walked.
    pub replaced: Vec<(&'a str, Option<Term>)>,
    pub definitions: FxHashMap<&'a str, Vec<DefinitionId>>,
    /// Variables whose last definition has been read, and so still counts when they are overwritten.
    pub read: FxHashSet<&'a str>,
    /// Names declared `global`.
    pub globals: FxHashSet<&'a str>,
    /// The path condition and value of each `return`.
    pub returns: Vec<(Term, Term)>,
    /// The path condition of each `raise`.
    pub raises: Vec<Term>,
}

impl Frame<'_> {
    pub fn named(name: Name) -> Self {
        Self { name: Some(name), ..Self::default() }
    }

    pub fn emptied(self) -> Self {
        /// Clearing a table takes time by its capacity, so one huge function must not slow all that follow it.
        const MAX_KEPT_VARIABLES: usize = 256;
        let Self { mut variables, mut replaced, .. } = self;
        variables.clear();
        variables.shrink_to(MAX_KEPT_VARIABLES);
        replaced.clear();
        Self { variables, replaced, ..Self::default() }
    }
}

impl<'a> Walker<'a> {
    pub(super) fn frame(&mut self) -> &mut Frame<'a> {
        let last = self.frames.len() - 1;
        &mut self.frames[last]
    }

    /// The index of the innermost scope that binds `name`.
    pub(super) fn scope_of(&self, name: &str) -> Option<usize> {
        self.frames.iter().rposition(|frame| frame.variables.contains_key(name))
    }

    pub(super) fn bind(&mut self, name: &'a str, term: Term) {
        let term = match term.within(MAX_TERM_SIZE) {
            unknown if unknown.is_unknown() => libraries::flag(name).unwrap_or(unknown),
            term => term,
        };
        if self.frame().globals.contains(name) {
            // A global that caches what the platform is keeps that meaning. Any other may change at any time.
            let is_unset = matches!(self.frames[0].variables.get(name), None | Some(Term::Value(Value::None)));
            let is_cache = is_unset && is_about_platform(&term);
            self.frames[0].variables.insert(name, if is_cache { term.clone() } else { Term::UNKNOWN });
        }
        let frame = self.frame();
        let is_unknown = term.is_unknown();
        let replaced = frame.variables.insert(name, term);
        if !is_unknown || !replaced.as_ref().is_some_and(Term::is_unknown) {
            frame.replaced.push((name, replaced));
        }
    }

    /// Binds each name in an assignment's target.
    pub(super) fn bind_target(&mut self, target: &'a Expr, term: Term) {
        let items = match target {
            Expr::Name(name) => return self.bind(self.spelling(name), term),
            Expr::Starred(starred) => return self.bind_target(&starred.value, Term::UNKNOWN),
            Expr::Tuple(tuple) => &tuple.elts,
            Expr::List(list) => &list.elts,
            _ => return,
        };
        let in_order = items.iter().take_while(|item| !item.is_starred_expr()).count();
        for (index, item) in items.iter().enumerate() {
            let term = if index < in_order { libraries::item(term.clone(), index) } else { Term::UNKNOWN };
            self.nested(item, |walker| walker.bind_target(item, term));
        }
    }

    /// Runs `walk`, and then takes back its assignments and returns them.
    pub(super) fn undone<T>(&mut self, walk: impl FnOnce(&mut Self) -> T) -> (T, Changes<'a>) {
        let mark = self.frame().replaced.len();
        let result = walk(self);
        (result, self.take_back(mark))
    }

    /// Takes back all but the first `mark` assignments of this scope, and returns them.
    pub(super) fn take_back(&mut self, mark: usize) -> Changes<'a> {
        let Frame { variables, replaced, .. } = self.frame();
        if replaced.len() == mark {
            return Changes::new();
        }
        let mut changes = FxHashMap::with_capacity_and_hasher(replaced.len() - mark, FxBuildHasher);
        for (name, before) in replaced.drain(mark..).rev() {
            let after = match before {
                Some(before) => variables.insert(name, before),
                None => variables.remove(name),
            };
            changes.entry(name).or_insert(after.unwrap_or(Term::UNKNOWN));
        }
        changes.into_iter().collect()
    }

    /// Joins branches, of which the first whose condition holds is taken, and the last where none does.
    pub(super) fn join(&mut self, branches: Vec<(Term, Changes<'a>)>) {
        if branches.len() > MAX_TERM_SIZE {
            return branches.iter().flat_map(|branch| &branch.1).for_each(|(name, _)| self.bind(name, Term::UNKNOWN));
        }
        let numbered = branches.iter().enumerate();
        let mut changes: Vec<(&'a str, usize, &Term)> = numbered
            .flat_map(|(index, branch)| branch.1.iter().map(move |(name, term)| (*name, index, term)))
            .collect();
        if changes.first().map(|first| first.1) != changes.last().map(|last| last.1) {
            changes.sort_unstable_by_key(|&(name, index, _)| (name, index));
        }
        for outcomes in changes.chunk_by(|a, b| a.0 == b.0) {
            let name = outcomes[0].0;
            // A branch that leaves a variable unbound cannot go on to use it.
            let before = self.frame().variables.get(name);
            let after = |index| outcomes.iter().find(|outcome| outcome.1 == index).map(|outcome| outcome.2).or(before);
            let bound = branches.iter().enumerate().filter_map(|(index, branch)| Some((&branch.0, after(index)?)));
            let joined = bound.rev().fold(None, |otherwise, (condition, term)| match otherwise {
                Some(otherwise) => Some(condition.clone().choose(term.clone(), otherwise)),
                None => Some(term.clone()),
            });
            let says_nothing = |term: &Term| matches!(term, Term::Choose(parts) if parts[0].is_unknown() && parts[1..].iter().any(Term::is_unknown));
            self.bind(name, joined.filter(|term| !says_nothing(term)).unwrap_or(Term::UNKNOWN));
        }
    }

    /// Forgets what is known of the variables that a loop's body assigns, since it may have run any number of times.
    pub(super) fn forget_assigned(&mut self, body: &'a [Stmt]) {
        self.visit_body(body);
    }
}

/// Only [`Walker::forget_assigned`] walks statements this way.
impl<'a> StatementVisitor<'a> for Walker<'a> {
    fn visit_stmt(&mut self, statement: &'a Stmt) {
        let targets = match statement {
            Stmt::Assign(assign) => assign.targets.as_slice(),
            Stmt::AugAssign(assign) => std::slice::from_ref(&*assign.target),
            Stmt::AnnAssign(assign) => std::slice::from_ref(&*assign.target),
            Stmt::FunctionDef(_) | Stmt::ClassDef(_) => &[],
            _ => return self.nested(statement, |walker| walk_stmt(walker, statement)).unwrap_or(()),
        };
        for target in targets {
            let is_known = |name: &str| {
                self.frames.last().and_then(|frame| frame.variables.get(name)).is_some_and(|term| !term.is_unknown())
            };
            if target.as_name_expr().is_none_or(|name| is_known(&name.id)) {
                self.bind_target(target, Term::UNKNOWN);
            }
        }
    }
}
