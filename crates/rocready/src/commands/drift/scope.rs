//! Which paths count, and where upstream keeps them.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use ignore::gitignore::Gitignore;
use rocready_core::path;
use rocready_drift::Mapping;
use rocready_history::{Commit, Repository};

use crate::folder::patterns;

#[derive(clap::Args)]
pub struct Filters {
    /// Count only this folder or file of the fork
    #[arg(long = "path", value_name = "PATH")]
    paths: Vec<String>,
    /// Leave out paths that match PATTERN, written as in .gitignore
    #[arg(long, value_name = "PATTERN")]
    exclude: Vec<String>,
    /// Say that the fork's folder FORK is upstream's folder UPSTREAM; `.` is the top
    #[arg(long, value_name = "FORK=UPSTREAM")]
    map: Vec<String>,
}

/// All paths are from the top of the repository.
pub struct Scope {
    /// The folder that the user's paths start from.
    prefix: String,
    paths: Vec<String>,
    excluded: Gitignore,
    pub mappings: Vec<Mapping>,
}

impl Scope {
    pub fn new(filters: &Filters, prefix: &str) -> Result<Self> {
        let within = |flag: &str, folder: &str, text: &str| {
            path::join(folder, text)
                .with_context(|| format!("{flag} {}: give a path inside the repository", text.escape_debug()))
        };
        let mut paths: Vec<String> =
            filters.paths.iter().map(|text| within("--path", prefix, text)).collect::<Result<_>>()?;
        if paths.is_empty() {
            paths.push(prefix.to_owned());
        }
        let mapping = |text: &String| {
            let bad = || format!("--map {}: give FORK=UPSTREAM, such as third_party/zlib=.", text.escape_debug());
            let (fork, upstream) = text.split_once('=').with_context(bad)?;
            Ok(Mapping { fork: within("--map", prefix, fork)?, upstream: within("--map", "", upstream)? })
        };
        let mappings = filters.map.iter().map(mapping).collect::<Result<_>>()?;
        Ok(Self { prefix: prefix.to_owned(), paths, excluded: patterns(Path::new("."), &filters.exclude)?, mappings })
    }

    /// A mistyped path would pass for no drift at all.
    pub fn check(&self, repository: &Repository, upstream: &Commit, forks: &[Commit]) -> Result<()> {
        let is_in_a_fork = |path: &str| path.is_empty() || forks.iter().any(|fork| repository.has_path(fork, path));
        for path in &self.paths {
            let is_known = is_in_a_fork(path) || repository.has_path(upstream, path);
            ensure!(
                is_known,
                "neither side has `{}`; give a folder or file, from the top of the fork",
                path.escape_debug()
            );
        }
        for Mapping { fork, upstream: theirs } in &self.mappings {
            ensure!(is_in_a_fork(fork), "--map: the fork has no `{}`; give FORK=UPSTREAM", fork.escape_debug());
            let is_known = theirs.is_empty() || repository.has_path(upstream, theirs);
            ensure!(is_known, "--map: upstream has no `{}`; give FORK=UPSTREAM", theirs.escape_debug());
        }
        Ok(())
    }

    pub fn is_narrow(&self) -> bool {
        !self.excluded.is_empty() || !self.paths.iter().any(String::is_empty)
    }

    pub fn includes(&self, file: &str) -> bool {
        let relative = if path::is_under(file, &self.prefix) { &file[self.prefix.len()..] } else { file };
        self.paths.iter().any(|asked| file == asked || path::is_under(file, asked))
            && !self.excluded.matched_path_or_any_parents(relative.trim_start_matches('/'), false).is_ignore()
    }

    /// How many levels of folders all the paths lie in, which tell nothing apart.
    pub fn depth(&self) -> usize {
        let levels = |path: &String| path.split('/').filter(|name| !name.is_empty()).count();
        self.paths.iter().map(levels).min().unwrap_or(0)
    }

    pub fn shown(&self) -> Vec<String> {
        self.paths.iter().filter(|path| !path.is_empty()).cloned().collect()
    }
}
