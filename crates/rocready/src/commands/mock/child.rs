//! Waits for the program, which decides what Ctrl-C and its kin do. rocready outlives it, to clean up and report.

use std::os::unix::process::ExitStatusExt;
use std::process::{Child, ExitStatus};

use anyhow::{Context, Result};
use rocready_process::interrupt;
use rustix::process::{Pid, Signal, kill_process};
use signal_hook::consts::SIGCHLD;
use signal_hook::iterator::SignalsInfo;
use signal_hook::iterator::exfiltrator::WithRawSiginfo;

pub type Signals = SignalsInfo<WithRawSiginfo>;

/// How the program ended.
#[derive(Clone, Copy)]
pub struct Ending {
    pub status: ExitStatus,
    /// Whether someone asked rocready to stop meanwhile.
    pub was_interrupted: bool,
}

impl Ending {
    /// As a shell gives it.
    pub fn code(self) -> u8 {
        self.status.code().unwrap_or_else(|| 128 + self.status.signal().unwrap_or(0)) as u8
    }
}

pub fn listen() -> Result<Signals> {
    Signals::new(interrupt::take_over().into_iter().chain([SIGCHLD])).context("cannot listen for signals")
}

pub fn wait(mut program: Child, signals: &mut Signals) -> Result<Ending> {
    let mut was_interrupted = false;
    loop {
        if let Some(status) = program.try_wait().context("cannot wait for the program")? {
            was_interrupted |= signals.pending().any(|signal| signal.si_signo != SIGCHLD);
            return Ok(Ending { status, was_interrupted });
        }
        for signal in signals.wait().filter(|signal| signal.si_signo != SIGCHLD) {
            was_interrupted = true;
            // What the terminal sends has reached the program already.
            let is_from_a_process = signal.si_code <= 0;
            if let Some(signal) = Signal::from_named_raw(signal.si_signo).filter(|_| is_from_a_process) {
                let _ = kill_process(Pid::from_child(&program), signal);
            }
        }
    }
}
