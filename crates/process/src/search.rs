//! Finds programs on `PATH`.

use std::env;
use std::path::{Path, PathBuf};

/// Without relative entries such as `.`, through which a scanned tree could supply the program.
pub fn search_path() -> Vec<PathBuf> {
    env::split_paths(&env::var_os("PATH").unwrap_or_default()).filter(|folder| folder.is_absolute()).collect()
}

/// A program as a shell would find it, by an absolute path, so that it can run in another folder.
pub fn locate(program: impl AsRef<Path>) -> Option<PathBuf> {
    let program = program.as_ref();
    if program.components().count() > 1 {
        return executable(std::path::absolute(program).ok()?);
    }
    search_path().into_iter().find_map(|folder| executable(folder.join(program)))
}

/// On Windows, `.exe` may be left out.
fn executable(path: PathBuf) -> Option<PathBuf> {
    let mut with_suffix = path.clone().into_os_string();
    with_suffix.push(env::consts::EXE_SUFFIX);
    [with_suffix.into(), path].into_iter().find(|path: &PathBuf| path.is_file())
}
