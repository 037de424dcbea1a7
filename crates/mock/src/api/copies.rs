//! Copies and fills.

use std::sync::Arc;

use super::Handle;
use crate::agent::Agent;
use crate::boundary::{In, Out, Pointer, Span, export};
use crate::diagnosis;
use crate::engine::{Side, Transfer, engine_between};
use crate::runtime::Runtime;
use crate::signal::Signal;
use crate::status::{Result, Status};

/// `hsa_pitched_ptr_t`.
#[derive(Clone, Copy)]
#[repr(C)]
struct Pitched {
    base: Pointer,
    pitches: [u64; 2],
}

export!(
    fn hsa_amd_memory_async_copy(
        runtime: &Runtime,
        to: Pointer,
        to_agent: Agent,
        from: Pointer,
        from_agent: Agent,
        bytes: u64,
        _count: u32,
        after: In<u64>,
        signal: Handle,
    ) -> Result<Transfer> {
        let sides = [linear(runtime, from, from_agent, bytes)?, linear(runtime, to, to_agent, bytes)?];
        transfer(runtime, sides, [bytes, 1, 1], &after.list(_count)?, signal)
    }

    fn hsa_amd_memory_async_copy_on_engine(
        runtime: &Runtime,
        to: Pointer,
        to_agent: Agent,
        from: Pointer,
        from_agent: Agent,
        bytes: u64,
        _count: u32,
        after: In<u64>,
        signal: Handle,
        engine: u32,
        _force: bool,
    ) -> Result<Transfer> {
        Status::INVALID_ARGUMENT.unless(engine.is_power_of_two())?;
        let sides = [linear(runtime, from, from_agent, bytes)?, linear(runtime, to, to_agent, bytes)?];
        transfer(runtime, sides, [bytes, 1, 1], &after.list(_count)?, signal)
    }

    fn hsa_amd_memory_async_copy_rect(
        runtime: &Runtime,
        to: In<Pitched>,
        to_offset: In<[u32; 3]>,
        from: In<Pitched>,
        from_offset: In<[u32; 3]>,
        extent: In<[u32; 3]>,
        agent: Agent,
        direction: u32,
        _count: u32,
        after: In<u64>,
        signal: Handle,
    ) -> Result<Transfer> {
        let (agent, extent) = (runtime.agent(agent)?, extent.get()?.map(u64::from));
        // Bit 1 of the direction says that the source is a GPU's, and bit 0 the destination.
        let side = |array: In<Pitched>, offset: In<[u32; 3]>, bit: u32| -> Result<Side> {
            let (array, owner) = (array.get()?, if direction & bit == 0 { Agent::HOST } else { agent });
            let span = rectangle(array, offset.get()?, extent).ok_or(Status::INVALID_ARGUMENT)?;
            Ok(Side { owner, span, pitches: array.pitches })
        };
        transfer(runtime, [side(from, from_offset, 2)?, side(to, to_offset, 1)?], extent, &after.list(_count)?, signal)
    }

    fn hsa_amd_memory_copy_engine_status(runtime: &Runtime, to: Agent, from: Agent, engines: Out<u32>) -> Result {
        engines.set(engine_between(runtime.agent(from)?, runtime.agent(to)?))
    }

    fn hsa_amd_memory_get_preferred_copy_engine(
        runtime: &Runtime,
        to: Agent,
        from: Agent,
        engines: Out<u32>,
    ) -> Result {
        engines.set(engine_between(runtime.agent(from)?, runtime.agent(to)?))
    }

    // Unlike the others, this takes host memory that is not pinned.
    fn hsa_memory_copy(runtime: &Runtime, to: Pointer, from: Pointer, bytes: u64) -> Result {
        let (to, from) = (to.span(bytes)?, from.span(bytes)?);
        for (span, access) in [(from, "read"), (to, "write")] {
            if let Some(gap) = runtime.memory.first_gap(span).filter(|_| runtime.memory.is_own(span.start())) {
                diagnosis::bad_copy(runtime, access, span, gap);
                std::process::abort();
            }
        }
        to.copy_from(from);
        runtime.memory.note_copy(to, from);
        Ok(())
    }

    fn hsa_amd_memory_fill(runtime: &Runtime, address: Pointer, value: u32, count: u64) -> Result {
        let span = address.span(count.checked_mul(4).ok_or(Status::INVALID_ARGUMENT)?)?;
        Status::INVALID_ARGUMENT.unless(span.start().is_multiple_of(4))?;
        Status::INVALID_ALLOCATION.unless(runtime.memory.first_gap(span).is_none())?;
        (0..count).try_for_each(|index| span.write(index * 4, &value.to_ne_bytes())).ok_or(Status::ERROR)
    }
);

/// Clients may name a GPU for both sides, so the memory's owner says more than the agent does.
fn linear(runtime: &Runtime, start: Pointer, agent: Agent, bytes: u64) -> Result<Side> {
    let (agent, span) = (runtime.agent(agent)?, start.span(bytes)?);
    let owner = runtime.memory.holding(span.start()).map_or(agent, |block| block.owner());
    Ok(Side { owner, span, pitches: [0, 0] })
}

/// From the first byte of a box in an array to its last.
fn rectangle(array: Pitched, offset: [u32; 3], extent: [u64; 3]) -> Option<Span> {
    let [row, slice] = array.pitches;
    let at = |[x, y, z]: [u64; 3]| x.checked_add(y.checked_mul(row)?)?.checked_add(z.checked_mul(slice)?);
    let start = at(offset.map(u64::from))?;
    let size = if extent.contains(&0) { 0 } else { at([extent[0], extent[1] - 1, extent[2] - 1])? };
    array.base.span(start.checked_add(size)?).ok()?.part(start, size)
}

pub(super) fn transfer(
    runtime: &Runtime,
    [from, to]: [Side; 2],
    extent: [u64; 3],
    after: &[u64],
    signal: Handle,
) -> Result<Transfer> {
    let after: Result<Vec<Arc<Signal>>> = after.iter().map(|&handle| runtime.signals.get(handle)).collect();
    Ok(Transfer { from, to, extent, after: after?, completion: runtime.signals.get(signal.0)? })
}
