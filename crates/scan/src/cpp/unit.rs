//! One file as one target compiles it: all that a rule works with.

use std::cell::{OnceCell, RefCell};

use rocready_core::Span;
use rocready_syntax::cpp::{Code, Definition, Definitions, Item, Items, Space};
use rocready_syntax::guard::Truth;
use rustc_hash::{FxHashMap, FxHashSet};

use super::builds::{Builds, Use};
use super::model::Model;
use super::predefined::{FOR_AMD, is_amd_name, mentions, names_amd};
use super::project::{CppFile, FileId, Project, Table};
use super::sight::{self, Sight};
use super::world::{TargetWorlds, World, Worlds};
use crate::Target;
use crate::context::Context;
use crate::hit::Hit;
use crate::native::Builder;

/// All that is known of the project before any rule runs.
pub(super) struct Analysis<'a> {
    pub context: &'a Context<'a>,
    pub project: &'a Project<'a>,
    pub builds: Builds<'a>,
    pub worlds: Worlds,
    /// By target.
    pub models: Vec<Model>,
}

/// What is the same on every target.
pub struct Parsed<'a> {
    pub code: Code<'a>,
    items: Items,
    declared: OnceCell<Definitions>,
    mentioned: RefCell<FxHashMap<&'static str, bool>>,
}

impl<'a> Parsed<'a> {
    pub fn new(code: Code<'a>, items: Items) -> Self {
        Self { code, items, declared: OnceCell::new(), mentioned: RefCell::default() }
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
    in_sight: OnceCell<FxHashMap<FileId, usize>>,
}

impl<'a> Unit<'a> {
    /// Nothing, where ROCm never compiles the file.
    pub(super) fn new(analysis: &'a Analysis<'a>, id: FileId, parsed: &'a Parsed<'a>, target: usize) -> Option<Self> {
        let (project, worlds) = (analysis.project, &analysis.worlds.targets[target]);
        let (truth, reach) = Some(worlds.uses[id]).filter(|used| used.0 != Truth::No)?;
        Some(Self {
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
            in_sight: OnceCell::new(),
            knows_amd: OnceCell::new(),
        })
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
