//! Where the answer of a capability test does harm: wherever it decides more than a precision or a log line.

use std::cell::RefCell;

use rocready_core::is_one_of;
use rocready_syntax::guard::{Decisions, Evaluator, Guard, Term, Truth, Value};
use rocready_syntax::python::flow::{Flow, Kind, Node, Owner, Passed, Step, precision};
use rocready_syntax::python::{Site, is_for_people};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::python::flow::{Called, Callee, End, Fate, Outcome, Policy, follow};
use crate::python::view::View;

/// Built-in functions and methods of text that only compute a result.
const PURE: &str = "bool int float str repr len any all min max abs round sum range tuple list isinstance hasattr getattr format join \
    lower upper strip split replace";
/// The marks and calls that skip a test.
const SKIPS: &str = "skip skipif skipUnless skipTest skipCUDAIf xfail exit";
/// How many calls of a branch are looked through for one that is not portable.
const MAX_CALLS: usize = 200;

pub struct Capability<'v, 'a> {
    view: &'v View<'a>,
    /// The target, but with no known capability. A place that this does not reach is shut off by something else.
    any_gpu: &'v Evaluator<'a>,
    decisions: RefCell<FxHashMap<usize, Decisions>>,
}

/// The answer of a test, or anything that depends on it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Answer {
    /// Whether the test asks for no more than Ampere. PyTorch and Triton have Ampere's features on ROCm, so such a test
    /// rightly lets an AMD GPU in, unless it picks a kernel or a library that was written for NVIDIA.
    pub asks_for_ampere: bool,
}

impl<'v, 'a> Capability<'v, 'a> {
    pub fn new(view: &'v View<'a>, any_gpu: &'v Evaluator<'a>) -> Self {
        Self { view, any_gpu, decisions: RefCell::default() }
    }

    /// What the test at `site` decides, unless that is harmless.
    pub fn harm(&self, site: &Site, answer: Answer) -> Option<Outcome> {
        follow(self.view, site.span, answer, self)
    }

    /// Whether a call is of the project's own wrapper around a logger.
    fn only_logs(&self, called: &Called) -> bool {
        let callees = self.view.flows.callees(called.file, called.call);
        let inner: Vec<Called> =
            calls_in(&callees).filter_map(|(file, call)| self.view.flows.called(file, call)).collect();
        let logs = |called: &Called| is_for_people(&called.callee.word);
        inner.iter().any(logs) && inner.iter().all(|called| logs(called) || is_pure(called))
    }

    /// Whether a call surely runs nothing but PyTorch, Triton and the project's own Python, which other rules judge.
    fn is_portable(&self, called: &Called, seen: &mut FxHashSet<(usize, usize)>) -> bool {
        let word = &*called.callee.word;
        if called.call.is_launch
            || is_of_portable_library(called)
            || is_pure(called)
            || is_for_people(word)
            || is_one_of(word, SKIPS)
        {
            return true;
        }
        let callees = self.view.flows.callees(called.file, called.call);
        // A method of a local object is taken to be a tensor's.
        let is_method = called.callee.owner == Owner::Unknown && called.callee.name.is_none();
        (is_method || !callees.is_empty())
            && calls_in(&callees).all(|(file, call)| {
                !seen.insert((file, call))
                    || (seen.len() <= MAX_CALLS
                        && self.view.flows.called(file, call).is_some_and(|it| self.is_portable(&it, seen)))
            })
    }
}

impl Policy for Capability<'_, '_> {
    type Form = Answer;

    fn gets_to(&self, file: usize, flow: &Flow, node: &Node) -> bool {
        let decide = || self.view.project.files[file].module.guards.decide(self.any_gpu);
        let is_passed = self.decisions.borrow_mut().entry(file).or_insert_with(decide)[node.site.guard] != Truth::No;
        // A vendor test may settle a whole condition or function, whatever the capability is.
        let is_settled = |term: &Term| matches!(self.any_gpu.value(term), Value::Bool(_) | Value::None);
        is_passed
            && self.view.runs_in(file, &Site { guard: Guard::ALWAYS, ..node.site }) != Truth::No
            && !match &node.kind {
                Kind::Platform(term) => is_settled(term),
                Kind::Return { function } => {
                    is_settled(&Term::Call([Term::Name(flow.functions[*function].name.clone())].into()))
                }
                _ => false,
            }
    }

    fn step(&self, answer: Answer, _: &Step, _: &Node) -> Option<Answer> {
        Some(answer)
    }

    fn call(&self, answer: Answer, called: &Called, passed: &Passed) -> Option<Fate<Answer>> {
        let word = &*called.callee.word;
        let is_foreign = || self.view.flows.callees(called.file, called.call).is_empty();
        Some(match passed {
            _ if is_one_of(word, SKIPS) && answer.asks_for_ampere => Fate::Harmless,
            _ if is_one_of(word, SKIPS) || called.call.is_launch => Fate::Harmful,
            _ if is_for_people(word) || precision::is_setter(word) => Fate::Harmless,
            Passed::Callee => return None,
            _ if is_pure(called) => Fate::Becomes(answer),
            _ if answer.asks_for_ampere && is_of_portable_library(called) => Fate::Harmless,
            Passed::Keyword(name) if precision::is_switch(name) && is_foreign() => Fate::Harmless,
            _ => return None,
        })
    }

    fn running(&self, answer: Answer, called: &Called) -> Fate<Answer> {
        let word = &*called.callee.word;
        if is_pure(called) || self.only_logs(called) {
            Fate::Becomes(answer)
        } else if is_for_people(word) || (answer.asks_for_ampere && self.is_portable(called, &mut FxHashSet::default()))
        {
            Fate::Harmless
        } else {
            Fate::Harmful
        }
    }

    fn minds(&self, answer: Answer, end: &End, _: bool) -> bool {
        match end {
            End::Refusal => !answer.asks_for_ampere,
            // Where the use is out of sight, the name that it goes by is all there is to tell it.
            End::Stored(name) | End::Leaves(name) => !precision::is_switch(name),
            _ => true,
        }
    }
}

/// Each call in the bodies of some functions, as a file and an index.
fn calls_in<'c>(callees: &'c [Callee]) -> impl Iterator<Item = (usize, usize)> + 'c {
    let calls = |callee: &Callee| callee.function.map(|function| function.calls.clone()).unwrap_or_default();
    callees.iter().flat_map(move |callee| calls(callee).map(|call| (callee.file, call)))
}

fn is_of_portable_library(called: &Called) -> bool {
    called.is_from(&["torch", "triton", "einops", "numpy"])
        && !called.is_from(&["torch.ops", "torch._C", "torch.utils.cpp_extension"])
}

/// Whether a call only computes a result, or asks about the machine.
fn is_pure(called: &Called) -> bool {
    let word = &*called.callee.word;
    let asks = called.is_from(&["torch.cuda"])
        && ["get_", "is_", "current_", "device_count"].iter().any(|it| word.starts_with(it));
    asks || called.is_from(&["packaging", "math"])
        || matches!(&*called.origin, "os.getenv" | "torch.device" | "logging.getLogger")
        || (is_one_of(word, PURE) && (called.callee.owner == Owner::Unknown || !called.origin.contains('.')))
}
