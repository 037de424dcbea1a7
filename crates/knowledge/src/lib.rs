//! What rocready knows about the outside world, as embedded tables whose rows are dated and sourced.

pub mod api;
pub mod gpus;
pub mod hub_kernels;
pub mod images;
pub mod languages;
mod names;
pub mod no_gpu_code;
pub mod packages;
pub mod python;
pub mod releases;

use rocready_core::Version;

/// The day on which the tables were last checked against their sources.
pub const DATE: &str = "2026-12-29";

/// The newest ROCm release that the tables describe.
pub const NEWEST_ROCM: Version = Version::new(10, 2);

/// The newest ROCm release whose headers the tables and the ported code were compiled against. Later ones were only read.
pub const COMPILED_ROCM: Version = Version::new(7, 2);

/// The oldest ROCm release that the tables describe.
pub const OLDEST_ROCM: Version = Version::new(6, 0);

/// Reads an embedded table. Tests read every table, so a malformed one never ships.
fn embedded<T: serde::de::DeserializeOwned>(name: &str, text: &str) -> T {
    toml::from_str(text).unwrap_or_else(|error| panic!("the built-in table {name} is malformed: {error}"))
}
