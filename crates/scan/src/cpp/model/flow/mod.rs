//! The dataflow pass: an abstract interpreter over the tree of a function.
//!
//! It goes through each statement once. Both sides of an `if` start from the same variables and are then joined, and a
//! loop first widens what it changes. A call is followed with its arguments, and a launch with its shape.

mod arithmetic;
mod bounds;
mod calls;
mod collectives;
mod conditions;
mod expressions;
mod frames;
mod intrinsics;
mod kernel;
mod launches;
mod loops;
mod memory;
mod names;
mod overloads;
mod statements;
mod summaries;
mod sums;

use rocready_syntax::cpp::Space;
use rocready_syntax::cpp::body::{Parsed, Place, Site};
use rustc_hash::{FxHashMap, FxHashSet};
use std::sync::Arc;

use super::facts::{Event, Fact, Summary, WaveSource};
use super::index::{EntryId, EntryKind, Symbol};
use super::program::{Program, Reader};
use super::value::{Id, Number, Value};
use crate::cpp::project::FileId;
use bounds::Bounds;
use conditions::Condition;
use kernel::Kernel;

/// How many expressions may be evaluated in calls and launches from one file, beyond some for each of its bytes.
const MAX_STEPS: usize = 400_000;
const STEPS_PER_BYTE: usize = 8;
/// How many of those one kernel may take.
const MAX_KERNEL_STEPS: usize = 60_000;
/// How deep expressions may nest, through all calls.
const MAX_DEPTH: usize = 600;

/// What came of following one function from its start.
pub struct Trace {
    /// None for what is judged whoever else uses it.
    pub root: Option<EntryId>,
    /// Less for a function that knows more of its callees' arguments: host code, then kernels, then the rest.
    pub rank: u8,
    pub entered: Vec<EntryId>,
    pub facts: Vec<Fact>,
}

pub fn trace_file(program: &Program, file: FileId) -> Vec<Trace> {
    let source = program.read(file);
    let reader = Reader::new(program, file, source.as_ref());
    let entries = &program.index.files[file].entries;
    let rank = |index: usize| match entries[index].kind {
        EntryKind::Function(Space::Host) | EntryKind::Declaration => 0,
        EntryKind::Function(Space::Kernel) => 1,
        EntryKind::Function(Space::Device) => 2,
        EntryKind::Class => 3,
    };
    // Callers come after what they call, so they are taken first.
    let is_root = |&index: &usize| entries[index].is_root && reader.is_compiled(file, entries[index].body.start);
    let mut roots: Vec<usize> = (0..entries.len()).rev().filter(is_root).collect();
    roots.sort_by_key(|&index| rank(index));
    let mut flow = Flow::new(&reader, MAX_STEPS + STEPS_PER_BYTE * program.project.files[file].bytes);
    let (mut traces, mut seen) = (Vec::new(), FxHashSet::default());
    for root in roots.into_iter().map(|index| EntryId { file, index }) {
        if !seen.contains(&root) {
            flow.run_root(root);
            flow.entered.remove(&root);
            let entered: Vec<EntryId> = flow.entered.drain().collect();
            seen.extend(entered.iter().copied());
            let mut facts = std::mem::take(&mut flow.facts);
            facts.sort_unstable();
            facts.dedup();
            traces.push(Trace { root: Some(root), rank: rank(root.index), entered, facts });
        }
        reader.forget(root);
    }
    traces
}

/// A read of the hardware's width.
#[derive(Clone, Copy)]
struct WaveRead {
    site: Site,
    source: WaveSource,
}

/// A function that is being followed.
struct Frame {
    body: Arc<Parsed>,
    entry: Option<EntryId>,
    file: FileId,
    /// Where its locals start among the variables.
    base: usize,
    /// Where it was called, and a digest of the whole chain of calls.
    call: Place,
    chain: Number,
    /// A digest of its arguments.
    arguments: Number,
    this: Value,
    result: Option<Value>,
    /// How many conditions were open when it began.
    conditions: usize,
    /// The tests under which whole warps have returned from it.
    exits: Vec<Condition>,
}

struct Flow<'r> {
    reader: &'r Reader<'r>,
    wave: i64,
    frames: Vec<Frame>,
    variables: Vec<Value>,
    /// Each assignment with the value before it, so that a branch can be taken back.
    journal: Vec<(usize, Value)>,
    /// The conditions that lead here, outermost first, and the bounds that they put on values.
    conditions: Vec<Condition>,
    bounds: Bounds,
    loops: Vec<loops::OpenLoop>,
    /// Counts the loops so far.
    loop_serial: u32,
    /// False in code that a constant condition turns off. It is still read, since it must compile.
    runs: bool,
    kernel: Kernel,
    host: launches::Host,
    /// What the indices of a taint name.
    wave_reads: Vec<WaveRead>,
    places: Vec<Place>,
    polls: Vec<memory::Poll>,
    facts: Vec<Fact>,
    entered: FxHashSet<EntryId>,
    /// The results of host functions, kernels and classes, by their arguments, and how many each has.
    results: FxHashMap<(EntryId, Number), Value>,
    contexts: FxHashMap<EntryId, usize>,
    outcomes: FxHashMap<(EntryId, Number), summaries::Outcome>,
    /// The names that mean nothing of the project's in a file.
    unknown_names: FxHashSet<(FileId, Symbol)>,
    /// The values of names outside functions, by file and offset.
    globals: FxHashMap<(FileId, u32, Symbol), Value>,
    steps: usize,
    file_limit: usize,
    /// The step past which no call is followed, and the one past which nothing is evaluated.
    call_limit: usize,
    hard_limit: usize,
    depth: usize,
}

impl<'r> Flow<'r> {
    fn new(reader: &'r Reader<'r>, file_limit: usize) -> Self {
        Self {
            reader,
            wave: reader.program.wave,
            frames: Vec::new(),
            variables: Vec::new(),
            journal: Vec::new(),
            conditions: Vec::new(),
            bounds: Bounds::default(),
            loops: Vec::new(),
            loop_serial: 0,
            runs: true,
            kernel: Kernel::default(),
            host: launches::Host::default(),
            wave_reads: Vec::new(),
            places: Vec::new(),
            polls: Vec::new(),
            facts: Vec::new(),
            entered: FxHashSet::default(),
            results: FxHashMap::default(),
            contexts: FxHashMap::default(),
            outcomes: FxHashMap::default(),
            unknown_names: FxHashSet::default(),
            globals: FxHashMap::default(),
            steps: 0,
            file_limit,
            call_limit: file_limit,
            hard_limit: usize::MAX,
            depth: 0,
        }
    }

    fn run_root(&mut self, root: EntryId) {
        let entry = self.reader.program.index.entry(root);
        let is_on_device = matches!(entry.kind, EntryKind::Function(Space::Device | Space::Kernel));
        self.host = launches::Host::default();
        self.hard_limit = self.steps.max(self.file_limit) + MAX_STEPS + entry.body.range().len();
        let run = |flow: &mut Self| {
            let kernel = Kernel { is_on_device, ..Kernel::default() };
            flow.in_kernel(kernel, |flow| flow.enter_from_start(root, &frames::Call::default()));
        };
        run(self);
        // A launch bounds the sizes of its block, and an opt-in before it may be built from those.
        if let Some(block_bounds) = self.host.bounds_for_second_run() {
            self.facts.retain(|fact| !matches!(fact.event, Event::SharedRequest(request) if request.is_opt_in && fact.place.file as usize == root.file && entry.body.contains(fact.place.span)));
            self.bounds.extend(&block_bounds);
            run(self);
            self.bounds.truncate(0);
        }
    }

    fn frame(&self) -> &Frame {
        &self.frames[self.frames.len() - 1]
    }

    fn frame_mut(&mut self) -> &mut Frame {
        let last = self.frames.len() - 1;
        &mut self.frames[last]
    }

    /// Records what happens at a place that runs. It gets its kernel's summary when that ends.
    fn note(&mut self, place: Place, event: Event) {
        if self.runs {
            self.note_even_if_dead(place, event);
        }
    }

    fn note_even_if_dead(&mut self, place: Place, event: Event) {
        self.kernel.facts.push(Fact { place, event, kernel: Summary::default() });
    }

    fn remember_place(&mut self, place: Place) -> Id {
        self.places.push(place);
        Id::new(self.places.len() - 1)
    }
}
