//! ROCm's libraries, and the GPUs that their kernel files are for.

use std::collections::BTreeSet;

use super::Environment;
use super::root::Root;
use crate::snapshot::{Blas, Libraries};

pub fn in_install(root: &Root, prefix: &str, folder: &str, environment: &Environment) -> Libraries {
    let version = || defined(&root.read(&format!("{prefix}/include/ck/version.h")).ok()?, "CK_VERSION");
    Libraries {
        composable_kernel: root.exists(&format!("{prefix}/include/ck/ck.hpp")).then(|| version().unwrap_or_default()),
        has_rocprofv3: root.exists(&format!("{prefix}/bin/rocprofv3")),
        ..in_folder(root, folder, environment)
    }
}

pub fn in_folder(root: &Root, folder: &str, environment: &Environment) -> Libraries {
    let names = root.list(folder);
    let blas = |name: &str| {
        let library = format!("lib{name}");
        let is_there = names.iter().any(|file| file == name || file.starts_with(&format!("{library}.so")));
        is_there.then(|| {
            let chosen = environment.get(&format!("{}_TENSILE_LIBPATH", name.to_uppercase())).cloned();
            let folder = chosen.unwrap_or_else(|| kernel_folder(root, &format!("{folder}/{name}")));
            Blas { version: version_of(&names, &library), targets: targets(root, &folder), folder }
        })
    };
    Libraries { rocblas: blas("rocblas"), hipblaslt: blas("hipblaslt"), ..Libraries::default() }
}

/// Debian puts the library's version in between.
fn kernel_folder(root: &Root, home: &str) -> String {
    let usual = format!("{home}/library");
    let versioned = root.list(home).into_iter().rev().map(|version| format!("{home}/{version}/library"));
    [usual.clone()].into_iter().chain(versioned).find(|folder| root.exists(folder)).unwrap_or(usual)
}

fn targets(root: &Root, folder: &str) -> Option<Vec<String>> {
    let mut files = root.list(folder);
    // Newer releases have a folder for each GPU.
    let nested =
        files.iter().filter(|name| name.starts_with("gfx")).flat_map(|name| root.list(&format!("{folder}/{name}")));
    files.extend(nested.collect::<Vec<_>>());
    // Kernels are of no use without their GPU's index, and some releases bring only the kernels.
    let has_one_index = files.iter().any(|name| name.starts_with("TensileLibrary.") && is_index(name));
    let own_index = |name: &&String| {
        is_index(name) && ["TensileLibrary_lazy_gfx", "TensileLibrary_gfx"].iter().any(|start| name.starts_with(start))
    };
    let found: BTreeSet<_> =
        files.iter().filter(|name| has_one_index || own_index(name)).filter_map(|name| gfx_in(name)).collect();
    let is_packed =
        files.iter().any(|name| name.ends_with(".kpack")) || root.exists(&format!("{folder}/../../../.kpack"));
    (!found.is_empty() || !is_packed).then(|| found.into_iter().collect())
}

fn is_index(name: &str) -> bool {
    name.split('.').skip(1).any(|extension| ["dat", "yaml"].contains(&extension))
}

fn gfx_in(name: &str) -> Option<String> {
    let rest = &name[name.find("gfx")?..];
    let generic = rest.find("-generic").map(|at| &rest[..at + "-generic".len()]);
    generic.or_else(|| rest.split(|c: char| !c.is_ascii_alphanumeric()).next()).map(str::to_owned)
}

/// From the longest of its files' names, such as `librocblas.so.4.4.60401`.
pub fn version_of(names: &[String], library: &str) -> Option<String> {
    let start = format!("{library}.so.");
    let longest = names.iter().filter_map(|name| name.strip_prefix(&start)).max_by_key(|version| version.len())?;
    longest.split('-').next().map(str::to_owned)
}

/// The value of a macro in a header.
pub fn defined(header: &str, name: &str) -> Option<String> {
    header.lines().find_map(|line| match line.split_whitespace().collect::<Vec<_>>()[..] {
        ["#define", found, value] if found == name => Some(value.to_owned()),
        _ => None,
    })
}
