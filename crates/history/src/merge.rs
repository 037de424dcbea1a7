//! Trial merges, which write only to a [`Workspace`].

use anyhow::{Result, ensure};

use crate::{Commit, Workspace, git};

struct Merged {
    tree: String,
    is_clean: bool,
    conflicts: Vec<String>,
}

impl Workspace<'_> {
    /// The sorted paths that a merge of the two would leave in conflict.
    pub fn conflicts(&self, ours: &Commit, theirs: &Commit) -> Result<Vec<String>> {
        Ok(self.merge(ours, theirs)?.conflicts)
    }

    /// Whether `git cherry-pick` of `commit` onto `target` would change something, with no conflict. To look for
    /// renames takes git many times as long, so a caller who knows of none gives the commit's `paths`.
    pub fn picks_cleanly(&self, commit: &Commit, target: &Commit, paths: Option<&[String]>) -> Result<bool> {
        let tree = match paths {
            Some(paths) => self.tree_of_only(target, paths, &format!("index-{commit}"))?,
            None => git::line(self.repository().git().args(["rev-parse", &format!("{target}^{{tree}}")]))?,
        };
        // Before git 2.40 a merge takes no base, so the target's files are put on top of the commit's parent.
        let merged = self.merge(&self.commit(&tree, Some(&format!("{commit}^")))?, commit)?;
        Ok(merged.is_clean && merged.tree != tree)
    }

    /// Older versions of git ignore `merge.renames`, but find none in a tree with no other files.
    fn tree_of_only(&self, commit: &Commit, paths: &[String], index: &str) -> Result<String> {
        let git = |arguments: &[&str]| {
            let mut command = self.repository().git();
            command.env("GIT_INDEX_FILE", self.file(index)).arg("--literal-pathspecs").args(arguments);
            command
        };
        let entries = git::output(git(&["ls-tree", "-r", "-z", "--full-tree", commit.as_str(), "--"]).args(paths))?;
        let update = git(&["update-index", "-z", "--index-info"]);
        let ((), is_done) = git::converse(update, &String::from_utf8(entries)?, |_| Ok(()))?;
        ensure!(is_done, "git cannot write an index");
        git::line(&mut git(&["write-tree", "--missing-ok"]))
    }

    fn merge(&self, ours: &Commit, theirs: &Commit) -> Result<Merged> {
        let mut command = self.repository().git();
        command.args([
            "merge-tree",
            "--write-tree",
            "--name-only",
            "--no-messages",
            "-z",
            ours.as_str(),
            theirs.as_str(),
        ]);
        let output = command.output().map_err(git::cannot_start)?;
        let listing = String::from_utf8_lossy(&output.stdout);
        let mut fields = listing.split_terminator('\0');
        let tree = fields.next().filter(|_| matches!(output.status.code(), Some(0 | 1)));
        ensure!(output.status.code() != Some(129), "a trial merge needs git 2.38 or later");
        ensure!(tree.is_some(), "{}", git::complaint(&output.stderr));
        // A file that is in the way of a folder is named after its side.
        let suffixes = [format!("~{ours}"), format!("~{theirs}")];
        let plain = |path: &str| suffixes.iter().find_map(|end| path.strip_suffix(end)).unwrap_or(path).to_owned();
        let mut conflicts: Vec<String> = fields.map(plain).collect();
        conflicts.sort();
        conflicts.dedup();
        Ok(Merged { tree: tree.unwrap_or_default().to_owned(), is_clean: output.status.success(), conflicts })
    }
}
