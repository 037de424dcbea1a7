//! Reads built packages for `scan`: a wheel, and those that are installed for an interpreter.

mod environment;
mod interpreter;
mod record;
mod sniff;
mod wheel;

pub use environment::Packages;
pub use wheel::{Wheel, is_wheel};
