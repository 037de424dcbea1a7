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
        Ok(self.merge(ours, theirs, true)?.conflicts)
    }

    /// Whether `git cherry-pick` of `commit` onto `target` would change something, with no conflict. To look for
    /// renames takes git many times as long.
    pub fn picks_cleanly(&self, commit: &Commit, target: &Commit, with_renames: bool) -> Result<bool> {
        // Before git 2.40 a merge takes no base, so the target's files are put on top of the commit's parent.
        let tree = git::line(self.repository().git().args(["rev-parse", &format!("{target}^{{tree}}")]))?;
        let merged = self.merge(&self.commit(&tree, Some(&format!("{commit}^")))?, commit, with_renames)?;
        Ok(merged.is_clean && merged.tree != tree)
    }

    fn merge(&self, ours: &Commit, theirs: &Commit, with_renames: bool) -> Result<Merged> {
        let mut command = self.repository().git();
        command.args(["-c", &format!("merge.renames={with_renames}")]);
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
