//! Assignments and expressions, looked through for values that depend on the platform.

use ruff_python_ast::visitor::{Visitor, walk_expr};
use ruff_python_ast::{self as ast, Expr, Operator, Stmt};

use super::tolerances::{self, Sense};
use super::{Reader, Role, parameters, root_name, tables};
use crate::guard::Term;
use crate::python::meaning::libraries::alias;
use crate::python::walker::is_about_platform;
use crate::suite::{Kind, Loss, has_word};

/// What a value is for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    Plain,
    /// An argument of a decorator, which most likely makes a test's cases.
    Decorator,
    /// A list of cases.
    Parameter,
    Tolerance(Sense),
    /// An expected value, a flag or another setting, which may differ with nothing lost.
    Setting,
}

const MARK_KEYWORDS: [&str; 4] = ["marks", "decorators", "decorator", "skips"];

struct Inspector<'r, 'a> {
    reader: &'r mut Reader<'a>,
    purpose: Purpose,
    /// The items of the innermost list.
    neighbours: &'a [Expr],
}

impl<'a> Reader<'a> {
    pub(super) fn inspect(&mut self, expression: &'a Expr, purpose: Purpose) {
        if self.is_test_code && self.may_differ(expression) {
            Inspector { reader: self, purpose, neighbours: &[] }.visit_expr(expression);
        }
    }

    /// Whether a value here can hold a loss at all, which few can.
    fn may_differ(&self, value: &Expr) -> bool {
        let code = self.code(value);
        !self.forks.is_empty()
            || self.is_for_rocm
            || ["if", "marks", "decorator", "skips", "Info"].iter().any(|word| code.contains(word))
    }

    /// `after` holds the later statements of the same block.
    pub(super) fn assign(&mut self, target: &'a Expr, value: &'a Expr, after: &'a [Stmt]) {
        if let (Expr::Tuple(targets), Expr::Tuple(values)) = (target, value)
            && targets.len() == values.len()
        {
            let pairs = targets.iter().zip(values);
            return pairs
                .for_each(|(target, value)| self.nested(target, |it| it.assign(target, value, after)).unwrap_or(()));
        }
        let mut unpacked = target.as_tuple_expr().into_iter().flatten().map(root_name);
        let name = unpacked.find(|name| tolerances::sense_of(name).is_some()).unwrap_or(root_name(target));
        match name {
            "pytestmark" => return self.apply_marks(value, false),
            "__unittest_skip__" => return self.effects.add(Kind::Skip, self.path()),
            "__test__" if target.is_name_expr() => {
                let step = self.step(value);
                return self.record(self.loss_unless(Kind::NotCollected, &step, value));
            }
            // `test_name = pytest.mark.skip(test_name)`
            _ if let Some(covers) = self.test_named(target)
                && value
                    .as_call_expr()
                    .is_some_and(|call| call.arguments.args.iter().any(|it| self.code(it) == self.code(target))) =>
            {
                let losses: Vec<Loss> = self.marks(value).into_iter().map(|mark| self.loss_of(mark)).collect();
                return losses.into_iter().for_each(|loss| self.record(Loss { covers: covers.clone(), ..loss }));
            }
            // What may be a mark may as well be a list of cases, with marks inside.
            _ if target.is_name_expr() && self.define_mark(name, value) => {
                return self.stored(name, |reader| reader.inspect(value, Purpose::Plain));
            }
            _ => self.pass_on_marks(value),
        }
        let (is_table, may_differ) = (tables::is_table(name), self.may_differ(value));
        self.stored(name, |reader| match may_differ.then(|| tolerances::sense_of(name)).flatten() {
            _ if is_table => reader.store_table(target, value),
            _ if !may_differ => {}
            Some(_) if reader.is_overwritten(target, after) => {}
            Some(sense) => {
                reader.store_tolerance(target, value, sense);
                reader.inspect(value, Purpose::Tolerance(sense));
            }
            None if parameters::is_setting(name) => reader.inspect(value, Purpose::Setting),
            None => {
                reader.store_cases(target, value);
                reader.inspect(value, if reader.holds_cases(name) { Purpose::Parameter } else { Purpose::Plain });
            }
        });
        if self.forks.is_empty() && target.is_name_expr() {
            self.literals.insert(name, value);
        }
        let term = self.walker.lower(value);
        match target {
            Expr::Attribute(attribute) if matches!(self.code(&*attribute.value), "self" | "cls") => {
                let Some((class, _)) = self.walker.resolve(&attribute.value) else { return };
                self.walker.set_member(&class.name, &attribute.attr, term);
            }
            Expr::Subscript(_) => self.forget(target),
            _ => self.walker.bind_target(target, term),
        }
    }

    pub(super) fn augment(&mut self, assign: &'a ast::StmtAugAssign) {
        let name = root_name(&assign.target);
        self.stored(name, |reader| match (tolerances::sense_of(name), assign.op) {
            _ if name == "pytestmark" => reader.apply_marks(&assign.value, false),
            (Some(sense), operator) if !tables::is_table(name) => reader.scale_tolerance(assign, sense, operator),
            (_, Operator::Add | Operator::BitOr) => reader.grow(&assign.target, &assign.value, assign),
            (_, Operator::Sub) if assign.value.is_set_expr() => reader.shrink(&assign.target, assign),
            _ => {}
        });
        self.forget(&assign.target);
    }

    /// Reads a call such as `cases.append(case)`, and says whether it is one.
    pub(super) fn change_collection(&mut self, call: &'a ast::ExprCall) -> bool {
        let (Expr::Attribute(method), Some(item)) = (&*call.func, call.arguments.args.last()) else { return false };
        let (target, name) = (&*method.value, root_name(&method.value));
        match method.attr.as_str() {
            "append" | "extend" if name == "pytestmark" => self.apply_marks(item, false),
            "append" | "extend" | "add" | "update" | "insert" => {
                self.stored(name, |reader| reader.grow(target, item, call))
            }
            "remove" | "discard" | "pop" => self.stored(name, |reader| reader.shrink(target, call)),
            _ => return false,
        }
        self.forget(target);
        true
    }

    fn forget(&mut self, target: &'a Expr) {
        let name = root_name(target);
        if self.walker.frame().variables.get(name).is_some_and(|term| alias(term).is_none()) {
            self.walker.bind(name, Term::UNKNOWN);
        }
    }

    /// Runs `read` on a value that only the users of `variable` depend on.
    fn stored(&mut self, variable: &str, read: impl FnOnce(&mut Self)) {
        if self.owner.role != Role::Body {
            return read(self);
        }
        let users = self.users_of(variable);
        let outer = std::mem::replace(&mut self.owner.covers, users);
        read(self);
        self.owner.covers = outer;
    }

    /// Whether a later statement replaces a variable before anything reads it.
    fn is_overwritten(&self, target: &Expr, after: &[Stmt]) -> bool {
        let Expr::Name(name) = target else { return false };
        let mentions = |code: &str| crate::cpp::names_in(code).any(|word| word == name.id.as_str());
        let first = after.iter().take(64).find(|statement| mentions(self.code(*statement)));
        first.and_then(Stmt::as_assign_stmt).is_some_and(|assign| !mentions(self.code(&*assign.value)))
    }

    /// What the other branches of the innermost fork give the same target, or else what it had before.
    pub(super) fn alternative(&self, target: &Expr) -> Option<(&'a Expr, bool)> {
        let wanted = self.code(target);
        let value_in = |statement: &'a Stmt| {
            let (target, value) = match statement {
                Stmt::Assign(assign) => (assign.targets.first()?, &*assign.value),
                Stmt::AnnAssign(assign) => (&*assign.target, assign.value.as_deref()?),
                _ => return None,
            };
            match (target, value) {
                (Expr::Tuple(targets), Expr::Tuple(values)) => {
                    targets.iter().zip(values).find(|pair| self.code(pair.0) == wanted).map(|pair| pair.1)
                }
                _ => (self.code(target) == wanted).then_some(value),
            }
        };
        let beside = self.fork()?.others.iter().rev().flat_map(|body| body.iter()).find_map(value_in);
        beside.map(|value| (value, true)).or_else(|| Some((*self.literals.get(wanted)?, false)))
    }
}

impl<'a> Inspector<'_, 'a> {
    fn visit_as(&mut self, expression: &'a Expr, purpose: Purpose) {
        let outer = std::mem::replace(&mut self.purpose, purpose);
        self.visit_expr(expression);
        self.purpose = outer;
    }

    fn call(&mut self, call: &'a ast::ExprCall) {
        let head = self.reader.head(&call.func);
        if self.reader.operator_entry(call) {
            return;
        }
        self.visit_as(&call.func, Purpose::Plain);
        let passed_on = match (tolerances::sense_of_call(head), self.purpose) {
            (Some(sense), _) => Purpose::Tolerance(sense),
            _ if has_word(head, "sampled parametrize parameterize parameters product") => Purpose::Decorator,
            (_, Purpose::Decorator) if has_word(head, "patch setting env flag config timeout skip skipif xfail") => {
                Purpose::Setting
            }
            (_, purpose) => purpose,
        };
        call.arguments.args.iter().for_each(|argument| self.visit_as(argument, passed_on));
        for keyword in &call.arguments.keywords {
            match keyword.arg.as_deref().unwrap_or("") {
                name if MARK_KEYWORDS.contains(&name) => {
                    self.reader.apply_marks(&keyword.value, true);
                    self.visit_as(&keyword.value, Purpose::Plain);
                }
                name if parameters::is_setting(name) => self.visit_as(&keyword.value, Purpose::Setting),
                name => self.visit_as(&keyword.value, tolerances::sense_of(name).map_or(passed_on, Purpose::Tolerance)),
            }
        }
    }

    /// `rivals` are the other results of the choices that this one is a result of.
    fn choice(&mut self, choice: &'a ast::ExprIf, rivals: &[&'a Expr], whole: &'a ast::ExprIf) {
        const MAX_RIVALS: usize = 8;
        let step = self.reader.step(&choice.test);
        for (step, taken, other) in
            [(step.negated(), &*choice.orelse, &*choice.body), (step, &*choice.body, &*choice.orelse)]
        {
            let rivals: Vec<&'a Expr> = rivals.iter().copied().chain([other]).collect();
            self.reader.steps.push(step);
            match taken {
                Expr::If(inner) if rivals.len() < MAX_RIVALS => self.choice(inner, &rivals, whole),
                _ => {
                    self.result(taken, &rivals, whole);
                    self.visit_expr(taken);
                }
            }
            self.reader.steps.pop();
        }
    }

    /// Compares one result of a choice with those that the innermost condition on the platform rules out.
    fn result(&mut self, taken: &'a Expr, rivals: &[&'a Expr], whole: &'a ast::ExprIf) {
        let steps = &self.reader.steps[self.reader.steps.len() - rivals.len()..];
        let ruled_out = rivals.iter().zip(steps).filter(|(_, step)| is_about_platform(&step.term)).map(|pair| *pair.0);
        for other in ruled_out.collect::<Vec<_>>() {
            match self.purpose {
                Purpose::Setting => {}
                Purpose::Tolerance(sense) => self.reader.compare_tolerances(taken, Some(other), sense, whole),
                purpose => self.reader.compare_cases(taken, other, self.neighbours, purpose, whole),
            }
        }
    }

    /// `[case for case in cases if not (is_hip() and case == 3)]`
    fn filters(&mut self, whole: &'a Expr, clauses: &'a [ast::Comprehension]) {
        for filter in clauses
            .iter()
            .flat_map(|clause| &clause.ifs)
            .filter(|_| matches!(self.purpose, Purpose::Decorator | Purpose::Parameter))
        {
            let step = self.reader.step(filter);
            self.reader.record(self.reader.loss_unless(Kind::DroppedParameter, &step, filter));
        }
        walk_expr(self, whole);
    }
}

impl<'a> Visitor<'a> for Inspector<'_, 'a> {
    fn visit_expr(&mut self, expression: &'a Expr) {
        let (purpose, neighbours) = (self.purpose, self.neighbours);
        self.reader.nested(expression, |reader| {
            let mut inner = Inspector { reader, purpose, neighbours };
            match expression {
                Expr::Call(call) => inner.call(call),
                Expr::If(choice) => inner.choice(choice, &[], choice),
                Expr::ListComp(each) => inner.filters(expression, &each.generators),
                Expr::Generator(each) => inner.filters(expression, &each.generators),
                Expr::List(list) => walk_expr(&mut Inspector { neighbours: &list.elts, ..inner }, expression),
                Expr::Dict(entries) => entries.iter().for_each(|entry| {
                    let key = entry.key.as_ref().and_then(Expr::as_string_literal_expr);
                    let sense = key.and_then(|key| tolerances::sense_of(key.value.to_str()));
                    inner.visit_as(&entry.value, sense.map_or(purpose, Purpose::Tolerance));
                }),
                Expr::StringLiteral(text) => inner.reader.command_line(text),
                _ => walk_expr(&mut inner, expression),
            }
        });
    }
}
