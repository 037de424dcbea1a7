//! What a file gives names to, kept as text so that it outlives the file's tokens.

use std::sync::{Arc, OnceLock};

use rocready_core::Span;

use super::{Code, Items, Kind, Tokens, lower_text, names_in};
use crate::guard::{Term, Value};

/// How much of a definition's text is kept.
const MAX_BODY_BYTES: usize = 512;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    Macro,
    MacroWithParameters,
    /// `#undef`.
    Undefine,
    /// A constant or an enumerator.
    Constant,
    Variable,
    /// `typedef` or `using`.
    Alias,
    /// `namespace a = b;`.
    Namespace,
    Type,
    Function,
}

#[derive(Clone, Debug)]
pub struct Definition {
    pub name: Box<str>,
    pub form: Form,
    /// A macro's parameters, the type of a constant or variable, or what a function returns.
    pub head: Box<str>,
    /// The start of a macro's body, a constant's value, what an alias stands for, or what a one-line function returns.
    pub body: Box<str>,
    pub span: Span,
    term: OnceLock<Box<Term>>,
}

impl Definition {
    pub(super) fn new(name: &str, form: Form, head: &str, body: &str, span: Span) -> Self {
        let start_of = |text: &str| text[..text.floor_char_boundary(MAX_BODY_BYTES)].trim().into();
        Self { name: name.into(), form, head: start_of(head), body: start_of(body), span, term: OnceLock::new() }
    }

    /// What the name comes to in an expression.
    pub fn term(&self) -> &Term {
        self.term.get_or_init(|| self.lower().into())
    }

    fn lower(&self) -> Term {
        let function = |result: Term| Term::Value(Value::Function(Arc::new(result)));
        match self.form {
            _ if self.body.len() + 4 > MAX_BODY_BYTES => Term::UNKNOWN,
            Form::Macro | Form::Constant => lower_text(&self.body, &[]),
            Form::MacroWithParameters => function(lower_text(&self.body, &names_in(&self.head).collect::<Vec<_>>())),
            Form::Function => function(lower_text(&self.body, &[])),
            _ => Term::UNKNOWN,
        }
    }
}

/// Definitions that can be looked up by name.
#[derive(Clone, Debug, Default)]
pub struct Definitions(Vec<Definition>);

impl FromIterator<Definition> for Definitions {
    fn from_iter<I: IntoIterator<Item = Definition>>(definitions: I) -> Self {
        let mut sorted: Vec<Definition> = definitions.into_iter().collect();
        sorted.sort_unstable_by(|a, b| (&a.name, a.span).cmp(&(&b.name, b.span)));
        sorted.shrink_to_fit();
        Self(sorted)
    }
}

impl Definitions {
    /// The definitions of a name, in the order of the file.
    pub fn named(&self, name: &str) -> &[Definition] {
        let rest = &self.0[self.0.partition_point(|definition| &*definition.name < name)..];
        let is_it = |definition: &Definition| &*definition.name == name;
        // Nearly every name has one definition or none.
        let count = rest.iter().take(2).take_while(|definition| is_it(definition)).count();
        &rest[..if count < 2 { count } else { rest.partition_point(is_it) }]
    }

    /// Every definition, by name.
    pub fn iter(&self) -> std::slice::Iter<'_, Definition> {
        self.0.iter()
    }
}

impl Items {
    /// What the file declares outside functions and macros.
    pub fn definitions(&self, code: &Code) -> Vec<Definition> {
        let mut found = Vec::new();
        for item in self.iter().filter(|item| code.main.contains(&item.name)) {
            let (name, span) = (code.text(item.name), code.span(item.name));
            let body = code.inside(item.body);
            let is_one_line = code.is(body.start, "return") && code.statement_end(body.start) + 1 == body.end;
            let result = if is_one_line { code.text_of(body.start + 1..body.end - 1) } else { "" };
            found.push(match item.parameters {
                Some(_) => Definition::new(name, Form::Function, code.text_of(item.specifiers()), result, span),
                None => Definition::new(name, Form::Type, "", "", span),
            });
        }
        for statement in &self.declarations {
            declared(code, statement.clone(), &mut found);
        }
        found
    }
}

fn declared(code: &Code, statement: Tokens, found: &mut Vec<Definition>) {
    let Tokens { start, end } = statement;
    let mut add = |name: usize, form: Form, head: Tokens, body: Tokens| {
        if code.is_name(name) {
            let span = code.span_of(name..body.end.max(name + 1));
            found.push(Definition::new(code.text(name), form, code.text_of(head), code.text_of(body), span));
        }
    };
    let is_enum = code.contains(start..end.min(start + 2), "enum");
    let list = code.top_level(start..end).find(|&at| is_enum && code.is(at, "{"));
    for enumerator in list.map(|open| code.split(code.inside(open))).unwrap_or_default() {
        add(enumerator.start, Form::Constant, 0..0, (enumerator.start + 2).min(enumerator.end)..enumerator.end);
    }
    match (code.text(start), code.text(start + 2)) {
        ("namespace", "=") => add(start + 1, Form::Namespace, 0..0, start + 3..end),
        ("using", "=") => add(start + 1, Form::Alias, 0..0, start + 3..end),
        ("using" | "friend" | "static_assert", _) => {}
        ("typedef", _) if code.kind(end - 1) == Kind::Close => {
            // `typedef R (*name)(arguments)` and `typedef T name __attribute__((...))`.
            let last = code.before(end);
            add(if code.is(last - 1, ")") { last - 2 } else { code.before(last - 1) }, Form::Type, 0..0, 0..0);
        }
        ("typedef", _) => add(end - 1, Form::Alias, 0..0, start + 1..end - 1),
        // What is left of `typedef struct { ... } name;`.
        _ if start + 1 == end => add(start, Form::Type, 0..0, 0..0),
        ("struct" | "class" | "union", ";") => add(start + 1, Form::Type, 0..0, 0..0),
        _ => {
            let mut names = code.top_level(start..end).filter(|&at| code.is_name(at));
            let Some(first) = names.find_map(|at| code.declared_at(at)) else { return };
            let others =
                code.split(first.name..end).into_iter().skip(1).filter_map(|part| code.declared_at(part.start));
            let is_constant = code.names(first.specifiers.clone()).any(|(_, word)| word.starts_with("const"));
            for variable in std::iter::once(first.clone()).chain(others) {
                match variable.value {
                    _ if code.is(variable.name + 1, "(") => {
                        add(variable.name, Form::Function, variable.specifiers, 0..0)
                    }
                    Some(value) if is_constant => add(variable.name, Form::Constant, variable.specifiers, value),
                    _ => add(variable.name, Form::Variable, variable.specifiers, 0..0),
                }
            }
        }
    }
}
