//! The parser's ways in, its position among the tokens, and the names in scope.

use std::borrow::Cow;

use rustc_hash::FxHashMap;

use super::expand::{Excerpt, Expanded, Preprocessor, Token, expand};
use super::slice::Criterion;
use super::tree::{Body, Change, Local, Site, Slot, Statement};
use crate::cpp::Kind;

/// How deep statements and expressions may nest. What lies deeper is unknown.
const MAX_DEPTH: usize = 160;
/// How many nested parts may be tried for each token, since a declaration that fails is read again as an expression.
const TRIES_PER_TOKEN: usize = 32;

/// The stretches of a function or a class, each without the brackets around it.
#[derive(Clone, Copy)]
pub struct Parts<'a> {
    pub template: Excerpt<'a>,
    /// The specifiers and the result type.
    pub specifiers: Excerpt<'a>,
    pub parameters: Excerpt<'a>,
    /// What follows the parameters, such as a constructor's initializers.
    pub trailer: Excerpt<'a>,
    pub body: Excerpt<'a>,
}

/// With a `criterion`, only the slice for that is read.
pub fn parse_function<'a>(
    parts: Parts<'a>,
    preprocessor: &dyn Preprocessor<'a>,
    criterion: Option<&dyn Criterion>,
) -> Body {
    let mut parser = Parser::default();
    parser.body.template_parameters = parser.load(parts.template, preprocessor).parameters();
    parser.body.result = parser.load(parts.specifiers, preprocessor).result_type();
    parser.body.parameters = parser.load(parts.parameters, preprocessor).parameters();
    parser.body.statements = parser.load(parts.trailer, preprocessor).initializers();
    let statements = parser.take_tokens(expand(parts.body, preprocessor, criterion)).statements();
    parser.body.statements.extend(statements);
    parser.body
}

/// The data members, constants and aliases of a class. Its functions and inner classes are passed over.
pub fn parse_class<'a>(parts: Parts<'a>, preprocessor: &dyn Preprocessor<'a>) -> Body {
    let mut parser = Parser::default();
    parser.body.template_parameters = parser.load(parts.template, preprocessor).parameters();
    parser.body.statements = parser.load(parts.body, preprocessor).members();
    parser.body
}

pub fn parse_statements<'a>(excerpt: Excerpt<'a>, preprocessor: &dyn Preprocessor<'a>) -> Body {
    let mut parser = Parser::default();
    parser.body.statements = parser.load(excerpt, preprocessor).statements();
    parser.body
}

/// A body that returns an expression or a type.
pub fn parse_expression<'a>(excerpt: Excerpt<'a>, preprocessor: &dyn Preprocessor<'a>) -> Body {
    let mut parser = Parser::default();
    let end = parser.load(excerpt, preprocessor).end;
    parser.body.statements = vec![Statement::Return(Some(parser.type_or_expression(end)))];
    parser.body
}

#[derive(Default)]
pub(super) struct Parser<'a> {
    /// `>>` is two tokens here, so that each `>` can close template arguments.
    pub tokens: Vec<Token<'a>>,
    /// For an opening bracket, the index of the one that closes it; else 0.
    closers: Vec<usize>,
    pub at: usize,
    /// The end of the part that is being read.
    pub end: usize,
    depth: usize,
    tries: usize,
    pub body: Body,
    /// The innermost local of each name.
    names: FxHashMap<Cow<'a, str>, Slot>,
    /// The declarations in scope, each with the local that it hides.
    scope: Vec<(Cow<'a, str>, Option<Slot>)>,
    /// Every assignment to a local so far.
    pub changes: Vec<(Slot, Change)>,
    /// The labels in scope, each with how many `goto`s have jumped back to it.
    pub labels: Vec<(Cow<'a, str>, usize)>,
}

impl<'a> Parser<'a> {
    fn load(&mut self, excerpt: Excerpt<'a>, preprocessor: &dyn Preprocessor<'a>) -> &mut Self {
        self.take_tokens(if excerpt.text.is_empty() {
            Expanded::default()
        } else {
            expand(excerpt, preprocessor, None)
        })
    }

    fn take_tokens(&mut self, Expanded { tokens, is_partial, is_sliced }: Expanded<'a>) -> &mut Self {
        self.body.is_partial |= is_partial;
        self.body.is_sliced |= is_sliced;
        self.tokens = Vec::with_capacity(tokens.len());
        for mut token in tokens {
            if token.text == ">>" {
                token.text = ">".into();
                self.tokens.push(token.clone());
            }
            self.tokens.push(token);
        }
        self.closers = closers(&self.tokens);
        (self.at, self.end, self.tries) = (0, self.tokens.len(), TRIES_PER_TOKEN * (self.tokens.len() + 1));
        self
    }

    #[inline]
    pub fn text(&self, at: usize) -> &str {
        if at < self.end { &self.tokens[at].text } else { "" }
    }

    #[inline]
    pub fn kind(&self, at: usize) -> Kind {
        if at < self.end { self.tokens[at].kind } else { Kind::End }
    }

    #[inline]
    pub fn peek(&self) -> &str {
        self.text(self.at)
    }

    pub fn is_name(&self, at: usize) -> bool {
        self.kind(at) == Kind::Name
    }

    pub fn is_done(&self) -> bool {
        self.at >= self.end
    }

    #[inline]
    pub fn take(&mut self, text: &str) -> bool {
        let found = self.peek() == text;
        self.at += usize::from(found);
        found
    }

    pub fn closer(&self, open: usize) -> Option<usize> {
        self.closers.get(open).copied().filter(|&close| close != 0 && close < self.end)
    }

    /// The token after this one, or after the whole group that it opens.
    pub fn after(&self, at: usize) -> usize {
        self.closer(at).unwrap_or(at) + 1
    }

    /// The next token with this text, outside brackets, or the end.
    #[inline]
    pub fn find(&self, text: &str) -> usize {
        let mut at = self.at;
        while at < self.end && self.text(at) != text {
            at = self.after(at);
        }
        at.min(self.end)
    }

    /// Reads the tokens up to `end`, and then stands there.
    pub fn up_to<T>(&mut self, end: usize, read: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.end;
        self.end = end.min(outer);
        let result = read(self);
        (self.at, self.end) = (self.end, outer);
        result
    }

    /// Reads the inside of the bracket here, if it is of this kind, and passes it.
    pub fn bracketed<T>(&mut self, open: &str, read: impl FnOnce(&mut Self) -> T) -> Option<T> {
        let close = self.closer(self.at).filter(|_| self.peek() == open)?;
        self.at += 1;
        let result = self.up_to(close, read);
        self.at += 1;
        Some(result)
    }

    /// Runs a parser that may call itself. Where it fails, nothing is taken.
    pub fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let (start, depth) = (self.at, self.depth);
        let result = self.deepen().and_then(|()| read(self));
        self.depth = depth;
        if result.is_none() {
            self.at = start;
        }
        result
    }

    /// Counts one more level of the tree, until the nested part around it ends.
    pub fn deepen(&mut self) -> Option<()> {
        self.tries = self.tries.checked_sub(1)?;
        self.depth += 1;
        (self.depth <= MAX_DEPTH).then_some(())
    }

    /// The site of the tokens from `start` to here.
    pub fn site_from(&self, start: usize) -> Site {
        let (Some(first), Some(last)) = (self.tokens.get(start), self.tokens.get(self.at.saturating_sub(1).max(start)))
        else {
            return Site::default();
        };
        let used = first.site.used.to(last.site.used);
        let is_one_text = first.expansion == last.expansion;
        Site { written: if is_one_text { first.site.written.to(last.site.written) } else { used }, used }
    }

    /// Notes tokens that could not be read. They matter if they may decide which threads run what.
    pub fn give_up(&mut self, start: usize) {
        let is_flow = |token: &Token| matches!(&*token.text, "return" | "while" | "for" | "goto" | "__syncthreads");
        self.body.is_partial |= self.tokens[start.min(self.at)..self.at].iter().any(is_flow);
    }

    pub fn local(&self, at: usize) -> Option<Slot> {
        self.names.get(self.text(at)).copied()
    }

    /// Whether the name here is a local variable, and not a type.
    pub fn is_variable(&self, at: usize) -> bool {
        self.local(at).is_some_and(|slot| !self.body.locals[slot].is_type)
    }

    /// Declares the name here, or a local with no name.
    pub fn declare(&mut self, name: Option<usize>, is_type: bool) -> Slot {
        let slot = self.body.locals.len();
        let token = name.map(|at| &self.tokens[at]);
        let (text, place) = token.map(|token| (token.text.clone(), token.site.written)).unwrap_or_default();
        self.body.locals.push(Local { name: (*text).into(), place, is_type });
        if name.is_some() {
            let hidden = self.names.insert(text.clone(), slot);
            self.scope.push((text, hidden));
        }
        slot
    }

    pub fn scoped<T>(&mut self, read: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.scope.len();
        let result = read(self);
        for (name, hidden) in self.scope.drain(outer..).rev() {
            match hidden {
                Some(slot) => self.names.insert(name, slot),
                None => self.names.remove(&name),
            };
        }
        result
    }
}

/// Brackets are matched again, since macros and `#if`s may have moved them.
fn closers(tokens: &[Token]) -> Vec<usize> {
    let mut closers = vec![0; tokens.len()];
    let mut open: Vec<(usize, u8)> = Vec::new();
    for (at, token) in tokens.iter().enumerate() {
        match token.text.as_bytes() {
            b"(" => open.push((at, b')')),
            b"[" => open.push((at, b']')),
            b"{" => open.push((at, b'}')),
            &[close @ (b')' | b']' | b'}')] => {
                // A brace ends whatever was left open inside it.
                while close == b'}' && open.last().is_some_and(|last| last.1 != close) {
                    open.pop();
                }
                if let Some((opener, _)) = open.pop_if(|last| last.1 == close) {
                    closers[opener] = at;
                }
            }
            _ => {}
        }
    }
    closers
}
