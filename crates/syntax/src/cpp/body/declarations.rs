//! Types, qualified names, and the declarations of variables, parameters and aliases.

use super::parser::{List, Parser};
use super::tree::{Declaration, Expression, Node, Path, Place, Segment, Statement, Type};
use super::words::Name;
use crate::cpp::Kind;

/// How many tokens and bracketed groups a list of template arguments may have.
const MAX_TEMPLATE_TOKENS: usize = 400;

/// Words that start a statement or an expression, and never a type.
pub(super) fn is_keyword(word: &str) -> bool {
    matches!(
        word,
        "if" | "else"
            | "for"
            | "while"
            | "do"
            | "switch"
            | "case"
            | "default"
            | "return"
            | "break"
            | "continue"
            | "goto"
            | "new"
            | "delete"
            | "throw"
            | "sizeof"
            | "operator"
            | "asm"
            | "__asm__"
            | "__asm"
            | "using"
            | "typedef"
            | "template"
            | "true"
            | "false"
            | "not"
            | "and"
            | "or"
            | "this"
            | "static_assert"
    )
}

/// Words beside a type that say nothing about its values.
fn is_specifier(word: &str) -> bool {
    matches!(
        word,
        "static"
            | "extern"
            | "inline"
            | "register"
            | "typename"
            | "struct"
            | "class"
            | "union"
            | "mutable"
            | "thread_local"
            | "friend"
            | "virtual"
            | "explicit"
            | "__restrict"
            | "restrict"
            | "alignas"
    ) || word.starts_with("__") && word.ends_with("__")
}

pub(super) fn is_builtin_type(word: &str) -> bool {
    matches!(word, "unsigned" | "signed" | "long" | "short" | "int" | "char")
}

/// The words of a built-in integer type, which may come in any order.
#[derive(Default)]
struct IntegerWords {
    is_present: bool,
    is_unsigned: bool,
    /// An index into [`INTEGERS`].
    size: usize,
}

/// The shortest spellings of the built-in integers, signed and unsigned.
static INTEGERS: [[Name; 2]; 4] = [
    [Name::constant("int", Some(4)), Name::constant("unsigned int", Some(4))],
    [Name::constant("long", Some(8)), Name::constant("unsigned long", Some(8))],
    [Name::constant("short", Some(2)), Name::constant("unsigned short", Some(2))],
    [Name::constant("char", Some(1)), Name::constant("unsigned char", Some(1))],
];

impl IntegerWords {
    fn add(&mut self, word: &str) {
        self.is_present = true;
        self.is_unsigned |= word == "unsigned";
        self.size = INTEGERS[1..].iter().position(|names| names[0].text == word).map_or(self.size, |at| at + 1);
    }

    fn segment(&self) -> Segment<'static> {
        Segment { name: &INTEGERS[self.size][usize::from(self.is_unsigned)], arguments: None, place: Place::default() }
    }
}

impl<'a> Parser<'_, 'a> {
    /// A type up to its first `*` or `&`.
    pub(super) fn base_type(&mut self) -> Option<Type<'a>> {
        let (start, mut found, mut integer) = (self.at, Type::default(), IntegerWords::default());
        while self.is_name(self.at) || self.peek() == "::" {
            let has_base = integer.is_present || !found.path.segments.is_empty();
            match self.peek() {
                "const" | "constexpr" => found.is_const = true,
                "volatile" => found.is_volatile = true,
                "__shared__" => found.is_shared = true,
                word if is_builtin_type(word) => integer.add(word),
                word if is_specifier(word) => {
                    if self.text(self.at + 1) == "(" {
                        self.at = self.after(self.at + 1) - 1;
                    }
                }
                word if is_keyword(word) => break,
                // Of two names before the declared one, the first is a macro from outside the project.
                _ if has_base && !self.is_name(self.at + 1) && !matches!(self.text(self.at + 1), "::" | "*" | "&") => {
                    break;
                }
                _ if has_base && is_specifier(self.text(self.at + 1)) => break,
                _ if !has_base && self.is_variable(self.at) => return None,
                word => {
                    let is_deduced = word == "decltype";
                    found.path = self.path(true)?;
                    if is_deduced {
                        self.at = self.after(self.at);
                    }
                    continue;
                }
            }
            self.at += 1;
        }
        if integer.is_present {
            found.path = Path { local: None, segments: self.keep_all(&[integer.segment()]) };
        }
        found.site = self.site_from(start);
        (!found.path.segments.is_empty()).then_some(found)
    }

    /// Adds the `*` and `&` that follow a type.
    fn indirection(&mut self, mut found: Type<'a>) -> Type<'a> {
        loop {
            match self.peek() {
                "*" => found.pointers = found.pointers.saturating_add(1),
                "&" | "&&" => found.is_reference = true,
                "const" | "volatile" | "__restrict__" | "__restrict" | "restrict" | "..." => {}
                _ => return found,
            }
            self.at += 1;
        }
    }

    /// A type that takes up all tokens to the end.
    pub(super) fn whole_type(&mut self) -> Option<Type<'a>> {
        self.nested(|parser| {
            let base = parser.base_type()?;
            Some(parser.indirection(base)).filter(|_| parser.is_done())
        })
    }

    /// The type among a function's specifiers.
    pub(super) fn result_type(&mut self) -> Option<Type<'a>> {
        let base = self.base_type()?;
        // A name that is left over is the type, after a macro from outside the project.
        let base = if self.is_name(self.at) { self.base_type().unwrap_or(base) } else { base };
        Some(self.indirection(base))
    }

    pub(super) fn path(&mut self, is_type: bool) -> Option<Path<'a>> {
        let is_global = self.take("::");
        let (local, mut segments) = (self.local(self.at).filter(|_| !is_global), List::new());
        loop {
            self.take("template");
            let (start, name) = (self.at, self.name(self.at)?);
            self.at += 1;
            let arguments = self.angle_closer(is_type).map(|close| self.template_arguments(close));
            segments.push(Segment { name, arguments, place: self.site_from(start).written });
            if !self.take("::") {
                return Some(Path { local, segments: self.keep_all(&segments) });
            }
        }
    }

    /// The `>` that closes the `<` here, if that reads as template arguments and not as a comparison.
    pub(super) fn angle_closer(&self, is_type: bool) -> Option<usize> {
        let (mut at, mut depth) = (self.at, 0);
        (self.peek() == "<").then_some(())?;
        for _ in 0..MAX_TEMPLATE_TOKENS {
            match self.text(at) {
                "<" if depth == 0 || self.is_name(at - 1) && !self.is_variable(at - 1) => depth += 1,
                ">" if depth == 1 => {
                    let is_shift = self.text(at + 1) == ">" && self.tokens[at].site == self.tokens[at + 1].site;
                    let is_operand = self.kind(at + 1) == Kind::Number || self.is_name(at + 1) && !is_type;
                    return (!is_operand && !is_shift).then_some(at);
                }
                ">" => depth -= 1,
                "&&" | "||" if self.is_variable(at + 1) && !self.is_variable(at - 1) => return None,
                ";" | "{" | "=" | "" => return None,
                _ => {}
            }
            at = self.after(at);
        }
        None
    }

    pub(super) fn template_arguments(&mut self, close: usize) -> &'a [Expression<'a>] {
        self.at += 1;
        let arguments = self.up_to(close, |parser| parser.separated(Self::type_or_expression));
        self.at += 1;
        arguments
    }

    /// Reads each part of a list up to its comma. Commas between template arguments part nothing.
    pub(super) fn separated<T: Copy>(&mut self, mut read: impl FnMut(&mut Self, usize) -> T) -> &'a [T] {
        let mut parts = List::new();
        while !self.is_done() {
            let end = self.part_end();
            parts.push(read(self, end));
            self.at = end;
            self.take(",");
        }
        self.keep_all(&parts)
    }

    /// The next `,` or `;` that is outside brackets and template arguments, or the end.
    fn part_end(&mut self) -> usize {
        let start = self.at;
        while !self.is_done() && !matches!(self.peek(), ",") && (self.peek() != ";" || self.at == start) {
            let may_be_template = self.is_name(self.at) && self.text(self.at + 1) == "<" && !self.is_variable(self.at);
            self.at = self.after(self.at);
            if may_be_template && let Some(close) = self.angle_closer(true) {
                self.at = close + 1;
            }
        }
        std::mem::replace(&mut self.at, start).min(self.end)
    }

    /// A plain name is left a path, since only the project knows whether it is a type.
    pub(super) fn type_or_expression(&mut self, end: usize) -> Expression<'a> {
        let start = self.at;
        let is_marked =
            |word: &str| is_builtin_type(word) || matches!(word, "const" | "volatile" | "typename" | "struct");
        let is_type = is_marked(self.peek()) || end > start && matches!(self.text(end - 1), "*" | "&");
        if is_type && let Some(found) = self.up_to(end, Self::whole_type) {
            return Expression { kind: Node::Type(self.keep(found)), site: self.site_from(start) };
        }
        self.at = start;
        self.expression_up_to(end)
    }

    /// The parameters of a function, a lambda or a template. One that cannot be read still takes its place.
    pub(super) fn parameters(&mut self) -> &'a [Declaration<'a>] {
        if self.peek() == "void" && self.at + 1 == self.end {
            return &[];
        }
        self.separated(|parser, end| {
            parser.up_to(end, |parser| {
                let is_type = matches!(parser.peek(), "typename" | "class")
                    && (parser.at + 2 >= parser.end
                        || matches!(parser.text(parser.at + 2), "=")
                        || parser.text(parser.at + 1) == "...");
                let declared = if is_type {
                    parser.at += 1;
                    Type::default()
                } else {
                    parser.base_type().unwrap_or_default()
                };
                parser.declarator(declared, is_type)
            })
        })
    }

    /// The name that is declared here, if there is one, with its array sizes and initializer.
    fn declarator(&mut self, base: Type<'a>, is_type: bool) -> Declaration<'a> {
        let start = self.at;
        let declared = self.indirection(base);
        // `T (&name)[4]` and `T (*name)[4]`.
        let in_brackets = self.closer(self.at).filter(|_| matches!(self.text(self.at + 1), "&" | "*"));
        let name = in_brackets.map_or(self.at, |close| close - 1);
        let name = self.is_name(name).then_some(name);
        if name.is_some() {
            self.at = self.after(self.at);
        }
        let mut bounds = List::new();
        while let Some(bound) = self.bracketed("[", |parser| parser.expression_up_to(parser.end)) {
            bounds.push(bound);
        }
        while is_specifier(self.peek()) && self.text(self.at + 1) == "(" {
            self.at = self.after(self.at + 1);
        }
        let (site, first) = (self.site_from(start), self.at);
        let value = match self.peek() {
            "=" => {
                self.at += 1;
                let end = self.part_end();
                Some(if is_type { self.type_or_expression(end) } else { self.expression_up_to(end) })
            }
            open @ ("(" | "{") => {
                let list = self.bracketed(if open == "(" { "(" } else { "{" }, Self::arguments);
                list.map(|list| Expression { kind: Node::List(list), site: self.site_from(first) })
            }
            _ => None,
        };
        let (bounds, value) = (self.keep_all(&bounds), value.map(|value| self.keep(value)));
        Declaration { slot: self.declare(name, is_type), declared, bounds, value, site }
    }

    /// Adds what the statement here declares, if it is a declaration. Its `;` is left.
    pub(super) fn declaration(&mut self, list: &mut List<Statement<'a>>) -> Option<()> {
        let found = self.nested(|parser| match parser.peek() {
            "using" => Some(parser.alias().map_or([].as_slice(), |alias| parser.keep_all(&[alias]))),
            "enum" => parser.enumerators(),
            _ => parser.variables(),
        })?;
        list.extend(found.iter().map(Statement::Declaration));
        Some(())
    }

    fn variables(&mut self) -> Option<&'a [Declaration<'a>]> {
        let (start, is_type) = (self.at, self.take("typedef"));
        let base = self.base_type()?;
        let after_type = self.at;
        let is_indirect = self.indirection(Type::default()).is_reference;
        if base.path.name() == "auto" && self.peek() == "[" {
            return self.bindings();
        }
        let follows = matches!(self.text(self.at + 1), "=" | ";" | "," | "(" | "[" | "{" | "")
            || is_specifier(self.text(self.at + 1));
        let is_named = self.is_name(self.at) && !is_keyword(self.peek()) && follows;
        let is_array_pointer = !is_indirect && self.text(self.at + 1) == "*" && self.text(self.after(self.at)) == "[";
        // A macro from outside the project, such as one for `#pragma unroll`, may stand before an assignment.
        let is_assignment = after_type == start + 1
            && self.at == after_type
            && self.is_variable(self.at)
            && base.path.local.is_none()
            && base.path.name().len() > 4
            && !base.path.name().contains(char::is_lowercase);
        (is_named && !is_assignment || is_array_pointer).then_some(())?;
        self.at = after_type;
        let mut found = smallvec::SmallVec::<[Declaration; 1]>::new();
        loop {
            let mut declaration = self.declarator(base, is_type);
            if found.is_empty() {
                declaration.site.used = base.site.used.to(declaration.site.used);
            }
            found.push(declaration);
            if !self.take(",") {
                return Some(self.keep_all(&found));
            }
        }
    }

    /// `auto [a, b] = value`. The names are declared, and their values are unknown.
    fn bindings(&mut self) -> Option<&'a [Declaration<'a>]> {
        let names =
            self.bracketed("[", |parser| parser.separated(|parser, _| parser.declarator(Type::default(), false)))?;
        let value = self.declarator(Type::default(), false);
        Some(self.keep_all(&[names, &[value]].concat()))
    }

    /// `using name = type`. Any other `using` is passed over.
    fn alias(&mut self) -> Option<Declaration<'a>> {
        let (start, end) = (self.at, self.find(";"));
        let is_alias = self.is_name(start + 1) && self.text(start + 2) == "=";
        self.at = (start + 3).min(end);
        let declared = self.up_to(end, |parser| is_alias.then(|| parser.whole_type().unwrap_or_default()))?;
        let (slot, site) = (self.declare(Some(start + 1), true), self.site_from(start));
        Some(Declaration { slot, declared, bounds: &[], value: None, site })
    }

    fn enumerators(&mut self) -> Option<&'a [Declaration<'a>]> {
        while !matches!(self.peek(), "{" | ";" | "") {
            self.at += 1;
        }
        self.bracketed("{", |parser| {
            parser.separated(|parser, end| parser.up_to(end, |parser| parser.declarator(Type::default(), false)))
        })
    }

    /// The declarations of a class that have no function in them.
    pub(super) fn members(&mut self) -> &'a [Statement<'a>] {
        let mut list = List::new();
        while !self.is_done() {
            if matches!(self.peek(), "public" | "private" | "protected") {
                self.at = (self.at + 2).min(self.end);
                continue;
            }
            let (start, mut end, mut is_data) = (self.at, self.at, true);
            let mut holds_values = matches!(self.peek(), "enum" | "using" | "typedef");
            while end < self.end && self.text(end) != ";" {
                let text = self.text(end);
                holds_values |= is_data && text == "=";
                is_data &= holds_values || !matches!(text, "(" | "{" | "operator" | "template");
                end = self.after(end);
                if !is_data && text == "{" {
                    break;
                }
            }
            self.up_to(end, |parser| is_data.then(|| parser.declaration(&mut list)));
            self.at = end.max(start + 1).min(self.end);
        }
        self.keep_all(&list)
    }
}
