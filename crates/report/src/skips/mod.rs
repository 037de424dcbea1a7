//! The formats of `rocready skips`.

pub mod csv;
pub mod html;
pub mod json;
pub mod markdown;
mod names;
mod summary;
mod tables;
pub mod text;
mod totals;

use std::collections::BTreeMap;

use rocready_scan::Problem;
use rocready_skips::{Age, Bucket, Changes, Counts, History, Kind, Ledger, Runs, Site};

use crate::html::forge::Hosted;
use crate::scan::json::Origin;
use crate::table::Cell;

/// Everything that one run found.
pub struct Report<'a> {
    /// The project's name.
    pub name: &'a str,
    pub origin: Option<&'a Origin>,
    pub ledger: &'a Ledger,
    pub since: Option<&'a Since>,
    pub history: Option<&'a History>,
    pub runs: Option<&'a Runs>,
    /// Why the answer is partial, in sentences.
    pub caveats: &'a [String],
}

/// The work tree against an earlier revision.
pub struct Since {
    pub revision: String,
    pub before: Counts,
    pub changes: Changes,
    /// For each added or widened test, the path and line that turned it off.
    pub lines: BTreeMap<String, (String, u32)>,
    /// Whether git had every file of the revision.
    pub is_whole: bool,
    /// What could not be read in full now, and may hide a change.
    pub unread: Vec<Problem>,
}

impl Report<'_> {
    fn hosted(&self) -> Option<Hosted<'_>> {
        let origin = self.origin?;
        Hosted::at(origin.url.as_deref()?, &origin.commit)
    }

    fn place(&self, path: &str, line: u32) -> Cell {
        let url = self.hosted().zip(self.origin).map(|(hosted, origin)| hosted.line_url(&origin.prefix, path, line));
        Cell::Place(format!("{path}:{line}"), url)
    }

    /// The sites of a bucket that no waiver sets aside.
    fn sites(&self, bucket: Bucket) -> impl Iterator<Item = &Site> {
        self.ledger.sites.iter().filter(move |site| site.bucket == bucket && site.waiver.is_none())
    }

    /// The sites that make up the debt on the targets.
    fn debt(&self) -> impl Iterator<Item = &Site> {
        self.sites(Bucket::Debt).filter(|site| site.counts && site.kind != Kind::Tolerance)
    }

    /// How long the oldest of a site's tests has been off.
    fn age(&self, site: &Site) -> Option<Age> {
        let ages =
            &self.history.filter(|_| site.counts && site.bucket == Bucket::Debt && site.kind != Kind::Tolerance)?.ages;
        site.tests.iter().filter_map(|test| ages.get(test)).max_by_key(|age| (age.days, age.is_older)).copied()
    }
}

fn percent(part: usize, whole: usize) -> f64 {
    if whole == 0 { 0.0 } else { 100.0 * part as f64 / whole as f64 }
}
