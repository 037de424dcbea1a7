//! A leaderboard's folder, which `leaderboard` writes and `serve` adds to.

use std::fs;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use rocready_process::Draft;
use rocready_report::html::leaderboard::{Board, Entry, Standing};
use rocready_report::html::{self, Link};
use rocready_report::scan::json::Report;

use super::source::Source;

const RANKING: &str = "leaderboard.json";
const LONGEST_SLUG: usize = 80;
const BACK: Link = Link { text: "Leaderboard", href: "../index.html" };

pub struct Site {
    /// Canonical.
    folder: PathBuf,
    pub board: Board,
}

impl Site {
    /// Makes the folder if need be. Its ranking is not read.
    pub fn open(folder: &Path) -> Result<Self> {
        let make = || {
            ["projects", "badges"].iter().try_for_each(|part| fs::create_dir_all(folder.join(part)))?;
            folder.canonicalize()
        };
        let folder = make().with_context(|| format!("cannot make a site in {}", folder.display()))?;
        Ok(Self { folder, board: Board::default() })
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    pub fn index(&self) -> PathBuf {
        self.folder.join("index.html")
    }

    pub fn read_ranking(&mut self) -> Result<()> {
        let file = self.folder.join(RANKING);
        let read = || {
            let board = Board::read(&crate::input::report_text(&file)?).map_err(anyhow::Error::msg)?;
            ensure!(board.entries().iter().all(|entry| is_slug(&entry.slug)), "a project's slug is no plain name");
            Ok(board)
        };
        if file.exists() {
            self.board = read().with_context(|| format!("cannot read {}; mend it or move it away", file.display()))?;
        }
        Ok(())
    }

    /// Writes a project's page, report and badge, and ranks it. Returns the page's path in the site.
    pub fn add(&mut self, report: &Report) -> Result<String> {
        let entry = self.entry_of(report);
        self.store(entry, report)
    }

    /// As [`Site::add`], in place of any entry with the same URL.
    pub fn renew(&mut self, report: &Report) -> Result<String> {
        let mut entry = self.entry_of(report);
        if let Some(old) = self.board.entries().iter().find(|old| old.url.is_some() && old.url == entry.url) {
            entry.slug.clone_from(&old.slug);
        }
        self.store(entry, report)
    }

    pub fn add_failure(&mut self, source: &Source, error: &anyhow::Error) {
        let entry = self.entry(&source.name(), source.public_url());
        self.board.put(Entry { failure: Some(format!("{error:#}")), ..entry });
    }

    pub fn write_ranking(&self) -> Result<()> {
        // A badge from an earlier run must not go on showing a score.
        let mut failed = self.board.entries().iter().filter(|entry| entry.failure.is_some());
        failed.try_for_each(|entry| self.write_badge(entry))?;
        self.write(RANKING, |out| self.board.write_json(out))?;
        self.write("index.html", |out| self.board.write_page(None, out))
    }

    /// The file of the site at `path`, if it belongs to a ranked project and no link leads it out of the folder.
    pub fn file(&self, path: &str) -> Option<PathBuf> {
        let is_of = |entry: &Entry| files_of(&entry.slug).iter().any(|file| file == path);
        if path != RANKING && !self.board.entries().iter().any(is_of) {
            return None;
        }
        self.folder.join(path).canonicalize().ok().filter(|file| file.starts_with(&self.folder) && file.is_file())
    }

    fn entry_of(&self, report: &Report) -> Entry {
        let origin = report.origin.as_ref();
        let url = origin.and_then(|origin| rocready_history::url::public(origin.url.as_deref()?));
        let mut entry = self.entry(report.name.as_deref().unwrap_or("project"), url);
        entry.commit = origin.map(|origin| origin.commit.clone());
        entry.standing = Some(Standing::of(report));
        entry
    }

    fn entry(&self, name: &str, url: Option<String>) -> Entry {
        let name = with_owner(name, url.as_deref());
        let stem = slug(&name);
        let is_free = |slug: &String| self.board.entries().iter().all(|entry| entry.slug != *slug);
        let mut slugs = std::iter::once(stem.clone()).chain((2..).map(|number| format!("{stem}-{number}")));
        Entry { slug: slugs.find(is_free).unwrap_or_default(), name, url, commit: None, standing: None, failure: None }
    }

    fn store(&mut self, entry: Entry, report: &Report) -> Result<String> {
        let [page, data, _] = files_of(&entry.slug);
        self.write(&page, |out| html::scan::write(report, Some(BACK), out))?;
        self.write(&data, |out| report.write(out))?;
        self.write_badge(&entry)?;
        self.board.put(entry);
        Ok(page)
    }

    fn write_badge(&self, entry: &Entry) -> Result<()> {
        let [.., badge] = files_of(&entry.slug);
        self.write(&badge, |out| writeln!(out, "{}", html::badge(entry)))
    }

    /// Replaces a file whole. A link in its place is replaced too, never written through.
    fn write(&self, path: &str, render: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
        let file = self.folder.join(path);
        let write = || {
            let mut draft = Draft::beside(&file)?;
            let mut out = BufWriter::new(draft.file());
            render(&mut out)?;
            out.flush()?;
            drop(out);
            draft.close()?.commit()
        };
        write().with_context(|| format!("cannot write {}", file.display()))
    }
}

fn files_of(slug: &str) -> [String; 3] {
    [format!("projects/{slug}.html"), format!("projects/{slug}.json"), format!("badges/{slug}.svg")]
}

/// `owner/name` where the URL ends so, which tells a fork from its upstream.
fn with_owner(name: &str, url: Option<&str>) -> String {
    let owner = url.and_then(|url| {
        let (_, path) = url.split_once("://")?.1.split_once('/')?;
        path.strip_suffix(name)?.strip_suffix('/')?.rsplit('/').next()
    });
    owner.map_or_else(|| name.to_owned(), |owner| format!("{owner}/{name}"))
}

/// A name that is the same file on every file system, and needs no escape in an address.
fn slug(name: &str) -> String {
    let words = name.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    let mut slug = words.collect::<Vec<_>>().join("-").to_ascii_lowercase();
    slug.truncate(LONGEST_SLUG);
    if slug.is_empty() { "project".to_owned() } else { slug }
}

fn is_slug(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_name_gives_a_plain_slug() {
        assert_eq!(["../<A> b.c", "模型", "NVIDIA/apex"].map(slug), ["a-b-c", "project", "nvidia-apex"]);
    }

    #[test]
    fn the_owner_is_named_only_for_the_repository_itself() {
        assert_eq!(with_owner("apex", Some("https://github.com/ROCm/apex")), "ROCm/apex");
        assert_eq!(with_owner("csrc", Some("https://github.com/ROCm/apex")), "csrc");
        assert_eq!(with_owner("apex", Some("https://example.com/apex")), "apex");
    }
}
