use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};

use rayon::prelude::*;
use rocready_core::{Edit, Flaw, Lines, Reach, Source, path};
use rocready_syntax::Language;

use crate::binaries::Evidence;
use crate::binaries::needs::Need;
use crate::build::ParsedBuilds;
use crate::hit::Hit;
use crate::shape::Shape;
use crate::{Feature, Finding, Gap, Options, Problem, Style, Target, Tree, locate};

#[derive(Clone, Copy, Debug)]
pub struct File<'a> {
    pub path: &'a str,
    pub language: Language,
}

/// The parts of a port that belong to no one finding.
#[derive(Default)]
pub struct Drafts {
    /// By path, in groups that are each made whole or not at all.
    pub edits: BTreeMap<String, Vec<Vec<Edit>>>,
    /// The edits that make a variant, by the paths of the original and of the variant.
    pub variants: BTreeMap<(String, String), Vec<Edit>>,
    /// Generated files, by path.
    pub files: BTreeMap<String, String>,
}

/// What the rules have found so far.
#[derive(Clone, Default)]
pub struct Results {
    /// A list for each file, since one list would be copied whenever it grew.
    findings: Vec<Vec<Finding>>,
    problems: BTreeSet<Problem>,
    /// Where the cells of each notebook start.
    cells: BTreeMap<String, Vec<u32>>,
    /// The files whose language shows only in how another file uses them.
    languages: BTreeMap<String, Language>,
    /// How much the project needs each file that has a problem, where the rules could tell.
    problem_reaches: BTreeMap<String, Reach>,
    gaps: Vec<Gap>,
    remarks: Remarks,
}

/// What the rules learn of a project beside its findings.
#[derive(Clone, Default)]
pub struct Remarks {
    /// The optional feature that a file serves, by its path in the results.
    pub features: BTreeMap<String, Feature>,
    /// The files that build or install the project for ROCm.
    pub rocm_builds: BTreeSet<String>,
    /// What could not be followed, and what was assumed of it.
    pub assumptions: BTreeSet<String>,
    /// Every import, where there are binaries or installed packages to judge.
    pub imports: Vec<Need>,
    pub uses_triton: bool,
}

/// What every family of rules works with: the files, the targets, and the place to put what they find.
pub struct Context<'a> {
    pub tree: &'a dyn Tree,
    pub options: &'a Options,
    /// Each file whose name gives it a language, sorted by path.
    pub files: Vec<File<'a>>,
    /// The one file that was asked about. `files` then holds it alone, and the rules add what it uses.
    pub entry: Option<&'a str>,
    pub shape: Shape<'a>,
    pub builds: &'a ParsedBuilds,
    pub evidence: Evidence<'a>,
    results: Mutex<Results>,
    /// The style of the port being written. In a plain scan it is `None`, and hits carry their portable repairs.
    pub porting: Option<Style>,
    drafts: Mutex<Drafts>,
    done: AtomicUsize,
    total: usize,
}

impl<'a> Context<'a> {
    pub fn new(tree: &'a dyn Tree, options: &'a Options, porting: Option<Style>, builds: &'a ParsedBuilds) -> Self {
        let classify = |path: &'a String| Some(File { path, language: language_of(tree, path)? });
        let files: Vec<File> = tree.paths().par_iter().filter_map(classify).collect();
        let total = files.iter().filter(|file| !matches!(file.language, Language::Unsupported(_))).count();
        let results = Results { problems: tree.left_out().1.iter().cloned().collect(), ..Results::default() };
        Self {
            tree,
            options,
            shape: Shape::of(tree, &files),
            files,
            entry: None,
            builds,
            evidence: Evidence::default(),
            results: results.into(),
            porting,
            drafts: Mutex::default(),
            done: 0.into(),
            total,
        }
    }

    pub fn starting_at(mut self, entry: &'a str) -> Self {
        self.files.retain(|file| file.path == entry);
        Self { entry: Some(entry), shape: Shape::default(), results: Mutex::default(), total: 0, ..self }
    }

    /// A path as results give it.
    pub fn shown<'p>(&self, file: &'p str) -> Cow<'p, str> {
        self.entry.map_or(file.into(), |entry| path::relative(path::parent(entry), file).into())
    }

    /// What a file's place in the tree says of its reach. That is nothing where a single file was asked about.
    pub fn reach_limit(&self, file: &str) -> Reach {
        if self.entry.is_some() { Reach::Required } else { self.shape.reach_limit(file) }
    }

    pub fn targets(&self) -> &'a [Target] {
        &self.options.targets
    }

    /// Every file of the tree, sorted, with a language or without.
    pub fn paths(&self) -> &'a [String] {
        self.tree.paths()
    }

    pub fn files_in(&self, languages: &[Language]) -> Vec<File<'a>> {
        self.languages().into_iter().filter(|file| languages.contains(&file.language)).collect()
    }

    pub fn language_of(&self, path: &str) -> Option<Language> {
        let by_use = lock(&self.results).languages.get(path).copied();
        by_use.or_else(|| Some(self.files[self.files.binary_search_by_key(&path, |file| file.path).ok()?].language))
    }

    pub fn is_analysed(&self, path: &str) -> bool {
        !matches!(self.language_of(path), None | Some(Language::Unsupported(_)))
    }

    /// Counts a file as one of `language`, whatever its name says.
    pub fn read_as(&self, path: &str, language: Language) {
        lock(&self.results).languages.insert(path.to_owned(), language);
    }

    /// Each file that has a language, by its name or by its use.
    pub fn languages(&self) -> Vec<File<'a>> {
        let (paths, by_use) = (self.paths(), lock(&self.results).languages.clone());
        let used = |(path, &language): (&String, &Language)| {
            Some(File { path: &paths[paths.binary_search(path).ok()?], language })
        };
        let named = self.files.iter().filter(|file| !by_use.contains_key(file.path)).copied();
        let mut files: Vec<File> = named.chain(by_use.iter().filter_map(used)).collect();
        files.sort_by_key(|file| file.path);
        files
    }

    /// A file's text. One that cannot be read becomes a problem, once however often it is tried.
    pub fn read(&self, path: &str) -> Option<Source> {
        self.read_text(path).map_err(|cause| self.problem(path, format!("could not be read: {cause}"))).ok()
    }

    /// A file's text, or why it cannot be had.
    pub fn read_text(&self, path: &str) -> Result<Source, String> {
        let source = self.tree.read(path)?;
        if source.text().starts_with("version https://git-lfs.github.com/spec/") {
            return Err("it is a pointer to Git LFS; run `git lfs pull`".to_owned());
        }
        Ok(source)
    }

    /// Says how much the project needs a file, which matters only if the file has a problem.
    pub fn set_reach(&self, path: &str, reach: impl FnOnce() -> Reach) {
        let mut results = lock(&self.results);
        let first = Problem { path: path.to_owned(), message: String::new() };
        if results.problems.range(first..).next().is_some_and(|problem| problem.path == path) {
            results.problem_reaches.insert(path.to_owned(), reach());
        }
    }

    /// The same for a problem that is found once the results are taken.
    pub fn set_problem_reach(&self, path: &str, reach: Reach) {
        lock(&self.results).problem_reaches.insert(path.to_owned(), reach);
    }

    pub fn reach_of_problem(&self, path: &str) -> Reach {
        let known = lock(&self.results).problem_reaches.get(path).copied();
        known.unwrap_or_else(|| self.reach_limit(path))
    }

    pub fn add_gaps(&self, gaps: Vec<Gap>) {
        lock(&self.results).gaps.extend(gaps);
    }

    pub fn remark<T>(&self, change: impl FnOnce(&mut Remarks) -> T) -> T {
        change(&mut lock(&self.results).remarks)
    }

    pub fn set_feature(&self, path: &str, feature: Feature) {
        self.remark(|remarks| remarks.features.insert(self.shown(path).into_owned(), feature));
    }

    pub fn take_gaps(&self) -> Vec<Gap> {
        std::mem::take(&mut lock(&self.results).gaps)
    }

    /// Names a file as not fully read.
    pub fn flaws(&self, path: &str, source: &Source, flaws: &[Flaw]) {
        const MOST_PER_FILE: usize = 3;
        for flaw in flaws.iter().take(MOST_PER_FILE) {
            let line = flaw.at.map(|span| format!("line {}: ", Lines::new(source.text()).line_of(span.start)));
            self.problem(path, line.unwrap_or_default() + &flaw.message);
        }
    }

    /// Records a file's hits, given for each target in order. The file is read again if `source` is not at hand.
    pub fn record(&self, path: &str, source: Option<&Source>, hits: Vec<Vec<Hit>>) {
        if hits.iter().all(Vec::is_empty) {
            return;
        }
        let reread = if source.is_none() { self.read(path) } else { None };
        if let Some(source) = source.or(reread.as_ref()) {
            let is_cpp = self.language_of(path) == Some(Language::Cpp);
            let findings = locate::findings(&self.shown(path), source.text(), hits, self.options, is_cpp);
            lock(&self.results).findings.push(findings);
        }
    }

    /// Runs `work` on one file. Should a parser panic on it, the file becomes a problem and the scan goes on.
    pub fn contained<T>(&self, path: &str, work: impl FnOnce() -> T) -> Option<T> {
        let result = std::panic::catch_unwind(std::panic::AssertUnwindSafe(work));
        result
            .map_err(|_| self.problem(path, "rocready failed on this file; please report it as a bug".to_owned()))
            .ok()
    }

    /// Adds edits to the port being written.
    pub fn draft_edits(&self, path: &str, edits: Vec<Edit>) {
        lock(&self.drafts).edits.entry(path.to_owned()).or_default().push(edits);
    }

    /// Adds an edited copy of a file to the port being written.
    pub fn draft_variant(&self, original: &str, variant: &str, edits: Vec<Edit>) {
        lock(&self.drafts).variants.insert((original.to_owned(), variant.to_owned()), edits);
    }

    /// Adds a generated file to the port being written, in place of any earlier one.
    pub fn draft_file(&self, path: &str, text: String) {
        lock(&self.drafts).files.insert(path.to_owned(), text);
    }

    pub fn take_drafts(&self) -> Drafts {
        std::mem::take(&mut lock(&self.drafts))
    }

    /// Makes the findings in a notebook name their cells.
    pub fn set_cells(&self, path: &str, starts: Vec<u32>) {
        lock(&self.results).cells.insert(self.shown(path).into_owned(), starts);
    }

    /// Moves the progress bar on; called once for each file, after the costliest step on it.
    pub fn file_done(&self) {
        let done = self.done.fetch_add(1, Ordering::Relaxed) + 1;
        self.tree.progress(done, self.total.max(done));
    }

    pub fn results_so_far(&self) -> Results {
        lock(&self.results).clone()
    }

    pub fn go_on_from(&self, results: Results) {
        *lock(&self.results) = results;
    }

    /// The findings, and the problems by their paths in the tree.
    pub fn take_results(&self) -> (Vec<Finding>, Vec<Problem>) {
        let Results { findings: by_file, problems, cells, .. } = &mut *lock(&self.results);
        let mut findings = Vec::with_capacity(by_file.iter().map(Vec::len).sum());
        by_file.drain(..).for_each(|found| findings.extend(found));
        for finding in &mut findings {
            let starts = cells.get(&*finding.path);
            finding.cell = starts.map(|starts| starts.partition_point(|&start| start <= finding.span.start) as u32);
        }
        (findings, std::mem::take(problems).into_iter().collect())
    }

    fn problem(&self, path: &str, message: String) {
        lock(&self.results).problems.insert(Problem { path: path.to_owned(), message });
    }
}

fn language_of(tree: &dyn Tree, file: &str) -> Option<Language> {
    Language::of_path(file).or_else(|| {
        let may_be_a_script = path::stem_and_extension(file).1.is_empty();
        Language::of_first_line(&may_be_a_script.then(|| tree.first_line(file))??)
    })
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
