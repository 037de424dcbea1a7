//! One file on one target, as the rules see it.

use std::cell::{OnceCell, RefCell};
use std::sync::Arc;

use rocready_core::{Reach, Source, Verdict};
use rocready_syntax::guard::{Decisions, Evaluator, Platform, Property, Term, Truth, Value};
use rocready_syntax::python::{Argument, Call, Module, Setting, Site, last_part};

use super::flow::{Flows, constants};
use super::project::{File, Project};
use super::reach::Reached;
use crate::Target;
use crate::hit::Hit;

pub struct View<'a> {
    pub project: &'a Project<'a>,
    pub file: &'a File<'a>,
    pub module: &'a Module,
    pub target: &'a Target,
    pub evaluator: Evaluator<'a>,
    pub flows: &'a Flows<'a>,
    /// The file's index in the project.
    pub index: usize,
    reached: &'a Reached<'a>,
    source: &'a dyn Fn() -> Option<&'a Source>,
    on_cuda: OnceCell<Decisions>,
    chain: OnceCell<Option<Arc<[String]>>>,
    hits: RefCell<Vec<Hit>>,
}

impl<'a> View<'a> {
    pub fn new(
        project: &'a Project,
        flows: &'a Flows,
        reached: &'a Reached,
        index: usize,
        source: &'a dyn Fn() -> Option<&'a Source>,
    ) -> Self {
        let file = &project.files[index];
        Self {
            project,
            file,
            module: &file.module,
            target: reached.target,
            evaluator: reached.evaluator(index),
            flows,
            reached,
            index,
            source,
            on_cuda: OnceCell::new(),
            chain: OnceCell::new(),
            hits: RefCell::default(),
        }
    }

    /// The file's text, read again for a repair. A notebook gets none: its code is escaped inside JSON.
    pub fn text(&self) -> Option<&'a str> {
        if self.file.is_notebook() { None } else { (self.source)().map(Source::text) }
    }

    pub fn value(&self, term: &Term) -> Value {
        self.evaluator.value(term)
    }

    /// The values that an argument may have, followed through helpers and attributes where its term does not tell.
    pub fn argument(&self, call: &Call, argument: &Argument) -> Value {
        let value = self.value(&argument.value);
        let is_open = |value: &Value| matches!(value, Value::Unknown | Value::Reference(_));
        if !value.alternatives().iter().any(is_open) || self.runs(&call.site) == Truth::No {
            return value;
        }
        let mut values = constants(self, argument.value_span);
        values.extend(value.alternatives().iter().filter(|value| !is_open(value)).cloned());
        Value::one_of(values)
    }

    /// The name under which something was defined, if the project merely passes it on.
    pub fn origin(&self, name: &str) -> String {
        self.project.names.origin(name)
    }

    /// The calls of `function` from the library `package`, wherever in it the function lives.
    pub fn calls_of(&self, package: &'a str, function: &'a str) -> impl Iterator<Item = &'a Call> + '_ {
        let is_it =
            move |name: &str| last_part(name) == function && self.origin(name).split('.').next() == Some(package);
        self.module.calls.iter().filter(move |call| call.name().is_some_and(is_it))
    }

    /// Whether ROCm runs the code at `site`.
    pub fn runs(&self, site: &Site) -> Truth {
        self.runs_in(self.index, site)
    }

    /// Whether ROCm runs the code at a site of any file.
    pub fn runs_in(&self, file: usize, site: &Site) -> Truth {
        let is_for_others = self.project.files[file].module.for_others.iter().any(|code| code.contains(site.span));
        let loads = self.reached.route(file).filter(|_| !is_for_others).map_or(Truth::No, |route| route.truth);
        loads.and(self.reached.truth(file, site.guard, site.owner))
    }

    /// Whether ROCm runs the code at `site` and goes on to use its value.
    pub fn uses(&self, site: &Site) -> Truth {
        self.runs(site).and(self.reached.truth(self.index, site.guard, site.holder))
    }

    /// Whether CUDA passes the guards around `site`. Code that it does not pass was written with AMD in mind.
    pub fn on_cuda(&self, site: &Site) -> Truth {
        self.on_cuda.get_or_init(|| self.module.guards.decide(&self.evaluator.on(&Platform::Cuda)))[site.guard]
    }

    /// Whether a vendor test keeps ROCm from `site`, unless a user overrides it through the environment or a switch.
    pub fn is_for_nvidia(&self, site: &Site) -> bool {
        let by_default = self.project.names.scope(Setting::Default);
        let [rocm, cuda] =
            [&self.target.platform, &Platform::Cuda].map(|platform| Evaluator::new(platform, &by_default));
        // The capability is no vendor test, and neither is a condition that CUDA does not pass.
        let rocm = rocm.supposing(Property::Capability, Platform::Cuda.property(Property::Capability));
        self.module.guards.conditions(site.guard).any(|it| rocm.truth(it) == Truth::No && cuda.truth(it) != Truth::No)
    }

    /// `deferred` is for a place that can fail without stopping its module.
    pub fn reach(&self, site: &Site, deferred: bool) -> Reach {
        let of_module = self.reached.route(self.index).map_or(Reach::Test, |route| route.reach);
        if self.file.is_test { Reach::Test } else { of_module.min(self.reached.limit(self.index, site, deferred)) }
    }

    /// Reports a fault of running the code at `site`.
    pub fn report(&self, site: &Site, hit: Hit) {
        self.add(hit.reached(self.runs(site), self.reach(site, site.caught)));
    }

    /// Reports a fault of the value at `site`, which matters only where the value is used.
    pub fn report_value(&self, site: &Site, hit: Hit) {
        self.add(hit.reached(self.uses(site), self.reach(site, false)));
    }

    /// Reports a fault of running another program at `site`. Projects probe for a GPU in that way, and expect it to fail.
    pub fn report_command(&self, site: &Site, hit: Hit) {
        self.add(hit.reached(self.uses(site), self.reach(site, self.reached.is_caught(self.index, site))));
    }

    pub fn report_import(&self, site: &Site, deferred: bool, hit: Hit) {
        self.add(hit.reached(self.runs(site), self.reach(site, deferred)));
    }

    pub fn take_hits(&self) -> Vec<Hit> {
        self.hits.take()
    }

    fn add(&self, hit: Option<Hit>) {
        let Some(mut hit) = hit else { return };
        hit.span = self.file.in_file(hit.span);
        if hit.verdict != Verdict::Works {
            hit.chain = self.chain.get_or_init(|| self.reached.chain(self.index)).clone();
        }
        self.hits.borrow_mut().push(hit);
    }
}
