//! `doctor` as a user runs it.
#![cfg(target_os = "linux")]

mod binaries;
mod machine;
mod probes;
mod roots;
mod snapshots;
#[path = "../common/toolchain.rs"]
mod toolchain;
mod torch;
