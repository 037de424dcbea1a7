//! What every other crate shares: source text, places in it, and what is said about them.

pub mod diff;
mod edit;
mod grade;
mod lines;
mod numbers;
mod patch;
pub mod path;
mod problem;
mod read;
mod rewrite;
mod source;
mod span;
mod version;
mod words;

pub use edit::{Edit, EditSet};
pub use grade::{Confidence, Reach, Verdict};
pub use lines::{Lines, Position};
pub use numbers::{count, grouped};
pub use patch::Change;
pub use problem::Problem;
pub use read::{read_bytes, read_text};
pub use rewrite::{RewriteError, rewrite};
pub use source::{DecodeError, Encoding, MAX_FILE_BYTES, Source};
pub use span::{Flaw, Span};
pub use version::Version;
pub use words::{is_one_of, lists, split_at_last};
