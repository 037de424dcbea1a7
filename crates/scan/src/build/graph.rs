//! Follows what resolved packages need, from those that a project asks for.

use std::collections::{BTreeMap, VecDeque};

use rocready_core::Reach;
use rocready_knowledge::packages::normalize;
use rocready_syntax::build::{Need, Resolved};
use rustc_hash::{FxHashMap, FxHashSet};

pub struct Graph<'a> {
    pub packages: &'a [Resolved],
    by_name: FxHashMap<String, Vec<usize>>,
}

/// Where a walk begins: at a package, with some of its extras.
pub struct Start {
    pub package: usize,
    pub extras: Vec<String>,
    pub reach: Reach,
}

/// The way to a package or to one of its extras.
pub struct Visit {
    pub package: usize,
    pub extra: Option<String>,
    pub reach: Reach,
    /// The visit that needs this one, as an index into the walk; `None` at a start.
    pub from: Option<usize>,
    /// The first visit on the way here that ROCm replaces, and with it all that it needs.
    pub behind: Option<usize>,
}

impl<'a> Graph<'a> {
    /// Where a package has a build for ROCm, its other builds are left out.
    pub fn new(packages: &'a [Resolved], is_for_rocm: impl Fn(&Resolved) -> bool) -> Self {
        let mut by_name: FxHashMap<String, Vec<usize>> = FxHashMap::default();
        for (index, package) in packages.iter().enumerate() {
            by_name.entry(normalize(&package.pin.name)).or_default().push(index);
        }
        for builds in by_name.values_mut() {
            if builds.iter().any(|&build| is_for_rocm(&packages[build])) {
                builds.retain(|&build| is_for_rocm(&packages[build]));
            }
        }
        Self { packages, by_name }
    }

    pub fn named(&self, name: &str) -> &[usize] {
        self.by_name.get(&normalize(name)).map_or(&[], Vec::as_slice)
    }

    pub fn meeting(&self, need: &Need) -> Vec<usize> {
        let all = self.named(&need.name);
        let pinned: Vec<usize> =
            all.iter().copied().filter(|&it| self.packages[it].pin.versions == need.pinned).collect();
        if pinned.is_empty() { all.to_vec() } else { pinned }
    }

    /// Visits each package and extra by its widest reach and then its shortest way, at most twice: freely, and behind a
    /// visit that `is_replaced`.
    pub fn walk(&self, starts: &[Start], is_replaced: impl Fn(&Visit) -> bool) -> Vec<Visit> {
        let mut pending = Pending::default();
        for Start { package, extras, reach } in starts {
            let visit = Visit { package: *package, extra: None, reach: *reach, from: None, behind: None };
            pending.push(self, visit, extras);
        }
        let (mut visits, mut seen) = (Vec::new(), FxHashSet::default());
        while let Some(visit) = pending.pop() {
            if !seen.insert((visit.package, visit.extra.clone(), visit.behind.is_some())) {
                continue;
            }
            let behind = visit.behind.or(is_replaced(&visit).then_some(visits.len()));
            let needs = self.packages[visit.package].needs.iter();
            for need in needs.filter(|need| need.under.as_deref().map(normalize) == visit.extra) {
                for package in self.meeting(need) {
                    let next = Visit { package, extra: None, from: Some(visits.len()), behind, ..visit };
                    pending.push(self, next, &need.extras);
                }
            }
            visits.push(visit);
        }
        visits
    }

    /// The names of the packages that lead to a visit, from its start to the one before it.
    pub fn way_to(&self, visits: &[Visit], visit: &Visit) -> Vec<&'a str> {
        let before = std::iter::successors(visit.from, |&from| visits[from].from);
        let mut names: Vec<&str> = before.map(|from| self.packages[visits[from].package].pin.name.as_str()).collect();
        names.reverse();
        names.dedup();
        names
    }
}

/// The visits to make, widest reach first.
#[derive(Default)]
struct Pending(BTreeMap<Reach, VecDeque<Visit>>);

impl Pending {
    fn push(&mut self, graph: &Graph, visit: Visit, extras: &[String]) {
        let reach = visit.reach.min(graph.packages[visit.package].reach);
        let extras = [None].into_iter().chain(extras.iter().map(|extra| Some(normalize(extra))));
        self.0.entry(reach).or_default().extend(extras.map(|extra| Visit { extra, reach, ..visit }));
    }

    fn pop(&mut self) -> Option<Visit> {
        self.0.values_mut().rev().find_map(VecDeque::pop_front)
    }
}
