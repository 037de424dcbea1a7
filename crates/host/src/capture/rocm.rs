//! Finds the installs of ROCm, and what leads programs to each.

use std::cmp::Reverse;

use rocready_core::Version;

use super::root::Root;
use super::{Environment, libraries};
use crate::snapshot::{Install, Rocm};

const LIBRARY_FOLDERS: [&str; 4] = ["lib/x86_64-linux-gnu", "lib/aarch64-linux-gnu", "lib64", "lib"];
const PREFIX_VARIABLES: [&str; 3] = ["ROCM_PATH", "ROCM_HOME", "HIP_PATH"];

pub fn read(root: &Root, environment: &Environment) -> Rocm {
    let mut finder = Finder { root, installs: Vec::new() };
    let folders =
        |name| environment.get(name).into_iter().flat_map(|list| list.split(':')).filter(|at| at.starts_with('/'));

    // Libraries come first: they decide what runs, and the others only what is built.
    let runtime = |folder: &str| has_runtime(root, folder).then(|| prefix_of(root, folder)).flatten();
    if let Some(prefix) = folders("LD_LIBRARY_PATH").find_map(runtime) {
        finder.add(&prefix, Some("LD_LIBRARY_PATH"));
    } else if let Some(prefix) = loader_folders(root).iter().find_map(|folder| runtime(folder)) {
        finder.add(&prefix, Some("ld.so.conf"));
    }
    let mut dangling_variables = Vec::new();
    for name in PREFIX_VARIABLES {
        let Some(path) = environment.get(name).filter(|path| !path.is_empty()) else { continue };
        // Before ROCm 6, HIP had a folder of its own.
        let prefix = if root.exists(path) { path.trim_end_matches('/').trim_end_matches("/hip") } else { path };
        if !finder.add(prefix, Some(name)) {
            dangling_variables.push(name.to_owned());
        }
    }
    if let Some(hipcc) = folders("PATH").find_map(|folder| root.real_path(&format!("{folder}/hipcc"))) {
        finder.add(hipcc.rsplit_once("/bin/").map_or("", |(prefix, _)| prefix), Some("PATH"));
    }
    finder.add("/opt/rocm", Some("/opt/rocm"));
    finder.add("/opt/rocm/core", None);
    // From 7.14 on, releases lie side by side inside /opt/rocm.
    let versioned =
        [("/opt/rocm", "core-"), ("/opt", "rocm-")].map(|(folder, start)| newest_first(root, folder, start));
    let others = versioned.into_iter().flatten().chain(environment.get("CONDA_PREFIX").cloned());
    for prefix in others.chain(["/usr".to_owned()]) {
        finder.add(&prefix, None);
    }
    let mut installs = finder.installs;
    for install in &mut installs {
        let folder = library_folder(root, &install.path).unwrap_or_else(|| format!("{}/lib", install.path));
        install.libraries = libraries::in_install(root, &install.path, &folder, environment);
    }
    Rocm { installs, dangling_variables, rocprofv3: None }
}

/// The entries of a folder that are named `start` and a release.
fn newest_first(root: &Root, folder: &str, start: &str) -> Vec<String> {
    let mut names: Vec<String> = root.list(folder).into_iter().filter(|name| name.starts_with(start)).collect();
    names.sort_by_key(|name| Reverse(Version::parse(&name[start.len()..])));
    names.iter().map(|name| format!("{folder}/{name}")).collect()
}

struct Finder<'a> {
    root: &'a Root,
    installs: Vec<Install>,
}

impl Finder<'_> {
    /// Whether there is an install at `prefix`.
    fn add(&mut self, prefix: &str, chosen_by: Option<&str>) -> bool {
        let Some(path) = self.root.real_path(prefix) else { return false };
        // From 7.14 on, /opt/rocm is a folder of links into the chosen release.
        let linked = library_folder(self.root, &path).and_then(|folder| prefix_of(self.root, &folder));
        let path = linked.filter(|linked| linked.starts_with(&format!("{path}/"))).unwrap_or(path);
        if !self.installs.iter().any(|known| known.path == path) {
            self.installs.extend(install(self.root, &path));
        }
        let found = self.installs.iter_mut().find(|known| known.path == path);
        found.map(|install| install.chosen_by.extend(chosen_by.map(str::to_owned))).is_some()
    }
}

fn install(root: &Root, path: &str) -> Option<Install> {
    let header = |file: &str, name: &str| {
        let text = root.read(&format!("{path}/include/{file}")).ok()?;
        let parts =
            ["MAJOR", "MINOR", "PATCH"].map(|part| libraries::defined(&text, &format!("{name}_VERSION_{part}")));
        Some(parts.into_iter().collect::<Option<Vec<_>>>()?.join("."))
    };
    // Such as `6.4.1-83`.
    let release = root.line(&format!("{path}/.info/version")).and_then(|line| Some(line.split('-').next()?.to_owned()));
    let runtime = library_folder(root, path);
    let version = release.or_else(|| header("rocm-core/rocm_version.h", "ROCM"));
    let by_name = || libraries::version_of(&root.list(runtime.as_ref()?), "libamdhip64");
    let hip_version = header("hip/hip_version.h", "HIP").or_else(by_name);
    let is_there = version.is_some() || hip_version.is_some() || runtime.is_some();
    is_there.then(|| Install { path: path.to_owned(), version, hip_version, ..Install::default() })
}

fn library_folder(root: &Root, prefix: &str) -> Option<String> {
    LIBRARY_FOLDERS.iter().map(|folder| format!("{prefix}/{folder}")).find(|folder| has_runtime(root, folder))
}

/// Looks for the names that the loader would, since listing a system's libraries takes longer than all else.
fn has_runtime(root: &Root, folder: &str) -> bool {
    let mut suffixes = ["", ".4", ".5", ".6", ".7", ".8", ".9", ".10"].into_iter();
    root.exists(folder) && suffixes.any(|suffix| root.exists(&format!("{folder}/libamdhip64.so{suffix}")))
}

fn prefix_of(root: &Root, library_folder: &str) -> Option<String> {
    let real = root.real_path(library_folder)?;
    LIBRARY_FOLDERS.iter().find_map(|folder| real.strip_suffix(folder)?.strip_suffix('/')).map(str::to_owned)
}

/// In the order that `ldconfig` takes them.
fn loader_folders(root: &Root) -> Vec<String> {
    let files = root.list("/etc/ld.so.conf.d").into_iter().filter(|name| name.ends_with(".conf"));
    let text =
        files.filter_map(|name| root.read(&format!("/etc/ld.so.conf.d/{name}")).ok()).collect::<Vec<_>>().join("\n");
    text.lines().map(str::trim).filter(|line| line.starts_with('/')).map(str::to_owned).collect()
}
