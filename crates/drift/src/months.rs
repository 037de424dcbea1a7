//! The commits that stand for each month of `--history`.

use std::collections::BTreeSet;

use anyhow::Result;
use rocready_history::timeline::{Date, Period, Point};
use rocready_history::{Commit, Repository};

use crate::graph::Graph;
use crate::{Drift, Stamp};

/// Where the fork and upstream stood at the end of each month since the fork's first commit.
pub fn ends(repository: &Repository, graph: &Graph, drift: &Drift) -> Result<Vec<(Point, Option<Commit>)>> {
    let first = graph.own().map(|own| Date::from_timestamp(graph.commits[own].committed)).min();
    let first = first.max(Some(Date::from_timestamp(repository.describe(&graph.root)?.committed)));
    let timeline = |tip: &Stamp| anyhow::Ok(repository.timeline(&tip.commit, Period::Month, first)?.points);
    let (mut ours, theirs) = (timeline(&drift.fork)?, timeline(&drift.upstream)?);
    // After a merge made from upstream's side, the first parents are upstream's, and the fork's past is beside them.
    let line = longest_line(graph);
    for point in &mut ours {
        if graph.place(&point.commit).is_none_or(|commit| graph.in_upstream.contains(commit)) {
            let mut own = line.iter().map(|&own| &graph.commits[own]);
            if let Some(last) = own.find(|own| Date::from_timestamp(own.committed) <= point.date) {
                point.commit = last.id.clone();
            }
        }
    }
    let until = |points: &[Point], label: &str| points.iter().rfind(|point| *point.label <= *label).cloned();
    let start = ours.first().map(|point| &point.label);
    let labels: BTreeSet<&String> =
        ours.iter().chain(&theirs).map(|point| &point.label).filter(|l| Some(*l) >= start).collect();
    let month = |label: &String| {
        let (fork, upstream) = (until(&ours, label)?, until(&theirs, label));
        let date = upstream.as_ref().map_or(fork.date, |upstream| upstream.date.max(fork.date));
        Some((Point { label: label.clone(), date, ..fork }, upstream.map(|upstream| upstream.commit)))
    };
    Ok(labels.into_iter().filter_map(month).collect())
}

/// The longest chain of the fork's own commits, newest first.
fn longest_line(graph: &Graph) -> Vec<usize> {
    let mut lengths = vec![0; graph.commits.len()];
    let longest = |commit: usize, lengths: &[usize]| {
        graph.own_parents(commit).flatten().min_by_key(|&parent| std::cmp::Reverse(lengths[parent]))
    };
    for commit in graph.own() {
        lengths[commit] = 1 + longest(commit, &lengths).map_or(0, |parent| lengths[parent]);
    }
    std::iter::successors(graph.own().last(), |&commit| longest(commit, &lengths)).collect()
}
