//! Python and notebooks, read into facts whose names are resolved through imports and aliases.

pub mod accelerators;
mod facts;
pub mod flow;
mod logical_lines;
mod magics;
mod meaning;
mod nesting;
mod notebook;
mod probes;
mod suite;
mod walker;
mod words;

use rocready_core::{Flaw, Span};
use ruff_python_ast::PySourceType;
use ruff_python_parser::{ParseError, ParseOptions};
use ruff_text_size::TextRange;

pub use facts::*;
pub use meaning::{Helpers, Names, Setting};
pub use notebook::Notebook;
pub use probes::{Answer, Entry, Inspection, Look, Probes, PropertyRead};
pub use suite::{Exports, Function, Suite, read_suite};
pub use walker::is_for_people;
pub use words::Words;

use walker::Walker;

/// Where a file stands in its project, and which of its facts are worth keeping.
pub trait Surroundings {
    /// The qualified name of the module itself.
    fn module_name(&self) -> &str;

    /// Whether the file is an `__init__.py`.
    fn is_package(&self) -> bool;

    /// The qualified name of the project's own module that an import finds, with `level` leading dots.
    fn resolve(&self, level: u32, dotted: &str) -> Option<String>;

    /// Whether to keep the uses and calls of names with this part, and calls with this keyword.
    fn wants_word(&self, word: &str) -> bool;

    fn wants_float(&self, number: f64) -> bool;

    /// Whether to keep a string literal with this value.
    fn wants_text(&self, text: &str) -> bool;

    /// Whether to make [`Module::flow`].
    fn wants_flow(&self) -> bool {
        false
    }
}

pub fn read(text: &str, surroundings: &dyn Surroundings) -> Module {
    read_parts(text, &[Span::new(0, text.len())], Walker::new(text, &[], surroundings))
}

/// Spans are those of [`Notebook::code`]; [`Notebook::in_file`] turns them into spans of the file.
pub fn read_notebook(notebook: &Notebook, surroundings: &dyn Surroundings) -> Module {
    let plain = magics::plain_python(notebook.code(), &notebook.python_cells);
    let mut module = read_parts(&plain.text, &plain.parts, Walker::new(notebook.code(), &plain.escapes, surroundings));
    let site = |span: &Span| Site { span: *span, ..Site::default() };
    module
        .scripts
        .extend(notebook.shell_cells.iter().map(|span| Text::verbatim(site(span), span.text(notebook.code()))));
    module
        .texts
        .extend(notebook.kernel_cells.iter().map(|span| Text::verbatim(site(span), span.text(notebook.code()))));
    module
}

/// Parses each part by itself, so that an error in one cell spares the others.
fn read_parts(text: &str, parts: &[Span], walker: Walker) -> Module {
    let (text, mut flaws) = nesting::without_deep_statements(text, parts);
    let parsed = match parts {
        [] | [_] => ruff_python_parser::parse_unchecked_source(&text, PySourceType::Python),
        _ => {
            let ranges = parts.iter().map(|part| TextRange::new(part.start.into(), part.end.into()));
            ruff_python_parser::parse_cells_unchecked(&text, ranges, &ParseOptions::from(PySourceType::Python))
        }
    };
    flaws.extend(parsed.errors().first().map(|error| syntax_flaw(error, parsed.errors().len())));

    let (mut module, too_deep) = walker.module(parsed.suite());
    if let Some(span) = too_deep {
        flaws.push(nesting::flaw(span));
        // Dropping the tree recurses as deep as it goes.
        std::mem::forget(parsed);
    }
    module.flaws = flaws;
    module
}

fn syntax_flaw(first: &ParseError, errors: usize) -> Flaw {
    let more = if errors > 1 { format!(" (and {} more)", errors - 1) } else { String::new() };
    Flaw::at(span_of(first.location), format!("not valid Python 3: {}{more}", first.error))
}

fn span_of(range: TextRange) -> Span {
    Span { start: range.start().into(), end: range.end().into() }
}

#[cfg(test)]
mod tests;
