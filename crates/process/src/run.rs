//! Runs a program to its end or to a time limit.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use std::process::{Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

use crate::Group;

const POLL_INTERVAL: Duration = Duration::from_millis(5);
/// How much of a program's messages is read.
const MAX_MESSAGE_BYTES: u64 = 16 << 20;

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
    if command.get_current_dir().is_none() {
        command.current_dir(folder);
    }
    command.env("TMPDIR", folder).stdin(Stdio::null());
    command.stdout(File::create(folder.join("stdout"))?).stderr(File::create(folder.join("stderr"))?);
    let mut group = Group::spawn(command)?;
    let ending = loop {
        match group.poll()? {
            Some(status) => break if status.success() { Ending::Succeeded } else { Ending::Failed },
            None if Instant::now() >= deadline => break Ending::TimedOut,
            None => std::thread::sleep(POLL_INTERVAL),
        }
    };
    let status = group.end()?;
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
