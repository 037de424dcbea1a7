//! The threads that read source code.

use anyhow::{Context, Result};
use rocready_scan::WORKER_STACK_BYTES;

const KEEP_FREED_MEMORY_MS: std::ffi::c_long = 30_000;

/// Runs `work` on threads with the stack that the readers need.
pub fn on_workers<T: Send>(work: impl FnOnce() -> T + Send) -> Result<T> {
    // Each file needs the memory that the last one freed. By default the system gets it back after a second, and zeroes it anew.
    mimalloc::option_set(mimalloc::sys::mi_option_purge_delay, KEEP_FREED_MEMORY_MS);
    let workers =
        rayon::ThreadPoolBuilder::new().stack_size(WORKER_STACK_BYTES).build().context("cannot start threads")?;
    Ok(workers.install(work))
}
