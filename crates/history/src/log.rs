//! Commits and their ancestry.

use anyhow::{Context, Result, ensure};

use crate::{Commit, Repository, git};

#[derive(Clone, Debug)]
pub struct Logged {
    pub id: Commit,
    pub parents: Vec<Commit>,
    /// Seconds since 1970.
    pub authored: i64,
    pub committed: i64,
    pub author: String,
    pub subject: String,
}

impl Repository {
    /// The commits that `tips` reach and `stop` does not, each after its parents.
    pub fn log(&self, tips: &[&Commit], stop: Option<&Commit>) -> Result<Vec<Logged>> {
        let stop = stop.map(|stop| format!("^{stop}"));
        let tips = tips.iter().map(|tip| tip.as_str());
        self.logged(["--topo-order", "--reverse"].into_iter().chain(tips).chain(stop.as_deref()))
    }

    pub fn describe(&self, commit: &Commit) -> Result<Logged> {
        self.logged(["--no-walk", commit.as_str()])?.pop().with_context(|| format!("git cannot read {commit:.12}"))
    }

    fn logged<'a>(&self, arguments: impl IntoIterator<Item = &'a str>) -> Result<Vec<Logged>> {
        let mut command = self.git();
        command.args([
            "rev-list",
            "--no-commit-header",
            "--encoding=UTF-8",
            "--format=%H%x00%P%x00%at%x00%ct%x00%an%x00%s",
        ]);
        let listing = git::output(command.args(arguments).arg("--"))?;
        Ok(String::from_utf8_lossy(&listing).split('\n').filter_map(parse).collect())
    }

    /// The newest commit that all of `commits` reach, if there is one.
    pub fn merge_base(&self, commits: &[&Commit]) -> Result<Option<Commit>> {
        let mut command = self.git();
        command.args(["merge-base", "--octopus"]).args(commits.iter().map(|commit| commit.as_str()));
        let output = command.output().map_err(git::cannot_start)?;
        ensure!(output.status.success() || output.stderr.is_empty(), "{}", git::complaint(&output.stderr));
        Ok(Commit::parse(String::from_utf8_lossy(&output.stdout).trim().to_owned()))
    }

    /// How many commits `tip` reaches, itself included.
    pub fn count(&self, tip: &Commit) -> Result<usize> {
        Ok(git::line(self.git().args(["rev-list", "--count", tip.as_str(), "--"]))?.parse()?)
    }

    /// Where the branch at `tip` stood at `time`: the newest of its first parents that was committed by then.
    pub fn as_of(&self, tip: &Commit, time: i64) -> Result<Option<Commit>> {
        let until = format!("--min-age={time}");
        let arguments = ["rev-list", "--first-parent", "--max-count=1", &until, tip.as_str(), "--"];
        Ok(Commit::parse(git::line(self.git().args(arguments))?))
    }
}

fn parse(record: &str) -> Option<Logged> {
    let mut fields = record.splitn(6, '\0');
    Some(Logged {
        id: Commit::parse(fields.next()?.to_owned())?,
        parents: fields.next()?.split(' ').filter_map(|id| Commit::parse(id.to_owned())).collect(),
        authored: fields.next()?.parse().unwrap_or(0),
        committed: fields.next()?.parse().unwrap_or(0),
        author: fields.next()?.to_owned(),
        subject: fields.next()?.to_owned(),
    })
}
