//! Following a function with its arguments.

use std::sync::Arc;

use rocready_syntax::cpp::Space;
use rocready_syntax::cpp::body::{Body, Expression, Node, Parsed, Place};

use super::kernel::Kernel;
use super::{Flow, Frame};
use crate::cpp::model::index::{EntryId, EntryKind};
use crate::cpp::model::value::{Divergence, Number, Parts, Taint, Type, Value};
use crate::cpp::project::FileId;

/// How many calls deep a function is followed.
const MAX_CALL_DEPTH: usize = 20;
/// With how many sets of arguments one file follows a kernel, a host function or a class. Then it gets unknown ones.
const MAX_CONTEXTS: usize = 24;

#[derive(Clone, Default)]
pub(super) struct Call {
    pub template_arguments: Vec<Value>,
    /// None where the function is followed from its start.
    pub arguments: Option<Vec<Value>>,
    pub this: Value,
    pub place: Place,
}

impl Call {
    pub fn values(&self) -> impl Iterator<Item = &Value> {
        self.template_arguments.iter().chain(self.arguments.iter().flatten()).chain([&self.this])
    }

    pub fn digest(&self) -> Number {
        self.values().fold(Number::NONE, |sum, value| Number::of((sum, value.digest())))
    }
}

impl Flow<'_> {
    /// What it leaves in its reference parameters goes back to the caller's variables.
    pub(super) fn enter_and_copy_back(&mut self, id: EntryId, call: Call, expressions: &[Expression]) -> Value {
        let parsed = self.reader.body(id);
        let body = parsed.body();
        let (value, locals) = self.summarized(id, call, |flow, call| flow.enter_body(&parsed, Some(id), id.file, call));
        for (parameter, expression) in body.parameters.iter().zip(expressions) {
            let is_output =
                parameter.declared.is_reference && !parameter.declared.is_const && parameter.bounds.is_empty();
            if let (true, Node::Local(_), Some(last)) = (is_output, &expression.kind, locals.get(parameter.slot))
                && last.memory.is_none_or(|memory| !memory.is_loaded)
            {
                self.assign(expression, last.clone(), None);
            }
        }
        value
    }

    /// Follows a function unless this file has done so with the same arguments.
    pub(super) fn enter_once(&mut self, id: EntryId, call: Call) -> Value {
        self.once(id, call.digest(), |flow, has_room| {
            flow.enter(id, if has_room { call } else { Call { place: call.place, ..Call::default() } })
        })
    }

    /// `run` is told whether there is room for one more set of arguments.
    pub(super) fn once(&mut self, id: EntryId, digest: Number, run: impl FnOnce(&mut Self, bool) -> Value) -> Value {
        let has_room = self.contexts.get(&id).is_none_or(|&count| count < MAX_CONTEXTS);
        let key = (id, if has_room || self.results.contains_key(&(id, digest)) { digest } else { Number::NONE });
        if let Some(known) = self.results.get(&key) {
            return known.clone();
        }
        if !self.runs {
            return Value::default();
        }
        let value = run(self, has_room);
        *self.contexts.entry(id).or_default() += 1;
        self.results.insert(key, value.clone());
        value
    }

    pub(super) fn enter(&mut self, id: EntryId, call: Call) -> Value {
        let is_host_root =
            self.reader.program.index.entry(id).is_root && !self.kernel.is_on_device && !self.frames.is_empty();
        self.host.depth += usize::from(is_host_root);
        let mut body = self.reader.body(id);
        if body.body().is_sliced && self.kernel.needs_whole_body {
            body = self.reader.whole_body(id);
        }
        self.kernel.is_sliced |= body.body().is_sliced;
        let (mut value, locals) = self.enter_body(&body, Some(id), id.file, call);
        self.host.depth -= usize::from(is_host_root);
        if self.reader.program.index.entry(id).kind == EntryKind::Class {
            let fields = body.body().locals.iter().map(|local| local.name.symbol).zip(locals).collect();
            value.parts = Some(Parts::Fields(fields).into());
        }
        value
    }

    /// The value of a definition outside functions, which no condition here has a say in.
    pub(super) fn evaluate_apart(&mut self, body: Arc<Parsed>, file: FileId) -> Value {
        let outer = (std::mem::take(&mut self.conditions), std::mem::replace(&mut self.runs, true));
        // Its own places are not exact, and it is judged where it stands.
        let kernel =
            std::mem::replace(&mut self.kernel, Kernel { first_frame: self.frames.len(), ..Kernel::default() });
        let (mut value, _) = self.enter_body(&body, None, file, Call::default());
        (self.kernel, (self.conditions, self.runs)) = (kernel, outer);
        (value.taint.ballot, value.taint.shuffle, value.taint.chosen_at) = (None, None, None);
        value
    }

    /// The result, and the last values of the locals that can outlive it: a class's, and those up to the last reference parameter.
    fn enter_body(
        &mut self,
        parsed: &Arc<Parsed>,
        entry: Option<EntryId>,
        file: FileId,
        call: Call,
    ) -> (Value, Vec<Value>) {
        let (body, digest) = (parsed.body(), call.digest());
        let unknown = || (Value::depending_on(call.arguments.iter().flatten()), Vec::new());
        if entry.is_some() && self.frames.iter().any(|frame| frame.entry == entry && frame.arguments == digest) {
            return unknown();
        }
        let is_past_limit = self.steps > self.call_limit && entry.is_some() && !self.frames.is_empty();
        if is_past_limit || self.frames.len() >= MAX_CALL_DEPTH {
            self.kernel.summary.is_partial |= entry.is_some_and(|id| self.reader.program.index.entry(id).is_root);
            return unknown();
        }
        self.entered.extend(entry);
        self.kernel.summary.is_partial |= body.is_partial;
        let (base, journal, bounds, conditions) =
            (self.variables.len(), self.journal.len(), self.bounds.len(), self.conditions.len());
        self.variables.resize_with(base + body.locals.len(), Value::default);
        let chain = Number::of((self.frames.last().map(|frame| frame.chain), call.place));
        let Call { template_arguments, arguments, this, place } = call;
        let frame = Frame {
            body: parsed.clone(),
            entry,
            file,
            base,
            call: place,
            chain,
            arguments: digest,
            this,
            result: None,
            conditions,
            exits: Vec::new(),
        };
        self.frames.push(frame);
        self.bind(body, template_arguments, arguments);
        self.block(body.statements);
        let mut result = self.frame_mut().result.take().unwrap_or_default();
        if let Some(declared) = body.result.as_ref().filter(|declared| declared.path.name() != "void") {
            let template = self.type_of(declared);
            result = self.construct(&template, result);
            if template.declared.integer_bytes() == Some(8) && self.frames.len() > self.kernel.first_frame + 1 {
                self.hand_on_ballot(&mut result, place);
            }
        }
        self.frames.pop();
        self.journal.truncate(journal);
        self.bounds.truncate(bounds);
        self.conditions.truncate(conditions);
        if entry.is_none_or(|id| self.reader.program.index.entry(id).kind != EntryKind::Class) {
            let last_reference = body.parameters.iter().rfind(|parameter| parameter.declared.is_reference);
            self.variables.truncate(base + last_reference.map_or(0, |last| last.slot + 1));
        }
        (result, self.variables.drain(base..).collect())
    }

    fn bind(&mut self, body: &Body, template_arguments: Vec<Value>, arguments: Option<Vec<Value>>) {
        let is_kernel = self.frames.len() == self.kernel.first_frame + 1
            && self
                .frame()
                .entry
                .is_some_and(|id| self.reader.program.index.entry(id).kind == EntryKind::Function(Space::Kernel));
        let unknown =
            Value { divergence: if is_kernel { Divergence::Uniform } else { Divergence::Unknown }, ..Value::default() };
        // A default holds only where a caller is seen to leave the argument out.
        let has_caller = arguments.is_some() || !template_arguments.is_empty();
        let mut given = template_arguments.into_iter();
        for parameter in body.template_parameters {
            let deduced = || {
                let mut pairs = body.parameters.iter().zip(arguments.as_ref()?);
                let (own, argument) = pairs.find(|(own, _)| {
                    own.declared.path.local == Some(parameter.slot) && own.declared.path.segments.len() == 1
                })?;
                let pointers = argument.declared.pointers.saturating_sub(own.declared.pointers);
                Some(Value::of_type(Type { pointers, ..argument.declared }))
            };
            let missing = (!has_caller || parameter.value.is_none()).then(|| unknown.clone());
            self.declare(parameter, given.next().or_else(deduced).or(missing));
        }
        let has_caller = arguments.is_some();
        let mut given = arguments.into_iter().flatten();
        for parameter in body.parameters {
            let missing = (!has_caller || parameter.value.is_none()).then(|| unknown.clone());
            let argument = given.next().map(|value| {
                if is_kernel {
                    Value { divergence: Divergence::Uniform, taint: Taint { varies_in: 0, ..value.taint }, ..value }
                } else {
                    value
                }
            });
            self.declare(parameter, argument.or(missing));
        }
    }
}
