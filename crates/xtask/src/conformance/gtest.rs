//! Runs chosen cases of a GoogleTest program on the mock, and starts it again after one that ends it or takes too long.

use std::ffi::OsString;
use std::fs::File;
use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};

use crate::process;
use crate::toolchain::Toolchain;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    Passed,
    Skipped,
    TooSlow,
    Failed,
}

#[derive(Debug)]
pub struct Case {
    pub name: String,
    pub outcome: Outcome,
    /// One that is not the runtime's own.
    pub launched_kernel: bool,
    /// Of races and uninitialized values.
    pub reports: usize,
}

pub struct Program<'a> {
    pub path: PathBuf,
    pub arguments: &'a [OsString],
    pub folder: &'a Path,
}

pub struct Runner<'a> {
    pub rocready: &'a Path,
    pub toolchain: &'a Toolchain,
    pub gfx: &'a str,
    pub check: bool,
    pub limit: Duration,
    /// Gets all output but the trace.
    pub log: PathBuf,
}

/// Follows the output of one process, with the mock's trace among it.
#[derive(Default)]
struct Transcript {
    done: Vec<Case>,
    running: Option<Case>,
}

impl Transcript {
    fn read(&mut self, line: &str) {
        if let Some(name) = line.strip_prefix("[ RUN      ] ") {
            let name = name.trim_end().to_owned();
            self.running = Some(Case { name, outcome: Outcome::Failed, launched_kernel: false, reports: 0 });
        }
        let Some(case) = &mut self.running else { return };
        case.launched_kernel |= line.contains("{\"dispatch\"") && !line.contains("__amd_rocclr_");
        case.reports +=
            usize::from(["rocready mock: race", "rocready mock: uninitialized"].iter().any(|it| line.contains(it)));
        let marks = [
            ("[       OK ] ", Outcome::Passed),
            ("[  SKIPPED ] ", Outcome::Skipped),
            ("[  FAILED  ] ", Outcome::Failed),
        ];
        if let Some((_, outcome)) = marks.into_iter().find(|(mark, _)| line.contains(&format!("{mark}{}", case.name))) {
            self.end(outcome);
        }
    }

    fn end(&mut self, outcome: Outcome) {
        self.done.extend(self.running.take().map(|case| Case { outcome, ..case }));
    }
}

impl Runner<'_> {
    fn command(&self, program: &Program, options: &[&str]) -> Command {
        let mut mock = Command::new(self.rocready);
        mock.args(["mock", "--target", self.gfx]).args(options).arg("--").arg(self.toolchain.path("bin/run-suite"));
        mock.arg(&program.path).args(program.arguments).current_dir(program.folder);
        mock.envs([
            ("GTEST_LISTENER", "PASS_LINE_IN_LOG"),
            ("ROCBLAS_TEST_NO_SIGACTION", "1"),
            ("OMP_NUM_THREADS", "1"),
        ]);
        mock.env("ROCFFT_RTC_CACHE_PATH", program.folder.join("kernels.db"));
        mock
    }

    pub fn list(&self, program: &Program) -> Result<Vec<String>> {
        let listing = process::stdout(self.command(program, &[]).arg("--gtest_list_tests"))?;
        let (mut names, mut suite) = (Vec::new(), "");
        for (line, word) in listing.lines().filter_map(|line| Some((line, line.split_whitespace().next()?))) {
            match line.starts_with("  ") {
                false => suite = word,
                true if suite.ends_with('.') => names.push(format!("{suite}{word}")),
                true => {}
            }
        }
        names.retain(|name| !name.contains("DISABLED_"));
        Ok(names)
    }

    pub fn run(&self, program: &Program, mut left: Vec<String>) -> Result<Vec<Case>> {
        let mut cases = Vec::new();
        while !left.is_empty() {
            let done = self.run_once(program, &left)?;
            ensure!(!done.is_empty(), "{} ran none of its cases; see {}", program.path.display(), self.log.display());
            left.retain(|name| !done.iter().any(|case| case.name == *name));
            cases.extend(done);
        }
        Ok(cases)
    }

    fn run_once(&self, program: &Program, names: &[String]) -> Result<Vec<Case>> {
        // The trace and the output are appended to one file, which keeps them in order.
        let both = program.folder.join("both");
        File::create(&both)?;
        let (appended, mut log) =
            (File::options().append(true).open(&both)?, File::options().append(true).open(&self.log)?);
        let options = ["--trace", "both", "--check", "all"];
        let mut command = self.command(program, &options[..if self.check { 4 } else { 2 }]);
        command.arg(format!("--gtest_filter={}", names.join(":"))).stdout(appended.try_clone()?).stderr(appended);
        let (mut child, mut output) = (command.spawn()?, BufReader::new(File::open(&both)?));
        let (mut transcript, mut line, mut started) = (Transcript::default(), Vec::new(), Instant::now());
        loop {
            let has_ended = child.try_wait()?.is_some();
            while output.read_until(b'\n', &mut line)? > 0 && line.ends_with(b"\n") {
                let was_idle = transcript.running.is_none();
                transcript.read(&String::from_utf8_lossy(&line));
                started = if was_idle { Instant::now() } else { started };
                log.write_all(if line.starts_with(b"{\"") { &[] } else { &line })?;
                line.clear();
            }
            let is_too_slow = !has_ended && transcript.running.is_some() && started.elapsed() > self.limit;
            if has_ended || is_too_slow {
                // The program ends with the mock.
                child.kill().and_then(|()| child.wait())?;
                transcript.end(if is_too_slow { Outcome::TooSlow } else { Outcome::Failed });
                return Ok(transcript.done);
            }
            std::thread::sleep(Duration::from_millis(20));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_kernel_of_the_cases_own_counts_for_it() {
        let mut transcript = Transcript::default();
        let fill = r#"{"dispatch":"__amd_rocclr_fillBuffer"}"#;
        let lines = [
            "[ RUN      ] a.b",
            fill,
            "[       OK ] a.b (1 ms)",
            "[ RUN      ] a.c",
            r#"{"dispatch":"sum"}"#,
            "[  FAILED  ] a.c",
        ];
        lines.into_iter().for_each(|line| transcript.read(line));
        let found: Vec<_> = transcript.done.iter().map(|case| (case.outcome, case.launched_kernel)).collect();
        assert_eq!(found, [(Outcome::Passed, false), (Outcome::Failed, true)]);
    }
}
