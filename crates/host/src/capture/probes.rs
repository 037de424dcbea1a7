//! Runs the embedded Python, and other programs, each in a process of its own with a time limit.

use std::ffi::OsString;
use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus};
use std::time::{Duration, Instant};

use rocready_process::{self as process, Ending, Run, Scratch};
use serde_json::{Map, Value};

use crate::snapshot::{Outcome, Probe};

macro_rules! embedded {
    ($($path:literal),*) => { &[$(($path, include_str!(concat!("../../python/", $path)))),*] };
}

const SCRIPTS: &[(&str, &str)] = embedded![
    "run_probe.py",
    "rocready_probe/__init__.py",
    "rocready_probe/aiter_files.py",
    "rocready_probe/gpu.py",
    "rocready_probe/installed.py",
    "rocready_probe/origins.py",
    "rocready_probe/settings.py"
];
/// Libraries write to these as they start.
const CACHE_VARIABLES: [&str; 3] = ["TORCHINDUCTOR_CACHE_DIR", "TRITON_CACHE_DIR", "XDG_CACHE_HOME"];
const MAX_DETAIL_CHARACTERS: usize = 400;

pub struct Prober {
    scratch: Scratch,
    time_limit: Duration,
}

/// What a step said, later lines over earlier ones, and how it ended.
pub struct Step {
    pub facts: Map<String, Value>,
    pub probe: Probe,
}

impl Prober {
    pub fn new(time_limit: Duration) -> io::Result<Self> {
        let scratch = Scratch::new("doctor")?;
        fs::create_dir(scratch.path().join("rocready_probe"))?;
        SCRIPTS.iter().try_for_each(|(path, text)| fs::write(scratch.path().join(path), text))?;
        Ok(Self { scratch, time_limit })
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.scratch.path().join(name)
    }

    /// The command line of one step.
    pub fn words(&self, python: &Path, step: &str) -> Vec<OsString> {
        let (script, results) = (self.path("run_probe.py"), self.path("results.jsonl"));
        vec![python.into(), "-B".into(), script.into(), step.into(), results.into()]
    }

    /// An error means that the program could not be started.
    pub fn run(&self, words: &[OsString]) -> io::Result<Step> {
        let mut command = Command::new(&words[0]);
        command.args(&words[1..]).envs(CACHE_VARIABLES.map(|name| (name, self.path("cache"))));
        // TunableOp would tune, and write its results.
        command.env("PYTORCH_TUNABLEOP_ENABLED", "0").env("PYTHONDONTWRITEBYTECODE", "1").env("PYTHON_COLORS", "0");
        // Under `rocready mock`, the device that a CPU build is given must not pass for ROCm's.
        command.env("ROCREADY_MOCK_PYTORCH", "0");
        // Version managers pick the interpreter by the working folder.
        if let Ok(folder) = std::env::current_dir() {
            command.current_dir(folder);
        }
        fs::write(self.path("results.jsonl"), "")?;
        let run = process::run(&mut command, self.scratch.path(), Instant::now() + self.time_limit)?;
        let results = fs::read_to_string(self.path("results.jsonl")).unwrap_or_default();
        let facts: Map<_, _> =
            results.lines().filter_map(|line| serde_json::from_str::<Map<_, _>>(line).ok()).flatten().collect();
        let (outcome, detail) = match (run.ending, signal(run.status), facts.get("skipped").and_then(Value::as_str)) {
            (_, _, Some(reason)) => (Outcome::Skipped, reason.to_owned()),
            (Ending::Succeeded, ..) => (Outcome::Passed, String::new()),
            (Ending::TimedOut, ..) => {
                (Outcome::TimedOut, format!("it was stopped after {} s", self.time_limit.as_secs()))
            }
            (Ending::Failed, Some(signal), _) => (Outcome::Crashed, format!("{signal}; {}", error_of(&run))),
            (Ending::Failed, None, _) => (Outcome::Failed, error_of(&run)),
        };
        // The folder's name differs from run to run.
        let detail = detail.replace(&*self.scratch.path().to_string_lossy(), "<scratch>");
        Ok(Step { facts, probe: Probe { outcome, detail: detail.chars().take(MAX_DETAIL_CHARACTERS).collect() } })
    }
}

/// The exception of the last traceback, or else the first line that reports an error: advice follows both.
fn error_of(run: &Run) -> String {
    let traceback = run.messages.rsplit_once("Traceback (most recent call last):").map(|(_, rest)| rest);
    let exception = traceback.and_then(|rest| rest.lines().find(|line| line.starts_with(|c: char| !c.is_whitespace())));
    let reported = || {
        run.messages.lines().find(|line| {
            ["error", "fault"]
                .iter()
                .any(|word| line.to_lowercase().split(|c: char| !c.is_alphabetic()).any(|found| found == *word))
        })
    };
    exception.or_else(reported).unwrap_or_else(|| run.last_message()).trim().to_owned()
}

#[cfg(unix)]
fn signal(status: ExitStatus) -> Option<String> {
    let number = std::os::unix::process::ExitStatusExt::signal(&status)?;
    let names = [(4, "SIGILL"), (6, "SIGABRT"), (8, "SIGFPE"), (9, "SIGKILL"), (11, "SIGSEGV")];
    Some(
        names.iter().find(|(known, _)| *known == number).map_or(format!("signal {number}"), |(_, name)| (*name).into()),
    )
}

#[cfg(not(unix))]
fn signal(_: ExitStatus) -> Option<String> {
    None
}
