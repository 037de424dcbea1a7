//! Runs programs so that none outlives its time limit, or rocready.

use std::ffi::OsStr;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

const POLL_INTERVAL: Duration = Duration::from_millis(5);
/// How much of a program's messages is read.
const MAX_MESSAGE_BYTES: u64 = 16 << 20;

/// A shell that runs a last command when this is dropped, or when rocready ends in any way, even by `kill -9`.
pub struct Undertaker(Child);

impl Undertaker {
    /// `command` sees `argument` as `$1`.
    pub fn new(command: &str, argument: &OsStr) -> io::Result<Self> {
        let mut shell = Command::new("/bin/sh");
        shell.args(["-c", &format!("read -r line; {command}"), "sh"]).arg(argument);
        join_group(&mut shell, 0);
        shell.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn().map(Self)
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
fn join_group(command: &mut Command, group: u32) {
    std::os::unix::process::CommandExt::process_group(command, group as i32);
}

#[cfg(not(unix))]
fn join_group(_: &mut Command, _: u32) {}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    Succeeded,
    Failed,
    TimedOut,
}

pub struct Run {
    pub ending: Ending,
    pub status: ExitStatus,
    /// What it wrote to standard error.
    pub messages: String,
}

impl Run {
    pub fn last_message(&self) -> &str {
        self.messages.lines().rfind(|line| !line.trim().is_empty()).unwrap_or("it gave no message")
    }
}

/// Runs `command` in `folder`, unless it has a folder of its own, and leaves its standard output in `folder/stdout`.
pub fn run(command: &mut Command, folder: &Path, deadline: Instant) -> io::Result<Run> {
    let group = Undertaker::new("kill -KILL 0", OsStr::new(""))?;
    join_group(command, group.0.id());
    if command.get_current_dir().is_none() {
        command.current_dir(folder);
    }
    command.env("TMPDIR", folder).stdin(Stdio::null());
    command.stdout(File::create(folder.join("stdout"))?).stderr(File::create(folder.join("stderr"))?);
    let mut child = command.spawn()?;
    let ending = loop {
        match child.try_wait()? {
            Some(status) => break if status.success() { Ending::Succeeded } else { Ending::Failed },
            None if Instant::now() >= deadline => break Ending::TimedOut,
            None => std::thread::sleep(POLL_INTERVAL),
        }
    };
    drop(group);
    // In case that it left its group.
    let _ = child.kill();
    let status = child.wait()?;
    let mut messages = Vec::new();
    File::open(folder.join("stderr"))?.take(MAX_MESSAGE_BYTES).read_to_end(&mut messages)?;
    Ok(Run { ending, status, messages: String::from_utf8_lossy(&messages).into_owned() })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_time_limit_ends_grandchildren_too() {
        let folder = tempfile::tempdir().unwrap();
        let fifo = folder.path().join("held");
        assert!(Command::new("mkfifo").arg(&fifo).status().unwrap().success());
        // The pipe ends only once the grandchild that holds it is gone.
        let reader = std::thread::spawn(move || std::fs::read_to_string(fifo).unwrap());
        let mut shell = Command::new("/bin/sh");
        shell.args(["-c", "(echo started; sleep 20; echo survived) >held & wait"]);
        let run = run(&mut shell, folder.path(), Instant::now() + Duration::from_secs(1)).unwrap();
        assert_eq!((run.ending, reader.join().unwrap().as_str()), (Ending::TimedOut, "started\n"));
    }
}
