use std::ops::Range;

use rocready_core::{Flaw, Reach, Span};

use super::{Requirement, Resolved, Word};
use crate::guard::{Guard, Guards, Term};

#[derive(Debug, Default)]
pub struct BuildFile {
    pub facts: Vec<Fact>,
    pub guards: Guards,
    /// The first is the file's top level.
    pub parts: Vec<Part>,
    pub flaws: Vec<Flaw>,
    /// The name of the package that the file describes.
    pub project: Option<String>,
    /// Whether a switch or a condition of the file asks for ROCm.
    pub knows_rocm: bool,
    /// The CMake options that the file declares, and whether each defaults to on.
    pub options: Vec<(String, bool)>,
    /// The CI jobs that run on a machine with no GPU, as ranges of `facts`.
    pub without_gpu: Vec<Range<usize>>,
    /// The pieces of CMake that may do no more than set properties of source files.
    pub taggings: Vec<Tagging>,
    /// For each assignment, the condition under which it is replaced before anything reads it.
    pub(super) overwritten: Vec<Term>,
}

#[derive(Debug)]
pub struct Fact {
    pub kind: Kind,
    pub guard: Guard,
    /// An index into the file's parts.
    pub part: usize,
    /// The most that its place in the file allows: less than required in an extra or a development group.
    pub reach: Reach,
}

#[derive(Debug)]
pub enum Kind {
    Requirement(Box<Requirement>),
    /// A requirement of an isolated build.
    BuildRequirement(Box<Requirement>),
    /// Every package of a lock file.
    Lock(Vec<Resolved>),
    /// A package index or a page of wheels, for every requirement of the file.
    Index(Word),
    Image(Word),
    /// A program and its arguments. It is `tested` where the script is ready for it to fail.
    Command {
        words: Vec<Word>,
        tested: bool,
    },
    Assignment {
        name: Word,
        value: Word,
    },
    /// A CMake command that may turn a language or a toolkit on, or link a library of one; its name is in lower case.
    Call {
        name: Word,
        arguments: Vec<Word>,
    },
    /// Text that may hold options for a compiler or a linker.
    Options {
        span: Span,
        for_nvcc: bool,
    },
    /// A macro that CMake is told to define, with no `-D` in front.
    Definition(Span),
    /// A container asks for a GPU in the way of NVIDIA's runtime.
    GpuRequest {
        span: Span,
        kubernetes: bool,
    },
    /// A look for one of NVIDIA's programs, without which the script or the build cannot go on.
    Demand(Word),
    /// A C++ source that the build names, with `*` or `**` for what is not known.
    Source(String),
    Link(Link),
}

/// A CMake command, loop or function that compiles nothing, provided that the functions which it calls compile nothing.
#[derive(Debug, Default)]
pub struct Tagging {
    /// Its name, if it is the definition of a function or macro.
    pub function: Option<String>,
    /// The facts that its arguments gave, as a range of the file's.
    pub facts: Range<usize>,
    pub callees: Vec<String>,
}

/// A use of another file or part, which is reached wherever the use is.
#[derive(Debug)]
pub enum Link {
    Requirements(Word),
    /// CMake's or Make's `include`.
    Include(Word),
    Subdirectory(Word),
    Dockerfile(Word),
    Part(PartKind, String),
}

/// A piece of a file that takes effect only where something uses it, if anything does.
#[derive(Debug)]
pub struct Part {
    pub kind: PartKind,
    pub name: String,
    /// The name, and any other words that tell its vendor.
    pub label: String,
    /// Its reach when it is asked for by itself.
    pub reach: Reach,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum PartKind {
    File,
    Stage,
    Target,
    Function,
    Variable,
}
