//! What holds across the commands: the manual's stories, stored files, and the help.

#![cfg(target_os = "linux")]

mod help;
mod inputs;
mod manual;
mod shell;
mod stored;
#[path = "../common/toolchain.rs"]
mod toolchain;
