//! Which files a build's list of sources names.

use globset::GlobBuilder;
use rocready_core::{Reach, path};
use rocready_syntax::Language;
use rustc_hash::FxHashMap;

use super::project::FileId;
use crate::context::Context;
use crate::location::reach_limit;
use crate::native::SourceClaim;

pub struct Sources<'a> {
    files: Vec<&'a str>,
    by_name: FxHashMap<&'a str, Vec<FileId>>,
}

impl<'a> Sources<'a> {
    /// `files` are sorted.
    pub fn new(files: impl Iterator<Item = &'a str>) -> Self {
        let mut sources = Self { files: files.collect(), by_name: FxHashMap::default() };
        for (id, file) in sources.files.iter().enumerate() {
            sources.by_name.entry(path::file_name(file)).or_default().push(id);
        }
        sources
    }

    /// The files that a claim names: from the nearest folder above its build file where any match, or else by their ending.
    pub fn claimed_by(&self, claim: &SourceClaim) -> Vec<FileId> {
        let Self { files, by_name } = self;
        let Some(pattern) = claim.pattern.as_deref() else { return Vec::new() };
        let name = path::file_name(pattern);
        let same_name = (!name.contains(['*', '?', '['])).then(|| by_name.get(name).map_or(&[][..], Vec::as_slice));
        if same_name.is_some_and(<[FileId]>::is_empty) {
            return Vec::new();
        }
        let matching = |glob: &str| -> Vec<FileId> {
            let fixed = &glob[..glob.find(['*', '?', '[', '{']).unwrap_or(glob.len())];
            let first = files.partition_point(|&file| file < fixed);
            let under = first..first + files[first..].partition_point(|file| file.starts_with(fixed));
            if fixed == glob || under.is_empty() {
                return under.take(1).filter(|&id| files[id] == glob).collect();
            }
            let Ok(glob) = GlobBuilder::new(glob).literal_separator(true).build() else { return Vec::new() };
            let glob = glob.compile_matcher();
            let candidates = same_name.map_or_else(|| under.collect(), <[FileId]>::to_vec);
            candidates.into_iter().filter(|&id| glob.is_match(files[id])).collect()
        };
        let ending = pattern.trim_start_matches(['.', '/']);
        let is_specific = same_name.is_some() || path::parent(ending).contains(char::is_alphanumeric);
        let relative = path::ancestors(&claim.declared_in).filter_map(|folder| path::join(folder, pattern));
        // A bare `*.cu` says nothing about any folder but its own.
        let relative = relative.take(if is_specific { usize::MAX } else { 1 });
        let anywhere = is_specific.then(|| format!("**/{}", ending.trim_start_matches(['*', '/'])));
        relative.chain(anywhere).map(|glob| matching(&glob)).find(|found| !found.is_empty()).unwrap_or_default()
    }
}

/// Where one script is scanned, adds the sources that it builds. A build whose list is out of sight may need any near it.
pub fn read_claimed(context: &Context, claims: &[SourceClaim]) {
    let is_cpp = |file: &&str| Language::of_path(file) == Some(Language::Cpp);
    let sources = Sources::new(context.paths().iter().map(String::as_str).filter(is_cpp));
    for claim in claims {
        let is_near = |id: &FileId| {
            let file = sources.files[*id];
            claim.pattern.is_none()
                && path::is_under(file, path::parent(&claim.declared_in))
                && reach_limit(file) != Reach::Test
        };
        for id in (0..sources.files.len()).filter(is_near).chain(sources.claimed_by(claim)) {
            context.read_as(sources.files[id], Language::Cpp);
        }
    }
}
