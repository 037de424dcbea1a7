//! Local variables and parameters, found by looking back from a use.

use super::types::is_statement_word;
use super::{Code, Kind, Tokens};

/// How many tokens and closed blocks a search looks through, so that one huge function takes no quadratic time.
const MAX_SEARCHED_TOKENS: usize = 3000;

#[derive(Clone, Debug)]
pub struct Variable {
    pub name: usize,
    /// The type and its specifiers.
    pub specifiers: Tokens,
    /// What it starts as; for a parameter, its default.
    pub value: Option<Tokens>,
    pub is_parameter: bool,
}

impl Code<'_> {
    /// The declaration of `name` that is in scope at `at`, and no earlier than `floor`.
    pub fn variable(&self, name: &str, at: usize, floor: usize) -> Option<Variable> {
        let mut here = at;
        for _ in 0..MAX_SEARCHED_TOKENS {
            if here <= floor || self.kind(here) == Kind::End {
                break;
            }
            let token = self.tokens[here];
            let first = || self.source.as_bytes()[token.start as usize];
            if token.extent as usize == name.len()
                && name.as_bytes().first() == Some(&first())
                && self.is(here, name)
                && let Some(variable) = self.declared_at(here)
            {
                return Some(variable);
            }
            // A closed block is out of scope, but a head in round brackets declares for what follows it.
            let is_closed_block =
                token.kind == Kind::Close && first() == b'}' && !self.is(token.parent as usize - 1, "enum");
            here = if is_closed_block { token.parent as usize } else { here } - 1;
        }
        None
    }

    /// The variable that the name here declares, if it declares one.
    pub fn declared_at(&self, name: usize) -> Option<Variable> {
        if !matches!(self.text(name + 1), "=" | ";" | "," | "(" | "[" | "{" | ")" | ">" | ":") {
            return None;
        }
        let list = self.parent(name).filter(|&open| self.is(open, "("));
        let is_parameter = list.is_some_and(|open| !matches!(self.text(open - 1), "for" | "if" | "while"));
        let specifiers = match self.text(name - 1) {
            "{" | "," if self.parent(name).is_some_and(|open| self.is(open - 1, "enum")) => name..name,
            "," if !is_parameter => self.shared_specifiers(name)?,
            _ => self.specifiers_before(name)?,
        };
        let in_template_head = matches!(self.text(specifiers.start - 1), "<" | ",") && list.is_none();
        let is_product =
            is_parameter && !self.declares_parameters(list?) || self.is(name + 1, ">") && !in_template_head;
        if is_product {
            return None;
        }
        let value = match self.text(name + 1) {
            "=" => Some(name + 2..self.initializer_end(name + 2, in_template_head)),
            "(" | "{" => Some(self.inside(name + 1)),
            _ => None,
        };
        Some(Variable { name, specifiers, value, is_parameter: is_parameter || in_template_head })
    }

    /// Whether the variable is written to after its declaration, as far as a bounded search can tell.
    pub fn is_reassigned(&self, variable: &Variable) -> bool {
        let name = self.text(variable.name);
        let block = self.enclosing(variable.name).find(|&open| self.is(open, "{"));
        let end = block.and_then(|open| self.closer(open)).unwrap_or(variable.name);
        (variable.name + 1..end).take(MAX_SEARCHED_TOKENS).any(|at| self.is(at, name) && self.is_written(at))
    }

    /// Whether the name here is assigned, stepped, or has its address passed on.
    pub fn is_written(&self, at: usize) -> bool {
        let next = self.text(at + 1);
        let assigns = next.ends_with('=') && !matches!(next, "==" | "!=" | "<=" | ">=");
        let is_passed = self.is(at - 1, "&") && matches!(self.text(at - 2), "(" | ",");
        !self.is_member(at)
            && (assigns || is_passed || [next, self.text(at - 1)].iter().any(|&t| t == "++" || t == "--"))
    }

    /// The type before a declared name, which must start a statement, a parameter or a loop head.
    pub(super) fn specifiers_before(&self, name: usize) -> Option<Tokens> {
        const MAX_SPECIFIERS: usize = 24;
        let mut start = name;
        for _ in 0..MAX_SPECIFIERS {
            let previous = self.before(start);
            start = match self.text(start - 1) {
                "*" | "&" | "&&" | "::" => previous,
                ">" | ">>" => match self.angle_opener(previous) {
                    Some(open) if self.is(open - 1, "template") => break,
                    open => open?,
                },
                ")" if self.text(previous - 1).contains("align") => previous,
                word if is_statement_word(word) => return None,
                _ if self.is_name(start - 1) => previous,
                _ => break,
            };
        }
        let stands_first = matches!(self.text(start - 1), ";" | "{" | "}" | "(" | "," | ":" | "<" | ">" | ")" | "");
        (start < name && stands_first && self.is_name(start) && !self.is(name - 1, "::")).then_some(start..name)
    }

    /// The `int` of `int a = 1, b = 2`, for `b`.
    fn shared_specifiers(&self, name: usize) -> Option<Tokens> {
        let statement = self.statement(name);
        let ends_first = |&at: &usize| matches!(self.text(at), "=" | "," | "[" | "(");
        let first = self.top_level(statement.start..name).find(ends_first)? - 1;
        let specifiers = self.is_name(first).then(|| self.specifiers_before(first))??;
        // A comma between template arguments declares nothing.
        self.split(first..statement.end).iter().any(|part| part.start == name).then_some(specifiers)
    }

    /// Tells `f(int* a) {` from the call `f(n * a);`.
    fn declares_parameters(&self, open: usize) -> bool {
        let next = self.after(open);
        !self.is(open - 1, "constexpr") && (self.is_name(next) || matches!(self.text(next), "{" | ":" | "->"))
    }

    fn initializer_end(&self, start: usize, in_template_head: bool) -> usize {
        let end = self.statement_end(start);
        let first = self.split(start..end).first().map_or(start, |first| first.end);
        self.top_level(start..first).find(|&at| in_template_head && self.is(at, ">")).unwrap_or(first)
    }
}
