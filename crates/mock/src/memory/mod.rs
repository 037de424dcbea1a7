//! Every piece of memory that a GPU may touch, and those that it once could.

mod block;
mod managed;
mod mapped;
mod poison;

use std::collections::{BTreeMap, VecDeque};
use std::sync::Mutex;
use std::sync::atomic::Ordering::Relaxed;

pub use block::{Block, Origin, PINNED};
pub use managed::Advice;
pub use mapped::VirtualMemory;

use rocready_isa::Region;

use crate::agent::{Agent, Pool};
use crate::boundary::{Pages, Span};
use crate::call_site::CallSite;
use crate::lock;
use crate::status::{Result, Status};

/// Far from where Linux and the sanitizers put anything, so that addresses are the same in every run.
const FIRST_ADDRESS: u64 = 0x2000_0000_0000;
/// The least distance between allocations, so that an overrun does not land in the next one. It is their alignment
/// too, which `malloc` in kernels counts on.
const GAP: u64 = 2 << 20;
/// How many freed allocations can still be named in a report.
const FREED_REMEMBERED: usize = 16_384;

/// The block that a bad address was most likely meant for.
pub struct Neighbour {
    pub block: Block,
    /// `None` for a block that is still there.
    pub freed_at: Option<CallSite>,
}

pub struct Memory(Mutex<Map>);

struct Map {
    next_address: u64,
    allocations: u64,
    live: BTreeMap<u64, Block>,
    /// Pinned and managed ranges of the host. These may overlap and repeat.
    locked: Vec<Block>,
    freed: VecDeque<(Block, CallSite)>,
    /// Bytes allocated, by node.
    used: BTreeMap<u32, u64>,
    pattern: poison::Pattern,
    /// Whether GPU memory has a record of which bytes were written.
    is_tracked: bool,
}

impl Memory {
    pub fn new(is_tracked: bool) -> Self {
        Self(Mutex::new(Map {
            next_address: FIRST_ADDRESS,
            allocations: 0,
            live: BTreeMap::new(),
            locked: Vec::new(),
            freed: VecDeque::new(),
            used: BTreeMap::new(),
            pattern: poison::Pattern::default(),
            is_tracked,
        }))
    }

    /// `capacity` is how much the pool's owner has in all.
    pub fn allocate(&self, pool: Pool, size: u64, capacity: u64) -> Result<Span> {
        let site = CallSite::here();
        let mut map = lock(&self.0);
        map.charge(pool.owner(), size, capacity)?;
        let number = map.allocations + 1;
        let span =
            map.add(Origin::Allocated { pool, number, site }, size).inspect_err(|_| map.refund(pool.owner(), size))?;
        map.allocations = number;
        Ok(span)
    }

    pub fn allocate_for_code(&self, gpu: Agent, size: u64) -> Result<Span> {
        lock(&self.0).add(Origin::Code(gpu), size)
    }

    pub fn allocate_for_runtime(&self, purpose: &'static str, size: u64) -> Result<Span> {
        lock(&self.0).add(Origin::Runtime(purpose), size)
    }

    /// Frees what a client allocated.
    pub fn free(&self, address: u64) -> Result {
        let is_allocation = lock(&self.0).live.get(&address).is_some_and(|block| block.pool().is_some());
        Status::INVALID_ALLOCATION.unless(is_allocation)?;
        self.release(address);
        Ok(())
    }

    /// Frees a block of any origin.
    pub fn release(&self, address: u64) {
        let site = CallSite::here();
        let mut map = lock(&self.0);
        let Some(block) = map.live.remove(&address) else { return };
        if let Some(pool) = block.pool() {
            map.refund(pool.owner(), block.span.size());
        }
        block.pages.into_iter().chain(block.written).for_each(Pages::discard);
        map.remember(block, site);
    }

    /// Returns the address at which GPUs find it.
    pub fn pin(&self, span: Span) -> u64 {
        let is_own = self.is_own(span.start());
        // HIP takes a pointer that it has freed for the program's own memory. Pinning must not revive it.
        let span = span.part(0, 0).filter(|_| is_own).unwrap_or(span);
        lock(&self.0).locked.push(Block::new(span, Origin::Locked));
        span.start() | if is_own { 0 } else { PINNED }
    }

    /// Whether the address is among those that the mock has handed out, or has left between them.
    pub fn is_own(&self, address: u64) -> bool {
        (FIRST_ADDRESS..lock(&self.0).next_address).contains(&address)
    }

    pub fn unpin(&self, address: u64) -> Result {
        let mut map = lock(&self.0);
        let index = map
            .locked
            .iter()
            .rposition(|block| block.is_pinned() && block.span.start() == address)
            .ok_or(Status::ERROR)?;
        map.locked.remove(index);
        Ok(())
    }

    /// Replaces the GPUs that may touch a block beside its owner.
    pub fn share(&self, address: u64, peers: Vec<Agent>) -> Result {
        lock(&self.0).holding(address).map(|block| block.peers = peers).ok_or(Status::ERROR)
    }

    pub fn set_user_data(&self, address: u64, data: u64) -> Result {
        lock(&self.0).holding(address).map(|block| block.user_data = data).ok_or(Status::INVALID_ARGUMENT)
    }

    pub fn holding(&self, address: u64) -> Option<Block> {
        lock(&self.0).holding(address).cloned()
    }

    /// The block around `address`, if kernels on `gpu` may touch it there.
    pub fn reachable(&self, address: u64, gpu: Agent) -> Option<Region<'static>> {
        let mut map = lock(&self.0);
        let is_pinned = address & PINNED != 0;
        let block = map.find(address & !PINNED, |block| block.is_pinned() == is_pinned);
        block.filter(|block| block.admits(gpu)).map(|block| block.region())
    }

    /// What comes from the host counts as written, even where it happens to look like the poison.
    pub fn note_copy(&self, span: Span, from: Span) {
        let mut map = lock(&self.0);
        if !map.is_tracked || map.holding(from.start()).is_some_and(|block| block.written.is_some()) {
            return;
        }
        let Some(region) = map.holding(span.start()).map(|block| block.region()) else { return };
        let [start, end] = [span.start(), span.end()].map(|address| address.wrapping_sub(region.start) as usize);
        let whole = region.written.get(start.div_ceil(8)..end / 8).unwrap_or_default();
        whole.iter().for_each(|flags| flags.store(u8::MAX, Relaxed));
    }

    /// The first byte of `span` that lies in no block.
    pub fn first_gap(&self, span: Span) -> Option<u64> {
        let mut map = lock(&self.0);
        let mut address = span.start();
        while address < span.end() {
            let Some(block) = map.holding(address) else { return Some(address) };
            address = block.span.end();
        }
        None
    }

    pub fn nearest(&self, address: u64) -> Option<Neighbour> {
        let address = address & !PINNED;
        let map = lock(&self.0);
        let live =
            map.live.values().chain(&map.locked).filter(|block| block.span.size() > 0).map(|block| (block, None));
        let blocks = live.chain(map.freed.iter().map(|(block, site)| (block, Some(site))));
        let (block, freed_at) = blocks.min_by_key(|(block, _)| block.distance(address))?;
        (block.distance(address) <= GAP).then(|| Neighbour { block: block.clone(), freed_at: freed_at.cloned() })
    }

    pub fn used(&self, owner: Agent) -> u64 {
        lock(&self.0).used.get(&owner.node()).copied().unwrap_or(0)
    }

    /// What the client has allocated or pinned.
    pub fn held_by_client(&self) -> Vec<Block> {
        let map = lock(&self.0);
        map.live
            .values()
            .chain(&map.locked)
            .filter(|block| block.pool().is_some() || block.is_pinned())
            .cloned()
            .collect()
    }
}

impl Map {
    fn add(&mut self, origin: Origin, size: u64) -> Result<Span> {
        let (pages, span) = self.map_pages(size, GAP).ok_or(Status::OUT_OF_RESOURCES)?;
        let mut block = Block { pages: Some(pages), ..Block::new(span, origin) };
        if block.pool().is_some_and(|pool| pool.owner() != Agent::HOST) {
            self.pattern.fill(pages, span, self.used.values().sum()).ok_or(Status::OUT_OF_RESOURCES)?;
            let written = self.is_tracked.then(|| Pages::map(0, size.div_ceil(8)).ok_or(Status::OUT_OF_RESOURCES));
            block.written = written.transpose()?;
        }
        self.live.insert(span.start(), block);
        Ok(span)
    }

    /// New pages, and `size` aligned bytes of them that a gap follows.
    fn map_pages(&mut self, size: u64, alignment: u64) -> Option<(Pages, Span)> {
        let alignment = alignment.max(GAP);
        let pages = Pages::map(self.next_address, size.checked_next_multiple_of(GAP)?.checked_add(alignment)?)?;
        let all = pages.span();
        self.next_address += all.size();
        Some((pages, all.part(all.start().next_multiple_of(alignment) - all.start(), size)?))
    }

    fn charge(&mut self, owner: Agent, size: u64, capacity: u64) -> Result {
        let used = self.used.entry(owner.node()).or_default();
        *used = used.checked_add(size).filter(|&total| total <= capacity).ok_or(Status::OUT_OF_RESOURCES)?;
        Ok(())
    }

    fn refund(&mut self, owner: Agent, size: u64) {
        self.used.entry(owner.node()).and_modify(|used| *used -= size);
    }

    fn remember(&mut self, freed: Block, site: CallSite) {
        if self.freed.len() == FREED_REMEMBERED {
            self.freed.pop_back();
        }
        self.freed.push_front((freed, site));
    }

    /// Either address of pinned memory will do.
    fn holding(&mut self, address: u64) -> Option<&mut Block> {
        self.find(address & !PINNED, |_| true)
    }

    /// Of ranges of the host that overlap, the one that reaches furthest.
    fn find(&mut self, address: u64, is_wanted: impl Fn(&Block) -> bool) -> Option<&mut Block> {
        // HIP 6 unmaps managed memory without a word to the runtime.
        self.forget_managed(|span| span.contains(address) && !span.is_mapped());
        let own = self.live.range_mut(..=address).next_back().map(|(_, block)| block);
        let holds = |block: &&mut Block| block.span.contains(address) && is_wanted(block);
        own.filter(holds).or_else(|| self.locked.iter_mut().filter(holds).max_by_key(|block| block.span.end()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::agent::PoolKind;

    fn pool() -> Pool {
        Agent::of_gpu(0).pool(PoolKind::Coarse)
    }

    #[test]
    fn a_block_ends_at_its_last_byte_and_is_remembered_when_freed() {
        let memory = Memory::new(false);
        let span = memory.allocate(pool(), 4001, 1 << 20).unwrap();
        assert_eq!(memory.reachable(span.end() - 1, Agent::of_gpu(0)).unwrap().size, span.size());
        assert!(memory.reachable(span.end(), Agent::of_gpu(0)).is_none());
        assert!(memory.nearest(span.end()).unwrap().freed_at.is_none());

        memory.free(span.start()).unwrap();
        assert_eq!(memory.first_gap(span), Some(span.start()));
        assert!(memory.nearest(span.start()).unwrap().freed_at.is_some());
        assert_eq!(memory.free(span.start()), Err(Status::INVALID_ALLOCATION));
        assert_ne!(memory.allocate(pool(), 4001, 1 << 20).unwrap().start(), span.start());
    }

    #[test]
    fn new_memory_holds_the_poison_to_its_end_whatever_its_size() {
        let memory = Memory::new(false);
        for size in [4, 70_000, 100 << 30] {
            let dwords = memory.allocate(pool(), size, u64::MAX).unwrap().dwords();
            assert_eq!(
                [0, dwords.len() - 1].map(|at| dwords[at].swap(0, Relaxed)).iter().max(),
                Some(&rocready_isa::POISON)
            );
            assert!(size == 4 || dwords[dwords.len() - 2].load(Relaxed) == rocready_isa::POISON);
        }
    }

    #[test]
    fn capacity_comes_back_when_memory_is_freed() {
        let memory = Memory::new(false);
        let span = memory.allocate(pool(), 600, 1000).unwrap();
        assert_eq!(memory.allocate(pool(), 600, 1000), Err(Status::OUT_OF_RESOURCES));
        assert_eq!(memory.allocate(pool(), u64::MAX, u64::MAX), Err(Status::OUT_OF_RESOURCES));
        memory.free(span.start()).unwrap();
        assert!(memory.allocate(pool(), 1000, 1000).is_ok());
    }

    #[test]
    fn another_gpu_needs_to_be_given_access() {
        let (memory, peer) = (Memory::new(false), Agent::of_gpu(1));
        let span = memory.allocate(pool(), 8, 8).unwrap();
        assert!(memory.reachable(span.start(), peer).is_none());
        memory.share(span.start(), vec![peer]).unwrap();
        assert_eq!(memory.reachable(span.start(), peer).unwrap().size, span.size());
    }
}
