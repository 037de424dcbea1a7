//! Writes the port: scans, makes every repair in memory, and scans again until none is left.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use rayon::prelude::*;
use rocready_core::{Change, EditSet, path, rewrite};
use rocready_syntax::Language;
use rustc_hash::FxHashSet;

use rocready_scan::context::Drafts;
use rocready_scan::{Options, Problem, Rescans, Scan, Skipped, Style, Tree};

/// One repair can uncover another, as opening a CUDA-only branch does, and repairs that overlap take turns. A file that
/// still changes after this many rounds is given up, and named.
const MAX_ROUNDS: usize = 32;

pub struct Port {
    /// By path.
    pub changes: Vec<Change>,
    pub before: Scan,
    pub after: Scan,
    /// Files that could not be fully read, or whose repairs cannot be saved.
    pub problems: Vec<Problem>,
    /// The user's own files that have the name of one that the port needs. With any of them, it does not build.
    pub in_the_way: BTreeSet<String>,
}

/// Works out the port of `tree`, which stays untouched. Needs the same threads as [`scan`](rocready_scan::scan).
pub fn port(tree: &dyn Tree, options: &Options, style: Style) -> Port {
    let mut ported = Overlay::new(tree);
    let mut scans = Rescans::new(options, style);
    let (before, mut drafts) = scan_with_generated(&mut scans, &mut ported);
    let mut after = None;
    for round in 1.. {
        let changed = ported.repair(after.as_ref().unwrap_or(&before), drafts);
        if changed.is_empty() {
            break;
        }
        if round > MAX_ROUNDS {
            changed
                .iter()
                .for_each(|path| ported.give_up(path, format!("its repairs do not end in {MAX_ROUNDS} rounds")));
        }
        if changed.iter().any(|path| Language::of_path(path) != Some(Language::Cpp)) {
            scans.forget_python_and_builds();
        }
        let (scan, more) = scan_with_generated(&mut scans, &mut ported);
        (after, drafts) = (Some(scan), more);
    }
    scans.free_in_background();
    let change = |(path, after): (String, Vec<u8>)| Change { before: tree.bytes(&path).ok(), path, after };
    let changes = ported.files.into_par_iter().map(change);
    let after = after.unwrap_or_else(|| before.clone());
    let given_up = ported
        .given_up
        .into_iter()
        .map(|(path, cause)| Problem { path, message: format!("was left as it is: {cause}") });
    Port {
        changes: changes.filter(|change| change.before.as_ref() != Some(&change.after)).collect(),
        problems: given_up.chain(after.problems.iter().cloned()).collect(),
        in_the_way: ported.in_the_way,
        before,
        after,
    }
}

/// Scans the tree along with the generated files that it needs and does not list, as when one file is fixed.
fn scan_with_generated(scans: &mut Rescans, tree: &mut Overlay) -> (Scan, Drafts) {
    loop {
        let (scan, drafts) = scans.scan(tree);
        if !tree.take_in_unlisted(&drafts) {
            return (scan, drafts);
        }
        scans.forget_python_and_builds();
    }
}

/// A tree with some files changed or added.
struct Overlay<'a> {
    base: &'a dyn Tree,
    paths: Vec<String>,
    files: BTreeMap<String, Vec<u8>>,
    /// The files that stay as they were, each with the cause.
    given_up: BTreeMap<String, String>,
    in_the_way: BTreeSet<String>,
}

impl<'a> Overlay<'a> {
    fn new(base: &'a dyn Tree) -> Self {
        let (files, given_up, in_the_way) = Default::default();
        Self { base, paths: base.paths().to_vec(), files, given_up, in_the_way }
    }

    fn lists(&self, path: &str) -> bool {
        self.paths.binary_search_by(|listed| listed.as_str().cmp(path)).is_ok()
    }

    /// Lists each file that exists where a new one is drafted, and returns whether there was any.
    fn take_in_unlisted(&mut self, drafts: &Drafts) -> bool {
        let variants = || drafts.variants.keys().map(|(_, variant)| variant);
        let exists_unlisted = |path: &&String| !self.lists(path) && self.base.bytes(path).is_ok();
        let found: Vec<&String> = drafts.files.keys().chain(variants()).filter(exists_unlisted).collect();
        found.iter().for_each(|path| self.list(path));
        !found.is_empty()
    }

    /// Makes the repairs that a scan offers, and returns the files that changed.
    fn repair(&mut self, scan: &Scan, drafts: Drafts) -> Vec<String> {
        // By the file to read and the file to write, which differ for a variant.
        let mut edits: BTreeMap<(&str, &str), EditSet> = BTreeMap::new();
        let mut made = FxHashSet::default();
        for finding in scan.faults() {
            if let Some(fix) = finding.fix.as_ref().filter(|fix| made.insert(Arc::as_ptr(fix))) {
                edits
                    .entry((&finding.path, fix.variant.as_deref().unwrap_or(&finding.path)))
                    .or_default()
                    .add(&fix.edits);
            }
        }
        for (path, group) in
            drafts.edits.iter().flat_map(|(path, groups)| groups.iter().map(move |group| (path, group)))
        {
            edits.entry((path, path)).or_default().add(group);
        }
        for ((from, to), group) in &drafts.variants {
            edits.entry((from, to)).or_default().add(group);
        }
        edits.retain(|(from, to), edits| !edits.is_empty() && (from == to || !self.lists(to)));
        let save = |((from, to), edits): (&(&str, &str), &EditSet)| {
            let saved = self.bytes(from).and_then(|old| {
                let new = rewrite(&old, edits).map_err(|error| error.to_string())?;
                Ok((from != to || new != old).then_some(new))
            });
            ((*to).to_owned(), saved)
        };
        let mut saved: Vec<_> = edits.par_iter().map(save).collect();
        for (path, text) in drafts.files {
            if self.lists(&path) {
                self.in_the_way.insert(path);
            } else {
                saved.push((path, Ok(Some(text.into_bytes()))));
            }
        }
        saved.retain(|(path, _)| !self.given_up.contains_key(path));

        let mut changed = Vec::new();
        for (path, result) in saved {
            match result {
                Ok(Some(_)) if self.is_left_out(&path) => self.give_up(&path, "it is excluded".to_owned()),
                Ok(Some(bytes)) => {
                    self.list(&path);
                    self.files.insert(path.clone(), bytes);
                    changed.push(path);
                }
                Ok(None) => {}
                Err(cause) => self.give_up(&path, cause),
            }
        }
        changed
    }

    /// No pattern keeps the header from growing, since the sources that are ported would not build.
    fn is_left_out(&self, file: &str) -> bool {
        path::file_name(file) != crate::HEADER_NAME && self.left_out().0.iter().any(|skipped| skipped.path == file)
    }

    fn give_up(&mut self, path: &str, cause: String) {
        if self.files.remove(path).is_some() && self.base.bytes(path).is_err() {
            self.paths.retain(|listed| listed != path);
        }
        self.given_up.insert(path.to_owned(), cause);
    }

    fn list(&mut self, path: &str) {
        if let Err(at) = self.paths.binary_search_by(|listed| listed.as_str().cmp(path)) {
            self.paths.insert(at, path.to_owned());
        }
    }
}

impl Tree for Overlay<'_> {
    fn name(&self) -> &str {
        self.base.name()
    }

    fn paths(&self) -> &[String] {
        &self.paths
    }

    fn bytes(&self, path: &str) -> Result<Vec<u8>, String> {
        self.files.get(path).map_or_else(|| self.base.bytes(path), |bytes| Ok(bytes.clone()))
    }

    fn first_line(&self, path: &str) -> Option<String> {
        self.base.first_line(path)
    }

    fn left_out(&self) -> (&[Skipped], &[Problem]) {
        self.base.left_out()
    }

    fn progress(&self, done: usize, total: usize) {
        self.base.progress(done, total);
    }
}
