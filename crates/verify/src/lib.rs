//! Compiles a port with a real compiler and no GPU, and says what failed and which kernels were lost.
//!
//! The user's files are only read. The only programs that run are the compiler, and the Python and the command that the caller names.

mod causes;
mod compile;
mod compiler;
mod database;
mod declared;
mod diagnostics;
mod expansion;
mod flags;
mod includes;
mod line_map;
mod lost;
mod mirror;
mod missing_header;
mod plan;
mod result;
mod run;
mod torch;

use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use anyhow::{Context, Result};
use rayon::prelude::*;
use rocready_core::Version;
use rocready_knowledge::gpus::Gpu;
use rocready_process::Scratch;

pub use flags::{Flags, Macro};
pub use result::{
    Cause, CauseKind, CompilerVersion, Error, Kernel, Loss, LostKernel, Place, Run, Status, Unchecked, Unit,
    Verification,
};

pub use run::{Request, run};

use compile::Build;
use compiler::Compiler;
use plan::Plan;

/// What the C++ reader needs for the deepest nesting that it takes.
const WORKER_STACK_BYTES: usize = 64 << 20;

/// A project, and what the port changes in it.
pub struct Sources {
    /// Canonical.
    pub root: PathBuf,
    /// The project's files, relative to the root and with `/`.
    pub paths: Vec<String>,
    /// The path and the new bytes of each file that the port changes or adds.
    pub changes: Vec<(String, Vec<u8>)>,
}

pub struct Options {
    pub targets: Vec<&'static Gpu>,
    /// A program, perhaps with arguments. Without it, the compiler is looked for.
    pub compiler: Option<String>,
    /// For every file, beside what the compilation database says and what is inferred.
    pub flags: Flags,
    pub compile_commands: Option<PathBuf>,
    /// The Python whose PyTorch builds the project's extensions.
    pub python: Option<PathBuf>,
    /// For each file and target.
    pub time_limit: Duration,
    /// How many compilers run at once; 0 is one for each core.
    pub jobs: usize,
}

/// The version of HIP that the compiler has. `None` if there is no compiler that works, for which [`verify`] says why.
pub fn hip_version(options: &Options) -> Option<Version> {
    let compiler = Compiler::find(options, Scratch::new("verify").ok()?.path()).ok()?;
    Version::parse(&compiler.version.hip)
}

/// `progress` hears how many units are done, of how many, and the last one.
pub fn verify(
    sources: &Sources,
    options: &Options,
    progress: &(dyn Fn(usize, usize, Option<&Unit>) + Sync),
) -> Result<Verification> {
    let workers = rayon::ThreadPoolBuilder::new().num_threads(options.jobs).stack_size(WORKER_STACK_BYTES).build();
    workers.context("cannot start threads")?.install(|| {
        let plan = Plan::new(sources, options)?;
        let scratch = Scratch::new("verify")?;
        let compiler = Compiler::find(options, scratch.path())?;
        let total = plan.units.len() * options.targets.len();
        progress(0, total, None);
        let build = Build::new(&plan, options, &compiler, scratch.path())?;

        let done = AtomicUsize::new(0);
        let jobs = (0..plan.units.len()).flat_map(|unit| options.targets.iter().map(move |&gpu| (unit, gpu)));
        let check = |(order, (unit, gpu))| {
            let unit = build.check(unit, gpu)?;
            progress(done.fetch_add(1, Ordering::Relaxed) + 1, total, Some(&unit));
            Ok((order, unit))
        };
        let mut units: Vec<(usize, Unit)> = jobs.enumerate().par_bridge().map(check).collect::<Result<_>>()?;
        units.sort_by_key(|&(order, _)| order);
        let units: Vec<Unit> = units.into_iter().map(|(_, unit)| unit).collect();
        Ok(Verification {
            targets: options.targets.clone(),
            compiler: compiler.version.clone(),
            torch: build.torch_version(),
            changed_files: sources.changes.len(),
            compile_commands: plan.database.clone(),
            causes: causes::ranked(&units),
            units,
            unchecked: plan.unchecked.clone(),
            runs: Vec::new(),
        })
    })
}
