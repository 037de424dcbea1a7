//! Unpacks Debian's packages into a private folder, by the shell scripts in `recipes/`.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

use anyhow::{Context, Result, ensure};

/// What can be added to the compiler and the runtime.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part {
    Python,
    Libraries,
    Offload,
}

const BASE: [&str; 2] = [include_str!("../recipes/common.sh"), include_str!("../recipes/compiler.sh")];

/// Where the toolchain is, or will be.
pub fn folder() -> Result<PathBuf> {
    let named = env::var_os("ROCREADY_TOOLCHAIN").filter(|named| !named.is_empty()).map(PathBuf::from);
    let default = || Some(env::home_dir()?.join(".cache/rocready/toolchain"));
    let folder = named.or_else(default).context("there is no home folder; name a folder in ROCREADY_TOOLCHAIN")?;
    Ok(std::path::absolute(folder)?)
}

pub(crate) fn is_installed(folder: &Path) -> bool {
    folder.join("usr/lib/cmake/hip-lang").is_dir() && folder.join("linker/ld").is_file()
}

/// Each step that is not yet done is named on standard error as it starts.
pub fn install(folder: &Path, parts: &[Part]) -> Result<()> {
    check_system(&fs::read_to_string("/etc/os-release").unwrap_or_default(), env::consts::ARCH)?;
    let is_empty = fs::read_dir(folder).map_or(true, |mut entries| entries.next().is_none());
    ensure!(
        is_empty || folder.join("done/lock").exists(),
        "{} has files that rocready did not install; name another folder in ROCREADY_TOOLCHAIN",
        folder.display()
    );
    let recipe = |part: &Part| match part {
        Part::Python => include_str!("../recipes/python.sh"),
        Part::Libraries => include_str!("../recipes/libraries.sh"),
        Part::Offload => include_str!("../recipes/offload.sh"),
    };
    let script: String = BASE.into_iter().chain(parts.iter().map(recipe)).collect();
    let mut shell = Command::new("bash");
    shell.args(["-c", &script]).env("dir", folder).stdout(Stdio::from(std::io::stderr()));
    let status = shell.status().context("cannot start bash")?;
    ensure!(
        status.success(),
        "the installation stopped at the error above; run the command again to continue from there"
    );
    Ok(())
}

fn check_system(os_release: &str, processor: &str) -> Result<()> {
    let field = |name: &str| os_release.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix('='));
    let name = field("PRETTY_NAME").map_or(env::consts::OS, |name| name.trim_matches('"'));
    ensure!(
        field("VERSION_CODENAME") == Some("bookworm") && processor == "x86_64",
        "the toolchain is for Debian 12 on x86-64, and this is {name} on {processor}. Run this in a `debian:12` container, \
         or install AMD's own ROCm, which needs no GPU, and set ROCM_PATH"
    );
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::check_system;

    #[test]
    fn another_system_is_refused_by_name() {
        assert!(check_system("VERSION_CODENAME=bookworm\n", "x86_64").is_ok());
        assert!(check_system("VERSION_CODENAME=bookworm\n", "aarch64").is_err());
        let refusal = check_system("PRETTY_NAME=\"Ubuntu 24.04\"\nVERSION_CODENAME=noble\n", "x86_64").unwrap_err();
        assert!(refusal.to_string().contains("this is Ubuntu 24.04 on x86_64"), "{refusal}");
    }
}
