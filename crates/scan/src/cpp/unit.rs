//! One file as one target compiles it: all that a rule works with.

use std::cell::{OnceCell, RefCell};

use rocready_core::Span;
use rocready_syntax::cpp::{Code, Definition, Definitions, Item, Items, Kind, Space};
use rocready_syntax::guard::Truth;
use rustc_hash::{FxHashMap, FxHashSet};

use super::builds::{Builds, Use};
use super::model::Model;
use super::predefined::{FOR_AMD, is_amd_name, mentions, names_amd};
use super::project::{CppFile, FileId, Project, Table};
use super::rules::{CHECKS, LAUNCH};
use super::sight::{self, Sight};
use super::vocabulary::{Entry, Vocabulary};
use super::world::{TargetWorlds, World};
use super::{Analysis, rules};
use crate::Target;
use crate::hit::Hit;
use crate::native::Builder;

/// What is the same on every target.
pub struct Parsed<'a> {
    code: Code<'a>,
    items: Items,
    /// The tokens that some rule asks for.
    triggers: Vec<(usize, Entry<'a>)>,
    declared: OnceCell<Definitions>,
    mentioned: RefCell<FxHashMap<&'static str, bool>>,
}

impl<'a> Parsed<'a> {
    pub fn new(code: Code<'a>, items: Items, vocabulary: &Vocabulary<'a>) -> Self {
        let word = |at| if code.kind(at) == Kind::Launch { LAUNCH } else { code.text(at) };
        let triggers = code.noted().filter_map(|at| Some((at, vocabulary.get(word(at))?))).collect();
        Self { code, items, triggers, declared: OnceCell::new(), mentioned: RefCell::default() }
    }
}

pub struct Unit<'a> {
    pub code: &'a Code<'a>,
    pub items: &'a Items,
    pub id: FileId,
    pub file: &'a CppFile<'a>,
    pub project: &'a Project<'a>,
    pub builds: &'a Builds<'a>,
    pub builder: Builder,
    pub target: &'a Target,
    pub worlds: &'a TargetWorlds,
    pub cuda: &'a World,
    pub model: &'a Model,
    pub used: Use,
    pub hits: RefCell<Vec<Hit>>,
    pub macros_for_cuda: OnceCell<FxHashSet<&'a str>>,
    /// Whether the CUDA build never gets to the file.
    is_amd_only: bool,
    knows_amd: OnceCell<bool>,
    parsed: &'a Parsed<'a>,
    /// For each check, the live tokens that it asks for, each with the word that it stands for.
    words: Vec<Vec<(usize, &'a str)>>,
    in_sight: OnceCell<FxHashMap<FileId, usize>>,
}

impl<'a> Unit<'a> {
    /// Nothing, where ROCm never compiles the file.
    pub(crate) fn new(analysis: &'a Analysis<'a>, id: FileId, parsed: &'a Parsed<'a>, target: usize) -> Option<Self> {
        let (project, worlds) = (analysis.project, &analysis.worlds.targets[target]);
        let (truth, reach) = Some(worlds.uses[id]).filter(|used| used.0 != Truth::No)?;
        let mut unit = Self {
            code: &parsed.code,
            items: &parsed.items,
            id,
            file: &project.files[id],
            project,
            builds: &analysis.builds,
            builder: analysis.builds.builders[id],
            target: &analysis.context.targets()[target],
            worlds,
            cuda: &analysis.worlds.cuda,
            model: &analysis.models[target],
            used: (truth, reach.min(analysis.context.reach_limit(project.files[id].path))),
            hits: RefCell::default(),
            macros_for_cuda: OnceCell::new(),
            is_amd_only: analysis.worlds.cuda_uses[id].0 == Truth::No,
            parsed,
            words: Vec::new(),
            in_sight: OnceCell::new(),
            knows_amd: OnceCell::new(),
        };
        unit.words = unit.sort_triggers();
        Some(unit)
    }

    fn sort_triggers(&self) -> Vec<Vec<(usize, &'a str)>> {
        let mut words = vec![Vec::new(); CHECKS.len()];
        let mut add = |mut checks: u64, at: usize, word: &'a str| {
            while checks != 0 {
                words[checks.trailing_zeros() as usize].push((at, word));
                checks &= checks - 1;
            }
        };
        let is_use = |at: usize| at < self.code.main.end || self.code.macro_at(at).is_none_or(|found| found.name != at);
        for &(at, entry) in self.parsed.triggers.iter().filter(|(at, _)| self.is_live(*at) && is_use(*at)) {
            add(entry.checks, at, self.code.text(at));
            if let Some((word, checks)) = entry.alias
                && self.macros(at).any(|(_, definition)| &*definition.body == word)
            {
                add(checks & !entry.checks, at, word);
            }
        }
        words
    }

    pub fn check(&self) -> Vec<Hit> {
        for (check, words) in CHECKS.iter().zip(&self.words) {
            match check.run {
                rules::Run::Once(run) => run(self, words),
                rules::Run::AtEach(run) => words.iter().for_each(|&(at, word)| run(self, at, word)),
            }
        }
        self.hits.take()
    }

    /// The live tokens that the check of this rule asks for.
    pub fn words_of(&self, rule: &crate::Rule) -> &[(usize, &'a str)] {
        let index = CHECKS.iter().position(|check| check.rules[0].id == rule.id);
        index.map_or(&[], |index| &self.words[index])
    }

    pub fn gfx(&self) -> &'static str {
        self.target.gfx()
    }

    pub fn is_wave64(&self) -> bool {
        self.target.gpu.wave == 64
    }

    /// Whether a place is compiled, given that the file is.
    pub fn truth_at(&self, span: Span) -> Truth {
        self.worlds.rocm.truth(self.id, self.file.outline.region_at(span.start))
    }

    pub fn is_live(&self, at: usize) -> bool {
        self.truth_at(self.code.span(at)) != Truth::No
    }

    /// Whether a token is in code that was written for AMD alone.
    pub fn is_for_amd(&self, at: usize) -> bool {
        self.is_span_for_amd(self.code.span(at))
    }

    pub fn is_span_for_amd(&self, span: Span) -> bool {
        self.is_amd_only || self.file.has_extension(&["hip"]) || self.is_behind_amd_test(self.id, span)
    }

    pub fn is_behind_amd_test(&self, file: FileId, span: Span) -> bool {
        let region = self.project.files[file].outline.region_at(span.start);
        [self.cuda, &self.worlds.with_nvcc_macros].map(|world| world.truth(file, region) == Truth::No) == [true, false]
    }

    /// Whether some `#if` of the file tests for AMD.
    pub fn knows_amd(&self) -> bool {
        let is_by_hand =
            |branch: &rocready_syntax::cpp::Branch| names_amd(&branch.condition) && !self.is_generated_test(branch);
        *self.knows_amd.get_or_init(|| self.file.outline.branches.iter().any(is_by_hand))
    }

    /// Whether the file or one of its headers tests for AMD, so that someone has built it there.
    pub fn sees_amd(&self) -> bool {
        let has_tests = || self.headers_in_sight().keys().any(|&file| self.project.files[file].tests_for_amd);
        // The tests that `fix` writes prove no such thing.
        self.knows_amd() || has_tests() && !self.sees_generated_header()
    }

    /// Whether the file was ported by `fix`, or takes a header that was.
    pub fn sees_generated_header(&self) -> bool {
        self.project.generated.iter().any(|header| self.headers_in_sight().contains_key(header))
    }

    /// Whether a test for AMD is of the kind that `fix` writes, which shows no thought of wider waves.
    fn is_generated_test(&self, branch: &rocready_syntax::cpp::Branch) -> bool {
        let is_ours = |name: &str| matches!(name, "__HIP__" | "__HIPCC__" | "__HIP_DEVICE_COMPILE__");
        let names_others = mentions(&branch.condition, &|name| is_amd_name(name) && !is_ours(name));
        self.sees_generated_header() && (!names_others || branch.directive.text(self.code.source).contains(FOR_AMD))
    }

    /// Whether the text stands anywhere in the file, in a comment too.
    pub fn mentions(&self, text: &'static str) -> bool {
        let find = || memchr::memmem::find(self.code.source.as_bytes(), text.as_bytes()).is_some();
        *self.parsed.mentioned.borrow_mut().entry(text).or_insert_with(find)
    }

    pub fn function_at(&self, at: usize) -> Option<&'a Item> {
        self.items.function_at(at)
    }

    /// Where a token runs; unknown outside functions, as in most macros.
    pub fn space_at(&self, at: usize) -> Option<Space> {
        let code = self.code;
        // `[=] __device__ (int i) {`
        let is_device_lambda = |open: usize| {
            let specifier = code.before(open - usize::from(code.is(open - 1, "mutable"))) - 1;
            code.is(open, "{")
                && code.is_name(specifier)
                && self.project.space_of(code.text(specifier)) == Space::Device
        };
        match self.function_at(at).map(|function| function.space) {
            Some(Space::Host) | None if code.enclosing(at).any(is_device_lambda) => Some(Space::Device),
            space => space,
        }
    }

    pub fn is_on_device(&self, at: usize) -> bool {
        self.space_at(at) > Some(Space::Host)
    }

    /// The definitions that may be in force for the macro that is named here.
    pub fn macros(&self, at: usize) -> impl Iterator<Item = (FileId, &'a Definition)> + use<'a> {
        self.macros_named(self.code.text(at), at).into_iter()
    }

    pub fn macros_named(&self, name: &str, at: usize) -> Vec<(FileId, &'a Definition)> {
        // A macro's body is expanded later, when any of the file's macros may be defined.
        let offset = if at < self.code.main.end { self.code.span(at).start } else { u32::MAX };
        self.with_sight(|sight| sight.macros(name, offset).live)
    }

    /// What the file and its headers declare under a name, outside functions.
    pub fn declarations(&self, name: &str, at: usize) -> Vec<(FileId, &'a Definition)> {
        let own = self.declared();
        let is_earlier = own.named(name).first().is_some_and(|first| first.span.start <= self.code.span(at).start);
        let offset = if is_earlier { self.code.span(at).end } else { u32::MAX };
        self.with_sight(|sight| sight.find(name, own, offset, Table::Declarations).live)
    }

    /// What the file itself declares outside functions, on any platform.
    pub fn declared(&self) -> &'a Definitions {
        self.parsed.declared.get_or_init(|| self.items.definitions(self.code).into_iter().collect())
    }

    pub fn is_macro(&self, at: usize) -> bool {
        self.macros(at).next().is_some()
    }

    /// Whether the project itself gives a meaning to the name here.
    pub fn is_own(&self, at: usize) -> bool {
        self.is_macro(at) || !self.declarations(self.code.text(at), at).is_empty()
    }

    /// The headers that are included along with this file.
    pub fn headers_in_sight(&self) -> &FxHashMap<FileId, usize> {
        self.in_sight.get_or_init(|| sight::ranks(self.project, &self.worlds.rocm, self.id))
    }

    fn with_sight<T>(&self, look: impl FnOnce(Sight<'a, '_>) -> T) -> T {
        let rank = |file: FileId| self.headers_in_sight().get(&file).copied();
        look(Sight { project: self.project, world: &self.worlds.rocm, file: self.id, rank: &rank })
    }
}
