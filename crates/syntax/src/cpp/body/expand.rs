//! Lexes a stretch of code, drops what `#if` leaves out, and expands the project's macros.

use std::rc::Rc;

use bumpalo::Bump;
use rocready_core::Span;
use rustc_hash::FxHashMap;

use super::slice::{self, Criterion};
use super::tree::{Place, Site};
use super::words::{WordId, Words};
use crate::cpp::{Code, Kind, Tokens};

/// How many tokens macros may add to one stretch of code, beyond a few for each of its own.
const MAX_ADDED_TOKENS: usize = 40_000;
const ADDED_PER_TOKEN: usize = 4;
/// How many macros may be expanded inside each other.
const MAX_NESTING: usize = 64;
/// Once the limit is hit, a macro with longer arguments is read as a call, so that its arguments are read once.
const MAX_REPEATED_TOKENS: usize = 48;

/// Text, and where in the project it starts.
#[derive(Clone, Copy, Debug)]
pub struct Excerpt<'a> {
    pub text: &'a str,
    pub file: u32,
    pub start: u32,
}

#[derive(Clone, Copy, Debug)]
pub struct Macro<'a> {
    /// The whole `#define`.
    pub directive: Excerpt<'a>,
    /// Whether its tokens count as written where it is used.
    pub is_transparent: bool,
}

/// What the file of the code that is being read knows.
pub trait Preprocessor {
    /// The parts of a span that are not compiled, in order.
    fn left_out(&self, span: Span) -> Vec<Span>;
    fn find_macro(&self, name: &str, offset: u32) -> Option<Macro<'_>>;
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Token<'t> {
    pub text: &'t str,
    pub kind: Kind,
    pub word: WordId,
    pub site: Site,
    /// The expansion whose macro's body it comes from, or 0.
    pub expansion: u32,
    /// For an opening bracket, the index of the one that closes it. The parser fills this in.
    pub closer: u32,
}

/// The tokens of a stretch of code.
#[derive(Default)]
pub(super) struct Expanded<'t> {
    /// `>>` is two tokens here, so that each `>` can close template arguments.
    pub tokens: Vec<Token<'t>>,
    /// Whether some macro was left unexpanded for their number.
    pub is_partial: bool,
    pub is_sliced: bool,
}

/// A stretch of code as it is written.
struct Written<'t> {
    code: Code<'t>,
    excerpt: Excerpt<'t>,
    words: Vec<WordId>,
}

impl<'t> Written<'t> {
    #[inline]
    fn token(&self, at: usize) -> Token<'t> {
        token(&self.code, at, self.excerpt, self.words[at])
    }
}

#[inline]
fn token<'t>(code: &Code<'t>, at: usize, excerpt: Excerpt, word: WordId) -> Token<'t> {
    let place = Place { file: excerpt.file, span: code.span(at).shifted(excerpt.start) };
    let site = Site { written: place, used: place };
    Token { text: code.text(at), kind: code.kind(at), word, site, expansion: 0, closer: 0 }
}

/// The tokens that are yet to be read.
struct Input<'t, 'w> {
    /// What macros have given, which comes first. The next token is the last.
    pending: Vec<Token<'t>>,
    written: &'w Written<'t>,
    rest: std::slice::Iter<'w, u32>,
}

impl<'t> Input<'t, '_> {
    #[inline]
    fn next(&mut self) -> Option<Token<'t>> {
        self.pending.pop().or_else(|| Some(self.written.token(*self.rest.next()? as usize)))
    }

    fn len(&self) -> usize {
        self.pending.len() + self.rest.len()
    }

    fn texts(&self) -> impl Iterator<Item = &'t str> {
        let pending = self.pending.iter().rev().map(|token| token.text);
        pending.chain(self.rest.clone().map(|&at| self.written.code.text(at as usize)))
    }
}

struct Lexed<'t> {
    /// None for a macro without brackets. `...` is named `__VA_ARGS__`.
    parameters: Option<Vec<&'t str>>,
    is_variadic: bool,
    body: Vec<Token<'t>>,
}

impl<'t> Lexed<'t> {
    fn new(directive: Excerpt<'t>, words: &mut Words<'t>) -> Option<Self> {
        let code = Code::plain(directive.text);
        let found = code.macros.first()?;
        let list = found.parameters.map(|open| code.inside(open));
        let name = |at: usize| if code.is(at, "...") { "__VA_ARGS__" } else { code.text(at) };
        let mut word = |at: usize| if code.is_name(at) { words.id(code.text(at)) } else { 0 };
        Some(Self {
            parameters: list.clone().map(|list| code.split(list).into_iter().map(|part| name(part.start)).collect()),
            is_variadic: list.is_some_and(|list| code.contains(list, "...")),
            body: found.body.clone().map(|at| token(&code, at, directive, word(at))).collect(),
        })
    }
}

pub(super) struct Expander<'t> {
    pub words: Words<'t>,
    /// Holds the names that `##` makes.
    arena: &'t Bump,
    longest_arguments: usize,
    /// For each expansion, its macro and the expansion that named it.
    expansions: Vec<(MacroId, u32)>,
    lexed: FxHashMap<MacroId, Option<Rc<Lexed<'t>>>>,
}

/// A macro's file and offset.
type MacroId = (u32, u32);

impl<'t> Expander<'t> {
    pub fn new(words: Words<'t>, arena: &'t Bump) -> Self {
        Self { words, arena, longest_arguments: usize::MAX, expansions: Vec::new(), lexed: FxHashMap::default() }
    }

    pub fn expand(&mut self, excerpt: Excerpt<'t>, criterion: Option<&dyn Criterion>) -> Expanded<'t> {
        let code = Code::plain(excerpt.text);
        let words = self.words.read(&code);
        let shifted = |span: Span| Span { start: span.start - excerpt.start, end: span.end - excerpt.start };
        let dead = self.words.preprocessor.left_out(Span::new(0, excerpt.text.len()).shifted(excerpt.start));
        let mut gaps: Vec<Tokens> =
            dead.into_iter().map(|span| code.tokens_in(shifted(span))).filter(|it| !it.is_empty()).collect();
        let dropped = criterion.and_then(|it| slice::dropped(&code, &words, excerpt.start, &gaps, it, &mut self.words));
        let is_sliced = dropped.as_ref().is_some_and(|dropped| !dropped.is_empty());
        gaps.extend(dropped.into_iter().flatten());
        gaps.sort_by_key(|gap| gap.start);
        let (mut kept, mut next) = (Vec::new(), code.main.start);
        for gap in gaps.into_iter().chain(Some(code.main.end..code.main.end)) {
            kept.extend(next as u32..gap.start as u32);
            next = next.max(gap.end);
        }
        let written = Written { code, excerpt, words };
        for longest_arguments in [usize::MAX, MAX_REPEATED_TOKENS] {
            self.longest_arguments = longest_arguments;
            self.expansions.clear();
            let input = self.input(&written, &kept);
            if let Some(tokens) = self.run(input) {
                return Expanded { tokens, is_partial: longest_arguments != usize::MAX, is_sliced };
            }
        }
        let (mut input, mut tokens) = (self.input(&written, &kept), Vec::new());
        std::iter::from_fn(|| input.next()).for_each(|token| put_out(token, &mut tokens));
        Expanded { tokens, is_partial: true, is_sliced }
    }

    fn input<'w>(&mut self, written: &'w Written<'t>, kept: &'w [u32]) -> Input<'t, 'w> {
        let mut input = Input { pending: Vec::new(), written, rest: kept.iter() };
        // The text of a macro's body is also read by itself.
        if written.excerpt.text.contains("##") {
            let all = std::iter::from_fn(|| input.next()).collect();
            input.pending.extend(self.pasted(all).into_iter().rev());
        }
        input
    }

    fn run(&mut self, mut input: Input<'t, '_>) -> Option<Vec<Token<'t>>> {
        let mut allowance = MAX_ADDED_TOKENS + ADDED_PER_TOKEN * input.len();
        let mut output = Vec::with_capacity(input.len() + input.len() / 8);
        while let Some(token) = input.next() {
            let found = (token.word != 0).then(|| self.words.find_macro(token.word, token.site.used.span.start));
            match found.flatten().and_then(|found| self.replace(&token, found, &mut input, &mut allowance)) {
                // A replacement is read again.
                Some(replacement) => input.pending.extend(replacement.into_iter().rev()),
                None => put_out(token, &mut output),
            }
            if allowance == 0 {
                return None;
            }
        }
        Some(output)
    }

    /// What a use of a macro becomes. Its arguments are taken off the input.
    fn replace(
        &mut self,
        name: &Token<'t>,
        found: Macro<'t>,
        input: &mut Input<'t, '_>,
        allowance: &mut usize,
    ) -> Option<Vec<Token<'t>>> {
        let id = (found.directive.file, found.directive.start);
        if self.is_expanding(id, name.expansion) {
            return None;
        }
        let lex = || Lexed::new(found.directive, &mut self.words).map(Rc::new);
        let lexed = self.lexed.entry(id).or_insert_with(lex).clone()?;
        let (mut used, mut call, mut arguments) = (name.site.used, Vec::new(), Vec::new());
        if let Some(parameters) = &lexed.parameters {
            let length = bracketed_length(input, self.longest_arguments, allowance)?;
            call.reserve(length);
            call.extend(std::iter::from_fn(|| input.next()).take(length));
            used = used.to(call[length - 1].site.used);
            arguments = split_arguments(&call, if lexed.is_variadic { parameters.len() } else { usize::MAX });
        }
        self.expansions.push((id, name.expansion));
        let expansion = self.expansions.len() as u32;
        let mut replacement: Vec<Token> = Vec::with_capacity(lexed.body.len() + call.len());
        for token in &lexed.body {
            let site = Site { written: if found.is_transparent { used } else { token.site.written }, used };
            let before = replacement.len();
            match lexed.parameters.iter().flatten().position(|parameter| token.text == *parameter) {
                Some(_) if let Some(hash) = replacement.last_mut().filter(|last| last.text == "#") => {
                    (hash.kind, hash.text) = (Kind::String, "\"\"");
                }
                Some(index) => replacement.extend_from_slice(arguments.get(index).copied().unwrap_or_default()),
                None => replacement.push(Token { site, expansion, ..*token }),
            }
            *allowance = allowance.saturating_sub(replacement.len() - before);
            if *allowance == 0 {
                break;
            }
        }
        Some(self.pasted(replacement))
    }

    /// Joins the tokens on both sides of each `##`.
    fn pasted(&mut self, tokens: Vec<Token<'t>>) -> Vec<Token<'t>> {
        if tokens.iter().all(|token| token.text != "##") {
            return tokens;
        }
        let is_word = |token: &Token| matches!(token.kind, Kind::Name | Kind::Number);
        let continues = |last: &Token, next: &Token| is_word(last) && is_word(next);
        let (mut joined, mut is_pasting) = (Vec::<(Token, String)>::new(), false);
        for token in tokens {
            if token.text == "##" {
                is_pasting = true;
                continue;
            }
            match joined.last_mut().filter(|last| std::mem::take(&mut is_pasting) && continues(&last.0, &token)) {
                Some((_, added)) => added.push_str(token.text),
                None => joined.push((token, String::new())),
            }
        }
        let finish = |(mut token, added): (Token<'t>, String)| {
            if !added.is_empty() {
                token.text = self.arena.alloc_str(&[token.text, &added].concat());
                token.word = if token.kind == Kind::Name { self.words.id(token.text) } else { 0 };
            }
            token
        };
        joined.into_iter().map(finish).collect()
    }

    /// A macro is not expanded inside itself.
    fn is_expanding(&self, id: MacroId, mut expansion: u32) -> bool {
        for _ in 0..MAX_NESTING {
            match expansion.checked_sub(1).map(|index| self.expansions[index as usize]) {
                None => return false,
                Some((outer, _)) if outer == id => return true,
                Some((_, parent)) => expansion = parent,
            }
        }
        true
    }
}

#[inline]
fn put_out<'t>(token: Token<'t>, output: &mut Vec<Token<'t>>) {
    if token.text == ">>" {
        output.extend([Token { text: ">", ..token }; 2]);
    } else {
        output.push(token);
    }
}

/// How many of the next tokens make up `( ... )`. The search is paid for, since unclosed brackets repeat it.
fn bracketed_length(input: &Input, longest: usize, allowance: &mut usize) -> Option<usize> {
    input.texts().next().filter(|next| *next == "(")?;
    let mut depth = 0usize;
    for (index, text) in input.texts().take(longest).enumerate() {
        match text {
            "(" => depth += 1,
            ")" if depth == 1 => return Some(index + 1),
            ")" => depth -= 1,
            _ => {}
        }
    }
    *allowance = allowance.saturating_sub(input.len().min(longest));
    None
}

/// Splits `( ... )` into at most so many arguments.
fn split_arguments<'c, 't>(call: &'c [Token<'t>], most: usize) -> Vec<&'c [Token<'t>]> {
    let mut depth = 0usize;
    let is_separator = |token: &Token| {
        match token.text {
            "(" => depth += 1,
            ")" => depth -= 1,
            _ => {}
        }
        token.text == "," && depth == 0
    };
    call[1..call.len() - 1].splitn(most.max(1), is_separator).collect()
}
