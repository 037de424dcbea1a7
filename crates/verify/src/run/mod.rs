//! Runs the user's command on a ported copy of the project, under the mock. Nothing else in rocready runs a project's code.

mod copy;
mod failure;
mod kernels;
mod pytest;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use rocready_knowledge::gpus::Gpu;
use rocready_process::{self as process, Ending, Scratch};
use rocready_toolchain::Environment;

use crate::includes::Ported;
use crate::{Run, Sources};

/// What to run, and with what.
pub struct Request {
    /// For a shell.
    pub command: String,
    /// The program whose `mock` command runs it.
    pub rocready: PathBuf,
    pub environment: Environment,
    pub time_limit: Duration,
    /// For `mock --check`.
    pub checks: Vec<String>,
}

/// Each target gets a fresh copy, so that no build finds what another has left.
pub fn run(sources: &Sources, request: &Request, gpu: &'static Gpu) -> Result<Run> {
    let scratch = Scratch::new("run")?;
    let name = sources.root.file_name().map_or(Path::new("project"), Path::new);
    let (folder, trace) = (scratch.path().canonicalize()?.join("copy").join(name), scratch.path().join("trace"));
    copy::write(sources, &folder).with_context(|| format!("cannot write the scratch copy in {}", folder.display()))?;

    let mut command = Command::new(&request.rocready);
    command.args(["mock", "--target", &gpu.gfx, "--trace"]).arg(&trace);
    command.args(request.checks.iter().flat_map(|check| ["--check", check]));
    command.args(["--", "sh", "-c", &format!("exec 1>&2\n{}", request.command)]).current_dir(&folder);
    command.envs(request.environment.variables.iter().cloned());
    command.env("HIP_ARCHITECTURES", &gpu.gfx).env("PYTORCH_ROCM_ARCH", &gpu.gfx);
    // With line tables, the mock's reports name the source. The first variable is for hipcc, and the second for CMake.
    for flags in ["HIPCC_COMPILE_FLAGS_APPEND", "HIPFLAGS"] {
        command.env(flags, format!("-gline-tables-only {}", std::env::var(flags).unwrap_or_default()).trim_end());
    }
    // A cached kernel would name the sources of the copy that it was compiled in.
    command.env("TRITON_CACHE_DIR", scratch.path().join("triton"));
    let summary = scratch.path().join("summary");
    command.env(pytest::VARIABLE, &summary);
    let ran = process::run(&mut command, scratch.path(), Instant::now() + request.time_limit)?;

    let kernels_run = kernels::dispatched(&trace);
    let mut kernels_not_run = kernels::built(sources, &folder, &gpu.gfx);
    kernels_not_run.retain(|kernel| !kernels_run.contains(kernel) && !kernels::is_of_a_library(kernel));
    let summary = pytest::Summary::read(&summary);
    // Triton compiles a kernel only to launch it, so those that never ran are in no binary.
    let is_listed = |name: &String| kernels_run.iter().chain(&kernels_not_run).any(|it| pytest::is_named(it, name));
    let unbuilt: Vec<String> = summary.kernels_not_run.into_iter().filter(|name| !is_listed(name)).collect();
    kernels_not_run.extend(unbuilt);
    let output = ran.messages.replace(&format!("{}/", folder.display()), "");
    let failure = match ran.ending {
        Ending::Succeeded if !kernels_run.is_empty() => None,
        Ending::Succeeded => Some(failure::no_kernel()),
        Ending::TimedOut => Some(failure::time_limit(request.time_limit)),
        Ending::Failed => Some(failure::first(&output, ran.status, gpu, &Ported::new(sources), &folder)),
    };
    Ok(Run {
        target: &gpu.gfx,
        command: request.command.clone(),
        failure,
        output: failure::last_lines(&output),
        kernels_run: kernels_run.into_iter().collect(),
        kernels_not_run: kernels_not_run.into_iter().collect(),
        tests_skipped: summary.tests_skipped.into_iter().collect(),
        refused_configurations: summary.refused.into_iter().collect(),
    })
}
