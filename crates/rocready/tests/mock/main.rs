//! `rocready mock` under the real ROCm runtimes of `scripts/install-test-tools`.

#![cfg(target_os = "linux")]

mod builds;
mod checks;
mod clients;
mod command;
mod compare;
mod faults;
mod generations;
mod hsa;
mod mistakes;
mod oracle;
mod ports;
mod programs;
mod pytorch;
mod rocfft;
mod run;
#[path = "../common/toolchain.rs"]
mod toolchain;
mod trace;
mod values;
mod verify_run;
