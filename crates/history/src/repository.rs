use std::fmt;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, bail};
use rocready_process::Scratch;

use crate::{Limits, clone, git, url};

/// The full id of a commit, which git can take for nothing else.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Commit(String);

impl Commit {
    pub(crate) fn parse(text: String) -> Option<Self> {
        (text.len() >= 40 && text.bytes().all(|byte| byte.is_ascii_hexdigit())).then_some(Self(text))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for Commit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}

/// A user's work tree, or a temporary clone that goes when this is dropped.
pub struct Repository {
    top: PathBuf,
    clone: Option<Scratch>,
    /// Whether the user's own git settings are left out too.
    is_isolated: bool,
}

impl Repository {
    /// The repository whose work tree holds `folder`.
    pub fn holding(folder: &Path) -> Result<Self> {
        let folder = folder.canonicalize().with_context(|| format!("cannot open {}", folder.display()))?;
        let way_up = git::line(git::command(&folder).args(["rev-parse", "--show-cdup"]))?;
        Ok(Self { top: folder.join(way_up).canonicalize()?, clone: None, is_isolated: false })
    }

    /// Fetches the newest commit of the default branch at `url`.
    pub fn clone_url(url: &str, limits: &Limits) -> Result<Self> {
        Self::cloned(url, limits, &["--single-branch", "--no-tags", "--depth=1"])
    }

    /// Fetches the whole history at `url`: of every branch and tag, or of the default branch alone. What the clone
    /// `beside` holds is not fetched again, so that one must outlive this.
    pub fn clone_history(url: &str, limits: &Limits, every_branch: bool, beside: Option<&Self>) -> Result<Self> {
        let reference = beside.map(|other| format!("--reference-if-able={}", other.top.join(clone::GIT_DIR).display()));
        let extent: &[&str] = if every_branch { &[] } else { &["--single-branch", "--no-tags"] };
        Self::cloned(url, limits, &[extent, reference.as_deref().as_slice()].concat())
    }

    fn cloned(url: &str, limits: &Limits, options: &[&str]) -> Result<Self> {
        let scratch =
            clone::clone(url, limits, options).with_context(|| format!("cannot clone {}", url::redacted(url)))?;
        Ok(Self { top: scratch.path().to_owned(), clone: Some(scratch), is_isolated: false })
    }

    pub(crate) fn isolated(scratch: Scratch) -> Self {
        Self { top: scratch.path().to_owned(), clone: Some(scratch), is_isolated: true }
    }

    /// The repository whose work tree or bare folder is `folder` itself.
    pub fn at(folder: &Path) -> Result<Option<Self>> {
        let is_bare = folder.join("HEAD").is_file() && folder.join("objects").is_dir();
        (is_bare || folder.join(".git").exists()).then(|| Self::holding(folder)).transpose()
    }

    /// The top of the work tree, canonical.
    pub fn top(&self) -> &Path {
        &self.top
    }

    pub(crate) fn git(&self) -> Command {
        let mut command = git::command(&self.top);
        command.args(self.clone.iter().flat_map(|_| ["--git-dir", clone::GIT_DIR]));
        if self.is_isolated {
            command.envs([
                ("GIT_CONFIG_GLOBAL", "/dev/null"),
                ("GIT_CONFIG_NOSYSTEM", "1"),
                ("GIT_ATTR_NOSYSTEM", "1"),
            ]);
            command.args(["-c", "core.attributesFile=/dev/null", "-c", "core.excludesFile=/dev/null"]);
        }
        command
    }

    fn verify(&self, name: &str) -> Option<String> {
        let is_option = name.starts_with('-');
        (!is_option).then(|| git::line(self.git().args(["rev-parse", "--verify", "--quiet", name])).ok())?
    }

    /// The commit that `revision` names, if the repository has it.
    pub fn find(&self, revision: &str) -> Option<Commit> {
        // In two steps, since a suffix would become part of a name such as `:/text`.
        Commit::parse(self.verify(&format!("{}^{{commit}}", self.verify(revision)?))?)
    }

    /// As [`Repository::find`], with an error that gives the way out.
    pub fn resolve(&self, revision: &str) -> Result<Commit> {
        if let Some(commit) = self.find(revision) {
            return Ok(commit);
        }
        let shown = revision.escape_debug();
        if revision.contains("..") {
            bail!("`{shown}` is a range; give one revision, such as the one that `git merge-base` prints");
        }
        if git::line(self.git().args(["rev-parse", "--is-shallow-repository"]))? == "true" {
            bail!(
                "this shallow clone has no revision `{shown}`; fetch it, or run `git fetch --unshallow` \
                 (with actions/checkout, set `fetch-depth: 0`)"
            );
        }
        bail!("unknown revision `{shown}`; give a commit, branch or tag that `git log` takes, or `git fetch` it first")
    }

    /// Whether the branch that is checked out has no commit yet.
    pub fn is_unborn(&self) -> bool {
        self.verify("HEAD").is_none()
    }

    /// Whether `commit` has a file or folder at `path`, which is empty for the top.
    pub fn has_path(&self, commit: &Commit, path: &str) -> bool {
        self.verify(&format!("{commit}:{path}")).is_some()
    }

    /// Where the work tree came from, as [`url::public`] gives it.
    pub fn public_url(&self) -> Option<String> {
        url::public(&git::line(self.git().args(["config", "--get", "remote.origin.url"])).ok()?)
    }

    /// As [`Repository::public_url`], for the remote that `revision` is a branch of, or that it tracks. `None` for any
    /// other revision, unless there is only one remote.
    pub fn public_url_of(&self, revision: &str) -> Option<String> {
        let remotes = git::line(self.git().arg("remote")).ok()?;
        let tracked =
            ["rev-parse", "--abbrev-ref", "--verify", "--end-of-options", &format!("{revision}@{{upstream}}")];
        let branch = git::line(self.git().args(tracked)).unwrap_or_else(|_| revision.to_owned());
        let is_its = |remote: &&str| rocready_core::path::is_under(&branch, remote) || *remote == remotes;
        let setting = format!("remote.{}.url", remotes.lines().find(is_its)?);
        url::public(&git::line(self.git().args(["config", "--get", &setting])).ok()?)
    }

    /// The paths in the index, from the top.
    pub fn tracked(&self) -> Result<Vec<String>> {
        let listing = git::output(self.git().args(["ls-files", "-z", "--cached"]))?;
        Ok(String::from_utf8_lossy(&listing).split_terminator('\0').map(str::to_owned).collect())
    }
}
