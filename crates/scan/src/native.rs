//! What Python and build files say about C++ code, handed on to the C++ rules.

use rocready_core::{Reach, Span};
use rocready_syntax::guard::Truth;

#[derive(Debug, Default)]
pub struct NativeCode {
    pub claims: Vec<SourceClaim>,
    pub embedded: Vec<EmbeddedKernel>,
    pub definitions: Vec<MacroDefinition>,
}

/// What compiles a piece of C++.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Builder {
    /// `torch.utils.cpp_extension`, which renames CUDA's API at build time and defines `USE_ROCM`.
    Torch,
    /// CuPy, which compiles with hipRTC on ROCm.
    Cupy,
    /// CMake, Make, a script, or a run-time compiler that translates nothing.
    Plain,
}

/// A build names some files as its sources.
#[derive(Clone, Debug)]
pub struct SourceClaim {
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

/// A build defines a macro for the compiler.
#[derive(Clone, Debug)]
pub struct MacroDefinition {
    pub name: String,
    /// Whether the build computes the rest of the name.
    pub is_prefix: bool,
    /// Whether ROCm takes this part of the build, on any target.
    pub reached: Truth,
    pub reach: Reach,
}

impl MacroDefinition {
    /// From `NAME` or `NAME=value`. A part that is not known starts with `$`, or in Python's strings with `___`.
    pub fn new(text: &str, reached: Truth, reach: Reach) -> Self {
        let written = text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').next().unwrap_or_default();
        let name = written.split("___").next().unwrap_or_default();
        let is_prefix = text[name.len()..].starts_with(['$', '_', '%', '{']);
        Self { name: name.to_owned(), is_prefix, reached, reach }
    }

    /// The texts after each `-D` among compiler options.
    pub fn in_options(options: &str) -> impl Iterator<Item = &str> {
        options.split(|c: char| c.is_whitespace() || "\"';,".contains(c)).filter_map(|word| word.strip_prefix("-D"))
    }
}

/// Kernel source held in a Python string.
#[derive(Clone, Debug)]
pub struct EmbeddedKernel {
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
