//! What changes do to files: lines, patches and renames.

mod edit;
mod family;
mod line;
mod patch;
mod read;
mod renames;

pub use edit::{Edit, Files};
pub use family::{Families, Family};
pub use line::{Line, Lookalikes, Weight, is_comment, keys};
pub use patch::{Flat, Hunk, Patch, Readability};
pub use read::{MAX_TEXT_BYTES, each_text, load_patches, sample};
pub use renames::pair_renames;
