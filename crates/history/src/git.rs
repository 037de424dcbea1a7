//! How git is started.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, anyhow, ensure};

const SETTINGS: [&str; 6] = [
    "core.hooksPath=/dev/null",
    "core.fsmonitor=false",
    "submodule.recurse=false",
    "gc.auto=0",
    "maintenance.auto=false",
    "credential.interactive=false",
];

const ENVIRONMENT: [(&str, &str); 11] = [
    // No transport at all, so that a partial clone cannot fetch; a clone names the ones that it takes.
    ("GIT_ALLOW_PROTOCOL", ""),
    ("GIT_NO_LAZY_FETCH", "1"),
    ("GIT_NO_REPLACE_OBJECTS", "1"),
    ("GIT_OPTIONAL_LOCKS", "0"),
    ("GIT_TERMINAL_PROMPT", "0"),
    ("GIT_ASKPASS", ""),
    ("GCM_INTERACTIVE", "never"),
    // ssh puts every question to a program that declines.
    ("SSH_ASKPASS", "false"),
    ("SSH_ASKPASS_REQUIRE", "force"),
    // Into a pipe, git would write each line of a listing by itself.
    ("GIT_FLUSH", "0"),
    ("LC_ALL", "C"),
];

/// Set inside hooks, where they would point every command at the hook's own repository.
const LOCATING_VARIABLES: [&str; 7] = [
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_COMMON_DIR",
    "GIT_INDEX_FILE",
    "GIT_OBJECT_DIRECTORY",
    "GIT_NAMESPACE",
    "GIT_PREFIX",
];

const MAX_COMPLAINT_CHARS: usize = 400;

pub fn command(folder: &Path) -> Command {
    let mut command = Command::new("git");
    command.current_dir(folder).envs(ENVIRONMENT).stdin(Stdio::null());
    command.args(SETTINGS.iter().flat_map(|setting| ["-c", setting]));
    for name in LOCATING_VARIABLES {
        command.env_remove(name);
    }
    command
}

/// What the command prints, or its complaint as the error.
pub fn output(command: &mut Command) -> Result<Vec<u8>> {
    let output = command.output().map_err(cannot_start)?;
    ensure!(output.status.success(), "{}", complaint(&output.stderr));
    Ok(output.stdout)
}

/// As [`output`], for an answer of one line.
pub fn line(command: &mut Command) -> Result<String> {
    Ok(String::from_utf8_lossy(&output(command)?).trim_end_matches(['\r', '\n']).to_owned())
}

/// Feeds the command all of `input` while `read` takes its output. Also tells whether the command succeeded.
pub fn converse<T>(
    mut command: Command,
    input: &str,
    read: impl FnOnce(&mut dyn BufRead) -> Result<T>,
) -> Result<(T, bool)> {
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
    let mut child = command.spawn().map_err(cannot_start)?;
    let (mut requests, answers) = child.stdin.take().zip(child.stdout.take()).context("git has no pipes")?;
    // With the usual pipe, the two processes spend more time in waking each other than in copying.
    #[cfg(target_os = "linux")]
    let _ = rustix::pipe::fcntl_setpipe_size(&answers, 1 << 20);
    let result = std::thread::scope(|scope| {
        scope.spawn(move || requests.write_all(input.as_bytes()));
        // Closing the pipe ends a git that has more to say, and with it the writer.
        read(&mut BufReader::with_capacity(1 << 18, answers))
    });
    let status = child.wait()?;
    Ok((result?, status.success()))
}

/// As [`converse`], for the records of a `-z` listing. It has a limit, since a few small objects can describe a tree
/// without end.
pub fn records<T>(
    command: Command,
    input: &str,
    most_bytes: u64,
    read: impl FnOnce(&mut dyn Iterator<Item = String>) -> T,
) -> Result<(T, bool)> {
    let text = |record| String::from_utf8(record).unwrap_or_else(|bad| String::from_utf8_lossy(bad.as_bytes()).into());
    converse(command, input, |out| {
        let mut listing = out.take(most_bytes + 1);
        let result = read(&mut (&mut listing).split(0).map_while(Result::ok).map(text));
        ensure!(listing.limit() > 0, "git's list of files is larger than the limit of {} MiB", most_bytes >> 20);
        Ok(result)
    })
}

pub fn cannot_start(error: io::Error) -> anyhow::Error {
    anyhow!("cannot run git: {error}; install it and put it on PATH")
}

/// git's standard error as one short line. A server writes part of it, so it holds no control characters.
pub fn complaint(stderr: &[u8]) -> String {
    let text = String::from_utf8_lossy(stderr);
    let words = text.split(|c: char| c.is_whitespace() || c.is_control());
    let words: Vec<&str> = words.filter(|word| !["", "fatal:"].contains(word)).collect();
    let said: String = words.join(" ").chars().take(MAX_COMPLAINT_CHARS).collect();
    if said.is_empty() { "git failed".to_owned() } else { format!("git says: {}", said.trim_end_matches('.')) }
}
