//! Calls, and the dictionaries that may become their keywords.

use std::rc::Rc;

use ruff_python_ast::visitor::Visitor;
use ruff_python_ast::{self as ast, Expr};
use ruff_text_size::{Ranged, TextRange};

use super::definitions::RAISES;
use super::{Role, Symbol, Walker};
use crate::guard::{Term, Value};
use crate::python::meaning::libraries;
use crate::python::{Argument, Call, Callee, Name, last_part, span_of};

const IMPORTERS: [&str; 3] = ["importlib.import_module", "__import__", "pytest.importorskip"];
const SHELL_RUNNERS: [&str; 10] = [
    "os.system",
    "os.popen",
    "subprocess.run",
    "subprocess.call",
    "subprocess.check_call",
    "subprocess.check_output",
    "subprocess.Popen",
    "subprocess.getoutput",
    "subprocess.getstatusoutput",
    "asyncio.create_subprocess_shell",
];
/// Calls whose text is for people, or is only looked for.
const SPEAKERS: [&str; 17] = [
    "print",
    "warn",
    "warning",
    "warning_once",
    "info",
    "debug",
    "error",
    "exception",
    "critical",
    "add_argument",
    "skip",
    "startswith",
    "endswith",
    "remove",
    "which",
    "assertIn",
    "assertEqual",
];
/// Calls that raise on `None` where they want a version or a path.
const DEMANDING: [&str; 7] = ["int", "float", "len", "os.path.join", "os.path.exists", "os.path.isdir", "pathlib.Path"];
/// Words in the names of helpers that raise unless something holds.
const DEMANDS: [&str; 10] =
    ["require", "check", "ensure", "assert_", "verify", "validate", "only", "need", "guard", "raise"];
const ADDERS: [&str; 5] = ["append", "extend", "insert", "update", "add"];

/// What the walker makes of a call, by its callee's name.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Purpose {
    Speaks,
    Demands,
    RunsShell,
    Imports,
    /// `pytest.param`, whose marks may skip it.
    TestCase,
    TritonLoad,
    TritonStore,
    Other,
}

impl Purpose {
    pub fn of(callee: &str) -> Self {
        match callee {
            _ if SPEAKERS.contains(&last_part(callee)) || callee.ends_with("Error") => Self::Speaks,
            _ if DEMANDING.contains(&callee) || libraries::parses_version(callee) => Self::Demands,
            _ if SHELL_RUNNERS.contains(&callee) => Self::RunsShell,
            _ if IMPORTERS.contains(&callee) => Self::Imports,
            "pytest.param" => Self::TestCase,
            // Projects often pass `tl` on through a module of their own.
            _ if callee == "triton.language.load" || callee.ends_with(".tl.load") => Self::TritonLoad,
            _ if callee == "triton.language.store" || callee.ends_with(".tl.store") => Self::TritonStore,
            _ => Self::Other,
        }
    }
}

/// Whether a function with this name only prints, logs or warns.
pub fn is_for_people(function: &str) -> bool {
    let level = function.trim_end_matches("_once");
    matches!(
        level,
        "print"
            | "pprint"
            | "echo"
            | "log"
            | "debug"
            | "info"
            | "warn"
            | "warning"
            | "error"
            | "exception"
            | "critical"
    )
}

impl<'a> Walker<'a> {
    /// A statement that is just an expression; returns the condition under which it does not come back.
    pub(super) fn expression_statement(&mut self, expression: &'a Expr) -> Term {
        let Expr::Call(call) = expression else {
            // A string by itself is a docstring.
            if !expression.is_string_literal_expr() {
                self.visit_expr(expression);
            }
            return Term::FALSE;
        };
        self.module.runs |= self.frames.len() == 1;
        let symbol = match call.func.as_attribute_expr() {
            Some(method) if ADDERS.contains(&method.attr.as_str()) && self.resolve(&call.func).is_none() => {
                self.add_to(&method.value, |walker| {
                    walker.arguments(call, false);
                    if walker.has_wanted_keyword(call) {
                        walker.keep_call(call, Callee::Dictionary);
                    }
                });
                self.probe_addition(&method.value, &call.arguments.args);
                if method.attr.as_str() == "append" {
                    self.sequence(&call.arguments.args, Some(span_of(method.attr.range)));
                }
                None
            }
            _ => self.nested(call, |walker| walker.call(call)).flatten(),
        };
        let Some(symbol) = symbol else { return Term::FALSE };
        match (&*symbol.name, last_part(&symbol.name)) {
            ("sys.exit" | "exit" | "quit" | "os._exit", _) => return self.refuse(call),
            ("pytest.skip" | "pytest.xfail", _) | (_, "skipTest") => return Term::TRUE,
            // A helper such as `require_nvidia()`.
            (_, function)
                if symbol.own && call.arguments.len() <= 2 && DEMANDS.iter().any(|verb| function.contains(verb)) =>
            {
                let raises = Term::Attribute(Term::Value(Value::Reference(symbol.name.clone())).into(), RAISES.into());
                self.place.guard = self.module.guards.after_exit(self.place.guard, Term::Call([raises].into()));
            }
            _ => {}
        }
        Term::FALSE
    }

    /// Returns the callee, where it has a name.
    pub(super) fn call(&mut self, call: &'a ast::ExprCall) -> Option<Rc<Symbol>> {
        let symbol = self.in_role(Role { inert: false, condition: None, ..self.role }, |walker| match &*call.func {
            Expr::Name(_) | Expr::Attribute(_) => walker.mention(&call.func),
            other => {
                walker.visit_expr(other);
                None
            }
        });
        let method = call.func.as_attribute_expr().map(|method| method.attr.as_str());
        let (speaks, is_wanted) = match (&symbol, method) {
            (Some(symbol), _) => {
                call.arguments.args.first().into_iter().for_each(|first| self.special_call(symbol, call, first));
                let is_wanted = symbol.wanted && self.surroundings.wants_word(last_part(&symbol.name));
                (symbol.purpose == Purpose::Speaks, is_wanted)
            }
            (None, Some(method)) => (SPEAKERS.contains(&method), self.surroundings.wants_word(method)),
            (None, None) => (false, false),
        };
        let outer = self.place.guard;
        if symbol.as_ref().is_some_and(|symbol| symbol.purpose == Purpose::TestCase)
            && let Some(marks) = call.arguments.find_keyword("marks")
        {
            let skipped = self.any_skip_condition(&marks.value);
            self.place.guard = self.module.guards.after_exit(outer, skipped);
        }
        self.arguments(call, speaks);
        self.probe_call(call, symbol.as_ref().map(|symbol| &*symbol.name));
        self.place.guard = outer;
        if is_wanted || self.has_wanted_keyword(call) {
            let callee = match (&symbol, method) {
                (Some(symbol), _) if &*symbol.name == "dict" => Callee::Dictionary,
                (Some(symbol), _) => Callee::Named(symbol.name.clone()),
                (None, Some(method)) => Callee::Named(format!(".{method}").into()),
                (None, None) if call.func.is_subscript_expr() => Callee::Launch,
                (None, None) => Callee::Named(Name::default()),
            };
            self.keep_call(call, callee);
        }
        symbol
    }

    fn has_wanted_keyword(&self, call: &ast::ExprCall) -> bool {
        call.arguments
            .keywords
            .iter()
            .filter_map(|keyword| keyword.arg.as_ref())
            .any(|name| self.surroundings.wants_word(name))
    }

    fn special_call(&mut self, callee: &Symbol, call: &'a ast::ExprCall, first: &'a Expr) {
        match callee.purpose {
            Purpose::Demands => self.demand(first, call),
            Purpose::RunsShell => self.command(first),
            Purpose::TritonStore => _ = self.loads_after_store.get_or_insert_default(),
            Purpose::TritonLoad if self.loads_after_store.is_some() => {
                let site = self.plain_site(call);
                self.loads_after_store.get_or_insert_default().push(site);
            }
            Purpose::Imports if let Term::Value(Value::Text(written)) = self.lower(first) => {
                let module = written.trim_start_matches('.');
                let level = (written.len() - module.len()) as u32;
                self.add_import(call.range(), level, module, Vec::new(), callee.name.starts_with("pytest"));
            }
            _ => {}
        }
    }

    /// `speaks` is for a call whose text is for people.
    fn arguments(&mut self, call: &'a ast::ExprCall, speaks: bool) {
        let role = Role { inert: speaks, ..self.role };
        self.in_role(role, |walker| call.arguments.args.iter().for_each(|argument| walker.visit_expr(argument)));
        for keyword in &call.arguments.keywords {
            let name = keyword.arg.as_deref();
            let is_prose = matches!(name, Some("help" | "reason" | "description" | "msg" | "doc"));
            let outermost = role.keyword.filter(|outer| outer.ends_with("require")).or(name);
            self.in_role(Role { keyword: outermost, inert: speaks || is_prose, ..role }, |walker| {
                walker.visit_expr(&keyword.value)
            });
        }
    }

    fn keep_call(&mut self, call: &'a ast::ExprCall, callee: Callee) {
        let positional = call.arguments.args.iter().map(|value| (None, value.range(), value));
        let keywords = call
            .arguments
            .keywords
            .iter()
            .filter_map(|keyword| Some((Some(keyword.arg.as_deref()?), keyword.range(), &keyword.value)));
        self.add_call(call.range(), callee, positional.chain(keywords));
    }

    pub(super) fn dictionary(&mut self, dictionary: &'a ast::ExprDict) {
        for item in &dictionary.items {
            item.key.iter().for_each(|key| self.visit_inert(key));
            self.visit_expr(&item.value);
        }
        let entries = dictionary.items.iter().filter_map(|item| Some((item.key.as_ref()?, &item.value)));
        self.add_entries(dictionary.range(), entries);
    }

    /// `target[key] = value`.
    pub(super) fn entry(&mut self, key: &'a Expr, value: &'a Expr) {
        self.visit_inert(key);
        self.visit_expr(value);
        self.add_entries(key.range().cover(value.range()), std::iter::once((key, value)));
    }

    fn add_entries(&mut self, range: TextRange, entries: impl Iterator<Item = (&'a Expr, &'a Expr)> + Clone) {
        let named = entries.filter_map(|(key, value)| {
            Some((Some(key.as_string_literal_expr()?.value.to_str()), key.range().cover(value.range()), value))
        });
        if named.clone().any(|(key, ..)| key.is_some_and(|key| self.surroundings.wants_word(key))) {
            self.add_call(range, Callee::Dictionary, named);
        }
    }

    fn add_call(
        &mut self,
        range: TextRange,
        callee: Callee,
        arguments: impl Iterator<Item = (Option<&'a str>, TextRange, &'a Expr)>,
    ) {
        let argument = |(keyword, range, value): (Option<&str>, _, &'a Expr)| Argument {
            keyword: keyword.map(Into::into),
            span: span_of(range),
            value_span: span_of(value.range()),
            value: self.lower(value),
        };
        let arguments = arguments.map(argument).collect();
        let site = self.site(&range);
        self.module.calls.push(Call { site, callee, arguments });
    }
}
