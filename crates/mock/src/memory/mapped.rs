//! The virtual memory API: addresses and memory are got apart, and then joined. HIP 7 builds its pools on it.

use std::collections::BTreeMap;
use std::sync::Mutex;

use super::{Block, Memory, Origin};
use crate::agent::{Agent, Pool};
use crate::boundary::{Backing, PAGE, Pages, Span};
use crate::lock;
use crate::status::{Result, Status};

#[derive(Default)]
pub struct VirtualMemory(Mutex<State>);

#[derive(Default)]
struct State {
    backing: Option<Backing>,
    reservations: BTreeMap<u64, (Pages, Span)>,
    /// By handle, which is the offset in the backing plus one.
    pieces: BTreeMap<u64, Piece>,
    mappings: BTreeMap<u64, Mapping>,
}

struct Piece {
    pool: Pool,
    size: u64,
    /// Its handles and its mappings.
    references: u64,
}

struct Mapping {
    pages: Pages,
    span: Span,
    piece: u64,
    /// Each agent's `hsa_access_permission_t`.
    access: Vec<(Agent, u32)>,
}

impl VirtualMemory {
    pub fn reserve(&self, memory: &Memory, size: u64, alignment: u64) -> Result<u64> {
        let (pages, span) = lock(&memory.0).map_pages(size, alignment).ok_or(Status::OUT_OF_RESOURCES)?;
        lock(&self.0).reservations.insert(span.start(), (pages, span));
        Ok(span.start())
    }

    pub fn free_addresses(&self, memory: &Memory, address: u64) -> Result {
        let mut state = lock(&self.0);
        let (pages, span) = *state.reservations.get(&address).ok_or(Status::INVALID_ALLOCATION)?;
        Status::RESOURCE_FREE.unless(state.mappings.range(address..span.end()).next().is_none())?;
        state.reservations.remove(&address);
        lock(&memory.0).forget_managed(|managed| span.contains(managed.start()));
        pages.discard();
        Ok(())
    }

    /// `capacity` is how much the pool's owner has in all.
    pub fn create(&self, memory: &Memory, pool: Pool, size: u64, capacity: u64) -> Result<u64> {
        Status::INVALID_ARGUMENT.unless(size > 0 && size.is_multiple_of(PAGE))?;
        let mut state = lock(&self.0);
        state.backing = state.backing.take().or_else(Backing::new);
        let offset = state.backing.as_mut().and_then(|backing| backing.grow(size)).ok_or(Status::OUT_OF_RESOURCES)?;
        lock(&memory.0).charge(pool.owner(), size, capacity)?;
        state.pieces.insert(offset + 1, Piece { pool, size, references: 1 });
        Ok(offset + 1)
    }

    pub fn release(&self, memory: &Memory, handle: u64) -> Result {
        lock(&self.0).release(memory, handle)
    }

    /// Another handle to what is mapped at this address.
    pub fn retain(&self, address: u64) -> Result<u64> {
        let mut state = lock(&self.0);
        let handle = state.mapping_at(address)?.piece;
        state.pieces.entry(handle).and_modify(|piece| piece.references += 1);
        Ok(handle)
    }

    pub fn pool(&self, handle: u64) -> Result<Pool> {
        lock(&self.0).pieces.get(&handle).map(|piece| piece.pool).ok_or(Status::INVALID_ALLOCATION)
    }

    pub fn map(&self, memory: &Memory, address: u64, size: u64, offset: u64, handle: u64) -> Result {
        let State { backing, reservations, pieces, mappings } = &mut *lock(&self.0);
        let reservation = reservations.range(..=address).next_back().map(|(_, reservation)| *reservation);
        let (pages, reserved) = reservation.ok_or(Status::INVALID_ARGUMENT)?;
        let span = reserved.part(address - reserved.start(), size).ok_or(Status::INVALID_ARGUMENT)?;
        let (backing, piece) = backing.as_ref().zip(pieces.get_mut(&handle)).ok_or(Status::INVALID_ARGUMENT)?;
        let is_free = mappings.range(..span.end()).next_back().is_none_or(|(_, other)| other.span.end() <= address);
        Status::INVALID_ARGUMENT.unless(is_free && offset.saturating_add(size) <= piece.size)?;
        pages.overlay(span, Some((backing, handle - 1 + offset))).ok_or(Status::INVALID_ARGUMENT)?;
        piece.references += 1;
        mappings.insert(address, Mapping { pages, span, piece: handle, access: Vec::new() });
        lock(&memory.0).live.insert(address, Block::new(span, Origin::Mapped(piece.pool)));
        Ok(())
    }

    pub fn unmap(&self, memory: &Memory, address: u64, size: u64) -> Result {
        let mut state = lock(&self.0);
        for start in state.covering(address, size)? {
            let Some(mapping) = state.mappings.remove(&start) else { continue };
            memory.release(start);
            mapping.pages.overlay(mapping.span, None);
            state.release(memory, mapping.piece)?;
        }
        Ok(())
    }

    pub fn set_access(&self, memory: &Memory, address: u64, size: u64, agent: Agent, permission: u32) -> Result {
        let mut state = lock(&self.0);
        for start in state.covering(address, size)? {
            let access = &mut state.mapping_at(start)?.access;
            access.retain(|(other, _)| *other != agent);
            access.extend((permission != 0).then_some((agent, permission)));
            memory.share(start, access.iter().map(|(agent, _)| *agent).collect())?;
        }
        Ok(())
    }

    pub fn access(&self, address: u64, agent: Agent) -> Result<u32> {
        let mut state = lock(&self.0);
        Ok(state.mapping_at(address)?.access.iter().find(|(other, _)| *other == agent).map_or(0, |(_, access)| *access))
    }

    pub fn handles(&self) -> Vec<u64> {
        lock(&self.0).pieces.keys().copied().collect()
    }

    pub fn clear(&self, memory: &Memory) {
        let state = std::mem::take(&mut *lock(&self.0));
        for (start, mapping) in state.mappings {
            memory.release(start);
            mapping.pages.overlay(mapping.span, None);
        }
        state.pieces.values().for_each(|piece| lock(&memory.0).refund(piece.pool.owner(), piece.size));
    }
}

impl State {
    fn release(&mut self, memory: &Memory, handle: u64) -> Result {
        let piece = self.pieces.get_mut(&handle).ok_or(Status::INVALID_ALLOCATION)?;
        piece.references -= 1;
        if piece.references == 0 {
            lock(&memory.0).refund(piece.pool.owner(), piece.size);
            self.backing.iter().for_each(|backing| backing.discard(handle - 1, piece.size));
            self.pieces.remove(&handle);
        }
        Ok(())
    }

    fn mapping_at(&mut self, address: u64) -> Result<&mut Mapping> {
        let before = self.mappings.range_mut(..=address).next_back().map(|(_, mapping)| mapping);
        before.filter(|mapping| mapping.span.contains(address)).ok_or(Status::INVALID_ALLOCATION)
    }

    /// The starts of the mappings that make up exactly this range.
    fn covering(&self, address: u64, size: u64) -> Result<Vec<u64>> {
        let (mut starts, mut next) = (Vec::new(), address);
        while next - address < size {
            starts.push(next);
            next = self.mappings.get(&next).ok_or(Status::INVALID_ALLOCATION)?.span.end();
        }
        Status::INVALID_ARGUMENT.unless(next - address == size).map(|()| starts)
    }
}
