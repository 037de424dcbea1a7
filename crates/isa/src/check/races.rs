//! Data races between waves, in shared and in global memory.
//!
//! As in ThreadSanitizer (Serebryany and Iskhodzhanov, 2009), each dword remembers a few accesses: here its last write, and
//! two reads by different waves. A new access races with one of them if they touch the same byte, their intents conflict,
//! and [`order`](super::order) does not put the old one first. A write of the value that is there already races with nothing
//! before it, nor with a later read. Each launch starts afresh, since it comes after all earlier ones.

use std::cell::RefCell;
use std::ops::Range;

use rustc_hash::FxHashMap;

use super::finding::{Finding, Findings, Location, Step, actor};
use super::order::{Clocks, Event, Releases, Search};
use crate::execute::spaces::{Lds, Space};
use crate::execute::{Area, Global, Transfer};
use crate::instruction::Action;
use crate::ops::Purpose;
use crate::simd::mask_where;
use crate::wave::{Wave, lanes};

/// Past this many events in one memory, the older ones are forgotten.
const MOST_EVENTS: u32 = 1 << 26;
const PAGE: u64 = 4096;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Intent {
    Read,
    Write,
    /// An atomic or volatile load, and such a store.
    Poll,
    Signal,
    Atomic(Purpose),
}

impl Intent {
    /// Not all generations mark an atomic store, so a plain write may be what a poll or a lock waits for. And code may
    /// read a value before it tries to swap or to raise it.
    fn conflicts_with(self, other: Self) -> bool {
        let one_way = |pair| {
            use {Intent::*, Purpose::*};
            matches!(pair, (Write, Read | Write | Atomic(Bound | Sum)) | (Read, Atomic(Sum)))
        };
        one_way((self, other)) || one_way((other, self))
    }

    fn label(self) -> &'static str {
        match self {
            Self::Read | Self::Poll => "read",
            Self::Write | Self::Signal => "write",
            Self::Atomic(_) => "atomic",
        }
    }
}

#[derive(Clone, Copy)]
pub struct Access<'a> {
    area: Area,
    transfer: &'a Transfer<'a>,
    pc: u64,
    wave: usize,
    intent: Intent,
    /// The lanes that write what is there already.
    silent: u64,
}

impl<'a> Access<'a> {
    pub fn of(
        area: Area,
        transfer: &'a Transfer,
        wave: &Wave,
        index: usize,
        lds: &mut [u8],
        global: &mut Global,
    ) -> Self {
        let (intent, silent) = match (transfer.action, transfer.is_coherent) {
            (Action::Load { .. }, false) => (Intent::Read, 0),
            (Action::Load { .. }, true) => (Intent::Poll, 0),
            (Action::Store { .. }, true) => (Intent::Signal, 0),
            (Action::Store { high }, _) if area == Area::Lds => {
                (Intent::Write, silent(transfer, high, wave, &mut Lds(lds)))
            }
            (Action::Store { high }, _) => (Intent::Write, silent(transfer, high, wave, global)),
            (Action::Atomic(atomic), _) => (Intent::Atomic(atomic.purpose), 0),
        };
        Self { area, transfer, pc: wave.pc, wave: index, intent, silent }
    }
}

fn silent(transfer: &Transfer, high: bool, wave: &Wave, space: &mut impl Space) -> u64 {
    let (load, mut old) = (Action::Load { signed: false, half: None }, [[0; 64]; 4]);
    if (Transfer { action: load, result: Some(0), ..*transfer }).run(space, &mut old).is_err() {
        return 0;
    }
    let (mut changes, unused) = ([0; 64], 32 - 8 * transfer.size.min(4));
    for (old, new) in old.iter().zip(&wave.vgprs[transfer.data[0]..][..transfer.size.div_ceil(4)]) {
        for lane in 0..64 {
            changes[lane] |= (old[lane] ^ new[lane] >> (16 * u32::from(high))) << unused;
        }
    }
    mask_where(&changes, |change| change == 0) & transfer.active
}

/// An event's number, whether its write changed nothing, and a bit for each byte that it touched.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
struct Record(u32);

impl Record {
    const SILENT: u32 = 1 << 4;

    fn number(self) -> u32 {
        self.0 >> 5
    }

    fn bytes(self) -> u32 {
        self.0 & 15
    }
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
struct Cell {
    write: Record,
    reads: [Record; 2],
}

impl Cell {
    #[inline(always)]
    fn is_same(&self, other: &Self) -> bool {
        (self.write.0 ^ other.write.0) | (self.reads[0].0 ^ other.reads[0].0) | (self.reads[1].0 ^ other.reads[1].0)
            == 0
    }
}

/// The events that records name. Numbers below `first` are of events that came before all that is to come.
#[derive(Default)]
struct Events {
    first: u32,
    list: Vec<Event>,
    /// The last event of each instruction of each wave.
    latest: FxHashMap<(u64, u8), u32>,
}

impl Events {
    fn get(&self, record: Record) -> Option<&Event> {
        self.list.get(record.number().checked_sub(self.first)? as usize).filter(|_| record.bytes() != 0)
    }

    fn retire(&mut self) {
        self.first += self.list.len() as u32;
        self.list.clear();
        self.latest.clear();
    }

    fn is_full(&self) -> bool {
        self.first + self.list.len() as u32 >= MOST_EVENTS
    }

    fn number(&mut self, event: Event) -> u32 {
        let index = self.latest.entry((event.pc, event.wave)).or_insert(u32::MAX);
        let is_same = |old: &Event| (old.block, old.time, old.fenced) == (event.block, event.time, event.fenced);
        if !self.list.get(*index as usize).is_some_and(is_same) {
            *index = self.list.len() as u32;
            self.list.push(event);
        }
        self.first + *index
    }
}

#[derive(Default)]
pub struct BlockHistory {
    number: u32,
    pub clocks: Clocks,
    /// A bit for each wave that has not written global memory since its last full fence.
    pub just_fenced: u32,
    search: Search,
    events: Events,
    cells: Vec<Cell>,
}

impl BlockHistory {
    /// Code from before CUDA had atomics for this sets a flag with a fence and then one thread's plain write.
    fn with_flags_recognised<'a>(&mut self, access: &Access<'a>) -> Access<'a> {
        if access.area != Area::Global || matches!(access.intent, Intent::Read | Intent::Poll) {
            return *access;
        }
        let follows_fence = self.just_fenced >> access.wave & 1 != 0;
        self.just_fenced &= !(1 << access.wave);
        let is_flag = follows_fence && access.intent == Intent::Write && access.transfer.active.is_power_of_two();
        if is_flag { Access { intent: Intent::Signal, silent: 0, ..*access } } else { *access }
    }

    pub fn pass_barrier(&mut self) {
        self.clocks.pass_barrier();
        self.events.retire();
    }
}

#[derive(Default)]
pub struct Races {
    block_ids: Vec<[u32; 3]>,
    releases: Releases,
    events: Events,
    pages: FxHashMap<u64, Box<[Cell]>>,
}

thread_local! {
    /// The pages of earlier launches. Getting memory from the system each time would cost more than the detector does.
    static SPARE_PAGES: RefCell<Vec<Box<[Cell]>>> = RefCell::default();
}

fn new_page() -> Box<[Cell]> {
    let mut page =
        SPARE_PAGES.with_borrow_mut(Vec::pop).unwrap_or_else(|| vec![Cell::default(); PAGE as usize / 4].into());
    page.fill(Cell::default());
    page
}

impl Drop for Races {
    fn drop(&mut self) {
        SPARE_PAGES.with_borrow_mut(|spare| spare.extend(self.pages.drain().map(|(_, page)| page)));
    }
}

/// Judges the dwords of one access.
struct Judge<'a> {
    access: &'a Access<'a>,
    event: Event,
    number: u32,
    events: &'a Events,
    block_ids: &'a [[u32; 3]],
    releases: &'a mut Releases,
    clocks: &'a mut Clocks,
    search: &'a mut Search,
    findings: &'a mut Findings,
    /// Neighbouring dwords mostly have the same past: a cell, the bits of the access, and what became of it.
    last: (Cell, u32, Cell),
}

impl Races {
    pub fn start(&mut self, block: &mut BlockHistory, id: [u32; 3], waves: usize, lds_bytes: usize) {
        (block.number, block.search) = (self.block_ids.len() as u32, Search::default());
        self.block_ids.push(id);
        block.just_fenced = 0;
        block.clocks.start(waves);
        block.events.retire();
        block.cells.resize(lds_bytes.div_ceil(4), Cell::default());
    }

    /// At a barrier of the whole grid.
    pub fn forget_global(&mut self) {
        self.events.retire();
    }

    pub fn observe(&mut self, access: &Access, block: &mut BlockHistory, findings: &mut Findings) {
        let access = &block.with_flags_recognised(access);
        let (is_global, clocks, search) = (access.area == Area::Global, &mut block.clocks, &mut block.search);
        if self.events.is_full() {
            (self.events, self.pages) = Default::default();
        }
        if block.events.is_full() {
            block.events = Events::default();
            block.cells.fill(Cell::default());
        }
        clocks.advance(access.wave, access.intent, is_global);
        let fenced = if is_global && access.intent != Intent::Read { self.releases.snapshot(clocks) } else { 0 };
        let (time, wave) = (clocks.now[access.wave], access.wave as u8);
        let event = Event { pc: access.pc, block: block.number, time, fenced, wave, intent: access.intent };
        let events = if is_global { &mut self.events } else { &mut block.events };
        let (number, block_ids, releases) = (events.number(event), &self.block_ids, &mut self.releases);
        let mut judge = Judge {
            access,
            event,
            number,
            events,
            block_ids,
            releases,
            clocks,
            search,
            findings,
            last: Default::default(),
        };
        let (transfer, silent) = (access.transfer, access.silent);
        for (lane, bytes) in transfer.stretches(silent ^ silent << 1) {
            let (start, silent) = (transfer.address(lane), (silent >> lane & 1) as u32 * Record::SILENT);
            if !is_global {
                let start = start & u64::from(u32::MAX);
                judge.stretch(&mut block.cells, 0, start..start + bytes as u64, silent);
                continue;
            }
            let bytes = start..start.saturating_add(bytes as u64);
            for page in bytes.start / PAGE..bytes.end.div_ceil(PAGE) {
                let cells = self.pages.entry(page).or_insert_with(new_page);
                judge.stretch(cells, page * PAGE / 4, bytes.clone(), silent);
            }
        }
    }
}

impl Judge<'_> {
    /// Judges those of the bytes that lie in `cells`, which start at the dword `first`.
    #[inline(always)]
    fn stretch(&mut self, cells: &mut [Cell], first: u64, bytes: Range<u64>, silent: u32) {
        let dwords = (bytes.start / 4).max(first)..bytes.end.div_ceil(4).min(first + cells.len() as u64);
        let (is_ragged, retired) = (!(bytes.start | bytes.end).is_multiple_of(4), self.events.first << 5);
        let live = |record: Record| if record.0 < retired { Record(0) } else { record };
        let cells = cells.get_mut((dwords.start - first) as usize..(dwords.end - first) as usize).unwrap_or_default();
        // Mostly the whole stretch has one past, which a loop without branches can tell.
        let is_alike =
            !is_ragged && cells.iter().zip(cells.iter().skip(1)).fold(true, |all, (a, b)| all & a.is_same(b));
        if let (true, Some(cell), Intent::Read | Intent::Write) = (is_alike, cells.first(), self.access.intent) {
            let known = Cell { write: live(cell.write), reads: [live(cell.reads[0]), live(cell.reads[1])] };
            if (known, 15 | silent) != (self.last.0, self.last.1) {
                self.judge(known, dwords.start, 15 | silent);
            }
            return cells.fill(self.last.2);
        }
        for (dword, cell) in (dwords.start..).zip(cells) {
            let mut bits = 15 | silent;
            if is_ragged {
                let [before, after] = [bytes.start.saturating_sub(4 * dword), 4 - (bytes.end - 4 * dword).min(4)];
                bits = 15 << before & 15 >> after | silent;
            }
            let known = Cell { write: live(cell.write), reads: [live(cell.reads[0]), live(cell.reads[1])] };
            if (known, bits) != (self.last.0, self.last.1) {
                self.judge(known, dword, bits);
            }
            *cell = self.last.2;
        }
    }

    #[inline(never)]
    fn judge(&mut self, before: Cell, dword: u64, bits: u32) {
        let (mut cell, mine, intent) = (before, Record(self.number << 5 | bits), self.access.intent);
        let reads_flag =
            intent == Intent::Read && self.events.get(cell.write).is_some_and(|old| old.intent == Intent::Signal);
        if reads_flag || matches!(intent, Intent::Poll | Intent::Atomic(_)) {
            self.synchronize(cell.write, 4 * dword);
        }
        let is_silent = bits & Record::SILENT != 0;
        if !(is_silent || intent == Intent::Read && cell.write.0 & Record::SILENT != 0) {
            self.check(cell.write, mine, dword);
        }
        if !is_silent && intent != Intent::Read {
            cell.reads.into_iter().for_each(|read| self.check(read, mine, dword));
        }
        let merged = |old: Record| if old.0 >> 4 == mine.0 >> 4 { Record(old.0 | bits) } else { mine };
        match intent {
            Intent::Poll => {}
            Intent::Read => {
                // The second slot keeps a read that this one does not follow, and if possible one of another block.
                let concurrent = |read| self.events.get(read).filter(|it| !self.is_before_in_block(it));
                let (newer, older) = (concurrent(cell.reads[0]), concurrent(cell.reads[1]));
                let is_foreign = |event: Option<&Event>| event.is_some_and(|event| event.block != self.event.block);
                let second = usize::from(newer.is_none() || is_foreign(older) && !is_foreign(newer));
                cell.reads = [merged(cell.reads[0]), cell.reads[second]];
            }
            _ if is_silent && self.events.get(cell.write).is_some_and(|old| self.is_before_in_block(old)) => {}
            _ => {
                // The other waves' updates must come after the write that set the start value, too.
                let is_start = self.events.get(cell.write).is_some_and(|old| old.intent == Intent::Write);
                if is_start && intent != Intent::Write && intent.conflicts_with(Intent::Write) {
                    cell.reads[1] = cell.write;
                }
                cell.write = merged(cell.write);
            }
        }
        // Each address has a sequence of its own, so what synchronizes is judged every time.
        self.last = (before, if matches!(intent, Intent::Poll | Intent::Atomic(_)) { 0 } else { bits }, cell);
    }

    fn is_before_in_block(&self, event: &Event) -> bool {
        event.block == self.event.block && self.clocks.is_before(event, self.access.wave)
    }

    fn synchronize(&mut self, last_write: Record, address: u64) {
        let is_update = matches!(self.access.intent, Intent::Atomic(_));
        let (transfer, is_global) = (self.access.transfer, self.access.area == Area::Global);
        if let Some(write) = self.events.get(last_write).filter(|_| transfer.result.is_some() || !is_update) {
            if write.block == self.event.block && write.wave != self.event.wave {
                self.clocks.acquire(self.access.wave, write);
            }
            if is_global {
                self.releases.acquire(self.event.block, address, write);
            }
        }
        // Many lanes with no fence before them are adding up data, and not signalling.
        let may_signal = self.clocks.has_fenced() || transfer.active.is_power_of_two();
        if is_global && is_update && may_signal {
            self.releases.extend_sequence(address, &self.event);
        }
    }

    #[inline(always)]
    fn check(&mut self, old: Record, mine: Record, dword: u64) {
        let common = old.bytes() & mine.bytes();
        let Some(old) = self.events.get(old).filter(|old| common != 0 && old.intent.conflicts_with(self.event.intent))
        else {
            return;
        };
        if !self.is_before_in_block(old) {
            self.report_unless_ordered(old, common, dword);
        }
    }

    #[inline(never)]
    fn report_unless_ordered(&mut self, old: &Event, common: u32, dword: u64) {
        let (is_own, key) = (old.block == self.event.block, [old.pc.min(self.event.pc), old.pc.max(self.event.pc)]);
        if self.findings.has(key) || !is_own && self.releases.is_before(old, self.event.block, self.search) {
            return;
        }
        let (address, transfer) = (4 * dword + u64::from(common.trailing_zeros()), self.access.transfer);
        let memory = Location::of(self.access.area, address);
        let lane = lanes(transfer.active)
            .find(|&lane| (address.wrapping_sub(transfer.address(lane)) as u32) < transfer.size as u32);
        let (between, missing) = if is_own { ("waves of a block", "barrier") } else { ("blocks", "fence and atomic") };
        self.findings.add(key, lane, || Finding {
            headline: format!("race in {}, between two {between}, with no {missing} to order them", memory.name()),
            memory: Some(memory),
            steps: vec![
                Step {
                    label: old.intent.label(),
                    pc: old.pc,
                    actor: actor(self.block_ids[old.block as usize], old.wave.into()),
                },
                Step { label: self.event.intent.label(), pc: self.event.pc, actor: String::new() },
            ],
            identifying_steps: 2,
        });
    }
}
