//! A shell that runs a last command when it is dropped, or when rocready ends in any way, even by `kill -9`.

use std::ffi::OsStr;
use std::io;
use std::process::{Child, Command, Stdio};

pub struct Undertaker(Child);

impl Undertaker {
    /// `command` sees `argument` as `$1`. Only Unix has the shell.
    pub fn new(command: &str, argument: &OsStr) -> io::Result<Option<Self>> {
        if cfg!(not(unix)) {
            return Ok(None);
        }
        let mut shell = Command::new("/bin/sh");
        shell.args(["-c", &format!("read -r line; {command}"), "sh"]).arg(argument);
        join_group(&mut shell, 0);
        shell.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn().map(|shell| Some(Self(shell)))
    }

    /// Puts `command` in the shell's process group, whose id this returns.
    pub fn adopt(&self, command: &mut Command) -> u32 {
        join_group(command, self.0.id());
        self.0.id()
    }
}

impl Drop for Undertaker {
    fn drop(&mut self) {
        // Waiting closes the pipe that the shell reads.
        let _ = self.0.wait();
    }
}

/// Group 0 is a new one, which Ctrl-C in the terminal does not reach.
#[cfg(unix)]
pub fn join_group(command: &mut Command, group: u32) {
    std::os::unix::process::CommandExt::process_group(command, group as i32);
}

#[cfg(not(unix))]
pub fn join_group(_: &mut Command, _: u32) {}
