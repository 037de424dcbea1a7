//! Asks an interpreter where its packages are, without loading any of them.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use rocready_process::{Ending, Scratch, locate, run};
use serde::Deserialize;

const TIME_LIMIT: Duration = Duration::from_secs(60);
const WAY_OUT: &str = "give a Python 3 interpreter, such as .venv/bin/python";

#[derive(Deserialize)]
pub struct Interpreter {
    /// In the order in which it searches them. Some may not exist.
    pub folders: Vec<PathBuf>,
    pub markers: BTreeMap<String, String>,
}

impl Interpreter {
    pub fn ask(python: &Path) -> Result<Self> {
        let program = locate(python).with_context(|| format!("there is no such program; {WAY_OUT}"))?;
        let scratch = Scratch::new("python")?;
        let mut command = Command::new(program);
        // -I keeps the current folder and PYTHONPATH off the search path, and -S skips .pth files and sitecustomize.
        command.args(["-I", "-S", "-B", "-c", include_str!("interpreter.py")]);
        let ran = run(&mut command, scratch.path(), Instant::now() + TIME_LIMIT);
        let ran = ran.with_context(|| format!("it does not start; {WAY_OUT}"))?;
        match ran.ending {
            Ending::Succeeded => {}
            Ending::Failed => bail!("it failed with {:?}; {WAY_OUT}", ran.last_message()),
            Ending::TimedOut => bail!("it gave no answer in {} s", TIME_LIMIT.as_secs()),
        }
        let printed = crate::input::text(&scratch.path().join("stdout")).unwrap_or_default();
        let answer = printed.lines().next_back().and_then(|line| serde_json::from_str(line).ok());
        answer.with_context(|| format!("it does not answer as Python does; {WAY_OUT}"))
    }
}
