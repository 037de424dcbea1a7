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
        let mut variables = vec![("ROCM_PATH", root.clone().into()), in_front("PATH", &root.join("bin"))?];
        let compilers = ["bin/amdclang++", "llvm/bin/clang++"].map(|name| root.join(name));
        variables.extend(compilers.into_iter().find(|it| it.is_file()).map(|compiler| ("HIPCXX", compiler.into())));
        if is_installed(&root) {
            // GCC, too, then links with the wrapper that makes a HIP program start on this system.
            variables.push(in_front("COMPILER_PATH", &root.join("linker"))?);
            variables.push(in_front("CMAKE_PREFIX_PATH", &root.join("usr"))?);
        } else {
            variables.push(in_front("CMAKE_PREFIX_PATH", &root)?);
        }
        let python = folder().map(|folder| folder.join("python/bin/python")).ok().filter(|python| python.is_file());
        variables.extend(python.map(|python| ("ROCREADY_PYTHON", python.into())));
        Ok(Self { root, variables })
    }
}

/// A search path with this folder first, and only once.
fn in_front(name: &'static str, first: &Path) -> Result<(&'static str, OsString)> {
    let earlier = env::var_os(name).unwrap_or_default();
    let others = env::split_paths(&earlier).filter(|other| other != first && !other.as_os_str().is_empty());
    Ok((name, env::join_paths(std::iter::once(first.to_owned()).chain(others))?))
}
