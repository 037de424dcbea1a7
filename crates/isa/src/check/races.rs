//! Data races between waves, in shared and in global memory.
//!
//! As in ThreadSanitizer (Serebryany and Iskhodzhanov, 2009), each dword remembers a few accesses: here its last write, and
//! two reads by different waves. A new access races with one of them if they touch the same byte, their intents conflict,
//! and [`order`](super::order) does not put the old one first. A write of the value that is there already races with nothing
//! before it, nor with a later read. Each launch starts afresh, since it comes after all earlier ones.

use rustc_hash::FxHashMap;

use super::finding::{Finding, Findings, Location, Step, actor};
use super::order::{Clocks, Event, Releases, Search};
use crate::execute::spaces::{Lds, Space};
use crate::execute::{Area, Global, Transfer};
use crate::instruction::Action;
use crate::ops::Purpose;
use crate::wave::{Wave, lanes, mask_of};

/// Past this many events in one memory, the older ones are forgotten.
const MOST_EVENTS: u32 = 1 << 26;
const PAGE_DWORDS: usize = 1024;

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
    let (registers, size) = (&wave.vgprs[transfer.data[0]..][..transfer.size.div_ceil(4)], transfer.size.min(4));
    mask_of(transfer.active, |lane| {
        (0..).step_by(4).zip(registers).all(|(offset, register)| {
            let address = transfer.address(lane).wrapping_add(offset);
            let old = if size == 4 { space.read(lane, address, 4) } else { space.read(lane, address, size) };
            old.is_some_and(|old| (old as u32 ^ register[lane] >> (16 * u32::from(high))) << (32 - 8 * size) == 0)
        })
    })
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
    search: Search,
    events: Events,
    cells: Vec<Cell>,
}

impl BlockHistory {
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
    last: Option<(Cell, u32, Cell)>,
}

impl Races {
    pub fn start(&mut self, block: &mut BlockHistory, id: [u32; 3], waves: usize, lds_bytes: usize) {
        (block.number, block.search) = (self.block_ids.len() as u32, Search::default());
        self.block_ids.push(id);
        block.clocks.start(waves);
        block.events.retire();
        block.cells.resize(lds_bytes.div_ceil(4), Cell::default());
    }

    /// At a barrier of the whole grid.
    pub fn forget_global(&mut self) {
        self.events.retire();
    }

    pub fn observe(&mut self, access: &Access, block: &mut BlockHistory, findings: &mut Findings) {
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
        let mut judge =
            Judge { access, event, number, events, block_ids, releases, clocks, search, findings, last: None };
        if !is_global {
            let cells = &mut block.cells[..];
            return judge.each_dword(u32::MAX.into(), |judge, lane, dword, bits| {
                cells.get_mut(dword as usize).into_iter().for_each(|cell| judge.update(cell, lane, dword, bits));
            });
        }
        // A page is taken out of the map while it is in use, so that neighbouring lanes need no search.
        let (pages, mut held): (_, Option<(u64, Box<[Cell]>)>) = (&mut self.pages, None);
        judge.each_dword(u64::MAX, |judge, lane, dword, bits| {
            let number = dword / PAGE_DWORDS as u64;
            if held.as_ref().is_none_or(|(held, _)| *held != number) {
                let page = pages.remove(&number).unwrap_or_else(|| vec![Cell::default(); PAGE_DWORDS].into());
                pages.extend(held.replace((number, page)));
            }
            held.iter_mut()
                .for_each(|(_, page)| judge.update(&mut page[dword as usize % PAGE_DWORDS], lane, dword, bits));
        });
        pages.extend(held);
    }
}

impl Judge<'_> {
    /// Visits each dword of each lane, with the bits of its record. `significant` are the bits of an address that count.
    #[inline(always)]
    fn each_dword(&mut self, significant: u64, mut visit: impl FnMut(&mut Self, usize, u64, u32)) {
        let Access { transfer, silent, .. } = *self.access;
        for lane in lanes(transfer.active) {
            let (address, silent) =
                (transfer.address(lane) & significant, (silent >> lane & 1) as u32 * Record::SILENT);
            let (mut dword, mut skipped, mut left) = (address / 4, address as usize % 4, transfer.size);
            while left > 0 {
                let bytes = left.min(4 - skipped);
                visit(self, lane, dword, ((1 << bytes) - 1) << skipped | silent);
                (dword, skipped, left) = (dword + 1, 0, left - bytes);
            }
        }
    }

    #[inline(always)]
    fn update(&mut self, cell: &mut Cell, lane: usize, dword: u64, bits: u32) {
        match self.last {
            Some((before, same, after)) if (before, same) == (*cell, bits) => *cell = after,
            _ => self.judge(cell, lane, dword, bits),
        }
    }

    #[inline(never)]
    fn judge(&mut self, cell: &mut Cell, lane: usize, dword: u64, bits: u32) {
        let (before, mine, intent) = (*cell, Record(self.number << 5 | bits), self.access.intent);
        if matches!(intent, Intent::Poll | Intent::Atomic(_)) {
            self.synchronize(cell.write, 4 * dword);
        }
        let is_silent = bits & Record::SILENT != 0;
        if !is_silent && !(intent == Intent::Read && cell.write.0 & Record::SILENT != 0) {
            self.check(cell.write, mine, lane, dword);
        }
        if !is_silent && intent != Intent::Read {
            cell.reads.into_iter().for_each(|read| self.check(read, mine, lane, dword));
        }
        let merged = |old: Record| if old.0 >> 4 == mine.0 >> 4 { Record(old.0 | bits) } else { mine };
        match intent {
            Intent::Poll => {}
            Intent::Read => {
                // The second slot keeps a read that this one does not follow, and if possible one of another block.
                let [newer, older] =
                    cell.reads.map(|read| self.events.get(read).filter(|it| !self.is_before_in_block(it)));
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
        // Each address has a sequence of its own.
        self.last = (!matches!(intent, Intent::Poll | Intent::Atomic(_))).then_some((before, bits, *cell));
    }

    fn is_before_in_block(&self, event: &Event) -> bool {
        event.block == self.event.block && self.clocks.is_before(event, self.access.wave)
    }

    fn synchronize(&mut self, last_write: Record, address: u64) {
        let (transfer, is_global) = (self.access.transfer, self.access.area == Area::Global);
        if let Some(write) =
            self.events.get(last_write).filter(|_| transfer.result.is_some() || self.access.intent == Intent::Poll)
        {
            if write.block == self.event.block && write.wave != self.event.wave {
                self.clocks.acquire(self.access.wave, write);
            }
            if is_global {
                self.releases.acquire(self.event.block, address, write);
            }
        }
        // Many lanes with no fence before them are adding up data, and not signalling.
        let may_signal = self.clocks.has_fenced() || transfer.active.is_power_of_two();
        if is_global && self.access.intent != Intent::Poll && may_signal {
            self.releases.extend_sequence(address, &self.event);
        }
    }

    fn check(&mut self, old: Record, mine: Record, lane: usize, dword: u64) {
        let common = old.bytes() & mine.bytes();
        let Some(old) = self.events.get(old).filter(|old| common != 0 && old.intent.conflicts_with(self.event.intent))
        else {
            return;
        };
        let (is_own, key) = (old.block == self.event.block, [old.pc.min(self.event.pc), old.pc.max(self.event.pc)]);
        if self.is_before_in_block(old)
            || self.findings.has(key)
            || !is_own && self.releases.is_before(old, self.event.block, self.search)
        {
            return;
        }
        let memory = Location::of(self.access.area, 4 * dword + u64::from(common.trailing_zeros()));
        let (between, missing) = if is_own { ("waves of a block", "barrier") } else { ("blocks", "fence and atomic") };
        self.findings.add(key, Some(lane), || Finding {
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
