//! Assignments and control flow.

use ruff_python_ast::statement_visitor::{StatementVisitor, walk_stmt};
use ruff_python_ast::{self as ast, ExceptHandler, Expr, Stmt};
use ruff_text_size::Ranged;

use super::lowering::{Changes, Lowering};
use super::{Kind, NodeId, Slot, Step, precision};
use crate::python::{Site, span_of};

impl<'a> Lowering<'a> {
    pub(super) fn block(&mut self, body: &'a [Stmt]) {
        let outer = self.site;
        for statement in body {
            self.site = self.site_of(statement);
            self.statement(statement);
        }
        self.site = outer;
    }

    fn statement(&mut self, statement: &'a Stmt) {
        match statement {
            Stmt::Assign(assign) => self.assignment(&assign.targets, &assign.value),
            Stmt::AnnAssign(ast::StmtAnnAssign { target, value: Some(value), .. }) => {
                self.assignment(std::slice::from_ref(target), value)
            }
            Stmt::AugAssign(assign) => {
                let result = self.arithmetic(statement, [&assign.target, &assign.value], assign.op);
                let result = if precision::is_choice(&assign.value) { result } else { self.decided(result) };
                self.assign(&assign.target, result);
            }
            Stmt::Expr(statement) => self.expression_statement(&statement.value),
            Stmt::Return(exit) => {
                let value = exit.value.as_ref().map(|value| self.chosen(value));
                value.zip(self.scope().result).into_iter().for_each(|(from, to)| self.link(from, Step::Copy, to));
                self.exits += 1;
            }
            Stmt::Break(_) | Stmt::Continue(_) => self.exits += 1,
            Stmt::If(chain) => self.if_chain(chain),
            Stmt::Match(branch) => {
                let cases = branch.cases.iter().enumerate();
                let cases = cases.map(|(index, case)| ((index == 0).then_some(&*branch.subject), case.body.as_slice()));
                self.alternatives(cases, Some(self.site), true);
            }
            Stmt::For(each) => {
                let items = self.value(&each.iter);
                let item = self.after(items, Step::Take(Slot::SomeItem));
                self.repeat(&each.body, |lowering| {
                    lowering.assign(&each.target, item);
                    lowering.block(&each.body);
                });
                self.optional(&each.orelse);
            }
            Stmt::While(repeat) => {
                self.repeat(&repeat.body, |lowering| {
                    let body = std::iter::once((Some(&*repeat.test), repeat.body.as_slice()));
                    lowering.alternatives(body, Some(lowering.site), true);
                });
                self.optional(&repeat.orelse);
            }
            Stmt::With(with) => {
                for item in &with.items {
                    let manager = self.value(&item.context_expr);
                    item.optional_vars.iter().for_each(|target| self.assign(target, manager));
                }
                self.block(&with.body);
            }
            Stmt::Try(attempt) => {
                self.optional(&attempt.body);
                attempt.handlers.iter().for_each(|ExceptHandler::ExceptHandler(handler)| self.optional(&handler.body));
                self.optional(&attempt.orelse);
                self.block(&attempt.finalbody);
            }
            Stmt::Assert(assertion) => {
                let (test, refusal) = (self.value(&assertion.test), self.node(Kind::Refusal));
                self.link(test, Step::Decide, refusal);
                self.decided(refusal);
            }
            Stmt::Raise(_) => self.effect(Kind::Refusal),
            Stmt::Import(_) => self.effect(Kind::Load),
            Stmt::ImportFrom(import) => self.import_from(import),
            Stmt::FunctionDef(function) => self.function(function),
            Stmt::ClassDef(class) => self.class(class),
            Stmt::Global(ast::StmtGlobal { names, .. }) | Stmt::Nonlocal(ast::StmtNonlocal { names, .. })
                if self.scopes.len() > 1 =>
            {
                self.scope().outer.extend(names.iter().map(ast::Identifier::as_str));
            }
            _ => {}
        }
    }

    pub(super) fn effect(&mut self, kind: Kind) {
        if self.control.is_some() {
            let node = self.node(kind);
            self.decided(node);
        }
    }

    /// A value that the conditions around it have a say in, unless all that they pick is a precision.
    pub(super) fn chosen(&mut self, expression: &'a Expr) -> NodeId {
        let value = self.value(expression);
        let chosen = self.after(value, Step::Copy);
        // The result of a call has its own edge from the conditions.
        if precision::is_choice(expression) || matches!(self.flow.node(value).kind, Kind::Result { .. }) {
            chosen
        } else {
            self.decided(chosen)
        }
    }

    fn assignment(&mut self, targets: &'a [Expr], value: &'a Expr) {
        let value = self.chosen(value);
        targets.iter().for_each(|target| self.assign(target, value));
    }

    pub(super) fn assign(&mut self, target: &'a Expr, value: NodeId) {
        match target {
            Expr::Name(name) => self.bind(&name.id, value),
            Expr::Attribute(attribute) => {
                let stored = self.attribute_mention(&attribute.value, &attribute.attr, self.noted_name(target));
                let store = self.node(Kind::Store(stored));
                self.link(value, Step::Copy, store);
            }
            Expr::Subscript(entry) => {
                let put = self.after(value, Step::Put(super::expressions::slot(&entry.slice).unwrap_or(Slot::Any)));
                self.add_to(&entry.value, put);
            }
            Expr::Tuple(ast::ExprTuple { elts, .. }) | Expr::List(ast::ExprList { elts, .. }) => {
                let in_order = elts.iter().take_while(|item| !item.is_starred_expr()).count();
                for (index, item) in elts.iter().enumerate() {
                    let slot = if index < in_order { Slot::Index(index) } else { Slot::SomeItem };
                    let part = self.after(value, Step::Take(slot));
                    self.assign(item, part);
                }
            }
            Expr::Starred(rest) => {
                let items = self.after(value, Step::Put(Slot::SomeItem));
                self.assign(&rest.value, items);
            }
            _ => {}
        }
    }

    /// Adds `contents` to the object that `container` stands for, in place.
    pub(super) fn add_to(&mut self, container: &'a Expr, contents: NodeId) {
        if container.is_attribute_expr() || container.is_subscript_expr() {
            return self.assign(container, contents);
        }
        let object =
            container.as_name_expr().and_then(|name| self.scopes[self.scope_of(&name.id)?].variables.get(&*name.id));
        let object = object.copied();
        object.into_iter().for_each(|object| self.link(contents, Step::Copy, object));
        if object.is_none_or(|object| matches!(self.flow.node(object).kind, Kind::Parameter { .. })) {
            let escape = self.node(Kind::Escape);
            self.link(contents, Step::Copy, escape);
        }
    }

    fn if_chain(&mut self, chain: &'a ast::StmtIf) {
        let others = chain.elif_else_clauses.iter().map(|clause| (clause.test.as_ref(), clause.body.as_slice()));
        let bodies = std::iter::once((Some(&*chain.test), chain.body.as_slice())).chain(others);
        let has_else = chain.elif_else_clauses.last().is_some_and(|last| last.test.is_none());
        let untaken = self.notes.untaken.get(&span_of(chain.range())).copied().unwrap_or(self.site);
        let written = |body: &[Stmt]| {
            body.first().zip(body.last()).map_or("", |(first, last)| &self.text[first.range().cover(last.range())])
        };
        let picks_precision = has_else
            && chain
                .elif_else_clauses
                .iter()
                .all(|other| precision::alone_differs(written(&chain.body), written(&other.body)));
        self.alternatives(bodies, (!has_else).then_some(untaken), !picks_precision);
    }

    /// Bodies of which the first whose test holds runs. `untaken` is where control goes if none does.
    fn alternatives(
        &mut self,
        bodies: impl Iterator<Item = (Option<&'a Expr>, &'a [Stmt])>,
        untaken: Option<Site>,
        tests_matter: bool,
    ) {
        let (outer, exits) = (self.control, self.exits);
        let mut branches = Vec::from_iter(untaken.map(|site| (site, Changes::default())));
        let mut ends = Vec::new();
        for (test, body) in bodies {
            if let Some(test) = test.map(|test| self.value(test)).filter(|_| tests_matter) {
                let branch = self.after(test, Step::Decide);
                self.control = Some(self.decided(branch));
            }
            let control = self.control;
            let changes = self.undone(|lowering| lowering.block(body));
            ends.extend(std::mem::replace(&mut self.control, control));
            if !matches!(body.last(), Some(Stmt::Return(_) | Stmt::Raise(_))) {
                branches.push((body.first().map_or(self.site, |first| self.site_of(first)), changes));
            }
        }
        self.join(&branches);
        self.control = outer;
        // After an early exit, the tests also decide whether the rest runs.
        if self.exits > exits {
            let rest = self.node(Kind::Plain);
            ends.into_iter().for_each(|end| self.link(end, Step::Decide, rest));
            self.control = Some(rest);
        }
    }

    /// A block that may stop part of the way, or not run at all.
    fn optional(&mut self, body: &'a [Stmt]) {
        let changes = self.undone(|lowering| lowering.block(body));
        self.join(&[(self.site, changes), (self.site, Changes::default())]);
    }

    /// Each variable that `body` assigns gets a node at the head of the loop, which the end of the body leads back to.
    fn repeat(&mut self, body: &'a [Stmt], lower: impl FnOnce(&mut Self)) {
        let mut assigned = Assigned::default();
        assigned.visit_body(body);
        let mut heads = Changes::default();
        for name in assigned.0 {
            if let Some(&before) = self.scope().variables.get(name).filter(|_| !heads.contains_key(name)) {
                let head = self.after(before, Step::Copy);
                heads.insert(name, head);
                self.bind(name, head);
            }
        }
        for (name, last) in self.undone(lower) {
            match heads.get(name) {
                Some(&head) => self.link(last, Step::Copy, head),
                None => self.bind(name, last),
            }
        }
    }
}

/// The variables that some statements assign.
#[derive(Default)]
struct Assigned<'a>(Vec<&'a str>);

impl<'a> StatementVisitor<'a> for Assigned<'a> {
    fn visit_stmt(&mut self, statement: &'a Stmt) {
        let targets = match statement {
            Stmt::Assign(assign) => assign.targets.as_slice(),
            Stmt::AugAssign(ast::StmtAugAssign { target, .. }) | Stmt::AnnAssign(ast::StmtAnnAssign { target, .. }) => {
                std::slice::from_ref(&**target)
            }
            _ => return walk_stmt(self, statement),
        };
        let parts = |target: &'a Expr| target.as_tuple_expr().map_or(std::slice::from_ref(target), |tuple| &tuple.elts);
        self.0.extend(targets.iter().flat_map(parts).filter_map(|part| Some(part.as_name_expr()?.id.as_str())));
    }
}
