//! What ROCm's CI jobs leave out and CUDA's do not.

use rocready_syntax::build::Vendor;
use rocready_syntax::suite::jobs::{Jobs, Mention};
use rocready_syntax::suite::{Kind, Selector};
use rustc_hash::FxHashSet;

use crate::catalogue::Catalogue;
use crate::places::Place;
use crate::sources::Reading;

pub fn deselections<'a>(readings: &[&'a Reading]) -> Vec<(&'a Reading, &'a Mention)> {
    let left_out = |vendor: Vendor| {
        let mentions = readings
            .iter()
            .flat_map(|&reading| reading.facts.jobs.left_out.iter().map(move |mention| (reading, mention)));
        mentions.filter(move |(reading, mention)| {
            let is_theirs = mention.vendor.unwrap_or(Vendor::Cuda) == vendor;
            is_theirs && !runs_apart(&reading.facts.jobs, mention, vendor)
        })
    };
    let on_cuda: Vec<&Selector> = left_out(Vendor::Cuda).map(|(_, mention)| &mention.selector).collect();
    left_out(Vendor::Rocm)
        .filter(|(_, mention)| !on_cuda.iter().any(|other| is_same(other, &mention.selector)))
        .collect()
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

/// A file that is left out of one command may be given to another.
fn runs_apart(jobs: &Jobs, left_out: &Mention, vendor: Vendor) -> bool {
    let is_theirs = |run: &&Mention| run.vendor.is_none_or(|theirs| theirs == vendor);
    jobs.run.iter().filter(is_theirs).any(|run| is_same(&run.selector, &left_out.selector))
}

/// The two may be written from different working directories.
fn is_same(a: &Selector, b: &Selector) -> bool {
    let [a, b] = [a, b].map(|selector| selector.text().trim_start_matches(['.', '/']).trim_end_matches('/'));
    let ends_with =
        |long: &str, short: &str| long.strip_suffix(short).is_some_and(|rest| rest.is_empty() || rest.ends_with('/'));
    ends_with(a, b) || ends_with(b, a)
}
