//! `rocready.verify/1`. Fields may be added to these types; none may change its name or meaning.

use std::io::{self, Write};

use rocready_verify::{self as verify, Verification};
use schemars::JsonSchema;
use serde::Serialize;

use super::summary::Headline;

const SCHEMA: &str = "rocready.verify/1";

pub fn write(result: &Verification, out: &mut dyn Write) -> io::Result<()> {
    crate::write_json(&Report::new(result), out)
}

/// The JSON Schema of what [`write`] prints.
pub fn schema() -> String {
    crate::schema_of::<Report>()
}

/// The result of `rocready verify --format json`.
#[derive(Serialize, JsonSchema)]
#[schemars(title = "rocready verify report")]
struct Report<'a> {
    #[schemars(extend("const" = SCHEMA))]
    schema: &'a str,
    /// The version of rocready that wrote the report.
    version: &'a str,
    targets: Vec<&'a str>,
    /// The verdict in words.
    summary: String,
    compiler: Compiler<'a>,
    /// The version of the PyTorch that extensions were checked against.
    torch: Option<&'a str>,
    /// The compilation database that flags were taken from.
    compile_commands: Option<&'a str>,
    /// How many files `rocready fix` would change or add.
    changed_files: usize,
    units: Vec<Unit<'a>>,
    /// Root causes by how many files each blocks, missing dependencies last.
    causes: Vec<Cause<'a>>,
    /// Files with GPU code that no compiler was given.
    unchecked: Vec<Unchecked<'a>>,
    /// One for each target with `--run`, and absent without it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    runs: Vec<Run<'a>>,
}

/// The command of `--run` on one GPU.
#[derive(Serialize, JsonSchema)]
struct Run<'a> {
    target: &'a str,
    command: &'a str,
    /// A run that launches no kernel has failed.
    #[schemars(extend("enum" = ["passed", "failed"]))]
    status: &'a str,
    kernels_run: &'a [String],
    /// The kernels in the binaries that the command built, and that it never launched, but for those of rocPRIM and its kin.
    /// Under pytest, also those that the sources define.
    kernels_not_run: &'a [String],
    /// The tests that skipped themselves on ROCm under pytest, each with its reason.
    tests_skipped: &'a [String],
    /// The configurations of Triton kernels that AMD's back end refused, each with its reason.
    refused_configurations: &'a [String],
    failure: Option<Failure<'a>>,
    /// The last lines that the command printed.
    output: &'a [String],
}

#[derive(Serialize, JsonSchema)]
struct Failure<'a> {
    kind: CauseKind,
    cause: &'a str,
    advice: Option<&'a str>,
    /// The first error in the output. Its message is empty where none was recognised.
    error: Error<'a>,
}

#[derive(Serialize, JsonSchema)]
struct Compiler<'a> {
    command: &'a str,
    /// The release of HIP's headers.
    hip: &'a str,
    clang: &'a str,
}

/// One source file, compiled for one GPU.
#[derive(Serialize, JsonSchema)]
struct Unit<'a> {
    path: &'a str,
    target: &'a str,
    /// `ok` means that it compiles, even if kernels are lost.
    #[schemars(extend("enum" = ["ok", "failed", "missing-dependency"]))]
    status: &'a str,
    /// Its standard, macros and include folders, with paths relative to the project.
    flags: &'a [String],
    /// The names of the kernels in its code object, as C++ spells them.
    kernels: Vec<&'a str>,
    /// The kernels that CUDA builds and that are absent or empty here. Looked for only where the file compiles.
    lost_kernels: Vec<&'a str>,
    /// In the order of `kernels`.
    kernel_details: Vec<Kernel<'a>>,
    /// In the order of `lost_kernels`.
    lost_kernel_details: Vec<LostKernel<'a>>,
    /// All that the compiler said, also what only follows from an earlier error.
    errors: Vec<Error<'a>>,
    /// What qualifies the result.
    remarks: &'a [String],
}

#[derive(Serialize, JsonSchema)]
struct Kernel<'a> {
    name: &'a str,
    symbol: &'a str,
    /// Static shared memory for each block.
    shared_bytes: u32,
    /// Stack and spills for each thread.
    scratch_bytes: u32,
    vgprs: u32,
    sgprs: u32,
    vgpr_spills: u32,
    sgpr_spills: u32,
    code_bytes: usize,
}

#[derive(Serialize, JsonSchema)]
struct LostKernel<'a> {
    name: &'a str,
    #[schemars(extend("enum" = ["absent", "empty"]))]
    loss: &'a str,
    path: &'a str,
    line: u32,
    /// The first NVIDIA architecture tried for which CUDA builds it, such as `sm_80`.
    cuda_arch: String,
}

#[derive(Serialize, JsonSchema)]
struct Error<'a> {
    /// In the compiler's words.
    message: &'a str,
    /// The user's own file and line, as they are before `fix`; null where the compiler names none.
    path: Option<&'a str>,
    line: Option<u32>,
}

#[derive(Serialize, JsonSchema)]
struct Cause<'a> {
    kind: CauseKind,
    message: &'a str,
    advice: Option<&'a str>,
    /// The units that it blocks.
    paths: &'a [String],
    targets: &'a [&'a str],
    /// One for each place.
    errors: Vec<Error<'a>>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
enum CauseKind {
    Header,
    Name,
    Assembly,
    SharedMemory,
    TimeLimit,
    Other,
    MissingDependency,
}

#[derive(Serialize, JsonSchema)]
struct Unchecked<'a> {
    path: &'a str,
    reason: &'a str,
}

impl<'a> Report<'a> {
    fn new(result: &'a Verification) -> Self {
        let (headline, compiler) = (Headline::of(result), &result.compiler);
        Self {
            schema: SCHEMA,
            version: env!("CARGO_PKG_VERSION"),
            targets: result.targets.iter().map(|gpu| gpu.gfx.as_str()).collect(),
            summary: format!("{}. {}", headline.label, headline.sentence),
            compiler: Compiler { command: &compiler.command, hip: &compiler.hip, clang: &compiler.clang },
            torch: result.torch.as_deref(),
            compile_commands: result.compile_commands.as_deref(),
            changed_files: result.changed_files,
            units: result.units.iter().map(Unit::new).collect(),
            causes: result.causes.iter().map(Cause::new).collect(),
            unchecked: result
                .unchecked
                .iter()
                .map(|file| Unchecked { path: &file.path, reason: &file.reason })
                .collect(),
            runs: result.runs.iter().map(Run::new).collect(),
        }
    }
}

impl<'a> Unit<'a> {
    fn new(unit: &'a verify::Unit) -> Self {
        Self {
            path: &unit.path,
            target: unit.target,
            status: unit.status.name(),
            flags: &unit.flags,
            kernels: unit.kernels.iter().map(|kernel| kernel.name.as_str()).collect(),
            lost_kernels: unit.lost_kernels.iter().map(|kernel| kernel.name.as_str()).collect(),
            kernel_details: unit.kernels.iter().map(Kernel::new).collect(),
            lost_kernel_details: unit.lost_kernels.iter().map(LostKernel::new).collect(),
            errors: unit.errors.iter().map(Error::new).collect(),
            remarks: &unit.remarks,
        }
    }
}

impl<'a> Kernel<'a> {
    fn new(kernel: &'a verify::Kernel) -> Self {
        Self {
            name: &kernel.name,
            symbol: &kernel.symbol,
            shared_bytes: kernel.shared_bytes,
            scratch_bytes: kernel.scratch_bytes,
            vgprs: kernel.vector_registers,
            sgprs: kernel.scalar_registers,
            vgpr_spills: kernel.vector_spills,
            sgpr_spills: kernel.scalar_spills,
            code_bytes: kernel.code_bytes,
        }
    }
}

impl<'a> LostKernel<'a> {
    fn new(kernel: &'a verify::LostKernel) -> Self {
        Self {
            name: &kernel.name,
            loss: if kernel.loss == verify::Loss::Absent { "absent" } else { "empty" },
            path: &kernel.place.path,
            line: kernel.place.line,
            cuda_arch: format!("sm_{}", kernel.cuda_architecture),
        }
    }
}

impl<'a> Error<'a> {
    fn new(error: &'a verify::Error) -> Self {
        let place = error.place.as_ref();
        Self { message: &error.message, path: place.map(|place| &*place.path), line: place.map(|place| place.line) }
    }
}

impl<'a> Cause<'a> {
    fn new(cause: &'a verify::Cause) -> Self {
        Self {
            kind: cause.kind.into(),
            message: &cause.message,
            advice: cause.advice.as_deref(),
            paths: &cause.paths,
            targets: &cause.targets,
            errors: cause.errors.iter().map(Error::new).collect(),
        }
    }
}

impl From<verify::CauseKind> for CauseKind {
    fn from(kind: verify::CauseKind) -> Self {
        match kind {
            verify::CauseKind::Header => CauseKind::Header,
            verify::CauseKind::Name => CauseKind::Name,
            verify::CauseKind::Assembly => CauseKind::Assembly,
            verify::CauseKind::SharedMemory => CauseKind::SharedMemory,
            verify::CauseKind::TimeLimit => CauseKind::TimeLimit,
            verify::CauseKind::Other => CauseKind::Other,
            verify::CauseKind::MissingDependency => CauseKind::MissingDependency,
        }
    }
}

impl<'a> Run<'a> {
    fn new(run: &'a verify::Run) -> Self {
        let failure = |error: &'a verify::Error| Failure {
            kind: error.kind.into(),
            cause: &error.cause,
            advice: error.advice.as_deref(),
            error: Error::new(error),
        };
        Self {
            target: run.target,
            command: &run.command,
            status: if run.failure.is_none() { "passed" } else { "failed" },
            kernels_run: &run.kernels_run,
            kernels_not_run: &run.kernels_not_run,
            tests_skipped: &run.tests_skipped,
            refused_configurations: &run.refused_configurations,
            failure: run.failure.as_ref().map(failure),
            output: &run.output,
        }
    }
}
