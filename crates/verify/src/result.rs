use rocready_knowledge::gpus::Gpu;

#[derive(Debug)]
pub struct Verification {
    pub targets: Vec<&'static Gpu>,
    pub compiler: CompilerVersion,
    /// The version of the PyTorch whose headers were used.
    pub torch: Option<String>,
    /// How many files the port changes or adds.
    pub changed_files: usize,
    /// The compilation database that flags were taken from.
    pub compile_commands: Option<String>,
    /// By path, then in the order of `targets`.
    pub units: Vec<Unit>,
    /// Those that block the most files come first.
    pub causes: Vec<Cause>,
    pub unchecked: Vec<Unchecked>,
    /// One for each target, where a command was given.
    pub runs: Vec<Run>,
}

impl Verification {
    /// A missing dependency says nothing about the port, so it is no failure, unless a run stops at it.
    pub fn has_failure(&self) -> bool {
        self.units.iter().any(|unit| unit.status == Status::Failed || !unit.lost_kernels.is_empty())
            || self.runs.iter().any(|run| run.failure.is_some())
    }

    /// Whether the compiler came to a verdict on any file, or a command was run.
    pub fn has_checked_a_file(&self) -> bool {
        self.units.iter().any(|unit| unit.status != Status::MissingDependency) || !self.runs.is_empty()
    }
}

#[derive(Clone, Debug, Default)]
pub struct CompilerVersion {
    pub command: String,
    /// The release of HIP's headers, such as `7.2`.
    pub hip: String,
    pub clang: String,
}

/// One source file, compiled for one GPU.
#[derive(Debug)]
pub struct Unit {
    pub path: String,
    pub target: &'static str,
    pub status: Status,
    /// The include folders, macros and standard that it was compiled with.
    pub flags: Vec<String>,
    pub errors: Vec<Error>,
    pub kernels: Vec<Kernel>,
    /// Looked for only where the file compiles.
    pub lost_kernels: Vec<LostKernel>,
    /// What qualifies the result, each as a sentence.
    pub remarks: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Status {
    Ok,
    MissingDependency,
    Failed,
}

impl Status {
    pub fn name(self) -> &'static str {
        match self {
            Self::Ok => "ok",
            Self::MissingDependency => "missing-dependency",
            Self::Failed => "failed",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Kernel {
    /// As C++ spells it.
    pub name: String,
    pub symbol: String,
    pub shared_bytes: u32,
    pub scratch_bytes: u32,
    pub scalar_registers: u32,
    pub vector_registers: u32,
    pub scalar_spills: u32,
    pub vector_spills: u32,
    pub code_bytes: usize,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LostKernel {
    pub name: String,
    pub loss: Loss,
    pub place: Place,
    /// The first of the NVIDIA architectures that were tried for which CUDA builds it: 80 is `sm_80`.
    pub cuda_architecture: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Loss {
    Absent,
    /// It is there, and does nothing or only traps.
    Empty,
}

/// A line of one of the user's files, as it is before the port.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Place {
    pub path: String,
    pub line: u32,
    pub text: String,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    pub kind: CauseKind,
    /// Errors with the same text here have one root cause.
    pub cause: String,
    pub advice: Option<String>,
    /// In the compiler's words.
    pub message: String,
    pub place: Option<Place>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum CauseKind {
    Header,
    Name,
    Assembly,
    SharedMemory,
    TimeLimit,
    Other,
    MissingDependency,
}

#[derive(Debug)]
pub struct Cause {
    pub kind: CauseKind,
    pub message: String,
    pub advice: Option<String>,
    /// The units that it blocks.
    pub paths: Vec<String>,
    pub targets: Vec<&'static str>,
    /// One for each place.
    pub errors: Vec<Error>,
}

/// A file with GPU code or flags that no compiler was given.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Unchecked {
    pub path: String,
    pub reason: String,
}

/// The user's command on one GPU.
#[derive(Debug)]
pub struct Run {
    pub target: &'static str,
    pub command: String,
    pub failure: Option<Error>,
    /// The last lines that it printed.
    pub output: Vec<String>,
    /// By name, as C++ spells them. Those not run are in a binary that the command built, or in the sources that pytest ran on.
    pub kernels_run: Vec<String>,
    pub kernels_not_run: Vec<String>,
    /// The tests that skipped themselves on ROCm, each with its reason.
    pub tests_skipped: Vec<String>,
    /// The configurations of Triton kernels that AMD's back end refused, each with its reason.
    pub refused_configurations: Vec<String>,
}
