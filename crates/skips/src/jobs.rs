//! What ROCm's CI jobs leave out and CUDA's do not.

use rocready_syntax::build::Vendor;
use rocready_syntax::suite::jobs::Mention;
use rocready_syntax::suite::{Kind, Selector};
use rustc_hash::FxHashSet;

use crate::catalogue::Catalogue;
use crate::places::Place;
use crate::sources::Reading;

pub fn deselections<'a>(readings: &[&'a Reading]) -> Vec<(&'a Reading, &'a Mention)> {
    let left_out = |vendor: Vendor| readings.iter().flat_map(move |&reading| left_out_by(reading, vendor));
    let on_cuda = Places::of(left_out(Vendor::Cuda).map(|(_, mention)| &mention.selector));
    left_out(Vendor::Rocm).filter(|(_, mention)| !on_cuda.has(&mention.selector)).collect()
}

/// What a file's jobs for `vendor` leave out of one command and give to no other.
fn left_out_by(reading: &Reading, vendor: Vendor) -> impl Iterator<Item = (&Reading, &Mention)> {
    let jobs = &reading.facts.jobs;
    let run = jobs.run.iter().filter(|run| run.vendor.is_none_or(|theirs| theirs == vendor));
    let run = Places::of(run.map(|run| &run.selector));
    let theirs = jobs.left_out.iter().filter(move |mention| mention.vendor.unwrap_or(Vendor::Cuda) == vendor);
    theirs.filter(move |mention| !run.has(&mention.selector)).map(move |mention| (reading, mention))
}

/// ROCm does not lose a test that one of its jobs leaves out and another runs. Such a place stays, and is not counted.
pub fn excuse_what_others_run(places: &mut [Place], readings: &[&Reading], catalogue: &Catalogue) {
    if !places.iter().any(|place| place.kind == Kind::Deselected) {
        return;
    }
    for job in readings.iter().filter(|reading| !reading.facts.jobs.run.is_empty()) {
        let (path, jobs) = (job.file.path.as_str(), &job.facts.jobs);
        let on_rocm = |mention: &&Mention| mention.vendor == Some(Vendor::Rocm);
        let given = jobs.run.iter().filter(on_rocm).filter(|run| !run.selector.text().contains("::"));
        let files: FxHashSet<&str> = given
            .flat_map(|run| catalogue.files_at(run.selector.text(), path))
            .filter(|file| file.role.is_python())
            .map(|file| file.path.as_str())
            .collect();
        let left_out = jobs.left_out.iter().filter(|_| !files.is_empty()).filter(on_rocm);
        let left_out: FxHashSet<String> =
            left_out.flat_map(|it| catalogue.select(&it.selector, path).tests).map(|test| test.id()).collect();
        let runs = |test: &String| files.contains(test.split("::").next().unwrap_or(test));
        for place in places.iter_mut().filter(|place| place.kind == Kind::Deselected && place.path != path) {
            // A test that this job leaves out too is counted there.
            if place.tests.iter().all(runs) && place.tests.iter().any(|test| !left_out.contains(test)) {
                (place.runs_elsewhere, place.verdict.stops_rocm) = (true, false);
                place.verdict.hit.iter_mut().for_each(|hit| hit.counts = false);
            }
        }
    }
}

/// Selectors that may be written from different working directories: two are the same if one's path ends with the other.
#[derive(Default)]
struct Places<'a> {
    whole: FxHashSet<&'a str>,
    endings: FxHashSet<&'a str>,
}

impl<'a> Places<'a> {
    fn of(selectors: impl Iterator<Item = &'a Selector>) -> Self {
        let mut places = Self::default();
        for selector in selectors {
            places.whole.insert(trimmed(selector));
            places.endings.extend(endings(trimmed(selector)));
        }
        places
    }

    fn has(&self, selector: &Selector) -> bool {
        let text = trimmed(selector);
        self.endings.contains(text) || endings(text).any(|ending| self.whole.contains(ending))
    }
}

fn trimmed(selector: &Selector) -> &str {
    selector.text().trim_start_matches(['.', '/']).trim_end_matches('/')
}

/// The path, and what follows each of its slashes.
fn endings(path: &str) -> impl Iterator<Item = &str> {
    std::iter::once(path).chain(path.match_indices('/').map(|(at, _)| &path[at + 1..]))
}
