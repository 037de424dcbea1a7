//! What is gathered over one kernel and all that it calls: how wide it takes a warp to be, and its barriers.

use rocready_syntax::cpp::body::{Place, Site};
use rustc_hash::FxHashSet;

use super::frames::Call;
use super::intrinsics::ShuffleUse;
use super::sums::Sums;
use super::{Flow, MAX_KERNEL_STEPS, STEPS_PER_BYTE, WaveRead};
use crate::cpp::model::facts::{BallotUse, Event, Fact, Sign, Spin, Summary, WaveSource, WaveUse};
use crate::cpp::model::index::EntryId;
use crate::cpp::model::range::Range;
use crate::cpp::model::value::{Divergence, Id, Number, Value};

pub(super) const MAX_BLOCK_THREADS: i64 = 1024;

#[derive(Default)]
pub(super) struct Kernel {
    pub is_on_device: bool,
    /// The sizes along x, y and z, where a launch gives them.
    pub block: Option<[Value; 3]>,
    /// Whether its launch is under a condition that is not decided.
    pub is_conditional: bool,
    /// The index of its first frame.
    pub first_frame: usize,
    pub facts: Vec<Fact>,
    pub summary: Summary,
    pub reads_row: bool,
    pub reads_block_index: bool,
    /// Whether it has a call that spans the whole wave.
    pub spans_wave: bool,
    /// The functions that count in 32s, and each use of the hardware's width with its function.
    pub counting: FxHashSet<Option<EntryId>>,
    pub wave_uses: Vec<(Place, WaveRead, Option<EntryId>)>,
    /// The literal 64s that divide a thread's index.
    pub divisors_of_64: Vec<Place>,
    pub shuffles: Vec<ShuffleUse>,
    pub barriers: usize,
    /// Each write to memory, by object.
    pub stores: Vec<(Number, Place)>,
    pub writes_shared: bool,
    /// Each wait on global memory, with how many stores came before it.
    pub global_waits: Vec<(Place, Number, usize, bool)>,
    pub shared_arrays: FxHashSet<Place>,
    pub shared_bytes: i64,
    /// The storages that a block collective has used since the last barrier.
    pub busy_storages: Vec<Place>,
    pub has_empty_barrier: bool,
    pub takes_lock: bool,
    pub sums: Sums,
    /// Whether its own body is only a slice, and whether something was met that the rest of the body has a say in.
    pub is_sliced: bool,
    pub needs_whole_body: bool,
}

impl Flow<'_> {
    /// Runs code as a kernel of its own, apart from the conditions and loops of the host code around it.
    pub(super) fn in_kernel<T>(&mut self, kernel: Kernel, run: impl FnOnce(&mut Self) -> T) -> T {
        let call_limit = self.call_limit;
        if kernel.is_on_device {
            self.call_limit = call_limit.min(self.steps + MAX_KERNEL_STEPS);
        }
        let outer = std::mem::replace(&mut self.kernel, Kernel { first_frame: self.frames.len(), ..kernel });
        let loops = std::mem::take(&mut self.loops);
        let result = run(self);
        self.conclude();
        (self.kernel, self.loops, self.call_limit) = (outer, loops, call_limit);
        result
    }

    /// Follows a kernel or any other function from its start. Where its slice does not settle the matter, it is followed again.
    pub(super) fn enter_from_start(&mut self, id: EntryId, call: &Call) {
        let (reads, limit) = (self.wave_reads.len(), self.call_limit);
        let room = STEPS_PER_BYTE * self.reader.program.index.entry(id).body.range().len();
        self.call_limit = self.file_limit.min(limit + room);
        let mut result = self.enter(id, call.clone());
        let is_narrowed = |fact: &Fact| !matches!(fact.event, Event::Ballot(call, how) if !call.has_warps_of_32 && how < BallotUse::Converted);
        let kernel = &mut self.kernel;
        if kernel.is_sliced
            && (kernel.needs_whole_body || self.wave_reads.len() > reads || !kernel.facts.iter().all(is_narrowed))
        {
            // A class is followed only once, so what was noted in one stays.
            let mut facts = std::mem::take(&mut kernel.facts);
            facts.retain(|fact| matches!(fact.event, Event::BlockCollective { .. } | Event::WarpCollective(_)));
            let Kernel { is_on_device, is_conditional, first_frame, .. } = *kernel;
            let block = kernel.block.take();
            *kernel = Kernel {
                is_on_device,
                block,
                is_conditional,
                first_frame,
                facts,
                needs_whole_body: true,
                ..Kernel::default()
            };
            self.call_limit = self.file_limit.min(self.steps + MAX_KERNEL_STEPS + room);
            result = self.enter(id, call.clone());
        }
        self.let_out(&result);
    }

    /// Notes what only the whole kernel shows, and gives each fact the summary.
    fn conclude(&mut self) {
        self.conclude_shuffles();
        for (place, object, earlier, has_ticket) in std::mem::take(&mut self.kernel.global_waits) {
            let is_set_later = self.kernel.stores[earlier..].iter().any(|store| store.0 == object);
            // With several blocks, such a flag is usually another block's to set.
            if is_set_later && (has_ticket || !self.kernel.reads_block_index) {
                self.note(place, Event::Spin(Spin::GlobalFlag));
                self.kernel.summary.needs_independent_warps = true;
            }
        }
        if self.kernel.spans_wave {
            std::mem::take(&mut self.kernel.divisors_of_64)
                .into_iter()
                .for_each(|place| self.note(place, Event::LanesFixedAt64));
        }
        for (place, WaveRead { site, source }, function) in std::mem::take(&mut self.kernel.wave_uses) {
            let is_beside_32 = self.kernel.counting.contains(&function);
            let is_in_callee = place != site.used;
            self.note(place, Event::UsesWaveSize(WaveUse { source, origin: site.written, is_in_callee, is_beside_32 }));
        }
        let summary = self.kernel.summary;
        let matters = |fact: &Fact| !matches!(fact.event, Event::CountsIn32(_)) || summary.wave_size.is_some();
        self.facts.extend(self.kernel.facts.drain(..).filter(matters).map(|fact| Fact { kernel: summary, ..fact }));
    }

    pub(super) fn wave_size(&mut self, site: Site, source: WaveSource) -> Value {
        self.wave_reads.push(WaveRead { site, source });
        let mut value = Value::int(self.wave);
        value.taint.wave_size = Some(Id::new(self.wave_reads.len() - 1));
        value
    }

    /// The place itself if it is in the kernel's file, or else the call in that file that leads to it.
    pub(super) fn in_kernel_file(&self, place: Place) -> Place {
        let frames = &self.frames[self.kernel.first_frame.min(self.frames.len())..];
        let Some(own) = frames.first() else { return place };
        let calls = frames[1..].iter().rev().map(|frame| frame.call);
        std::iter::once(place).chain(calls).find(|place| place.file as usize == own.file).unwrap_or(place)
    }

    /// Notes that lanes, indices or sizes are calculated from a value, in case it comes from the hardware's width.
    pub(super) fn calculate_with(&mut self, value: &Value) {
        let Some(index) = value.taint.wave_size.filter(|_| self.runs && self.kernel.is_on_device) else { return };
        let read = self.wave_reads[index.index()];
        self.kernel.summary.wave_size = self.kernel.summary.wave_size.max(Some(read.source));
        let is_noted = self.kernel.wave_uses.iter().rev().take(8).any(|earlier| earlier.1.site == read.site);
        if is_noted {
            return;
        }
        let frames = &self.frames[self.kernel.first_frame.min(self.frames.len())..];
        let function = frames.last().and_then(|frame| frame.entry);
        self.kernel.wave_uses.push((read.site.used, read, function));
        // The files further out learn of it at their calls.
        let calls = frames.windows(2).filter(|pair| pair[0].file != pair[1].file);
        self.kernel.wave_uses.extend(calls.map(|pair| (pair[1].call, read, pair[0].entry)));
    }

    /// Notes that the code here counts lanes in 32s. Without a `sign` it is not itself at fault.
    pub(super) fn count_in_32(&mut self, place: Place, sign: Option<Sign>) {
        // Code that was written for this width, or for AMD alone, splits a wave on purpose.
        if !self.runs || self.is_chosen_for_wave() || self.reader.is_for_amd_alone(place) {
            return;
        }
        self.kernel.summary.counts_in_32 = true;
        let frames = &self.frames[self.kernel.first_frame.min(self.frames.len() - 1)..];
        self.kernel.counting.extend(frames.iter().map(|frame| frame.entry));
        let own = self.in_kernel_file(place);
        if let Some(sign) = sign.or((own != place).then_some(Sign::Collective)) {
            self.note(own, Event::CountsIn32(sign));
        }
    }

    pub(super) fn barrier(&mut self) {
        if !self.runs {
            return;
        }
        self.kernel.barriers += 1;
        self.kernel.busy_storages.clear();
        let first = self.kernel.first_frame.min(self.frames.len() - 1);
        let exits: Vec<_> = self.frames[first..].iter_mut().flat_map(|frame| frame.exits.drain(..)).collect();
        for exit in exits {
            // Whole waves may leave. They would become halves of one if `warpSize` were made 32.
            self.kernel.summary.needs_independent_warps = true;
            if exit.divergence == Divergence::PerWarp {
                self.note(exit.head, Event::EarlyExit);
            }
        }
    }

    /// The block's size along an axis.
    pub(super) fn block_size(&self, axis: usize) -> Range {
        let given = self.kernel.block.as_ref().map_or(Range::ANY, |block| block[axis].range);
        given.meet(Range::within(1, MAX_BLOCK_THREADS))
    }
}
