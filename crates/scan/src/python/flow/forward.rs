//! Follows a value to its uses, breadth first. A [`Policy`] says what each step makes of it, and which ends do harm.

use std::collections::VecDeque;
use std::hash::Hash;

use rocready_core::Span;
use rocready_syntax::python::flow::{Call, Edge, Flow, Kind, Mention, Node, Owner, Passed, Slot, Step};
use rocready_syntax::python::{Name, last_part};
use rustc_hash::FxHashSet;

use super::links::class_of;
use super::{Flows, MAX_NESTING, MAX_STEPS, Place, entered};
use crate::python::is_package_file;
use crate::python::view::View;

pub trait Policy {
    /// What the value has become, such as a number type or a tensor of that type.
    type Form: Copy + Eq + Hash;

    /// Whether the value can get to this node.
    fn gets_to(&self, file: usize, flow: &Flow, node: &Node) -> bool;

    /// The value after a step other than a copy or a move into or out of a container; nothing if it goes no further.
    fn step(&self, form: Self::Form, step: &Step, to: &Node) -> Option<Self::Form>;

    /// What a well-known function makes of an argument. For any other, the value is followed into the project's code.
    fn call(&self, form: Self::Form, called: &Called, passed: &Passed) -> Option<Fate<Self::Form>>;

    /// What it comes to that the value decides whether this call is made.
    fn running(&self, _form: Self::Form, _called: &Called) -> Fate<Self::Form> {
        Fate::Harmless
    }

    /// Whether the value may do harm at this end. `is_contained` tells that it is inside a container.
    fn minds(&self, form: Self::Form, end: &End, is_contained: bool) -> bool;
}

pub enum Fate<Form> {
    Harmless,
    /// The call's result has this form.
    Becomes(Form),
    Harmful,
}

/// A call, as a policy sees it.
pub struct Called<'a> {
    pub file: usize,
    pub call: &'a Call,
    pub callee: &'a Mention,
    /// The qualified name under which the callee was defined, or nothing.
    pub origin: String,
}

/// Where a value stops.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum End {
    /// In a call that the policy finds harmful, with the callee's name if there is one.
    Call(Option<Name>),
    /// In an operand of `@`.
    Product,
    /// It decides whether this is called, or whether something is imported or defined.
    Picks(Option<Name>),
    /// It decides whether the program stops with an error.
    Refusal,
    /// In an attribute, or an object from elsewhere, that nothing is seen to read.
    Stored(Name),
    /// In a global or the result of a function, which the project's users get under this name.
    Leaves(Name),
    /// In code that cannot be followed, with the callee's name if there is one.
    Lost(Option<Name>),
}

/// The worst end of a value.
pub struct Outcome {
    pub end: End,
    pub file: usize,
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct State<Form> {
    place: Place,
    form: Form,
    /// Where the value is inside containers, the outermost last.
    slots: Vec<Slot>,
    calls: Vec<Place>,
}

struct Search<'a, P: Policy> {
    flows: &'a Flows<'a>,
    policy: &'a P,
    open: VecDeque<State<P::Form>>,
    seen: FxHashSet<State<P::Form>>,
    worst: Option<Outcome>,
}

/// Follows the value of the expression at `span`. Nothing comes back if every use of it is harmless.
pub fn follow<P: Policy>(view: &View, span: Span, form: P::Form, policy: &P) -> Option<Outcome> {
    let (flows, file) = (view.flows, view.index);
    let mut search = Search { flows, policy, open: VecDeque::new(), seen: FxHashSet::default(), worst: None };
    let Some(node) = flows.of(file).at(span) else {
        return policy.minds(form, &End::Lost(None), false).then_some(Outcome { end: End::Lost(None), file });
    };
    search.add(State { place: Place { file, node }, form, slots: Vec::new(), calls: Vec::new() });
    while let Some(state) = search.open.pop_front() {
        if search.worst.as_ref().is_some_and(|worst| worst.end.rank() == 0) {
            break;
        }
        if search.seen.len() > MAX_STEPS {
            search.end(&state, End::Lost(None));
            break;
        }
        search.visit(&state);
    }
    search.worst
}

impl End {
    /// The ends that say most come first.
    fn rank(&self) -> u8 {
        match self {
            Self::Call(_) | Self::Product | Self::Picks(_) | Self::Refusal => 0,
            Self::Leaves(_) => 1,
            Self::Lost(Some(_)) => 2,
            Self::Stored(_) | Self::Lost(None) => 3,
        }
    }

    /// Whether the value's use is not known.
    pub fn is_doubtful(&self) -> bool {
        matches!(self, Self::Stored(_) | Self::Lost(_))
    }
}

impl Outcome {
    /// A sentence that says where the value goes, for which `subject` stands.
    pub fn describe(&self, view: &View, subject: &str) -> String {
        let path = view.project.files[self.file].path;
        let there = if self.file == view.index { String::new() } else { format!(" in {path}") };
        match &self.end {
            End::Call(Some(name)) => format!("{subject} reaches `{name}`{there}."),
            End::Call(None) => format!("{subject} reaches a kernel{there}."),
            End::Product => format!("{subject} reaches a matrix product{there}."),
            End::Picks(Some(name)) => format!("{subject} decides whether `{name}` is called{there}."),
            End::Picks(None) => format!("{subject} decides which code is loaded{there}."),
            End::Refusal => format!("{subject} decides whether the code after a check runs{there}."),
            End::Leaves(name) => format!("{subject} leaves the project through `{name}`{there}."),
            End::Lost(Some(name)) => format!("{subject} goes into `{name}`{there}, and could not be followed further."),
            End::Stored(_) | End::Lost(None) => format!("{subject} could not be followed to its use."),
        }
    }
}

impl Flows<'_> {
    pub fn called(&self, file: usize, call: usize) -> Option<Called<'_>> {
        let call = &self.of(file).calls[call];
        let callee = self.of(file).mention(call.callee)?;
        let origin = callee.name.as_ref().map(|name| self.project.names.origin(name)).unwrap_or_default();
        Some(Called { file, call, callee, origin })
    }
}

impl Called<'_> {
    /// The callee as a message names it.
    fn name(&self) -> Option<Name> {
        let is_library = self.callee.owner == Owner::Library;
        self.callee
            .name
            .clone()
            .filter(|_| is_library)
            .or(Some(self.callee.word.clone()))
            .filter(|name| !name.is_empty())
    }

    pub fn is_from(&self, packages: &[&str]) -> bool {
        let within = |package: &&str| self.origin.strip_prefix(package).is_some_and(|rest| rest.starts_with('.'));
        packages.iter().any(within)
    }
}

impl<'a, P: Policy> Search<'a, P> {
    fn add(&mut self, state: State<P::Form>) {
        let flow = self.flows.of(state.place.file);
        if state.slots.len() > MAX_NESTING {
            self.end(&state, End::Lost(None));
        } else if self.policy.gets_to(state.place.file, flow, flow.node(state.place.node))
            && self.seen.insert(state.clone())
        {
            self.open.push_back(state);
        }
    }

    fn end(&mut self, state: &State<P::Form>, end: End) {
        let is_worse = self.worst.as_ref().is_none_or(|worst| end.rank() < worst.end.rank());
        if is_worse && self.policy.minds(state.form, &end, !state.slots.is_empty()) {
            self.worst = Some(Outcome { end, file: state.place.file });
        }
    }

    fn visit(&mut self, state: &State<P::Form>) {
        let (file, flow) = (state.place.file, self.flows.of(state.place.file));
        flow.edges_from(state.place.node).for_each(|edge| self.cross(state, edge));
        match &flow.node(state.place.node).kind {
            Kind::Argument { call, passed } => self.pass(state, *call, passed),
            Kind::Read { call: Some(call), .. } => self.pass(state, *call, &Passed::Callee),
            Kind::Return { function } => self.give_back(state, *function),
            Kind::Store(Mention { word, owner: Owner::Library, .. }) => self.end(state, End::Stored(word.clone())),
            Kind::Store(stored) => {
                let reads = self.flows.reads_of_attribute(file, &stored.word, class_of(stored));
                if reads.as_ref().is_some_and(Vec::is_empty) {
                    self.end(state, End::Stored(stored.word.clone()));
                }
                self.spread(state, reads);
            }
            Kind::Global { name, is_read } => {
                let reads = self.flows.reads_of_name(file, name);
                if self.is_offered(file, name, *is_read || reads.as_ref().is_none_or(|reads| !reads.is_empty())) {
                    self.end(state, End::Leaves(last_part(name).into()));
                }
                self.spread(state, reads);
            }
            Kind::Escape => self.end(state, End::Stored(Name::default())),
            Kind::Load => self.end(state, End::Picks(None)),
            Kind::Refusal => self.end(state, End::Refusal),
            _ => {}
        }
    }

    /// Whether a global is there for the project's users: a package offers it, or the project has no use for it.
    fn is_offered(&self, file: usize, name: &str, is_read: bool) -> bool {
        let file = &self.flows.project.files[file];
        let is_private = name.split('.').any(|part| part.starts_with('_') && part != "__init__");
        !is_private && !file.is_test && (is_package_file(file.path) || !is_read)
    }

    fn spread(&mut self, state: &State<P::Form>, reads: Option<Vec<Place>>) {
        let Some(reads) = reads else { return self.end(state, End::Lost(None)) };
        reads.into_iter().for_each(|place| self.add(State { place, calls: Vec::new(), ..state.clone() }));
    }

    fn cross(&mut self, state: &State<P::Form>, edge: &Edge) {
        let (file, flow) = (state.place.file, self.flows.of(state.place.file));
        let to = flow.node(edge.to);
        let mut next = State { place: Place { file, node: edge.to }, ..state.clone() };
        match (&edge.step, next.slots.last_mut()) {
            (Step::Copy, _) => {}
            (Step::Put(slot), _) => next.slots.push(slot.clone()),
            (Step::Take(taken), Some(held)) if !held.may_be(taken) => return,
            (Step::Take(_), Some(_)) => drop(next.slots.pop()),
            // Lists that are added up keep their items, though not their positions.
            (Step::Compute, Some(held)) if matches!(held, Slot::Index(_) | Slot::SomeItem) => *held = Slot::SomeItem,
            (Step::Compute, Some(_)) => {}
            (Step::Run, _) => {
                let called = if let Kind::Result { call } = to.kind { self.flows.called(file, call) } else { None };
                let Some(called) = called.filter(|_| self.policy.gets_to(file, flow, to)) else { return };
                match self.policy.running(state.form, &called) {
                    Fate::Harmless => return,
                    Fate::Becomes(form) => next.form = form,
                    Fate::Harmful => return self.end(state, End::Picks(called.name())),
                }
            }
            (step, _) => {
                if *step == Step::Multiply && self.policy.gets_to(file, flow, to) {
                    self.end(state, End::Product);
                }
                let Some(form) = self.policy.step(state.form, step, to) else { return };
                next.form = form;
                if *step != Step::List {
                    next.slots.clear();
                }
            }
        }
        self.add(next);
    }

    fn pass(&mut self, state: &State<P::Form>, call: usize, passed: &Passed) {
        let file = state.place.file;
        let Some(called) = self.flows.called(file, call) else { return };
        let mut slots = state.slots.clone();
        let passed = match (*passed == Passed::Unpacked).then(|| slots.pop()).flatten() {
            Some(Slot::Key(name)) => Passed::Keyword(name),
            _ => passed.clone(),
        };
        let result = Place { file, node: called.call.result };
        match self.policy.call(state.form, &called, &passed) {
            Some(Fate::Harmless) => {}
            Some(Fate::Becomes(form)) => {
                self.add(State { place: result, form, slots: Vec::new(), calls: state.calls.clone() })
            }
            Some(Fate::Harmful) => self.end(state, End::Call(called.name())),
            None => {
                let mut is_taken = false;
                for callee in self.flows.callees(file, called.call) {
                    for (node, slot) in callee.receivers(&passed) {
                        let (place, slots) =
                            (Place { file: callee.file, node }, slots.iter().cloned().chain(slot).collect());
                        self.add(State { place, form: state.form, slots, calls: entered(&state.calls, result) });
                        is_taken = true;
                    }
                }
                if !is_taken {
                    self.end(state, End::Lost(called.name()));
                }
            }
        }
    }

    /// A value goes back to the call that brought it in. One that was made here goes to every caller.
    fn give_back(&mut self, state: &State<P::Form>, function: usize) {
        if let Some((&place, outer)) = state.calls.split_last() {
            return self.add(State { place, calls: outer.to_vec(), ..state.clone() });
        }
        let function = &self.flows.of(state.place.file).functions[function];
        let Some(reads) = self.flows.reads_of_function(state.place.file, function) else {
            return self.end(state, End::Lost(None));
        };
        // A private function, or a test's, has no users outside. Whoever calls it is out of sight.
        let name = last_part(&function.name);
        let is_internal = name.starts_with('_') || self.flows.project.files[state.place.file].is_test;
        let leaves = if is_internal { End::Lost(None) } else { End::Leaves(name.into()) };
        if reads.is_empty() {
            self.end(state, leaves.clone());
        }
        for read in reads {
            let flow = self.flows.of(read.file);
            match flow.node(read.node).kind {
                Kind::Read { call: Some(call), .. } => {
                    self.add(State { place: Place { node: flow.calls[call].result, ..read }, ..state.clone() })
                }
                _ if function.is_property => self.add(State { place: read, ..state.clone() }),
                // The function is exported, or handed on for others to call.
                _ if self.policy.gets_to(read.file, flow, flow.node(read.node)) => self.end(state, leaves.clone()),
                _ => {}
            }
        }
    }
}
