//! Control flow: the steps that lead to each statement.

use ruff_python_ast::{self as ast, ExceptHandler, Expr, Stmt};
use ruff_text_size::{Ranged, TextRange};
use rustc_hash::FxHashMap;

use super::values::Purpose;
use super::{Fork, Reader, Role, can_be_decided};
use crate::guard::{Term, Value};
use crate::python::meaning::libraries::alias;
use crate::python::walker::variables::Changes;
use crate::python::walker::{MAX_TERM_SIZE, is_about_platform};
use crate::suite::{Naming, Step};

/// How many items of a list a loop in a helper is written out for.
const MAX_UNROLLED: usize = 16;
/// How many branches of one `if` are told apart.
const MAX_BRANCHES: usize = 64;

impl<'a> Reader<'a> {
    /// Returns the condition under which the block is left early.
    pub(super) fn block(&mut self, body: &'a [Stmt]) -> Term {
        let outer = self.steps.len();
        let mut exits = Vec::new();
        for (index, statement) in body.iter().enumerate() {
            if self.owner.role == Role::Helper && self.only_words_a_skip(statement, body.get(index + 1)) {
                continue;
            }
            let read = |reader: &mut Self| reader.statement(statement, &body[..index], &body[index + 1..]);
            let leaves = self.nested(statement, read).unwrap_or(Term::FALSE).within(MAX_TERM_SIZE);
            if leaves == Term::TRUE {
                self.steps.truncate(outer);
                return leaves;
            }
            // In a test, an exit is a loss of its own, which may shadow the later ones.
            let guards_next = self.owner.role == Role::Helper || self.avoids_a_stop(statement, body.get(index + 1));
            if guards_next && can_be_decided(&leaves) {
                let naming =
                    statement.as_if_stmt().map_or(Naming::Neither, |chain| Naming::of(self.code(&*chain.test)));
                self.steps.push(Step { term: !leaves.clone().surely(), start: statement.start().into(), naming });
            }
            exits.push(leaves);
        }
        self.steps.truncate(outer);
        Term::any(exits)
    }

    fn statement(&mut self, statement: &'a Stmt, before: &'a [Stmt], after: &'a [Stmt]) -> Term {
        self.use_tables(statement);
        match statement {
            Stmt::If(chain) => return self.if_chain(chain),
            Stmt::Try(attempt) => return self.attempt(attempt),
            Stmt::For(each) => self.repeat(each),
            Stmt::While(repeat) => drop(self.maybe(&repeat.body)),
            Stmt::Match(branch) => branch.cases.iter().for_each(|case| drop(self.maybe(&case.body))),
            Stmt::With(with) => {
                for item in &with.items {
                    self.inspect(&item.context_expr, Purpose::Plain);
                    self.excuse_errors(&item.context_expr);
                }
                return self.block(&with.body);
            }
            Stmt::Expr(call) => return self.expression_statement(&call.value),
            Stmt::Raise(raise) => return self.raise(raise),
            Stmt::Return(exit) => return self.leave(exit, before),
            Stmt::Continue(_) => return self.next_round(statement),
            Stmt::Break(_) if self.owner.role == Role::Test && self.checks_after(statement) => {
                return self.next_round(statement);
            }
            Stmt::Break(_) => return Term::TRUE,
            Stmt::Delete(delete) => delete.targets.iter().for_each(|target| self.delete(target)),
            Stmt::Assert(assertion) => self.assertion(assertion),
            Stmt::Assign(assign) => assign.targets.iter().for_each(|target| self.assign(target, &assign.value, after)),
            Stmt::AnnAssign(assign) => assign.value.iter().for_each(|value| self.assign(&assign.target, value, after)),
            Stmt::AugAssign(assign) => self.augment(assign),
            Stmt::Import(import) => self.walker.import(import),
            Stmt::ImportFrom(import) => self.walker.import_from(import),
            Stmt::Global(global) => {
                self.walker.frame().globals.extend(global.names.iter().map(ast::Identifier::as_str))
            }
            Stmt::FunctionDef(function) => self.function(function),
            Stmt::ClassDef(class) => self.class(class),
            _ => {}
        }
        Term::FALSE
    }

    /// Runs `read`, and then takes back its assignments and returns them.
    pub(super) fn undone<T>(&mut self, read: impl FnOnce(&mut Self) -> T) -> (T, Changes<'a>) {
        let mark = self.walker.frame().replaced.len();
        let result = read(self);
        (result, self.walker.take_back(mark))
    }

    /// Reads a block that data decides on.
    fn maybe(&mut self, body: &'a [Stmt]) -> Term {
        let Some(first) = body.first() else { return Term::FALSE };
        let step = Step::written(Term::UNKNOWN, first.start().into(), "");
        let (leaves, changes) = self.undone(|reader| reader.under(step, |reader| reader.block(body)));
        self.walker.join(vec![(Term::UNKNOWN, changes), (Term::TRUE, Changes::new())]);
        leaves
    }

    fn if_chain(&mut self, chain: &'a ast::StmtIf) -> Term {
        let later = chain.elif_else_clauses.iter().map(|clause| (clause.range, clause.test.as_ref(), &clause.body[..]));
        let clauses: Vec<(TextRange, Option<&'a Expr>, &'a [Stmt])> =
            std::iter::once((chain.range, Some(&*chain.test), &chain.body[..])).chain(later).collect();
        let mut untaken = Step::written(Term::TRUE, 0, "");
        let (mut branches, mut leaves) = (Vec::new(), Vec::new());
        for (index, &(range, test, body)) in clauses.iter().enumerate() {
            let is_main = test.is_some_and(|test| self.code(test).contains("__main__"));
            let own = test.filter(|_| !is_main).map_or(Step::written(Term::TRUE, 0, ""), |test| self.step(test));
            let term = Term::all([untaken.term.clone(), own.term.clone()]);
            let step = Step { term, start: range.start().into(), naming: own.naming.max(untaken.naming) };
            let is_fork = is_about_platform(&step.term);
            if is_fork {
                let others = clauses.iter().enumerate().take(MAX_BRANCHES).filter(|(other, _)| *other != index);
                self.forks.push(Fork { step: self.steps.len(), others: others.map(|(_, other)| other.2).collect() });
            }
            let (left, changes) = self.undone(|reader| {
                reader.under(step.clone(), |reader| {
                    if is_fork {
                        reader.branch(body);
                    }
                    if let Some(name) = test.and_then(|test| returned_if_present(test, body)) {
                        reader.walker.bind(name, Term::Value(Value::Present));
                    }
                    reader.block(body)
                })
            });
            // A runner that imports the file reads on, however the file ends when it is started by itself.
            let left = if is_main { Term::FALSE } else { left };
            self.forks.truncate(self.forks.len() - usize::from(is_fork));
            untaken.term = Term::all([untaken.term, !own.term.clone()]).within(MAX_TERM_SIZE);
            untaken.naming = step.naming;
            if left != Term::TRUE {
                branches.push((own.term, changes));
            }
            if left != Term::FALSE {
                leaves.push(Term::all([step.term, left]));
            }
        }
        if branches.is_empty() && untaken.term == Term::FALSE {
            return Term::TRUE;
        }
        branches.extend((untaken.term != Term::FALSE).then(|| (Term::TRUE, Changes::new())));
        if untaken.naming == Naming::Neither {
            self.agree_on_imports(&mut branches);
        }
        self.walker.join(branches);
        Term::any(leaves)
    }

    /// A name that each branch imports from somewhere else is the same thing, and best known by the project's own copy.
    fn agree_on_imports(&mut self, branches: &mut [(Term, Changes<'a>)]) {
        let mut chosen: FxHashMap<&str, Term> = FxHashMap::default();
        for (name, term) in branches.iter().flat_map(|branch| &branch.1).filter(|(name, term)| is_import(name, term)) {
            let known = chosen.entry(name).or_insert_with(|| term.clone());
            if !self.is_own(known) && self.is_own(term) {
                *known = term.clone();
            }
        }
        for (name, term) in
            branches.iter_mut().flat_map(|branch| &mut branch.1).filter(|(name, term)| is_import(name, term))
        {
            *term = chosen[*name].clone();
        }
    }

    fn is_own(&mut self, term: &Term) -> bool {
        alias(term).is_some_and(|name| self.walker.symbol(name).own)
    }

    fn repeat(&mut self, each: &'a ast::StmtFor) {
        self.inspect(&each.iter, Purpose::Parameter);
        // `for name in ("gfx90a", "gfx942"): if name in arch: return True`
        let is_search = self.owner.role == Role::Helper
            && matches!(&each.body[..], [Stmt::If(chain)] if matches!(&chain.body[..], [Stmt::Return(exit)] if exit.value.is_some()));
        if is_search
            && let Term::List(items) = self.walker.lower(&each.iter)
            && items.len() <= MAX_UNROLLED
        {
            for item in items.iter() {
                self.walker.bind_target(&each.target, item.clone());
                self.block(&each.body);
            }
            return;
        }
        self.walker.bind_target(&each.target, Term::UNKNOWN);
        self.walker.forget_assigned(&each.body);
        self.maybe(&each.body);
    }

    /// Asking the platform and importing are taken to succeed. Any other value that a handler replaces is unknown.
    fn attempt(&mut self, attempt: &'a ast::StmtTry) -> Term {
        let leaves = Term::any([self.block(&attempt.body), self.block(&attempt.orelse)]);
        for ExceptHandler::ExceptHandler(handler) in &attempt.handlers {
            for (name, fallback) in self.undone(|reader| reader.maybe(&handler.body)).1 {
                match self.walker.frame().variables.get(name).cloned() {
                    Some(known) if is_import(name, &known) && !self.is_own(&known) => {
                        let imported =
                            fallback.operands().iter().find(|term| is_import(name, term) && self.is_own(term));
                        imported.into_iter().for_each(|term| self.walker.bind(name, term.clone()));
                    }
                    Some(known) if is_about_platform(&known) || alias(&known).is_some() => {}
                    _ => self.walker.bind(name, Term::UNKNOWN),
                }
            }
        }
        self.block(&attempt.finalbody);
        if attempt.handlers.is_empty() { leaves } else { Term::all([leaves, Term::UNKNOWN]) }
    }
}

/// The variable in `if reason: return reason`, however the condition is spelled.
fn returned_if_present<'a>(test: &Expr, body: &'a [Stmt]) -> Option<&'a str> {
    let [Stmt::Return(exit)] = body else { return None };
    let returned = exit.value.as_deref()?.as_name_expr()?.id.as_str();
    let asked = match test {
        Expr::Compare(it) if *it.ops == [ast::CmpOp::IsNot] && it.comparators[0].is_none_literal_expr() => &it.left,
        _ => test,
    };
    let asked = asked.as_named_expr().map_or(asked, |named| &named.target);
    (asked.as_name_expr()?.id == returned).then_some(returned)
}

fn is_import(variable: &str, term: &Term) -> bool {
    alias(term).is_some_and(|name| name.strip_suffix(variable).is_some_and(|module| module.ends_with('.')))
}
