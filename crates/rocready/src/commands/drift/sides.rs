//! Finds what `--upstream` and `--fork` name: a revision, a folder or a URL.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use rocready_history::timeline::Date;
use rocready_history::{Commit, Limits, Repository, Workspace, url};
use rocready_report::drift::Side;

pub struct Opened {
    pub side: Side,
    contents: Contents,
}

enum Contents {
    Commit(Commit),
    /// Files with no history.
    Folder(PathBuf),
}

impl Opened {
    pub fn commit(&self, workspace: &Workspace) -> Result<Commit> {
        match &self.contents {
            Contents::Commit(commit) => Ok(commit.clone()),
            Contents::Folder(folder) => {
                workspace.snapshot(folder).with_context(|| format!("cannot read {}", folder.display()))
            }
        }
    }
}

/// The repositories that the sides are in.
pub struct Sources {
    /// The one at PATH, or why there is none.
    home: Result<Repository>,
    /// PATH from its top, once a side is a revision of it.
    prefix: Option<String>,
    path: PathBuf,
    folders: Vec<Repository>,
    /// With its URL, and whether it has every branch.
    clones: Vec<(String, bool, Repository)>,
}

impl Sources {
    pub fn new(path: &Path) -> Result<Self> {
        let text = path.to_string_lossy();
        let home = if url::is_url(&text) && !path.exists() {
            Ok(Repository::clone_history(&text, &Limits::default(), true, None)?)
        } else {
            path.read_dir().with_context(|| format!("cannot open {}", path.display()))?;
            Repository::holding(path)
        };
        Ok(Self { home, prefix: None, path: path.to_owned(), folders: Vec::new(), clones: Vec::new() })
    }

    pub fn repositories(&self) -> Vec<&Repository> {
        let home = self.home.iter().filter(|_| self.prefix.is_some());
        home.chain(&self.folders).chain(self.clones.iter().map(|(.., clone)| clone)).collect()
    }

    pub fn prefix(&self) -> &str {
        self.prefix.as_deref().unwrap_or_default()
    }

    /// A revision wins over a folder of the same name, which `./` then tells apart.
    pub fn open(&mut self, name: &str, as_of: Option<Date>) -> Result<Opened> {
        let is_revision = self.home.as_ref().is_ok_and(|home| home.find(name).is_some());
        let (place, revision) = match name.rsplit_once('#').filter(|_| !Path::new(name).is_dir()) {
            Some((place, revision)) => (place, Some(revision)),
            None => (name, None),
        };
        let (shown, public, repository, revision) = if !is_revision && Path::new(place).is_dir() {
            let Some(repository) = Repository::at(Path::new(place))? else {
                let is_plain = revision.is_none() && as_of.is_none();
                ensure!(is_plain, "{place} is not the top of a git repository, so it has no revisions or dates");
                return Ok(Opened {
                    side: Side { name: name.to_owned(), url: None },
                    contents: Contents::Folder(place.into()),
                });
            };
            self.folders.push(repository);
            let repository = &self.folders[self.folders.len() - 1];
            (name.to_owned(), repository.public_url(), repository, revision)
        } else if !is_revision && url::is_url(place) {
            let shown = url::redacted(place) + &revision.map(|revision| format!("#{revision}")).unwrap_or_default();
            (shown, url::public(place), self.clone_of(place, revision.is_some())?, revision)
        } else {
            let home = self.home(name)?;
            (name.to_owned(), home.public_url_of(name), home, Some(name))
        };
        let mut commit = repository.resolve(revision.unwrap_or("HEAD"))?;
        if let Some(day) = as_of {
            let then = repository.as_of(&commit, day.last_second())?;
            commit = then.with_context(|| {
                format!("{shown} has no commit by {day}; give a later --as-of, or fetch more history")
            })?;
        }
        Ok(Opened { side: Side { name: shown, url: public }, contents: Contents::Commit(commit) })
    }

    fn home(&mut self, revision: &str) -> Result<&Repository> {
        let home = match &self.home {
            Ok(home) => home,
            Err(error) => bail!(
                "`{}` is not a folder or a URL, and {} has no revisions ({error:#}); give a repository as PATH",
                revision.escape_debug(),
                self.path.display()
            ),
        };
        let folder = self.path.canonicalize().ok();
        let inside = folder.as_deref().and_then(|folder| folder.strip_prefix(home.top()).ok()).unwrap_or(Path::new(""));
        self.prefix = Some(inside.iter().map(|name| name.to_string_lossy()).collect::<Vec<_>>().join("/"));
        Ok(home)
    }

    fn clone_of(&mut self, address: &str, every_branch: bool) -> Result<&Repository> {
        let known = self.clones.iter().position(|(url, has_all, _)| url == address && (*has_all || !every_branch));
        if known.is_none() {
            let beside = self.clones.first().map(|(.., clone)| clone);
            let clone = Repository::clone_history(address, &Limits::default(), every_branch, beside)?;
            self.clones.push((address.to_owned(), every_branch, clone));
        }
        Ok(&self.clones[known.unwrap_or(self.clones.len() - 1)].2)
    }
}
