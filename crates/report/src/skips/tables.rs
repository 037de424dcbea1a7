//! The tables that text, Markdown and HTML all show, each in its own way.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use rocready_skips::{Age, Bucket, Changes, Fate, Kind, Share, Site, Stage, Tag};

use super::summary::{share, signed};
use super::{Report, names};
use crate::table::{Cell, Table};
use crate::wording::{self, grouped};

const SITE_COLUMNS: &[&str] = &["Place", "Tests", "Kind", "Reason"];

fn place(path: &str, line: u32) -> Cell {
    Cell::Code(format!("{path}:{line}"))
}

fn reason(site: &Site) -> Cell {
    Cell::Quote(site.reason.clone().unwrap_or_default(), site.issues.clone())
}

fn site_row(site: &Site) -> Vec<Cell> {
    let tags = site
        .tags
        .iter()
        .map(|tag| if *tag == Tag::SomeGpus { site.gpus.join(" ") } else { names::tag(tag).to_owned() });
    let kind: Vec<String> = std::iter::once(names::kind(site.kind).to_owned()).chain(tags).collect();
    vec![place(&site.path, site.line), Cell::Number(site.tests.len()), Cell::Text(kind.join(", ")), reason(site)]
}

fn age(age: Age) -> String {
    let length = wording::age(age.days as usize);
    if age.is_older { format!("over {length}") } else { length }
}

impl Report<'_> {
    /// Those that have rows, in the order in which they are shown.
    pub(super) fn tables(&self) -> Vec<Table> {
        let tables =
            [self.changes(), self.reenabled(), self.gaps(), self.false_passes(), self.periods(), self.oldest()];
        let tables = tables
            .into_iter()
            .chain(self.totals())
            .chain(self.site_lists())
            .chain([self.workarounds(), self.problems()]);
        tables.filter(|table| !table.rows.is_empty()).collect()
    }

    fn changes(&self) -> Table {
        let site_of = |test: &String| self.debt().find(|site| site.tests.binary_search(test).is_ok());
        let rows_of = |changes: &Changes| -> Vec<Vec<Cell>> {
            let lists = [
                ("added", &changes.added),
                ("widened", &changes.widened),
                ("re-enabled", &changes.reenabled),
                ("deleted", &changes.deleted),
                ("moved", &changes.moved),
            ];
            let row = |change: &str, test: &String| {
                let by = site_of(test).map(|site| {
                    format!(
                        "{} at {}:{}",
                        names::kind(site.kind),
                        rocready_core::path::file_name(&site.path),
                        site.line
                    )
                });
                vec![Cell::text(change), Cell::Code(test.clone()), Cell::quote(by.unwrap_or_default())]
            };
            lists.into_iter().flat_map(|(change, tests)| tests.iter().map(move |test| row(change, test))).collect()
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
        let (title, lead) = ("Lost in the ROCm run", "Cases that do not pass, and that no site accounts for.");
        Table::new("gaps", title, lead, &["Result", "Case", "Message"]).with(gaps.into_iter().map(row))
    }

    fn false_passes(&self) -> Table {
        let rows = self.runs.iter().flat_map(|runs| &runs.false_passes).map(|test| vec![Cell::Code(test.clone())]);
        let lead = "Either they return before their checks, or the run was on another GPU, release or revision.";
        Table::new("passes", "Off, and reported as passed", lead, &["Test"]).with(rows)
    }

    fn periods(&self) -> Table {
        let row = |stage: &Stage| {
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
                .chain([figure(stage.changes.as_ref().map(|it| signed(it.net_reenables())))])
                .collect()
        };
        let columns = &["Period", "Off", "Tests", "Share", "Added", "Re-enabled", "Deleted", "Moved", "Net re-enables"];
        let rows = self.history.iter().flat_map(|history| history.stages.iter().rev()).map(row);
        Table::new("periods", "Periods", "Newest first. Net re-enables are re-enabled minus added.", columns).with(rows)
    }

    fn oldest(&self) -> Table {
        let mut aged: Vec<(Age, &Site)> = self.debt().filter_map(|site| Some((self.age(site)?, site))).collect();
        aged.sort_by_key(|(age, _)| Reverse((age.days, age.is_older)));
        let row = |(since, site): (Age, &Site)| {
            vec![place(&site.path, site.line), Cell::Number(site.tests.len()), Cell::Figure(age(since)), reason(site)]
        };
        let lead = "How long the oldest test of each site has been off with no break, by any means.";
        Table::new("oldest", "Oldest", lead, &["Place", "Tests", "Age", "Reason"]).with(aged.into_iter().map(row))
    }

    fn totals(&self) -> [Table; 4] {
        let ledger = self.ledger;
        let of_kind = |(kind, name, meaning): &(Kind, &str, &str)| {
            let sites: Vec<&Site> = self.sites(Bucket::Debt).filter(|site| site.counts && site.kind == *kind).collect();
            let tests: BTreeSet<&String> = sites.iter().flat_map(|site| &site.tests).collect();
            (!sites.is_empty()).then(|| {
                vec![Cell::text(*name), Cell::Number(sites.len()), Cell::Number(tests.len()), Cell::text(*meaning)]
            })
        };
        let area = |area: &Share| {
            vec![
                Cell::text(&area.name),
                Cell::Number(area.debt),
                Cell::Number(area.tests),
                Cell::Figure(share(area.debt, area.tests)),
            ]
        };
        // Equal figures for all say nothing.
        let platforms = |shares: &[Share]| {
            let differ = shares.iter().any(|share| share.debt != shares[0].debt);
            let row =
                |on: &Share| vec![Cell::text(&on.name), Cell::Number(on.debt), Cell::Figure(share(on.debt, on.tests))];
            shares.iter().filter(|_| differ).map(row).collect()
        };
        let table = |id, title, columns: &[&str], rows: Vec<Vec<Cell>>| Table::new(id, title, "", columns).with(rows);
        [
            table(
                "areas",
                "By area",
                &["Area", "Off", "Tests", "Share"],
                ledger.areas.iter().filter(|it| it.debt > 0).map(area).collect(),
            ),
            table(
                "kinds",
                "By kind",
                &["Kind", "Sites", "Tests", "Meaning"],
                names::KINDS.iter().filter_map(of_kind).collect(),
            ),
            table("gpus", "By GPU", &["GPU", "Off", "Share"], platforms(&ledger.gpus)),
            table("releases", "By ROCm release", &["Release", "Off", "Share"], platforms(&ledger.releases)),
        ]
    }

    fn site_lists(&self) -> [Table; 6] {
        let list = |id, title, lead, sites: &mut dyn Iterator<Item = &Site>| {
            let mut sites: Vec<&Site> = sites.collect();
            sites.sort_by_key(|site| Reverse(site.tests.len()));
            Table::new(id, title, lead, SITE_COLUMNS).with(sites.into_iter().map(site_row))
        };
        let is_cheap =
            |site: &&Site| [Tag::Expired, Tag::Shadowed, Tag::Stale].iter().any(|tag| site.tags.contains(tag));
        let others = || self.sites(Bucket::Debt).filter(|site| !is_cheap(site));
        let waived = self.ledger.sites.iter().filter_map(|site| Some((site, site.waiver.clone()?)));
        let waived = waived.map(|(site, why)| site_row(site).into_iter().take(3).chain([Cell::quote(why)]).collect());
        let cheap =
            "Delete these: a bound that has expired, a skip that another shadows, or an entry that names no test.";
        [
            list("cheap", "Cheap to pay off", cheap, &mut self.sites(Bucket::Debt).filter(is_cheap)),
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
                "These hit only other GPUs or later releases, which `--target` and `--rocm` choose, or tests that another ROCm job runs.",
                &mut others().filter(|it| !it.counts),
            ),
            list(
                "gates",
                "CUDA-only gates",
                "Not debt: each is a gap that nobody has looked at, or an NVIDIA feature.",
                &mut self.sites(Bucket::CudaOnly),
            ),
            Table::new("waived", "Waived", "", SITE_COLUMNS).with(waived),
        ]
    }

    fn workarounds(&self) -> Table {
        let row = |it: &rocready_skips::Workaround| {
            vec![
                place(&it.path, it.line),
                Cell::Quote(it.reason.clone().unwrap_or_else(|| it.code.clone()), it.issues.clone()),
            ]
        };
        let lead = "Outside the tests. A suite that is green through a special case is not yet healed.";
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
    matches!(table.id, "areas" | "kinds" | "gpus" | "releases")
}

/// How many rows a short report shows, or none. A comparison is about what changed.
pub fn brief_rows(table: &Table, is_comparison: bool) -> usize {
    match table.id {
        "changes" | "reenabled" | "gaps" => 30,
        "passes" | "problems" => 5,
        "periods" => 12,
        _ if is_comparison => 0,
        _ if is_total(table) => usize::MAX,
        "sites" => 10,
        "cheap" | "oldest" | "workarounds" => 5,
        _ => 0,
    }
}
