//! Runs the command, and checks what came of it.

use std::ffi::OsStr;
use std::path::Path;
use std::time::Duration;

use assert_cmd::Command;
use serde_json::Value;

pub const WAVE64: &str = "gfx942";
pub const WAVE32: &str = "gfx1100";
pub const ABORTED: i32 = 134;

#[derive(Debug)]
pub struct Ran {
    pub code: i32,
    pub out: String,
    pub errors: String,
}

pub fn rocready() -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_rocready"));
    command.env("XDG_CACHE_HOME", env!("CARGO_TARGET_TMPDIR")).timeout(Duration::from_secs(180));
    command
}

/// `options` and `arguments` are words with spaces between them.
pub fn mock(options: &str, program: impl AsRef<OsStr>, arguments: &str) -> Command {
    let mut command = rocready();
    command.arg("mock").args(options.split_whitespace()).arg("--").arg(program).args(arguments.split_whitespace());
    command
}

pub fn run(options: &str, program: impl AsRef<OsStr>, arguments: &str) -> Ran {
    finish(&mut mock(options, program, arguments))
}

pub fn shell(options: &str, script: &str) -> Command {
    let mut command = mock(options, "sh", "-c");
    command.arg(script);
    command
}

pub fn finish(command: &mut Command) -> Ran {
    let output = command.output().unwrap();
    let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
    Ran { code: output.status.code().unwrap_or(-1), out: text(&output.stdout), errors: text(&output.stderr) }
}

/// As [`run`], with the events of `--trace`.
pub fn traced(options: &str, program: &Path, arguments: &str) -> (Ran, Vec<Value>) {
    let folder = tempfile::tempdir().unwrap();
    let ran = finish(mock(&format!("{options} --trace events"), program, arguments).current_dir(&folder));
    let lines = std::fs::read_to_string(folder.path().join("events")).unwrap();
    (ran, lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect())
}

impl Ran {
    /// The program printed just this, and the mock nothing.
    #[track_caller]
    pub fn prints(&self, out: &str) {
        assert_eq!((self.code, self.out.as_str(), self.errors.as_str()), (0, out, ""));
    }

    /// Each part is somewhere in the output or the errors.
    #[track_caller]
    pub fn ends(&self, code: i32, parts: &[&str]) -> &Self {
        let all = format!("{}{}", self.out, self.errors);
        assert_eq!(self.code, code, "{all}");
        parts.iter().for_each(|part| assert!(all.contains(part), "no `{part}` in:\n{all}"));
        self
    }

    #[track_caller]
    pub fn lacks(&self, part: &str) {
        assert!(!self.out.contains(part) && !self.errors.contains(part), "`{part}` is in {self:?}");
    }
}
