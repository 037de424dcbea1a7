//! Statements that stop a test, and branches that hold a part of one.

use ruff_python_ast::{self as ast, BoolOp, Expr, Stmt};
use ruff_text_size::Ranged;

use super::values::Purpose;
use super::{Reader, Role, any_statement};
use crate::guard::{Term, Value};
use crate::python::walker::{MAX_TERM_SIZE, is_about_platform};
use crate::python::{last_part, span_of};
use crate::suite::{Covers, Kind, Loss, Naming, SpecialCase, Step, has_word};

const CHECK_WORDS: &str = "assert check gradcheck gradgradcheck verify compare expect test raises";
const STARTERS: [&str; 4] = ["run_tests", "main", "instantiate_device_type_tests", "copy_tests"];

impl<'a> Reader<'a> {
    /// Returns the condition under which the statement does not come back.
    pub(super) fn expression_statement(&mut self, expression: &'a Expr) -> Term {
        if let Expr::BoolOp(chain) = expression {
            self.short_circuit(chain);
        }
        let Expr::Call(call) = expression else { return Term::FALSE };
        if let Some(kind) = self.stop_of(expression) {
            return self.stop(kind, expression);
        }
        match (self.head(expression), call.arguments.args.first()) {
            ("add_marker" | "applymarker", Some(mark)) => self.apply_marks(mark, false),
            ("assume", Some(kept)) => {
                let rejected = self.step(kept).negated();
                self.under(rejected, |reader| reader.record(reader.loss_here(Kind::DroppedParameter, call)));
            }
            _ if self.change_collection(call) => return Term::FALSE,
            _ if self.owner.role == Role::Body && self.register_as_disabled(call) => {}
            _ if self.owner.role == Role::Helper => self.pass_on_marks(expression),
            // A helper that asks about the platform itself is a site of its own.
            _ if self.depends_on_caller(call) => self.apply_marks(expression, false),
            _ => {}
        }
        self.inspect(expression, Purpose::Plain);
        Term::FALSE
    }

    /// `is_hip() and pytest.skip()`
    fn short_circuit(&mut self, chain: &'a ast::ExprBoolOp) {
        let Some((last, tests)) = chain.values.split_last().filter(|(last, _)| self.stop_of(last).is_some()) else {
            return;
        };
        let outer = self.steps.len();
        for test in tests {
            let step = self.step(test);
            self.steps.push(if chain.op == BoolOp::And { step } else { step.negated() });
        }
        self.expression_statement(last);
        self.steps.truncate(outer);
    }

    /// `del test_name`
    pub(super) fn delete(&mut self, target: &'a Expr) {
        if let Some(covers) = self.test_named(target) {
            self.record(Loss { covers, ..self.loss_here(Kind::NotCollected, target) });
        }
    }

    /// The test that a statement of a module or a class names.
    pub(super) fn test_named(&self, target: &Expr) -> Option<Covers> {
        let name = Some(self.head(target)).filter(|name| name.to_ascii_lowercase().starts_with("test"))?;
        (self.owner.role == Role::Body).then(|| Covers::Users(name.into()))
    }

    /// `with pytest.raises(RuntimeError) if is_hip() else nullcontext():`, which ends the checks at the first error.
    pub(super) fn excuse_errors(&mut self, manager: &'a Expr) {
        let Expr::If(choice) = manager else { return };
        let step = self.step(&choice.test);
        for (step, taken, other) in
            [(step.negated(), &choice.orelse, &choice.body), (step, &choice.body, &choice.orelse)]
        {
            if has_word(self.head(taken), "raises suppress") && self.head(other) == "nullcontext" {
                self.under(step, |reader| reader.record(reader.loss_here(Kind::GuardedAssert, choice)));
            }
        }
    }

    /// Reads a call such as `register_amd_ci(disabled="hangs")`, which takes the file out of one vendor's jobs.
    fn register_as_disabled(&mut self, call: &'a ast::ExprCall) -> bool {
        let naming = Naming::of(self.head(&call.func));
        let switch = ["disabled", "disable", "skip"].iter().find_map(|name| call.arguments.find_keyword(name));
        let Some(switch) = switch.filter(|_| naming != Naming::Neither) else { return false };
        let on_vendor = if naming == Naming::Rocm { Term::IS_ROCM } else { !Term::IS_ROCM };
        let term = Term::all([on_vendor, self.walker.lower_condition(&switch.value)]);
        let (step, reason) = (Step { term, start: call.start().into(), naming }, self.walker.lower(&switch.value));
        self.under(step, |reader| reader.record(Loss { reason, ..reader.loss_here(Kind::NotCollected, call) }));
        true
    }

    fn depends_on_caller(&mut self, call: &'a ast::ExprCall) -> bool {
        let is_own = self.walker.resolve(&call.func).is_some_and(|(symbol, _)| symbol.own);
        let is_told = |argument: &'a Expr| Naming::of(self.code(argument)) != Naming::Neither;
        has_word(self.head(&call.func), "skip xfail require") && (!is_own || call.arguments.args.iter().any(is_told))
    }

    /// How a call ends its test, if it does.
    fn stop_of(&self, call: &Expr) -> Option<Kind> {
        let written = self.code(&*call.as_call_expr()?.func);
        match self.head(call) {
            "skipTest" | "SkipTest" => Some(Kind::Skip),
            "skip" if matches!(written, "skip" | "pytest.skip") => Some(Kind::Skip),
            "xfail" if matches!(written, "xfail" | "pytest.xfail") => Some(Kind::Xfail),
            // `sys.exit(pytest.main())` runs the tests.
            "exit" if call.as_call_expr()?.arguments.args.iter().any(Expr::is_call_expr) => None,
            // A process of its own is how distributed tests, and whole files, are skipped.
            "exit" if self.owner.role != Role::Helper || self.owner.is_nested => {
                Some(Kind::Skip).filter(|_| self.is_test_code)
            }
            _ => None,
        }
    }

    /// Whether `statement` is a branch that only skips, right before a skip for all: it chooses no more than the reason.
    pub(super) fn only_words_a_skip(&self, statement: &Stmt, next: Option<&Stmt>) -> bool {
        let skips = |it: &Stmt| it.as_expr_stmt().is_some_and(|call| self.stop_of(&call.value) == Some(Kind::Skip));
        let branch = statement.as_if_stmt().filter(|chain| chain.elif_else_clauses.is_empty());
        branch.is_some_and(|branch| branch.body.iter().all(skips)) && next.is_some_and(skips)
    }

    /// Whether `statement` is a branch that ends its test without a skip, right before a skip for all that get there.
    pub(super) fn avoids_a_stop(&self, statement: &Stmt, next: Option<&Stmt>) -> bool {
        let stops = |it: &Stmt| it.as_expr_stmt().is_some_and(|call| self.stop_of(&call.value).is_some());
        let ends = |it: &Stmt| {
            matches!(it, Stmt::Return(exit) if exit.value.is_none())
                || matches!(it, Stmt::Raise(raise) if raise.exc.is_none())
        };
        statement.as_if_stmt().and_then(|chain| chain.body.last()).is_some_and(ends) && next.is_some_and(stops)
    }

    pub(super) fn raise(&mut self, raise: &'a ast::StmtRaise) -> Term {
        let is_skip = |error: &&Expr| self.head(error).contains("Skip") || self.code(*error).starts_with("pytest.skip");
        raise.exc.as_deref().filter(is_skip).map_or(Term::TRUE, |error| self.stop(Kind::Skip, error))
    }

    fn stop(&mut self, kind: Kind, action: &'a Expr) -> Term {
        self.effects.add(kind, self.path());
        // A wrapper is part of a decorator, whose uses are the sites.
        if self.owner.role != Role::Helper || !self.owner.is_nested {
            let reason = self.reason(action.as_call_expr().map(|call| &call.arguments), 0);
            self.record(Loss { reason, ..self.loss_here(kind, action) });
        }
        // What follows a skip of the whole module still counts, as shadowed.
        if self.steps.is_empty() { Term::FALSE } else { Term::TRUE }
    }

    pub(super) fn leave(&mut self, exit: &'a ast::StmtReturn, before: &'a [Stmt]) -> Term {
        let value = exit.value.as_deref().filter(|value| !value.is_none_literal_expr());
        if let Some(value) = value.filter(|value| self.owner.role == Role::Test && self.stop_of(value).is_some()) {
            return self.expression_statement(value);
        }
        if !self.owner.is_nested {
            let result = (
                self.path().within(MAX_TERM_SIZE),
                value.map_or(Term::Value(Value::None), |value| self.walker.lower(value)),
            );
            self.walker.frame().returns.push(result);
        }
        match value {
            Some(value) => {
                self.pass_on_marks(value);
                self.narrowed_result(value);
                self.inspect(value, Purpose::Plain);
            }
            None if self.forks.is_empty() => {}
            None if self.owner.is_nested && before.iter().all(|statement| self.only_speaks(statement)) => {
                self.effects.add(Kind::Skip, self.path())
            }
            None if !self.owner.is_nested => self.early_return(exit, before),
            None => {}
        }
        Term::TRUE
    }

    fn early_return(&mut self, exit: &ast::StmtReturn, before: &'a [Stmt]) {
        let rest = self.rest_after(exit);
        let is_test = self.owner.role == Role::Test && matches!(self.owner.covers, Covers::Within(_));
        let is_left = if is_test { !rest.trim().is_empty() } else { rest.contains("assert") };
        // Checks of its own make it another way through the test, unless all that they expect is an error.
        let is_check = |statement: &Stmt| {
            self.is_check(statement) && !self.code(statement).to_ascii_lowercase().contains("raises")
        };
        if is_left && !before.iter().any(is_check) {
            self.record(self.loss_here(Kind::EarlyReturn, exit));
        }
    }

    /// Whether the function checks something after this statement.
    pub(super) fn checks_after(&self, statement: &Stmt) -> bool {
        self.rest_after(statement).contains("assert")
    }

    /// The function's text after a node.
    fn rest_after(&self, node: &impl Ranged) -> &'a str {
        self.walker.text.get(node.end().to_usize()..self.owner.end as usize).unwrap_or("")
    }

    pub(super) fn next_round(&mut self, statement: &Stmt) -> Term {
        let rest = self.rest_after(statement);
        if self.owner.role != Role::Helper || rest.contains("assert") || rest.contains("yield") {
            self.record(self.loss_here(Kind::DroppedParameter, statement));
        }
        Term::TRUE
    }

    /// `assert is_hip() or result == expected`
    pub(super) fn assertion(&mut self, assertion: &'a ast::StmtAssert) {
        self.inspect(&assertion.test, Purpose::Plain);
        let Expr::BoolOp(ast::ExprBoolOp { op: BoolOp::Or, values, .. }) = &*assertion.test else { return };
        let steps: Vec<Step> = values.iter().map(|operand| self.step(operand)).collect();
        if steps.iter().any(|step| step.naming == Naming::Neither) {
            for excuse in steps.into_iter().filter(|step| step.naming != Naming::Neither) {
                self.under(excuse, |reader| reader.record(reader.loss_here(Kind::GuardedAssert, assertion)));
            }
        }
    }

    fn only_speaks(&self, statement: &Stmt) -> bool {
        statement.as_expr_stmt().is_some_and(|call| has_word(self.head(&call.value), "print warn warning info log"))
    }

    pub(super) fn is_check(&self, statement: &Stmt) -> bool {
        let is_check = |call: &Expr| {
            let head = self.head(call);
            call.is_call_expr()
                && (has_word(head, CHECK_WORDS) && !has_word(head, "skip") || self.code(call).starts_with("FileCheck"))
        };
        match statement {
            Stmt::Assert(_) => true,
            Stmt::Expr(call) => is_check(&call.value),
            Stmt::With(with) => with.items.iter().any(|item| is_check(&item.context_expr)),
            _ => false,
        }
    }

    /// A bare `raise`, where the error is otherwise swallowed and the test goes on to pass.
    fn passes_error_on(&self, statement: &Stmt) -> bool {
        statement.as_raise_stmt().is_some_and(|raise| raise.exc.is_none())
            && !self.owner.is_nested
            && !has_word(self.rest_after(statement), "skip xfail raise fail")
    }

    /// A meta function or a decomposition describes an operator, which should be the same on every GPU.
    fn works_out_shapes(&self) -> bool {
        const WORDS: &str = "meta fake decomposition decomp";
        let Covers::Users(function) = &self.owner.covers else { return false };
        has_word(function, WORDS) || has_word(last_part(self.walker.surroundings.module_name()), WORDS)
    }

    /// `x = x.contiguous()`, for a kernel that cannot take what CUDA's can.
    fn converts_in_place(&self, statement: &Stmt) -> bool {
        let Some(ast::StmtAssign { targets, value, .. }) = statement.as_assign_stmt() else { return false };
        let method = value.as_call_expr().and_then(|call| call.func.as_attribute_expr());
        method.is_some_and(|method| {
            self.code(&*method.value) == self.code(&targets[0])
                && matches!(method.attr.as_str(), "contiguous" | "clone" | "float" | "double" | "cpu")
        })
    }

    /// Looks at a whole branch that depends on the platform, for what the other platform does without.
    pub(super) fn branch(&mut self, body: &'a [Stmt]) {
        let (Some(fork), Some(step), Some(last)) = (self.forks.last(), self.steps.last(), body.last()) else { return };
        let whole = span_of(body[0].range().cover(last.range()));
        if !self.is_test_code {
            let span = rocready_core::Span { start: step.start, ..whole };
            let speaks_for_itself = self.works_out_shapes()
                || body.iter().all(|it| self.only_speaks(it) || gives_up(it) || self.converts_in_place(it));
            return self.suite.special_cases.extend((step.naming == Naming::Rocm).then(|| SpecialCase {
                step: step.clone(),
                span,
                speaks_for_itself,
            }));
        }
        let elsewhere =
            |holds: &dyn Fn(&Stmt) -> bool| fork.others.iter().any(|other| any_statement(other, &mut |it| holds(it)));
        let first = |holds: &dyn Fn(&Stmt) -> bool| {
            let mut found = None;
            any_statement(body, &mut |statement| holds(statement) && found.replace(statement).is_none());
            found.filter(|_| !elsewhere(holds))
        };
        let loss = if self.owner.role == Role::Body {
            let starts = |it: &Stmt| it.as_expr_stmt().is_some_and(|call| STARTERS.contains(&self.head(&call.value)));
            // The tests of the branch may have been cut from the excerpt.
            let defines = |it: &Stmt| it.is_class_def_stmt() || it.is_function_def_stmt() || it.is_pass_stmt();
            match (first(&starts), first(&defines)) {
                (_, Some(_)) => {
                    let loss = self.loss_unless(
                        Kind::NotCollected,
                        step,
                        &ruff_text_size::TextRange::empty(step.start.into()),
                    );
                    Some(Loss { covers: Covers::Within(whole), ..loss })
                }
                (Some(start), _) => {
                    let class = start
                        .as_expr_stmt()
                        .and_then(|it| it.value.as_call_expr()?.arguments.args.first()?.as_name_expr());
                    let loss = self.loss_unless(Kind::NotCollected, step, start);
                    let covers = class.map_or(Covers::File, |class| Covers::Users(class.id.as_str().into()));
                    Some(Loss { covers, is_partial: class.is_some(), ..loss })
                }
                _ => None,
            }
        } else {
            let stops = |it: &Stmt| {
                it.is_raise_stmt()
                    || it.is_return_stmt()
                    || it.as_expr_stmt().is_some_and(|call| self.stop_of(&call.value).is_some())
            };
            let check =
                first(&|statement| self.is_check(statement)).filter(|_| !elsewhere(&stops) && !last.is_return_stmt());
            // An error that only CUDA must raise is something that ROCm can do, and has not lost.
            let check = check.filter(|check| !check.is_with_stmt() && !self.code(*check).contains("Raises"));
            let check = check.or(Some(last).filter(|last| self.passes_error_on(last) && !elsewhere(&stops)));
            check.map(|check| self.loss_unless(Kind::GuardedAssert, step, check))
        };
        loss.into_iter().filter(|loss| is_about_platform(&loss.steps[0].term)).for_each(|loss| self.record(loss));
        self.looser_checks(body);
    }
}

fn gives_up(statement: &Stmt) -> bool {
    let is_off = |value: &Expr| value.as_boolean_literal_expr().is_some_and(|switch| !switch.value);
    match statement {
        Stmt::Raise(_) | Stmt::Continue(_) => true,
        Stmt::Return(exit) => exit.value.as_deref().is_none_or(is_off),
        Stmt::Assign(assign) => is_off(&assign.value),
        _ => false,
    }
}
