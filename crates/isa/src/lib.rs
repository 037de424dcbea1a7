//! Decodes and executes AMDGPU instructions, for gfx90a, gfx942 and gfx1100. Does no I/O.
//!
//! A runtime implements [`Host`], and calls [`run`] for each kernel dispatch packet.

mod descriptor;
mod dispatch;
mod fault;
mod host;
mod target;

pub use descriptor::Descriptor;
pub use dispatch::{CodeCache, Dispatch, Statistics, run};
pub use fault::{Access, Fault, FaultKind};
pub use host::{Host, LDS_APERTURE, Region, SCRATCH_APERTURE};
pub use target::Target;
