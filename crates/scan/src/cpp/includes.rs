//! Finds the project's file that an `#include` names, with no include path to go by.

use rayon::prelude::*;
use rocready_core::path;
use rocready_knowledge::api;
use rocready_syntax::Language;
use rocready_syntax::cpp::Include;
use rustc_hash::FxHashMap;

use super::project::{CppFile, FileId};
use crate::context::Context;

/// Between angle brackets these mean the C library, whatever files of that name the project has.
const C_HEADERS: [&str; 16] = [
    "assert.h",
    "complex.h",
    "ctype.h",
    "endian.h",
    "errno.h",
    "float.h",
    "limits.h",
    "malloc.h",
    "math.h",
    "memory.h",
    "signal.h",
    "stdint.h",
    "stdio.h",
    "stdlib.h",
    "string.h",
    "time.h",
];

/// Adds each file that C++ includes and that is not among `files`, such as `kernels.txx` or `Eigen/Core`.
pub fn add_included<'a>(context: &Context<'a>, files: &mut Vec<CppFile<'a>>, read: impl Fn(&'a str) -> CppFile<'a>) {
    let mut by_name: FxHashMap<&str, Vec<&'a str>> = FxHashMap::default();
    for other in context.paths().iter().filter(|other| !context.is_analysed(other)) {
        by_name.entry(path::file_name(other)).or_default().push(other);
    }
    let mut next = 0;
    while let Some(file) = files.get(next) {
        let mut found = Vec::new();
        // A bare name in angle brackets, such as `<version>`, is one of the standard library's headers.
        for include in file.outline.includes.iter().filter(|it| it.is_quoted || it.path.contains(['.', '/'])) {
            let Some(candidates) = by_name.get(path::file_name(&include.path)) else { continue };
            let beside = path::join(path::parent(file.path), &include.path)
                .and_then(|beside| context.paths().binary_search(&beside).ok())
                .map(|index| context.paths()[index].as_str());
            let ending = include.path.trim_start_matches(['.', '/']);
            let fits =
                |other: &&str| other.strip_suffix(ending).is_some_and(|rest| rest.is_empty() || rest.ends_with('/'));
            let nearest =
                || candidates.iter().copied().filter(fits).max_by_key(|other| shared_folders(other, file.path));
            if let Some(other) = beside.or_else(nearest).filter(|other| !context.is_analysed(other)) {
                context.read_as(other, Language::Cpp);
                found.push(other);
            }
        }
        files.extend(found.into_iter().map(&read));
        next += 1;
    }
    files.sort_by_key(|file| (file.embedded.is_some(), file.path));
}

pub fn resolve(files: &mut [CppFile]) {
    let resolver = Resolver::new(files);
    let resolve_all = |(id, file): (FileId, &CppFile)| {
        let others = |include| resolver.resolve(file.path, include).filter(|&found| found != id);
        file.outline.includes.iter().map(others).collect()
    };
    let resolved: Vec<Vec<Option<FileId>>> = files.par_iter().enumerate().map(resolve_all).collect();
    for (id, included) in resolved.into_iter().enumerate() {
        included.iter().flatten().for_each(|&header| files[header].is_included = true);
        files[id].included = included;
    }
}

struct Resolver<'a> {
    files: &'a [CppFile<'a>],
    /// The files whose path ends in these whole parts, by path.
    by_ending: FxHashMap<&'a str, Vec<FileId>>,
    by_path: FxHashMap<&'a str, FileId>,
}

impl<'a> Resolver<'a> {
    fn new(files: &'a [CppFile<'a>]) -> Self {
        let mut resolver = Self { files, by_ending: FxHashMap::default(), by_path: FxHashMap::default() };
        for (id, file) in files.iter().enumerate().filter(|(_, file)| file.embedded.is_none()) {
            let path = file.path.strip_suffix(".in").unwrap_or(file.path);
            resolver.by_path.insert(path, id);
            for start in std::iter::once(0).chain(path.match_indices('/').map(|(slash, _)| slash + 1)) {
                resolver.by_ending.entry(&path[start..]).or_default().push(id);
            }
        }
        resolver
    }

    fn resolve(&self, from: &str, include: &Include) -> Option<FileId> {
        let beside = || self.by_path.get(path::join(path::parent(from), &include.path)?.as_str()).copied();
        if let Some(found) = include.is_quoted.then(beside).flatten() {
            return Some(found);
        }
        let ending = include.path.trim_start_matches(['.', '/']);
        let found = self.nearest(from, self.by_ending.get(ending)?)?;
        // A far-off file that merely shares a toolkit header's name does not replace it; one that leads to HIP does.
        let is_toolkit = !ending.contains('/') && api::header(ending).is_some();
        let leads_to_hip = || {
            let includes = &self.files[found].outline.includes;
            includes.iter().any(|include| include.path.contains("hip")) || self.files[found].path.contains("hip")
        };
        (!C_HEADERS.contains(&ending) && (!is_toolkit || leads_to_hip())).then_some(found)
    }

    /// The candidate that shares the longest start with `from`, which in a sorted list is next to where `from` would be.
    fn nearest(&self, from: &str, candidates: &[FileId]) -> Option<FileId> {
        let after = candidates.partition_point(|&id| self.files[id].path < from);
        let neighbours = &candidates[after.saturating_sub(1)..candidates.len().min(after + 2)];
        let others = neighbours.iter().copied().filter(|&id| self.files[id].path != from);
        others
            .max_by_key(|&id| (shared_folders(self.files[id].path, from), std::cmp::Reverse(self.files[id].path.len())))
    }
}

fn shared_folders(one: &str, other: &str) -> usize {
    one.split('/').zip(other.split('/')).take_while(|(a, b)| a == b).count()
}
