//! The files of one state of a project. After a change, only what it touches is parsed and decided again.
//!
//! A file is parsed only around its clues: words that name a vendor, and names whose definitions turn out to depend on
//! the platform. Finding such a name gives more clues, so parsing goes on in rounds until there are no new ones.

pub mod clues;
pub mod file;
mod reading;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, LazyLock};

use rayon::prelude::*;
use rocready_core::path::stem_and_extension;
use rocready_core::{Lines, Source};
use rocready_scan::{Layout, Problem, Tree, is_package_file};
use rocready_syntax::python::Helpers;
use rustc_hash::FxHashSet;

use crate::Options;
use crate::verdict::{Judge, Platforms, Verdict};
use clues::Words;
use file::Role;
pub use reading::{Reading, read_python};

/// A shorter name is too common to be a clue in other files.
const MIN_SHARED_WORD: usize = 5;

/// What has become of a file.
pub enum Content {
    Bytes(Vec<u8>),
    /// What was known of it stays.
    Unreadable(String),
    Gone,
}

#[derive(Clone)]
pub struct Sources<'a> {
    pub(crate) options: &'a Options,
    root_name: String,
    /// By path. A file that cannot matter has no reading.
    files: BTreeMap<String, Option<Reading>>,
    /// The paths of the `.py` files among them.
    modules: BTreeSet<String>,
    /// The names in shared files that depend on the platform.
    vocabulary: BTreeSet<String>,
    words: Words,
    /// Why some files could not be read at their last change.
    unreadable: BTreeMap<String, String>,
}

impl<'a> Sources<'a> {
    pub fn new(options: &'a Options, root_name: &str) -> Self {
        let (files, modules, vocabulary, words, unreadable) = Default::default();
        Self { options, root_name: root_name.to_owned(), files, modules, vocabulary, words, unreadable }
    }

    pub fn options(&self) -> &'a Options {
        self.options
    }

    /// Whether a file with this path can change which tests are off.
    pub fn reads(&self, path: &str) -> bool {
        Role::of(path).is_some_and(|role| role != Role::NativeLibrary)
    }

    /// Becomes the state of `tree`. A file that is as it was is not parsed again.
    pub fn load(&mut self, tree: &dyn Tree) {
        let gone = self.files.keys().filter(|path| tree.paths().binary_search(path).is_err());
        let gone: Vec<String> = gone.cloned().collect();
        let read = |path: &'_ String| {
            Role::of(path).map(|_| (path.clone(), tree.bytes(path).map_or_else(Content::Unreadable, Content::Bytes)))
        };
        self.unreadable.clear();
        self.apply(
            tree.paths().par_iter().filter_map(read).chain(gone.into_par_iter().map(|path| (path, Content::Gone))),
        );
    }

    pub(crate) fn apply(&mut self, changes: impl ParallelIterator<Item = (String, Content)>) {
        enum Update {
            Same,
            Read(Option<Reading>),
            Failed(String),
            Gone,
        }
        let update = |(path, content): (String, Content)| {
            let earlier = self.files.get(&path).and_then(Option::as_ref);
            let update = match (content, Role::of(&path)) {
                (Content::Bytes(bytes), Some(role)) => match Source::decode(bytes) {
                    Ok(source) if earlier.is_some_and(|earlier| earlier.file.text() == source.text()) => Update::Same,
                    Ok(source) => Update::Read(Reading::new(&path, role, source, &self.words, earlier)),
                    Err(error) => Update::Failed(error.to_string()),
                },
                (Content::Unreadable(cause), _) => Update::Failed(cause),
                _ => Update::Gone,
            };
            (path, update)
        };
        let (mut exports_changed, mut packages_changed) = (false, false);
        for (path, update) in changes.map(update).collect::<Vec<_>>() {
            self.unreadable.remove(&path);
            let is_package = is_package_file(&path);
            let (was_there, is_there) = (self.files.contains_key(&path), !matches!(update, Update::Gone));
            packages_changed |= is_package && was_there != is_there;
            if !is_there {
                self.modules.remove(&path);
            } else if stem_and_extension(&path).1.eq_ignore_ascii_case("py") {
                self.modules.insert(path.clone());
            }
            let dropped = match update {
                Update::Same => None,
                Update::Read(Some(reading)) => self.files.insert(path, Some(reading)).and(None),
                Update::Read(None) => self.files.insert(path, None),
                Update::Gone => self.files.remove(&path),
                Update::Failed(cause) => {
                    self.files.entry(path.clone()).or_default();
                    self.unreadable.insert(path, cause).and(None)
                }
            };
            exports_changed |= dropped.flatten().is_some_and(|it| it.file.is_shared() && !it.facts.module.is_empty());
        }
        let modules = std::mem::take(&mut self.modules);
        exports_changed |= self.settle(&modules, packages_changed);
        self.modules = modules;
        if exports_changed {
            self.files.values_mut().flatten().filter(|it| it.file.role.is_python()).for_each(|it| it.verdicts = None);
        }
    }

    /// Parses until no clue is new, and says whether what shared files define has changed.
    fn settle(&mut self, modules: &BTreeSet<String>, packages_changed: bool) -> bool {
        let root_name = self.root_name.clone();
        // A change that only removes files has no need of it.
        let layout = LazyLock::new(|| Layout::new(&root_name, modules.iter().map(String::as_str)));
        if packages_changed {
            self.files.values_mut().flatten().for_each(|reading| reading.is_stale |= reading.was_renamed(&layout));
        }
        let (rocm, mut exports_changed) = (&self.options.targets[0].platform, false);
        loop {
            // Shared files come first, so that the others are parsed with all that those define in mind.
            let shared_first = self.readings().any(|reading| reading.is_stale && reading.file.is_shared());
            let is_due = |reading: &&mut Reading| reading.is_stale && reading.file.is_shared() == shared_first;
            let due: Vec<&mut Reading> = self.files.values_mut().flatten().filter(is_due).collect();
            if due.is_empty() {
                return exports_changed;
            }
            let parse = |reading: &mut Reading| {
                let earlier = reading.facts.clone();
                let is_changed = reading.parse(&layout, rocm) && reading.facts.suite.exports != earlier.suite.exports;
                is_changed.then(|| reading.file.path.clone())
            };
            let changed: Vec<String> = due.into_par_iter().with_max_len(4).filter_map(parse).collect();
            exports_changed |= shared_first && !changed.is_empty();
            if !changed.is_empty() {
                self.learn_words(&changed);
            }
        }
    }

    /// Makes clues of the names that these files define and that depend on the platform.
    fn learn_words(&mut self, paths: &[String]) {
        let platforms = Platforms::telling(self.options);
        let helpers =
            self.helpers(|reading| reading.file.is_shared() || paths.binary_search(&reading.file.path).is_ok());
        let telling = |judge: &mut Judge, path: &String| {
            self.reading(path).map(|it| judge.telling_names(&it.facts.suite.exports))
        };
        let found: Vec<_> = paths.par_iter().map_init(|| Judge::new(&platforms, &helpers), telling).collect();
        let mut shared = BTreeSet::new();
        for (path, names) in paths.iter().zip(found) {
            let Some(Some(reading)) = self.files.get_mut(path) else { continue };
            for name in names.into_iter().flatten() {
                if reading.file.is_shared() && name.len() >= MIN_SHARED_WORD && !self.vocabulary.contains(&name) {
                    shared.insert(name.clone());
                }
                if !reading.own_words.contains(&name) {
                    reading.add_clues(clues::mentions(reading.file.text(), &name).collect());
                    reading.own_words.push(name);
                }
            }
        }
        if !shared.is_empty() {
            let words = Words::new(shared.iter().map(String::as_str));
            let users = self.files.par_iter_mut().filter_map(|(_, reading)| reading.as_mut());
            let users = users.filter(|it| it.file.role == Role::TestCode || is_package_file(&it.file.path));
            users.for_each(|reading| reading.add_clues(words.find(reading.file.text()).collect()));
            self.vocabulary.extend(shared);
            self.words = Words::new(self.vocabulary.iter().map(String::as_str));
        }
    }

    /// Decides each loss that has no verdict yet, on the targets.
    pub(crate) fn decide(&mut self) {
        let undecided: Vec<&Reading> = self.readings().filter(|reading| reading.verdicts.is_none()).collect();
        let has_work = undecided.iter().any(|reading| !reading.facts.suite.losses.is_empty());
        let helpers = if has_work { self.helpers_of_undecided() } else { Helpers::new(std::iter::empty()) };
        let verdicts = Judge::decide_all(&Platforms::of_targets(self.options), &helpers, &undecided);
        let undecided = self.files.values_mut().flatten().filter(|reading| reading.verdicts.is_none());
        undecided.zip(verdicts).for_each(|(reading, verdicts): (_, Arc<[Verdict]>)| reading.verdicts = Some(verdicts));
    }

    /// The shared files, the undecided ones, and the files of tests that any of these may import.
    fn helpers_of_undecided(&self) -> Helpers<'_> {
        let modules = self.readings().filter(|reading| !reading.facts.module.is_empty());
        let (mut wanted, mut others): (Vec<&Reading>, Vec<&Reading>) = modules.partition(|reading| {
            reading.verdicts.is_none() || reading.file.is_shared() || reading.file.stands_for_its_folder()
        });
        let mut followed = 0;
        while followed < wanted.len() {
            let imported: FxHashSet<&str> =
                wanted[followed..].iter().flat_map(|reading| &reading.facts.imported).map(|name| &**name).collect();
            followed = wanted.len();
            wanted.extend(others.extract_if(.., |other| imported.contains(stem_and_extension(&other.file.path).0)));
        }
        wanted.sort_by(|a, b| a.file.path.cmp(&b.file.path));
        Helpers::new(wanted.iter().map(|reading| (reading.facts.module.as_str(), &reading.facts.suite.exports)))
    }

    pub(crate) fn helpers(&self, is_wanted: impl Fn(&Reading) -> bool) -> Helpers<'_> {
        let wanted = self.readings().filter(|reading| !reading.facts.module.is_empty() && is_wanted(reading));
        let modules: Vec<_> =
            wanted.map(|reading| (reading.facts.module.as_str(), &reading.facts.suite.exports)).collect();
        Helpers::new(modules.into_iter())
    }

    pub(crate) fn readings(&self) -> impl Iterator<Item = &Reading> {
        self.files.values().flatten()
    }

    fn reading(&self, path: &str) -> Option<&Reading> {
        self.files.get(path)?.as_ref()
    }

    pub(crate) fn paths(&self) -> impl Iterator<Item = &str> {
        self.files.keys().map(String::as_str)
    }

    /// Whether a file outside the tests defines something about the platform that tests use.
    pub(crate) fn serves_tests(&self, path: &str) -> bool {
        let is_used = |name: &String| {
            let mut tests = self.readings().filter(|reading| reading.file.role == Role::TestCode);
            tests.any(|test| clues::mentions(&test.excerpt.text, name).next().is_some())
        };
        self.reading(path).is_some_and(|reading| reading.own_words.iter().any(is_used))
    }

    pub(crate) fn unreadable(&self) -> impl Iterator<Item = &str> {
        self.unreadable.keys().map(String::as_str)
    }

    /// Takes the files that could not be read as absent, but for those that `is_spared` names. They would otherwise
    /// count as they were in the state before.
    pub fn drop_unreadable(&mut self, is_spared: impl Fn(&str) -> bool) {
        let causes = self.unreadable.clone();
        let dropped: Vec<String> = causes.keys().filter(|path| !is_spared(path)).cloned().collect();
        if !dropped.is_empty() {
            self.apply(dropped.into_par_iter().map(|path| (path, Content::Gone)));
            self.unreadable = causes;
        }
    }

    /// The problems that may hide a change to the debt: those of files that are not as they were in `earlier`.
    pub fn problems_since(&self, earlier: &Self) -> Vec<Problem> {
        let has_changed = |path: &str| match self.reading(path) {
            _ if self.unreadable.contains_key(path) => !earlier.unreadable.contains_key(path),
            Some(now) => earlier.reading(path).is_none_or(|before| before.file.text() != now.file.text()),
            None => false,
        };
        self.problems().into_iter().filter(|problem| self.reads(&problem.path) && has_changed(&problem.path)).collect()
    }

    /// Each file that could not be read or fully parsed.
    pub fn problems(&self) -> Vec<Problem> {
        let problem = |path: &String, message: String| Problem { path: path.clone(), message };
        let unreadable =
            self.unreadable.iter().map(|(path, cause)| problem(path, format!("could not be read: {cause}")));
        let flawed = self.readings().filter_map(|reading| {
            let flaw = reading.facts.suite.flaws.first().or(reading.facts.jobs.flaws.first())?;
            let line = flaw.at.map(|span| format!("line {}: ", Lines::new(reading.file.text()).line_of(span.start)));
            Some(problem(&reading.file.path, line.unwrap_or_default() + &flaw.message))
        });
        unreadable.chain(flawed).collect::<BTreeSet<_>>().into_iter().collect()
    }
}
