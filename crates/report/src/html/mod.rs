//! Self-contained pages. Each is a body inside the one [`Page`] layout, and loads nothing from anywhere.

mod badge;
mod findings;
pub(crate) mod forge;
pub mod leaderboard;
mod overview;
mod page;
pub mod scan;
pub mod serve;
pub(crate) mod text;

pub use badge::badge;
pub use page::{Link, Page};
