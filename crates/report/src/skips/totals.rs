//! The debt summed up: by area, suite, file, kind and platform, and by area over time.

use std::collections::{BTreeMap, BTreeSet};

use rocready_core::path::file_name;
use rocready_skips::{Bucket, Kind, Share, Site, Stage};

use super::summary::{course, share};
use super::{Report, names};
use crate::table::{Cell, Table};

/// How many periods stand side by side, and how many suites an area names.
const SHOWN_PERIODS: usize = 6;
const NAMED_SUITES: usize = 3;

fn figures(of: &Share) -> [Cell; 3] {
    [Cell::Number(of.debt), Cell::Number(of.tests), Cell::Figure(share(of.debt, of.tests))]
}

fn in_debt(shares: &[Share]) -> impl Iterator<Item = &Share> {
    shares.iter().filter(|share| share.debt > 0)
}

impl Report<'_> {
    pub(super) fn totals(&self) -> [Table; 7] {
        let ledger = self.ledger;
        let of_place = |of: &Share| [Cell::Code(of.name.clone())].into_iter().chain(figures(of)).collect();
        let places = |id, title, column, shares| {
            Table::new(id, title, "", &[column, "Off", "Tests", "Share"]).with(in_debt(shares).map(of_place))
        };
        [
            self.areas(),
            self.areas_over_time(),
            places("suites", "By suite", "Suite", &ledger.suites),
            places("files", "By file", "File", &ledger.files),
            self.kinds(),
            platforms("gpus", "By GPU", "GPUs", &ledger.gpus),
            platforms("releases", "By ROCm release", "Releases", &ledger.releases),
        ]
    }

    fn areas(&self) -> Table {
        let row = |area: &Share| {
            let mut suites: BTreeMap<&str, usize> = BTreeMap::new();
            for test in self.ledger.debt_by_area.get(&area.name).into_iter().flatten() {
                let mut parts = test.split("::");
                let (path, class) = (parts.next().unwrap_or(test), parts.next().filter(|_| parts.next().is_some()));
                *suites.entry(class.unwrap_or(file_name(path))).or_default() += 1;
            }
            let mut suites = Vec::from_iter(suites);
            suites.sort_by_key(|(_, tests)| std::cmp::Reverse(*tests));
            let most = suites.iter().take(NAMED_SUITES).map(|(suite, tests)| format!("{suite} {tests}"));
            let most = Cell::quote(most.collect::<Vec<_>>().join(", "));
            [Cell::text(&area.name)].into_iter().chain(figures(area)).chain([most]).collect()
        };
        Table::new("areas", "By area", "", &["Area", "Off", "Tests", "Share", "Most are in"])
            .with(in_debt(&self.ledger.areas).map(row))
    }

    fn areas_over_time(&self) -> Table {
        let stages = self.history.map_or(&[][..], |history| &history.stages);
        let first = stages.iter().position(|stage| stage.counts.debt > 0).unwrap_or(0);
        let step = (stages.len() - first).saturating_sub(1).div_ceil(SHOWN_PERIODS - 1).max(1);
        let mut shown: Vec<&Stage> = stages[first..].iter().rev().step_by(step).collect();
        shown.reverse();
        let areas: BTreeSet<&String> = shown.iter().flat_map(|stage| stage.areas.keys()).collect();
        let debts = |area: &String| Vec::from_iter(shown.iter().map(|it| it.areas.get(area).copied().unwrap_or(0)));
        let mut areas: Vec<(&String, Vec<usize>)> = areas.into_iter().map(|area| (area, debts(area))).collect();
        areas.retain(|(_, debts)| debts.len() > 1);
        areas.sort_by_key(|(_, debts)| std::cmp::Reverse(debts.last().copied()));
        let row = |(area, debts): (&String, Vec<usize>)| {
            let change = Cell::Text(course(debts[0], debts[debts.len() - 1]));
            [Cell::text(area)].into_iter().chain(debts.into_iter().map(Cell::Number)).chain([change]).collect()
        };
        let labels = shown.iter().map(|stage| stage.point.label.as_str());
        let columns: Vec<&str> = ["Area"].into_iter().chain(labels).chain(["The debt"]).collect();
        Table::new("trend", "By area over time", "The tests that were off at the end of each period.", &columns)
            .with(areas.into_iter().map(row))
    }

    fn kinds(&self) -> Table {
        let row = |(kind, name, meaning): &(Kind, &str, &str)| {
            let sites: Vec<&Site> = self.sites(Bucket::Debt).filter(|site| site.counts && site.kind == *kind).collect();
            let tests: BTreeSet<&String> = sites.iter().flat_map(|site| &site.tests).collect();
            (!sites.is_empty()).then(|| {
                vec![Cell::text(*name), Cell::Number(sites.len()), Cell::Number(tests.len()), Cell::text(*meaning)]
            })
        };
        Table::new("kinds", "By kind", "", &["Kind", "Sites", "Tests", "Meaning"])
            .with(names::KINDS.iter().filter_map(row))
    }
}

/// Platforms with the same debt share a row. Equal figures for all say nothing.
fn platforms(id: &'static str, title: &str, column: &str, shares: &[Share]) -> Table {
    let mut by_debt: BTreeMap<usize, Vec<&Share>> = BTreeMap::new();
    shares.iter().for_each(|share| by_debt.entry(share.debt).or_default().push(share));
    let row = |(debt, same): (&usize, &Vec<&Share>)| {
        let names = same.iter().map(|share| share.name.as_str()).collect::<Vec<_>>().join(" ");
        vec![Cell::Number(*debt), Cell::Figure(share(*debt, same[0].tests)), Cell::quote(names)]
    };
    Table::new(id, title, "", &["Off", "Share", column]).with(by_debt.iter().filter(|_| by_debt.len() > 1).map(row))
}
