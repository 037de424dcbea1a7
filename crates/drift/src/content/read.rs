//! Reads blobs on every core, and keeps none of them.

use std::cmp::Reverse;
use std::sync::Arc;

use anyhow::Result;
use rayon::prelude::*;
use rocready_core::{Source, path};
use rocready_history::{Blob, BlobId, Repository};
use rustc_hash::{FxHashMap, FxHashSet};

use super::edit::Versions;
use super::{Edit, Files, Patch, Readability};

/// A larger file is known only by its id.
pub const MAX_TEXT_BYTES: u64 = 32 << 20;
/// Fewer blobs are not worth another git.
const SMALLEST_BATCH: usize = 200;
/// How many files stand for a tree.
const MOST_SAMPLED_FILES: usize = 10_000;

type Text = Result<Source, Readability>;

fn decode(blob: Blob) -> Text {
    match blob {
        Blob::Bytes(bytes) => Source::decode(bytes).map_err(|_| Readability::Opaque),
        Blob::TooLarge => Err(Readability::Uncompared),
        Blob::Missing => Err(Readability::Missing),
    }
}

fn in_batches<I: Sync, T: Send>(items: &[I], work: impl Fn(&[I]) -> Result<Vec<T>> + Sync + Send) -> Result<Vec<T>> {
    let size = items.len().div_ceil(rayon::current_num_threads() * 4).max(SMALLEST_BATCH);
    let batches: Vec<Vec<T>> = items.par_chunks(size).map(work).collect::<Result<_>>()?;
    Ok(batches.into_iter().flatten().collect())
}

/// What `work` makes of each blob; it gets no text for one that has none.
pub fn each_text<T: Send>(repository: &Repository, ids: &[BlobId], work: impl Fn(&str) -> T + Sync) -> Result<Vec<T>> {
    in_batches(ids, |ids| {
        let mut results = Vec::with_capacity(ids.len());
        let take = |_, blob| results.push(work(decode(blob).as_ref().map_or("", Source::text)));
        repository.each_blob(ids, MAX_TEXT_BYTES, take)?;
        Ok(results)
    })
}

/// The blobs of `files`; of a very large tree, those nearest to the paths `near`.
pub fn sample<'a>(files: &Files, near: impl Iterator<Item = &'a str>) -> Vec<BlobId> {
    let folders: FxHashSet<&str> = near.flat_map(path::ancestors).collect();
    let mut files: Vec<_> = files.iter().filter(|(_, file)| !file.is_submodule()).collect();
    files.sort_by_cached_key(|(path, _)| path::ancestors(path).position(|folder| folders.contains(folder)));
    files.iter().take(MOST_SAMPLED_FILES).map(|(_, file)| file.id).collect()
}

/// Gives each edit its patch. The lines of one that `is_useful` turns down are forgotten at once.
pub fn load_patches<'a>(
    repository: &Repository,
    edits: impl IntoIterator<Item = &'a mut Edit>,
    is_useful: &(dyn Fn(&Edit, &Patch) -> bool + Sync),
) -> Result<()> {
    let versions = Edit::versions;
    let changed = edits.into_iter().filter(|edit| versions(edit).0 != versions(edit).1);
    let (submodules, mut edits): (Vec<_>, Vec<_>) =
        changed.partition(|edit| edit.old.iter().chain(&edit.new).any(|file| file.is_submodule()));
    for edit in submodules {
        edit.patch = Arc::new(Patch::unreadable(Readability::Opaque));
    }
    // A file's versions from the newest down, as packs chain them, so that each is unpacked once.
    edits.sort_by(|a, b| (&a.path, Reverse(a.commit)).cmp(&(&b.path, Reverse(b.commit))));
    let mut seen = FxHashSet::default();
    let distinct: Vec<&Edit> = edits.iter().map(|edit| &**edit).filter(|edit| seen.insert(versions(edit))).collect();
    let patches = in_batches(&distinct, |batch| {
        let mut patches = Vec::with_capacity(batch.len());
        compare(repository, &batch.iter().map(|edit| versions(edit)).collect::<Vec<_>>(), |index, patch| {
            let patch = if is_useful(batch[index], &patch) { patch } else { patch.emptied() };
            patches.push((versions(batch[index]), Arc::new(patch)));
        })?;
        Ok(patches)
    })?;
    let patches: FxHashMap<Versions, Arc<Patch>> = patches.into_iter().collect();
    for edit in edits {
        edit.patch = patches[&versions(edit)].clone();
    }
    Ok(())
}

fn compare(repository: &Repository, pairs: &[Versions], mut take: impl FnMut(usize, Patch)) -> Result<()> {
    // Each pair is due when its last blob has come; its other one is the blob before.
    let (mut ids, mut due) = (Vec::new(), Vec::new());
    for (old, new) in pairs {
        for id in new.iter().chain(old) {
            if ids.last() != Some(id) {
                ids.push(*id);
            }
        }
        due.push(ids.len() - 1);
    }
    let (mut current, mut next): (Text, _) = (Err(Readability::Missing), 0);
    repository.each_blob(&ids, MAX_TEXT_BYTES, |index, blob| {
        let previous = std::mem::replace(&mut current, decode(blob));
        let [previous, current] = [&previous, &current].map(|text| text.as_ref().map(Source::text).map_err(|why| *why));
        while due.get(next) == Some(&index) {
            let texts = match pairs[next] {
                (None, _) => (Ok(""), current),
                (_, None) => (current, Ok("")),
                _ => (current, previous),
            };
            let patch = match texts {
                (Ok(old), Ok(new)) => Patch::between(old, new),
                (_, Err(why)) | (Err(why @ Readability::Missing), _) => Patch::unreadable(why),
                (Err(_), Ok("")) => Patch::unreadable(Readability::Opaque),
                (Err(_), Ok(_)) => Patch::unreadable(Readability::Uncompared),
            };
            take(next, patch);
            next += 1;
        }
    })
}
