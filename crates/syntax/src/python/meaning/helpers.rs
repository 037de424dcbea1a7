//! What a test suite's names mean: those of any project, and its helpers and marks with all their arguments.

use std::sync::OnceLock;

use rustc_hash::FxHashMap;

use super::harnesses::{self, KEYWORD, MAP, SKIPS, STAR, XFAILS};
use super::{Names, PythonScope, Setting, libraries};
use crate::guard::{Evaluator, Scope, Term, Truth, Value};
use crate::python::{Exports, Function, Name, last_part};

/// How many definitions are looked through for a word about ROCm.
const MAX_FOLLOWED: usize = 64;
/// A function that leads to more others than this is evaluated in full.
const MAX_CALLED: usize = 512;

pub struct Helpers<'a> {
    names: Names,
    functions: FxHashMap<&'a str, &'a Function>,
    has_effects: FxHashMap<&'a str, OnceLock<bool>>,
}

impl<'a> Helpers<'a> {
    /// Links the modules, each given with its qualified name.
    pub fn new(modules: impl Iterator<Item = (&'a str, &'a Exports)> + Clone) -> Self {
        let functions = modules.clone().flat_map(|(_, exports)| &exports.functions);
        Self {
            has_effects: functions.clone().map(|function| (&*function.name, OnceLock::new())).collect(),
            functions: functions.map(|function| (&*function.name, function)).collect(),
            names: Names::of(modules.map(|(name, exports)| (name, exports.bindings.clone(), exports.stars.clone()))),
        }
    }

    fn plain(&self) -> PythonScope<'_> {
        PythonScope { names: &self.names, setting: Setting::Any }
    }

    fn function(&self, name: &str) -> Option<&'a Function> {
        self.functions.get(name).or_else(|| self.functions.get(&*self.names.origin(name))).copied()
    }

    /// Whether a term, or a definition that it leads to, has a part for which `holds` is true.
    pub fn leads_to(&self, term: &Term, holds: &dyn Fn(&Term) -> bool) -> bool {
        let (mut waiting, mut followed) = (vec![term], Vec::<&Name>::new());
        while let Some(term) = waiting.pop() {
            if holds(term) {
                return true;
            }
            waiting.extend(term.operands());
            let (Term::Name(name) | Term::Value(Value::Text(name))) = term else { continue };
            if name.contains('.') && followed.len() < MAX_FOLLOWED && !followed.contains(&name) {
                followed.push(name);
                waiting.extend(self.function(name).iter().flat_map(|it| [&it.result, &it.skips, &it.xfails]));
                waiting.extend(self.names.lookup(&self.names.origin(name)).map(|bound| &bound.1));
            }
        }
        false
    }

    /// Whether a function can skip or xfail at all. Most only call others that cannot, and those may call each other for
    /// ever, which evaluating them would take for "perhaps".
    fn has_effects(&self, function: &'a Function, seen: &mut FxHashMap<&'a str, bool>) -> bool {
        if let Some(&known) = seen.get(&*function.name).or(self.has_effects[&*function.name].get()) {
            return known;
        }
        seen.insert(&function.name, false);
        let found =
            seen.len() > MAX_CALLED || [&function.skips, &function.xfails].iter().any(|it| self.may_hold(it, seen));
        seen.insert(&function.name, found);
        found
    }

    fn may_hold(&self, effect: &Term, seen: &mut FxHashMap<&'a str, bool>) -> bool {
        match effect {
            Term::All(parts) => parts.iter().all(|part| self.may_hold(part, seen)),
            Term::Any(parts) => parts.iter().any(|part| self.may_hold(part, seen)),
            Term::Choose(parts) => parts[1..].iter().any(|part| self.may_hold(part, seen)),
            Term::Call(parts)
                if let [Term::Value(Value::Reference(callee)), Term::Value(Value::Text(name)), ..] = &**parts
                    && matches!(&**callee, SKIPS | XFAILS) =>
            {
                let by_name = |wanted| harnesses::mark(wanted, last_part(name), &[]).is_some();
                [SKIPS, XFAILS].into_iter().any(by_name)
                    || self.function(name).is_some_and(|it| self.has_effects(it, seen))
            }
            _ => *effect != Term::FALSE,
        }
    }

    fn effect(&self, wanted: &str, name: &str, arguments: &[Value], evaluator: &Evaluator) -> Value {
        let has_effects = |function: &&'a Function| {
            *self.has_effects[&*function.name].get_or_init(|| self.has_effects(function, &mut FxHashMap::default()))
        };
        let is_exact = matches!(last_part(name), "skip_on_devices" | "run_on_devices");
        match self.function(name).filter(has_effects).filter(|_| !is_exact) {
            Some(function) => {
                let effect = if wanted == SKIPS { &function.skips } else { &function.xfails };
                apply(function, effect, arguments, evaluator).truth().into()
            }
            None => {
                let by_name = harnesses::mark(wanted, last_part(name), &positional(arguments));
                evaluator.value(&by_name.unwrap_or(Term::FALSE))
            }
        }
    }

    fn or_by_name(value: Value, name: &str, evaluator: &Evaluator) -> Value {
        let is_undecided = matches!(value, Value::Unknown | Value::Reference(_)) || value.truth() == Truth::Maybe;
        let meaning = || libraries::flag(last_part(name)).or_else(|| harnesses::by_name(last_part(name)));
        is_undecided.then(meaning).flatten().map_or(value, |meaning| evaluator.value(&meaning))
    }
}

impl Scope for Helpers<'_> {
    fn is_fixed(&self) -> bool {
        true
    }

    fn name(&self, name: &str, evaluator: &Evaluator) -> Value {
        match self.function(name) {
            Some(function) => Value::Reference(function.name.clone()),
            None => match Self::or_by_name(self.plain().name(name, evaluator), name, evaluator) {
                // It may be called or not.
                list @ Value::List(_) if last_part(name).contains(char::is_lowercase) && has_getter(name) => {
                    Value::Function(Term::Value(list).into())
                }
                Value::Unknown if harnesses::knows(last_part(name)) => Value::Reference(name.into()),
                value => value,
            },
        }
    }

    fn attribute(&self, of: &Value, name: &str, evaluator: &Evaluator) -> Value {
        let method = if let Value::Reference(of) = of { self.function(&format!("{of}.{name}")) } else { None };
        method
            .map_or_else(|| self.plain().attribute(of, name, evaluator), |method| Value::Reference(method.name.clone()))
    }

    fn call(&self, callee: &str, arguments: &[Value], evaluator: &Evaluator) -> Value {
        match (callee, arguments) {
            (SKIPS | XFAILS, [Value::Text(name), passed @ ..]) => return self.effect(callee, name, passed, evaluator),
            (MAP, [function, Value::List(items), outer @ ..]) => {
                return Value::list(
                    items.iter().map(|item| evaluator.call(function, &[outer, std::slice::from_ref(item)].concat())),
                );
            }
            // Nobody overrides the name of the GPU.
            ("os.getenv" | "os.environ.get", [_, Value::Text(gpu)]) if gpu.starts_with("gfx") => {
                return arguments[1].clone();
            }
            _ => {}
        }
        if let Some(known) = harnesses::call(last_part(callee), arguments) {
            return evaluator.value(&known);
        }
        let defined =
            self.functions.get(callee).map(|function| apply(function, &function.result, arguments, evaluator));
        match defined.filter(|value| value.truth() != Truth::Maybe) {
            Some(value) => value,
            None => Self::or_by_name(self.plain().call(callee, &positional(arguments), evaluator), callee, evaluator),
        }
    }

    fn method(&self, of: &Value, name: &str, arguments: &[Value], evaluator: &Evaluator) -> Value {
        super::builtins::method(of, name, arguments)
            .unwrap_or_else(|| evaluator.call(&self.attribute(of, name, evaluator), arguments))
    }
}

fn has_getter(name: &str) -> bool {
    crate::suite::has_word(last_part(name), "get installed")
}

/// Evaluates a part of a function with these arguments bound to its parameters.
fn apply(function: &Function, part: &Term, arguments: &[Value], evaluator: &Evaluator) -> Value {
    if let Term::Value(value) = part {
        return value.clone();
    }
    let given = positional(arguments);
    let value_of = |(index, (name, default)): (usize, &(Box<str>, Term))| {
        let by_keyword = arguments.iter().filter_map(as_keyword).find(|(keyword, _)| *keyword == &**name);
        match (function.variadic, by_keyword) {
            (Some(rest), _) if rest == index => Value::list(given.iter().skip(rest).cloned()),
            (_, Some((_, value))) => value.clone(),
            (rest, None) => given
                .get(index)
                .filter(|_| rest.is_none_or(|rest| index < rest))
                .cloned()
                .unwrap_or_else(|| evaluator.value(default)),
        }
    };
    let bound: Vec<Value> = function.parameters.iter().enumerate().map(value_of).collect();
    evaluator.call(&Value::Function(part.clone().into()), &bound)
}

fn as_keyword(argument: &Value) -> Option<(&str, &Value)> {
    let Value::List(parts) = argument else { return None };
    let [Value::Reference(tag), Value::Text(name), value] = &**parts else { return None };
    (&**tag == KEYWORD).then_some((name, value))
}

fn positional(arguments: &[Value]) -> Vec<Value> {
    let mut given = Vec::new();
    for argument in arguments.iter().filter(|argument| as_keyword(argument).is_none()) {
        match argument {
            Value::List(parts)
                if let [Value::Reference(tag), items] = &**parts
                    && &**tag == STAR =>
            {
                match items {
                    Value::List(items) => given.extend(items.iter().cloned()),
                    _ => given.push(Value::Unknown),
                }
            }
            _ => given.push(argument.clone()),
        }
    }
    given
}
