//! A scratch repository with the branches `upstream` and `fork`.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;

pub const SIDES: &str = "--upstream upstream --fork fork";

pub struct History {
    folder: TempDir,
    /// The day of the next commit.
    pub day: Cell<&'static str>,
}

pub struct Run {
    pub code: i32,
    pub out: String,
    pub err: String,
}

/// Lines that no other name gives.
pub fn code(name: &str, lines: usize) -> String {
    (0..lines).map(|line| format!("int {name}_{line}(int x) {{ return x * {line}; }}\n")).collect()
}

impl History {
    pub fn empty() -> Self {
        Self { folder: tempfile::tempdir().unwrap(), day: Cell::new("2024-01-10") }
    }

    /// Both branches start with `files`, and `fork` is checked out.
    pub fn with(files: &[(&str, &str)]) -> Self {
        let history = Self::empty();
        history.git("init -q -b upstream");
        history.commit("start", files);
        history.git("checkout -q -b fork");
        history
    }

    pub fn new() -> Self {
        Self::with(&[("src/core.c", &code("core", 12))])
    }

    pub fn path(&self, relative: &str) -> PathBuf {
        self.folder.path().join(relative)
    }

    pub fn url(&self) -> String {
        format!("file://{}", self.folder.path().display())
    }

    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(path).parent().unwrap()).unwrap();
        fs::write(self.path(path), content).unwrap();
    }

    pub fn commit(&self, subject: &str, files: &[(&str, &str)]) -> String {
        files.iter().for_each(|(path, text)| self.write(path, text));
        self.git("add -A");
        self.git_with(&["commit", "-q", "--allow-empty", "-m", subject]);
        self.git("rev-parse HEAD")
    }

    /// Commits one replacement in a file.
    pub fn change(&self, path: &str, old: &str, new: &str) -> String {
        let text = fs::read_to_string(self.path(path)).unwrap();
        assert!(text.contains(old), "{path} lacks {old}");
        self.commit(&format!("change {path}"), &[(path, &text.replacen(old, new, 1))])
    }

    pub fn revert(&self, commit: &str) -> String {
        self.git(&format!("revert --no-edit {commit}"));
        self.git("rev-parse HEAD")
    }

    pub fn on(&self, branch: &str) -> &Self {
        self.git(&format!("checkout -q {branch}"));
        self
    }

    pub fn git(&self, arguments: &str) -> String {
        self.git_with(&arguments.split(' ').collect::<Vec<_>>())
    }

    fn git_with(&self, arguments: &[&str]) -> String {
        let mut git = Command::new("git");
        git.current_dir(self.path("")).env("GIT_CONFIG_GLOBAL", "/dev/null").env("GIT_CONFIG_NOSYSTEM", "1");
        git.envs(["GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"].map(|name| (name, format!("{}T12:00:00Z", self.day.get()))));
        git.args("-c user.name=test -c user.email=test@example.com -c gc.auto=0 -c maintenance.auto=false".split(' '));
        let output = git.args(arguments).output().unwrap();
        assert!(output.status.success(), "git {arguments:?}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8_lossy(&output.stdout).trim().to_owned()
    }

    /// Also checks that the run leaves no temporary file.
    pub fn run(&self, arguments: &str) -> Run {
        let scratch = tempfile::tempdir().unwrap();
        let mut command = Command::new(env!("CARGO_BIN_EXE_rocready"));
        command.arg("drift").args(arguments.split_whitespace()).current_dir(self.path(""));
        let output = command.env("TMPDIR", scratch.path()).env_remove("CLICOLOR_FORCE").output().unwrap();
        assert_eq!(fs::read_dir(scratch.path()).unwrap().count(), 0, "drift {arguments} leaves files behind");
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        Run { code: output.status.code().unwrap(), out: text(&output.stdout), err: text(&output.stderr) }
    }

    pub fn json(&self, arguments: &str) -> Value {
        let run = self.run(&format!("--format json {arguments}"));
        serde_json::from_str(&run.out).unwrap_or_else(|_| panic!("no JSON: {}", run.err))
    }

    pub fn report(&self) -> Value {
        self.json(SIDES)
    }

    /// The status of each fork commit, oldest first.
    pub fn statuses(&self) -> Vec<String> {
        column(&self.report()["commits"], "status")
    }

    /// The one line of a run that cannot be done.
    pub fn error(&self, arguments: &str) -> String {
        let run = self.run(arguments);
        assert_eq!((run.code, run.out.as_str(), run.err.lines().count()), (2, "", 1), "{}", run.err);
        run.err
    }

    /// Every file, those of `.git` too.
    pub fn contents(&self) -> BTreeMap<PathBuf, Vec<u8>> {
        fn add(folder: &Path, all: &mut BTreeMap<PathBuf, Vec<u8>>) {
            for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
                if path.is_dir() { add(&path, all) } else { drop(all.insert(path.clone(), fs::read(path).unwrap())) }
            }
        }
        let mut all = BTreeMap::new();
        add(self.folder.path(), &mut all);
        all
    }
}

/// One field of each object in a list, as text.
pub fn column(list: &Value, field: &str) -> Vec<String> {
    let text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    list.as_array().unwrap().iter().map(|item| text(&item[field])).collect()
}
