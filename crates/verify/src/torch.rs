//! Checks extensions as PyTorch builds them: against its headers, after its own translation to HIP.

use std::collections::BTreeSet;
use std::env;
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

use crate::mirror::Mirror;
use crate::plan::{Plan, PlannedUnit};
use rocready_process::{self as process, Ending, locate};

const SCRIPT: &str = include_str!("prepare_torch.py");
const TIME_LIMIT: Duration = Duration::from_secs(600);

#[derive(Deserialize)]
pub struct Torch {
    pub version: String,
    pub standard: String,
    /// The `-D` flags of PyTorch's ROCm builds.
    rocm_macros: Vec<String>,
    /// Whether it turns `CUDA` into `HIP` in an extension's own flags.
    renames_flags: bool,
    /// Its own include folders and Python's.
    folders: Vec<PathBuf>,
    /// For a CUDA build, the headers that a ROCm build would have instead.
    rocm_folder: PathBuf,
}

impl Torch {
    /// Translates the extensions' sources in `mirror`, in place.
    pub fn prepare(python: &Path, plan: &Plan, mirror: &Mirror, scratch: &Path) -> Result<Self> {
        Self::ask(python, plan, mirror, &scratch.join("torch"))
            .with_context(|| format!("cannot use the PyTorch of --python {}", python.display()))
    }

    fn ask(python: &Path, plan: &Plan, mirror: &Mirror, folder: &Path) -> Result<Self> {
        let files = plan.units.iter().filter(|unit| unit.is_extension).flat_map(|unit| &unit.closure.files);
        let files: BTreeSet<PathBuf> = files.map(|file| mirror.copy_of(file)).filter(|copy| copy.is_file()).collect();
        rocready_pytorch::write_package(folder)?;
        fs::write(folder.join("prepare_torch.py"), SCRIPT)?;
        fs::write(folder.join("sources.json"), serde_json::to_string(&files)?)?;

        let mut command = Command::new(locate(python).context("there is no such program")?);
        // Python imports `sitecustomize` from its path as it starts, and must not take the project's.
        let is_foreign = |entry: &PathBuf| entry.canonicalize().is_ok_and(|real| !real.starts_with(plan.ported.root));
        let path = env::var_os("PYTHONPATH").unwrap_or_default();
        command.env("PYTHONPATH", env::join_paths(env::split_paths(&path).filter(is_foreign))?);
        let run = process::run(command.args(["-B", "prepare_torch.py"]), folder, Instant::now() + TIME_LIMIT)?;
        ensure!(run.ending != Ending::TimedOut, "it did not finish in {} s", TIME_LIMIT.as_secs());
        ensure!(run.ending == Ending::Succeeded, "{}", run.last_message());
        Ok(serde_json::from_slice(&fs::read(folder.join("torch.json")).context("it is not a Python")?)?)
    }

    pub fn rocm_arguments(&self, unit: &PlannedUnit) -> Vec<OsString> {
        let renamed = |name: &String| if self.renames_flags { name.replacen("CUDA", "HIP", 1) } else { name.clone() };
        let undone = unit.undefined_by_setup.iter().map(|name| format!("-U{}", renamed(name)));
        let macros = self.rocm_macros.iter().cloned().chain(undone).map(OsString::from);
        ["-I".into(), self.rocm_folder.clone().into()].into_iter().chain(macros).chain(self.arguments()).collect()
    }

    /// What its builds for both vendors have.
    pub fn arguments(&self) -> Vec<OsString> {
        let macros = ["-DTORCH_EXTENSION_NAME=extension", "-DTORCH_API_INCLUDE_EXTENSION_H"].map(OsString::from);
        self.folders.iter().flat_map(|folder| ["-isystem".into(), folder.into()]).chain(macros).collect()
    }
}
