//! `scan`, `explain`, `fix` and `verify` as a user runs them.

#[cfg(unix)]
mod action;
mod advise;
mod bad_input;
#[cfg(target_os = "linux")]
mod binaries;
mod fix;
mod fix_parts;
mod floods;
mod gaps;
mod git;
mod http;
mod options;
mod project;
mod script;
mod since;
mod text;
mod url;
mod verify;
