//! The C boundary: safe types over the pointers that clients pass, raw memory, and the C library.
//!
//! The pointer types have no constructor. They come only as arguments of exported functions, whose callers promise
//! what the HSA specification asks of them, and their methods rest on that promise.

mod export;
mod pointers;
mod preload;
pub mod process;
mod span;

pub(crate) use export::{export, export_as};
pub use pointers::{Allocator, Answer, In, Out, Pointer, Text};
pub use span::{Backing, PAGE, Pages, Span};
