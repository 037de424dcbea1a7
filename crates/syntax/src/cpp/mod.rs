//! CUDA, HIP, C and C++, read as written: no macro is expanded, and every branch of an `#if` is kept.
//!
//! An [`Outline`] is the cheap first pass, with the directives alone. [`Code`] has the tokens and their brackets, and
//! [`Items`] the functions and classes among them. Only a function's [`body`] is parsed, with macros expanded, on demand. Only [`body`], which reads one function into a tree, expands macros.

pub mod body;
mod code;
mod definitions;
mod expression;
mod items;
mod launch;
mod lexer;
mod outline;
mod skip;
mod statements;
#[cfg(test)]
mod tests;
mod types;
mod variables;

pub use code::{Code, Kind, MacroBody, Tokens};
pub use definitions::{Definition, Definitions, Form};
pub use expression::{DEFINED, HAS_INCLUDE, SIZE_OF, integer, lower_text};
pub use items::{Item, Items, Space};
pub use launch::Launch;
pub use outline::{Branch, Conditional, Include, Outline, Region, Step};
pub use types::size_of_type;
pub use variables::Variable;

/// The identifiers and numbers in a short text, such as a macro's body.
pub fn names_in(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| c != '_' && !c.is_ascii_alphanumeric()).filter(|name| !name.is_empty())
}
