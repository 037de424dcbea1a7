//! The parser's ways in, its position among the tokens, and the names in scope.

use bumpalo::Bump;
use self_cell::{MutBorrow, self_cell};
use smallvec::SmallVec;

use super::expand::{Excerpt, Expanded, Expander, Preprocessor, Token};
use super::slice::Criterion;
use super::tree::{Body, Change, Local, Site, Slot, Statement};
use super::words::{Name, WordId, Words};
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

self_cell!(
    /// A body with the arena that holds its nodes.
    pub struct Parsed {
        owner: MutBorrow<Bump>,
        #[covariant]
        dependent: Body,
    }
);

impl Parsed {
    #[inline]
    pub fn body(&self) -> &Body<'_> {
        self.borrow_dependent()
    }
}

/// Runs a parser on about so many bytes of code.
fn parse<'t>(
    bytes: usize,
    preprocessor: &'t dyn Preprocessor,
    scratch: &'t Bump,
    read: impl for<'a> FnOnce(Expander<'t>, &'a Bump) -> Body<'a>,
) -> Parsed {
    let expander = Expander::new(Words::new(preprocessor, bytes), scratch);
    Parsed::new(MutBorrow::new(Bump::with_capacity((4 * bytes).min(1 << 16))), |arena| {
        read(expander, arena.borrow_mut())
    })
}

/// With a `criterion`, only the slice for that is read.
pub fn parse_function(parts: Parts, preprocessor: &dyn Preprocessor, criterion: Option<&dyn Criterion>) -> Parsed {
    parse(parts.parameters.text.len() + parts.body.text.len(), preprocessor, &Bump::new(), |expander, arena| {
        let mut parser = Parser::new(expander, arena);
        parser.body.template_parameters = parser.load(parts.template, None).parameters();
        parser.body.result = parser.load(parts.specifiers, None).result_type();
        parser.body.parameters = parser.load(parts.parameters, None).parameters();
        let mut list = parser.load(parts.trailer, None).initializers();
        list.extend_from_slice(parser.load(parts.body, criterion).statements());
        Body { statements: parser.keep_all(&list), ..parser.body }
    })
}

/// The data members, constants and aliases of a class. Its functions and inner classes are passed over.
pub fn parse_class(parts: Parts, preprocessor: &dyn Preprocessor) -> Parsed {
    parse(parts.body.text.len() / 8, preprocessor, &Bump::new(), |expander, arena| {
        let mut parser = Parser::new(expander, arena);
        parser.body.template_parameters = parser.load(parts.template, None).parameters();
        Body { statements: parser.load(parts.body, None).members(), ..parser.body }
    })
}

pub fn parse_statements(excerpt: Excerpt, preprocessor: &dyn Preprocessor) -> Parsed {
    parse(excerpt.text.len(), preprocessor, &Bump::new(), |expander, arena| {
        let mut parser = Parser::new(expander, arena);
        Body { statements: parser.load(excerpt, None).statements(), ..parser.body }
    })
}

/// A body that returns an expression or a type.
pub fn parse_expression(excerpt: Excerpt, preprocessor: &dyn Preprocessor) -> Parsed {
    parse(excerpt.text.len(), preprocessor, &Bump::new(), |expander, arena| {
        let mut parser = Parser::new(expander, arena);
        let end = parser.load(excerpt, None).end;
        let value = parser.type_or_expression(end);
        Body { statements: parser.keep_all(&[Statement::Return(Some(parser.keep(value)))]), ..parser.body }
    })
}

/// A list that is being read. It goes to the arena when it is whole.
pub(super) type List<T> = SmallVec<[T; 4]>;

/// What a word means in the body.
#[derive(Clone, Copy, Default)]
struct Meaning<'a> {
    name: Option<&'a Name<'a>>,
    /// The innermost local of this name, and whether that is a type.
    local: Option<(u32, bool)>,
}

pub(super) struct Parser<'t, 'a> {
    expander: Expander<'t>,
    arena: &'a Bump,
    pub tokens: Vec<Token<'t>>,
    pub at: usize,
    /// The end of the part that is being read.
    pub end: usize,
    depth: usize,
    tries: usize,
    pub body: Body<'a>,
    /// By word.
    meanings: Vec<Meaning<'a>>,
    /// The declarations in scope, each with the local that it hides.
    scope: Vec<(WordId, Option<(u32, bool)>)>,
    /// Every assignment to a local so far.
    pub changes: Vec<(Slot, Change<'a>)>,
    /// The labels in scope, each with how many `goto`s have jumped back to it.
    pub labels: Vec<(&'t str, usize)>,
}

impl<'t, 'a> Parser<'t, 'a> {
    fn new(expander: Expander<'t>, arena: &'a Bump) -> Self {
        let (tokens, body, meanings, scope, changes, labels) = Default::default();
        Self { expander, arena, tokens, at: 0, end: 0, depth: 0, tries: 0, body, meanings, scope, changes, labels }
    }

    fn load(&mut self, excerpt: Excerpt<'t>, criterion: Option<&dyn Criterion>) -> &mut Self {
        let is_empty = excerpt.text.is_empty();
        let expanded = if is_empty { Expanded::default() } else { self.expander.expand(excerpt, criterion) };
        self.body.is_partial |= expanded.is_partial;
        self.body.is_sliced |= expanded.is_sliced;
        self.tokens = expanded.tokens;
        match_brackets(&mut self.tokens);
        self.meanings.resize(self.expander.words.count(), Meaning::default());
        (self.at, self.end, self.tries) = (0, self.tokens.len(), TRIES_PER_TOKEN * (self.tokens.len() + 1));
        self
    }

    #[inline]
    pub fn keep<T: Copy>(&self, node: T) -> &'a T {
        self.arena.alloc(node)
    }

    #[inline]
    pub fn keep_all<T: Copy>(&self, nodes: &[T]) -> &'a [T] {
        if nodes.is_empty() { &[] } else { self.arena.alloc_slice_copy(nodes) }
    }

    pub fn keep_text(&self, text: &str) -> &'a str {
        self.arena.alloc_str(text)
    }

    /// The name here, if the token is one.
    pub fn name(&mut self, at: usize) -> Option<&'a Name<'a>> {
        let Token { word, text, .. } = self.is_name(at).then(|| self.tokens[at])?;
        let arena = self.arena;
        Some(self.meanings[word as usize].name.get_or_insert_with(|| arena.alloc(Name::new(arena.alloc_str(text)))))
    }

    #[inline]
    pub fn text(&self, at: usize) -> &'t str {
        if at < self.end { self.tokens[at].text } else { "" }
    }

    #[inline]
    pub fn kind(&self, at: usize) -> Kind {
        if at < self.end { self.tokens[at].kind } else { Kind::End }
    }

    #[inline]
    pub fn peek(&self) -> &'t str {
        self.text(self.at)
    }

    pub fn is_name(&self, at: usize) -> bool {
        self.kind(at) == Kind::Name
    }

    pub fn is_done(&self) -> bool {
        self.at >= self.end
    }

    #[inline(always)]
    pub fn take(&mut self, text: &str) -> bool {
        let found = self.peek() == text;
        self.at += usize::from(found);
        found
    }

    pub fn closer(&self, open: usize) -> Option<usize> {
        self.tokens.get(open).map(|token| token.closer as usize).filter(|&close| close != 0 && close < self.end)
    }

    /// The token after this one, or after the whole group that it opens.
    pub fn after(&self, at: usize) -> usize {
        self.closer(at).unwrap_or(at) + 1
    }

    /// The next token with this text, outside brackets, or the end.
    #[inline(always)]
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
    #[inline]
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
        let is_flow = |token: &Token| matches!(token.text, "return" | "while" | "for" | "goto" | "__syncthreads");
        self.body.is_partial |= self.tokens[start.min(self.at)..self.at].iter().any(is_flow);
    }

    #[inline]
    fn meaning(&self, at: usize) -> Meaning<'a> {
        self.meanings[if at < self.end { self.tokens[at].word as usize } else { 0 }]
    }

    pub fn local(&self, at: usize) -> Option<Slot> {
        Some(self.meaning(at).local?.0 as Slot)
    }

    /// Whether the name here is a local variable, and not a type.
    pub fn is_variable(&self, at: usize) -> bool {
        self.meaning(at).local.is_some_and(|(_, is_type)| !is_type)
    }

    /// Declares the name here, or a local with no name.
    pub fn declare(&mut self, at: Option<usize>, is_type: bool) -> Slot {
        let (slot, token) = (self.body.locals.len(), at.map(|at| self.tokens[at]));
        let name = at.and_then(|at| self.name(at)).unwrap_or(&Name::EMPTY);
        self.body.locals.push(Local { name, place: token.map(|it| it.site.written).unwrap_or_default(), is_type });
        if let Some(Token { word, .. }) = token {
            self.scope.push((word, self.meanings[word as usize].local.replace((slot as u32, is_type))));
        }
        slot
    }

    pub fn scoped<T>(&mut self, read: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.scope.len();
        let result = read(self);
        for (word, hidden) in self.scope.drain(outer..).rev() {
            self.meanings[word as usize].local = hidden;
        }
        result
    }
}

/// Brackets are matched again, since macros and `#if`s may have moved them.
fn match_brackets(tokens: &mut [Token]) {
    let mut open: SmallVec<[(usize, u8); 16]> = SmallVec::new();
    for at in 0..tokens.len() {
        match tokens[at].text.as_bytes() {
            b"(" => open.push((at, b')')),
            b"[" => open.push((at, b']')),
            b"{" => open.push((at, b'}')),
            &[close @ (b')' | b']' | b'}')] => {
                // A brace ends whatever was left open inside it.
                while close == b'}' && open.last().is_some_and(|last| last.1 != close) {
                    open.pop();
                }
                if let Some(&(opener, _)) = open.last().filter(|last| last.1 == close) {
                    tokens[opener].closer = at as u32;
                    open.pop();
                }
            }
            _ => {}
        }
    }
}
