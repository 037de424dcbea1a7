//! What settings say about tests: the area of each, and which are set aside.

use anyhow::{Context, Result, ensure};
use globset::{GlobBuilder, GlobMatcher};
use rocready_syntax::guard::words;

const OTHER: &str = "other";

/// A test is in the first area that has a word of its path, or else of its name.
const BUILT_IN: [(&str, &str); 10] = [
    ("attention", "attention attn sdpa qsdpa flash fmha mha mla transformers"),
    (
        "distributed",
        "distributed nccl rccl c10d rpc fsdp ddp dtensor allreduce collective collectives multiprocess pjit shard",
    ),
    (
        "compiler",
        "inductor torchinductor dynamo compile compiler compiled aot aoti jit export fx codegen triton pallas mosaic",
    ),
    ("quantization", "quant quantization quantized quantize fp8 float8 fp4 nvfp4 mx mxfp8 int8 int4 awq gptq marlin"),
    ("sparse", "sparse sparsity csr csc coo spmm"),
    ("linear algebra", "linalg matmul gemm blas mm bmm addmm dot svd qr eig eigh cholesky solve solver lu"),
    ("convolution", "conv conv1d conv2d conv3d convolution cudnn miopen pool pooling rnn"),
    ("fft", "fft spectral"),
    ("profiler", "profiler profiling proton kineto"),
    ("runtime", "cuda stream streams graph graphs memory allocator driver"),
];

/// Text that a test's id must hold, in which `*` stands for anything.
#[derive(Clone, Debug)]
pub struct Pattern(GlobMatcher);

#[derive(Clone, Debug, Default)]
pub struct Areas {
    /// These are tried before the built-in ones.
    pub own: Vec<(String, Vec<Pattern>)>,
}

/// Tests that ROCm is not meant to run.
#[derive(Clone, Debug)]
pub struct Waiver {
    pub tests: Vec<Pattern>,
    pub reason: String,
}

impl Pattern {
    pub fn new(text: &str) -> Result<Self> {
        ensure!(!text.trim().is_empty(), "a pattern for tests is empty");
        let parts: Vec<String> = text.split('*').filter(|part| !part.is_empty()).map(globset::escape).collect();
        let glob = format!("*{}", parts.iter().map(|part| format!("{part}*")).collect::<String>());
        let glob = GlobBuilder::new(&glob).backslash_escape(false).case_insensitive(true).build();
        Ok(Self(glob.with_context(|| format!("`{text}` is no pattern"))?.compile_matcher()))
    }

    fn matches(&self, test: &str) -> bool {
        self.0.is_match(test)
    }
}

impl Areas {
    pub fn of(&self, test: &str) -> &str {
        let own = self.own.iter().find(|(_, patterns)| patterns.iter().any(|pattern| pattern.matches(test)));
        own.map_or_else(|| built_in(test), |(name, _)| name)
    }
}

fn built_in(test: &str) -> &'static str {
    static BY_WORD: std::sync::LazyLock<rustc_hash::FxHashMap<&str, usize>> = std::sync::LazyLock::new(|| {
        let areas = BUILT_IN.iter().enumerate();
        areas.flat_map(|(index, (_, listed))| listed.split_whitespace().map(move |word| (word, index))).collect()
    });
    let first_in = |text: &str| words(text).filter_map(|word| BY_WORD.get(&*word.to_ascii_lowercase()).copied()).min();
    let (path, name) = test.split_once("::").unwrap_or((test, ""));
    // Attention is tested from many folders; otherwise the folder knows best.
    let area = first_in(name).filter(|area| *area == 0).or_else(|| first_in(path)).or_else(|| first_in(name));
    area.map_or(OTHER, |area| BUILT_IN[area].0)
}

impl Waiver {
    pub(crate) fn covers(&self, test: &str) -> bool {
        self.tests.iter().any(|pattern| pattern.matches(test))
    }
}
