//! Verifies small projects with the real compilers of `scripts/install-test-tools`.

mod errors;
mod flags;
mod lost;
mod torch;

use std::fs;
use std::path::PathBuf;
use std::time::Duration;

use rocready_knowledge::gpus;
use rocready_verify::{Flags, Options, Sources, Unit, Verification};
use tempfile::TempDir;

const STORE: &str = "__global__ void store(float* v) { v[0] = 1; }\n";

fn tool(name: &str) -> PathBuf {
    let default = || std::env::home_dir().unwrap().join(".cache/rocready/toolchain");
    let tool = std::env::var_os("ROCREADY_TOOLCHAIN").map_or_else(default, PathBuf::from).join("bin").join(name);
    assert!(tool.exists(), "{} is missing; run `scripts/install-test-tools`", tool.display());
    tool
}

struct Project {
    _folder: TempDir,
    sources: Sources,
    options: Options,
}

impl Project {
    fn new(files: &[(&str, &str)]) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let root = folder.path().canonicalize().unwrap().join("a próject");
        for (path, text) in files {
            fs::create_dir_all(root.join(path).parent().unwrap()).unwrap();
            fs::write(root.join(path), text).unwrap();
        }
        let paths = files.iter().map(|(path, _)| path.to_string()).filter(|path| !path.starts_with("../")).collect();
        let options = Options {
            targets: vec![gpus::named("gfx942").unwrap()],
            compiler: Some(tool("hipcc").display().to_string()),
            // As `fix` would see to.
            flags: Flags { forced_includes: vec!["hip/hip_runtime.h".into()], ..Flags::default() },
            compile_commands: None,
            python: None,
            time_limit: Duration::from_secs(600),
            jobs: 0,
        };
        Self { _folder: folder, sources: Sources { root, paths, changes: Vec::new() }, options }
    }

    fn change(&mut self, path: &str, text: &str) {
        self.sources.changes.push((path.to_owned(), text.into()));
    }

    fn try_verify(&self) -> anyhow::Result<Verification> {
        rocready_verify::verify(&self.sources, &self.options, &|_, _, _| {})
    }

    fn verify(&self) -> Verification {
        self.try_verify().unwrap()
    }
}

fn statuses(result: &Verification) -> Vec<String> {
    result.units.iter().map(|unit| format!("{} {}", unit.path, unit.status.name())).collect()
}

fn kernels(unit: &Unit) -> Vec<&str> {
    unit.kernels.iter().map(|kernel| kernel.name.as_str()).collect()
}
