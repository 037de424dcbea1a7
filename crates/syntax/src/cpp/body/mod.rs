//! A tolerant tree of one function's body, with the project's macros expanded.
//!
//! What does not parse becomes an unknown node, never an error. Every loop has one form, and the names of local variables
//! are resolved. Nothing here knows other files: a [`Preprocessor`] hands over their macros.

mod declarations;
mod expand;
mod expressions;
mod parser;
mod slice;
mod statements;
#[cfg(test)]
mod tests;
mod tree;
mod words;

pub use expand::{Excerpt, Macro, Preprocessor};
pub use parser::{Parsed, Parts, parse_class, parse_expression, parse_function, parse_statements};
pub use slice::{Criterion, Need};
pub use tree::*;
pub use words::{Name, Symbol};
