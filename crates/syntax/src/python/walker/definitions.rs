//! Functions, classes and variables: what they come to, and who refers to them.

use std::rc::Rc;

use ruff_python_ast::visitor::Visitor;
use ruff_python_ast::{self as ast, Expr};
use ruff_text_size::Ranged;

use super::variables::Frame;
use super::{MAX_TERM_SIZE, Place, Symbol, Waiting, Walker, is_about_platform};
use crate::guard::{Term, Value};
use crate::python::meaning::libraries::{self, reference};
use crate::python::{Assignment, Definition, DefinitionId, Name, Reference, Referent, last_part};

/// The member of a function that tells whether calling it raises.
pub const RAISES: &str = "$raises";

/// A function with more statements is no predicate, and its parameters are simply unknown.
const MAX_PREDICATE_STATEMENTS: usize = 10;
/// How many assignments to one variable are told apart.
const MAX_DEFINITIONS_PER_NAME: usize = 32;

/// Decorators that only wrap. Any other may register its function, which then runs with no reference in sight.
const WRAPPERS: [&str; 16] = [
    "jit",
    "autotune",
    "heuristics",
    "cache",
    "lru_cache",
    "staticmethod",
    "classmethod",
    "property",
    "cached_property",
    "no_grad",
    "inference_mode",
    "compile",
    "contextmanager",
    "dataclass",
    "wraps",
    "script",
];

impl<'a> Walker<'a> {
    pub(super) fn function(&mut self, function: &'a ast::StmtFunctionDef) {
        let name = self.spelling(&function.name);
        let class = self.frame().name.clone().filter(|_| self.frame().is_class);
        let is_private = name.starts_with('_') && !name.ends_with("__");
        let (place, qualified) = self.define(name, &function.decorator_list, class.is_some() && !is_private);
        let outer = std::mem::replace(&mut self.place, place);
        function
            .parameters
            .iter()
            .filter_map(|parameter| parameter.default())
            .for_each(|default| self.visit_expr(default));
        self.place = outer;
        let place = Place { caught: false, import_deferred: true, ..place };
        self.waiting.push_back(Waiting { function, place, name: qualified, class });
    }

    pub(super) fn class(&mut self, class: &'a ast::StmtClassDef) {
        let (place, qualified) = self.define(self.spelling(&class.name), &class.decorator_list, false);
        let outer = std::mem::replace(&mut self.place, place);
        class.arguments.iter().for_each(|bases| self.visit_arguments(bases));
        self.frames.push(Frame { is_class: true, ..qualified.clone().map(Frame::named).unwrap_or_default() });
        self.block(&class.body);
        if let (Some(frame), Some(qualified)) = (self.frames.pop(), qualified) {
            for (member, term) in frame.variables {
                self.set_member(&qualified, member, term);
            }
            self.module.bindings.push((qualified.clone(), reference(&qualified)));
        }
        self.place = outer;
    }

    /// Starts a function or class, and returns the place of its body and its qualified name.
    fn define(&mut self, name: &'a str, decorators: &'a [ast::Decorator], is_entry: bool) -> (Place, Option<Name>) {
        let qualified: Option<Name> = self.frame().name.as_ref().map(|scope| [scope, ".", name].concat().into());
        let registers = |decorator: &ast::Decorator| !WRAPPERS.contains(&self.decorator_name(decorator));
        let is_entry = is_entry || decorators.iter().any(registers);
        let owner = self.add_definition(name, qualified.clone(), is_entry);
        let outer = self.place;
        self.place.owner = owner;
        for decorator in decorators {
            if let Some(skipped) = self.skip_condition(&decorator.expression) {
                self.place.guard = self.module.guards.after_exit(self.place.guard, skipped);
            }
        }
        decorators.iter().for_each(|decorator| self.visit_expr(&decorator.expression));
        let term = qualified.as_ref().map_or(Term::UNKNOWN, |qualified| self.symbol(qualified).term.clone());
        self.bind(name, term);
        (std::mem::replace(&mut self.place, outer), qualified)
    }

    fn decorator_name(&self, decorator: &ast::Decorator) -> &'a str {
        let expression = &decorator.expression;
        last_part(&self.text[expression.as_call_expr().map_or(expression.range(), |call| call.func.range())])
    }

    fn add_definition(&mut self, name: &'a str, qualified: Option<Name>, is_entry: bool) -> DefinitionId {
        let id = DefinitionId(self.module.definitions.len() as u32);
        self.module.definitions.push(Definition {
            name: qualified,
            parent: self.place.owner,
            guard: self.place.guard,
            is_entry,
            passed_as: None,
        });
        let known = self.frame().definitions.entry(name).or_default();
        if known.len() < MAX_DEFINITIONS_PER_NAME {
            known.push(id);
        }
        id
    }

    /// Walks the bodies of the functions of the scope that has just ended.
    pub(super) fn waiting_functions(&mut self) {
        for waiting in std::mem::take(&mut self.waiting) {
            self.function_body(&waiting);
        }
    }

    fn function_body(&mut self, waiting: &Waiting<'a>) {
        let body = &waiting.function.body;
        let outer = (std::mem::replace(&mut self.place, waiting.place), std::mem::take(&mut self.path));
        self.frames.push(self.spare_frames.pop().unwrap_or_default());
        self.bind_parameters(waiting, body.len());
        self.loads_after_store = None;
        self.block(body);
        if let Some(loads) = self.loads_after_store.take().filter(|loads| !loads.is_empty() && self.too_deep.is_none())
        {
            self.find_read_backs(
                waiting.function.parameters.iter().map(|it| self.spelling(it.name())).collect(),
                body,
                loads,
            );
        }
        self.nested(waiting.function, Self::waiting_functions);
        self.waiting.clear();
        if let Some(mut frame) = self.frames.pop() {
            waiting.name.iter().for_each(|name| self.bind_result(name, waiting, &mut frame));
            self.spare_frames.push(frame.emptied());
        }
        (self.place, self.path) = outer;
    }

    fn bind_parameters(&mut self, Waiting { function, class, .. }: &Waiting, statements: usize) {
        let is_static =
            function.decorator_list.iter().any(|decorator| self.decorator_name(decorator) == "staticmethod");
        let mut parameters = function.parameters.iter();
        if let Some(class) = class.as_ref().filter(|_| !is_static)
            && let Some(receiver) = parameters.next()
        {
            self.bind(self.spelling(receiver.name()), Term::Name(class.clone()));
        }
        for (index, parameter) in parameters.enumerate() {
            let is_followed = statements <= MAX_PREDICATE_STATEMENTS && !parameter.is_variadic();
            let by_name = libraries::flag(parameter.name());
            self.bind(
                self.spelling(parameter.name()),
                by_name.unwrap_or(if is_followed { Term::Parameter(index) } else { Term::UNKNOWN }),
            );
        }
    }

    fn bind_result(&mut self, name: &Name, waiting: &Waiting, frame: &mut Frame) {
        let raises = Term::any(frame.raises.drain(..).take(MAX_TERM_SIZE)).within(MAX_TERM_SIZE);
        if is_about_platform(&raises) && frame.returns.is_empty() {
            self.module.bindings.push((format!("{name}.{RAISES}").into(), Term::Value(Value::Function(raises.into()))));
        }
        let choose = |otherwise: Term, (condition, value): (Term, Term)| {
            condition.choose(value, otherwise).within(MAX_TERM_SIZE)
        };
        let result = frame.returns.drain(..).rev().fold(Term::Value(Value::None), choose);
        let decorators = &waiting.function.decorator_list;
        let is_property = decorators.iter().any(|decorator| self.decorator_name(decorator).ends_with("property"));
        let is_plain = !is_about_platform(&result);
        // A subclass may override a method, and a constant says nothing of the platform.
        if is_plain && waiting.class.is_some() {
            return;
        }
        // Each definition counts under its own guard, as where a module defines a helper once for each vendor.
        let guard = Term::all(self.module.guards.conditions(waiting.place.guard).take(MAX_TERM_SIZE).cloned())
            .within(MAX_TERM_SIZE);
        if is_plain && guard == Term::TRUE {
            return;
        }
        let term = if is_property && !is_plain { result } else { Term::Value(Value::Function(result.into())) };
        let term = match self.members.remove(name) {
            Some(earlier) => guard.choose(term, earlier).within(4 * MAX_TERM_SIZE),
            None => term,
        };
        self.members.insert(name.clone(), term);
    }

    /// Only a member that every assignment sets to the same thing about the platform is known.
    pub(super) fn set_member(&mut self, class: &str, member: &str, term: Term) {
        let name: Name = [class, ".", member].concat().into();
        if matches!(&term, Term::Name(alias) if *alias == name) || term == Term::Value(Value::None) {
            return;
        }
        let agrees = is_about_platform(&term) && self.members.get(&name).is_none_or(|earlier| *earlier == term);
        let uses_parameter = super::any_part(&term, &|part| matches!(part, Term::Parameter(_)));
        self.members.insert(name, if agrees && !uses_parameter { term.within(MAX_TERM_SIZE) } else { Term::UNKNOWN });
    }

    pub(super) fn export_bindings(&mut self) {
        let module = self.surroundings.module_name();
        let known = self.frames[0].variables.drain().filter(|(_, term)| !term.is_unknown());
        self.module.bindings.extend(known.map(|(name, term)| ([module, ".", name].concat().into(), term)));
        self.module.bindings.extend(self.members.drain().filter(|(_, term)| !term.is_unknown()));
    }

    pub(super) fn assign(&mut self, targets: &'a [Expr], value: &'a Expr) {
        let variable = if let [Expr::Name(name)] = targets { Some(self.spelling(name)) } else { None };
        if variable == Some("pytestmark") {
            let skipped = self.any_skip_condition(value);
            self.place.guard = self.module.guards.after_exit(self.place.guard, skipped);
        }
        let first_new = self.module.definitions.len();
        match targets {
            [Expr::Subscript(entry)] => self.add_to(&entry.value, |walker| walker.entry(&entry.slice, value)),
            _ => self.storing(variable, |walker| walker.visit_expr(value)),
        }
        variable.into_iter().for_each(|name| self.overwrite(name, first_new));
        let term = self.lower(value);
        for target in targets {
            self.probe_binding(target, value);
            match target {
                Expr::Attribute(attribute) => self.assign_attribute(target, attribute, term.clone()),
                _ => self.bind_target(target, term.clone()),
            }
        }
    }

    fn assign_attribute(&mut self, target: &'a Expr, attribute: &'a ast::ExprAttribute, value: Term) {
        self.module.words.add(&attribute.attr);
        let Some((symbol, imported)) = self.resolve(target) else { return self.visit_expr(&attribute.value) };
        self.note_name(target, &symbol);
        if attribute.value.as_name_expr().is_some_and(|of| matches!(of.id.as_str(), "self" | "cls")) {
            self.set_member(&symbol.name[..imported], &attribute.attr, value);
        } else if symbol.wanted {
            let site = self.site(target);
            self.module.assignments.push(Assignment { site, target: symbol.name.clone(), value });
            self.visit_expr(target);
        }
    }

    /// Runs `walk` on what `+=`, `append` or a new entry adds to `target`.
    pub(super) fn add_to(&mut self, mut target: &'a Expr, walk: impl FnOnce(&mut Self)) {
        while let Expr::Subscript(entry) = target {
            target = &entry.value;
        }
        let variable = target.as_name_expr().map(|name| self.spelling(name));
        match variable.and_then(|name| Some((name, self.scope_of(name)?))) {
            Some((name, scope)) if scope + 1 == self.frames.len() => {
                self.storing(variable, walk);
                self.bind(name, Term::UNKNOWN);
            }
            Some((name, scope)) => {
                walk(self);
                if libraries::alias(&self.frames[scope].variables[name]).is_none() {
                    self.frames[scope].variables.insert(name, Term::UNKNOWN);
                }
            }
            None => {
                walk(self);
                self.visit_expr(target);
            }
        }
    }

    fn storing(&mut self, variable: Option<&'a str>, walk: impl FnOnce(&mut Self)) {
        let outer = std::mem::replace(&mut self.store, variable.map(|name| (name, None)));
        walk(self);
        self.store = outer;
    }

    /// The definition of the variable being assigned to, if one is.
    pub(super) fn holder(&mut self) -> Option<DefinitionId> {
        let (name, known) = self.store?;
        let holder = known.unwrap_or_else(|| {
            let qualified = self.frame().name.as_ref().map(|scope| [scope, ".", name].concat().into());
            let is_member = self.frame().is_class;
            self.frame().read.remove(name);
            self.add_definition(name, qualified, is_member)
        });
        self.store = Some((name, Some(holder)));
        Some(holder)
    }

    /// What a variable held unread stops counting on the platforms that get to this assignment.
    fn overwrite(&mut self, name: &str, first_new: usize) {
        let frame = self.frame();
        let Some(earlier) = frame.definitions.get(name).filter(|_| !frame.read.contains(name)).cloned() else { return };
        let here = self.path_condition();
        for id in earlier.into_iter().map(|id| id.0 as usize).filter(|&id| id < first_new && is_about_platform(&here)) {
            self.module.definitions[id].guard =
                self.module.guards.after_exit(self.module.definitions[id].guard, here.clone());
        }
    }

    /// Notes that a variable is read here, and returns what it holds.
    pub(super) fn read_variable(&mut self, name: &'a str) -> Option<&Term> {
        let (term, definitions, read) = self
            .frames
            .iter_mut()
            .rev()
            .find_map(|frame| Some((frame.variables.get(name)?, frame.definitions.get(name), &mut frame.read)))?;
        let Some(definitions) = definitions else { return Some(term) };
        read.insert(name);
        let (Place { owner: from, guard, .. }, manner) = (self.place, self.place.manner());
        for &id in definitions {
            if self.referred.insert((from, guard, manner, id.0 as usize)) {
                self.module.references.push(Reference { from, guard, manner, to: Referent::Local(id) });
            }
            let passed_as = &mut self.module.definitions[id.0 as usize].passed_as;
            if passed_as.is_none() {
                *passed_as = self.role.keyword.map(Into::into);
            }
        }
        Some(term)
    }

    pub(super) fn refer_to_symbol(&mut self, symbol: &Rc<Symbol>) {
        let (Place { owner: from, guard, .. }, manner) = (self.place, self.place.manner());
        if self.referred.insert((from, guard, manner, !Rc::as_ptr(symbol).addr())) {
            self.module.references.push(Reference { from, guard, manner, to: Referent::Named(symbol.name.clone()) });
        }
    }
}
