//! Finds out whether the folder being fixed is part of a larger port.
//!
//! Its sources then read a header outside it. A patch cannot reach that header, and a second one would hide it.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use rocready_core::{MAX_FILE_BYTES, Source, read_bytes};
use rocready_port::{HEADER_NAME, is_generated_header};
use rocready_scan::Tree;
use rocready_syntax::Language;
use rocready_syntax::cpp::Outline;

use crate::folder::{Folder, repository_root};

/// A generated header outside `root` that is above it in its repository, or that its sources lead to.
pub fn find(root: &Path, folder: &Folder) -> Option<PathBuf> {
    let ported_above: Vec<&Path> =
        root.ancestors().skip(1).filter(|above| is_generated(&above.join(HEADER_NAME))).collect();
    let in_repository =
        ported_above.iter().find(|above| repository_root(root).is_some_and(|top| above.starts_with(top)));
    if let Some(above) = in_repository {
        return Some(above.join(HEADER_NAME));
    }
    let sources = folder.paths().iter().filter(|file| Language::of_path(file) == Some(Language::Cpp));
    let mut pending: Vec<PathBuf> = sources.map(|file| folder.on_disk(file)).collect();
    let mut seen: BTreeSet<PathBuf> = pending.iter().cloned().collect();
    while !pending.is_empty() {
        pending = pending.par_iter().flat_map_iter(|file| included_by(file, &ported_above)).collect();
        pending.retain(|file| seen.insert(file.clone()));
        if let Some(header) = pending.iter().find(|file| !file.starts_with(root) && is_generated(file)) {
            return Some(header.clone());
        }
    }
    None
}

/// The files that are named in `file`'s includes, beside it or in one of `include_folders`.
fn included_by(file: &Path, include_folders: &[&Path]) -> Vec<PathBuf> {
    let Some(source) = read(file) else { return Vec::new() };
    let resolve = |name: &str| {
        let folders = file.parent().into_iter().chain(include_folders.iter().copied());
        folders.map(|folder| folder.join(name)).find(|found| found.is_file())?.canonicalize().ok()
    };
    Outline::new(source.text()).includes.iter().filter_map(|include| resolve(&include.path)).collect()
}

fn is_generated(file: &Path) -> bool {
    file.ends_with(HEADER_NAME) && read(file).is_some_and(|source| is_generated_header(source.text()))
}

fn read(file: &Path) -> Option<Source> {
    let opened = file.is_file().then(|| std::fs::File::open(file))?.ok()?;
    Source::decode(read_bytes(opened, MAX_FILE_BYTES).ok()?).ok()
}
