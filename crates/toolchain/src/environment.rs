//! The variables with which builds find a HIP compiler.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Result, bail};
use rocready_core::Version;

use crate::install::{folder, is_installed};

/// Where a ROCm of the user's may be: first what a variable names, and then AMD's own folders from the newest down.
pub fn rocm_roots() -> [Vec<PathBuf>; 2] {
    let named = ["ROCM_PATH", "ROCM_HOME", "HIP_PATH"].into_iter().filter_map(env::var_os).map(PathBuf::from);
    let in_opt = ["/opt", "/opt/rocm"].into_iter().flat_map(fs::read_dir).flatten().flatten().map(|entry| entry.path());
    let release =
        |path: &str| Version::parse(path.strip_prefix("/opt/rocm-").or(path.strip_prefix("/opt/rocm/core-"))?);
    let mut releases: Vec<_> = in_opt.filter_map(|path| Some((release(path.to_str()?)?, path))).collect();
    releases.sort();
    let usual = std::iter::once("/opt/rocm".into()).chain(releases.into_iter().rev().map(|(_, path)| path));
    [named.filter(|root| root.is_absolute()).collect(), usual.collect()]
}

pub struct Environment {
    pub root: PathBuf,
    pub variables: Vec<(&'static str, OsString)>,
}

impl Environment {
    /// For the user's own ROCm if there is one, and else for the installed toolchain.
    pub fn find() -> Result<Self> {
        let users = rocm_roots().concat().into_iter().find(|root| root.join("bin/hipcc").is_file());
        match users.or_else(|| folder().ok().filter(|folder| is_installed(folder))) {
            Some(root) => Self::of(root),
            None => {
                bail!("found no ROCm in ROCM_PATH or /opt/rocm, and no toolchain; run `rocready toolchain install`")
            }
        }
    }

    fn of(root: PathBuf) -> Result<Self> {
        let python = folder().map(|folder| folder.join("python/bin/python")).ok().filter(|python| python.is_file());
        let programs =
            [Some(root.join("bin")), python.as_ref().filter(|_| !has_own_python()).map(|it| it.with_file_name(""))];
        let programs: Vec<PathBuf> = programs.into_iter().flatten().map(|it| it.components().collect()).collect();
        let mut variables = vec![("ROCM_PATH", root.clone().into()), in_front("PATH", &programs)?];
        let compilers = ["bin/amdclang++", "llvm/bin/clang++"].map(|name| root.join(name));
        variables.extend(compilers.into_iter().find(|it| it.is_file()).map(|compiler| ("HIPCXX", compiler.into())));
        if is_installed(&root) {
            // GCC, too, then links with the wrapper that makes a HIP program start on this system.
            variables.push(in_front("COMPILER_PATH", &[root.join("linker")])?);
            variables.push(in_front("CMAKE_PREFIX_PATH", &[root.join("usr")])?);
        } else {
            variables.push(in_front("CMAKE_PREFIX_PATH", std::slice::from_ref(&root))?);
        }
        variables.extend(python.map(|python| ("ROCREADY_PYTHON", python.into())));
        Ok(Self { root, variables })
    }

    /// Makes `python`, `pip` and `pytest` those of this interpreter.
    pub fn prefer_python(&mut self, python: &Path) -> Result<()> {
        let programs = [self.root.join("bin"), python.with_file_name("")];
        self.variables.extend([in_front("PATH", &programs)?, ("ROCREADY_PYTHON", python.into())]);
        Ok(())
    }
}

/// An environment that is active, or a pytest on the path, is the one that the user means to test with.
fn has_own_python() -> bool {
    let path = env::var_os("PATH").unwrap_or_default();
    env::var_os("VIRTUAL_ENV").is_some() || env::split_paths(&path).any(|folder| folder.join("pytest").is_file())
}

/// A search path with these folders first, and only once.
fn in_front(name: &'static str, first: &[PathBuf]) -> Result<(&'static str, OsString)> {
    let earlier = env::var_os(name).unwrap_or_default();
    let others = env::split_paths(&earlier).filter(|other| !first.contains(other) && !other.as_os_str().is_empty());
    Ok((name, env::join_paths(first.iter().cloned().chain(others))?))
}
