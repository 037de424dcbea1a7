//! A copy of the whole project, with the port's changes in it.

use std::path::Path;
use std::{fs, io};

use crate::Sources;

/// Links are copied as the files that they lead to, so that no build writes through one into the user's tree.
pub fn write(sources: &Sources, folder: &Path) -> io::Result<()> {
    let place = |path: &str| {
        let copy = folder.join(path);
        fs::create_dir_all(copy.with_file_name("")).map(|()| copy)
    };
    fs::create_dir_all(folder)?;
    for path in sources.paths.iter().filter(|path| sources.root.join(path).is_file()) {
        fs::copy(sources.root.join(path), place(path)?)?;
    }
    for (path, bytes) in &sources.changes {
        let copy = place(path)?;
        // The user's file may be read-only.
        let permissions = fs::metadata(&copy).and_then(|old| fs::remove_file(&copy).map(|()| old.permissions()));
        fs::write(&copy, bytes)?;
        permissions.into_iter().try_for_each(|permissions| fs::set_permissions(&copy, permissions))?;
    }
    Ok(())
}
