//! What a lock file adds to its project's own list of requirements.
//!
//! All that comes with a CUDA build, such as torch's dozen `nvidia-*` wheels, goes when the project is locked again for
//! ROCm, and is one cause. Any other package is judged as if the project had asked for it.

use std::collections::BTreeMap;

use rocready_core::{Reach, Verdict, path};
use rocready_knowledge::packages::{Status, by_distribution, is_rocm_source, normalize};
use rocready_syntax::Language;
use rocready_syntax::build::{Kind, Requirement, Resolved, Role, Vendor, cuda_variants, is_one_of, reach_of_name};
use rocready_syntax::guard::Truth;
use rustc_hash::FxHashSet;

use super::cuda_wheel;
use super::package::{self, Setting};
use crate::Target;
use crate::build::graph::{Graph, Start, Visit};
use crate::build::project::{Project, Unit};
use crate::build::reach::{Place, Reached};
use crate::hit::Hit;

const SUBJECT: &str = "lock file";
const ADVICE: &str = "Take torch, JAX and the like from a ROCm index, and lock again. A `rocm` extra, group or \
                      environment beside this one keeps both.";
/// The rows of the libraries that CUDA builds bring along.
const CUDA_LIBRARIES: &str = "nvidia-cuda-libraries cuda-toolkit";

pub fn check(project: &Project, unit: usize, reached: &Reached, target: &Target) -> Vec<Hit> {
    let file = &project.units[unit];
    let Some(fact) = file.file.facts.first() else { return Vec::new() };
    let Kind::Lock(packages) = &fact.kind else { return Vec::new() };
    let is_for_rocm =
        |it: &Resolved| it.pin.source.iter().chain([&it.pin.versions, &it.pin.build]).any(|it| is_rocm_source(it));
    let declared = declared(project, file, reached);
    let lock = Lock {
        graph: Graph::new(packages, is_for_rocm),
        declared_names: declared.iter().map(|(requirement, _)| normalize(&requirement.name)).collect(),
        setting: Setting {
            target,
            for_rocm: false,
            is_generated: false,
            builds_in_place: false,
            own_names: &project.names,
        },
    };
    let mut hits = lock.hits(&lock.walk(lock.starts(&declared)));
    if has_rocm_requirements(project, file) {
        hits.retain(|hit| hit.subject != SUBJECT);
    }
    // A package is installed with pip too, which reads no lock file and takes the ROCm torch that is there.
    let mut manifest_facts = manifests(project, file).flat_map(|(_, manifest)| &manifest.file.facts);
    let is_package = manifest_facts.any(|fact| matches!(fact.kind, Kind::BuildRequirement(_)));
    let place = reached.fact(unit, fact);
    let limit = |hit: &Hit| if is_package && hit.subject == SUBJECT { Reach::Optional } else { Reach::Required };
    hits.into_iter()
        .filter_map(|hit| Hit { reach: hit.reach.min(limit(&hit)), ..hit }.reached(place.truth, place.reach))
        .collect()
}

/// The files that a lock file may have been made from, each with its index.
fn manifests<'a>(project: &'a Project, lock: &'a Unit) -> impl Iterator<Item = (usize, &'a Unit<'a>)> {
    let is_beside =
        |unit: &Unit| unit.language == Language::PackageToml && path::parent(unit.path) == path::parent(lock.path);
    project.units.iter().enumerate().filter(move |(_, unit)| is_beside(unit))
}

fn declared<'a>(project: &'a Project, lock: &'a Unit, reached: &Reached) -> Vec<(&'a Requirement, Place)> {
    let facts =
        manifests(project, lock).flat_map(|(index, unit)| unit.file.facts.iter().map(move |fact| (index, fact)));
    facts
        .filter_map(|(index, fact)| match &fact.kind {
            Kind::Requirement(requirement) => Some((&**requirement, reached.fact(index, fact))),
            _ => None,
        })
        .collect()
}

/// Whether ROCm users install from another list, so that this lock need not serve them.
fn has_rocm_requirements(project: &Project, lock: &Unit) -> bool {
    project.units.iter().any(|unit| {
        unit.language == Language::Requirements
            && unit.reach != Reach::Test
            && Vendor::of_path(unit.path) == Some(Vendor::Rocm)
            && path::ancestors(unit.path).any(|folder| folder == path::parent(lock.path))
    })
}

struct Lock<'a> {
    graph: Graph<'a>,
    declared_names: FxHashSet<String>,
    setting: Setting<'a>,
}

impl Lock<'_> {
    fn starts(&self, declared: &[(&Requirement, Place)]) -> Vec<Start> {
        let (graph, mut starts) = (&self.graph, Vec::new());
        let needed: FxHashSet<String> =
            graph.packages.iter().flat_map(|it| &it.needs).map(|it| normalize(&it.name)).collect();
        let has_own = graph.packages.iter().any(|package| package.role == Role::Own);
        for (requirement, place) in declared.iter().filter(|(_, place)| !has_own && place.truth != Truth::No) {
            let start = |&package: &usize| Start { package, extras: requirement.extras.clone(), reach: place.reach };
            starts.extend(graph.named(&requirement.name).iter().map(start));
        }
        for (index, package) in graph.packages.iter().enumerate() {
            let name = normalize(&package.pin.name);
            let stands_alone = !has_own && !needed.contains(&name) && !self.declared_names.contains(&name);
            if (package.role == Role::Own || stands_alone) && graph.named(&name).contains(&index) {
                starts.push(Start { package: index, extras: Vec::new(), reach: package.reach });
            }
            if package.role == Role::Own {
                starts.extend(groups_of(package).map(|(group, reach)| Start {
                    package: index,
                    extras: vec![group],
                    reach,
                }));
            }
        }
        starts
    }

    fn walk(&self, mut starts: Vec<Start>) -> Vec<Visit> {
        let is_replaced = |visit: &Visit| self.row_name(visit) == "torch" || self.fault(visit).is_some();
        let visited: FxHashSet<usize> = self.graph.walk(&starts, is_replaced).iter().map(|it| it.package).collect();
        // A listed package is installed even if no way to it is known.
        for (index, package) in self.graph.packages.iter().enumerate() {
            let is_left = !visited.contains(&index) && self.graph.named(&package.pin.name).contains(&index);
            if package.role == Role::Listed && is_left {
                starts.push(Start { package: index, extras: Vec::new(), reach: package.reach });
            }
        }
        self.graph.walk(&starts, is_replaced)
    }

    fn hits(&self, visits: &[Visit]) -> Vec<Hit> {
        let mut gravest: BTreeMap<usize, Hit> = BTreeMap::new();
        for visit in visits {
            let Some(hit) = self.hit(visits, visit) else { continue };
            let rank = |hit: &Hit| (hit.subject != SUBJECT, hit.reach);
            if gravest.get(&visit.package).is_none_or(|known| rank(known) < rank(&hit)) {
                gravest.insert(visit.package, hit);
            }
        }
        gravest.into_values().collect()
    }

    fn hit(&self, visits: &[Visit], visit: &Visit) -> Option<Hit> {
        let (fault, pin) = (self.fault(visit)?, &self.graph.packages[visit.package].pin);
        let name = &pin.name;
        let is_pinned_build = fault.rule.id == cuda_wheel::RULE.id;
        // The manifest has the finding, unless it is about the version or the build that was locked.
        let row = by_distribution(name, visit.extra.as_slice());
        if self.is_declared(visit) && !is_pinned_build && row.is_none_or(|row| row.status != Status::Works) {
            return None;
        }
        let relock =
            |message: String| cuda_wheel::RULE.hit(Verdict::Mechanical, pin.span, message, ADVICE).about(SUBJECT);
        let hit = match visit.behind.map(|first| &self.graph.packages[visits[first].package].pin.name) {
            Some(first) => relock(format!("{name} is locked because the CUDA build of {first} needs it.")),
            None if is_pinned_build => relock(format!("This locks a build of {name} for CUDA, which sees no AMD GPU.")),
            None if self.is_library(visit) => relock(format!("{name} is locked for a CUDA build of another package.")),
            None => match self.graph.way_to(visits, visit).as_slice() {
                [] => fault,
                way => Hit { message: format!("{} It comes with {}.", fault.message, way.join(" > ")).into(), ..fault },
            },
        };
        Some(Hit { reach: visit.reach, ..hit })
    }

    /// What would be wrong with asking for this package or extra.
    fn fault(&self, visit: &Visit) -> Option<Hit> {
        let package = &self.graph.packages[visit.package];
        let is_local = package.pin.source.as_ref().is_some_and(|source| !source.contains(':'));
        let has_row = visit.extra.is_none() || by_distribution(&package.pin.name, visit.extra.as_slice()).is_some();
        if is_local || !has_row {
            return None;
        }
        let pin = Requirement { extras: Vec::from_iter(visit.extra.clone()), ..package.pin.clone() };
        package::check(&pin, self.setting).into_iter().find(|hit| hit.verdict != Verdict::Works)
    }

    fn row_name(&self, visit: &Visit) -> &'static str {
        by_distribution(&self.graph.packages[visit.package].pin.name, &[]).map_or("", |row| &row.name)
    }

    fn is_library(&self, visit: &Visit) -> bool {
        is_one_of(self.row_name(visit), CUDA_LIBRARIES)
    }

    fn is_declared(&self, visit: &Visit) -> bool {
        self.declared_names.contains(&normalize(&self.graph.packages[visit.package].pin.name))
    }
}

/// The extras and groups of the project that ROCm may install, each with its reach.
fn groups_of(own: &Resolved) -> impl Iterator<Item = (String, Reach)> {
    let mut names: Vec<String> = own.needs.iter().filter_map(|need| need.under.clone()).collect();
    names.dedup();
    let is_variant = cuda_variants(&names);
    names.into_iter().zip(is_variant).filter(|(_, is_variant)| !is_variant).map(|(name, _)| {
        let reach = reach_of_name(&name, Reach::Optional);
        (name, reach)
    })
}
