//! Test suites: where their tests are, and each place that may take something from a test.

mod outline;

pub use outline::{Block, Outline, is_name_byte};
