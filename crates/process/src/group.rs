//! A program and all that it starts, which end together.

use std::ffi::OsStr;
use std::io;
use std::process::{Child, Command, ExitStatus};

use crate::interrupt::{Leftover, Listed, postpone};
use crate::undertaker::Undertaker;

pub struct Group {
    program: Child,
    /// Listed no longer than the undertaker lives, since another group may get its id afterwards.
    members: Option<(Listed, Undertaker)>,
}

impl Group {
    pub fn spawn(command: &mut Command) -> io::Result<Self> {
        let _running = postpone();
        let undertaker = Undertaker::new("kill -KILL 0", OsStr::new(""))?;
        let members =
            undertaker.map(|undertaker| (Listed::new(Leftover::Group(undertaker.adopt(command))), undertaker));
        Ok(Self { program: command.spawn()?, members })
    }

    /// How the program ended, once it has.
    pub fn poll(&mut self) -> io::Result<Option<ExitStatus>> {
        let _running = postpone();
        self.program.try_wait()
    }

    /// Kills whatever still runs.
    pub fn end(&mut self) -> io::Result<ExitStatus> {
        self.members = None;
        // In case that it left its group.
        let _ = self.program.kill();
        self.program.wait()
    }
}

impl Drop for Group {
    fn drop(&mut self) {
        let _ = self.end();
    }
}
