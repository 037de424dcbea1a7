//! Puts the embedded HSA library on disk, where the dynamic loader can map it.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

use anyhow::{Context, Result};

use crate::output::write_file;

const BYTES: &[u8] = include_bytes!(env!("MOCK_LIBRARY"));
/// Programs link against the first name, and LLVM opens the second.
const NAMES: [&str; 2] = ["libhsa-runtime64.so.1", "libhsa-runtime64.so"];

/// Makes `folder` hold the library under both names, and returns the path of the first.
pub fn install(folder: &Path) -> Result<PathBuf> {
    let install = || -> io::Result<()> {
        fs::create_dir(folder)?;
        match cached() {
            Some(file) => std::os::unix::fs::symlink(file, folder.join(NAMES[0]))?,
            None => fs::write(folder.join(NAMES[0]), BYTES)?,
        }
        std::os::unix::fs::symlink(NAMES[0], folder.join(NAMES[1]))
    };
    install().with_context(|| format!("cannot write the mock's library to {}", folder.display()))?;
    Ok(folder.join(NAMES[0]))
}

/// The user's cache is preferred, because temporary folders often forbid running what is in them.
fn cached() -> Option<PathBuf> {
    let chosen = env::var_os("XDG_CACHE_HOME").map(PathBuf::from).filter(|folder| folder.is_absolute());
    let cache = chosen.or_else(|| Some(env::home_dir().filter(|home| home.is_absolute())?.join(".cache")))?;
    let folder = cache.join("rocready/mock").join(env!("MOCK_LIBRARY_HASH"));
    let file = folder.join(NAMES[0]);
    if !fs::read(&file).is_ok_and(|bytes| bytes == BYTES) {
        fs::create_dir_all(&folder).ok()?;
        write_file(&file, |file| io::Write::write_all(file, BYTES)).ok()?;
    }
    Some(file)
}
