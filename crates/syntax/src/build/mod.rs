//! Packaging, container, script and build files, each read into the same few kinds of [`Fact`].
//!
//! The readers are tolerant: what they cannot make sense of becomes a flaw or an unknown, and they read on.

mod cmake;
mod dockerfile;
mod facts;
mod lock;
mod logic;
mod make;
mod metadata;
mod package_toml;
mod requirement;
mod requirements_file;
mod resolved;
mod setup_cfg;
mod shell;
mod switches;
mod toml_node;
mod vendor;
mod word;
mod writer;
mod yaml;

pub use rocready_core::is_one_of;

pub use cmake::{CMakeCommand, cmake_commands};
pub use facts::{BuildFile, Fact, Kind, Link, Part, PartKind, Tagging};
pub use metadata::{Metadata, RequiresDist};
pub use requirement::Requirement;
pub use resolved::{Need, Resolved, Role};
pub use shell::{is_nvidia_tool, program_name, wrapped_command};
pub use switches::Switches;
pub use vendor::{Vendor, cuda_variants, reach_of_name, variant_key};
pub use word::Word;

use crate::Language;
use writer::Writer;

/// The facts of a file in one of the build languages; none for any other language.
pub fn read(language: Language, text: &str) -> BuildFile {
    let mut out = Writer::default();
    match language {
        Language::Shell => shell::read_file(&mut out, text),
        Language::Yaml => yaml::read(&mut out, text),
        Language::Requirements => requirements_file::read(&mut out, text, 0),
        Language::PackageToml => package_toml::read(&mut out, text),
        Language::Lock(format) => lock::read(&mut out, format, text),
        Language::SetupCfg => setup_cfg::read(&mut out, text),
        Language::Dockerfile => dockerfile::read(&mut out, text),
        Language::Makefile => make::read(&mut out, text),
        Language::CMake => cmake::read(&mut out, text),
        Language::Python | Language::Notebook | Language::Cpp | Language::Unsupported(_) => {}
    }
    out.finish()
}

/// Each line of `text` with its offset. A line that ends in a backslash runs on into the next.
pub fn continued_lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let mut start = 0;
    std::iter::from_fn(move || {
        let rest = text.get(start..).filter(|rest| !rest.is_empty())?;
        let end = memchr::memchr_iter(b'\n', rest.as_bytes()).find(|&at| !rest[..at].ends_with('\\'));
        let line = (start, &rest[..end.unwrap_or(rest.len())]);
        start += line.1.len() + 1;
        Some(line)
    })
}

/// Where `part`, a slice of `whole`, starts in it.
fn offset_in(whole: &str, part: &str) -> usize {
    rocready_core::Span::of_slice(whole, part).start as usize
}
