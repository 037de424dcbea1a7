//! A file's directives, found without lexing the code between them.

use std::ops::Range;

use memchr::memmem;
use rocready_core::{Flaw, Span};

use super::expression::defined;
use super::{Definition, Definitions, Form, lower_text, skip};
use crate::guard::Term;

/// The innermost [`Branch`] around a place, as an index; `None` outside every `#if`.
pub type Region = Option<usize>;

/// An `#if`, `#elif` or `#else`, with what stands under it.
#[derive(Clone, Debug)]
pub struct Branch {
    pub directive: Span,
    /// The directive's own condition, without those of the branches before it.
    pub condition: Term,
    pub body: Span,
    /// Whether anything but directives stands in it, at any depth.
    pub has_code: bool,
    /// The name of an `#ifndef NAME` that `#define NAME` follows: an include guard or a default.
    pub defaults: Option<Box<str>>,
    pub conditional: usize,
}

/// An `#if` with its `#elif`s and `#else`.
#[derive(Clone, Debug)]
pub struct Conditional {
    pub outer: Region,
    pub branches: Vec<usize>,
}

#[derive(Clone, Debug)]
pub struct Include {
    pub path: Box<str>,
    pub is_quoted: bool,
    pub directive: Span,
    pub region: Region,
}

/// What the preprocessor must decide or follow, by index.
#[derive(Clone, Copy, Debug)]
pub enum Step {
    Branch(usize),
    Include(usize),
}

#[derive(Clone, Debug, Default)]
pub struct Outline {
    pub branches: Vec<Branch>,
    pub conditionals: Vec<Conditional>,
    pub includes: Vec<Include>,
    pub macros: Definitions,
    /// Each `#error`.
    pub errors: Vec<Span>,
    /// In the order of the file.
    pub steps: Vec<Step>,
    pub flaws: Vec<Flaw>,
    /// The offset at which each stretch of one region starts.
    regions: Vec<(u32, Region)>,
}

impl Outline {
    pub fn new(source: &str) -> Self {
        let mut reader = Reader { source, outline: Self::default(), macros: Vec::new(), open: Vec::new(), last_end: 0 };
        for directive in directives(source.as_bytes()) {
            reader.directive(directive);
        }
        reader.finish()
    }

    /// An `#if`, `#else` or `#endif` line itself belongs to the region around it.
    pub fn region_at(&self, offset: u32) -> Region {
        self.regions[..self.regions.partition_point(|&(start, _)| start <= offset)].last()?.1
    }

    /// A span, cut where a branch starts or ends, with the region of each part.
    pub fn regions_in(&self, span: Span) -> impl Iterator<Item = (Span, Region)> {
        let later = &self.regions[self.regions.partition_point(|&(start, _)| start <= span.start)..];
        let later = later.iter().copied().take_while(move |&(start, _)| start < span.end);
        let ends = later.clone().map(|(start, _)| start).chain([span.end]);
        let starts = std::iter::once((span.start, self.region_at(span.start))).chain(later);
        starts.zip(ends).map(|((start, region), end)| (Span { start, end }, region))
    }

    /// The branches of the `#if` that this one belongs to, itself among them.
    pub fn siblings<'a>(&'a self, branch: &Branch) -> impl Iterator<Item = &'a Branch> + use<'a> {
        const MAX_BRANCHES: usize = 32;
        self.conditionals[branch.conditional].branches.iter().take(MAX_BRANCHES).map(|&index| &self.branches[index])
    }

    /// The branches around a place, innermost first.
    pub fn branches_around(&self, offset: u32) -> impl Iterator<Item = &Branch> {
        const MAX_NESTING: usize = 32;
        let outer = |&index: &usize| self.conditionals[self.branches[index].conditional].outer;
        std::iter::successors(self.region_at(offset), outer).take(MAX_NESTING).map(|index| &self.branches[index])
    }
}

/// Only a line with `#`, `/*` or `R"` can start a directive or hide one, so no other line is looked at.
pub(super) fn directives(bytes: &[u8]) -> impl Iterator<Item = Range<usize>> {
    let mut marks = ["#", "/*", "R\""].map(|mark| (memmem::Finder::new(mark), None));
    let mut at = 0;
    std::iter::from_fn(move || {
        loop {
            for (finder, found) in marks.iter_mut().filter(|(_, found)| found.is_none_or(|found| found < at)) {
                *found = Some(finder.find(&bytes[at..]).map_or(bytes.len(), |found| at + found));
            }
            let mark = marks.iter().filter_map(|mark| mark.1).min().filter(|&mark| mark < bytes.len())?;
            let mut line_feeds = memchr::memrchr_iter(b'\n', &bytes[at..mark]).map(|found| at + found);
            let line = line_feeds.find(|&found| !skip::is_continued(bytes, found)).map_or(at, |found| found + 1);
            at = skip::logical_line(bytes, line).max(line + 1);
            if bytes[mark] == b'#' && mark < at && skip::starts_directive(bytes, mark) {
                return Some(mark..at);
            }
        }
    })
}

struct Reader<'a> {
    source: &'a str,
    outline: Outline,
    macros: Vec<Definition>,
    /// The branches that are open, outermost first.
    open: Vec<usize>,
    last_end: usize,
}

impl Reader<'_> {
    fn directive(&mut self, range: Range<usize>) {
        let bytes = &self.source.as_bytes()[..range.end];
        let follows_code = skip::blanks(bytes, self.last_end) < range.start;
        if let Some(&branch) = self.open.last() {
            self.outline.branches[branch].has_code |= follows_code;
        }
        let (name, rest) = skip::directive_name(bytes, range.start);
        let operand = skip::blanks(bytes, rest);
        let (word, text) = (&self.source[operand..skip::name(bytes, operand)], &self.source[operand..range.end]);
        let span = Span::new(range.start, range.end);
        match name {
            b"if" => self.begin(span, lower_text(text, &[])),
            b"ifdef" => self.begin(span, defined(word)),
            b"ifndef" => self.begin(span, !defined(word)),
            b"elif" => self.alternative(span, lower_text(text, &[])),
            b"elifdef" => self.alternative(span, defined(word)),
            b"elifndef" => self.alternative(span, !defined(word)),
            b"else" => self.alternative(span, Term::TRUE),
            b"endif" => drop(self.end(span)),
            b"include" | b"include_next" => self.include(span, text),
            b"define" => self.define(span, word, &text[word.len()..], follows_code),
            b"undef" => self.macros.push(Definition::new(word, Form::Undefine, "", "", span)),
            b"error" => self.outline.errors.push(span),
            _ => {}
        }
        self.last_end = range.end;
    }

    fn begin(&mut self, directive: Span, condition: Term) {
        self.outline.conditionals.push(Conditional { outer: self.open.last().copied(), branches: Vec::new() });
        self.add_branch(self.outline.conditionals.len() - 1, directive, condition);
    }

    fn alternative(&mut self, directive: Span, condition: Term) {
        if let Some(conditional) = self.end(directive) {
            self.add_branch(conditional, directive, condition);
        }
    }

    fn add_branch(&mut self, conditional: usize, directive: Span, condition: Term) {
        let outline = &mut self.outline;
        let index = outline.branches.len();
        let body = Span::new(directive.end as usize, self.source.len());
        outline.branches.push(Branch { directive, condition, body, has_code: false, defaults: None, conditional });
        outline.conditionals[conditional].branches.push(index);
        outline.steps.push(Step::Branch(index));
        outline.regions.push((directive.end, Some(index)));
        self.open.push(index);
    }

    /// Ends the open branch, and returns its conditional.
    fn end(&mut self, directive: Span) -> Option<usize> {
        let outline = &mut self.outline;
        let Some(index) = self.open.pop() else {
            if outline.flaws.is_empty() {
                outline.flaws.push(Flaw::at(directive, "this directive belongs to no `#if`"));
            }
            return None;
        };
        outline.branches[index].body.end = directive.start;
        if let Some(&outer) = self.open.last() {
            outline.branches[outer].has_code |= outline.branches[index].has_code;
        }
        outline.regions.push((directive.start, self.open.last().copied()));
        Some(outline.branches[index].conditional)
    }

    fn include(&mut self, directive: Span, text: &str) {
        let Some((path, _)) = text.strip_prefix(['"', '<']).and_then(|rest| rest.split_once(['"', '>'])) else {
            return;
        };
        let (path, is_quoted) = (path.trim().replace('\\', "/").into(), text.starts_with('"'));
        self.outline.steps.push(Step::Include(self.outline.includes.len()));
        self.outline.includes.push(Include { path, is_quoted, directive, region: self.open.last().copied() });
    }

    fn define(&mut self, directive: Span, name: &str, rest: &str, follows_code: bool) {
        let (form, parameters, body) = match rest.strip_prefix('(').and_then(|rest| rest.split_once(')')) {
            Some((parameters, body)) => (Form::MacroWithParameters, parameters, body),
            None => (Form::Macro, "", rest),
        };
        let body = &body[skip::blanks(body.as_bytes(), 0)..];
        let body = body.split_once("//").filter(|_| !body.contains('\n')).map_or(body, |(code, _)| code);
        self.macros.push(Definition::new(name, form, parameters, body, directive));
        if let Some(branch) = self.open.last().map(|&branch| &mut self.outline.branches[branch])
            && !follows_code
            && branch.directive.end as usize == self.last_end
            && branch.condition == !defined(name)
        {
            branch.defaults = Some(name.into());
        }
    }

    fn finish(mut self) -> Outline {
        if let Some(&branch) = self.open.first() {
            self.outline.flaws.push(Flaw::at(self.outline.branches[branch].directive, "this `#if` is never closed"));
        }
        Outline { macros: self.macros.into_iter().collect(), ..self.outline }
    }
}
