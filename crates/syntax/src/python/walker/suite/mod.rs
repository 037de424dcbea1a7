//! A second reading of a syntax tree, for what tests may lose. It shares the [`Walker`]'s variables, imports and
//! lowering, and keeps every condition on the way to a place, those on mere data too.

mod actions;
mod flow;
mod functions;
mod lowering;
mod marks;
mod operators;
mod parameters;
mod tables;
mod tolerances;
mod values;

use rocready_core::Span;
use ruff_python_ast::{Expr, Stmt};
use ruff_text_size::Ranged;
use rustc_hash::FxHashMap;

use super::{Walker, any_part, is_about_platform};
use crate::guard::Term;
use crate::python::nesting::MAX_DEPTH;
use crate::python::{Suite, last_part, span_of};
use crate::suite::{Covers, Kind, Loss, Naming, Step};
use functions::{Effects, Waiting};

/// How many of the innermost conditions around a place count.
const MAX_STEPS: usize = 48;

pub struct Reader<'a> {
    walker: Walker<'a>,
    is_test_code: bool,
    /// Whether the file's path says that all of it is for ROCm.
    is_for_rocm: bool,
    suite: Suite,
    owner: Owner,
    /// The conditions since the start of the owner.
    steps: Vec<Step>,
    /// The branches around this place that depend on the platform.
    forks: Vec<Fork<'a>>,
    effects: Effects,
    waiting: Vec<Waiting<'a>>,
    /// The list or table that each variable was last given outside any fork.
    literals: FxHashMap<&'a str, &'a Expr>,
    depth: usize,
}

/// The module, class or outermost function being read.
#[derive(Clone)]
struct Owner {
    role: Role,
    covers: Covers,
    /// Where it is defined at all.
    context: Term,
    end: u32,
    /// Whether this place is in a function inside it.
    is_nested: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    Body,
    Test,
    Helper,
}

struct Fork<'a> {
    /// An index into the steps.
    step: usize,
    /// The bodies of the other branches.
    others: Vec<&'a [Stmt]>,
}

impl<'a> Reader<'a> {
    pub fn new(mut walker: Walker<'a>, is_test_code: bool, is_for_rocm: bool) -> Self {
        walker.suite_parameters = Some(0);
        let end = walker.text.len() as u32;
        Self {
            walker,
            is_test_code,
            is_for_rocm,
            suite: Suite::default(),
            owner: Owner { role: Role::Body, covers: Covers::File, context: Term::TRUE, end, is_nested: false },
            steps: Vec::new(),
            forks: Vec::new(),
            effects: Effects::default(),
            waiting: Vec::new(),
            literals: FxHashMap::default(),
            depth: 0,
        }
    }

    /// The facts, and where the module nests too deeply to walk, if it does.
    pub fn module(mut self, body: &'a [Stmt]) -> (Suite, Option<Span>) {
        self.block(body);
        self.waiting_functions();
        self.walker.export_bindings();
        let module = self.walker.module;
        self.suite.exports.stars = module.stars().collect();
        self.suite.exports.bindings.extend(module.bindings);
        self.suite.exports.bindings.sort_by(|a, b| a.0.cmp(&b.0));
        (self.suite, self.walker.too_deep)
    }

    fn nested<T>(&mut self, node: &impl Ranged, read: impl FnOnce(&mut Self) -> T) -> Option<T> {
        if self.depth >= MAX_DEPTH {
            self.walker.too_deep.get_or_insert(span_of(node.range()));
            return None;
        }
        self.depth += 1;
        let result = read(self);
        self.depth -= 1;
        Some(result)
    }

    fn code(&self, node: &impl Ranged) -> &'a str {
        &self.walker.text[node.range()]
    }

    /// The last part of the name that is called or mentioned.
    fn head(&self, expression: &Expr) -> &'a str {
        match expression.as_call_expr().map_or(expression, |call| &call.func) {
            Expr::Attribute(attribute) => self.code(&attribute.attr),
            Expr::Name(name) => last_part(self.code(name)),
            _ => "",
        }
    }

    fn step(&mut self, test: &'a Expr) -> Step {
        Step::written(self.walker.lower_condition(test), test.start().into(), self.code(test))
    }

    fn under<T>(&mut self, step: Step, read: impl FnOnce(&mut Self) -> T) -> T {
        self.steps.push(step);
        let result = read(self);
        self.steps.pop();
        result
    }

    fn recent_steps(&self) -> &[Step] {
        &self.steps[self.steps.len().saturating_sub(MAX_STEPS)..]
    }

    /// The innermost branch that names a vendor, or else the innermost that may depend on one.
    fn fork(&self) -> Option<&Fork<'a>> {
        self.forks.iter().rfind(|fork| self.steps[fork.step].naming != Naming::Neither).or(self.forks.last())
    }

    fn path(&self) -> Term {
        Term::all(self.recent_steps().iter().map(|step| step.term.clone()))
    }

    /// A loss that happens wherever this place is reached.
    fn loss_here(&self, kind: Kind, action: &impl Ranged) -> Loss {
        let loss = Loss::new(kind, self.recent_steps().to_vec(), span_of(action.range()), self.owner.covers.clone());
        Loss { context: self.owner.context.clone(), is_partial: loss.is_partial || self.owner.is_nested, ..loss }
    }

    /// A loss that happens where `step` does not hold, so that `action` is passed over.
    fn loss_unless(&self, kind: Kind, step: &Step, action: &impl Ranged) -> Loss {
        let others = self.recent_steps().iter().filter(|other| *other != step).map(|other| other.term.clone());
        let context = Term::all(others.chain([self.owner.context.clone()]));
        Loss { steps: vec![step.negated()], context, ..self.loss_here(kind, action) }
    }

    /// Keeps a loss that may differ between platforms, or that surely stops a test on all of them.
    fn record(&mut self, loss: Loss) {
        let is_certain =
            matches!(loss.kind, Kind::Skip | Kind::Xfail) && loss.steps.iter().all(|step| step.term == Term::TRUE);
        if self.is_test_code && (is_certain || loss.steps.iter().any(|step| is_about_platform(&step.term))) {
            self.suite.losses.push(loss);
        }
    }

    /// The tests that depend on what is stored in `variable` here.
    fn users_of(&self, variable: &str) -> Covers {
        if self.owner.role == Role::Body { Covers::Users(variable.into()) } else { self.owner.covers.clone() }
    }
}

/// Whether a term depends on the platform, or on what its function is passed.
fn can_be_decided(term: &Term) -> bool {
    is_about_platform(term) || any_part(term, &|part| matches!(part, Term::Parameter(_)))
}

/// The variable or attribute that a target such as `self.skips["cuda"]["add"]` stores into.
fn root_name(mut target: &Expr) -> &str {
    loop {
        match target {
            Expr::Subscript(entry) => target = &entry.value,
            Expr::Attribute(attribute) => return &attribute.attr,
            Expr::Name(name) => return &name.id,
            _ => return "",
        }
    }
}

/// Whether a statement of `body`, at any depth of blocks, is one that `holds`.
fn any_statement<'a>(body: &'a [Stmt], holds: &mut impl FnMut(&'a Stmt) -> bool) -> bool {
    let mut bodies = vec![body];
    while let Some(body) = bodies.pop() {
        for statement in body {
            if holds(statement) {
                return true;
            }
            match statement {
                Stmt::If(chain) => {
                    bodies.push(&chain.body);
                    bodies.extend(chain.elif_else_clauses.iter().map(|clause| &clause.body[..]));
                }
                Stmt::For(each) => bodies.push(&each.body),
                Stmt::While(repeat) => bodies.push(&repeat.body),
                Stmt::With(with) => bodies.push(&with.body),
                Stmt::Try(attempt) => bodies.push(&attempt.body),
                _ => {}
            }
        }
    }
    false
}
