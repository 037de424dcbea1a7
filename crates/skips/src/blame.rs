//! The line of a change that turned a test off.

use rocready_core::{Lines, Span};
use rustc_hash::FxHashSet;

use crate::catalogue::Catalogue;
use crate::{Bucket, Kind, Ledger, Site, Snapshot};

impl Ledger {
    /// The path and line: of a site that is new, or else of what is new in the test, such as a call of an older helper.
    pub fn line_that_turned_off(&self, test: &str, earlier: &Snapshot) -> Option<(String, u32)> {
        let (before, now) = (Catalogue::new(&earlier.files), Catalogue::new(&self.snapshot.files));
        let covers = |site: &&Site| {
            let is_debt = site.counts && site.bucket == Bucket::Debt && site.kind != Kind::Tolerance;
            is_debt && site.tests.binary_search_by(|other| other.as_str().cmp(test)).is_ok()
        };
        let sites: Vec<&Site> = self.sites.iter().filter(covers).collect();
        let new_lines = new_lines(test, &before, &now);
        let own_path = test.split("::").next().unwrap_or(test);
        let is_new_in_test = |site: &&&Site| site.path == own_path && new_lines.contains(&site.line);
        let is_new_in_file = |site: &&&Site| {
            let Some(file) = now.file(&site.path) else { return true };
            let line = file.text().lines().nth(site.line as usize - 1);
            let copies = |text: &str| text.lines().filter(|other| Some(*other) == line).count();
            copies(file.text()) > before.file(&site.path).map_or(0, |file| copies(file.text()))
        };
        let place = |site: &&Site| (site.path.clone(), site.line);
        let new_site = sites.iter().find(is_new_in_test).or_else(|| sites.iter().find(is_new_in_file));
        let in_test = new_lines.first().map(|&line| (own_path.to_owned(), line));
        new_site.map(place).or(in_test).or(sites.first().map(place))
    }
}

/// The numbers of the test's lines that it did not have before.
fn new_lines(test: &str, before: &Catalogue, now: &Catalogue) -> Vec<u32> {
    fn place<'a>(test: &str, catalogue: &Catalogue<'a>) -> Option<(&'a str, Span)> {
        catalogue.find(test).and_then(|found| Some((found.file.text(), found.block?.span)))
    }
    let old = place(test, before).map_or("", |(text, span)| span.text(text));
    let old: FxHashSet<&str> = old.lines().map(str::trim).chain([""]).collect();
    let Some((text, span)) = place(test, now) else { return Vec::new() };
    let numbered = (Lines::new(text).line_of(span.start)..).zip(span.text(text).lines());
    numbered.filter(|(_, line)| !old.contains(line.trim())).map(|(number, _)| number).collect()
}
