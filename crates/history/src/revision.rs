//! A commit's files as a tree to scan, with no checkout.

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use rocready_core::{DecodeError, MAX_FILE_BYTES, path};
use rocready_scan::{Problem, Skipped, Tree};

use crate::changes::Listed;
use crate::objects::Objects;
use crate::{Commit, File, Repository};

const MAX_LINK_BYTES: u64 = 4096;
const MAX_SUBMODULE_DEPTH: usize = 8;

/// The default has no files, as a repository before its first commit.
#[derive(Default)]
pub struct Revision<'a> {
    name: String,
    paths: Vec<String>,
    files: BTreeMap<String, Entry>,
    /// Links within the revision, and their targets, which are scanned under their own names.
    links: BTreeMap<String, String>,
    /// The readers of the repository and of its submodules.
    stores: Vec<Objects>,
    skipped: Vec<Skipped>,
    progress: Option<&'a (dyn Fn(usize, usize) + Sync)>,
}

struct Entry {
    store: usize,
    file: File,
    /// `None` where a partial clone lacks the file.
    size: Option<u64>,
}

impl<'a> Revision<'a> {
    /// Every file of `commit`. A submodule's files are included where its work tree has the recorded commit.
    pub fn of(repository: &'a Repository, commit: &Commit) -> Result<Self> {
        let mut revision = Self::default();
        revision.add(repository, commit, "", 0).with_context(|| format!("cannot list the files of {commit:.12}"))?;
        let inner = |link: &String| Some((link.clone(), revision.inner_target(link)?));
        revision.links = revision.files.keys().filter_map(inner).collect();
        revision.files.retain(|path, _| !revision.links.contains_key(path));
        revision.paths = revision.files.keys().cloned().collect();
        Ok(revision)
    }

    fn add(&mut self, repository: &Repository, commit: &Commit, prefix: &str, depth: usize) -> Result<()> {
        let store = self.stores.len();
        self.stores.push(Objects::start(repository.git())?);
        let listed = repository
            .list(commit, true)?
            .context("git cannot read its folders; in a partial clone, run `git fetch --refetch --no-filter`")?;
        for Listed { path: name, file, size } in listed {
            let path = format!("{prefix}{name}");
            if !file.is_submodule() {
                self.files.insert(path, Entry { store, file, size });
                continue;
            }
            let folder = path::join("", &name).map(|name| repository.top().join(name));
            let folder = folder.filter(|folder| depth < MAX_SUBMODULE_DEPTH && folder.join(".git").exists());
            let inner = folder.and_then(|folder| Repository::holding(&folder).ok());
            match inner.and_then(|inner| Some((inner.find(&file.id.to_string())?, inner))) {
                Some((commit, inner)) => self.add(&inner, &commit, &format!("{path}/"), depth + 1)?,
                None => self.skipped.push(Skipped { path, reason: Skipped::SUBMODULE }),
            }
        }
        Ok(())
    }

    /// Where `link` leads, if it is a link to a file or folder of this revision.
    fn inner_target(&self, link: &str) -> Option<String> {
        let is_link = |entry: &&Entry| entry.file.is_link() && entry.size.is_some_and(|size| size <= MAX_LINK_BYTES);
        let entry = self.files.get(link).filter(is_link)?;
        let target = String::from_utf8(self.stores[entry.store].read(entry.file.id).ok()?).ok()?;
        let target = path::join(path::parent(link), &target)?;
        let first_below = self.files.range(format!("{target}/")..).next();
        let is_folder = target.is_empty() || first_below.is_some_and(|(file, _)| path::is_under(file, &target));
        (is_folder || self.files.contains_key(&target)).then_some(target)
    }

    /// The bytes at `path`, or of the file that it links to; `None` where there is no such file.
    pub fn file(&self, path: &str) -> Option<Result<Vec<u8>, String>> {
        let path = self.links.get(path).map_or(path, String::as_str);
        self.files.contains_key(path).then(|| self.bytes(path))
    }

    /// Makes `folder` the root, under the given name.
    pub fn enter(&mut self, folder: &str, name: &str) {
        let inside =
            |file: &str| path::is_under(file, folder).then(|| file[folder.len()..].trim_start_matches('/').to_owned());
        let files = std::mem::take(&mut self.files).into_iter();
        self.files = files.filter_map(|(path, entry)| Some((inside(&path)?, entry))).collect();
        self.paths = self.files.keys().cloned().collect();
        self.skipped =
            self.skipped.iter().filter_map(|left| Some(Skipped { path: inside(&left.path)?, ..*left })).collect();
        self.links.clear();
        self.name = name.to_owned();
    }

    /// Leaves out each file for which `reason` gives one, for the file itself or for a folder above it (`true`).
    /// An empty reason is not reported.
    pub fn leave_out(&mut self, reason: impl Fn(&str, bool) -> Option<&'static str>) {
        self.skipped.retain(|Skipped { path: folder, .. }| {
            let above = folder.match_indices('/').map(|(at, _)| &folder[..at]);
            above.chain([folder.as_str()]).all(|folder| reason(folder, true).is_none())
        });
        self.files.retain(|file, _| {
            let folders = file.match_indices('/').map(|(at, _)| (&file[..at], true));
            let mut places = folders.chain([(file.as_str(), false)]);
            let found = places.find_map(|(path, is_folder)| Some((path, reason(path, is_folder)?)));
            let reported = found.filter(|(_, reason)| !reason.is_empty());
            self.skipped.extend(reported.map(|(path, reason)| Skipped { path: path.to_owned(), reason }));
            found.is_none()
        });
        self.paths = self.files.keys().cloned().collect();
        self.skipped.sort();
        self.skipped.dedup();
    }

    pub fn on_progress(&mut self, listener: &'a (dyn Fn(usize, usize) + Sync)) {
        self.progress = Some(listener);
    }

    /// The size of all files together.
    pub fn size(&self) -> u64 {
        self.files.values().filter_map(|entry| entry.size).fold(0, u64::saturating_add)
    }

    /// The files that a partial clone has not fetched.
    pub fn missing(&self) -> impl Iterator<Item = &str> {
        self.files.iter().filter(|(_, entry)| entry.size.is_none()).map(|(path, _)| path.as_str())
    }
}

impl Tree for Revision<'_> {
    fn name(&self) -> &str {
        &self.name
    }

    fn paths(&self) -> &[String] {
        &self.paths
    }

    fn bytes(&self, path: &str) -> Result<Vec<u8>, String> {
        let entry = self.files.get(path).ok_or("there is no such file")?;
        match entry.size {
            _ if entry.file.is_link() => Err("it is a link that leads out of the repository, or nowhere".into()),
            None => Err("this partial clone has not fetched it".into()),
            Some(size) if size > MAX_FILE_BYTES => Err(DecodeError::TooLarge.to_string()),
            Some(_) => self.stores[entry.store].read(entry.file.id).map_err(|error| error.to_string()),
        }
    }

    fn left_out(&self) -> (&[Skipped], &[Problem]) {
        (&self.skipped, &[])
    }

    fn progress(&self, done: usize, total: usize) {
        self.progress.inspect(|listener| listener(done, total));
    }
}
