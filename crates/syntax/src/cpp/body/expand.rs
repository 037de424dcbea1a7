//! Lexes a stretch of code, drops what `#if` leaves out, and expands the project's macros.

use std::borrow::Cow;
use std::rc::Rc;

use rocready_core::Span;
use rustc_hash::FxHashMap;

use super::slice::{self, Criterion};
use super::tree::{Place, Site};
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
pub trait Preprocessor<'a> {
    /// The parts of a span that are not compiled, in order.
    fn left_out(&self, span: Span) -> Vec<Span>;
    fn find_macro(&self, name: &str, offset: u32) -> Option<Macro<'a>>;
}

#[derive(Clone, Debug)]
pub(super) struct Token<'a> {
    pub text: Cow<'a, str>,
    pub kind: Kind,
    pub site: Site,
    /// The expansion whose macro's body it comes from, or 0.
    pub expansion: u32,
}

/// The tokens of a stretch of code.
#[derive(Default)]
pub(super) struct Expanded<'a> {
    pub tokens: Vec<Token<'a>>,
    /// Whether some macro was left unexpanded for their number.
    pub is_partial: bool,
    pub is_sliced: bool,
}

pub(super) fn expand<'a>(
    excerpt: Excerpt<'a>,
    preprocessor: &dyn Preprocessor<'a>,
    criterion: Option<&dyn Criterion>,
) -> Expanded<'a> {
    let code = Code::plain(excerpt.text);
    let shifted = |span: Span| Span { start: span.start - excerpt.start, end: span.end - excerpt.start };
    let dead = preprocessor.left_out(Span::new(0, excerpt.text.len()).shifted(excerpt.start));
    let dead: Vec<Tokens> =
        dead.into_iter().map(|span| code.tokens_in(shifted(span))).filter(|it| !it.is_empty()).collect();
    let dropped = criterion.and_then(|criterion| slice::dropped(&code, excerpt.start, &dead, criterion, preprocessor));
    let is_sliced = dropped.as_ref().is_some_and(|dropped| !dropped.is_empty());
    let mut gaps = [dead, dropped.unwrap_or_default()].concat();
    gaps.push(code.main.end..code.main.end);
    gaps.sort_by_key(|gap| gap.start);
    let kept =
        gaps.iter().scan(code.main.start, |next, gap| Some(std::mem::replace(next, gap.end.max(*next))..gap.start));
    let read = || pasted(kept.clone().flatten().map(|at| token(&code, at, excerpt)));
    for longest_arguments in [usize::MAX, MAX_REPEATED_TOKENS] {
        let mut expander =
            Expander { preprocessor, longest_arguments, expansions: Vec::new(), lexed: FxHashMap::default() };
        if let Some(tokens) = expander.run(read()) {
            return Expanded { tokens, is_partial: longest_arguments != usize::MAX, is_sliced };
        }
    }
    Expanded { tokens: read(), is_partial: true, is_sliced }
}

fn token<'a>(code: &Code<'a>, at: usize, excerpt: Excerpt) -> Token<'a> {
    let place = Place { file: excerpt.file, span: code.span(at).shifted(excerpt.start) };
    Token { text: code.text(at).into(), kind: code.kind(at), site: Site { written: place, used: place }, expansion: 0 }
}

/// Joins the tokens on both sides of each `##`.
fn pasted<'a>(tokens: impl Iterator<Item = Token<'a>>) -> Vec<Token<'a>> {
    let mut joined: Vec<Token> = Vec::with_capacity(tokens.size_hint().1.unwrap_or(0));
    let mut is_pasting = false;
    for token in tokens {
        let is_word = |token: &Token| matches!(token.kind, Kind::Name | Kind::Number);
        if token.text == "##" {
            is_pasting = true;
            continue;
        }
        match joined.last_mut().filter(|last| std::mem::take(&mut is_pasting) && is_word(last) && is_word(&token)) {
            Some(last) => last.text.to_mut().push_str(&token.text),
            None => joined.push(token),
        }
    }
    joined
}

struct Lexed<'a> {
    /// None for a macro without brackets. `...` is named `__VA_ARGS__`.
    parameters: Option<Vec<&'a str>>,
    is_variadic: bool,
    body: Vec<Token<'a>>,
}

impl<'a> Lexed<'a> {
    fn new(directive: Excerpt<'a>) -> Option<Self> {
        let code = Code::plain(directive.text);
        let found = code.macros.first()?;
        let list = found.parameters.map(|open| code.inside(open));
        let name = |at: usize| if code.is(at, "...") { "__VA_ARGS__" } else { code.text(at) };
        Some(Self {
            parameters: list.clone().map(|list| code.split(list).into_iter().map(|part| name(part.start)).collect()),
            is_variadic: list.is_some_and(|list| code.contains(list, "...")),
            body: found.body.clone().map(|at| token(&code, at, directive)).collect(),
        })
    }
}

struct Expander<'a, 'p> {
    preprocessor: &'p dyn Preprocessor<'a>,
    longest_arguments: usize,
    /// For each expansion, its macro and the expansion that named it.
    expansions: Vec<(MacroId, u32)>,
    lexed: FxHashMap<MacroId, Option<Rc<Lexed<'a>>>>,
}

/// A macro's file and offset.
type MacroId = (u32, u32);

impl<'a> Expander<'a, '_> {
    fn run(&mut self, mut pending: Vec<Token<'a>>) -> Option<Vec<Token<'a>>> {
        let mut allowance = MAX_ADDED_TOKENS + ADDED_PER_TOKEN * pending.len();
        let mut output = Vec::with_capacity(pending.len());
        // The next token is the last, so that a replacement is pushed in front of the rest and read again.
        pending.reverse();
        while let Some(token) = pending.pop() {
            let is_name = token.kind == Kind::Name;
            let found = is_name.then(|| self.preprocessor.find_macro(&token.text, token.site.used.span.start));
            match found.flatten().and_then(|found| self.replace(&token, found, &mut pending, &mut allowance)) {
                Some(replacement) => pending.extend(replacement.into_iter().rev()),
                None => output.push(token),
            }
            if allowance == 0 {
                return None;
            }
        }
        Some(output)
    }

    /// What a use of a macro becomes. Its arguments are taken off `pending`.
    fn replace(
        &mut self,
        name: &Token<'a>,
        found: Macro<'a>,
        pending: &mut Vec<Token<'a>>,
        allowance: &mut usize,
    ) -> Option<Vec<Token<'a>>> {
        let id = (found.directive.file, found.directive.start);
        if self.is_expanding(id, name.expansion) {
            return None;
        }
        let lexed = self.lexed.entry(id).or_insert_with(|| Lexed::new(found.directive).map(Rc::new)).clone()?;
        let (mut used, mut arguments) = (name.site.used, Vec::new());
        if let Some(parameters) = &lexed.parameters {
            let length = bracketed_length(pending, self.longest_arguments, allowance)?;
            let call = pending.split_off(pending.len() - length);
            used = used.to(call[0].site.used);
            arguments = split_arguments(call, if lexed.is_variadic { parameters.len() } else { usize::MAX });
        }
        self.expansions.push((id, name.expansion));
        let expansion = self.expansions.len() as u32;
        let mut replacement: Vec<Token> = Vec::new();
        for token in &lexed.body {
            let site = Site { written: if found.is_transparent { used } else { token.site.written }, used };
            let before = replacement.len();
            match lexed.parameters.iter().flatten().position(|parameter| token.text == *parameter) {
                Some(_) if let Some(hash) = replacement.last_mut().filter(|last| last.text == "#") => {
                    (hash.kind, hash.text) = (Kind::String, "\"\"".into());
                }
                Some(index) => replacement.extend(arguments.get(index).into_iter().flatten().cloned()),
                None => replacement.push(Token { site, expansion, ..token.clone() }),
            }
            *allowance = allowance.saturating_sub(replacement.len() - before);
            if *allowance == 0 {
                break;
            }
        }
        Some(pasted(replacement.into_iter()))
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

/// How many of the next tokens make up `( ... )`. The search is paid for, since unclosed brackets repeat it.
fn bracketed_length(pending: &[Token], longest: usize, allowance: &mut usize) -> Option<usize> {
    pending.last().filter(|next| next.text == "(")?;
    let mut depth = 0usize;
    for (index, token) in pending.iter().rev().take(longest).enumerate() {
        match &*token.text {
            "(" => depth += 1,
            ")" if depth == 1 => return Some(index + 1),
            ")" => depth -= 1,
            _ => {}
        }
    }
    *allowance = allowance.saturating_sub(pending.len().min(longest));
    None
}

/// Splits a reversed `( ... )` into at most so many arguments.
fn split_arguments(call: Vec<Token>, most: usize) -> Vec<Vec<Token>> {
    let (mut arguments, mut current, mut depth) = (Vec::new(), Vec::new(), 0usize);
    let inside = call.len() - 2;
    for token in call.into_iter().rev().skip(1).take(inside) {
        match &*token.text {
            "(" => depth += 1,
            ")" => depth -= 1,
            "," if depth == 0 && arguments.len() + 1 < most => {
                arguments.push(std::mem::take(&mut current));
                continue;
            }
            _ => {}
        }
        current.push(token);
    }
    arguments.push(current);
    arguments
}
