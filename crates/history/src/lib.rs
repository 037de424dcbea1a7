//! The one layer over the `git` program.
//!
//! It reads objects and never checks anything out, so no hook, filter or submodule command of a repository runs. It
//! never prompts, never writes to the user's repository, and reaches the network only to clone a URL.

mod changes;
mod clone;
mod git;
mod index;
mod log;
mod merge;
mod objects;
mod repository;
mod revision;
mod stream;
pub mod timeline;
pub mod url;
mod workspace;

pub use changes::{BlobId, Change, Comparison, File};
pub use clone::Limits;
pub use index::{IndexEntry, index_of};
pub use log::Logged;
pub use repository::{Commit, Repository};
pub use revision::Revision;
pub use stream::{Blob, Blobs};
pub use workspace::Workspace;
