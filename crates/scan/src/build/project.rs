//! Every build file of a tree, read, with the files that they lead to.

use std::sync::Arc;

use rayon::prelude::*;
use rocready_core::{Flaw, Reach, Source, path};
use rocready_knowledge::packages::normalize;
use rocready_syntax::Language;
use rocready_syntax::build::{BuildFile, Switches, Vendor};
use rustc_hash::{FxHashMap, FxHashSet};

use super::links::{self, Edge};
use super::tagging::{self, FactId};
use crate::context::Context;

pub struct Unit<'a> {
    pub path: &'a str,
    pub language: Language,
    pub source: Source,
    pub file: Arc<BuildFile>,
    /// Those of the file, and its links that lead nowhere.
    pub flaws: Vec<Flaw>,
    /// False for a file that is read only because another one names it.
    pub known_by_name: bool,
    /// Whether the file, or the build that it is part of, has a path for ROCm.
    pub has_rocm_build: bool,
    /// What its name and place say of its reach.
    pub reach: Reach,
}

pub struct Project<'a> {
    pub units: Vec<Unit<'a>>,
    pub edges: Vec<Edge>,
    /// The facts of commands that only set properties of source files.
    pub tagging: FxHashSet<FactId>,
    /// Whether each CMake option is on by default.
    pub options: FxHashMap<String, bool>,
    /// The packages that the tree itself makes.
    pub names: Vec<String>,
}

impl<'a> Unit<'a> {
    pub fn read(context: &Context, path: &'a str, language: Language, known_by_name: bool) -> Option<Self> {
        let source = context.read(path)?;
        let file = context.builds.read(language, source.text());
        Some(Self {
            path,
            language,
            source,
            has_rocm_build: file.knows_rocm,
            flaws: file.flaws.clone(),
            file,
            known_by_name,
            reach: super::reach::reach_of_file(path, language, false).min(context.shape.reach_of_build(path, language)),
        })
    }

    pub fn switches<'b>(&'b self, defaults: bool, options: &'b FxHashMap<String, bool>) -> Switches<'b> {
        Switches { file: &self.file, defaults, has_rocm_build: self.has_rocm_build, options }
    }

    /// Whether the file builds or installs the product for ROCm.
    pub fn is_rocm_build(&self) -> bool {
        let is_named_so = || Vendor::of_path(self.path) == Some(Vendor::Rocm);
        self.reach != Reach::Test
            && match self.language {
                Language::CMake | Language::Makefile | Language::PackageToml => self.file.knows_rocm,
                Language::Requirements | Language::Dockerfile => is_named_so(),
                _ => false,
            }
    }

    /// The folder whose build this file belongs to: a module in `cmake/` serves the folder above that.
    fn build_folder(&self) -> &'a str {
        let modules = path::ancestors(self.path).find(|folder| path::file_name(folder).eq_ignore_ascii_case("cmake"));
        path::parent(modules.unwrap_or(self.path))
    }
}

impl<'a> Project<'a> {
    pub fn load(context: &Context<'a>) -> Self {
        let read = |file: crate::context::File<'a>| {
            let unit = Unit::read(context, file.path, file.language, true);
            context.file_done();
            unit
        };
        let mut units: Vec<Unit> = context.files_in(&Language::BUILD_FILES).into_par_iter().filter_map(read).collect();
        share_rocm_builds(&mut units);
        super::reach::mark_features(&mut units, &context.shape);
        let options = units.iter().flat_map(|unit| unit.file.options.iter().cloned()).collect();
        let names = units.iter().filter_map(|unit| unit.file.project.as_deref().map(normalize)).collect();
        let mut edges = links::follow(context, &mut units, &options);
        let tagging = tagging::facts(&units, &options);
        tagging::drop_links(&units, &tagging, &mut edges);
        Self { units, edges, tagging, options, names }
    }
}

/// A CMake or Make build that has a switch for ROCm has it in all of its folders.
fn share_rocm_builds(units: &mut [Unit]) {
    let is_build = |unit: &Unit| matches!(unit.language, Language::CMake | Language::Makefile);
    let folders: FxHashSet<(Language, &str)> = units
        .iter()
        .filter(|unit| is_build(unit) && unit.file.knows_rocm)
        .map(|unit| (unit.language, unit.build_folder()))
        .collect();
    for unit in units {
        unit.has_rocm_build |= path::ancestors(unit.path).any(|folder| folders.contains(&(unit.language, folder)));
    }
}
