//! Follows a unit's includes through the project, and infers the include folders that they need.

use std::borrow::Cow;
use std::collections::{BTreeSet, HashMap};
use std::fs::File;
use std::io;
use std::path::{Component, Path, PathBuf};
use std::rc::Rc;

use rocready_core::{MAX_FILE_BYTES, Source, read_bytes};
use rocready_knowledge::api;
use rocready_syntax::cpp::{Code, Kind, Outline};

use crate::Sources;

/// A path without `.` and `..`, by its spelling alone.
pub fn normal(path: &Path) -> PathBuf {
    let mut normal = PathBuf::new();
    for part in path.components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir => drop(normal.pop()),
            _ => normal.push(part),
        }
    }
    normal
}

/// The files on disk as the port leaves them, by absolute path.
pub struct Ported<'a> {
    pub root: &'a Path,
    changes: HashMap<PathBuf, &'a [u8]>,
    by_name: HashMap<String, Vec<PathBuf>>,
}

impl<'a> Ported<'a> {
    pub fn new(sources: &'a Sources) -> Self {
        let root = sources.root.as_path();
        let paths: BTreeSet<&String> =
            sources.paths.iter().chain(sources.changes.iter().map(|(path, _)| path)).collect();
        let mut by_name: HashMap<_, Vec<_>> = HashMap::new();
        for path in paths {
            by_name.entry(rocready_core::path::file_name(path).to_lowercase()).or_default().push(root.join(path));
        }
        let changes = sources.changes.iter().map(|(path, bytes)| (root.join(path), bytes.as_slice())).collect();
        Self { root, changes, by_name }
    }

    pub fn exists(&self, path: &Path) -> bool {
        self.changes.contains_key(path) || path.is_file()
    }

    pub fn read(&self, path: &Path) -> io::Result<Cow<'a, [u8]>> {
        let changed = self.changes.get(path).or_else(|| self.changes.get(&path.canonicalize().ok()?));
        match changed {
            Some(&bytes) => Ok(bytes.into()),
            None if path.is_file() => Ok(read_bytes(File::open(path)?, MAX_FILE_BYTES)?.into()),
            None => Err(io::Error::other("it is not a regular file")),
        }
    }

    pub fn text(&self, path: &Path) -> Option<Source> {
        Source::decode(self.read(path).ok()?.into_owned()).ok()
    }

    /// The project's files that have this name, in any letter case.
    pub fn named(&self, name: &str) -> &[PathBuf] {
        self.by_name.get(&name.to_lowercase()).map_or(&[], Vec::as_slice)
    }

    /// As results show it.
    pub fn relative(&self, path: &Path) -> String {
        let above = self.root.ancestors().take_while(|folder| !path.starts_with(folder)).count();
        let rest = self.root.ancestors().nth(above).and_then(|shared| path.strip_prefix(shared).ok()).unwrap_or(path);
        "../".repeat(above) + &rest.to_string_lossy()
    }
}

/// What one file says, whichever way its `#if`s go.
#[derive(Default)]
pub struct Facts {
    /// Each path, and whether it is in quotes.
    includes: Vec<(String, bool)>,
    pub has_device_code: bool,
}

/// What a unit reaches.
#[derive(Default)]
pub struct Closure {
    pub files: BTreeSet<PathBuf>,
    /// The includes that are none of the project's files.
    pub foreign: BTreeSet<String>,
    /// Folders that were inferred from includes in quotes, and from those in angle brackets.
    pub quote_folders: Vec<PathBuf>,
    pub angle_folders: Vec<PathBuf>,
}

pub struct Resolver<'a> {
    ported: &'a Ported<'a>,
    facts: HashMap<PathBuf, Rc<Facts>>,
}

impl<'a> Resolver<'a> {
    pub fn new(ported: &'a Ported<'a>) -> Self {
        Self { ported, facts: HashMap::new() }
    }

    pub fn facts(&mut self, file: &Path) -> Rc<Facts> {
        let read = || self.ported.text(file).map(|source| Facts::of(source.text())).unwrap_or_default().into();
        self.facts.entry(file.to_owned()).or_insert_with(read).clone()
    }

    /// `starts` are the unit and its forced includes; `folders` are the include folders that are known.
    pub fn closure(&mut self, starts: Vec<PathBuf>, folders: &[&Path]) -> Closure {
        let mut closure = Closure { files: starts.iter().cloned().collect(), ..Closure::default() };
        let unit = starts.first().cloned().unwrap_or_default();
        let mut waiting = std::collections::VecDeque::from(starts);
        while let Some(file) = waiting.pop_front() {
            for (spelled, is_quoted) in &self.facts(&file).includes {
                match self.resolve(spelled, *is_quoted, [&file, &unit], folders, &mut closure) {
                    Some(found) if closure.files.insert(found.clone()) => waiting.push_back(found),
                    Some(_) => {}
                    None => drop(closure.foreign.insert(spelled.clone())),
                }
            }
        }
        closure
    }

    fn resolve(
        &self,
        spelled: &str,
        is_quoted: bool,
        [from, unit]: [&Path; 2],
        folders: &[&Path],
        closure: &mut Closure,
    ) -> Option<PathBuf> {
        if Path::new(spelled).is_absolute() {
            return None;
        }
        let inside = |folder: &Path| Some(normal(&folder.join(spelled))).filter(|file| self.ported.exists(file));
        if let Some(found) = from.parent().filter(|_| is_quoted).and_then(inside) {
            return Some(found);
        }
        if let Some((folder, found)) = folders.iter().find_map(|folder| Some((folder, inside(folder)?))) {
            return folder.starts_with(self.ported.root).then_some(found);
        }
        let inferred = if is_quoted { &mut closure.quote_folders } else { &mut closure.angle_folders };
        inferred.iter().find_map(|folder| inside(folder)).or_else(|| {
            let folder = self.infer(spelled, from, unit)?;
            inferred.push(folder.clone());
            inside(&folder)
        })
    }

    /// The folder of the project, nearest to the unit, from which the include can be found.
    fn infer(&self, spelled: &str, from: &Path, unit: &Path) -> Option<PathBuf> {
        // A project's own `cuda.h` is not the one that `#include <cuda.h>` means.
        if !spelled.contains('/') && api::header(spelled).is_some() {
            return None;
        }
        let tail = Path::new(spelled.trim_start_matches("./"));
        let holders =
            self.ported.named(rocready_core::path::file_name(spelled)).iter().filter(|file| file.ends_with(tail));
        let holders = holders.filter_map(|file| file.ancestors().nth(tail.components().count()));
        // Files that git ignores are not listed, but those in the likeliest folders are found all the same.
        let above = from.ancestors().skip(1).flat_map(|folder| [folder.to_owned(), folder.join("include")]);
        let unlisted = above.filter(|folder| folder.starts_with(self.ported.root) && folder.join(tail).is_file());
        let shared = |folder: &Path, file: &Path| folder.iter().zip(file).take_while(|(a, b)| a == b).count();
        let folders = holders.filter(|folder| folder.starts_with(self.ported.root)).map(Path::to_owned).chain(unlisted);
        folders.min_by_key(|folder| {
            (std::cmp::Reverse((shared(folder, unit), shared(folder, from))), folder.components().count())
        })
    }
}

impl Facts {
    fn of(text: &str) -> Self {
        let includes = Outline::new(text).includes.into_iter().map(|include| (include.path.into(), include.is_quoted));
        let marks = ["__global__", "__device__", "<<<"];
        let has_device_code = marks.iter().any(|mark| text.contains(mark)) && {
            let code = Code::plain(text);
            code.main.clone().any(|at| code.kind(at) == Kind::Launch || marks[..2].contains(&code.text(at)))
        };
        Self { includes: includes.collect(), has_device_code }
    }
}
