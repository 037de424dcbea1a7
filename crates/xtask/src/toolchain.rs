//! Finds what `scripts/install-test-tools` installed.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

pub struct Toolchain(PathBuf);

impl Toolchain {
    /// The compilers, ROCm's headers and its runtimes.
    pub fn compilers() -> Result<Self> {
        Self::holding("bin/hipcc", "scripts/install-test-tools")
    }

    /// The compilers, and all that the table generator reads.
    pub fn with_api_sources() -> Result<Self> {
        Self::holding("bin/hipify-perl", "scripts/install-test-tools --api-table")
    }

    /// The runtimes, and the test programs of AMD's libraries.
    pub fn with_suites() -> Result<Self> {
        Self::holding("suites/usr/libexec/rocm/librocprim-tests", "scripts/install-test-tools --conformance")
    }

    fn holding(file: &str, set_up: &str) -> Result<Self> {
        let dir = match std::env::var_os("ROCREADY_TOOLCHAIN") {
            Some(dir) => dir.into(),
            None => cache("toolchain")?,
        };
        ensure!(dir.join(file).exists(), "{} is missing; run `{set_up}`", dir.join(file).display());
        Ok(Self(dir))
    }

    pub fn path(&self, relative: impl AsRef<Path>) -> PathBuf {
        self.0.join(relative)
    }

    pub fn command(&self, program: &str) -> Command {
        Command::new(self.path("bin").join(program))
    }

    /// hipcc's device pass for one GPU.
    pub fn device_compiler(&self) -> Command {
        let mut hipcc = self.command("hipcc");
        hipcc.args(["-x", "hip", "-std=c++17", "--offload-arch=gfx942", "--offload-device-only", "-w"]);
        hipcc
    }

    /// The installed version of a Debian package or a wheel, without Debian's revision.
    pub fn version(&self, package: &str) -> Result<String> {
        let path = self.path("versions").join(package);
        let line = std::fs::read_to_string(&path).with_context(|| format!("cannot read {}", path.display()))?;
        let version = line.split_whitespace().last().and_then(|version| version.split(['-', '+']).next());
        Ok(version.unwrap_or_default().to_owned())
    }
}

/// A folder in the user's cache.
pub fn cache(name: &str) -> Result<PathBuf> {
    Ok(std::env::home_dir().context("there is no home folder; set HOME")?.join(".cache/rocready").join(name))
}
