//! Child processes, temporary folders and drafts of files, none of which outlives rocready.
//!
//! Each goes when it is dropped, and on Ctrl-C and its kin before the program ends. On Unix, they go after `kill -9` too.

mod draft;
mod group;
pub mod interrupt;
mod remover;
mod run;
mod scratch;
mod search;
mod undertaker;

pub use draft::{ClosedDraft, Draft};
pub use group::Group;
pub use run::{Ending, Run, run};
pub use scratch::Scratch;
pub use search::{locate, search_path};
