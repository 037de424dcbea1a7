//! `triage` as a user runs it.

mod bad_input;
mod output;

use std::fs;

use serde_json::Value;
use tempfile::TempDir;

const NO_FUNCTION: &str = "RuntimeError: HIP error: invalid device function\n";

struct Folder(TempDir);

struct Run {
    code: i32,
    out: String,
    err: String,
}

impl Folder {
    fn with(files: &[(&str, &[u8])]) -> Self {
        let folder = tempfile::tempdir().unwrap();
        files.iter().for_each(|(name, bytes)| fs::write(folder.path().join(name), bytes).unwrap());
        Self(folder)
    }

    fn pipe(&self, input: &str, arguments: &str) -> Run {
        let mut command = assert_cmd::Command::new(env!("CARGO_BIN_EXE_rocready"));
        // A snapshot takes in the variables, and the Python on the PATH.
        command.args(arguments.split_whitespace()).current_dir(self.0.path()).env_clear().env("PATH", "");
        let output = command.write_stdin(input).output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Run { code: output.status.code().unwrap(), out: text(output.stdout), err: text(output.stderr) }
    }

    fn run(&self, arguments: &str) -> Run {
        self.pipe("", arguments)
    }
}

impl Run {
    fn json(&self) -> Value {
        assert_eq!(self.code, 0, "{}", self.err);
        serde_json::from_str(&self.out).unwrap()
    }
}
