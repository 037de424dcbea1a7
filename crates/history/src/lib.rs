//! The one layer over the `git` program.
//!
//! It reads objects and never checks anything out, so no hook, filter or submodule command of a repository runs. It
//! never prompts, never writes to the user's repository, and reaches the network only in [`Repository::clone_url`].

mod cleanup;
mod clone;
mod git;
mod objects;
mod repository;
mod revision;
pub mod timeline;
pub mod url;

pub use clone::Limits;
pub use repository::{Commit, Repository};
pub use revision::Revision;
