//! The generated headers of a tree: which one a file takes, and what each must hold.
//!
//! A tree has several where its folders were ported one by one. They share one include guard, so a compiler reads only the
//! first that it meets. Headers that one source reads together therefore get the same content.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Mutex, PoisonError};

use rocready_core::{Edit, path};
use rustc_hash::FxHashSet;

use crate::header::{self, Wanted};
use crate::unit::Unit;
use rocready_scan::context::Context;
use rocready_scan::cpp::project::{FileId, Project};

/// A header that an earlier port wrote.
struct Generated<'a> {
    id: FileId,
    path: &'a str,
    text: String,
    provided: FxHashSet<Box<str>>,
}

pub struct Headers<'a> {
    generated: Vec<Generated<'a>>,
    /// One that serves files outside its own folder, as it does once it was moved to `include/`.
    shared: Option<&'a str>,
    /// By the paths of the headers that some source reads together.
    wanted: Mutex<BTreeMap<BTreeSet<String>, Wanted>>,
}

impl<'a> Headers<'a> {
    pub fn new(context: &Context, project: &Project<'a>) -> Self {
        let read = |id: FileId| {
            let path = project.files[id].path;
            let text = header::is_header(path).then(|| context.read(path))??.text().to_owned();
            header::generated_part(&text)?;
            Some(Generated { id, path, provided: header::words(&text), text })
        };
        let generated: Vec<Generated> = (0..project.files.len()).filter_map(read).collect();
        let is_shared = |header: &&Generated| {
            let mut outside = project.files.iter().filter(|file| !path::is_under(file.path, path::parent(header.path)));
            path::is_plain(header.path) && outside.any(|file| file.included.contains(&Some(header.id)))
        };
        let shared = generated.iter().find(is_shared).map(|header| header.path);
        Self { generated, shared, wanted: Mutex::default() }
    }

    pub fn is_empty(&self) -> bool {
        self.generated.is_empty()
    }

    pub fn contains(&self, file: FileId) -> bool {
        self.generated.iter().any(|header| header.id == file)
    }

    fn in_sight(&self, unit: &Unit) -> impl Iterator<Item = &Generated<'a>> {
        self.generated.iter().filter(|header| unit.headers_in_sight().contains_key(&header.id))
    }

    pub fn is_in_sight(&self, unit: &Unit) -> bool {
        self.in_sight(unit).next().is_some()
    }

    /// Whether a file gets this name, whichever of its headers is read first.
    pub fn provide(&self, unit: &Unit, name: &str) -> bool {
        self.is_in_sight(unit) && self.in_sight(unit).all(|header| header.provided.contains(name))
    }

    /// The header that a file is to include: the nearest above it, a shared one, or a new one at the root.
    pub fn path_for(&self, file: &str) -> &'a str {
        let above = self.generated.iter().map(|header| header.path);
        let above = above.filter(|header| path::is_under(file, path::parent(header)));
        above.max_by_key(|header| header.len()).or(self.shared).unwrap_or(header::NAME)
    }

    /// Notes what a file asks of the headers that it reads. `takes_one` says that the port makes sure that it has one.
    pub fn ask(&self, unit: &Unit, takes_one: bool, asked: Wanted) {
        let file = unit.file;
        let own =
            file.outline.includes.iter().zip(&file.included).filter(|(include, _)| header::is_header(&include.path));
        // One that is not in the tree was deleted or left out, and is looked for where the file expects it.
        let mut paths: BTreeSet<String> = own
            .filter_map(|(include, found)| match found {
                Some(id) => Some(unit.project.files[*id].path.to_owned()),
                None => path::join(path::parent(file.path), &include.path),
            })
            .collect();
        if takes_one && paths.is_empty() {
            paths.insert(self.path_for(file.path).to_owned());
        }
        paths.extend(self.in_sight(unit).map(|header| header.path.to_owned()));
        if !paths.is_empty() {
            self.wanted.lock().unwrap_or_else(PoisonError::into_inner).entry(paths).or_default().add(asked);
        }
    }

    /// Drafts each header with what was asked of it, and with what it holds already: this run may not see every file that
    /// relies on it.
    pub fn draft(&self, context: &Context, for_all: impl Fn() -> Wanted) {
        let asked = std::mem::take(&mut *self.wanted.lock().unwrap_or_else(PoisonError::into_inner));
        for (paths, mut wanted) in joined(asked) {
            let earlier = |path: &String| self.generated.iter().find(|header| header.path == path);
            wanted.add(for_all());
            paths.iter().filter_map(earlier).for_each(|header| wanted.add(header::held_by(&header.text)));
            let text = header::write(&wanted);
            for path in &paths {
                match earlier(path).and_then(|header| Some((header::generated_part(&header.text)?, &header.text))) {
                    Some((part, old)) if part.text(old) == text => {}
                    Some((part, _)) => context.draft_edits(path, vec![Edit::replace(part, text.as_str())]),
                    None => context.draft_file(path, text.clone()),
                }
            }
        }
    }
}

/// Joins the sets of headers that have one in common.
fn joined(asked: BTreeMap<BTreeSet<String>, Wanted>) -> Vec<(BTreeSet<String>, Wanted)> {
    let mut groups: Vec<(BTreeSet<String>, Wanted)> = Vec::new();
    for (mut paths, mut wanted) in asked {
        let linked: Vec<_> = groups.extract_if(.., |(others, _)| !others.is_disjoint(&paths)).collect();
        for (others, more) in linked {
            paths.extend(others);
            wanted.add(more);
        }
        groups.push((paths, wanted));
    }
    groups
}
