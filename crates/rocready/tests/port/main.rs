//! What `fix` writes for CUDA C++, read back and built with the real compilers of `scripts/install-test-tools`.

mod builds;
mod cmake;
mod dialect;
mod edits;
mod overloads;
mod ported;
mod releases;
#[path = "../common/toolchain.rs"]
mod toolchain;
mod warps;
