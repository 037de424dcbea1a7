//! Follows a value back to the constants that it may be.

use rocready_core::Span;
use rocready_syntax::guard::{Truth, Value};
use rocready_syntax::python::flow::{Flow, Kind, NodeId, Passed, Slot, Step};
use rustc_hash::FxHashSet;

use super::{Callee, MAX_NESTING, MAX_STEPS, Place, entered};
use crate::python::view::View;

#[derive(Clone, PartialEq, Eq, Hash)]
struct State {
    place: Place,
    /// Which part of the node's value is wanted, the outermost last.
    slots: Vec<Slot>,
    calls: Vec<Place>,
}

struct Search<'v, 'a> {
    view: &'v View<'a>,
    seen: FxHashSet<State>,
    open: Vec<State>,
    found: Vec<Value>,
}

/// The values that the expression at `span` may have on ROCm, with [`Value::Unknown`] for those out of sight.
pub fn constants(view: &View, span: Span) -> Vec<Value> {
    constants_of(view, view.flows.of(view.index).at(span), None)
}

/// The same for one side of the comparison at `span`, or for an item of that side.
pub fn compared_constants(view: &View, span: Span, side: usize, item: Option<usize>) -> Vec<Value> {
    let flow = view.flows.of(view.index);
    let sides: Vec<NodeId> = flow.at(span).iter().flat_map(|&node| flow.edges_to(node)).map(|edge| edge.from).collect();
    constants_of(view, sides.get(side).copied().filter(|_| sides.len() == 2), item)
}

fn constants_of(view: &View, node: Option<NodeId>, item: Option<usize>) -> Vec<Value> {
    let Some(node) = node else { return vec![Value::Unknown] };
    let mut search = Search { view, seen: FxHashSet::default(), open: Vec::new(), found: Vec::new() };
    let slots = Vec::from_iter(item.map(Slot::Index));
    let found = search.run(State { place: Place { file: view.index, node }, slots, calls: Vec::new() });
    if found.is_empty() { vec![Value::Unknown] } else { found }
}

impl<'a> Search<'_, 'a> {
    fn flow(&self, place: Place) -> &'a Flow {
        self.view.flows.of(place.file)
    }

    /// Searches from `start` alone, also in the middle of another search.
    fn run(&mut self, start: State) -> Vec<Value> {
        let outer = (std::mem::replace(&mut self.open, vec![start]), std::mem::take(&mut self.found));
        while let Some(state) = self.open.pop() {
            let site = self.flow(state.place).node(state.place.node).site;
            if self.seen.len() > MAX_STEPS || state.slots.len() > MAX_NESTING {
                self.find(Value::Unknown);
            } else if self.view.runs_in(state.place.file, &site) != Truth::No && self.seen.insert(state.clone()) {
                self.visit(&state);
            }
        }
        self.open = outer.0;
        std::mem::replace(&mut self.found, outer.1)
    }

    fn find(&mut self, value: Value) {
        if !self.found.contains(&value) {
            self.found.push(value);
        }
    }

    fn visit(&mut self, state: &State) {
        let (file, flow, flows) = (state.place.file, self.flow(state.place), self.view.flows);
        match &flow.node(state.place.node).kind {
            Kind::Constant(value) if state.slots.is_empty() => return self.find(value.clone()),
            Kind::Platform(term) if state.slots.is_empty() && self.view.value(term) != Value::Unknown => {
                return self.view.value(term).alternatives().iter().for_each(|value| self.find(value.clone()));
            }
            Kind::Opaque => return self.find(Value::Unknown),
            Kind::Least => return self.least(state),
            Kind::Read { of, .. } => {
                let sources = flows.sources_of(file, of).unwrap_or_default();
                if sources.is_empty() {
                    self.find(Value::Unknown);
                }
                self.open.extend(sources.into_iter().map(|place| State { place, calls: Vec::new(), ..state.clone() }));
            }
            Kind::Result { call } => self.enter(state, *call),
            Kind::Parameter { function } if self.leave(state, *function) => return,
            _ => {}
        }
        for edge in flow.edges_to(state.place.node) {
            let mut next = State { place: Place { file, node: edge.from }, ..state.clone() };
            match &edge.step {
                Step::Copy | Step::List => {}
                Step::Take(slot) => next.slots.push(slot.clone()),
                // Which of a comprehension's items is at some position cannot be told, and a guess would mix them all.
                Step::Put(Slot::SomeItem) if matches!(next.slots.last(), Some(Slot::Index(_))) => {
                    self.find(Value::Unknown);
                    continue;
                }
                Step::Put(slot) if next.slots.pop().is_some_and(|taken| slot.may_be(&taken)) => {}
                Step::Compute | Step::Multiply => {
                    self.find(Value::Unknown);
                    continue;
                }
                _ => continue,
            }
            self.open.push(next);
        }
    }

    /// `min(...)` is at most its least bounded operand, and may be that bound.
    fn least(&mut self, state: &State) {
        let starts =
            self.flow(state.place).edges_to(state.place.node).map(|edge| Place { node: edge.from, ..state.place });
        let operands: Vec<Vec<Value>> = starts.map(|place| self.run(State { place, ..state.clone() })).collect();
        let bound =
            |values: &Vec<Value>| values.iter().map(Value::as_int).collect::<Option<Vec<_>>>()?.into_iter().max();
        let most = operands.iter().filter_map(bound).min();
        for value in operands.into_iter().flatten() {
            self.find(value.as_int().zip(most).map_or(Value::Unknown, |(number, most)| Value::Int(number.min(most))));
        }
    }

    /// From a call's result into what the callee returns.
    fn enter(&mut self, state: &State, call: usize) {
        let callees = self.view.flows.callees(state.place.file, &self.flow(state.place).calls[call]);
        let results =
            callees.iter().filter_map(|callee| Some(Place { file: callee.file, node: callee.function?.result }));
        let (calls, waiting) = (entered(&state.calls, state.place), self.open.len());
        self.open.extend(results.map(|place| State { place, slots: state.slots.clone(), calls: calls.clone() }));
        if self.open.len() == waiting {
            self.find(Value::Unknown);
        }
    }

    /// From a parameter out to its arguments. Returns whether every call gives one, so that the default never counts.
    fn leave(&mut self, state: &State, function: usize) -> bool {
        let (flows, function) = (self.view.flows, &self.flow(state.place).functions[function]);
        let result_of = |read: Place| match flows.of(read.file).node(read.node).kind {
            Kind::Read { call: Some(call), .. } => Some(Place { node: flows.of(read.file).calls[call].result, ..read }),
            _ => None,
        };
        let (results, outer): (Vec<Option<Place>>, _) = match state.calls.split_last() {
            Some((&result, outer)) => (vec![Some(result)], outer),
            None => {
                let reads = flows.reads_of_function(state.place.file, function).unwrap_or_default();
                (reads.into_iter().map(result_of).collect(), &[][..])
            }
        };
        // Callers out of sight may pass anything, or nothing.
        let mut is_always_given = !results.is_empty() && !results.contains(&None);
        if !is_always_given {
            self.find(Value::Unknown);
        }
        let callee = Callee { file: state.place.file, parameters: &function.parameters, function: None };
        for result in results.into_iter().flatten() {
            let flow = self.flow(result);
            let Kind::Result { call } = flow.node(result.node).kind else { continue };
            let mut is_given = false;
            for &argument in &flow.calls[call].arguments {
                let Kind::Argument { passed, .. } = &flow.node(argument).kind else { continue };
                let Some((_, slot)) = callee.receivers(passed).into_iter().find(|(node, _)| *node == state.place.node)
                else {
                    continue;
                };
                let mut slots = state.slots.clone();
                if slot.is_some_and(|slot| slots.pop().is_none_or(|taken| !slot.may_be(&taken))) {
                    continue;
                }
                match passed {
                    Passed::Unpacked => {
                        let parameter = function.parameters.iter().find(|parameter| parameter.node == state.place.node);
                        slots.extend(parameter.map(|parameter| Slot::Key(parameter.name.clone())));
                    }
                    Passed::Somewhere => continue,
                    _ => is_given = true,
                }
                self.open.push(State { place: Place { node: argument, ..result }, slots, calls: outer.to_vec() });
            }
            is_always_given &= is_given;
        }
        is_always_given
    }
}
