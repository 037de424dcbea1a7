//! The tables that text, Markdown and HTML all show, each in its own way.

use std::cmp::Reverse;

use rocready_skips::{Age, Bucket, Changes, Fate, Kind, Site, Stage, Tag};

use super::summary::{course, share};
use super::{Report, names};
use crate::table::{Cell, Table};
use crate::wording::{self, grouped};

const NAMED_GPUS: usize = 3;
const SITE_COLUMNS: &[&str] = &["Place", "Tests", "Kind", "Reason"];

fn reason(site: &Site) -> Cell {
    Cell::Quote(site.reason.clone().unwrap_or_default(), site.issues.clone())
}

fn site_row(report: &Report, site: &Site) -> Vec<Cell> {
    let tags = site.tags.iter().map(|tag| {
        if *tag == Tag::SomeGpus && site.gpus.len() <= NAMED_GPUS {
            site.gpus.join(" ")
        } else {
            names::tag(tag).to_owned()
        }
    });
    let kind: Vec<String> = std::iter::once(names::kind(site.kind).to_owned()).chain(tags).collect();
    vec![report.place(&site.path, site.line), Cell::Number(site.tests.len()), Cell::Text(kind.join(", ")), reason(site)]
}

/// Each test with what became of it.
pub fn changed_tests(changes: &Changes) -> impl Iterator<Item = (&'static str, &String)> {
    let lists = [
        ("added", &changes.added),
        ("widened", &changes.widened),
        ("re-enabled", &changes.reenabled),
        ("deleted", &changes.deleted),
        ("moved", &changes.moved),
    ];
    lists.into_iter().flat_map(|(change, tests)| tests.iter().map(move |test| (change, test)))
}

fn age(age: Age) -> String {
    let length = wording::age(age.days as usize);
    if age.is_older { format!("over {length}") } else { length }
}

impl Report<'_> {
    /// Those that have rows, in the order in which they are shown.
    pub(super) fn tables(&self) -> Vec<Table> {
        let tables = [
            self.changes(),
            self.reenabled(),
            self.gaps(),
            self.false_passes(),
            self.periods(),
            self.tests_of_periods(),
        ];
        let tables = tables
            .into_iter()
            .chain(self.totals())
            .chain([self.oldest()])
            .chain(self.site_lists())
            .chain([self.workarounds(), self.problems()]);
        tables.filter(|table| !table.rows.is_empty()).collect()
    }

    fn changes(&self) -> Table {
        let site_of = |test: &String| self.debt().find(|site| site.tests.binary_search(test).is_ok());
        let rows_of = |changes: &Changes| -> Vec<Vec<Cell>> {
            let row = |change: &str, test: &String| {
                let new_line = self.since.and_then(|since| since.lines.get(test));
                let by = site_of(test).map(|site| {
                    let (path, line) = new_line.map_or((&site.path, site.line), |(path, line)| (path, *line));
                    format!("{} at {}:{line}", names::kind(site.kind), rocready_core::path::file_name(path))
                });
                vec![Cell::text(change), Cell::Code(test.clone()), Cell::quote(by.unwrap_or_default())]
            };
            changed_tests(changes).map(|(change, test)| row(change, test)).collect()
        };
        Table::new(
            "changes",
            "Changes",
            "Only a test that still exists and runs again is re-enabled. A moved one is still off.",
            &["Change", "Test", "Off by"],
        )
        .with(self.since.map(|since| rows_of(&since.changes)).unwrap_or_default())
    }

    fn reenabled(&self) -> Table {
        let mut tests: Vec<&(String, Fate)> = self.runs.iter().flat_map(|runs| &runs.reenabled).collect();
        tests.sort_by_key(|(_, fate)| Reverse(*fate));
        let rows = tests.into_iter().map(|(test, fate)| vec![Cell::text(names::fate(*fate)), Cell::Code(test.clone())]);
        Table::new(
            "reenabled",
            "Re-enabled tests in the ROCm run",
            "Each by the worst of its cases.",
            &["Result", "Test"],
        )
        .with(rows)
    }

    fn gaps(&self) -> Table {
        let mut gaps: Vec<_> = self.runs.iter().flat_map(|runs| &runs.gaps).filter(|gap| !gap.is_explained).collect();
        gaps.sort_by_key(|gap| Reverse(gap.fate));
        let row = |gap: &rocready_skips::Gap| {
            vec![Cell::text(names::fate(gap.fate)), Cell::Code(gap.case.clone()), Cell::quote(gap.message.clone())]
        };
        let (title, lead) =
            ("Lost in the ROCm run", "These cases do not pass, and no skip in the sources explains why.");
        Table::new("gaps", title, lead, &["Result", "Case", "Message"]).with(gaps.into_iter().map(row))
    }

    fn false_passes(&self) -> Table {
        let rows = self.runs.iter().flat_map(|runs| &runs.false_passes).map(|test| vec![Cell::Code(test.clone())]);
        let lead = "Either they return before their checks, or the run was on another GPU, release or revision.";
        Table::new("passes", "Off, and reported as passed", lead, &["Test"]).with(rows)
    }

    fn periods(&self) -> Table {
        let stages = self.history.map_or(&[][..], |history| &history.stages);
        let row = |(index, stage): (usize, &Stage)| {
            let before = index.checked_sub(1).map(|before| stages[before].counts.debt);
            let lists: [fn(&Changes) -> usize; 4] =
                [|it| it.added.len(), |it| it.reenabled.len(), |it| it.deleted.len(), |it| it.moved.len()];
            let figure = |text: Option<String>| Cell::Figure(text.unwrap_or_else(|| "?".to_owned()));
            let changes = lists.map(|length| figure(stage.changes.as_ref().map(|changes| grouped(length(changes)))));
            let counts = stage.counts;
            let state = [
                Cell::text(&stage.point.label),
                Cell::Number(counts.debt),
                Cell::Number(counts.tests),
                Cell::Figure(share(counts.debt, counts.tests)),
            ];
            state
                .into_iter()
                .chain(changes)
                .chain([Cell::Text(before.map(|before| course(before, counts.debt)).unwrap_or_default())])
                .collect()
        };
        let columns = &["Period", "Off", "Tests", "Share", "Added", "Re-enabled", "Deleted", "Moved", "The debt"];
        Table::new("periods", "Periods", "The newest comes first.", columns)
            .with(stages.iter().enumerate().rev().map(row))
    }

    fn tests_of_periods(&self) -> Table {
        let stages = self.history.iter().flat_map(|history| history.stages.iter().rev());
        let rows = stages.flat_map(|stage| {
            let row = |(change, test): (&str, &String)| {
                vec![Cell::text(&stage.point.label), Cell::text(change), Cell::Code(test.clone())]
            };
            stage.changes.iter().flat_map(changed_tests).map(row).collect::<Vec<_>>()
        });
        Table::new("period-tests", "Tests by period", "", &["Period", "Change", "Test"]).with(rows)
    }

    fn oldest(&self) -> Table {
        let mut aged: Vec<(Age, &Site)> = self.debt().filter_map(|site| Some((self.age(site)?, site))).collect();
        aged.sort_by_key(|(age, _)| Reverse((age.days, age.is_older)));
        let row = |(since, site): (Age, &Site)| {
            vec![
                self.place(&site.path, site.line),
                Cell::Number(site.tests.len()),
                Cell::Figure(age(since)),
                reason(site),
            ]
        };
        let lead =
            "For each site, the longest time that one of its tests has stayed off, even if the skip was rewritten.";
        Table::new("oldest", "Oldest", lead, &["Place", "Tests", "Age", "Reason"]).with(aged.into_iter().map(row))
    }

    fn site_lists(&self) -> [Table; 6] {
        let list = |id, title, lead, sites: &mut dyn Iterator<Item = &Site>| {
            let mut sites: Vec<&Site> = sites.collect();
            sites.sort_by_key(|site| Reverse(site.tests.len()));
            Table::new(id, title, lead, SITE_COLUMNS).with(sites.into_iter().map(|site| site_row(self, site)))
        };
        let others = || self.sites(Bucket::Debt);
        let waived = self.ledger.sites.iter().filter_map(|site| Some((site, site.waiver.clone()?)));
        let waived =
            waived.map(|(site, why)| site_row(self, site).into_iter().take(3).chain([Cell::quote(why)]).collect());
        let cheap =
            "These are safe to delete: each skips only ROCm releases that are past, or names a test that is gone.";
        [
            list("cheap", "Cheap to pay off", cheap, &mut others().filter(|site| site.is_needless)),
            list(
                "sites",
                "Debt",
                "The sites that cover most tests come first.",
                &mut others().filter(|it| it.counts && it.kind != Kind::Tolerance),
            ),
            list(
                "tolerances",
                "Looser tolerances",
                "",
                &mut others().filter(|it| it.counts && it.kind == Kind::Tolerance),
            ),
            list(
                "elsewhere",
                "Not counted here",
                "These are not debt: they apply only to other GPUs or ROCm releases, or another ROCm job runs their tests. `--target` and `--rocm` choose the GPU and the release.",
                &mut others().filter(|it| !it.counts && !it.is_needless && it.kind != Kind::Tolerance),
            ),
            list(
                "gates",
                "CUDA-only gates",
                "These tests ask for CUDA and never mention ROCm. They are not counted: each may need an NVIDIA feature, or may simply not have been tried.",
                &mut self.sites(Bucket::CudaOnly),
            ),
            Table::new("waived", "Waived", "", SITE_COLUMNS).with(waived),
        ]
    }

    fn workarounds(&self) -> Table {
        let row = |it: &rocready_skips::Workaround| {
            vec![
                self.place(&it.path, it.line),
                Cell::Quote(it.reason.clone().unwrap_or_else(|| it.code.clone()), it.issues.clone()),
            ]
        };
        let lead = "These branches are in the product, not in its tests. A test may pass on ROCm only because of one.";
        Table::new("workarounds", "Workarounds for ROCm", lead, &["Place", "Reason"])
            .with(self.ledger.workarounds.iter().map(row))
    }

    fn problems(&self) -> Table {
        let rows =
            self.ledger.problems.iter().map(|it| vec![Cell::Code(it.path.clone()), Cell::quote(it.message.clone())]);
        Table::new("problems", "Not fully read", "", &["File", "Problem"]).with(rows)
    }
}

/// Whether its rows are totals, of which there are never many.
pub fn is_total(table: &Table) -> bool {
    matches!(table.id, "areas" | "trend" | "kinds" | "gpus" | "releases")
}

/// How many rows a short report shows, or none. A comparison is about what changed.
pub fn brief_rows(table: &Table, is_comparison: bool) -> usize {
    match table.id {
        "changes" | "reenabled" | "gaps" => 30,
        "passes" | "problems" => 5,
        "periods" => 12,
        _ if is_comparison => 0,
        _ if is_total(table) => usize::MAX,
        "sites" | "suites" | "files" => 10,
        "cheap" | "oldest" | "workarounds" => 5,
        _ => 0,
    }
}
