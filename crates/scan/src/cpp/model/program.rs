//! The project as one target compiles it: texts and parsed bodies on demand, and what a name means in a file.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::{Arc, OnceLock};

use rocready_core::{Source, Span};
use rocready_syntax::cpp::body::{self, Criterion, Excerpt, Macro, Need, Parsed, Parts, Place, Preprocessor};
use rocready_syntax::cpp::{Branch, Definition, Form, Space, names_in};
use rocready_syntax::guard::Truth;
use rustc_hash::{FxHashMap, FxHashSet};

use super::index::{EntryId, EntryKind, Index, Symbol};
use super::library;
use crate::context::Context;
use crate::cpp::builds::Use;
use crate::cpp::predefined::{gfx_macro, mentions};
use crate::cpp::project::{FileId, Project, Table};
use crate::cpp::sight::{self, Sight};
use crate::cpp::world::{TargetWorlds, World, Worlds};

/// How many functions or classes of one name are looked at, from the nearest by path.
const MAX_NAMESAKES: usize = 64;

/// A shorter kernel is read whole, since its slice would save little.
const MIN_SLICED_BYTES: usize = 4096;

/// What all files share. Only the texts and bodies that some other file needs are kept.
pub struct Program<'a> {
    context: &'a Context<'a>,
    pub project: &'a Project<'a>,
    pub index: &'a Index,
    worlds: &'a TargetWorlds,
    cuda: &'a World,
    cuda_uses: &'a [Use],
    /// The lanes of the target's wave.
    pub wave: i64,
    sources: Vec<OnceLock<Option<Source>>>,
    in_sight: Vec<OnceLock<FxHashMap<FileId, usize>>>,
    bodies: Vec<OnceLock<Vec<OnceLock<Arc<Parsed>>>>>,
}

impl<'a> Program<'a> {
    pub fn new(
        context: &'a Context<'a>,
        project: &'a Project<'a>,
        index: &'a Index,
        all: &'a Worlds,
        target: usize,
    ) -> Self {
        let (worlds, wave) = (&all.targets[target], context.targets()[target].gpu.wave.into());
        fn cells<T>(project: &Project) -> Vec<OnceLock<T>> {
            project.files.iter().map(|_| OnceLock::new()).collect()
        }
        let (sources, in_sight, bodies) = (cells(project), cells(project), cells(project));
        Self {
            context,
            project,
            index,
            worlds,
            cuda: &all.cuda,
            cuda_uses: &all.cuda_uses,
            wave,
            sources,
            in_sight,
            bodies,
        }
    }

    pub fn read(&self, file: FileId) -> Option<Source> {
        let file = &self.project.files[file];
        file.embedded.is_none().then(|| self.context.read(file.path)).flatten()
    }
}

/// By name, and by the file that names them.
type EntriesInSight = FxHashMap<(Symbol, FileId), Rc<[EntryId]>>;

/// The program while one file is followed. What it keeps of that file goes with it.
pub struct Reader<'a> {
    pub program: &'a Program<'a>,
    pub file: FileId,
    text: &'a str,
    in_sight: FxHashMap<FileId, usize>,
    bodies: RefCell<FxHashMap<usize, Arc<Parsed>>>,
    whole_bodies: RefCell<FxHashMap<EntryId, Arc<Parsed>>>,
    entries: RefCell<EntriesInSight>,
    /// What names come to in the files that do not define them, and so at any place there.
    included_macros: RefCell<FxHashMap<(Symbol, FileId), Option<Macro<'a>>>>,
    /// The names of the macros of this file and of the source that includes it.
    own_macros: FxHashSet<&'a str>,
}

/// How the `#if`s around a number choose it.
#[derive(Clone, Copy, Default)]
pub struct Choice {
    /// It is for AMD alone, and CUDA or another GPU has 32 or 64 in its place.
    pub is_for_width: bool,
    /// A macro of the device pass chooses it, and the host pass gets something else.
    pub is_device_only: bool,
}

impl<'a> Reader<'a> {
    pub fn new(program: &'a Program<'a>, file: FileId, source: Option<&'a Source>) -> Self {
        let embedded = program.project.files[file].embedded.map(|kernel| kernel.text.as_str());
        let text = embedded.or(source.map(Source::text)).unwrap_or("");
        let in_sight = sight::ranks(program.project, &program.worlds.rocm, file);
        let files = program.worlds.rocm.files[file].root.into_iter().chain([file]);
        let own_macros = files
            .flat_map(|file| program.project.files[file].outline.macros.iter())
            .map(|found| &*found.name)
            .collect();
        Self {
            program,
            file,
            text,
            in_sight,
            bodies: RefCell::default(),
            whole_bodies: RefCell::default(),
            entries: RefCell::default(),
            included_macros: RefCell::default(),
            own_macros,
        }
    }

    fn text(&self, file: FileId) -> &'a str {
        let read = || self.program.sources[file].get_or_init(|| self.program.read(file)).as_ref();
        if file == self.file { self.text } else { read().map_or("", Source::text) }
    }

    fn excerpt(&self, file: FileId, span: Span) -> Excerpt<'a> {
        Excerpt { text: span.text(self.text(file)), file: file as u32, start: span.start }
    }

    fn in_sight(&self, file: FileId) -> &FxHashMap<FileId, usize> {
        let Program { project, worlds, in_sight, .. } = self.program;
        if file == self.file {
            &self.in_sight
        } else {
            in_sight[file].get_or_init(|| sight::ranks(project, &worlds.rocm, file))
        }
    }

    pub fn is_compiled(&self, file: FileId, offset: u32) -> bool {
        self.truth(&self.program.worlds.rocm, file, offset) != Truth::No
    }

    /// Whether a place is in a file that has been built for AMD, as far as the code shows.
    pub fn may_be_for_amd(&self, place: Place) -> bool {
        let file = &self.program.project.files[place.file as usize];
        file.tests_for_amd || file.has_extension(&["hip"]) || self.program.cuda_uses[place.file as usize].0 == Truth::No
    }

    /// Whether a place is behind a test that someone wrote for AMD.
    pub fn is_for_amd_alone(&self, place: Place) -> bool {
        let (file, offset, program) = (place.file as usize, place.span.start, self.program);
        [program.cuda, &program.worlds.with_nvcc_macros].map(|world| self.truth(world, file, offset) == Truth::No)
            == [true, false]
    }

    fn truth(&self, world: &World, file: FileId, offset: u32) -> Truth {
        world.truth(file, self.program.project.files[file].outline.region_at(offset))
    }

    /// Of a long kernel, only the slice that the rules ask about.
    pub fn body(&self, id: EntryId) -> Arc<Parsed> {
        if id.file == self.file {
            return self.bodies.borrow_mut().entry(id.index).or_insert_with(|| self.parse(id, true)).clone();
        }
        let cells = || self.program.index.files[id.file].entries.iter().map(|_| OnceLock::new()).collect();
        self.program.bodies[id.file].get_or_init(cells)[id.index].get_or_init(|| self.parse(id, true)).clone()
    }

    /// A body with all its statements, where [`Reader::body`] gives a slice.
    pub fn whole_body(&self, id: EntryId) -> Arc<Parsed> {
        self.whole_bodies.borrow_mut().entry(id).or_insert_with(|| self.parse(id, false)).clone()
    }

    /// Frees a body of the file that is being followed.
    pub fn forget(&self, id: EntryId) {
        self.bodies.borrow_mut().remove(&id.index);
        self.whole_bodies.borrow_mut().remove(&id);
    }

    fn parse(&self, id: EntryId, may_slice: bool) -> Arc<Parsed> {
        let (entry, macros) = (self.program.index.entry(id), Macros { reader: self, file: id.file });
        let [template, specifiers, parameters, body] =
            [entry.template, entry.specifiers, entry.parameters, entry.body].map(|span| self.excerpt(id.file, span));
        let trailer = self.excerpt(id.file, entry.trailer);
        let parts = Parts { template, specifiers, parameters, trailer, body };
        Arc::new(match entry.kind {
            EntryKind::Function(space) => {
                let is_sliced = may_slice && space == Space::Kernel && body.text.len() >= MIN_SLICED_BYTES;
                body::parse_function(parts, &macros, is_sliced.then_some(&macros))
            }
            EntryKind::Class => body::parse_class(parts, &macros),
            EntryKind::Declaration => body::parse_statements(body, &macros),
        })
    }

    /// A definition's value, or the type in its head, as a body that returns it.
    pub fn parse_definition(&self, file: FileId, definition: &Definition, text: &str) -> Parsed {
        let start = definition.span.end.saturating_sub(text.len() as u32).max(definition.span.start);
        body::parse_expression(Excerpt { text, file: file as u32, start }, &Macros { reader: self, file })
    }

    /// The functions and classes of a name that a file can use: those in sight of it, or of the file being followed.
    pub fn entries(&self, name: Symbol, file: FileId) -> Rc<[EntryId]> {
        self.entries.borrow_mut().entry((name, file)).or_insert_with(|| self.find_entries(name, file)).clone()
    }

    fn find_entries(&self, name: Symbol, file: FileId) -> Rc<[EntryId]> {
        let all = self.program.index.named(name);
        let first = all.partition_point(|id| id.file < file).saturating_sub(MAX_NAMESAKES / 2);
        let is_compiled = |id: &EntryId| self.is_compiled(id.file, self.program.index.entry(*id).body.start);
        let is_in_sight = |id: &EntryId| {
            self.in_sight.contains_key(&id.file) || id.file == file || self.in_sight(file).contains_key(&id.file)
        };
        all[first..].iter().take(MAX_NAMESAKES).copied().filter(|id| is_in_sight(id) && is_compiled(id)).collect()
    }

    /// The one kernel of this name in the file's folder, for a launch that sees only its declaration.
    pub fn kernel_beside(&self, name: Symbol, file: FileId) -> Option<EntryId> {
        let Program { project, index, worlds, .. } = self.program;
        let folder = |file: FileId| rocready_core::path::parent(project.files[file].path);
        let all = index.named(name);
        let first = all.partition_point(|id| id.file < file).saturating_sub(MAX_NAMESAKES / 2);
        let mut beside = all[first..].iter().take(MAX_NAMESAKES).filter(|id| {
            folder(id.file) == folder(file)
                && worlds.uses[id.file].0 != Truth::No
                && self.is_compiled(id.file, index.entry(**id).body.start)
        });
        beside.next().copied().filter(|_| beside.next().is_none())
    }

    /// The constants, aliases and variables outside functions that a name may mean at a place.
    pub fn declarations(&self, name: &str, place: Place) -> Vec<(FileId, &'a Definition)> {
        let file = place.file as usize;
        let own = &self.program.index.files[file].declared;
        let is_earlier = own.named(name).first().is_some_and(|first| first.span.start < place.span.start);
        let offset = if is_earlier { place.span.start } else { u32::MAX };
        let found = self.look_up(file, |sight| sight.find(name, own, offset, Table::Declarations).live);
        let in_includer = |root: FileId| self.last_compiled(root, self.program.index.files[root].declared.named(name));
        if found.is_empty() { self.includer(file).and_then(in_includer).into_iter().collect() } else { found }
    }

    /// The definitions that may be in force for a macro.
    pub fn macros(&self, name: &str, file: FileId, offset: u32) -> Vec<(FileId, &'a Definition)> {
        let project = self.program.project;
        let named = |file: FileId| project.files[file].outline.macros.named(name);
        let (mut found, is_offered) = (Vec::new(), !project.holders(name, Table::Macros).is_empty());
        if !is_offered && file == self.file && !self.own_macros.contains(name) {
            return found;
        }
        if is_offered || !named(file).is_empty() {
            found = self.look_up(file, |sight| sight.macros(name, offset).live);
        }
        if found.is_empty() {
            found.extend(self.includer(file).and_then(|root| self.last_compiled(root, named(root))));
        }
        found
    }

    /// Whether a file itself has a constant, an alias, a variable or a macro of this name, at any place.
    pub fn defines(&self, name: &str, file: FileId) -> bool {
        let Program { project, index, .. } = self.program;
        !index.files[file].declared.named(name).is_empty() || !project.files[file].outline.macros.named(name).is_empty()
    }

    /// The source with whose macros a header is decided. It may define what the header uses.
    fn includer(&self, file: FileId) -> Option<FileId> {
        self.program.worlds.rocm.files[file].root.filter(|&root| root != file)
    }

    fn last_compiled(&self, file: FileId, definitions: &'a [Definition]) -> Option<(FileId, &'a Definition)> {
        let mut latest = definitions.iter().rev().take(MAX_NAMESAKES);
        let found = latest.find(|found| found.form != Form::Undefine && self.is_compiled(file, found.span.start))?;
        Some((file, found))
    }

    fn look_up<T>(&self, file: FileId, look: impl FnOnce(Sight<'a, '_>) -> T) -> T {
        let rank = |other: FileId| self.in_sight(file).get(&other).copied();
        look(Sight { project: self.program.project, world: &self.program.worlds.rocm, file, rank: &rank })
    }

    pub fn has_warps_of_32(&self, file: u32) -> bool {
        !self.program.project.files[file as usize].outline.macros.named(library::WARPS_OF_32).is_empty()
    }

    /// The word that stands at the start of a place.
    pub fn first_word(&self, place: Place) -> &'a str {
        names_in(place.span.text(self.text(place.file as usize))).next().unwrap_or("")
    }

    /// How the literal at a place, which is 32 or 64, is chosen.
    pub fn choice(&self, place: Place, value: i64) -> Choice {
        let (file, offset) = (place.file as usize, place.span.start);
        let outline = &self.program.project.files[file].outline;
        if outline.region_at(offset).is_none() || self.truth(self.program.cuda, file, offset) != Truth::No {
            return Choice::default();
        }
        let tests =
            |branch: &Branch, is_wanted: &dyn Fn(&str) -> bool| mentions(&branch.condition, &|name| is_wanted(name));
        let has = |branch: &Branch, number: i64| {
            /// A longer branch is other code, and not another value.
            const MAX_BRANCH_BYTES: usize = 600;
            let text = branch.body.text(self.text(file));
            text.len() <= MAX_BRANCH_BYTES && names_in(text).any(|word| word.parse() == Ok(number))
        };
        let around = || outline.branches_around(offset);
        let others = || around().flat_map(|own| outline.siblings(own).filter(|other| other.directive != own.directive));
        let by_gpu = around().find(|branch| tests(branch, &|name| gfx_macro(name).is_some()));
        let host_differs = |branch: &Branch| {
            outline.siblings(branch).last().is_some_and(|last| last.directive == branch.directive || !has(last, value))
        };
        let sees_to_host =
            around().chain(others()).any(|branch| tests(branch, &|name| name == "__HIP_DEVICE_COMPILE__"));
        let is_by_accident = self.truth(&self.program.worlds.with_nvcc_macros, file, offset) == Truth::No;
        Choice {
            is_for_width: !is_by_accident && others().any(|other| has(other, 96 - value))
                || by_gpu.is_some_and(|branch| has(branch, value)),
            is_device_only: by_gpu.is_some_and(host_differs) && !sees_to_host,
        }
    }
}

struct Macros<'r, 'a> {
    reader: &'r Reader<'a>,
    file: FileId,
}

impl Preprocessor for Macros<'_, '_> {
    fn left_out(&self, span: Span) -> Vec<Span> {
        let Program { project, worlds, .. } = self.reader.program;
        let mut dead: Vec<Span> = Vec::new();
        for (part, region) in project.files[self.file].outline.regions_in(span) {
            match dead.last_mut().filter(|last| last.end == part.start) {
                _ if worlds.rocm.truth(self.file, region) != Truth::No => {}
                Some(last) => last.end = part.end,
                None => dead.push(part),
            }
        }
        dead
    }

    fn find_macro(&self, name: &str, offset: u32) -> Option<Macro<'_>> {
        let (reader, key) = (self.reader, (Symbol::of(name), self.file));
        if let Some(&known) = reader.included_macros.borrow().get(&key) {
            return known;
        }
        let found = self.in_force(name, offset);
        // Most names of the file itself are its variables, which no other body has.
        let may_recur = found.is_some() || self.file != reader.file;
        if may_recur && reader.program.project.files[self.file].outline.macros.named(name).is_empty() {
            reader.included_macros.borrow_mut().insert(key, found);
        }
        found
    }
}

impl<'a> Macros<'_, 'a> {
    fn in_force(&self, name: &str, offset: u32) -> Option<Macro<'a>> {
        let found = self.reader.macros(name, self.file, offset);
        let &(file, definition) = found.first().filter(|_| !library::is_opaque_macro(name))?;
        let project = self.reader.program.project;
        // A constant with several possible values stays a name, which then comes to any of them.
        let is_undecided = definition.form == Form::Macro
            && definition.body.starts_with(|c: char| c.is_ascii_digit())
            && found.iter().any(|other| other.1.body != definition.body);
        // A mapping of CUDA's name to HIP's changes nothing that the model knows.
        let is_rename = name.starts_with("cu") && definition.body.starts_with("hip");
        if is_undecided || is_rename || !project.files[file].is_read {
            return None;
        }
        let mut versions = project.files[file].outline.macros.named(name).iter().take(MAX_NAMESAKES);
        let does_nothing =
            || names_in(&definition.body).all(|word| matches!(word, "void" | "do" | "while" | "0" | "false"));
        if does_nothing() && (name == "__syncwarp" || versions.any(|other| other.body.contains("__syncwarp"))) {
            let text = match definition.form {
                Form::Macro if name == "__syncwarp" => "#define M __rocready_empty_syncwarp",
                Form::Macro => "#define M __rocready_empty_syncwarp()",
                _ => "#define M(...) __rocready_empty_syncwarp()",
            };
            let directive = Excerpt { text, file: file as u32, start: definition.span.start };
            return Some(Macro { directive, is_transparent: true });
        }
        let is_transparent = library::intrinsic(name).is_some();
        Some(Macro { directive: self.reader.excerpt(file, definition.span), is_transparent })
    }
}

impl Criterion for Macros<'_, '_> {
    fn need(&self, word: &str) -> Need {
        // `sync` may be the barrier of a cooperative group.
        if word == "sync" { Need::Values } else { self.reader.program.index.need(Symbol::of(word)) }
    }

    fn need_of_assembly(&self, text: &str) -> Need {
        if library::is_barrier(text) { Need::Values } else { Need::Nothing }
    }

    fn takes_references(&self, function: &str) -> bool {
        let (reader, index) = (self.reader, self.reader.program.index);
        let has_reference = |id: EntryId| reader.excerpt(id.file, index.entry(id).parameters).text.contains('&');
        reader.entries(Symbol::of(function), self.file).iter().copied().any(has_reference)
    }

    fn passed_through(&self, function: &str) -> Option<usize> {
        let (name, kind) = library::intrinsic(function)?;
        (kind != library::Intrinsic::WarpBarrier).then_some(name.ends_with("_sync").into())
    }
}
