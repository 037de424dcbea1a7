//! A replacement for `libhsa-runtime64.so.1`, the layer between ROCm's runtimes and the driver, that runs kernels on
//! the CPU.
//!
//! `api` has the exported functions, which act on the one `runtime::Runtime`. Work that they submit runs on the
//! `engine`'s thread. All unsafe code is in `boundary`.

#![cfg(all(target_os = "linux", target_pointer_width = "64"))]

mod agent;
mod api;
#[allow(unsafe_code)]
mod boundary;
mod call_site;
mod changes;
mod diagnosis;
mod engine;
mod handlers;
mod injection;
mod launcher;
mod loader;
mod memory;
mod runtime;
mod signal;
mod status;
mod trace;
mod written;

use std::sync::{Mutex, MutexGuard, PoisonError};

/// A panic ends the process, so no lock is ever seen poisoned.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
