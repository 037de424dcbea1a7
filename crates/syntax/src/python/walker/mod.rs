//! One pass over a syntax tree that follows control flow and variables, and writes down the facts.

mod calls;
mod definitions;
mod expressions;
mod imports;
mod lowering;
mod marks;
mod notes;
mod probes;
mod statements;
mod strings;
pub(super) mod suite;
mod triton_memory;
mod variables;

use std::collections::VecDeque;
use std::rc::Rc;

use rocready_core::Span;
use ruff_python_ast::{Stmt, StmtFunctionDef};
use ruff_text_size::Ranged;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::flow::{self, Notes};
use super::meaning::libraries;
use super::nesting::MAX_DEPTH;
use super::{Definition, DefinitionId, Manner, Module, Name, Site, Surroundings, span_of};
use crate::guard::{Guard, Property, Term, Value};
pub use calls::is_for_people;
pub(super) use lowering::literal;
use variables::Frame;

/// The most parts that a variable's term may have before it counts as unknown.
const MAX_TERM_SIZE: usize = 150;

/// About how much code there is for each qualified name.
const BYTES_PER_SYMBOL: usize = 200;

pub struct Walker<'a> {
    text: &'a str,
    /// Where a notebook's `!` and `%` lines are, in order.
    escapes: &'a [Span],
    surroundings: &'a dyn Surroundings,
    module: Module,
    /// The scopes from the module inward.
    frames: Vec<Frame<'a>>,
    /// The frames of functions that have ended, whose tables the next ones reuse.
    spare_frames: Vec<Frame<'a>>,
    place: Place,
    /// The conditions since the start of the current function, those on mere data too.
    path: Vec<Term>,
    role: Role<'a>,
    /// The variable being assigned to, which becomes a definition once a fact needs a holder.
    store: Option<(&'a str, Option<DefinitionId>)>,
    /// Functions whose bodies wait for the end of their scope, when the names that they see are bound.
    waiting: VecDeque<Waiting<'a>>,
    /// The first parts of qualified names that are the project's own.
    own_roots: FxHashSet<Box<str>>,
    symbols: FxHashMap<Name, Rc<Symbol>>,
    /// Where qualified names are put together, which happens for every name in the file.
    scratch: String,
    /// Each reference so far: from where, and to which definition or, by its address, which symbol.
    referred: FxHashSet<(DefinitionId, Guard, Manner, usize)>,
    /// What class members come to, by qualified name; unknown where two assignments differ.
    members: FxHashMap<Name, Term>,
    /// The variables that hold a library's answer, each by its function and its name.
    answers: FxHashMap<(DefinitionId, &'a str), super::Answer>,
    depth: usize,
    too_deep: Option<Span>,
    /// Where a test suite is read, how many parameters the current function has.
    suite_parameters: Option<usize>,
    /// Kept only where a value-flow graph is wanted.
    notes: Option<Box<Notes>>,
    /// The Triton loads of the current function that come after a store.
    loads_after_store: Option<Vec<Site>>,
}

#[derive(Clone, Copy, Default)]
struct Place {
    guard: Guard,
    owner: DefinitionId,
    caught: bool,
    /// Whether an import here is in a function, or can fail without stopping the module.
    import_deferred: bool,
    in_main: bool,
}

impl Place {
    fn manner(self) -> Manner {
        match self {
            Self { in_main: true, .. } => Manner::InMain,
            Self { caught: true, .. } => Manner::Caught,
            _ => Manner::Plain,
        }
    }
}

/// What the expression being walked is for.
#[derive(Clone, Copy, Default)]
struct Role<'a> {
    keyword: Option<&'a str>,
    /// Only compared with, used as a key, printed or raised.
    inert: bool,
    /// The outermost `and`, `or` or `not` that it is part of.
    condition: Option<&'a ruff_python_ast::Expr>,
}

struct Waiting<'a> {
    function: &'a StmtFunctionDef,
    place: Place,
    /// The qualified name that its result is bound to.
    name: Option<Name>,
    /// The qualified name of the class whose method it is.
    class: Option<Name>,
}

/// A qualified name, looked up once for each module.
struct Symbol {
    name: Name,
    term: Term,
    own: bool,
    wanted: bool,
    /// Whether calling it can give anything but an unknown.
    callable: bool,
    /// What a call of it is for.
    purpose: calls::Purpose,
}

impl<'a> Walker<'a> {
    pub fn new(text: &'a str, escapes: &'a [Span], surroundings: &'a dyn Surroundings) -> Self {
        let body = Definition {
            name: None,
            parent: DefinitionId::MODULE,
            guard: Guard::ALWAYS,
            is_entry: true,
            passed_as: None,
        };
        Self {
            text,
            escapes,
            surroundings,
            module: Module { definitions: vec![body], ..Module::default() },
            frames: vec![Frame::named(surroundings.module_name().into())],
            spare_frames: Vec::new(),
            place: Place::default(),
            path: Vec::new(),
            role: Role::default(),
            store: None,
            waiting: VecDeque::new(),
            own_roots: FxHashSet::from_iter([root_of(surroundings.module_name()).into()]),
            symbols: FxHashMap::with_capacity_and_hasher((text.len() / BYTES_PER_SYMBOL).min(1024), FxBuildHasher),
            scratch: String::new(),
            referred: FxHashSet::default(),
            members: FxHashMap::default(),
            answers: FxHashMap::default(),
            depth: 0,
            too_deep: None,
            suite_parameters: None,
            notes: surroundings.wants_flow().then(Box::default),
            loads_after_store: None,
        }
    }

    /// The module's facts, and where it nests too deeply to walk, if it does.
    pub fn module(mut self, body: &'a [Stmt]) -> (Module, Option<Span>) {
        self.block(body);
        self.waiting_functions();
        let notes = self.notes.take().filter(|_| self.too_deep.is_none());
        self.module.flow = notes.map(|notes| flow::lower(self.text, body, &notes, self.surroundings));
        self.export_bindings();
        self.module.references.shrink_to_fit();
        (self.module, self.too_deep)
    }

    fn spelling(&self, name: &impl Ranged) -> &'a str {
        self.text.get(span_of(name.range()).range()).unwrap_or("")
    }

    fn site(&mut self, node: &impl Ranged) -> Site {
        let Place { guard, owner, caught, .. } = self.place;
        Site { span: span_of(node.range()), guard, owner, holder: self.holder().unwrap_or(owner), caught }
    }

    /// Runs `walk` one level deeper, unless that is past the limit.
    fn nested<T>(&mut self, node: &impl Ranged, walk: impl FnOnce(&mut Self) -> T) -> Option<T> {
        if self.depth >= MAX_DEPTH {
            self.too_deep.get_or_insert(span_of(node.range()));
            return None;
        }
        self.depth += 1;
        let result = walk(self);
        self.depth -= 1;
        Some(result)
    }

    /// Runs `walk` where `condition` holds. A condition on mere data says nothing of the platform, and is no guard.
    fn under<T>(&mut self, condition: Term, walk: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.place.guard;
        if is_guard(&condition) {
            self.place.guard = self.module.guards.within(outer, condition.clone());
        }
        self.path.push(condition);
        let result = walk(self);
        self.path.pop();
        self.place.guard = outer;
        result
    }

    fn in_role<T>(&mut self, role: Role<'a>, walk: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.role, role);
        let result = walk(self);
        self.role = outer;
        result
    }

    /// The condition under which the current function gets here.
    fn path_condition(&self) -> Term {
        if self.path.len() > MAX_TERM_SIZE {
            Term::UNKNOWN
        } else {
            Term::all(self.path.iter().cloned()).within(MAX_TERM_SIZE)
        }
    }

    fn symbol(&mut self, qualified: &str) -> Rc<Symbol> {
        self.symbols.get(qualified).cloned().unwrap_or_else(|| self.new_symbol(qualified.into()))
    }

    fn new_symbol(&mut self, name: Name) -> Rc<Symbol> {
        let own = self.own_roots.contains(root_of(&name));
        if own {
            self.module.words.add(super::last_part(&name));
        }
        let by_name = libraries::flag(super::last_part(&name));
        let known = super::prefixes(&name).find_map(|prefix| libraries::value(prefix, super::Setting::Any));
        self.module.asks_for_rocm |= by_name.iter().chain(&known).any(asks_for_rocm);
        let is_decidable = own || known.is_some() || by_name.is_some();
        let symbol = Rc::new(Symbol {
            term: if is_decidable { Term::Name(name.clone()) } else { Term::Value(Value::Reference(name.clone())) },
            wanted: name.split(['.']).any(|part| self.surroundings.wants_word(part)),
            callable: is_decidable || libraries::is_known_function(&name),
            purpose: calls::Purpose::of(&name),
            name: name.clone(),
            own,
        });
        self.symbols.insert(name, symbol.clone());
        symbol
    }
}

fn root_of(name: &str) -> &str {
    name.bytes().position(|byte| byte == b'.').map_or(name, |dot| &name[..dot])
}

fn any_part(term: &Term, holds: &impl Fn(&Term) -> bool) -> bool {
    holds(term) || term.operands().iter().any(|operand| any_part(operand, holds))
}

/// Whether a term may come out differently from one platform or installation to another.
#[inline]
fn is_about_platform(term: &Term) -> bool {
    !term.is_unknown()
        && any_part(term, &|part| match part {
            Term::Name(_) | Term::Platform(_) => true,
            Term::Value(Value::Function(result)) => is_about_platform(result),
            Term::Call(parts) => {
                matches!(parts.first().and_then(libraries::alias), Some(callee) if callee.contains('.'))
            }
            _ => false,
        })
}

fn is_guard(condition: &Term) -> bool {
    *condition == Term::FALSE || is_about_platform(condition)
}

fn asks_for_rocm(term: &Term) -> bool {
    any_part(term, &|part| {
        matches!(
            part,
            Term::Platform(Property::IsRocm | Property::RocmVersion | Property::HipVersion | Property::Architecture)
        )
    })
}
