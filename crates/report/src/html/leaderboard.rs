//! `rocready leaderboard`: the ranking as a page, and as `rocready.leaderboard/1`.

use std::cmp::Reverse;
use std::io::{self, Write};

use askama::Template;
use serde::{Deserialize, Serialize};

use super::Page;
use super::forge::Hosted;
use super::overview::{Overview, platform, tone};
use super::serve::Form;
use super::text::{Number, count, grouped, prose, visible};
use crate::scan::json::{Counts, Gap, GapKind, Report, Status, Verdict};
use crate::wording::short_commit;

const SCHEMA: &str = "rocready.leaderboard/1";

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Board {
    schema: String,
    /// Best first, and those without a score last.
    projects: Vec<Entry>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Entry {
    /// Names the project's page, report and badge.
    pub slug: String,
    pub name: String,
    pub url: Option<String>,
    pub commit: Option<String>,
    /// Exactly one of `standing` and `failure` is there.
    pub standing: Option<Standing>,
    pub failure: Option<String>,
    /// Absent in a ranking of a release that did not record it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub added_by: Option<AddedBy>,
}

/// The command that first ranked a project.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum AddedBy {
    Leaderboard,
    Serve,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Standing {
    /// These two are as in the report. Rankings of format version 1 lack them.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub status: Option<Status>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub gaps: Option<Vec<Gap>>,
    /// Null where the status is unknown.
    pub score: Option<u8>,
    /// The gravest verdict in required code.
    pub worst: Verdict,
    pub label: String,
    pub counts: Counts,
    pub causes: usize,
    pub first_cause: Option<String>,
    pub kernels: usize,
    pub files: usize,
    /// Findings that a saved report had set aside, and that its score therefore leaves out.
    pub ignored: usize,
    pub platform: String,
}

impl Standing {
    pub fn of(report: &Report) -> Self {
        let overview = Overview::of(report);
        Self {
            status: report.status,
            gaps: report.gaps.clone(),
            score: overview.score,
            worst: overview.worst,
            label: overview.label.to_owned(),
            counts: report.counts.clone(),
            causes: report.causes.len(),
            first_cause: report.causes.first().map(|cause| cause.title.clone()),
            kernels: report.kernels,
            files: overview.files,
            ignored: report.ignored.len(),
            platform: platform(report),
        }
    }

    fn tone(&self) -> &'static str {
        tone(self.score, self.worst)
    }

    /// The gaps that may hide required code.
    fn not_judged(&self) -> Vec<&str> {
        let hiding = self.gaps.iter().flatten().filter(|gap| gap.may_hide_required_code());
        hiding
            .map(|gap| if gap.subject == rocready_scan::Gap::EVERYTHING { "all of its code" } else { &gap.subject })
            .collect()
    }

    fn unknown_packages(&self) -> usize {
        self.gaps.iter().flatten().filter(|gap| gap.kind == GapKind::Dependency).count()
    }

    /// Orders the verdict column.
    fn gravity(&self) -> u8 {
        self.worst as u8
    }
}

impl Entry {
    pub fn score(&self) -> Option<u8> {
        self.standing.as_ref()?.score
    }

    /// The name without its owner.
    fn project(&self) -> &str {
        self.name.rsplit('/').next().unwrap_or(&self.name)
    }

    fn hosted(&self) -> Option<Hosted<'_>> {
        Hosted::at(self.url.as_deref()?, self.commit.as_deref()?)
    }
}

impl Default for Board {
    fn default() -> Self {
        Self { schema: SCHEMA.to_owned(), projects: Vec::new() }
    }
}

impl Board {
    pub fn read(text: &str) -> Result<Self, String> {
        let board: Self = serde_json::from_str(text).map_err(|error| format!("it is not a {SCHEMA} file: {error}"))?;
        if board.schema == SCHEMA { Ok(board) } else { Err(format!("it is not a {SCHEMA} file")) }
    }

    pub fn entries(&self) -> &[Entry] {
        &self.projects
    }

    /// Ranks an entry, in place of any with the same slug.
    pub fn put(&mut self, entry: Entry) {
        self.projects.retain(|other| other.slug != entry.slug);
        fn order(entry: &Entry) -> impl Ord {
            (Reverse(entry.score()), entry.standing.is_none(), &entry.slug)
        }
        let place = self.projects.partition_point(|other| order(other) < order(&entry));
        self.projects.insert(place, entry);
    }

    pub fn write_json(&self, out: &mut dyn Write) -> io::Result<()> {
        crate::write_json(self, out)
    }

    /// `form` is the box for a repository's URL, which only a server can answer.
    pub fn write_page(&self, form: Option<&Form>, out: &mut dyn Write) -> io::Result<()> {
        let mut platforms = self.projects.iter().filter_map(|entry| Some(entry.standing.as_ref()?.platform.as_str()));
        let first = platforms.next();
        let platform = first.filter(|first| platforms.all(|other| other == *first));
        let body = Body { rows: self.ranked(), platform, form };
        Page {
            title: "ROCm readiness leaderboard",
            body: &body.render().map_err(io::Error::other)?,
            script: include_str!("../../templates/script/leaderboard.js"),
            served: form.is_some(),
            ..Page::default()
        }
        .write(out)
    }

    /// Equal scores share a rank.
    fn ranked(&self) -> Vec<(Option<usize>, &Entry)> {
        let rank = |score| 1 + self.projects.partition_point(|other| other.score() > Some(score));
        self.projects.iter().map(|entry| (entry.score().map(rank), entry)).collect()
    }
}

#[derive(Template)]
#[template(path = "leaderboard.html")]
struct Body<'a> {
    rows: Vec<(Option<usize>, &'a Entry)>,
    /// What every project was judged for, where that is the same.
    platform: Option<&'a str>,
    form: Option<&'a Form<'a>>,
}

impl Body<'_> {
    /// How many projects have each gravest verdict in required code.
    fn tally(&self) -> [(&'static str, usize, &'static str, &'static str); 4] {
        let standings = || self.rows.iter().filter_map(|(_, entry)| entry.standing.as_ref());
        [
            ("works", "Ready or mostly", "No fault in required code"),
            ("mechanical", "Needs porting", "Known edits are enough"),
            ("risk", "Not safe yet", "May be silently wrong"),
            ("blocker", "Not ready", "Required code is blocked"),
        ]
        .map(|(tone, label, meaning)| {
            (tone, standings().filter(|standing| standing.tone() == tone).count(), label, meaning)
        })
    }
}
