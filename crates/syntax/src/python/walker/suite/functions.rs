//! Tests, classes and helpers. A helper is summed up by what it returns, and by when it skips or xfails a test.

use ruff_python_ast::{self as ast, Decorator};
use ruff_text_size::Ranged;

use super::values::Purpose;
use super::{Owner, Reader, Role};
use crate::guard::{Term, Value};
use crate::python::meaning::libraries::{self, reference};
use crate::python::walker::variables::Frame;
use crate::python::walker::{MAX_TERM_SIZE, is_about_platform};
use crate::python::{Function, Name, span_of};
use crate::suite::{Covers, Kind};

/// What a test's parameters hold. `backend == "rocm"` picks one of its cases, and asks nothing of the machine.
pub const TEST_DATA: &str = "$data";

const CLASS_SET_UP: [&str; 6] = ["setUp", "setUpClass", "asyncSetUp", "setup", "setup_method", "setup_class"];
const MODULE_SET_UP: [&str; 3] = ["setUpModule", "setup_module", "setup_function"];

#[derive(Default)]
pub struct Effects {
    skips: Vec<Term>,
    xfails: Vec<Term>,
}

/// A function whose body is read at the end of the module, when the names that it sees are bound.
pub struct Waiting<'a> {
    function: &'a ast::StmtFunctionDef,
    name: Name,
    class: Option<Name>,
    owner: Owner,
}

impl Effects {
    pub fn add(&mut self, kind: Kind, when: Term) {
        let known = if kind == Kind::Xfail { &mut self.xfails } else { &mut self.skips };
        if known.len() < MAX_TERM_SIZE && !known.contains(&when) {
            known.push(when);
        }
    }

    /// A definition that has these effects and nothing else.
    pub fn of(self, name: Name) -> Function {
        let [skips, xfails] = [self.skips, self.xfails].map(|terms| Term::any(terms).within(4 * MAX_TERM_SIZE));
        Function { name, parameters: Vec::new(), variadic: None, result: Term::UNKNOWN, skips, xfails }
    }
}

impl<'a> Reader<'a> {
    pub(super) fn function(&mut self, function: &'a ast::StmtFunctionDef) {
        let Some(scope) = self.walker.frame().name.clone() else { return self.inner_function(function) };
        let (short, place) = (function.name.as_str(), span_of(function.name.range));
        let class = Some(scope.clone()).filter(|_| self.walker.frame().is_class);
        let is_automatic = |decorator: &Decorator| self.code(decorator).contains("autouse=True");
        let is_set_up = function.decorator_list.iter().any(is_automatic)
            || if class.is_some() { CLASS_SET_UP.contains(&short) } else { MODULE_SET_UP.contains(&short) };
        let returns_value = function.returns.as_ref().is_some_and(|kind| !kind.is_none_literal_expr());
        let (role, covers) = match short {
            _ if is_set_up => (Role::Test, self.owner.covers.clone()),
            _ if short.starts_with("pytest_") => (Role::Helper, Covers::Unknown),
            _ if short.starts_with("test") && !returns_value => (Role::Test, Covers::Within(place)),
            _ => (Role::Helper, Covers::Users(short.into())),
        };
        let context = self.platform_context();
        let owner = Owner { role, covers, context, end: function.end().into(), is_nested: false };
        self.decorate(&function.decorator_list, owner.clone());
        let name: Name = format!("{scope}.{short}").into();
        self.bind_definition(short, &name);
        self.waiting.push(Waiting { function, name, class, owner });
    }

    pub(super) fn class(&mut self, class: &'a ast::StmtClassDef) {
        let Some(scope) = self.walker.frame().name.clone() else { return self.walker.bind(&class.name, Term::UNKNOWN) };
        let name: Name = format!("{scope}.{}", class.name).into();
        let owner = Owner {
            covers: Covers::Class(class.name.start().into()),
            context: self.platform_context(),
            ..self.owner.clone()
        };
        self.decorate(&class.decorator_list, owner.clone());
        self.bind_definition(&class.name, &name);
        self.walker.frames.push(Frame { is_class: true, ..Frame::named(name.clone()) });
        self.within(owner, |reader| reader.block(&class.body));
        for (member, term) in self.walker.frames.pop().unwrap_or_default().variables {
            self.walker.set_member(&name, member, term);
        }
    }

    pub(super) fn bind_definition(&mut self, short: &'a str, name: &Name) {
        let term = self.walker.symbol(name).term.clone();
        self.walker.bind(short, term);
        self.suite.exports.bindings.push((name.clone(), reference(name)));
    }

    /// The conditions on the platform under which something here is defined.
    fn platform_context(&self) -> Term {
        let terms = self.recent_steps().iter().map(|step| step.term.clone()).filter(is_about_platform);
        Term::all(terms.chain([self.owner.context.clone()])).within(MAX_TERM_SIZE)
    }

    /// Runs `read` from the start of another owner.
    fn within<T>(&mut self, owner: Owner, read: impl FnOnce(&mut Self) -> T) -> T {
        let outer = (
            std::mem::replace(&mut self.owner, owner),
            std::mem::take(&mut self.steps),
            std::mem::take(&mut self.forks),
        );
        let result = read(self);
        (self.owner, self.steps, self.forks) = outer;
        result
    }

    fn decorate(&mut self, decorators: &'a [Decorator], owner: Owner) {
        if !self.is_test_code {
            return;
        }
        self.within(Owner { role: Role::Test, ..owner }, |reader| {
            for decorator in decorators {
                reader.apply_marks(&decorator.expression, false);
                // A choice between two decorators is no choice between cases.
                let purpose = if decorator.expression.is_if_expr() { Purpose::Setting } else { Purpose::Decorator };
                reader.inspect(&decorator.expression, purpose);
            }
        });
    }

    /// A wrapper inside a decorator sees the decorator's parameters, and its skips are the decorator's.
    fn inner_function(&mut self, function: &'a ast::StmtFunctionDef) {
        function.decorator_list.iter().for_each(|decorator| self.pass_on_marks(&decorator.expression));
        let was_nested = std::mem::replace(&mut self.owner.is_nested, true);
        self.undone(|reader| {
            function.parameters.iter().for_each(|parameter| reader.walker.bind(parameter.name(), Term::UNKNOWN));
            reader.block(&function.body)
        });
        self.owner.is_nested = was_nested;
        self.walker.bind(&function.name, Term::UNKNOWN);
    }

    pub(super) fn waiting_functions(&mut self) {
        for Waiting { function, name, class, owner } in std::mem::take(&mut self.waiting) {
            let (is_test, defined) = (owner.role == Role::Test, owner.context.clone());
            let has_decorator =
                |end: &str| function.decorator_list.iter().any(|it| self.head(&it.expression).ends_with(end));
            let (receiver, is_property) = (class.filter(|_| !has_decorator("staticmethod")), has_decorator("property"));
            let mut written = function.parameters.iter();
            let receiver = receiver.and_then(|class| Some((written.next()?.name(), class)));
            let mut parameters = Vec::new();
            let mut variadic = None;
            self.walker.frames.push(Frame::default());
            receiver.into_iter().for_each(|(name, class)| self.walker.bind(name, Term::Name(class)));
            for (index, parameter) in written.enumerate() {
                let default = parameter.default().map_or(Term::UNKNOWN, |default| self.walker.lower(default));
                parameters.push((parameter.name().as_str().into(), default));
                variadic = variadic.or(parameter.is_variadic().then_some(index));
                let term = if is_test { reference(TEST_DATA) } else { Term::Parameter(index) };
                self.walker
                    .bind(parameter.name(), libraries::flag(parameter.name()).filter(|_| is_test).unwrap_or(term));
            }
            self.walker.suite_parameters = Some(parameters.len());
            let literals = self.literals.clone();
            self.effects = Effects::default();
            self.within(owner, |reader| reader.block(&function.body));
            self.literals = literals;
            let returns = self.walker.frames.pop().unwrap_or_default().returns;
            let choose =
                |otherwise: Term, (when, value): (Term, Term)| when.choose(value, otherwise).within(4 * MAX_TERM_SIZE);
            let result = returns.into_iter().rev().fold(Term::Value(Value::None), choose);
            if is_property {
                self.suite.exports.bindings.retain(|(bound, _)| *bound != name);
                self.suite.exports.bindings.push((name, result));
            } else if !is_test {
                let function = Function { parameters, variadic, result, ..std::mem::take(&mut self.effects).of(name) };
                self.define(function, defined);
            }
        }
    }

    /// Each definition of a name counts under its own condition, as where a helper is defined once for each vendor.
    pub(super) fn define(&mut self, function: Function, when: Term) {
        let functions = &mut self.suite.exports.functions;
        let Some(earlier) =
            functions.iter_mut().rev().take(MAX_TERM_SIZE).find(|earlier| earlier.name == function.name)
        else {
            let only_then = |effect: &Term| {
                if *effect == Term::FALSE { Term::FALSE } else { Term::all([when.clone(), effect.clone()]) }
            };
            return functions.push(Function {
                skips: only_then(&function.skips),
                xfails: only_then(&function.xfails),
                ..function
            });
        };
        let either = |new: Term, old: &Term| when.clone().choose(new, old.clone()).within(4 * MAX_TERM_SIZE);
        *earlier = Function {
            result: either(function.result, &earlier.result),
            skips: either(function.skips, &earlier.skips),
            xfails: either(function.xfails, &earlier.xfails),
            ..function
        };
    }
}
