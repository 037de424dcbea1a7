//! One file a rule.

pub mod build_requirement;
pub mod cmake_language;
pub mod container_gpu;
pub mod cuda_toolchain;
pub mod cuda_wheel;
pub mod image;
pub mod lock_file;
pub mod nvcc_flag;
pub mod nvidia_tool;
pub mod offload_native;
pub mod package;
pub mod stale_variant;
mod unsafe_atomics;
mod versions;
pub mod visible_devices;

use rocready_core::Span;

use crate::Rule;
use crate::hit::Hit;

pub static ALL: [&Rule; 14] = [
    &build_requirement::RULE,
    &cmake_language::RULE,
    &container_gpu::RULE,
    &cuda_toolchain::RULE,
    &cuda_wheel::RULE,
    &image::RULE,
    &nvcc_flag::RULE,
    &nvidia_tool::RULE,
    &offload_native::RULE,
    &package::PORTABLE,
    &package::RULE,
    &stale_variant::RULE,
    &unsafe_atomics::RULE,
    &visible_devices::RULE,
];

/// The hits among the compiler and linker options in a span of `text`.
pub fn options(text: &str, span: Span, for_nvcc: bool) -> Vec<Hit> {
    let code = span.text(text).lines().map(|line| line.split(" #").next().unwrap_or(line));
    let words = code.flat_map(|line| line.split(|c: char| c.is_whitespace() || "\"';\\()".contains(c)));
    let words: Vec<(&str, Span)> =
        words.filter(|word| !word.is_empty()).map(|word| (word, Span::of_slice(text, word))).collect();
    let mut hits = nvcc_flag::check(&words, for_nvcc);
    for &(word, span) in &words {
        hits.extend(
            [offload_native::flag, unsafe_atomics::flag, cuda_toolchain::library]
                .iter()
                .find_map(|check| check(word, span)),
        );
    }
    hits
}
