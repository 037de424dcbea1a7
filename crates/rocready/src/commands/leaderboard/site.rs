//! A leaderboard's folder, which `leaderboard` writes and `serve` adds to.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use rocready_process::Draft;
use rocready_report::html::leaderboard::{AddedBy, Board, Entry, Standing};
use rocready_report::html::{self, Link};
use rocready_report::scan::json::Report;

use super::source::Source;
use crate::output::{PAGE_MARK, head};

const INDEX: &str = "index.html";
const RANKING: &str = "leaderboard.json";
const LONGEST_SLUG: usize = 80;
const BACK: Link = Link { text: "Leaderboard", href: "../index.html" };

pub struct Site {
    /// Canonical.
    folder: PathBuf,
    pub board: Board,
}

impl Site {
    /// Makes the folder if need be, and reads its ranking. Fails if its front page is someone else's.
    pub fn open(given: &Path) -> Result<Self> {
        let folder = fs::create_dir_all(given).and_then(|()| given.canonicalize());
        let folder = folder.with_context(|| format!("cannot make a site in {}", given.display()))?;
        let mut site = Self { folder, board: Board::default() };
        ensure!(
            site.may_write(INDEX, |page| page.contains(PAGE_MARK) && page.contains("leaderboard</title>")),
            "cannot make a site in {}: its {INDEX} is not a leaderboard; name another folder",
            given.display()
        );
        site.read_ranking()?;
        Ok(site)
    }

    /// Keeps other writers out until the result is dropped, and takes in what they have written so far.
    pub fn lock(&mut self) -> Result<Option<File>> {
        // Not every system can lock a folder.
        let lock = File::open(&self.folder).ok().filter(|folder| folder.lock().is_ok());
        self.read_ranking()?;
        Ok(lock)
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    pub fn index(&self) -> PathBuf {
        self.folder.join(INDEX)
    }

    fn read_ranking(&mut self) -> Result<()> {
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

    /// Replaces the ranking with `results`, and returns how many earlier entries stay beside them.
    ///
    /// Pasted scans stay. If a project failed, its name may be mistyped, so every earlier score stays.
    pub fn rank(&mut self, results: &[(&Source, Result<Report>)]) -> Result<usize> {
        let earlier = std::mem::take(&mut self.board);
        let has_report =
            |entry: &&Entry| entry.standing.is_some() && self.folder.join(&files_of(&entry.slug)[1]).exists();
        let (mut pasted, mut listed): (Vec<&Entry>, Vec<&Entry>) =
            earlier.entries().iter().filter(has_report).partition(|entry| may_be_pasted(entry));
        pasted.iter().for_each(|&entry| self.board.put(entry.clone()));
        for (source, result) in results {
            let mut entry = match result {
                Ok(report) => self.entry_of(report),
                Err(error) => {
                    Entry { failure: Some(format!("{error:#}")), ..self.entry(&source.name(), source.public_url()) }
                }
            };
            if let Some(place) = pasted.iter().position(|old| (&old.url, &old.name) == (&entry.url, &entry.name)) {
                if result.is_err() {
                    continue;
                }
                let old = pasted.remove(place);
                (entry.slug, entry.added_by) = (old.slug.clone(), old.added_by.or(entry.added_by));
            }
            match result {
                Ok(report) => drop(self.store(entry, report)?),
                Err(_) => self.board.put(entry),
            }
        }
        listed.retain(|entry| results.iter().any(|(_, result)| result.is_err()) && !self.ranks(&entry.slug));
        listed.iter().for_each(|&entry| self.board.put(entry.clone()));
        self.write_ranking()?;
        Ok(pasted.len() + listed.len())
    }

    /// Ranks a pasted scan, in place of any entry with the same URL. Returns its page's path in the site.
    pub fn paste(&mut self, report: &Report) -> Result<String> {
        let mut entry = Entry { added_by: Some(AddedBy::Serve), ..self.entry_of(report) };
        if let Some(old) = self.board.entries().iter().find(|old| old.url.is_some() && old.url == entry.url) {
            entry.slug.clone_from(&old.slug);
        }
        let page = self.store(entry, report)?;
        self.write_ranking().map(|()| page)
    }

    fn write_ranking(&self) -> Result<()> {
        // A badge from an earlier run must not go on showing a score.
        let mut failed = self.board.entries().iter().filter(|entry| entry.failure.is_some());
        failed.try_for_each(|entry| self.write_badge(entry))?;
        self.write(RANKING, |out| self.board.write_json(out))?;
        self.write(INDEX, |out| self.board.write_page(None, out))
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
        let is_free = |slug: &String| !self.ranks(slug) && self.owns_files_of(slug);
        let mut slugs = std::iter::once(stem.clone()).chain((2..).map(|number| format!("{stem}-{number}")));
        let (slug, added_by) = (slugs.find(is_free).unwrap_or_default(), Some(AddedBy::Leaderboard));
        Entry { slug, name, url, commit: None, standing: None, failure: None, added_by }
    }

    fn ranks(&self, slug: &str) -> bool {
        self.board.entries().iter().any(|entry| entry.slug == slug)
    }

    /// Whether each of the three files is absent or was written for a leaderboard.
    fn owns_files_of(&self, slug: &str) -> bool {
        let [page, data, badge] = files_of(slug);
        // A report with no page beside it was saved there by someone else.
        let has_page = self.folder.join(&page).exists();
        self.may_write(&page, |page| page.contains(PAGE_MARK) && page.contains(BACK.href))
            && self.may_write(&data, |data| has_page && data.contains("\"rocready.scan/"))
            && self.may_write(&badge, |badge| badge.contains("<title>ROCm readiness: "))
    }

    /// `is_ours` is asked about the start of the file at `path`, if there is one.
    fn may_write(&self, path: &str, is_ours: impl Fn(&str) -> bool) -> bool {
        let file = self.folder.join(path);
        file.symlink_metadata().is_err() || head(&file).is_some_and(|head| is_ours(&head))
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
            file.parent().map_or(Ok(()), fs::create_dir_all)?;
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

/// An older ranking does not say who added a project, and any with a URL may have come through `serve`.
fn may_be_pasted(entry: &Entry) -> bool {
    entry.added_by.map_or(entry.url.is_some(), |command| command == AddedBy::Serve)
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
