//! Under `--compare`, notes each file that the program is about to write, and keeps what it held.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::{env, fs};

use rocready_machine::RunFolder;
use rocready_machine::written::{BEFORE, LINK, VARIABLE, is_result};

/// `folder` is the open folder that a relative path starts from, if not the working one.
pub fn note(path: &Path, folder: Option<i32>) -> Option<()> {
    let (working_folder, run) =
        (PathBuf::from(env::var_os(VARIABLE)?), RunFolder(env::var_os(RunFolder::VARIABLE)?.into()));
    let path = folder
        .map_or_else(|| Path::new(".").join(path), |folder| Path::new(&format!("/proc/self/fd/{folder}")).join(path));
    let file =
        path.canonicalize().ok().or_else(|| Some(path.parent()?.canonicalize().ok()?.join(path.file_name()?)))?;
    if file.starts_with(run.0.canonicalize().ok()?)
        || !is_result(&file, &working_folder)
        || file.exists() && !file.is_file()
    {
        return None;
    }
    let mut hasher = DefaultHasher::new();
    file.hash(&mut hasher);
    let entry = run.written().join(format!("{:016x}", hasher.finish()));
    // Only the first write of a file makes its folder.
    fs::create_dir(&entry).ok()?;
    if file.exists() {
        fs::copy(&file, entry.join(BEFORE)).ok()?;
    }
    // The link comes last, so that no file is put back from half a copy.
    std::os::unix::fs::symlink(&file, entry.join(LINK)).ok()
}
