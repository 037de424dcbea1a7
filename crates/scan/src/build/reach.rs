//! Whether a platform gets to each part of each build file, and with what reach.
//!
//! A file or part that nothing uses is taken to be used by itself, unless it is the CUDA variant of a ROCm one.

use rayon::prelude::*;
use rocready_core::{Reach, path};
use rocready_syntax::Language;
use rocready_syntax::build::{Fact, PartKind, Switches, Vendor, is_one_of, reach_of_name, variant_key};
use rocready_syntax::guard::{Decisions, Evaluator, Platform, Truth, words};
use rustc_hash::FxHashSet;

use super::links::{Edge, Node, Tie};
use super::project::{Project, Unit};
use super::variants;
use crate::shape::Shape;

const CI_NAMES: &str = ".github .gitlab .gitlab-ci .buildkite .circleci .ci ci .jenkins .travis .azure .azure-pipelines \
                        azure-pipelines .devcontainer .readthedocs .pre-commit-config";
/// The words of a file of requirements that everyone installs, whoever else includes it.
const MAIN_WORDS: &str = "requirements requirement reqs txt in base common core main default prod production runtime";

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Place {
    pub truth: Truth,
    pub reach: Reach,
}

impl Place {
    const NEVER: Self = Self { truth: Truth::No, reach: Reach::Test };

    fn surely(reach: Reach) -> Self {
        Self { truth: Truth::Yes, reach }
    }

    fn and(self, other: Self) -> Self {
        let truth = self.truth.and(other.truth);
        if truth == Truth::No { Self::NEVER } else { Self { truth, reach: self.reach.min(other.reach) } }
    }

    fn or(self, other: Self) -> Self {
        Self { truth: self.truth.or(other.truth), reach: self.reach.max(other.reach) }
    }
}

/// A file's guards on one platform: with any options, and with the defaults.
pub struct Conditions {
    free: Decisions,
    by_default: Decisions,
}

impl Conditions {
    pub fn decide<'a>(platform: &Platform, scope: impl Fn(bool) -> Switches<'a>) -> Self {
        let [free, by_default] =
            [false, true].map(scope).map(|scope| scope.file.guards.decide(&Evaluator::new(platform, &scope)));
        Self { free, by_default }
    }

    pub fn at(&self, fact: &Fact) -> Place {
        let in_file = Place::surely(fact.reach);
        in_file.and(match (self.free[fact.guard], self.by_default[fact.guard]) {
            (Truth::No, _) => Place::NEVER,
            (_, Truth::No) => Place::surely(Reach::Optional),
            (_, truth) => Place { truth, reach: Reach::Required },
        })
    }
}

pub struct Reached {
    conditions: Vec<Conditions>,
    /// For each file, for each part.
    places: Vec<Vec<Place>>,
}

/// A way into a node: from another, through a guard. It hands its reach on unless the node has a reach of its own.
struct Step {
    to: Node,
    through: Place,
    hands_reach_on: bool,
}

impl Reached {
    pub fn on_cuda(project: &Project) -> Self {
        let is_for_rocm = |(unit, part): Node| {
            let unit = &project.units[unit];
            let (part, name) =
                (&unit.file.parts[part], if part == 0 { unit.path } else { &unit.file.parts[part].label });
            part.kind != PartKind::Variable && Vendor::of_path(name) == Some(Vendor::Rocm)
        };
        Self::solve(project, &Platform::Cuda, &is_for_rocm, &|_| false)
    }

    pub fn on_rocm(project: &Project, platform: &Platform, on_cuda: &Self) -> Self {
        let variants = variants::find(&project.units);
        let insists = |edge: &Edge| {
            let is_rocm_only =
                on_cuda.fact(edge.unit, &project.units[edge.unit].file.facts[edge.fact]).truth == Truth::No;
            edge.tie == Tie::Includes || is_rocm_only
        };
        Self::solve(project, platform, &|node| variants.contains(&node), &insists)
    }

    pub fn fact(&self, unit: usize, fact: &Fact) -> Place {
        self.places[unit][fact.part].and(self.conditions[unit].at(fact))
    }

    /// A node that is `for_other_vendor` is reached only by an edge that `insists` on it.
    fn solve(
        project: &Project,
        platform: &Platform,
        for_other_vendor: &dyn Fn(Node) -> bool,
        insists: &dyn Fn(&Edge) -> bool,
    ) -> Self {
        let units = &project.units;
        let decide = |unit: &Unit| Conditions::decide(platform, |defaults| unit.switches(defaults, &project.options));
        let conditions: Vec<Conditions> = units.par_iter().map(decide).collect();
        let mut steps: Vec<Vec<Vec<Step>>> =
            units.iter().map(|unit| unit.file.parts.iter().map(|_| Vec::new()).collect()).collect();
        for edge in project.edges.iter().filter(|edge| !for_other_vendor(edge.to) || insists(edge)) {
            let (fact, to) = (&units[edge.unit].file.facts[edge.fact], &units[edge.to.0]);
            let is_taken_in = edge.tie == Tie::Includes && to.language == Language::Requirements || !to.known_by_name;
            let limit = Place::surely(if is_taken_in { Reach::Required } else { to.reach });
            let hands_reach_on = edge.tie != Tie::Runs || !to.known_by_name;
            steps[edge.unit][fact.part].push(Step {
                to: edge.to,
                through: conditions[edge.unit].at(fact).and(limit),
                hands_reach_on,
            });
        }
        let mut places: Vec<Vec<Place>> = units.iter().map(|unit| vec![Place::NEVER; unit.file.parts.len()]).collect();
        let mut pending = Vec::new();
        for (unit, part) in roots(project).into_iter().filter(|&node| !for_other_vendor(node)) {
            if part == 0 {
                places[unit][0] = Place::surely(units[unit].reach);
                pending.push((unit, 0));
            } else {
                let through = Place::surely(units[unit].file.parts[part].reach);
                steps[unit][0].push(Step { to: (unit, part), through, hands_reach_on: true });
            }
        }
        while let Some((unit, part)) = pending.pop() {
            let from = places[unit][part];
            for step in &steps[unit][part] {
                let from = if step.hands_reach_on { from } else { Place { reach: Reach::Required, ..from } };
                let place = &mut places[step.to.0][step.to.1];
                let widened = place.or(from.and(step.through));
                if std::mem::replace(place, widened) != widened {
                    pending.push(step.to);
                }
            }
        }
        Self { conditions, places }
    }
}

/// The nodes that stand by themselves: those that no other owns, and those that only own each other.
fn roots(project: &Project) -> Vec<Node> {
    let units = &project.units;
    let mut owned_by: Vec<Vec<Vec<Node>>> = units.iter().map(|unit| vec![Vec::new(); unit.file.parts.len()]).collect();
    let mut owned = FxHashSet::default();
    for edge in project.edges.iter().filter(|edge| owns(&units[edge.unit], &units[edge.to.0], edge)) {
        owned_by[edge.unit][units[edge.unit].file.facts[edge.fact].part].push(edge.to);
        owned.insert(edge.to);
    }
    let nodes =
        || units.iter().enumerate().flat_map(|(unit, read)| (0..read.file.parts.len()).map(move |part| (unit, part)));
    let (mut roots, mut seen) = (Vec::new(), FxHashSet::default());
    for node in nodes().filter(|node| !owned.contains(node)).chain(nodes()) {
        if seen.insert(node) {
            roots.push(node);
            let mut pending = vec![node];
            while let Some((unit, part)) = pending.pop() {
                pending.extend(owned_by[unit][part].iter().filter(|&&next| seen.insert(next)));
            }
        }
    }
    roots
}

/// Whether a use shows how its target is meant to be reached, so that the target does not also stand by itself.
fn owns(from: &Unit, to: &Unit, edge: &Edge) -> bool {
    if edge.to.1 != 0 || !to.known_by_name {
        return true;
    }
    let (name, from_tests) = (path::file_name(to.path), from.reach == Reach::Test);
    let is_main =
        |name: &str| to.language == Language::Requirements && words(name).all(|word| is_one_of(word, MAIN_WORDS));
    match edge.tie {
        Tie::Runs if Vendor::of_name(name) == Some(Vendor::Cuda) => true,
        Tie::Runs => !from_tests && !is_main(name) && to.language != Language::Dockerfile,
        _ => !(is_main(name) || from_tests && is_main(&variant_key(name))),
    }
}

/// Finds the requirements of single features: `requirements/vllm.txt` in a folder that also has `requirements/base.txt`,
/// and `requirements-vllm.txt` beside a package whose metadata does not read it.
pub fn mark_features(units: &mut [Unit], shape: &Shape) {
    let is_listed = |unit: &Unit| {
        unit.language == Language::Requirements
            && is_one_of(path::file_name(path::parent(unit.path)), "requirements reqs")
    };
    let has_only =
        |name: &str, list: &str| words(name).all(|word| is_one_of(word, MAIN_WORDS) || is_one_of(word, list));
    let bases = units.iter().filter(|unit| is_listed(unit) && has_only(path::file_name(unit.path), ""));
    let folders: FxHashSet<&str> = bases.map(|unit| path::parent(unit.path)).collect();
    for unit in units {
        let is_for_everyone = || has_only(&variant_key(path::file_name(unit.path)), "build constraints install lock");
        let is_beside_base =
            is_listed(unit) && (shape.lists_dependencies() || folders.contains(path::parent(unit.path)));
        let is_beside_package = || {
            let is_at_top = unit.language == Language::Requirements && shape.is_main_folder(path::parent(unit.path));
            is_at_top && !has_only(path::file_name(unit.path), "") && !shape.is_named_in_metadata(unit.path)
        };
        if is_beside_base && !is_for_everyone() || is_beside_package() {
            unit.reach = unit.reach.min(reach_of_file(unit.path, unit.language, true));
        }
    }
}

/// What a file's name says of its reach. `is_feature` is for the requirements of one feature, beside the file that everyone installs.
pub fn reach_of_file(file: &str, language: Language, is_feature: bool) -> Reach {
    let (stem, extension) = path::stem_and_extension(file);
    if path::parent(file).split('/').chain([stem]).any(|name| is_one_of(name, CI_NAMES)) {
        return Reach::Test;
    }
    let is_named_for_its_use = matches!(language, Language::Requirements | Language::Dockerfile | Language::Yaml);

    if is_named_for_its_use {
        reach_of_name(&format!("{stem} {extension}"), if is_feature { Reach::Optional } else { Reach::Required })
    } else {
        Reach::Required
    }
}
