//! Finds the user's ROCm, or installs a compiler and the HIP runtime in its place.

mod environment;
mod install;

pub use environment::{Environment, rocm_roots};
pub use install::{Part, folder, install};
