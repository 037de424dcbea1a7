//! A scratch repository that borrows the objects of others, so that they can be compared and merged unchanged.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use rocready_process::Scratch;

use crate::clone::GIT_DIR;
use crate::{Commit, Repository, git};

/// None of the lenders' settings, hooks or merge drivers count here, and what git writes goes when this is dropped.
pub struct Workspace<'a> {
    repository: Repository,
    /// A lender may be a temporary clone.
    lenders: std::marker::PhantomData<&'a Repository>,
}

impl<'a> Workspace<'a> {
    pub fn over(lenders: &[&'a Repository]) -> Result<Self> {
        let ask = |question: &[&str]| -> Result<BTreeSet<String>> {
            lenders.iter().map(|lender| git::line(lender.git().arg("rev-parse").args(question))).collect()
        };
        let formats = ask(&["--show-object-format"])?;
        ensure!(formats.len() <= 1, "one repository names its objects by SHA-1 and another by SHA-256; give folders");
        let place = |name| ask(&["--path-format=absolute", "--git-path", name]);
        let alternates: String = place("objects")?.iter().map(|folder| quoted(folder) + "\n").collect();

        let scratch = Scratch::new("git")?;
        let git_dir = scratch.path().join(GIT_DIR);
        let format = format!("--object-format={}", formats.first().map_or("sha1", String::as_str));
        git::output(git::command(scratch.path()).args(["init", "--quiet", "--bare", "--template=", &format, GIT_DIR]))?;
        let write = |name: &str, text: &str| {
            fs::write(git_dir.join(name), text).context("cannot write to the temporary folder; set TMPDIR")
        };
        write("objects/info/alternates", &alternates)?;
        let workspace = Self { repository: Repository::isolated(scratch), lenders: std::marker::PhantomData };

        // A history that one lender cuts short may go on in another.
        let lists = place("shallow")?.into_iter().filter_map(|file| fs::read_to_string(file).ok()).collect::<String>();
        let ends: String =
            lists.lines().filter(|end| !workspace.has_parents(end)).flat_map(|end| [end, "\n"]).collect();
        if !ends.is_empty() {
            write("shallow", &ends)?;
        }
        Ok(workspace)
    }

    pub fn repository(&self) -> &Repository {
        &self.repository
    }

    fn has_parents(&self, commit: &str) -> bool {
        git::output(self.repository.git().args(["rev-list", "--max-count=2", commit, "--"])).is_ok()
    }

    /// The commits whose parents a shallow clone left out.
    pub fn shallow_ends(&self) -> Vec<Commit> {
        let list = fs::read_to_string(self.file("shallow")).unwrap_or_default();
        list.lines().filter_map(|id| Commit::parse(id.to_owned())).collect()
    }

    pub(crate) fn file(&self, name: &str) -> PathBuf {
        self.repository.top().join(GIT_DIR).join(name)
    }

    /// A commit, with no parent, of the files in `folder` that its `.gitignore` files leave in.
    pub fn snapshot(&self, folder: &Path) -> Result<Commit> {
        let folder = folder.canonicalize()?;
        let _ = fs::remove_file(self.file("index"));
        let mut add = self.repository.git();
        add.arg("--work-tree").arg(&folder).args(["-c", "core.looseCompression=0", "-c", "core.fsync=none"]);
        git::output(add.args(["add", "--all"]))?;
        let tree = git::line(self.repository.git().arg("write-tree"))?;
        self.commit(&tree, None)
    }

    /// The same tree and parent always give the same commit.
    pub(crate) fn commit(&self, tree: &str, parent: Option<&str>) -> Result<Commit> {
        let mut command = self.repository.git();
        for role in ["AUTHOR", "COMMITTER"] {
            let fields = [("NAME", "rocready"), ("EMAIL", "rocready@invalid"), ("DATE", "@0 +0000")];
            command.envs(fields.map(|(field, value)| (format!("GIT_{role}_{field}"), value)));
        }
        command.args(["commit-tree", "-m", "snapshot", tree]).args(parent.iter().flat_map(|parent| ["-p", parent]));
        Commit::parse(git::line(&mut command)?).context("git made no commit")
    }
}

/// As git reads a path that may hold any character.
fn quoted(path: &str) -> String {
    format!("\"{}\"", path.replace('\\', r"\\").replace('"', "\\\"").replace('\n', r"\n"))
}
