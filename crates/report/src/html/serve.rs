//! What `rocready serve` adds to a leaderboard: the box for a URL, and the page of a scan under way.

use std::io::{self, Write};

use askama::Template;
use serde::Serialize;

use super::{Link, Page};
use crate::wording::listed;

pub struct Form<'a> {
    pub allowed: &'a [String],
    /// What was typed, and why it was not taken.
    pub url: &'a str,
    pub refusal: Option<&'a str>,
    /// The scans that are under way or have failed.
    pub jobs: &'a [Job],
}

#[derive(Clone)]
pub struct Job {
    pub number: u64,
    pub url: String,
    pub status: Status,
}

impl Form<'_> {
    pub(super) fn allowed_in_words(&self) -> String {
        let short = |prefix: &String| prefix.trim_start_matches("https://").trim_end_matches('/').to_owned();
        if self.allowed.is_empty() {
            "no address".to_owned()
        } else {
            listed(&Vec::from_iter(self.allowed.iter().map(short)))
        }
    }
}

/// How far a scan has come.
#[derive(Clone, Debug, Serialize)]
pub struct Status {
    pub stage: Stage,
    pub message: String,
    /// Of the files, while they are read.
    pub percent: Option<usize>,
    /// The address of the report, once there is one.
    pub report: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Stage {
    Waiting,
    Cloning,
    Scanning,
    Done,
    Failed,
}

impl Status {
    pub fn has_ended(&self) -> bool {
        matches!(self.stage, Stage::Done | Stage::Failed)
    }
}

pub fn write_progress(url: &str, status: &Status, out: &mut dyn Write) -> io::Result<()> {
    #[derive(Template)]
    #[template(path = "progress.html")]
    struct Body<'a> {
        url: &'a str,
        status: &'a Status,
    }
    Page {
        title: &format!("Scan of {url}"),
        body: &Body { url, status }.render().map_err(io::Error::other)?,
        script: include_str!("../../templates/script/progress.js"),
        back: Some(Link { text: "Leaderboard", href: "/" }),
        served: true,
        refreshes: !status.has_ended(),
        ..Page::default()
    }
    .write(out)
}
