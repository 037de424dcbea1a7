//! A language in, plain facts and their guards out. No other crate uses a parser.

pub mod build;
pub mod cpp;
pub mod distribution;
pub mod gitmodules;
pub mod guard;
mod language;
pub mod manifest;
pub mod python;
mod search;
pub mod suite;

pub use language::{Language, LockFormat};
