//! The virtual memory API, but for sharing between processes.

use rocready_machine::FaultKind;

use super::Handle;
use crate::agent::{Agent, Pool};
use crate::boundary::{In, Out, export};
use crate::runtime::Runtime;
use crate::status::{Result, Status};

const MEMORY_TYPE_PINNED: u32 = 1;

/// `hsa_amd_memory_access_desc_t`.
#[derive(Clone, Copy)]
#[repr(C)]
struct Access {
    permission: u32,
    agent: Agent,
}

export!(
    // The address that a client would like is only a hint.
    fn hsa_amd_vmem_address_reserve(
        runtime: &Runtime,
        address: Out<Handle>,
        bytes: u64,
        _hint: u64,
        flags: u64,
    ) -> Result {
        reserve(runtime, address, bytes, 0)
    }

    fn hsa_amd_vmem_address_reserve_align(
        runtime: &Runtime,
        address: Out<Handle>,
        bytes: u64,
        _hint: u64,
        alignment: u64,
        flags: u64,
    ) -> Result {
        reserve(runtime, address, bytes, alignment)
    }

    fn hsa_amd_vmem_address_free(runtime: &Runtime, address: Handle, bytes: u64) -> Result {
        runtime.virtual_memory.free_addresses(&runtime.memory, address.0)
    }

    fn hsa_amd_vmem_handle_create(
        runtime: &Runtime,
        pool: Pool,
        bytes: u64,
        _kind: u32,
        flags: u64,
        handle: Out<Handle>,
    ) -> Result {
        let is_refused =
            runtime.pool(pool)?.owner() != Agent::HOST && runtime.injection.strikes(&FaultKind::OutOfMemory);
        Status::OUT_OF_RESOURCES.unless(!is_refused)?;
        handle.required()?.set(Handle(runtime.virtual_memory.create(
            &runtime.memory,
            pool,
            bytes,
            runtime.capacity(pool),
        )?))
    }

    fn hsa_amd_vmem_handle_release(runtime: &Runtime, handle: Handle) -> Result {
        runtime.virtual_memory.release(&runtime.memory, handle.0)
    }

    fn hsa_amd_vmem_retain_alloc_handle(runtime: &Runtime, handle: Out<Handle>, address: Handle) -> Result {
        handle.required()?.set(Handle(runtime.virtual_memory.retain(address.0)?))
    }

    fn hsa_amd_vmem_get_alloc_properties_from_handle(
        runtime: &Runtime,
        handle: Handle,
        pool: Out<Pool>,
        _kind: Out<u32>,
    ) -> Result {
        pool.set(runtime.virtual_memory.pool(handle.0)?)?;
        _kind.set(MEMORY_TYPE_PINNED)
    }

    fn hsa_amd_vmem_map(
        runtime: &Runtime,
        address: Handle,
        bytes: u64,
        offset: u64,
        handle: Handle,
        flags: u64,
    ) -> Result {
        runtime.virtual_memory.map(&runtime.memory, address.0, bytes, offset, handle.0)
    }

    fn hsa_amd_vmem_unmap(runtime: &Runtime, address: Handle, bytes: u64) -> Result {
        runtime.virtual_memory.unmap(&runtime.memory, address.0, bytes)
    }

    fn hsa_amd_vmem_set_access(runtime: &Runtime, address: Handle, bytes: u64, list: In<Access>, count: u64) -> Result {
        list.list(count as u32)?.into_iter().try_for_each(|Access { permission, agent }| {
            runtime.virtual_memory.set_access(&runtime.memory, address.0, bytes, runtime.agent(agent)?, permission)
        })
    }

    fn hsa_amd_vmem_get_access(runtime: &Runtime, address: Handle, permission: Out<u32>, agent: Agent) -> Result {
        permission.set(runtime.virtual_memory.access(address.0, runtime.agent(agent)?)?)
    }
);

fn reserve(runtime: &Runtime, address: Out<Handle>, bytes: u64, alignment: u64) -> Result {
    Status::INVALID_ARGUMENT.unless(bytes > 0 && (alignment == 0 || alignment.is_power_of_two()))?;
    address.required()?.set(Handle(runtime.virtual_memory.reserve(&runtime.memory, bytes, alignment)?))
}
