//! Parses a large file one function at a time.
//!
//! A whole file's tree is ten times the size of its text, and outgrows the processor's caches. One function's tree stays in
//! them, and the next reuses its memory. Wherever the pieces do not fit together, the caller parses the file whole.

use std::ops::Range;

use rocready_core::Span;
use ruff_python_ast::{ModModule, PySourceType, Stmt, StmtFunctionDef};
use ruff_python_parser::{ParseOptions, Parsed};
use ruff_text_size::{Ranged, TextRange, TextSize};

use super::{nesting, skim};

/// Below these sizes, cutting costs more than it saves.
pub const LEAST_FILE_BYTES: usize = 16 << 10;
const LEAST_BODY_BYTES: usize = 256;

/// Two copies of a file, in which everything keeps its offset.
pub struct Pieces {
    /// With `0` for each body.
    heads: String,
    /// With `if 0:` for each head, which lets the parser start there.
    bodies: String,
    functions: Vec<Function>,
}

/// One that is inside no other.
pub struct Function {
    /// From `def` to the line break before the body.
    head: Range<usize>,
    body: Range<usize>,
}

impl Function {
    pub fn body(&self) -> Span {
        Span::new(self.body.start, self.body.end)
    }
}

impl Pieces {
    /// Nothing if a statement nests too deeply.
    pub fn of(text: &str) -> Option<Self> {
        let functions = functions(text.as_bytes())?;
        Some(Self {
            heads: overwritten(text, functions.iter().map(|function| function.body.clone()), "0#")?,
            bodies: overwritten(text, functions.iter().map(|function| function.head.clone()), "if 0:#")?,
            functions,
        })
    }

    /// How many bodies were cut out.
    pub fn count(&self) -> usize {
        self.functions.len()
    }

    pub fn parse_heads(&self) -> Parsed<ModModule> {
        ruff_python_parser::parse_unchecked_source(&self.heads, PySourceType::Python)
    }

    /// The function of one of the heads, if its body was cut out.
    pub fn cut_from(&self, head: &StmtFunctionDef) -> Option<&Function> {
        let [only] = &head.body[..] else { return None };
        let index = self.functions.binary_search_by_key(&only.start().to_usize(), |function| function.body.start);
        self.functions.get(index.ok()?)
    }

    pub fn parse_body(&self, Function { head, body }: &Function) -> Body {
        let range = TextRange::new(TextSize::new(head.start as u32), TextSize::new(body.end as u32));
        let options = ParseOptions::from(PySourceType::Python);
        Body(ruff_python_parser::parse_cells_unchecked(&self.bodies, [range], &options))
    }
}

pub struct Body(Parsed<ModModule>);

impl Body {
    /// Nothing unless it is one block with no error.
    pub fn statements(&self) -> Option<&[Stmt]> {
        let [Stmt::If(block)] = &self.0.suite()[..] else { return None };
        (self.0.errors().is_empty() && block.elif_else_clauses.is_empty()).then_some(&block.body)
    }
}

fn functions(text: &[u8]) -> Option<Vec<Function>> {
    let mut all: Vec<Function> = Vec::new();
    // That of the last function, while its body goes on.
    let mut open_indent = None;
    for statement in skim::statements(text).filter(|statement| text[statement.start] != b'#') {
        let code = &text[statement.clone()];
        if nesting::is_too_deep(code) {
            return None;
        }
        let line_break = memchr::memrchr(b'\n', &text[..statement.start]);
        let indent = statement.start - line_break.map_or(0, |at| at + 1);
        match all.last_mut().filter(|_| open_indent.is_some_and(|outer| indent > outer)) {
            Some(function) if function.body.is_empty() => {
                *function = Function { head: function.head.start..line_break?, body: statement };
            }
            Some(function) => function.body.end = statement.end,
            None => {
                open_indent = (code.starts_with(b"def ") || code.starts_with(b"async def ")).then_some(indent);
                all.extend(open_indent.map(|_| Function { head: statement, body: 0..0 }));
            }
        }
    }
    all.retain(|function| function.body.len() >= LEAST_BODY_BYTES);
    Some(all)
}

/// `text` with each place turned into `line` and blanks.
fn overwritten(text: &str, places: impl Iterator<Item = Range<usize>>, line: &str) -> Option<String> {
    let mut copy = String::with_capacity(text.len());
    for place in places {
        copy.extend([text.get(copy.len()..place.start)?, line, &" ".repeat(place.len().checked_sub(line.len())?)]);
    }
    let rest = text.get(copy.len()..)?;
    Some(copy + rest)
}
