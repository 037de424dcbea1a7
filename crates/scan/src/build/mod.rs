//! The rules for packaging, containers, scripts and build systems.

mod commands;
mod graph;
mod judge;
mod links;
mod parsed;
mod project;
mod reach;
mod repairs;
mod rules;
mod tagging;
mod variants;

use rayon::prelude::*;
use rocready_core::{Reach, Span, Verdict};
use rocready_knowledge::packages::Package;
use rocready_syntax::Language;
use rocready_syntax::build::{self, Kind, Requirement, Word};
use rocready_syntax::guard::{Evaluator, NoNames, Platform, Truth};
use rustc_hash::FxHashMap;

pub use rules::visible_devices::RULE as VISIBLE_DEVICES;

use crate::context::Context;
use crate::hit::Hit;
use crate::native::{Builder, MacroDefinition, NativeCode, SourceClaim};
use crate::{Rule, Target};
use judge::Judge;
pub use parsed::ParsedBuilds;
use project::{Project, Unit};
use reach::{Conditions, Reached};
pub use rules::package;
use rules::package::Setting;

pub fn rules() -> Vec<&'static Rule> {
    rules::ALL.to_vec()
}

/// Checks every build file, and returns what they say about C++ sources.
pub fn check(context: &Context) -> NativeCode {
    let mut survey = Survey::of(context);
    repairs::attach(context, &mut survey);
    let units = survey.project.units.iter().enumerate();
    let definitions = units.flat_map(|(index, unit)| definitions(index, unit, &survey.on_targets)).collect();
    survey.project.units.par_iter().zip(survey.hits).for_each(|(unit, hits)| {
        context.flaws(unit.path, &unit.source, &unit.flaws);
        if unit.is_rocm_build() {
            context.remark(|remarks| remarks.rocm_builds.insert(context.shown(unit.path).into_owned()));
        }
        context.set_reach(unit.path, || unit.reach);
        context.record(unit.path, Some(&unit.source), hits);
    });
    NativeCode { claims: survey.claims.into_iter().flatten().collect(), definitions, embedded: Vec::new() }
}

/// A tree's build files, judged. The lists have an entry for each file.
struct Survey<'a> {
    project: Project<'a>,
    on_targets: Vec<Reached>,
    /// For each target.
    hits: Vec<Vec<Vec<Hit>>>,
    claims: Vec<Vec<SourceClaim>>,
}

impl<'a> Survey<'a> {
    fn of(context: &Context<'a>) -> Self {
        let project = Project::load(context);
        let on_cuda = Reached::on_cuda(&project);
        let on_targets: Vec<Reached> =
            context.targets().iter().map(|target| Reached::on_rocm(&project, &target.platform, &on_cuda)).collect();
        let lacks_language = on_targets.iter().any(|reached| rules::cmake_language::applies(&project, reached));
        let check_unit = |(index, unit): (usize, &Unit)| {
            let judge = |(target, reached): (&Target, &Reached)| {
                let scope = unit.switches(true, &project.options);
                let judge = Judge::new(unit.source.text(), target, &scope, &project.names);
                let mut hits = judge.file(&unit.file, variants::original_of(unit).is_some(), |fact| {
                    (reached.fact(index, fact), on_cuda.fact(index, fact).truth == Truth::No)
                });
                hits.extend(lacks_language.then(|| rules::cmake_language::check(unit, index, reached)).flatten());
                hits.extend(rules::lock_file::check(&project, index, reached, target));
                hits
            };
            (context.targets().iter().zip(&on_targets).map(judge).collect(), claims(&project, index, &on_targets))
        };
        let (hits, claims) = project.units.par_iter().enumerate().map(check_unit).unzip();
        Self { project, on_targets, hits, claims }
    }

    fn faults(&self, unit: usize) -> impl Iterator<Item = &Hit> {
        self.hits[unit].iter().flatten().filter(|hit| hit.verdict != Verdict::Works)
    }

    fn reaches(&self, unit: usize, fact: &build::Fact) -> bool {
        self.on_targets.iter().any(|reached| reached.fact(unit, fact).truth != Truth::No)
    }
}

fn claims(project: &Project, index: usize, on_targets: &[Reached]) -> Vec<SourceClaim> {
    let unit = &project.units[index];
    let claim = |(_, fact): (usize, &build::Fact)| {
        let Kind::Source(pattern) = &fact.kind else { return None };
        let places: Vec<_> = on_targets.iter().map(|reached| reached.fact(index, fact)).collect();
        Some(SourceClaim {
            declared_in: unit.path.to_owned(),
            pattern: Some(pattern.clone()),
            builder: Builder::Plain,
            operator: None,
            reached: places.iter().map(|place| place.truth).collect(),
            reach: places.iter().map(|place| place.reach).max().unwrap_or(Reach::Required),
        })
    };
    let facts = unit.file.facts.iter().enumerate();
    facts.filter(|(number, _)| !project.tagging.contains(&(index, *number))).filter_map(claim).collect()
}

fn definitions(index: usize, unit: &Unit, on_targets: &[Reached]) -> Vec<MacroDefinition> {
    let (text, mut found) = (unit.source.text(), Vec::new());
    for fact in unit.file.facts.iter().filter(|_| matches!(unit.language, Language::CMake | Language::Makefile)) {
        let names: Vec<&str> = match &fact.kind {
            Kind::Definition(span) => vec![span.text(text).trim_start_matches("-D")],
            Kind::Options { span, .. } | Kind::Assignment { value: Word { span, .. }, .. } => {
                MacroDefinition::in_options(span.text(text)).collect()
            }
            Kind::Command { words, .. } => {
                words.iter().flat_map(|it| MacroDefinition::in_options(it.span.text(text))).collect()
            }
            _ => continue,
        };
        let place = on_targets.iter().map(|reached| reached.fact(index, fact)).max();
        found.extend(
            place.iter().flat_map(|it| names.iter().map(|name| MacroDefinition::new(name, it.truth, it.reach))),
        );
    }
    found
}

/// The hits in shell text, with spans in that text.
pub fn check_script(text: &str, target: &Target) -> Vec<Hit> {
    let file = build::read(Language::Shell, text);
    let options = FxHashMap::default();
    let scope =
        |defaults| build::Switches { file: &file, defaults, has_rocm_build: file.knows_rocm, options: &options };
    let [on_rocm, on_cuda] = [&target.platform, &Platform::Cuda].map(|platform| Conditions::decide(platform, scope));
    Judge::new(text, target, &scope(true), &[])
        .file(&file, false, |fact| (on_rocm.at(fact), on_cuda.at(fact).truth == Truth::No))
}

/// The hits in one PEP 508 requirement.
pub fn check_requirement(text: &str, target: &Target) -> Vec<Hit> {
    Requirement::parse(text, 0).map_or_else(Vec::new, |requirement| check_parsed_requirement(&requirement, target))
}

pub fn check_parsed_requirement(requirement: &Requirement, target: &Target) -> Vec<Hit> {
    let applies = Evaluator::new(&target.platform, &NoNames).truth(&requirement.marker);
    let hits = rules::package::check(
        requirement,
        Setting { target, for_rocm: false, is_generated: false, builds_in_place: false, own_names: &[] },
    );
    hits.into_iter().filter_map(|hit| hit.reached(applies, Reach::Required)).collect()
}

/// The hits in a string that may be one or more compiler flags. Prose that names a flag gives none.
pub fn check_compiler_flags(text: &str) -> Vec<Hit> {
    let is_flags = ["-", "arch=compute_"].iter().any(|start| text.trim_start().starts_with(start));
    // Alone, nvcc's `--threads` is the one flag that only its caller can tell from another program's.
    let for_nvcc = text.trim_start().starts_with("--threads");
    if is_flags { rules::options(text, Span::new(0, text.len()), for_nvcc) } else { Vec::new() }
}

/// The hit for an import of a package.
pub fn package_hit(package: &'static Package, span: Span, target: &Target) -> Hit {
    rules::package::hit(package, span, target)
}
