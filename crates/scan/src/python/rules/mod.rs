//! One file for each rule, and what the rules ask the reader to keep.

mod arch_list;
mod capability_check;
mod capability_flow;
mod cuda_home_gate;
mod cuda_version_test;
mod dependencies;
mod error_text;
mod flag_guard;
mod flax_fp8;
mod fp16_denormals;
mod fp8_dtype;
mod fp8_flow;
pub mod host_register;
mod hub_kernel;
mod jax_backend_name;
mod jax_capability;
mod jax_nvidia_kernel;
mod mentions;
mod nvidia_library;
mod onnx_provider;
mod rocm_refused;
mod sdpa_backend;
mod setup_requirements;
mod torch_cuda;
mod torch_cuda_none;
mod torch_half_flag;
mod torch_unsupported;
mod triton_cuda_extra;
mod triton_dot_precision;
mod triton_inline_ptx;
mod triton_kernel;
mod triton_launch_option;
mod triton_libdevice;
mod triton_read_back;
mod triton_shared_memory;
mod version_tag;
mod visible_devices;

use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, MatchKind};
use rocready_core::{Span, Verdict, path};
use rustc_hash::FxHashSet;

use super::extensions;
use super::view::View;
use crate::Rule;
use crate::hit::Hit;
pub use torch_unsupported::kernel_compilations;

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
    arch_list,
    capability_check,
    cuda_home_gate,
    cuda_version_test,
    error_text,
    flax_fp8,
    fp16_denormals,
    fp8_dtype,
    host_register,
    hub_kernel,
    jax_backend_name,
    jax_capability,
    jax_nvidia_kernel,
    nvidia_library,
    onnx_provider,
    rocm_refused,
    sdpa_backend,
    torch_cuda,
    torch_cuda_none,
    torch_half_flag,
    torch_unsupported,
    triton_cuda_extra,
    triton_dot_precision,
    triton_inline_ptx,
    triton_kernel,
    triton_launch_option,
    triton_libdevice,
    triton_read_back,
    triton_shared_memory,
    version_tag,
    visible_devices,
];

pub fn rules() -> Vec<&'static Rule> {
    CHECKS.iter().map(|check| check.rule).collect()
}

pub fn check(view: &View) -> Vec<Hit> {
    CHECKS.iter().for_each(|check| (check.run)(view));
    dependencies::check(view);
    let mut hits = view.take_hits();
    // The "cuda" in `jax.devices("cuda")` does not work, whatever else the file uses.
    let faults: Vec<Span> =
        hits.iter().filter(|hit| hit.rule.id == jax_backend_name::RULE.id).map(|hit| hit.span).collect();
    hits.retain(|hit| hit.verdict != Verdict::Works || !faults.iter().any(|fault| fault.contains(hit.span)));
    hits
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
    pub jax: bool,
    /// Has words of an error message about the GPU.
    pub errors: bool,
}

impl Topics {
    pub fn of(file: &str, text: &str) -> Self {
        const MARKS: [&str; 16] = [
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
            "jax",
            "flax",
            "of memory",
            "CUDA error",
            "cuda error",
        ];
        // Only a leftmost search uses SIMD.
        static SEARCH: LazyLock<Option<AhoCorasick>> =
            LazyLock::new(|| AhoCorasick::builder().match_kind(MatchKind::LeftmostFirst).build(MARKS).ok());
        let setup = path::file_name(file).eq_ignore_ascii_case("setup.py");
        let mut topics = Self { setup, extension: setup, compiler: setup, ..Self::default() };
        for found in SEARCH.iter().flat_map(|search| search.find_iter(text)) {
            match MARKS[found.pattern().as_usize()] {
                "cpp_extension" => (topics.extension, topics.compiler) = (true, true),
                "fp8" | "FP8" | "float8" | "e4m3" => topics.fp8 = true,
                "jax" | "flax" => topics.jax = true,
                "of memory" | "CUDA error" | "cuda error" => topics.errors = true,
                _ => topics.compiler = true,
            }
        }
        topics
    }
}

pub fn wants_word(word: &str, topics: Topics) -> bool {
    static WORDS: LazyLock<FxHashSet<&str>> =
        LazyLock::new(|| CHECKS.iter().flat_map(|check| check.words).chain(&extensions::WORDS).copied().collect());
    let is_about_jax =
        || jax_backend_name::is_word(word) || jax_nvidia_kernel::is_word(word) || flax_fp8::is_word(word);
    WORDS.contains(word) || (topics.jax && is_about_jax())
}

pub fn wants_float(number: f64, topics: Topics) -> bool {
    topics.fp8 && number == fp8_dtype::OCP_MAXIMUM
}

pub fn wants_text(text: &str, topics: Topics) -> bool {
    topics.setup
        || torch_cuda::names_the_device(text)
        || mentions::names_rocm(text)
        || arch_list::names_an_architecture(text)
        || triton_cuda_extra::names_a_stage(text)
        || onnx_provider::names_a_provider(text)
        || torch_unsupported::names_a_property(text)
        || error_text::wants_text(text, topics)
        || dependencies::wants_text(text, topics)
        || extensions::is_source_path(text)
        || extensions::is_kernel_source(text)
}
