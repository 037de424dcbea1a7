//! What is found about one fork.

use rocready_history::timeline::Date;
use rocready_history::{Commit, Logged};

#[derive(Clone, Debug)]
pub struct Stamp {
    pub commit: Commit,
    /// A plain folder has none.
    pub date: Option<Date>,
}

#[derive(Debug)]
pub struct Drift {
    pub upstream: Stamp,
    pub fork: Stamp,
    pub merge_base: Option<Stamp>,
    /// The day that ages count to.
    pub today: Option<Date>,
    pub ahead: usize,
    pub behind: usize,
    /// The fork's own commits but merges, oldest first.
    pub commits: Vec<Verdict>,
    /// Those with lines of the fork, most fork-only lines first.
    pub files: Vec<Share>,
    pub folders: Vec<Share>,
    pub conflicts: Vec<String>,
    /// Whether a trial merge found the conflicts; else they are estimated.
    pub has_merged: bool,
    /// Source files whose fork-only work has no test beside it.
    pub untested: Vec<Share>,
    pub deleted_tests: Vec<String>,
    pub disabled_tests: Vec<String>,
    pub suggestions: Vec<Suggestion>,
    /// The fork-only commits that are not suggested, each with the first reason that was found.
    pub held_back: Vec<(Hold, Commit)>,
    /// Set where the files were compared in place of the commits.
    pub trees: Option<Trees>,
    pub history: Option<Vec<Month>>,
    /// Whether all of the fork's own work could be read.
    pub is_complete: bool,
    pub problems: Vec<String>,
    /// The paths of which the repository lacks a version.
    pub missing_files: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Status {
    Upstreamed,
    PartlyUpstreamed,
    ForkOnly,
    Undone,
    /// The repository lacks its contents.
    Unknown,
}

/// The way by which work reached upstream.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Route {
    /// Cherry-picked or rebased, in either direction.
    Picked,
    Reworded,
    Squashed,
    /// To another path.
    Moved,
}

#[derive(Clone, Debug)]
pub struct Verdict {
    pub commit: Logged,
    pub status: Status,
    /// Whether nothing that could change the status is missing.
    pub is_certain: bool,
    pub route: Option<Route>,
    /// The upstream commits that hold its work, the one with most first.
    pub evidence: Vec<Logged>,
    /// The fork commit that took most of an undone one away, and the one that it takes back itself.
    pub undone_by: Option<Commit>,
    pub undoes: Option<Commit>,
    /// Its significant changes by what became of them.
    pub changes: Changes,
    pub fork_only_lines: usize,
    pub files: usize,
    /// The same for commits that make the same change, also in another fork.
    pub fingerprint: u64,
}

/// Added lines, deleted lines, and files where no line shows the change.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Changes {
    pub upstream: usize,
    pub fork_only: usize,
    pub gone: usize,
}

/// The surviving lines of the fork in a file or a folder.
#[derive(Clone, Debug, Default)]
pub struct Share {
    pub path: String,
    /// How many of its files have fork-only lines.
    pub files: usize,
    pub fork_only_lines: usize,
    pub upstreamed_lines: usize,
    /// When each fork-only line was written, oldest first.
    pub dates: Vec<Date>,
}

#[derive(Clone, Debug)]
pub struct Suggestion {
    pub commit: Logged,
    pub paths: Vec<String>,
    pub added_lines: usize,
    pub removed_lines: usize,
    pub has_test: bool,
}

/// Why a commit is not suggested. Those that are nearest to being one come first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Hold {
    NotTried,
    Conflicts,
    Dependent,
    Large,
    Rewritten,
    NoPlace,
    OnlySkips,
    Redirects,
    Pins,
    Uncertain,
}

impl Hold {
    /// Its id, and its meaning.
    pub fn words(self) -> (&'static str, &'static str) {
        match self {
            Self::NotTried => ("not-tried", "It was not tried, since others come before it"),
            Self::Conflicts => ("conflicts", "It does not apply cleanly, and needs a rebase"),
            Self::Dependent => ("dependent", "It uses a name from an earlier fork commit"),
            Self::Large => ("large", "It has over 200 lines or 10 files"),
            Self::Rewritten => ("rewritten", "The fork has rewritten it since"),
            Self::NoPlace => ("no-place", "It changes a binary, or a file that upstream lacks"),
            Self::OnlySkips => ("only-skips", "It only skips tests"),
            Self::Redirects => ("redirects", "It points a build at another repository"),
            Self::Pins => ("pins", "It only changes pinned versions"),
            Self::Uncertain => ("uncertain", "The clone lacks files that would show its status"),
        }
    }
}

#[derive(Debug, Default)]
pub struct Trees {
    pub same: usize,
    pub differences: Vec<Difference>,
}

#[derive(Debug)]
pub struct Difference {
    pub path: Option<String>,
    pub upstream_path: Option<String>,
    pub fork_only_lines: usize,
    pub upstream_only_lines: usize,
}

#[derive(Debug)]
pub struct Month {
    /// Such as `2026-05`.
    pub label: String,
    pub date: Date,
    pub fork: Commit,
    pub upstream: Option<Commit>,
    pub ahead: usize,
    pub behind: usize,
    pub fork_only_lines: usize,
    pub files: usize,
}

impl Drift {
    pub(crate) fn between(upstream: Stamp, fork: Stamp, as_of: Option<Date>) -> Self {
        Self {
            today: as_of.or(upstream.date.max(fork.date)),
            upstream,
            fork,
            merge_base: None,
            ahead: 0,
            behind: 0,
            commits: Vec::new(),
            files: Vec::new(),
            folders: Vec::new(),
            conflicts: Vec::new(),
            has_merged: false,
            untested: Vec::new(),
            deleted_tests: Vec::new(),
            disabled_tests: Vec::new(),
            suggestions: Vec::new(),
            held_back: Vec::new(),
            trees: None,
            history: None,
            is_complete: true,
            problems: Vec::new(),
            missing_files: Vec::new(),
        }
    }

    pub fn fork_only_lines(&self) -> usize {
        self.files.iter().map(|file| file.fork_only_lines).sum()
    }

    /// The fork-only lines, and the fork's lines that upstream has too.
    pub fn surviving_lines(&self) -> usize {
        self.files.iter().map(|file| file.fork_only_lines + file.upstreamed_lines).sum()
    }

    pub fn count(&self, status: Status) -> usize {
        self.commits.iter().filter(|verdict| verdict.status == status).count()
    }

    /// How many days before the report's day `date` is.
    pub fn age(&self, date: Date) -> usize {
        self.today.map_or(0, |today| today.days_since(date).max(0) as usize)
    }

    /// Makes paths relative to `folder`, which holds them all.
    pub fn enter(&mut self, folder: &str) {
        let shares =
            self.files.iter_mut().chain(&mut self.folders).chain(&mut self.untested).map(|share| &mut share.path);
        let lists = [&mut self.conflicts, &mut self.deleted_tests, &mut self.disabled_tests, &mut self.missing_files];
        let suggested = self.suggestions.iter_mut().flat_map(|suggestion| &mut suggestion.paths);
        let compared = self.trees.iter_mut().flat_map(|trees| &mut trees.differences).flat_map(|file| &mut file.path);
        for path in shares.chain(lists.into_iter().flatten()).chain(suggested).chain(compared) {
            if let Some(rest) = path.strip_prefix(folder).filter(|rest| rest.is_empty() || rest.starts_with('/')) {
                *path = rest.trim_start_matches('/').to_owned();
            }
        }
    }

    pub(crate) fn lacks(&mut self, problem: String) {
        self.is_complete = false;
        self.problems.push(problem);
    }

    /// `paths` are files of the fork whose lines could not be compared.
    pub(crate) fn lacks_lines_of(&mut self, paths: &[&str]) {
        let limit = crate::content::MAX_TEXT_BYTES >> 20;
        for path in paths {
            self.lacks(format!(
                "the lines of {path} are not counted, since a version of it is binary or larger than the limit of \
                 {limit} MiB; --exclude leaves it out"
            ));
        }
    }

    pub(crate) fn lacks_files(&mut self, paths: Vec<String>) {
        if let Some(first) = paths.first() {
            let more = if paths.len() > 1 { format!(" and {} more", paths.len() - 1) } else { String::new() };
            self.problems.push(format!(
                "the repository lacks versions of {first}{more}, whose lines are not counted; {}",
                crate::FETCH_ALL
            ));
        }
        self.missing_files = paths;
    }
}

impl Share {
    pub fn oldest(&self) -> Option<Date> {
        self.dates.first().copied()
    }

    pub fn median(&self) -> Option<Date> {
        self.dates.get(self.dates.len() / 2).copied()
    }
}

impl Verdict {
    /// When the commit was written.
    pub fn date(&self) -> Date {
        Date::from_timestamp(self.commit.authored)
    }

    /// Whether upstream had the work first. A pick keeps the author's date, so there the later commit is the copy.
    pub fn came_from_upstream(&self) -> bool {
        let made = if self.route == Some(Route::Picked) { self.commit.committed } else { self.commit.authored };
        self.evidence.first().is_some_and(|main| main.committed < made)
    }

    pub(crate) fn unknown(commit: &Logged) -> Self {
        Self {
            commit: commit.clone(),
            status: Status::Unknown,
            is_certain: false,
            route: None,
            evidence: Vec::new(),
            undone_by: None,
            undoes: None,
            changes: Changes::default(),
            fork_only_lines: 0,
            files: 0,
            fingerprint: 0,
        }
    }
}

impl Status {
    pub const ALL: [Self; 5] = [Self::Upstreamed, Self::PartlyUpstreamed, Self::ForkOnly, Self::Undone, Self::Unknown];

    pub fn name(self) -> &'static str {
        match self {
            Self::Upstreamed => "upstreamed",
            Self::PartlyUpstreamed => "partly-upstreamed",
            Self::ForkOnly => "fork-only",
            Self::Undone => "undone",
            Self::Unknown => "unknown",
        }
    }
}

impl Route {
    pub fn name(self) -> &'static str {
        match self {
            Self::Picked => "picked",
            Self::Reworded => "reworded",
            Self::Squashed => "squashed",
            Self::Moved => "moved",
        }
    }
}
