//! The rules for CUDA C++. docs/cuda-cpp.md says how it is read.
//!
//! A first pass keeps each file's directives, and what each header offers to others. From those come the include graph,
//! each file's build, and the truth of every `#if`. The [`model`] then follows device code across files. A last pass lexes
//! one file at a time and runs the rules on it.

mod builds;
mod claims;
mod dispatch;
pub mod fixer;
mod includes;
pub mod model;
mod offered;
pub mod predefined;
pub mod project;
mod queries;
mod report;
pub mod rules;
pub mod sight;

mod switches;
pub mod unit;
pub mod values;
mod vocabulary;
pub mod world;

pub use claims::read_claimed;
pub use predefined::predefined_on;
use rayon::prelude::*;
use rocready_core::{Reach, path};
use rocready_syntax::cpp::{Code, Items, Space};

use crate::context::Context;
use crate::hit::Hit;
use crate::native::NativeCode;
use crate::{Feature, FeatureKind, Rule};
use builds::Builds;
use dispatch::Triggers;
use model::Model;
use project::{FileId, Project};
use unit::{Analysis, Parsed, Unit};
use vocabulary::Vocabulary;
use world::Worlds;

pub fn rules() -> Vec<&'static Rule> {
    rules::CHECKS.iter().flat_map(|check| check.rules).copied().collect()
}

/// Checks every C++ file and embedded kernel, and returns how many kernels they define.
pub fn check(context: &Context, native: &NativeCode) -> usize {
    if context.entry.is_some() {
        claims::read_claimed(context, &native.claims);
    }
    let project = Project::read(context, &native.embedded);
    if project.files.is_empty() {
        return 0;
    }
    let builds = Builds::new(context, &project, native);
    let (worlds, vocabulary) = rayon::join(
        || Worlds::decide(&project, &builds, context.targets()),
        || Vocabulary::new(&project, context.options.fixer.words(context.porting.is_some()).into_iter()),
    );
    let models = Model::build(context, &project, &worlds);
    let fixer = context.options.fixer.for_project(context, &project);
    let operators = builds.operators();
    let analysis = Analysis { context, project: &project, builds, worlds, models };
    let checker = Checker { analysis, operators, vocabulary, fixer };
    let check_file = |id: FileId| context.contained(project.files[id].path, || checker.check_file(id));
    let kernels = (0..project.files.len()).into_par_iter().with_max_len(4).filter_map(check_file).sum();
    checker.fixer.finish();
    kernels
}

struct Checker<'a> {
    analysis: Analysis<'a>,
    operators: Vec<Option<&'a str>>,
    vocabulary: Vocabulary<'a>,
    fixer: Box<dyn fixer::ProjectFixer + 'a>,
}

impl Checker<'_> {
    fn check_file(&self, id: FileId) -> usize {
        let Analysis { context, project, worlds, .. } = &self.analysis;
        let file = &project.files[id];
        if let Some(kernel) = file.embedded {
            let (mut hits, kernels) = self.check_text(id, &kernel.text);
            hits.iter_mut().flatten().for_each(|hit| hit.span = hit.span.shifted(kernel.span.start));
            context.record(file.path, None, hits);
            return kernels;
        }
        let source = file.is_read.then(|| context.read(file.path)).flatten();
        let kernels = source.map_or(0, |source| {
            context.flaws(file.path, &source, &file.outline.flaws);
            let (hits, kernels) = self.check_text(id, source.text());
            if hits.iter().flatten().any(|hit| hit.reach == Reach::Optional) {
                let folder = Some(path::parent(file.path)).filter(|folder| !folder.is_empty()).unwrap_or(file.path);
                let name = self.operators[id].unwrap_or(folder).to_owned();
                context.set_feature(file.path, Feature { kind: FeatureKind::Operator, name });
            }
            context.record(file.path, Some(&source), hits);
            kernels
        });
        let reaches = worlds.targets.iter().map(|worlds| worlds.uses[id].1);
        context.set_reach(file.path, || reaches.max().unwrap_or(Reach::Required));
        context.file_done();
        kernels
    }

    /// The hits on each target, and the number of kernels.
    fn check_text(&self, id: FileId, text: &str) -> (Vec<Vec<Hit>>, usize) {
        let Analysis { context, project, .. } = &self.analysis;
        let code = Code::new(text, |word| self.vocabulary.may_hold(word));
        let items = Items::new(&code, |word| project.space_of(word));
        let kernels = items.iter().filter(|item| item.space == Space::Kernel).count();
        let parsed = Parsed::new(code, items);
        let triggers = Triggers::new(&parsed.code, &self.vocabulary);
        let units: Vec<_> =
            (0..context.targets().len()).map(|target| Unit::new(&self.analysis, id, &parsed, target)).collect();
        let mut hits: Vec<_> =
            units.iter().map(|unit| unit.as_ref().map(|unit| triggers.run_checks(unit)).unwrap_or_default()).collect();
        self.fixer.fix(&units, &mut hits);
        (hits, kernels)
    }
}
