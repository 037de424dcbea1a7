//! Writes the port: scans, makes every repair in memory, and scans again until none is left.

use std::collections::BTreeMap;

use rayon::prelude::*;
use rocready_core::{Change, EditSet, rewrite};
use rocready_syntax::Language;

use crate::build::ParsedBuilds;
use crate::context::{Context, Drafts, Results};
use crate::native::NativeCode;
use crate::{Options, Problem, Scan, Skipped, Style, Tree, cpp};

/// One repair can uncover another, as opening a CUDA-only branch does, and repairs that overlap take turns.
const MAX_ROUNDS: usize = 6;

pub struct Port {
    /// By path.
    pub changes: Vec<Change>,
    pub before: Scan,
    pub after: Scan,
    /// Files that have repairs but cannot be saved.
    pub problems: Vec<Problem>,
}

/// Works out the port of `tree`, which stays untouched. Needs the same threads as [`scan`](crate::scan).
pub fn port(tree: &dyn Tree, options: &Options, style: Style) -> Port {
    let mut ported = Overlay { base: tree, paths: tree.paths().to_vec(), files: BTreeMap::new() };
    let mut problems = BTreeMap::new();
    let mut rounds = Rounds { options, style, builds: ParsedBuilds::default(), before_cpp: None };
    let (before, mut drafts) = rounds.scan(&ported);
    let mut after = None;
    for _ in 0..MAX_ROUNDS {
        let changed = ported.repair(after.as_ref().unwrap_or(&before), drafts, &mut problems);
        if changed.is_empty() {
            break;
        }
        if changed.iter().any(|path| Language::of_path(path) != Some(Language::Cpp)) {
            rounds.before_cpp = None;
        }
        let (scan, more) = rounds.scan(&ported);
        (after, drafts) = (Some(scan), more);
    }
    // Freeing the build files takes long enough to be done beside the rest.
    let builds = rounds.builds;
    rayon::spawn(move || drop(builds));
    let change = |(path, after): (String, Vec<u8>)| Change { before: tree.bytes(&path).ok(), path, after };
    let changes = ported.files.into_par_iter().map(change);
    Port {
        changes: changes.filter(|change| change.before.as_ref() != Some(&change.after)).collect(),
        after: after.unwrap_or_else(|| before.clone()),
        before,
        problems: problems
            .into_iter()
            .map(|(path, cause)| Problem { path, message: format!("was left as it is: {cause}") })
            .collect(),
    }
}

/// The scans of one port, and what each leaves to the next.
struct Rounds<'a> {
    options: &'a Options,
    style: Style,
    builds: ParsedBuilds,
    /// What Python and the builds come to, for as long as only C++ changes.
    before_cpp: Option<(NativeCode, Results)>,
}

impl Rounds<'_> {
    fn scan(&mut self, tree: &dyn Tree) -> (Scan, Drafts) {
        let context = Context::new(tree, self.options, Some(self.style), &self.builds).without_details();
        self.before_cpp.iter().for_each(|(_, results)| context.go_on_from(results.clone()));
        let check = || (crate::check_python_and_builds(&context), context.results_so_far());
        let kernels = cpp::check(&context, &self.before_cpp.get_or_insert_with(check).0);
        let drafts = context.take_drafts();
        (Scan::new(context, kernels), drafts)
    }
}

/// A tree with some files changed or added.
struct Overlay<'a> {
    base: &'a dyn Tree,
    paths: Vec<String>,
    files: BTreeMap<String, Vec<u8>>,
}

impl Overlay<'_> {
    /// Makes the repairs that a scan offers, and returns the files that changed.
    fn repair(&mut self, scan: &Scan, drafts: Drafts, problems: &mut BTreeMap<String, String>) -> Vec<String> {
        // By the file to read and the file to write, which differ for a variant.
        let mut edits: BTreeMap<(&str, &str), EditSet> = BTreeMap::new();
        for finding in scan.faults() {
            if let Some(fix) = &finding.fix {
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
        edits.retain(|(from, to), edits| {
            !edits.is_empty() && (from == to || self.paths.binary_search(&(*to).to_owned()).is_err())
        });
        let save = |((from, to), edits): (&(&str, &str), &EditSet)| {
            let saved = self.bytes(from).and_then(|old| {
                let new = rewrite(&old, edits).map_err(|error| error.to_string())?;
                Ok((from != to || new != old).then_some(new))
            });
            ((*to).to_owned(), saved)
        };
        let mut saved: Vec<_> = edits.par_iter().map(save).collect();
        saved.extend(drafts.files.into_iter().map(|(path, text)| {
            let is_new = self.bytes(&path).ok().is_none_or(|old| old != text.as_bytes());
            (path, Ok(is_new.then(|| text.into_bytes())))
        }));

        let mut changed = Vec::new();
        for (path, result) in saved {
            match result {
                Ok(Some(bytes)) => {
                    changed.push(path.clone());
                    self.put(path, bytes);
                }
                Ok(None) => {}
                Err(cause) => drop(problems.insert(path, cause)),
            }
        }
        changed
    }

    fn put(&mut self, path: String, bytes: Vec<u8>) {
        if let Err(at) = self.paths.binary_search(&path) {
            self.paths.insert(at, path.clone());
        }
        self.files.insert(path, bytes);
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
