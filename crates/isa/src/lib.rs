//! Decodes and executes AMDGPU instructions, for gfx90a, gfx942 and gfx1100. Does no I/O.
//!
//! A runtime implements [`Host`], and calls [`run`] for each kernel dispatch packet. Inside, `decode` turns bits
//! into an `Instruction`, `ops` says what each mnemonic computes, and `execute` applies that to a whole wave.
//! See docs/mock-isa.md.

mod cache;
mod decode;
mod descriptor;
mod dispatch;
mod execute;
mod fault;
mod host;
mod instruction;
mod launch;
mod ops;
mod target;
mod wave;

pub use cache::CodeCache;
pub use decode::{Disassembly, disassemble};
pub use descriptor::Descriptor;
pub use dispatch::{Dispatch, Statistics, run};
pub use fault::{Access, Fault, FaultKind};
pub use host::{Host, LDS_APERTURE, Region, SCRATCH_APERTURE};
pub use target::Target;
