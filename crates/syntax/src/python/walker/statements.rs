//! Control flow: which guard each statement runs under, and when a block is left early.

use ruff_python_ast::visitor::Visitor;
use ruff_python_ast::{self as ast, ExceptHandler, Expr, Pattern, Stmt};
use ruff_text_size::Ranged;

use super::variables::Changes;
use super::{MAX_TERM_SIZE, Place, Role, Walker, is_about_platform, is_guard};
use crate::guard::{Comparison, Guard, Term, Value};
use crate::python::meaning::libraries::{self, INSTALLED, NEVER};
use crate::python::{accelerators, span_of};

/// The condition under which a statement does not go on to the next.
type Leaves = Term;

const STAYS: Leaves = Term::FALSE;
const LEAVES: Leaves = Term::TRUE;

impl<'a> Walker<'a> {
    pub(super) fn block(&mut self, body: &'a [Stmt]) -> Leaves {
        let outer = self.place.guard;
        let mut exits = Vec::new();
        for statement in body {
            self.note_site(statement);
            self.place.in_main = self.module.main.is_some_and(|main| main.contains(span_of(statement.range())));
            if imports_another_accelerator(statement) {
                let rest = body.last().map_or(statement.range(), |last| statement.range().cover(last.range()));
                self.module.for_others.push(span_of(rest));
            }
            let leaves =
                self.nested(statement, |walker| walker.statement(statement)).unwrap_or(STAYS).within(MAX_TERM_SIZE);
            if leaves != STAYS {
                if leaves == LEAVES || is_about_platform(&leaves) {
                    self.place.guard = self.module.guards.after_exit(self.place.guard, leaves.clone());
                }
                exits.push(leaves);
            }
        }
        self.place.guard = outer;
        if exits.contains(&LEAVES) { LEAVES } else { Term::any(exits) }
    }

    fn statement(&mut self, statement: &'a Stmt) -> Leaves {
        match statement {
            Stmt::If(branch) => return self.if_chain(branch),
            Stmt::Match(branch) => return self.match_cases(branch),
            Stmt::Try(attempt) => return self.attempt(attempt),
            Stmt::With(with) => return self.with(with),
            Stmt::Expr(statement) => return self.expression_statement(&statement.value),
            Stmt::Assert(assertion) => return self.assertion(assertion),
            Stmt::Raise(raise) => {
                raise.exc.iter().for_each(|error| self.visit_inert(error));
                return self.refuse(raise);
            }
            Stmt::Return(exit) => {
                exit.value.iter().for_each(|value| self.visit_expr(value));
                exit.value.iter().for_each(|value| self.probe_return(value));
                let value = exit.value.as_ref().map_or(Term::Value(Value::None), |value| self.lower(value));
                let condition = self.path_condition();
                self.frame().returns.push((condition, value));
                return LEAVES;
            }
            Stmt::Break(_) | Stmt::Continue(_) => return LEAVES,
            Stmt::For(each) => {
                self.visit_expr(&each.iter);
                self.probe_binding(&each.target, &each.iter);
                let item = self.lower_each(&each.iter);
                self.repeat(&each.body, &each.orelse, |walker| {
                    walker.bind_target(&each.target, item);
                    Term::UNKNOWN
                });
            }
            Stmt::While(repeat) => self.repeat(&repeat.body, &repeat.orelse, |walker| walker.test(&repeat.test)),
            Stmt::Assign(assign) => self.assign(&assign.targets, &assign.value),
            Stmt::AnnAssign(assign) => {
                assign.value.iter().for_each(|value| self.assign(std::slice::from_ref(&assign.target), value))
            }
            Stmt::AugAssign(assign) => self.add_to(&assign.target, |walker| walker.visit_expr(&assign.value)),
            Stmt::Global(global) => {
                let names: Vec<&str> = global.names.iter().map(|name| self.spelling(name)).collect();
                self.frame().globals.extend(names);
            }
            Stmt::Import(import) => self.import(import),
            Stmt::ImportFrom(import) => self.import_from(import),
            Stmt::FunctionDef(function) => self.function(function),
            Stmt::ClassDef(class) => self.class(class),
            Stmt::Delete(_) | Stmt::IpyEscapeCommand(_) | Stmt::Nonlocal(_) | Stmt::Pass(_) | Stmt::TypeAlias(_) => {}
        }
        STAYS
    }

    /// Walks and lowers the condition of an `if` or `assert`.
    fn test(&mut self, test: &'a Expr) -> Term {
        self.visit_expr(test);
        let term = self.lower_condition(test);
        self.note_test(test, &term);
        self.module.has_main |= self.frames.len() == 1 && self.text[test.range()].contains("__main__");
        term
    }

    fn if_chain(&mut self, chain: &'a ast::StmtIf) -> Leaves {
        if self.frames.len() == 1 && is_main_test(&chain.test) {
            let ends = chain.body.first().zip(chain.body.last());
            self.module.main = ends.map(|(first, last)| span_of(first.range().cover(last.range())));
        }
        let first = (Some(&*chain.test), chain.body.as_slice());
        let others = chain.elif_else_clauses.iter().map(|clause| (clause.test.as_ref(), clause.body.as_slice()));
        self.alternatives(chain, std::iter::once(first).chain(others), |walker, test| {
            test.map_or(Term::TRUE, |test| walker.test(test))
        })
    }

    fn match_cases(&mut self, branch: &'a ast::StmtMatch) -> Leaves {
        self.visit_expr(&branch.subject);
        let subject = self.lower(&branch.subject);
        self.alternatives(branch, branch.cases.iter().map(|case| (case, case.body.as_slice())), |walker, case| {
            let matches = walker.matches(&subject, &case.pattern);
            Term::all([matches, case.guard.as_ref().map_or(Term::TRUE, |guard| walker.test(guard))])
        })
    }

    fn matches(&mut self, subject: &Term, pattern: &'a Pattern) -> Term {
        match pattern {
            Pattern::MatchAs(ast::PatternMatchAs { pattern: None, .. }) => Term::TRUE,
            Pattern::MatchValue(value) => {
                let value = self.lower(&value.value);
                Some(self.compare(subject, Comparison::Equal, &value))
                    .filter(is_about_platform)
                    .unwrap_or(Term::UNKNOWN)
            }
            Pattern::MatchOr(options) if options.patterns.iter().all(Pattern::is_match_value) => {
                Term::any(options.patterns.iter().map(|option| self.matches(subject, option)).collect::<Vec<_>>())
            }
            _ => Term::UNKNOWN,
        }
    }

    /// Bodies of which the first whose test holds runs.
    fn alternatives<T>(
        &mut self,
        statement: &impl Ranged,
        bodies: impl Iterator<Item = (T, &'a [Stmt])>,
        test: impl Fn(&mut Self, T) -> Term,
    ) -> Leaves {
        let (outer, path_length) = (self.place.guard, self.path.len());
        let mut branches: Vec<(Term, Leaves, Changes)> = Vec::new();
        for (subject, body) in bodies {
            let condition = test(self, subject);
            let (leaves, changes) = self.undone(|walker| walker.under(condition.clone(), |walker| walker.block(body)));
            let otherwise = !condition.clone();
            if is_guard(&otherwise) {
                self.place.guard = self.module.guards.within(self.place.guard, otherwise.clone());
            }
            self.path.push(otherwise);
            branches.push((condition, leaves, changes));
        }
        self.note_untaken(statement);
        self.place.guard = outer;
        self.path.truncate(path_length);
        if branches.last().is_none_or(|last| last.0 != Term::TRUE) {
            branches.push((Term::TRUE, STAYS, Changes::new()));
        }
        let fold = |otherwise: Leaves, branch: &(Term, Leaves, _)| {
            branch.0.clone().choose(branch.1.clone(), otherwise).within(MAX_TERM_SIZE)
        };
        let leaves = branches.iter().rev().fold(STAYS, fold);
        let staying = branches.into_iter().filter(|branch| branch.1 != LEAVES);
        self.join(staying.map(|(condition, _, changes)| (condition, changes)).collect());
        leaves
    }

    /// `head` gives the condition under which the body runs.
    fn repeat(&mut self, body: &'a [Stmt], otherwise: &'a [Stmt], head: impl FnOnce(&mut Self) -> Term) {
        self.forget_assigned(body);
        let runs = head(self);
        self.under(runs, |walker| walker.block(body));
        self.forget_assigned(body);
        self.under(Term::UNKNOWN, |walker| walker.block(otherwise));
    }

    fn attempt(&mut self, attempt: &'a ast::StmtTry) -> Leaves {
        let handlers = || attempt.handlers.iter().map(|ExceptHandler::ExceptHandler(handler)| handler);
        let survives =
            |handler: &&ast::ExceptHandlerExceptHandler| !handler.body.last().is_some_and(Stmt::is_raise_stmt);
        let catches_imports = handlers()
            .filter(survives)
            .any(|handler| handler.type_.as_ref().is_none_or(|kind| self.catches_imports(kind)));
        let (outer, imports) = (self.place, self.module.imports.len());
        let caught = outer.caught || handlers().any(|handler| survives(&handler));
        self.place = Place { caught, import_deferred: outer.import_deferred || catches_imports, ..outer };
        let raises = self.frame().raises.len();
        let (mut leaves, changes) = self.undone(|walker| {
            let leaves = walker.block(&attempt.body);
            walker.place = Place { import_deferred: walker.place.import_deferred, ..outer };
            Term::any([leaves, walker.block(&attempt.orelse)])
        });
        if self.frame().raises.len() > raises && !attempt.handlers.is_empty() {
            self.frame().raises.truncate(raises);
            leaves = Term::all([leaves, Term::UNKNOWN]);
        }

        // Asking the platform is taken to succeed, and so is importing what every project here has.
        let is_certain =
            |module: &str| matches!(super::root_of(module), "torch" | "triton" | "os" | "sys" | "packaging");
        let succeeds = if self.module.imports[imports..].iter().any(|import| !is_certain(&import.module)) {
            Term::Name(INSTALLED.into())
        } else if changes.iter().any(|(_, term)| is_about_platform(term) || libraries::alias(term).is_some()) {
            Term::TRUE
        } else {
            Term::UNKNOWN
        };
        let only_imports =
            attempt.body.iter().all(|statement| statement.is_import_stmt() || statement.is_import_from_stmt());
        // What stands in for a part of PyTorch or Triton is for older releases than ROCm's.
        let fails = if only_imports && succeeds == Term::TRUE { Term::Name(NEVER.into()) } else { Term::UNKNOWN };
        let mut branches = vec![(succeeds, changes)];
        self.place = Place { import_deferred: outer.import_deferred || self.module.imports.len() > imports, ..outer };
        for handler in handlers() {
            let (handler_leaves, changes) = self.undone(|walker| {
                handler.name.iter().for_each(|name| walker.bind(walker.spelling(name), Term::UNKNOWN));
                walker.under(fails.clone(), |walker| walker.block(&handler.body))
            });
            if handler_leaves != LEAVES {
                branches.push((Term::UNKNOWN, changes));
                leaves = if leaves == LEAVES { Term::UNKNOWN } else { leaves };
            }
        }
        self.place = outer;
        self.join(branches);
        Term::any([leaves, self.block(&attempt.finalbody)])
    }

    fn catches_imports(&self, kind: &Expr) -> bool {
        let written = &self.text[kind.range()];
        ["ImportError", "ModuleNotFoundError", "Exception"].iter().any(|error| written.contains(error))
    }

    fn with(&mut self, with: &'a ast::StmtWith) -> Leaves {
        let outer = self.place;
        for item in &with.items {
            self.visit_expr(&item.context_expr);
            item.optional_vars.iter().for_each(|target| self.bind_target(target, Term::UNKNOWN));
            let manager = item.context_expr.as_call_expr().map_or("", |call| &self.text[call.func.range()]);
            if ["suppress", "raises", "assertRaises", "assertRaisesRegex"].contains(&crate::python::last_part(manager))
            {
                self.place = Place { caught: true, import_deferred: true, ..outer };
            }
        }
        let leaves = self.block(&with.body);
        let caught_here = self.place.caught && !outer.caught;
        self.place = outer;
        if caught_here { STAYS } else { leaves }
    }

    fn assertion(&mut self, assertion: &'a ast::StmtAssert) -> Leaves {
        let fails = !self.test(&assertion.test);
        self.under(fails.clone(), |walker| {
            assertion.msg.iter().for_each(|message| walker.visit_inert(message));
            if is_about_platform(&fails) {
                walker.refuse(&*assertion.test);
            }
        });
        // An assertion on data is meant to hold.
        if is_about_platform(&fails) || fails == LEAVES { fails } else { STAYS }
    }

    /// Notes that the program stops here with an error.
    pub(super) fn refuse(&mut self, node: &impl Ranged) -> Leaves {
        let condition = self.path_condition();
        if self.place.guard != Guard::ALWAYS && is_about_platform(&condition) {
            let site = self.site(node);
            self.module.refusals.push(site);
        }
        self.frame().raises.push(condition);
        LEAVES
    }

    pub(super) fn visit_inert(&mut self, expression: &'a Expr) {
        self.in_role(Role { inert: true, ..self.role }, |walker| walker.visit_expr(expression));
    }
}

fn imports_another_accelerator(statement: &Stmt) -> bool {
    match statement {
        Stmt::Import(import) => import.names.iter().any(|alias| accelerators::is_runtime(&alias.name)),
        Stmt::ImportFrom(import) => import.level == 0 && import.module.as_deref().is_some_and(accelerators::is_runtime),
        _ => false,
    }
}

/// `__name__ == "__main__"`, either way round.
fn is_main_test(test: &Expr) -> bool {
    let Expr::Compare(ast::ExprCompare { left, ops, comparators, .. }) = test else { return false };
    let is_main = |side: &Expr| side.as_string_literal_expr().is_some_and(|text| text.value.to_str() == "__main__");
    ops[..] == [ast::CmpOp::Eq] && (is_main(left) || comparators.iter().any(is_main))
}
