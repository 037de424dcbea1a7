//! `rocready skips --format html`.

use std::io::{self, Write};

use askama::Template;
use rocready_skips::{Changes, History, Stage};

use super::summary::LIMITS;
use super::tables::is_total;
use super::{Report, percent};
use crate::chart::{Chart, Series, Tone, Unit};
use crate::html::text::{Number, grouped, is_link, issue_label, prose, visible};
use crate::html::{Link, Page};
use crate::table::{Cell, Table};
use crate::wording::short_commit;

/// The rows of a table that are shown at once, and how many it holds in all.
const FIRST_ROWS: usize = 10;
const MOST_ROWS: usize = 5000;

const SCRIPT: &str = include_str!("../../templates/script/skips.js");

const SECTIONS: [Link; 8] = [
    Link { text: "Changes", href: "#changes" },
    Link { text: "Periods", href: "#periods" },
    Link { text: "Areas", href: "#areas" },
    Link { text: "Files", href: "#files" },
    Link { text: "Oldest", href: "#oldest" },
    Link { text: "Cheap", href: "#cheap" },
    Link { text: "Debt", href: "#sites" },
    Link { text: "Workarounds", href: "#workarounds" },
];

#[derive(Template)]
#[template(path = "skips.html")]
struct Body<'a> {
    report: &'a Report<'a>,
    sentences: Vec<String>,
    /// Each figure's tone, number, name and meaning.
    tally: [(&'static str, usize, &'static str, &'static str); 4],
    /// Markup, from the charts' own template.
    charts: Vec<String>,
    tables: &'a [Table],
}

pub fn write(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    let (counts, tables) = (report.ledger.counts, report.tables());
    let body = Body {
        report,
        sentences: [report.cause(), report.trend(), report.change(), report.run()].into_iter().flatten().collect(),
        tally: [
            ("blocker", counts.whole, "Off whole", "CUDA runs them, and ROCm does not"),
            ("risk", counts.debt - counts.whole, "Off in part", "Some cases or checks are lost"),
            ("mechanical", counts.loosened, "Loosened", "Checked with a larger tolerance"),
            ("unknown", counts.cuda_only, "CUDA-only", "Behind a gate that never names ROCm"),
        ],
        charts: report.history.map(charts).unwrap_or_default(),
        tables: &tables,
    };
    let sections: Vec<Link> =
        SECTIONS.into_iter().filter(|link| tables.iter().any(|table| table.id == &link.href[1..])).collect();
    let (title, body) = (format!("{}: ROCm skip debt", visible(report.name)), body.render().map_err(io::Error::other)?);
    Page { title: &title, body: &body, script: SCRIPT, sections: &sections, ..Page::default() }.write(out)
}

fn charts(history: &History) -> Vec<String> {
    // The years before the first skip would flatten all that follows.
    let first = history.stages.iter().position(|stage| stage.counts.debt > 0).unwrap_or(0).saturating_sub(1);
    let stages = &history.stages[first..];
    let labels: Vec<String> = stages.iter().map(|stage| stage.point.label.clone()).collect();
    let series =
        |name, tone, value: &dyn Fn(&Stage) -> f64| Series { name, tone, values: stages.iter().map(value).collect() };
    let length = |stage: &Stage, tests: fn(&Changes) -> &Vec<String>| {
        stage.changes.as_ref().map_or(0.0, |it| tests(it).len() as f64)
    };
    let debt = [series("Off", Tone::Bad, &|stage| stage.counts.debt as f64)];
    let share = [series("Share", Tone::Neutral, &|stage| percent(stage.counts.debt, stage.counts.tests))];
    let flows = [
        series("Added", Tone::Bad, &|stage| length(stage, |it| &it.added)),
        series("Re-enabled", Tone::Good, &|stage| -length(stage, |it| &it.reenabled)),
    ];
    vec![
        Chart { title: "Tests that are off on ROCm", labels: &labels, series: &debt, unit: Unit::Count }.curves(),
        Chart { title: "Their share of all tests", labels: &labels, series: &share, unit: Unit::Percent }.curves(),
        Chart { title: "In each period", labels: &labels, series: &flows, unit: Unit::Count }.bars(),
    ]
}
