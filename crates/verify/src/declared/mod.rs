//! The flags that a project's ported Makefiles and CMake files give a source, read without running them.
//!
//! What depends on a program's answer or on a search is left out, along with the branches that it decides.

mod cmake;
mod make;

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use crate::Flags;
use crate::includes::Ported;

/// Stands for a value that only running the build would tell.
const UNKNOWN: char = '\u{1}';

#[derive(Default)]
pub struct Declared {
    makefiles: HashMap<PathBuf, Option<make::Makefile>>,
    /// Each folder's project, as the files from the root down to it leave it.
    projects: HashMap<PathBuf, cmake::Project>,
}

impl Declared {
    /// From the nearest Makefile that compiles the source, or else from the CMake target that has it.
    pub fn flags(&mut self, ported: &Ported, source: &Path) -> Option<Flags> {
        let folders = || source.ancestors().skip(1).take_while(|folder| folder.starts_with(ported.root));
        let by_make = folders().find_map(|folder| {
            let makefile =
                self.makefiles.entry(folder.to_owned()).or_insert_with(|| make::Makefile::read(ported, folder));
            Some((makefile.as_ref()?.command(source.strip_prefix(folder).ok()?.to_str()?)?, folder))
        });
        let (mut words, folder) = by_make.or_else(|| {
            let mut above = folders().collect::<Vec<_>>().into_iter().rev();
            let first = above.next()?;
            let mut project = self.project(ported, first, &cmake::Project::default());
            for folder in above {
                project = self.project(ported, folder, &project);
            }
            Some((project.command(source)?, first))
        })?;
        words.retain(|word| !word.contains(UNKNOWN));
        words.insert(0, String::new());
        Some(Flags::of_command(&words, folder).0)
    }

    fn project(&mut self, ported: &Ported, folder: &Path, above: &cmake::Project) -> cmake::Project {
        self.projects.entry(folder.to_owned()).or_insert_with(|| above.clone().with_folder(ported, folder)).clone()
    }
}

/// The conditionals around a line. A branch is read only if it is known to be taken.
#[derive(Default)]
struct Branches(Vec<Branch>);

#[derive(Clone, Copy, PartialEq, Eq)]
enum Branch {
    Taken,
    /// A later branch may be.
    NotYet,
    Closed,
}

impl Branches {
    fn is_read(&self) -> bool {
        self.0.iter().all(|branch| *branch == Branch::Taken)
    }

    fn open(&mut self, holds: Option<bool>) {
        self.0.push(holds.map_or(Branch::Closed, |holds| if holds { Branch::Taken } else { Branch::NotYet }));
    }

    fn otherwise(&mut self, holds: Option<bool>) {
        let is_open = self.0.pop() == Some(Branch::NotYet);
        self.open(holds.filter(|_| is_open));
    }

    fn close(&mut self) {
        self.0.pop();
    }
}
