//! The formats of `rocready doctor`.

pub mod json;
mod markdown;
mod summary;
mod text;

pub use markdown::write as markdown;
pub use text::write as text;
