//! Decodes and executes AMDGPU instructions, for each [`Target`]. Does no I/O.
//!
//! A runtime implements [`Host`], and calls [`run`] for each kernel dispatch packet. Inside, `decode` turns bits
//! into an `Instruction`, `ops` says what each mnemonic computes, and `execute` applies that to a whole wave.
//! See docs/mock-isa.md.

mod cache;
mod check;
mod decode;
mod descriptor;
mod dispatch;
mod execute;
mod fault;
mod host;
mod instruction;
mod launch;
mod ops;
mod simd;
mod target;
mod wave;

pub use cache::CodeCache;
pub use check::{Checks, Finding, Location, Step};
pub use decode::{Disassembly, disassemble};
pub use descriptor::Descriptor;
pub use dispatch::{Dispatch, Progress, Statistics, run};
pub use fault::{Access, Fault, FaultKind};
pub use host::{Host, LDS_APERTURE, POISON, Region, SCRATCH_APERTURE};
pub use target::Target;
