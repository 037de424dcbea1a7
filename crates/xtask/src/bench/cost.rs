//! Measures what a command costs.

use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use wait4::Wait4;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cost {
    /// User and system time of all threads, in seconds.
    pub cpu: f64,
    pub wall: f64,
    pub peak_mb: f64,
}

impl Cost {
    pub fn of(command: &mut Command) -> Result<Self> {
        let errors = tempfile::NamedTempFile::new()?;
        command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(errors.reopen()?);
        let start = Instant::now();
        let used =
            command.spawn().and_then(|child| child.wait4()).with_context(|| format!("cannot run {command:?}"))?;
        let wall = start.elapsed().as_secs_f64();
        ensure!(used.status.success(), "{command:?} failed:\n{}", String::from_utf8_lossy(&std::fs::read(&errors)?));
        let cpu = (used.rusage.utime + used.rusage.stime).as_secs_f64();
        Ok(Self { cpu, wall, peak_mb: used.rusage.maxrss as f64 / 1e6 })
    }

    /// The median times, and the highest peak, of one run or more.
    pub fn typical(runs: &[Self]) -> Self {
        let sorted = |figure: fn(&Self) -> f64| {
            let mut figures: Vec<_> = runs.iter().map(figure).collect();
            figures.sort_by(f64::total_cmp);
            figures
        };
        let (middle, last) = (runs.len() / 2, runs.len() - 1);
        Self {
            cpu: sorted(|run| run.cpu)[middle],
            wall: sorted(|run| run.wall)[middle],
            peak_mb: sorted(|run| run.peak_mb)[last],
        }
    }
}

/// Runs two commands in turns, so that a change of load hits both. A first, uncounted round fills the page cache.
pub fn compare(mut first: Command, mut second: Command, rounds: u8) -> Result<(Cost, Cost)> {
    let runs = (0..=rounds).map(|_| Ok((Cost::of(&mut first)?, Cost::of(&mut second)?)));
    let (firsts, seconds): (Vec<_>, Vec<_>) = runs.collect::<Result<_>>()?;
    Ok((Cost::typical(&firsts[1..]), Cost::typical(&seconds[1..])))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn typical_cost_is_the_median_time_and_the_highest_peak() {
        let runs = [(9.0, 1.0, 30.0), (1.0, 3.0, 50.0), (2.0, 2.0, 40.0)].map(|(cpu, wall, peak_mb)| Cost {
            cpu,
            wall,
            peak_mb,
        });
        assert_eq!(Cost::typical(&runs), Cost { cpu: 2.0, wall: 2.0, peak_mb: 50.0 });
    }

    #[test]
    fn a_failed_command_gives_its_message_and_no_figure() {
        let error = Cost::of(Command::new("sh").args(["-c", "echo no such $0 >&2; exit 2", "folder"])).unwrap_err();
        assert!(error.to_string().ends_with("no such folder\n"), "{error}");
    }
}
