//! Queues. The functions on their indexes are not traced, as clients call them in loops; the doorbell is.

use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;

use super::Handle;
use super::attributes::unknown;
use crate::agent::Agent;
use crate::boundary::{In, Out, export, export_as};
use crate::engine::{COOPERATIVE, ErrorCallback, MAX_PACKETS, Queue};
use crate::launcher;
use crate::runtime::Runtime;
use crate::status::{Result, Status};

/// The last of `hsa_queue_type_t`, and of `hsa_amd_queue_priority_t`.
const HIGH_PRIORITY: u32 = 2;

export!(
    fn hsa_queue_create(
        runtime: &Runtime,
        agent: Agent,
        size: u32,
        kind: u32,
        callback: Option<ErrorCallback>,
        _data: u64,
        _scratch: u32,
        _shared: u32,
        queue: Out<Handle>,
    ) -> Result {
        Status::INVALID_ARGUMENT.unless(size.is_power_of_two() && size <= MAX_PACKETS && kind <= COOPERATIVE)?;
        Status::INVALID_QUEUE_CREATION.unless(runtime.agent(agent)? != Agent::HOST)?;
        let on_error = callback.map(|callback| (callback, _data));
        queue.required()?.set(Handle(runtime.engine.create_queue(runtime, agent, size, kind, on_error)?))
    }

    fn hsa_queue_destroy(runtime: &Runtime, queue: Handle) -> Result {
        runtime.engine.destroy_queue(runtime, queue.0)
    }

    fn hsa_queue_inactivate(runtime: &Runtime, queue: Handle) -> Result {
        runtime.engine.queue(queue.0).map(|queue| queue.stop())
    }

    fn hsa_amd_queue_get_info(runtime: &Runtime, queue: Handle, attribute: u32, agent: Out<Agent>) -> Result {
        let queue = runtime.engine.queue(queue.0)?;
        if attribute == 0 { agent.set(queue.gpu) } else { Err(unknown("a queue", attribute)) }
    }

    // These three change only timing, which the mock does not model.
    fn hsa_amd_queue_set_priority(runtime: &Runtime, queue: Handle, priority: u32) -> Result {
        runtime.engine.queue(queue.0)?;
        Status::INVALID_ARGUMENT.unless(priority <= HIGH_PRIORITY)
    }

    fn hsa_amd_queue_cu_set_mask(runtime: &Runtime, queue: Handle, bits: u32, _mask: In<u32>) -> Result {
        runtime.engine.queue(queue.0)?;
        Status::INVALID_ARGUMENT.unless(bits.is_multiple_of(32))
    }

    fn hsa_amd_profiling_set_profiler_enabled(runtime: &Runtime, queue: Handle, enable: i32) -> Result {
        runtime.engine.queue(queue.0).map(drop)
    }
);

export_as!(load_read_index, (queue: u64) -> u64, [
    hsa_queue_load_read_index_relaxed hsa_queue_load_read_index_acquire hsa_queue_load_read_index_scacquire
]);
export_as!(load_write_index, (queue: u64) -> u64, [
    hsa_queue_load_write_index_relaxed hsa_queue_load_write_index_acquire hsa_queue_load_write_index_scacquire
]);
export_as!(store_write_index, (queue: u64, index: u64) -> (), [
    hsa_queue_store_write_index_relaxed hsa_queue_store_write_index_release hsa_queue_store_write_index_screlease
]);
export_as!(add_write_index, (queue: u64, count: u64) -> u64, [
    hsa_queue_add_write_index_relaxed hsa_queue_add_write_index_acquire hsa_queue_add_write_index_release
    hsa_queue_add_write_index_acq_rel hsa_queue_add_write_index_scacquire hsa_queue_add_write_index_screlease
    hsa_queue_add_write_index_scacq_screl
]);
export_as!(swap_write_index, (queue: u64, expected: u64, index: u64) -> u64, [
    hsa_queue_cas_write_index_relaxed hsa_queue_cas_write_index_acquire hsa_queue_cas_write_index_release
    hsa_queue_cas_write_index_acq_rel hsa_queue_cas_write_index_scacquire hsa_queue_cas_write_index_screlease
    hsa_queue_cas_write_index_scacq_screl
]);

/// These functions cannot return an error, and the real ones would use freed memory.
fn existing(function: &str, handle: u64) -> Arc<Queue> {
    Runtime::get().engine.queue(handle).unwrap_or_else(|_| {
        launcher::say(format_args!("{function} was given the queue {handle:#x}, which does not exist"));
        std::process::abort()
    })
}

fn load_read_index(function: &str, queue: u64) -> u64 {
    existing(function, queue).read_index().load(SeqCst)
}

fn load_write_index(function: &str, queue: u64) -> u64 {
    existing(function, queue).write_index().load(SeqCst)
}

fn store_write_index(function: &str, queue: u64, index: u64) {
    existing(function, queue).write_index().store(index, SeqCst);
}

fn add_write_index(function: &str, queue: u64, count: u64) -> u64 {
    existing(function, queue).write_index().fetch_add(count, SeqCst)
}

fn swap_write_index(function: &str, queue: u64, expected: u64, index: u64) -> u64 {
    let (Ok(old) | Err(old)) =
        existing(function, queue).write_index().compare_exchange(expected, index, SeqCst, SeqCst);
    old
}
