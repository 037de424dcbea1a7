//! Whether a loss hits ROCm and spares CUDA, on which GPUs, and under which releases.

use std::collections::BTreeSet;
use std::sync::Arc;

use rayon::prelude::*;
use rocready_core::Version;
use rocready_knowledge::{gpus, releases};
use rocready_scan::{Target, predefined_on};
use rocready_syntax::cpp::DEFINED;
use rocready_syntax::guard::{Contrast, Evaluator, Platform, Property, Scope, Term, Truth, Value};
use rocready_syntax::python::{Exports, Helpers, last_part};
use rocready_syntax::suite::{Kind, Loss, Naming, Step, gtest};

use crate::Options;
use crate::sources::Reading;

/// Stand for every release before and after the known ones.
const LONG_AGO: Version = Version::new(0, 0);
const FAR_AHEAD: Version = Version::new(99, 0);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Bucket {
    Debt,
    /// A gate for CUDA that never names ROCm.
    CudaOnly,
}

#[derive(Clone, Debug, Default)]
pub struct Verdict {
    pub hit: Option<Hit>,
    /// Whether it surely takes whole tests from every target, and from CUDA.
    pub stops_rocm: bool,
    pub stops_cuda: bool,
}

#[derive(Clone, Debug)]
pub struct Hit {
    pub bucket: Bucket,
    /// Whether a target is hit under the chosen release.
    pub counts: bool,
    pub is_whole: bool,
    /// Whether it never happens on CUDA.
    pub spares_cuda: bool,
    /// Whether only a definition that it leads to names ROCm.
    pub is_indirect: bool,
    /// Where the first condition that tells the platforms apart is written.
    pub start: u32,
    /// The GPUs that are hit under the chosen release, or else under another.
    pub gpus: Vec<&'static str>,
    /// Whether each of [`Platforms::releases`] is hit.
    pub releases: Vec<bool>,
    pub reason: Option<Arc<str>>,
}

/// The platforms on which losses are decided.
pub struct Platforms {
    /// Every known GPU under the chosen release, the targets first.
    gpus: Vec<Target>,
    /// How many of them are targets, and how many are looked at for every loss.
    targets: usize,
    searched: usize,
    /// Oldest first; empty where only the chosen one matters.
    pub releases: Vec<Version>,
}

impl Platforms {
    pub fn of_targets(options: &Options) -> Self {
        let is_target = |gpu: &&gpus::Gpu| options.targets.iter().any(|target| target.gpu == *gpu);
        let others =
            gpus::all().iter().filter(|gpu| !is_target(gpu)).map(|gpu| Target::new(gpu, options.targets[0].rocm));
        let targets = options.targets.len();
        Self {
            gpus: options.targets.iter().cloned().chain(others).collect(),
            targets,
            searched: targets,
            releases: Vec::new(),
        }
    }

    /// Enough to notice that a name depends on the platform: one GPU of each kind.
    pub fn telling(options: &Options) -> Self {
        let gpus = ["gfx942", "gfx1030"].iter().filter_map(|name| gpus::named(name).ok());
        let gpus: Vec<Target> = gpus.map(|gpu| Target::new(gpu, options.targets[0].rocm)).collect();
        Self { targets: gpus.len(), searched: gpus.len(), gpus, releases: Vec::new() }
    }

    /// A hit on each of these platforms.
    pub fn everywhere(&self) -> Hit {
        Hit {
            bucket: Bucket::Debt,
            counts: true,
            is_whole: true,
            spares_cuda: true,
            is_indirect: false,
            start: 0,
            gpus: self.gpus[..self.searched].iter().map(Target::gfx).collect(),
            releases: vec![true; self.releases.len()],
            reason: None,
        }
    }

    pub fn all(options: &Options) -> Self {
        let known = releases::wheels_up_to(FAR_AHEAD).filter_map(|wheels| Version::parse(&wheels.rocm));
        let known = known.map(|release| Version::new(release.major, release.minor));
        let releases: BTreeSet<Version> = known.chain([LONG_AGO, options.targets[0].rocm, FAR_AHEAD]).collect();
        let platforms = Self::of_targets(options);
        Self { searched: platforms.gpus.len(), releases: releases.into_iter().collect(), ..platforms }
    }
}

/// The names in a C++ test: those of compilers and builds. Any other is data.
struct Macros;

impl Scope for Macros {
    fn name(&self, name: &str, evaluator: &Evaluator) -> Value {
        if let Some(part) = gtest::CAPABILITY.iter().position(|part| *part == name) {
            let Value::List(parts) = evaluator.value(&Term::Platform(Property::Capability)) else {
                return Value::Unknown;
            };
            return parts[part].clone();
        }
        match predefined_on(name, evaluator.platform(), *evaluator.platform() == Platform::Cuda) {
            Some(Value::None) => Value::Int(0),
            known => known.unwrap_or(Value::Unknown),
        }
    }

    fn call(&self, callee: &str, arguments: &[Value], evaluator: &Evaluator) -> Value {
        let [Value::Text(name)] = arguments else { return Value::Unknown };
        let known = predefined_on(name, evaluator.platform(), *evaluator.platform() == Platform::Cuda);
        known.filter(|_| callee == DEFINED).map_or(Value::Unknown, |value| Value::Bool(value != Value::None))
    }
}

/// Decides on one thread.
pub struct Judge<'a> {
    platforms: &'a Platforms,
    helpers: &'a Helpers<'a>,
    python: Bench<'a>,
    native: Bench<'a>,
}

/// An evaluator for each platform.
struct Bench<'a> {
    cuda: Evaluator<'a>,
    gpus: Vec<Evaluator<'a>>,
}

impl<'a> Judge<'a> {
    pub fn new(platforms: &'a Platforms, helpers: &'a Helpers<'a>) -> Self {
        let bench = |scope: &'a dyn Scope| Bench {
            cuda: Evaluator::new(&Platform::Cuda, scope),
            gpus: platforms.gpus.iter().map(|target| Evaluator::new(&target.platform, scope)).collect(),
        };
        Self { platforms, helpers, python: bench(helpers), native: bench(&Macros) }
    }

    pub fn decide_all(platforms: &Platforms, helpers: &Helpers, readings: &[&Reading]) -> Vec<Arc<[Verdict]>> {
        let decide = |judge: &mut Judge, reading: &&Reading| {
            reading.facts.suite.losses.iter().map(|loss| judge.decide(loss, reading.file.role.is_python())).collect()
        };
        readings.par_iter().with_min_len(16).map_init(|| Judge::new(platforms, helpers), decide).collect()
    }

    fn bench(&self, is_python: bool) -> &Bench<'a> {
        if is_python { &self.python } else { &self.native }
    }

    pub fn decide(&self, loss: &Loss, is_python: bool) -> Verdict {
        let (bench, platforms) = (self.bench(is_python), self.platforms);
        let on_gpus: Vec<Contrast> =
            bench.gpus[..platforms.searched].iter().map(|rocm| bench.contrast(&loss.steps, rocm)).collect();
        let takes_whole = !loss.is_partial && loss.kind != Kind::Tolerance;
        Verdict {
            stops_rocm: takes_whole && on_gpus[..platforms.targets].iter().all(|on_gpu| on_gpu.on_rocm() == Truth::Yes),
            stops_cuda: takes_whole && on_gpus[0].on_cuda() == Truth::Yes,
            hit: self.hit(loss, bench, &on_gpus),
        }
    }

    fn hit(&self, loss: &Loss, bench: &Bench, on_gpus: &[Contrast]) -> Option<Hit> {
        let platforms = self.platforms;
        let is_hit = |contrast: Contrast, rocm: &Evaluator| {
            contrast.can_be(true, false) && Contrast::of(&loss.context, rocm, &bench.cuda).can_be(true, true)
        };
        let hit: Vec<usize> = (0..on_gpus.len()).filter(|&gpu| is_hit(on_gpus[gpu], &bench.gpus[gpu])).collect();
        let gpu = hit.first().copied().unwrap_or(0);
        let under = |release: &Version| {
            let platform = Target::new(platforms.gpus[gpu].gpu, *release).platform;
            let rocm = bench.cuda.on(&platform);
            is_hit(bench.contrast(&loss.steps, &rocm), &rocm)
        };
        let speaks_of_rocm =
            |step: &Step| step.naming == Naming::Rocm || self.helpers.leads_to(&step.term, &names_rocm);
        let may_be_bound = !platforms.releases.is_empty() && (!hit.is_empty() || loss.steps.iter().any(speaks_of_rocm));
        let releases: Vec<bool> = platforms.releases.iter().filter(|_| may_be_bound).map(under).collect();
        if hit.is_empty() && !releases.contains(&true) {
            return None;
        }
        // Both vendors have GPUs that are too old for it.
        let runs_somewhere = || bench.gpus.iter().any(|rocm| bench.contrast(&loss.steps, rocm).on_rocm() == Truth::No);
        if !hit.is_empty() && on_gpus[gpu].on_cuda() == Truth::Maybe && runs_somewhere() {
            return None;
        }
        let tells = |step: &&Step| {
            Contrast::of(&step.term, &bench.gpus[gpu], &bench.cuda).can_differ()
                || hit.is_empty() && speaks_of_rocm(step)
        };
        let telling: Vec<&Step> = loss.steps.iter().filter(tells).collect();
        let naming = telling.iter().map(|step| step.naming).max().unwrap_or_default();
        let is_indirect =
            naming == Naming::Neither && telling.iter().any(|step| self.helpers.leads_to(&step.term, &names_rocm));
        let bucket = if naming == Naming::Rocm || is_indirect { Bucket::Debt } else { Bucket::CudaOnly };
        let counts = gpu < platforms.targets && !hit.is_empty();
        let gpus = if hit.is_empty() { (0..on_gpus.len()).collect() } else { hit };
        (counts || bucket == Bucket::Debt).then(|| Hit {
            bucket,
            counts,
            is_whole: !loss.is_partial && on_gpus[gpu].on_rocm() != Truth::Maybe,
            spares_cuda: on_gpus[gpu].on_cuda() == Truth::No,
            is_indirect,
            start: telling.first().map_or(loss.action.start, |step| step.start).min(loss.action.start),
            gpus: gpus.into_iter().map(|gpu| platforms.gpus[gpu].gfx()).collect(),
            releases,
            reason: bench.cuda.value(&loss.reason).as_text().filter(|text| !text.trim().is_empty()).map(Arc::from),
        })
    }

    /// Whether a branch is taken on some AMD GPU, and never on CUDA.
    pub fn is_for_rocm_alone(&self, step: &Step, is_python: bool) -> bool {
        let bench = self.bench(is_python);
        bench.cuda.truth(&step.term) == Truth::No && bench.gpus.iter().any(|rocm| rocm.truth(&step.term) != Truth::No)
    }

    /// The last parts of the names that a module defines and that mean something else on CUDA than on ROCm.
    pub fn telling_names(&self, exports: &Exports) -> Vec<String> {
        let Bench { cuda, gpus } = &self.python;
        let differs = |term: &Term| {
            !matches!(term, Term::Value(_)) && {
                let on_cuda = cuda.value(term);
                gpus.iter().any(|rocm| rocm.value(term) != on_cuda)
            }
        };
        let is_import =
            |name: &str, term: &Term| matches!(term, Term::Name(other) if last_part(other) == last_part(name));
        // Another name for a mark, or a switch that is on only for other GPUs or releases.
        let may_differ = |term: &Term| {
            (matches!(term, Term::Name(_)) || !matches!(term, Term::Value(_)) && is_answer(&cuda.value(term)))
                && self.helpers.leads_to(term, &names_rocm)
        };
        let values = exports
            .bindings
            .iter()
            .filter(|(name, term)| !is_import(name, term) && (differs(term) || may_differ(term)));
        // Any other result is compared with something that names a vendor, where it matters.
        let is_question =
            |result: &Term| is_answer(&cuda.value(result)) || gpus.iter().any(|rocm| is_answer(&rocm.value(result)));
        let functions = exports
            .functions
            .iter()
            .filter(|it| differs(&it.skips) || differs(&it.xfails) || differs(&it.result) && is_question(&it.result));
        let names = values.map(|binding| &binding.0).chain(functions.map(|function| &function.name));
        names.map(|name| last_part(name)).filter(|name| !name.starts_with("__")).map(str::to_owned).collect()
    }
}

impl Bench<'_> {
    fn contrast(&self, steps: &[Step], rocm: &Evaluator) -> Contrast {
        let each = steps.iter().map(|step| Contrast::of(&step.term, rocm, &self.cuda));
        each.fold(Contrast::only(true, true), Contrast::and)
    }
}

fn is_answer(value: &Value) -> bool {
    matches!(value, Value::Bool(_) | Value::None | Value::Present)
}

fn names_rocm(term: &Term) -> bool {
    matches!(term, Term::Name(name) | Term::Value(Value::Text(name)) if Naming::of(last_part(name)) == Naming::Rocm)
}
