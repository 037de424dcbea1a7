//! The copy of the ported sources that is compiled.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use anyhow::{Context, Result};
use rocready_core::{MAX_FILE_BYTES, read_text};

use crate::includes::normal;
use crate::plan::Plan;
use crate::{Place, line_map};

/// How much of a source line a result shows.
const MAX_LINE_CHARACTERS: usize = 200;

/// The ported sources, each at its whole absolute path below one folder, so that `../` finds what it found before.
pub struct Mirror<'a> {
    plan: &'a Plan<'a>,
    top: PathBuf,
    histories: Mutex<HashMap<PathBuf, Option<Arc<History>>>>,
}

/// A file of the user's, and where each line of its copy came from.
struct History {
    lines: Vec<String>,
    origins: Vec<usize>,
}

impl<'a> Mirror<'a> {
    pub fn new(plan: &'a Plan<'a>, top: PathBuf) -> Result<Self> {
        let mirror = Self { plan, top, histories: Mutex::default() };
        mirror.fill().with_context(|| format!("cannot write the scratch copy in {}", mirror.top.display()))?;
        Ok(mirror)
    }

    fn fill(&self) -> io::Result<()> {
        let mut copies: HashMap<PathBuf, PathBuf> = HashMap::new();
        for file in &self.plan.files {
            // If it matters, the compiler will say that it is missing.
            let Ok(bytes) = self.plan.ported.read(file) else { continue };
            let copy = self.copy_of(file);
            fs::create_dir_all(copy.with_file_name(""))?;
            // A file that links make reachable by two paths must stay one, for `#pragma once`.
            match copies.insert(file.canonicalize().unwrap_or_else(|_| file.clone()), copy.clone()) {
                Some(earlier) => fs::hard_link(earlier, copy)?,
                None => fs::write(copy, bytes)?,
            }
        }
        let flags = self.plan.units.iter().map(|unit| &unit.flags);
        let folders = flags.flat_map(|flags| flags.include_folders.iter().chain(&flags.system_folders));
        let mut folders = folders.filter(|folder| folder.starts_with(self.plan.ported.root) && folder.is_dir());
        folders.try_for_each(|folder| fs::create_dir_all(self.copy_of(folder)))
    }

    pub fn copy_of(&self, path: &Path) -> PathBuf {
        self.top.join(path.strip_prefix("/").unwrap_or(path))
    }

    /// Where the compiler is to look for an include folder or a forced include.
    pub fn redirect(&self, path: &Path) -> PathBuf {
        if path.starts_with(self.plan.ported.root) { self.copy_of(path) } else { path.to_owned() }
    }

    /// The user's path for one that a compiler printed, if it is among the copies.
    pub fn original(&self, printed: &str) -> Option<PathBuf> {
        Some(Path::new("/").join(normal(Path::new(printed)).strip_prefix(&self.top).ok()?))
    }

    /// A compiler's message, with the user's paths in it.
    pub fn translate(&self, message: &str) -> String {
        let root = format!("{}/", self.copy_of(self.plan.ported.root).display());
        message.replace(&root, "").replace(&*self.top.to_string_lossy(), "")
    }

    /// The user's line for a line of the copy of `file`. A file that the port adds has none.
    pub fn place_of_copy(&self, file: &Path, line: u32) -> Option<Place> {
        let history = self.history(file)?;
        let origin = history.origins.get((line as usize).saturating_sub(1)).or(history.origins.last());
        self.place(file, origin.map_or(1, |&index| index as u32 + 1))
    }

    pub fn place(&self, file: &Path, line: u32) -> Option<Place> {
        let text = self.history(file)?.lines.get((line as usize).saturating_sub(1)).cloned().unwrap_or_default();
        let real = file.canonicalize().ok().filter(|real| real.starts_with(self.plan.ported.root));
        Some(Place { path: self.plan.ported.relative(real.as_deref().unwrap_or(file)), line, text })
    }

    fn history(&self, file: &Path) -> Option<Arc<History>> {
        let read = |path: &Path| read_text(File::open(path).ok()?, MAX_FILE_BYTES).ok();
        let compare = || {
            let (copy, original) = (read(&self.copy_of(file))?, read(file)?);
            let lines = original.lines().map(|line| line.trim().chars().take(MAX_LINE_CHARACTERS).collect());
            Some(Arc::new(History { lines: lines.collect(), origins: line_map::origins(&original, &copy) }))
        };
        let mut histories = self.histories.lock().unwrap_or_else(PoisonError::into_inner);
        histories.entry(file.to_owned()).or_insert_with(compare).clone()
    }
}
