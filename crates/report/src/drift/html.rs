//! `rocready drift --format html`.

use std::io::{self, Write};

use askama::Template;
use rocready_drift::{Drift, Month, Status};

use super::{Comparison, Fork, label, overview, sections};
use crate::chart::{Chart, Series, Tone, Unit};
use crate::html::text::{Number, grouped, is_link, issue_label, prose, visible};
use crate::html::{Link, Page};
use crate::table::{Cell, Table};

/// The rows that are shown at once, and how many a table holds in all.
const FIRST_ROWS: usize = 10;
const MOST_ROWS: usize = 5000;

#[derive(Template)]
#[template(path = "drift.html")]
struct Body<'a> {
    title: &'a str,
    side_by_side: Vec<Table>,
    forks: Vec<Part<'a>>,
}

struct Part<'a> {
    /// What its ids start with.
    anchor: String,
    name: &'a str,
    drift: &'a Drift,
    method: String,
    /// Markup.
    charts: Vec<String>,
    history: Table,
    findings: Vec<Table>,
    commits: Vec<Table>,
}

pub fn write(comparison: &Comparison, out: &mut dyn Write) -> io::Result<()> {
    let title = visible(&overview::title(comparison)).into_owned();
    let forks: Vec<Part> =
        comparison.forks.iter().zip(1..).map(|(fork, number)| part(comparison, fork, number)).collect();
    let links: Vec<(String, String)> = match &forks[..] {
        [only] => {
            let shown = |id: &str| only.findings.iter().any(|table| table.id == id);
            let places = [
                ("History", "history", !only.history.rows.is_empty()),
                ("Folders", "folders", shown("folders")),
                ("Conflicts", "conflicts", shown("conflicts")),
                ("Commits", "commits", !only.commits.is_empty()),
            ];
            places
                .iter()
                .filter(|place| place.2)
                .map(|(text, id, _)| (text.to_string(), format!("#{}-{id}", only.anchor)))
                .collect()
        }
        several => several.iter().map(|part| (visible(part.name).into_owned(), format!("#{}", part.anchor))).collect(),
    };
    let sections: Vec<Link> = links.iter().map(|(text, href)| Link { text, href }).collect();
    let body = Body { title: &title, side_by_side: overview::side_by_side(comparison), forks };
    let body = body.render().map_err(io::Error::other)?;
    Page { title: &format!("{title}: fork drift"), body: &body, sections: &sections, ..Page::default() }.write(out)
}

fn part<'a>(comparison: &Comparison, fork: &'a Fork, number: usize) -> Part<'a> {
    let order = [Status::ForkOnly, Status::PartlyUpstreamed, Status::Upstreamed, Status::Undone, Status::Unknown];
    let commits = order.into_iter().map(|status| sections::commits(comparison, fork, status));
    Part {
        anchor: format!("fork{number}"),
        name: &fork.side.name,
        drift: &fork.drift,
        method: overview::method(comparison, fork),
        charts: charts(&fork.drift),
        history: sections::history(&fork.drift),
        findings: sections::findings(comparison, fork),
        commits: commits.filter(|table| !table.rows.is_empty()).collect(),
    }
}

fn charts(drift: &Drift) -> Vec<String> {
    let (labels, _) = sections::curve(drift, |_| 0);
    let series =
        |name, tone, figure: fn(&Month) -> usize| Series { name, tone, values: sections::curve(drift, figure).1 };
    let last = drift.history.iter().flatten().position(|month| month.fork == drift.fork.commit);
    let mark = last.filter(|last| last + 1 < labels.len()).map(|last| (last, "Fork's last commit"));
    let draw =
        |title, series: &[Series]| Chart { title, labels: &labels, series, unit: Unit::Count }.marked_curves(mark);
    if labels.is_empty() {
        return Vec::new();
    }
    vec![
        draw("Fork-only lines", &[series("Fork-only lines", Tone::Bad, |month| month.fork_only_lines)]),
        draw(
            "Commits",
            &[series("Ahead", Tone::Bad, |month| month.ahead), series("Behind", Tone::Neutral, |month| month.behind)],
        ),
    ]
}

/// The class that gives a status its colour and shape.
fn tone(status: &Status) -> &'static str {
    match status {
        Status::Upstreamed => "works",
        Status::PartlyUpstreamed => "risk",
        Status::ForkOnly => "blocker",
        Status::Undone | Status::Unknown => "unknown",
    }
}

/// Its rows, a part to show and a part to fold away, and how many are left out.
fn split(table: &Table) -> (&[Vec<Cell>], &[Vec<Cell>], usize) {
    let (rows, left_out) = table.first(MOST_ROWS);
    let (first, rest) = rows.split_at(table.first(FIRST_ROWS).0.len());
    (first, rest, left_out)
}
