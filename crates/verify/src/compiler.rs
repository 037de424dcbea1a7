//! Finds a HIP compiler, and proves that it can build a kernel for each target before any file is blamed.

use std::env;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, bail, ensure};
use rayon::prelude::*;
use rocready_codeobj::{CodeObject, images};

use crate::{CompilerVersion, Options, diagnostics};
use rocready_process::{self as process, Ending, locate, search_path};

const PROBE_TIME_LIMIT: Duration = Duration::from_secs(120);

/// The kernel's name carries the versions out.
const PROBE: &str = r#"#include <hip/hip_runtime.h>
#define JOIN(hip, minor, clang) probe_##hip##_##minor##_##clang
#define NAME(hip, minor, clang) JOIN(hip, minor, clang)
extern "C" __global__ void NAME(HIP_VERSION_MAJOR, HIP_VERSION_MINOR, __clang_major__)(float* v) {
    v[threadIdx.x] = sinf(v[0]);
}
"#;

const HOW_TO_GET_ONE: &str = "Install ROCm's `hipcc`, which needs no GPU, and set ROCM_PATH or give --compiler. On Debian 12, \
    `rocready toolchain install` sets one up";

pub struct Compiler {
    program: PathBuf,
    arguments: Vec<String>,
    pub version: CompilerVersion,
}

impl Compiler {
    /// The one that the options name, or the first that works among those in the usual places.
    pub fn find(options: &Options, scratch: &Path) -> Result<Self> {
        if let Some(command) = &options.compiler {
            return Self::named(command)?.proven(options, scratch);
        }
        let mut refusals = Vec::new();
        for program in candidates() {
            match Self::new(program, Vec::new()).proven(options, scratch) {
                Ok(compiler) => return Ok(compiler),
                Err(refusal) => refusals.push(format!("{refusal:#}")),
            }
        }
        ensure!(!refusals.is_empty(), "found no HIP compiler in ROCM_PATH, PATH or /opt/rocm. {HOW_TO_GET_ONE}");
        bail!("found no HIP compiler that works: {}. {HOW_TO_GET_ONE}", refusals.join("; "))
    }

    fn new(program: PathBuf, arguments: Vec<String>) -> Self {
        let command = [program.display().to_string()].iter().chain(&arguments).cloned().collect::<Vec<_>>().join(" ");
        Self { program, arguments, version: CompilerVersion { command, ..CompilerVersion::default() } }
    }

    fn named(command: &str) -> Result<Self> {
        let words = if Path::new(command).is_file() { Some(vec![command.to_owned()]) } else { shlex::split(command) };
        let (name, arguments) = words.as_deref().and_then(<[_]>::split_first).context("--compiler names no program")?;
        let program = locate(name).ok_or_else(|| anyhow!("there is no compiler `{name}`. {HOW_TO_GET_ONE}"))?;
        Ok(Self::new(program, arguments.to_vec()))
    }

    pub fn command(&self) -> Command {
        let mut command = Command::new(&self.program);
        // hipcc hands over to nvcc where it believes that the machine has an NVIDIA GPU.
        command.args(&self.arguments).env("HIP_PLATFORM", "amd").env("LC_ALL", "C");
        command.args(["-w", "-fno-color-diagnostics", "-fno-caret-diagnostics", "-fno-crash-diagnostics"]);
        command
    }

    /// Compiles for one GPU; `side` is `device` or `host`.
    pub fn hip_pass(&self, gfx: &str, side: &str) -> Command {
        let mut command = self.command();
        command.args(["-x", "hip", &format!("--offload-arch={gfx}"), &format!("--cuda-{side}-only")]);
        command
    }

    /// Compiles host code in C, which sees HIP's headers as a ported build lets it.
    pub fn c_pass(&self) -> Command {
        let mut command = self.command();
        command.args(["-x", "c", "-D__HIP_PLATFORM_AMD__"]);
        command
    }

    fn proven(mut self, options: &Options, scratch: &Path) -> Result<Self> {
        let probe = |gfx: &str| {
            let cannot = || format!("`{}` cannot compile a small kernel for {gfx}", self.version.command);
            self.probe(gfx, scratch).with_context(cannot)
        };
        let names: Vec<Result<String>> = options.targets.par_iter().map(|gpu| probe(&gpu.gfx)).collect();
        let name = names.into_iter().collect::<Result<Vec<_>>>()?.pop().unwrap_or_default();
        if let [_, major, minor, clang] = name.split('_').collect::<Vec<_>>()[..] {
            (self.version.hip, self.version.clang) = (format!("{major}.{minor}"), clang.to_owned());
        }
        Ok(self)
    }

    fn probe(&self, gfx: &str, scratch: &Path) -> Result<String> {
        let folder = tempfile::tempdir_in(scratch)?;
        fs::write(folder.path().join("probe.hip"), PROBE)?;
        let mut command = self.hip_pass(gfx, "device");
        command.args(["-O1", "-c", "probe.hip", "-o", "probe.o"]);
        let run = process::run(&mut command, folder.path(), Instant::now() + PROBE_TIME_LIMIT)?;
        ensure!(run.ending != Ending::TimedOut, "it did not finish in {} s", PROBE_TIME_LIMIT.as_secs());
        if run.ending == Ending::Failed {
            let first = diagnostics::parse(&run.messages).into_iter().next();
            bail!("{}", first.map_or_else(|| run.last_message().to_owned(), |error| error.message));
        }
        let output = fs::read(folder.path().join("probe.o")).context("it wrote no code object")?;
        let images = images(&output).context("its output cannot be read")?;
        let object = CodeObject::parse(&images.first().context("its output has no GPU code")?.bytes)?;
        Ok(object.kernels.first().context("its output has no kernel")?.name.clone())
    }
}

fn candidates() -> Vec<PathBuf> {
    let [named, in_opt] = rocready_toolchain::rocm_roots();
    let asked_for = named.into_iter().chain(env::var_os("ROCREADY_TOOLCHAIN").map(PathBuf::from));
    let of_system = ["/usr", "/usr/lib64/rocm"].map(PathBuf::from);
    let usual = in_opt.into_iter().chain(of_system).chain(rocready_toolchain::folder().ok());
    let folders = asked_for.map(|root| root.join("bin")).chain(search_path());
    let folders = folders.chain(usual.map(|root| root.join("bin"))).filter(|folder| folder.is_absolute());
    let mut seen = Vec::new();
    folders
        .flat_map(|folder| ["hipcc", "amdclang++"].map(|name| folder.join(name)))
        .filter_map(locate)
        .filter(|program| match program.canonicalize() {
            Ok(real) if !seen.contains(&real) => {
                seen.push(real);
                true
            }
            _ => false,
        })
        .collect()
}
