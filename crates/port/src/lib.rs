//! Writes the port. docs/fix-cpp.md says what its repairs of C++ are.
//!
//! The C++ rules know nothing of repairs. A scan hands their hits to [`CppFixer`], which drops those that an earlier port
//! has seen to and gives the others their edits. [`port`] makes all edits in memory, and scans again until none is left.

mod conditions;
mod defaults;
mod gates;
mod generation;
mod header;
mod headers;
mod includes;
mod local;
mod names;
mod neighbours;
mod operators;
mod overloads;
mod pasted;
mod portable;
mod porter;
mod ptx;
mod repair;
mod rounds;
mod shims;
mod sorts;
mod text;
mod top;
mod unit;
mod values;
mod warps;
mod widths;

pub use header::{NAME as HEADER_NAME, is_generated as is_generated_header};
pub use porter::CppFixer;
pub use rounds::{Port, port};
