//! Compiles one unit for one GPU: device code to a code object, then the host pass, then the search for lost kernels.

use std::ffi::OsString;
use std::fs;
use std::path::Path;
use std::process::Command;
use std::sync::OnceLock;
use std::time::Instant;

use anyhow::{Context, Result};
use rocready_codeobj::{CodeObject, demangled, images};
use rocready_knowledge::gpus::Gpu;
use rocready_syntax::cpp::names_in;

use crate::causes::Diagnosis;
use crate::compiler::Compiler;
use crate::diagnostics::{self, Diagnostic};
use crate::lost::{self, CudaHeaders};
use crate::mirror::Mirror;
use crate::plan::{Plan, PlannedUnit};
use crate::torch::Torch;
use crate::{CauseKind, Error, Kernel, Options, Status, Unit, missing_header};
use rocready_process::{self as process, Ending, Run};

/// `-fsyntax-only` would miss PTX and shared memory over the limit, and without `-O` no kernel is seen to be empty.
const DEVICE_FLAGS: [&str; 4] = ["-O3", "-c", "-o", "device.o"];
const HOST_FLAGS: [&str; 4] = ["-O0", "-c", "-o", "host.o"];
const ERROR_FLAGS: [&str; 3] = ["-ferror-limit=100", "-ftemplate-backtrace-limit=0", "-fno-spell-checking"];

/// What all jobs share.
pub struct Build<'a> {
    plan: &'a Plan<'a>,
    options: &'a Options,
    compiler: &'a Compiler,
    scratch: &'a Path,
    mirror: Mirror<'a>,
    /// With the copy that PyTorch has translated.
    torch: Option<(Torch, Mirror<'a>)>,
    cuda_headers: CudaHeaders,
    /// The host pass is the same for every GPU, so each unit has it once.
    host_errors: Vec<OnceLock<Vec<Diagnostic>>>,
}

/// One unit on one GPU.
pub struct Job<'a> {
    pub plan: &'a Plan<'a>,
    pub unit: &'a PlannedUnit,
    pub gpu: &'static Gpu,
    pub compiler: &'a Compiler,
    pub mirror: &'a Mirror<'a>,
    pub torch: Option<&'a Torch>,
    pub folder: &'a Path,
    deadline: Instant,
}

/// Why a job got no further.
pub enum Stop {
    Errors(Vec<Diagnostic>),
    TimedOut,
    /// No fault of the source: a full disk, or a compiler that is gone.
    Broken(anyhow::Error),
}

impl From<std::io::Error> for Stop {
    fn from(error: std::io::Error) -> Self {
        Self::Broken(error.into())
    }
}

impl<'a> Build<'a> {
    pub fn new(plan: &'a Plan<'a>, options: &'a Options, compiler: &'a Compiler, scratch: &'a Path) -> Result<Self> {
        let translate = |python| -> Result<_> {
            let mirror = Mirror::new(plan, scratch.join("extension"))?;
            Ok((Torch::prepare(python, plan, &mirror, scratch)?, mirror))
        };
        Ok(Self {
            plan,
            options,
            compiler,
            scratch,
            mirror: Mirror::new(plan, scratch.join("port"))?,
            torch: options.python.as_deref().map(translate).transpose()?,
            cuda_headers: CudaHeaders::write(scratch.join("cuda")).context("cannot write in the scratch folder")?,
            host_errors: plan.units.iter().map(|_| OnceLock::new()).collect(),
        })
    }

    pub fn torch_version(&self) -> Option<String> {
        self.torch.as_ref().map(|(torch, _)| torch.version.clone())
    }

    pub fn check(&self, index: usize, gpu: &'static Gpu) -> Result<Unit> {
        let unit = &self.plan.units[index];
        let folder = tempfile::tempdir_in(self.scratch).context("cannot write in the scratch folder")?;
        let torch = self.torch.as_ref().filter(|_| unit.is_extension);
        let job = Job {
            plan: self.plan,
            unit,
            gpu,
            compiler: self.compiler,
            mirror: torch.map_or(&self.mirror, |(_, mirror)| mirror),
            torch: torch.map(|(torch, _)| torch),
            folder: folder.path(),
            deadline: Instant::now() + self.options.time_limit,
        };
        let mut result = Unit {
            path: unit.path.clone(),
            target: &gpu.gfx,
            status: Status::Ok,
            flags: job.shown_flags(),
            errors: Vec::new(),
            kernels: Vec::new(),
            lost_kernels: Vec::new(),
            remarks: Vec::new(),
        };
        result.errors = match self.compile(&job, &self.host_errors[index], &mut result) {
            Ok(()) => Vec::new(),
            Err(Stop::Errors(diagnostics)) => job.errors(&diagnostics),
            Err(Stop::TimedOut) => {
                let cause = format!("The compiler did not finish in {} s", self.options.time_limit.as_secs());
                let advice = "Nothing is known about the file. Give it longer with --timeout.";
                vec![Diagnosis::new(CauseKind::TimeLimit, &cause, advice).error(cause, None)]
            }
            Err(Stop::Broken(error)) => return Err(error.context(format!("cannot compile {}", unit.path))),
        };
        let status = |error: &Error| match error.kind {
            CauseKind::MissingDependency => Status::MissingDependency,
            _ => Status::Failed,
        };
        result.status = result.errors.iter().map(status).max().unwrap_or(Status::Ok);
        Ok(result)
    }

    fn compile(&self, job: &Job, host_errors: &OnceLock<Vec<Diagnostic>>, result: &mut Unit) -> Result<(), Stop> {
        if job.unit.is_c {
            let errors = errors_of(&job.run(job.pass("host").args(HOST_FLAGS))?);
            return if errors.is_empty() { Ok(()) } else { Err(Stop::Errors(errors)) };
        }
        job.device_pass(&mut result.remarks)?;
        let unreadable =
            |error| Stop::Broken(anyhow::Error::new(error).context("the compiler's output cannot be read"));
        let output = fs::read(job.folder.join("device.o"))?;
        let images = images(&output).map_err(unreadable)?;
        let mut kernels = Vec::new();
        for image in &images {
            kernels.extend(CodeObject::parse(&image.bytes).map_err(unreadable)?.kernels);
        }
        result.kernels = kernels.iter().map(summary).collect();
        result.kernels.sort_by(|a, b| a.name.cmp(&b.name));

        let errors = match host_errors.get() {
            Some(known) => known.clone(),
            None => errors_of(&job.run(job.pass("host").args(HOST_FLAGS))?),
        };
        if !host_errors.get_or_init(|| errors).is_empty() {
            return Err(Stop::Errors(host_errors.get().cloned().unwrap_or_default()));
        }
        match lost::find(job, &kernels, &self.cuda_headers) {
            Ok(lost) => result.lost_kernels = lost,
            Err(Stop::Errors(errors)) => {
                let why = errors.first().map(|error| job.mirror.translate(&error.message)).unwrap_or_default();
                result
                    .remarks
                    .push(format!("Whether kernels are lost is unknown: preprocessing it as CUDA gave {why}."));
            }
            Err(stop) => return Err(stop),
        }
        Ok(())
    }
}

impl Job<'_> {
    pub fn run(&self, command: &mut Command) -> Result<Run, Stop> {
        let run = process::run(command, self.folder, self.deadline)?;
        if run.ending == Ending::TimedOut { Err(Stop::TimedOut) } else { Ok(run) }
    }

    /// The command for the `device` or `host` side of the ported unit, but for what it is to write.
    pub fn pass(&self, side: &str) -> Command {
        let mut command =
            if self.unit.is_c { self.compiler.c_pass() } else { self.compiler.hip_pass(&self.gpu.gfx, side) };
        command.args(ERROR_FLAGS).args(self.torch.map(|torch| torch.rocm_arguments(self.unit)).unwrap_or_default());
        command.args(self.language_arguments()).args(self.unit.include_arguments(|path| self.mirror.redirect(path)));
        command.arg(self.mirror.copy_of(&self.unit.file));
        command
    }

    fn language_arguments(&self) -> Vec<String> {
        self.unit.language_arguments(self.torch.map(|torch| torch.standard.as_str()), |_| true)
    }

    fn shown_flags(&self) -> Vec<String> {
        let shown = |path: &Path| match path.strip_prefix(self.plan.ported.root) {
            Ok(inside) if inside.as_os_str().is_empty() => ".".into(),
            Ok(inside) => inside.to_owned(),
            Err(_) => path.to_owned(),
        };
        let text = |argument: OsString| argument.to_string_lossy().into_owned();
        self.language_arguments().into_iter().chain(self.unit.include_arguments(shown).into_iter().map(text)).collect()
    }

    fn device_pass(&self, remarks: &mut Vec<String>) -> Result<(), Stop> {
        let mut errors = errors_of(&self.run(self.pass("device").args(DEVICE_FLAGS))?);
        let is_elsewhere = |error: &Diagnostic| error.undefined_symbol().is_some_and(|name| self.is_elsewhere(name));
        if !errors.is_empty() && errors.iter().all(is_elsewhere) {
            let leave_undefined = ["-Xoffload-linker", "--noinhibit-exec"];
            errors = errors_of(&self.run(self.pass("device").args(DEVICE_FLAGS).args(leave_undefined))?);
            remarks
                .push("It uses device code of other files, so it needs `-fgpu-rdc`; that link was not tried.".into());
        }
        if errors.is_empty() { Ok(()) } else { Err(Stop::Errors(errors)) }
    }

    /// Whether a symbol that this unit only declares may be defined by another.
    fn is_elsewhere(&self, symbol: &str) -> bool {
        let name = names_in(symbol.split(['(', '<']).next().unwrap_or(symbol)).last().unwrap_or(symbol);
        let others = self.plan.units.iter().flat_map(|other| &other.closure.files);
        let others: std::collections::BTreeSet<_> =
            others.filter(|file| !self.unit.closure.files.contains(*file)).collect();
        let mut texts = others.into_iter().filter_map(|file| self.plan.ported.text(file));
        self.unit.flags.is_relocatable || texts.any(|source| names_in(source.text()).any(|word| word == name))
    }

    fn errors(&self, diagnostics: &[Diagnostic]) -> Vec<Error> {
        let error = |diagnostic: &Diagnostic| {
            let diagnostic = Diagnostic { message: self.mirror.translate(&diagnostic.message), ..diagnostic.clone() };
            let mut trail = diagnostic.trail.iter();
            let place = trail.find_map(|(file, line)| self.mirror.place_of_copy(&self.mirror.original(file)?, *line));
            Diagnosis::of(&diagnostic, self.gpu, &self.plan.ported).error(diagnostic.message, place)
        };
        let mut errors: Vec<Error> = diagnostics.iter().map(error).collect();
        errors.dedup();
        if self.unit.is_extension && self.torch.is_none() {
            // PyTorch's translation may mend any other error.
            let first = errors.first().cloned();
            errors.retain(|error| matches!(error.kind, CauseKind::Assembly | CauseKind::SharedMemory));
            if let Some(first) = first.filter(|_| errors.is_empty()) {
                errors.push(missing_header::needs_torch().error(first.message, first.place));
            }
        }
        errors
    }
}

/// At least one, if the run failed.
pub fn errors_of(run: &Run) -> Vec<Diagnostic> {
    if run.ending == Ending::Succeeded {
        return Vec::new();
    }
    let mut errors = diagnostics::parse(&run.messages);
    if errors.is_empty() {
        errors
            .push(Diagnostic { message: format!("the compiler failed: {}", run.last_message()), ..Default::default() });
    }
    errors
}

fn summary(kernel: &rocready_codeobj::Kernel) -> Kernel {
    Kernel {
        name: demangled(&kernel.name),
        symbol: kernel.name.clone(),
        shared_bytes: kernel.shared_bytes,
        scratch_bytes: kernel.scratch_bytes,
        scalar_registers: kernel.scalar_registers,
        vector_registers: kernel.vector_registers,
        scalar_spills: kernel.scalar_spills,
        vector_spills: kernel.vector_spills,
        code_bytes: kernel.code.map_or(0, <[u8]>::len),
    }
}
