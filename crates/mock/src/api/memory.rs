//! Allocating, pinning and sharing memory.

use rocready_machine::FaultKind;

use super::Handle;
use super::attributes::{Bytes, u32s, u64s};
use crate::agent::{Agent, Pool, PoolKind};
use crate::boundary::{Allocator, Answer, In, Out, Pointer, export};
use crate::memory::{Block, Origin};
use crate::runtime::Runtime;
use crate::status::{Result, Status};

/// The size of `hsa_amd_pointer_info_t`. Older clients have a shorter one.
const POINTER_INFO_SIZE: u32 = 56;

export!(
    fn hsa_amd_memory_pool_allocate(
        runtime: &Runtime,
        pool: Pool,
        bytes: u64,
        flags: u32,
        address: Out<Handle>,
    ) -> Result {
        allocate(runtime, runtime.pool(pool)?, bytes, address)
    }

    fn hsa_memory_allocate(runtime: &Runtime, region: Pool, bytes: u64, address: Out<Handle>) -> Result {
        allocate(runtime, runtime.pool(region).map_err(|_| Status::INVALID_REGION)?, bytes, address)
    }

    fn hsa_amd_memory_pool_free(runtime: &Runtime, address: Handle) -> Result {
        free(runtime, address)
    }

    fn hsa_memory_free(runtime: &Runtime, address: Handle) -> Result {
        free(runtime, address)
    }

    fn hsa_amd_memory_lock(
        runtime: &Runtime,
        address: Pointer,
        bytes: u64,
        _agents: In<Agent>,
        _count: u32,
        _for_gpu: Out<Handle>,
    ) -> Result {
        pin(runtime, address, bytes, _for_gpu)
    }

    fn hsa_amd_memory_lock_to_pool(
        runtime: &Runtime,
        address: Pointer,
        bytes: u64,
        _agents: In<Agent>,
        _count: u32,
        pool: Pool,
        _flags: u32,
        _for_gpu: Out<Handle>,
    ) -> Result {
        Status::INVALID_MEMORY_POOL.unless(runtime.pool(pool)?.owner() == Agent::HOST)?;
        pin(runtime, address, bytes, _for_gpu)
    }

    fn hsa_amd_memory_unlock(runtime: &Runtime, address: Handle) -> Result {
        runtime.memory.unpin(address.0)
    }

    // Hints for processors that share all memory, which the real runtime also only checks.
    fn hsa_memory_register(_: &Runtime, address: Handle, bytes: u64) -> Result {
        Status::INVALID_ARGUMENT.unless(address.0 == 0 || bytes > 0)
    }

    fn hsa_memory_deregister(_: &Runtime, address: Handle, bytes: u64) -> Result {
        Ok(())
    }

    fn hsa_memory_assign_agent(runtime: &Runtime, address: Handle, agent: Agent, _access: u32) -> Result {
        runtime.agent(agent)?;
        Status::INVALID_ARGUMENT.unless(address.0 != 0)
    }

    fn hsa_amd_agents_allow_access(
        runtime: &Runtime,
        count: u32,
        agents: In<Agent>,
        _flags: In<u32>,
        address: Handle,
    ) -> Result {
        Status::INVALID_ARGUMENT.unless(count > 0)?;
        let agents = agents.list(count)?.into_iter().map(|agent| runtime.agent(agent));
        runtime.memory.share(address.0, agents.collect::<Result<_>>()?)
    }

    fn hsa_amd_pointer_info(
        runtime: &Runtime,
        address: Handle,
        info: Answer,
        allocator: Allocator,
        _count: Out<u32>,
        _agents: Out<Handle>,
    ) -> Result {
        let (block, room) = (runtime.memory.holding(address.0), info.room()?.min(POINTER_INFO_SIZE));
        Status::INVALID_ARGUMENT.unless(room > 0)?;
        info.set(&pointer_info(block.as_ref(), room)[..room as usize])?;
        let gpus = runtime.agents[1..].iter().filter(|&&gpu| block.as_ref().is_some_and(|block| block.admits(gpu)));
        let gpus: Vec<_> = gpus.map(|gpu| gpu.0).collect();
        if let Some(list) = (!_count.is_null() && !_agents.is_null()).then(|| allocator.copy(&u64s(&gpus))).flatten() {
            _agents.set(Handle(list?))?;
            _count.set(gpus.len() as u32)?;
        }
        Ok(())
    }

    fn hsa_amd_pointer_info_set_userdata(runtime: &Runtime, address: Handle, _data: u64) -> Result {
        runtime.memory.set_user_data(address.0, _data)
    }
);

fn allocate(runtime: &Runtime, pool: Pool, bytes: u64, address: Out<Handle>) -> Result {
    Status::INVALID_ARGUMENT.unless(bytes > 0 && !address.is_null())?;
    Status::INVALID_ALLOCATION.unless(pool.kind() != PoolKind::Group && bytes <= runtime.capacity(pool))?;
    let is_refused = pool.owner() != Agent::HOST && runtime.injection.strikes(&FaultKind::OutOfMemory);
    Status::OUT_OF_RESOURCES.unless(!is_refused)?;
    address.set(Handle(runtime.memory.allocate(pool, bytes, runtime.capacity(pool))?.start()))
}

fn free(runtime: &Runtime, address: Handle) -> Result {
    if address.0 == 0 { Ok(()) } else { runtime.memory.free(address.0) }
}

fn pin(runtime: &Runtime, address: Pointer, bytes: u64, for_gpu: Out<Handle>) -> Result {
    Status::INVALID_ARGUMENT.unless(bytes > 0 && !for_gpu.is_null())?;
    let span = address.span(bytes)?;
    for_gpu.set(Handle(runtime.memory.pin(span)))
}

fn pointer_info(block: Option<&Block>, size: u32) -> Bytes {
    let Some(block) = block else { return [u32s(&[size]), vec![0; POINTER_INFO_SIZE as usize - 4]].concat() };
    let kind = match block.origin {
        Origin::Managed => return pointer_info(None, size),
        Origin::Locked => 2,
        Origin::Mapped(_) => 6,
        Origin::Allocated { .. } | Origin::Code(_) | Origin::Runtime(_) => 1,
    };
    let (span, owner) = (block.span, block.owner());
    let for_host = if owner == Agent::HOST { span.start() } else { 0 };
    let flags = block.pool().unwrap_or(owner.pool(PoolKind::Coarse)).flags();
    let is_registered = 1;
    let addresses = u64s(&[block.gpu_address(), for_host, span.size(), block.user_data, owner.0]);
    [u32s(&[size, kind]), addresses, u32s(&[flags, is_registered])].concat()
}
