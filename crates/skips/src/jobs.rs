//! What ROCm's CI jobs leave out and CUDA's do not.

use rocready_syntax::build::Vendor;
use rocready_syntax::suite::Selector;
use rocready_syntax::suite::jobs::{Jobs, Mention};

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
