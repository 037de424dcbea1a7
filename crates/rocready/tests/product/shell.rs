//! A shell in a copy of one of the repository's folders.

use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::TempDir;

use crate::toolchain::tool;

pub struct Shell {
    home: TempDir,
    folder: PathBuf,
}

impl Shell {
    pub fn in_copy_of(folder: &str) -> Self {
        let original = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(folder);
        let home = tempfile::tempdir().unwrap();
        assert!(Command::new("cp").arg("-r").arg(&original).arg(home.path()).status().unwrap().success());
        std::fs::write(home.path().join(".gitconfig"), "[user]\nname = test\nemail = test@example.org\n").unwrap();
        Self { folder: home.path().join(original.file_name().unwrap()), home }
    }

    /// The exit code, and standard output and standard error as a terminal shows them.
    pub fn run(&self, line: &str) -> (i32, String) {
        let program = Path::new(env!("CARGO_BIN_EXE_rocready")).parent().unwrap().to_owned();
        let path = [program, tool("bin"), tool("python/bin"), "/usr/bin".into(), "/bin".into()];
        let mut bash = Command::new("bash");
        // A snapshot takes in the variables.
        bash.env_clear().env("PATH", std::env::join_paths(path).unwrap()).env("HOME", self.home.path());
        bash.env("ROCREADY_TOOLCHAIN", tool("")).env("XDG_CACHE_HOME", env!("CARGO_TARGET_TMPDIR"));
        let done = bash.arg("-c").arg(format!("exec 2>&1; {line}")).current_dir(&self.folder).output().unwrap();
        (done.status.code().unwrap(), String::from_utf8(done.stdout).unwrap())
    }

    /// What a command prints, which must succeed.
    pub fn must(&self, line: &str) -> String {
        let (code, printed) = self.run(line);
        assert_eq!(code, 0, "{line}\n{printed}");
        printed
    }
}
