//! One file for each rule, and what the rules ask the reader to keep.

mod capability_check;
mod cuda_home_gate;
mod dependencies;
mod flag_guard;
mod fp16_denormals;
mod fp8_dtype;
mod nvidia_library;
mod rocm_refused;
mod sdpa_backend;
mod torch_cuda;
mod torch_cuda_none;
mod torch_half_flag;
mod torch_unsupported;
mod triton_cuda_extra;
mod triton_dot_precision;
mod triton_inline_ptx;
mod triton_kernel;
mod triton_launch_option;
mod triton_shared_memory;

use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, MatchKind};
use rocready_core::path;
use rustc_hash::FxHashSet;

use super::extensions;
use super::view::View;
use crate::Rule;
use crate::hit::Hit;

struct Check {
    rule: &'static Rule,
    /// The parts of names, and the keywords, whose uses and calls the rule looks at.
    words: &'static [&'static str],
    run: fn(&View),
}

macro_rules! checks {
    ($($name:ident),* $(,)?) => { &[$(Check { rule: &$name::RULE, words: $name::WORDS, run: $name::check }),*] };
}

const CHECKS: &[Check] = checks![
    capability_check,
    cuda_home_gate,
    fp16_denormals,
    fp8_dtype,
    nvidia_library,
    rocm_refused,
    sdpa_backend,
    torch_cuda,
    torch_half_flag,
    torch_unsupported,
    triton_cuda_extra,
    triton_dot_precision,
    triton_inline_ptx,
    triton_kernel,
    triton_launch_option,
    triton_shared_memory,
    torch_cuda_none,
];

pub fn rules() -> Vec<&'static Rule> {
    CHECKS.iter().map(|check| check.rule).collect()
}

pub fn check(view: &View) -> Vec<Hit> {
    CHECKS.iter().for_each(|check| (check.run)(view));
    dependencies::check(view);
    view.take_hits()
}

/// What a file is about, going by its name and words. It decides which of its literals can matter.
#[derive(Clone, Copy, Debug, Default)]
pub struct Topics {
    pub setup: bool,
    /// Builds a torch extension, or is a `setup.py`.
    pub extension: bool,
    /// Passes flags to a GPU compiler.
    pub compiler: bool,
    pub fp8: bool,
}

impl Topics {
    pub fn of(file: &str, text: &str) -> Self {
        const MARKS: [&str; 11] = [
            "cpp_extension",
            "nvcc",
            "NVCC",
            "cuda_cflags",
            "nvrtc",
            "RawKernel",
            "RawModule",
            "fp8",
            "FP8",
            "float8",
            "e4m3",
        ];
        // Only a leftmost search uses SIMD.
        static SEARCH: LazyLock<Option<AhoCorasick>> =
            LazyLock::new(|| AhoCorasick::builder().match_kind(MatchKind::LeftmostFirst).build(MARKS).ok());
        let setup = path::file_name(file).eq_ignore_ascii_case("setup.py");
        let mut topics = Self { setup, extension: setup, compiler: setup, fp8: false };
        for found in SEARCH.iter().flat_map(|search| search.find_iter(text)) {
            match MARKS[found.pattern().as_usize()] {
                "cpp_extension" => (topics.extension, topics.compiler) = (true, true),
                "fp8" | "FP8" | "float8" | "e4m3" => topics.fp8 = true,
                _ => topics.compiler = true,
            }
        }
        topics
    }
}

pub fn wants_word(word: &str) -> bool {
    static WORDS: LazyLock<FxHashSet<&str>> =
        LazyLock::new(|| CHECKS.iter().flat_map(|check| check.words).chain(&extensions::WORDS).copied().collect());
    WORDS.contains(word)
}

pub fn wants_float(number: f64, topics: Topics) -> bool {
    topics.fp8 && number == fp8_dtype::OCP_MAXIMUM
}

pub fn wants_text(text: &str, topics: Topics) -> bool {
    topics.setup
        || torch_cuda::names_the_device(text)
        || dependencies::wants_text(text, topics)
        || (topics.extension && extensions::is_source_path(text))
        || extensions::is_kernel_source(text)
}
