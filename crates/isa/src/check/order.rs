//! Whether one access happened before another.
//!
//! A wave is one thread with a logical clock, as in Lamport's "Time, Clocks, and the Ordering of Events". Within a block
//! the waves keep vector clocks, which barriers and atomics join. Between blocks there would be too many entries, so a
//! block only notes which releases it has read from. That graph is searched when two accesses conflict, which is rare.
//!
//! Machine code does not show all that the source meant, and each doubt is settled in favour of an order: an atomic read
//! acquires without a fence and for its whole block, and only writes need a fence to be released.

use std::collections::VecDeque;
use std::ops::Range;

use rustc_hash::FxHashMap;

use super::races::Intent;

/// What one instruction of one wave did, between two ticks of its clock.
#[derive(Clone, Copy)]
pub struct Event {
    pub pc: u64,
    /// Blocks are numbered as they start.
    pub block: u32,
    pub time: u32,
    /// Where the block's [`Clocks::fenced`] of that moment starts in [`Releases::snapshots`].
    pub fenced: u32,
    pub wave: u8,
    pub intent: Intent,
}

/// A block's clocks, each with an entry for each wave.
#[derive(Default)]
pub struct Clocks {
    pub now: Vec<u32>,
    at_barrier: Vec<u32>,
    /// What each wave has acquired from each other one, row by row.
    acquired: Vec<u32>,
    /// The writes up to these times are visible to other blocks.
    fenced: Vec<u32>,
    snapshot: Option<u32>,
    /// A bit for each wave whose clock must tick before its next plain write.
    due: u32,
    has_written: bool,
}

impl Clocks {
    pub fn start(&mut self, waves: usize) {
        for (clock, length, time) in [
            (&mut self.now, waves, 1),
            (&mut self.at_barrier, waves, 0),
            (&mut self.acquired, waves * waves, 0),
            (&mut self.fenced, waves, 0),
        ] {
            clock.clear();
            clock.resize(length, time);
        }
        (self.snapshot, self.due, self.has_written) = (Some(0), 0, false);
    }

    pub fn pass_barrier(&mut self) {
        self.at_barrier.copy_from_slice(&self.now);
        self.now.iter_mut().for_each(|time| *time += 1);
        self.due = 0;
    }

    /// A fence also releases what other waves wrote before the last barrier.
    pub fn release(&mut self, wave: usize) {
        if self.has_written {
            self.fenced.iter_mut().zip(&self.at_barrier).for_each(|(fenced, &time)| *fenced = time.max(*fenced));
            self.fenced[wave] = self.now[wave];
            (self.snapshot, self.due) = (None, self.due | 1 << wave);
        }
    }

    /// Ticks only where a release must be told from a later write, so that loops make few events.
    pub fn advance(&mut self, wave: usize, intent: Intent, is_global: bool) {
        match intent {
            Intent::Read | Intent::Poll => {}
            Intent::Write => {
                self.now[wave] += self.due >> wave & 1;
                self.due &= !(1 << wave);
            }
            _ => self.due |= 1 << wave,
        }
        self.has_written |= is_global && !matches!(intent, Intent::Read | Intent::Poll);
    }

    pub fn has_fenced(&self) -> bool {
        self.snapshot != Some(0)
    }

    pub fn acquire(&mut self, wave: usize, from: &Event) {
        let (waves, other) = (self.now.len(), usize::from(from.wave));
        for third in 0..waves {
            let time = if third == other { from.time } else { self.acquired[other * waves + third] };
            self.acquired[wave * waves + third] = self.acquired[wave * waves + third].max(time);
        }
    }

    /// For an event of this block.
    pub fn is_before(&self, event: &Event, wave: usize) -> bool {
        let other = usize::from(event.wave);
        other == wave || event.time <= self.at_barrier[other].max(self.acquired[wave * self.now.len() + other])
    }
}

/// What a block has read from.
#[derive(Clone)]
enum Link {
    Release(Event),
    /// Some of the atomic updates of an address.
    Sequence(u64, Range<usize>),
}

/// How the blocks of a dispatch have synchronized.
pub struct Releases {
    /// It starts with one of zeros, for blocks that have not fenced.
    snapshots: Vec<u32>,
    /// Whoever reads an atomic update reads from all earlier ones too.
    sequences: FxHashMap<u64, Vec<Event>>,
    links: FxHashMap<u32, Vec<Link>>,
}

/// How far one block's search of the graph has come.
#[derive(Default)]
pub struct Search {
    /// By block: its releases that were reached, and how many of its links were followed.
    reached: FxHashMap<u32, (Vec<Event>, usize)>,
    pending: VecDeque<Link>,
    /// How much of each sequence is reached or pending.
    taken: FxHashMap<u64, usize>,
}

impl Default for Releases {
    fn default() -> Self {
        Self { snapshots: vec![0; 32], sequences: FxHashMap::default(), links: FxHashMap::default() }
    }
}

impl Event {
    fn is_same(&self, other: &Self) -> bool {
        (self.block, self.wave, self.time, self.fenced) == (other.block, other.wave, other.time, other.fenced)
    }
}

impl Releases {
    pub fn snapshot(&mut self, clocks: &mut Clocks) -> u32 {
        *clocks.snapshot.get_or_insert_with(|| {
            self.snapshots.extend(&clocks.fenced);
            (self.snapshots.len() - clocks.fenced.len()) as u32
        })
    }

    pub fn extend_sequence(&mut self, address: u64, update: &Event) {
        let sequence = self.sequences.entry(address).or_default();
        if !sequence.last().is_some_and(|last| last.is_same(update)) {
            sequence.push(*update);
        }
    }

    pub fn acquire(&mut self, block: u32, address: u64, last_write: &Event) {
        let links = self.links.entry(block).or_default();
        let length = self.sequences.get(&address).map(Vec::len);
        let recent = || links.iter().rev().take(8);
        let is_new = !recent().any(|link| matches!(link, Link::Release(known) if known.is_same(last_write)));
        let length = length.filter(|&length| {
            !recent().any(|link| matches!(link, Link::Sequence(at, known) if (*at, known.end) == (address, length)))
        });
        links.extend((is_new && last_write.block != block).then_some(Link::Release(*last_write)));
        links.extend(length.map(|length| Link::Sequence(address, 0..length)));
    }

    /// For an event of another block. The search is breadth first, and goes on where the last one stopped.
    pub fn is_before(&self, event: &Event, block: u32, search: &mut Search) -> bool {
        let covers = |release: &Event| match event.intent {
            _ if release.block != event.block => false,
            Intent::Read => release.wave != event.wave || event.time <= release.time,
            // An atomic needs no fence before a later one of its wave.
            intent if intent != Intent::Write && release.wave == event.wave && event.time <= release.time => true,
            _ => event.time <= self.snapshots[release.fenced as usize + usize::from(event.wave)],
        };
        if search.reached.get(&event.block).is_some_and(|(releases, _)| releases.iter().rev().any(covers)) {
            return true;
        }
        self.follow(block, search);
        while let Some(link) = search.pending.pop_front() {
            let release = match link {
                Link::Release(release) => release,
                Link::Sequence(address, mut range) => {
                    let Some(newest) = range.next_back() else { continue };
                    search.pending.push_back(Link::Sequence(address, range));
                    self.sequences[&address][newest]
                }
            };
            search.reached.entry(release.block).or_default().0.push(release);
            self.follow(release.block, search);
            if covers(&release) {
                return true;
            }
        }
        false
    }

    fn follow(&self, block: u32, search: &mut Search) {
        let Some(links) = self.links.get(&block) else { return };
        let followed = std::mem::replace(&mut search.reached.entry(block).or_default().1, links.len());
        for link in links[followed..].iter().rev() {
            search.pending.push_back(match link {
                Link::Release(_) => link.clone(),
                Link::Sequence(address, range) => {
                    let taken = search.taken.entry(*address).or_default();
                    Link::Sequence(*address, std::mem::replace(taken, range.end.max(*taken))..range.end)
                }
            });
        }
    }
}
