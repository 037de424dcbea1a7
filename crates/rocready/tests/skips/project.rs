//! A scratch project with tests, and the program run in it.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;

pub const OFF: &str = "@pytest.mark.skipif(torch.version.hip, reason='fails')\n";

pub struct Project(TempDir);

pub struct Run {
    pub code: i32,
    pub out: String,
    pub err: String,
}

/// A file of tests, each with its decorators and name.
pub fn suite(tests: &[(&str, &str)]) -> String {
    let test = |(marks, name): &(&str, &str)| format!("\n{marks}def {name}():\n    assert compute('{name}')\n");
    "import pytest, torch\n".to_owned() + &tests.iter().map(test).collect::<String>()
}

/// The last parts of the tests' names.
pub fn names(tests: &Value) -> Vec<&str> {
    tests.as_array().unwrap().iter().map(|test| test.as_str().unwrap().rsplit("::").next().unwrap()).collect()
}

/// One field of each item.
pub fn column(items: &Value, field: &str) -> Value {
    items.as_array().unwrap().iter().map(|item| item[field].clone()).collect()
}

impl Project {
    pub fn with(files: &[(&str, &str)]) -> Self {
        let project = Self(tempfile::tempdir().unwrap());
        files.iter().for_each(|(path, text)| project.write(path, text));
        project
    }

    pub fn committed(files: &[(&str, &str)]) -> Self {
        let project = Self::with(files);
        project.git("init -q -b main");
        project.commit("2025-01-10");
        project
    }

    pub fn path(&self, relative: &str) -> PathBuf {
        self.0.path().join(relative)
    }

    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(path).parent().unwrap()).unwrap();
        fs::write(self.path(path), content).unwrap();
    }

    pub fn commit(&self, date: &str) {
        self.git("add -A");
        self.git_on(date, "commit -q --allow-empty -m change");
    }

    pub fn git(&self, arguments: &str) -> String {
        self.git_on("2025-01-01", arguments)
    }

    fn git_on(&self, date: &str, arguments: &str) -> String {
        let mut git = Command::new("git");
        git.current_dir(self.path("")).env("GIT_CONFIG_GLOBAL", "/dev/null").env("GIT_CONFIG_NOSYSTEM", "1");
        git.env("GIT_COMMITTER_DATE", format!("{date}T12:00:00Z")).env("GIT_AUTHOR_DATE", format!("{date}T12:00:00Z"));
        git.args("-c user.name=test -c user.email=test@example.com -c protocol.file.allow=always".split(' '));
        let output = git.args(arguments.split(' ')).output().unwrap();
        assert!(output.status.success(), "git {arguments}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8_lossy(&output.stdout).trim().to_owned()
    }

    pub fn run(&self, arguments: &str) -> Run {
        let mut command = Command::new(env!("CARGO_BIN_EXE_rocready"));
        command.arg("skips").args(arguments.split_whitespace()).current_dir(self.path("")).env_remove("CLICOLOR_FORCE");
        let output = command.output().unwrap();
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        Run { code: output.status.code().unwrap(), out: text(&output.stdout), err: text(&output.stderr) }
    }

    pub fn report(&self, arguments: &str) -> Value {
        let run = self.run(&format!("--format json {arguments}"));
        serde_json::from_str(&run.out).unwrap_or_else(|_| panic!("no JSON: {}", run.err))
    }
}
