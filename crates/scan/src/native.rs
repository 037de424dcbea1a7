//! What Python and build files say about C++ code, handed on to the C++ rules.

use rocready_core::{Reach, Span};
use rocready_syntax::guard::Truth;

#[derive(Debug, Default)]
pub(crate) struct NativeCode {
    pub claims: Vec<SourceClaim>,
    pub embedded: Vec<EmbeddedKernel>,
}

/// What compiles a piece of C++.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Builder {
    /// `torch.utils.cpp_extension`, which renames CUDA's API at build time and defines `USE_ROCM`.
    Torch,
    /// CuPy, which compiles with hipRTC on ROCm.
    Cupy,
    /// CMake, Make, a script, or a run-time compiler that translates nothing.
    Plain,
}

/// A build names some files as its sources.
#[derive(Clone, Debug)]
pub(crate) struct SourceClaim {
    /// The build file that says so.
    pub declared_in: String,
    /// A path or glob as the build spells it, with `*` or `**` for each part that could not be worked out. It is usually,
    /// but not always, relative to the folder of `declared_in`. `None` where a build's sources are out of sight.
    pub pattern: Option<String>,
    pub builder: Builder,
    /// The class that builds them, where each operator has one of its own.
    pub operator: Option<String>,
    /// Whether ROCm takes this part of the build, for each target.
    pub reached: Vec<Truth>,
    pub reach: Reach,
}

/// Kernel source held in a Python string.
#[derive(Clone, Debug)]
pub(crate) struct EmbeddedKernel {
    pub path: String,
    /// Where the string's content is in the file.
    pub span: Span,
    /// That content with its escapes resolved and padded, so that each offset still matches the file's.
    pub text: String,
    pub builder: Builder,
    /// Whether ROCm compiles it, for each target.
    pub reached: Vec<Truth>,
    pub reach: Reach,
}
