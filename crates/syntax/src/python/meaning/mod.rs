//! What Python's names mean to the guard evaluator: the project's own, and those of well-known libraries.

mod builtins;
pub(super) mod harnesses;
mod helpers;
pub(super) mod libraries;
mod stars;

use std::collections::BTreeMap;

use rocready_core::split_at_last;
use rustc_hash::FxHashMap;

pub use helpers::Helpers;
use stars::Stars;

use super::{Module, Name, last_part, prefixes};
use crate::guard::{Evaluator, Scope, Term, Truth, Value};

/// How many aliases may lead from a name to what it stands for.
const MAX_ALIASES: usize = 16;

/// Each member's qualified name and term.
type Members = FxHashMap<Box<str>, (Name, Term)>;

/// Every global and class member of a project.
#[derive(Debug, Default)]
pub struct Names {
    /// By module or class.
    members: FxHashMap<Box<str>, Members>,
    stars: Stars,
}

/// What is assumed of all that a user can set or install.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Setting {
    /// Nothing.
    Any,
    /// No environment variable is set, no switch is changed and no optional package is installed.
    Default,
}

struct PythonScope<'a> {
    names: &'a Names,
    setting: Setting,
}

impl Names {
    /// Takes the bindings out of each module, given with its qualified name.
    pub fn new<'a>(modules: impl Iterator<Item = (&'a str, &'a mut Module)>) -> Self {
        Self::of(modules.map(|(name, module)| (name, std::mem::take(&mut module.bindings), module.stars().collect())))
    }

    /// Each module is given as its qualified name, its bindings and the modules that it imports `*` from.
    fn of<'a>(modules: impl Iterator<Item = (&'a str, Vec<(Name, Term)>, Vec<Name>)>) -> Self {
        let mut names = Self::default();
        let mut direct: BTreeMap<&str, Vec<Name>> = BTreeMap::new();
        for (module_name, bindings, stars) in modules {
            for (name, term) in bindings {
                // `from . import x` in a package binds `package.x` to itself.
                let is_circular = matches!(&term, Term::Name(other) if *other == name);
                if let Some((owner, member)) = split_at_last(&name, b'.').filter(|_| !is_circular) {
                    let members = match names.members.get_mut(owner) {
                        Some(members) => members,
                        None => names.members.entry(owner.into()).or_default(),
                    };
                    members.insert(member.into(), (name.clone(), term));
                }
            }
            if !stars.is_empty() {
                direct.entry(module_name).or_default().extend(stars);
            }
        }
        names.stars =
            Stars::new(&direct, |module| names.members.get(module).into_iter().flat_map(|members| members.keys()));
        names
    }

    pub fn scope(&self, setting: Setting) -> impl Scope + Sync + '_ {
        PythonScope { names: self, setting }
    }

    /// The name under which something was defined, followed back through the modules that import and pass it on.
    pub fn origin(&self, name: &str) -> String {
        let mut name = name.to_owned();
        let mut settled = 0;
        for _ in 0..MAX_ALIASES {
            let aliased = |prefix: &str| Some((prefix.len(), self.alias(prefix)?));
            let Some((end, target)) = prefixes(&name).filter(|prefix| prefix.len() > settled).find_map(aliased) else {
                break;
            };
            // `from .scan import scan` hides the module behind its function, and must not be followed twice.
            settled = if target.starts_with(&name[..end]) { target.len() } else { 0 };
            name.replace_range(..end, &target);
        }
        name
    }

    fn alias(&self, name: &str) -> Option<Name> {
        let (found, term) = self.lookup(name)?;
        libraries::alias(term).or(Some(found)).filter(|target| &***target != name).cloned()
    }

    fn lookup(&self, name: &str) -> Option<&(Name, Term)> {
        let (owner, member) = split_at_last(name, b'.')?;
        let of = |owner: &str| self.members.get(owner)?.get(member);
        of(owner).or_else(|| of(self.stars.source_of(owner, member)?))
    }
}

impl PythonScope<'_> {
    /// What one qualified name is bound to, with no look at the names before its last dot.
    fn bound(&self, name: &str, evaluator: &Evaluator) -> Option<Value> {
        if let Some(term) = libraries::value(name, self.setting) {
            return Some(evaluator.value(&term));
        }
        Some(match &self.names.lookup(name)?.1 {
            // A plain switch is there to be changed, by a user or by another module.
            Term::Value(Value::Bool(_) | Value::None) if self.setting == Setting::Any => Value::Unknown,
            term => evaluator.value(term),
        })
    }

    /// `value`, or where that is undecided, what the name says of itself.
    fn or_by_name(&self, value: Value, name: &str, evaluator: &Evaluator) -> Value {
        let undecided = match &value {
            Value::Function(_) => {
                libraries::flag(last_part(name)).is_some() && evaluator.call(&value, &[]).truth() == Truth::Maybe
            }
            _ => value.truth() == Truth::Maybe,
        };
        undecided.then(|| libraries::flag(last_part(name))).flatten().map_or(value, |flag| evaluator.value(&flag))
    }
}

impl Scope for PythonScope<'_> {
    fn is_fixed(&self) -> bool {
        true
    }

    fn name(&self, name: &str, evaluator: &Evaluator) -> Value {
        match (self.bound(name, evaluator), split_at_last(name, b'.')) {
            (Some(value), _) => self.or_by_name(value, name, evaluator),
            (None, Some((of, attribute))) => {
                self.name(of, evaluator).map(|of| self.attribute(of, attribute, evaluator))
            }
            (None, None) => Value::Reference(name.into()),
        }
    }

    fn attribute(&self, of: &Value, name: &str, evaluator: &Evaluator) -> Value {
        let value = match of {
            Value::Reference(of) => {
                let qualified = [of, ".", name].concat();
                self.bound(&qualified, evaluator).unwrap_or_else(|| Value::Reference(qualified.into()))
            }
            _ => builtins::attribute(of, name),
        };
        self.or_by_name(value, name, evaluator)
    }

    fn call(&self, callee: &str, arguments: &[Value], evaluator: &Evaluator) -> Value {
        let known = builtins::call(callee, arguments)
            .or_else(|| Some(evaluator.value(&libraries::call(callee, arguments, self.setting)?)));
        // An instance of one of the project's classes stands for the class, whose members are bound.
        known.unwrap_or_else(|| {
            if self.names.lookup(callee).is_some() { Value::Reference(callee.into()) } else { Value::Unknown }
        })
    }

    fn method(&self, of: &Value, name: &str, arguments: &[Value], evaluator: &Evaluator) -> Value {
        builtins::method(of, name, arguments)
            .unwrap_or_else(|| evaluator.call(&self.attribute(of, name, evaluator), arguments))
    }
}
