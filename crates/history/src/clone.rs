//! A bare clone, within limits.

use std::fs::{self, File};
use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Result, bail, ensure};
use rocready_process::{Group, Scratch};

use crate::{git, url};

/// The clone's folder, inside its scratch folder.
pub const GIT_DIR: &str = "repository.git";
const POLL_TIME: Duration = Duration::from_millis(20);

#[derive(Clone, Debug)]
pub struct Limits {
    /// How long the clone may take.
    pub time: Duration,
    /// How much it may download.
    pub bytes: u64,
    /// Whether an HTTP server may send git to another address.
    pub follow_redirects: bool,
}

impl Default for Limits {
    fn default() -> Self {
        Self { time: Duration::from_secs(600), bytes: 4 << 30, follow_redirects: true }
    }
}

pub fn clone(url: &str, limits: &Limits, options: &[&str]) -> Result<Scratch> {
    ensure!(url::is_safe(url), "it is not a git URL; give one that starts with {}://", url::SCHEMES.join("://, "));
    let scratch = Scratch::new("clone")?;
    let started = Instant::now();
    let attempt = |options: &[&str]| -> Result<Option<String>> {
        let log = scratch.path().join("log");
        let mut command = git::command(scratch.path());
        command.env("GIT_ALLOW_PROTOCOL", url::SCHEMES.join(":"));
        command.args([
            "-c",
            &format!("http.followRedirects={}", if limits.follow_redirects { "initial" } else { "false" }),
        ]);
        command.args(["clone", "--quiet", "--bare", "--template="]).args(options);
        command.args(["--", url, GIT_DIR]).stdout(std::process::Stdio::null()).stderr(File::create(&log)?);
        let group = Group::spawn(&mut command).map_err(git::cannot_start)?;
        if wait(group, &scratch, limits, started)? {
            return Ok(None);
        }
        Ok(Some(git::complaint(hide_secrets(&String::from_utf8_lossy(&fs::read(log)?), url).as_bytes())))
    };
    let complaint = match attempt(options)? {
        // A server of plain files cannot cut the history short.
        Some(complaint) if complaint.contains("dumb http") => {
            attempt(&options.iter().copied().filter(|option| !option.starts_with("--depth")).collect::<Vec<_>>())?
        }
        other => other,
    };
    match complaint {
        Some(complaint) => bail!("{complaint}; check the address, or clone it yourself and scan the folder"),
        None => Ok(scratch),
    }
}

/// Whether git succeeded.
fn wait(mut git: Group, scratch: &Scratch, limits: &Limits, started: Instant) -> Result<bool> {
    const WAY_OUT: &str = "clone it yourself and scan the folder";
    loop {
        let status = git.poll()?;
        let most = limits.bytes as f64 / f64::from(1 << 20);
        ensure!(size(scratch.path()) <= limits.bytes, "it is larger than the limit of {most:.0} MiB; {WAY_OUT}");
        if let Some(status) = status {
            return Ok(status.success());
        }
        let seconds = limits.time.as_secs_f64();
        ensure!(started.elapsed() < limits.time, "it took longer than the time limit of {seconds} s; {WAY_OUT}");
        std::thread::sleep(POLL_TIME);
    }
}

fn size(folder: &Path) -> u64 {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let sizes = entries.filter_map(|entry| {
        let metadata = entry.metadata().ok()?;
        Some(if metadata.is_dir() { size(&entry.path()) } else { metadata.len() })
    });
    sizes.sum()
}

/// git leaves the password out of most messages, but not a token given as the user or in the query.
fn hide_secrets(text: &str, url: &str) -> String {
    let user = url.split_once("://").and_then(|(_, rest)| Some(format!("{}@", rest.rsplit_once('@')?.0)));
    let query = url.find('?').map(|at| url[at..].to_owned());
    [user, query].into_iter().flatten().fold(text.to_owned(), |text, secret| text.replace(&secret, ""))
}
