//! Calls: which function is meant, and whether it is worth following.

use rocready_syntax::cpp::Space;
use rocready_syntax::cpp::body::{Expression, Node, Operator, Path, Place, Segment, Site, Unary};

use super::Flow;
use super::frames::Call;
use crate::cpp::model::facts::Event;
use crate::cpp::model::index::{EntryId, EntryKind, Symbol};
use crate::cpp::model::library;
use crate::cpp::model::range::Range;
use crate::cpp::model::value::{Divergence, Memory, Number, Parts, Role, Type, Value};

/// How many overloads are followed where the arguments' types do not tell them apart. Of more, none is: the
/// call is unknown, and each is judged on its own.
const MAX_OVERLOADS: usize = 3;
/// A function that leads to nothing a rule asks about is followed for its value, if it has at most so many bytes.
const MAX_HOST_HELPER_BYTES: usize = 300;
const MAX_DEVICE_HELPER_BYTES: usize = 1200;

impl Flow<'_> {
    pub(super) fn call(&mut self, callee: &Expression, expressions: &[Expression], site: Site) -> Value {
        match &callee.kind {
            Node::Path(path) if path.local.is_none() || path.segments.len() > 1 => {
                self.named_call(path, expressions, site)
            }
            Node::Member(object, method) => self.method_call(object, method, expressions, site),
            _ => {
                let (template, arguments) = (self.evaluate(callee), self.arguments(expressions));
                match callee.kind {
                    Node::Path(_) | Node::Type(_) => self.construct_from(&template, arguments, site.used),
                    // A lambda's value is what it returns.
                    _ if arguments.is_empty() => template,
                    _ => Value::depending_on(arguments.iter().chain([&template])),
                }
            }
        }
    }

    fn construct_from(&mut self, template: &Value, arguments: Vec<Value>, place: Place) -> Value {
        if let [only] = &arguments[..] {
            self.check_conversion(only, template.declared, place);
        }
        let list = Value { parts: Some(Parts::List(arguments).into()), ..Value::default() };
        self.construct(template, list)
    }

    /// A variable whose address is passed on may be changed.
    fn arguments(&mut self, expressions: &[Expression]) -> Vec<Value> {
        let values = self.evaluate_all(expressions);
        for (expression, value) in expressions.iter().zip(&values) {
            value.taint.shuffle.into_iter().for_each(|shuffle| self.use_shuffle(shuffle));
            if let Some(target) =
                addressed(expression).filter(|_| value.memory.is_none_or(|it| !it.is_shared && !it.is_volatile))
            {
                self.assign(target, Value::default(), None);
            }
        }
        values
    }

    fn named_call(&mut self, path: &Path, expressions: &[Expression], site: Site) -> Value {
        let (name, place) = (path.name(), site.used);
        if let Some((name, kind)) = library::intrinsic(name) {
            return self.intrinsic(name, kind, expressions, site);
        }
        if matches!(name, "printf" | "fprintf" | "assert" | "CUDA_KERNEL_ASSERT") || name.starts_with("TORCH_") {
            // What is only printed or asserted decides nothing.
            let runs = std::mem::replace(&mut self.runs, false);
            self.tentatively(|flow| flow.evaluate_all(expressions));
            self.runs = runs;
            return Value::default();
        }
        if self.runtime_call(name, expressions, site).is_some() {
            return Value::default();
        }
        let arguments = self.arguments(expressions);
        if path.qualifier().is_none() {
            self.check_call(name, &arguments, site.written);
        }
        if path.qualifier() == Some("DeviceRadixSort") {
            self.radix_sort(name, &arguments, place);
        }
        if let Some(value) = self.library_call(name, &arguments, place) {
            return value;
        }
        let owner = self.resolve_start(path, path.segments.len() - 1, site);
        let is_standard = path.segments.first().is_some_and(|first| first.name.text == "std");
        let class = owner.as_ref().map_or(self.own_class(), |owner| owner.declared.name);
        let mut candidates = if is_standard { Vec::new() } else { self.functions(path.last().symbol) };
        candidates.retain(|&id| {
            let own = self.reader.program.index.entry(id).class;
            own == class || own.is_none() && owner.is_none() || own == path.qualifier().map(Symbol::of) && own.is_some()
        });
        let is_constructor = class == Some(path.last().symbol);
        // PyTorch's own definitions of these names say no more than is known of them.
        if (candidates.is_empty() || matches!(name, "WARP_BALLOT" | "warp_size") && !self.kernel.is_on_device)
            && let Some(value) = self.lane_function(name, &arguments, site)
        {
            return value;
        }
        if candidates.is_empty() || is_constructor {
            let builtin = Type::of(path.last());
            let template = self
                .resolve(path, site)
                .or((builtin.bytes.is_some() || name == "dim3").then(|| Value::of_type(builtin)));
            return match template.filter(|it| it.declared.name.is_some() || it.role != Role::None) {
                Some(template) => self.construct_from(&template, arguments, place),
                None => self.unknown_call(name, &arguments),
            };
        }
        let template_arguments = self.template_arguments(path.segments.last(), site);
        let this = owner.unwrap_or_else(|| self.frame().this.clone());
        self.follow(candidates, Call { template_arguments, arguments: Some(arguments), this, place }, expressions)
    }

    fn method_call(&mut self, object: &Expression, method: &Segment, expressions: &[Expression], site: Site) -> Value {
        let (this, arguments) = (self.evaluate(object), self.arguments(expressions));
        let (name, place) = (method.name.text, site.used);
        match (this.role, name) {
            (Role::Block, "sync") => self.barrier(),
            (Role::Block, "thread_rank") => return self.coordinate("threadIdx", "x").unwrap_or_default(),
            (Role::Block, "size" | "num_threads") => return Value { role: Role::BlockSize, ..Value::default() },
            // Any other group may be the whole grid.
            (_, "thread_rank" | "block_rank" | "group_index") => self.kernel.reads_block_index = true,
            (Role::Collective(storage), _) => self.use_storage(storage, place),
            (_, "data" | "get" | "data_ptr") if arguments.is_empty() && !self.kernel.is_on_device => {
                return Value {
                    memory: this.memory.map(|memory| Memory { is_loaded: false, ..memory }),
                    ..Value::default()
                };
            }
            _ => {}
        }
        let all = || std::iter::once(this.clone()).chain(arguments.iter().cloned()).collect::<Vec<_>>();
        if !self.kernel.is_on_device {
            return Value::depending_on(&all());
        }
        let mut candidates = self.functions(method.name.symbol);
        let class_of = |id: &EntryId| self.reader.program.index.entry(*id).class;
        let has_own = candidates.iter().any(|id| class_of(id).is_some() && class_of(id) == this.declared.name);
        candidates.retain(|id| if has_own { class_of(id) == this.declared.name } else { class_of(id).is_some() });
        // Where the object's class is unknown, the name must be one class's alone.
        if candidates.is_empty() || candidates.iter().any(|id| class_of(id) != class_of(&candidates[0])) {
            let is_atomic = matches!(name, "load" | "store" | "exchange" | "test_and_set") && arguments.len() <= 2
                || name.starts_with("fetch_");
            return is_atomic
                .then(|| self.atomic(name, &all(), place))
                .flatten()
                .unwrap_or_else(|| self.unknown_call(name, &all()));
        }
        let template_arguments = self.template_arguments(Some(method), site);
        self.follow(candidates, Call { template_arguments, arguments: Some(arguments), this, place }, expressions)
    }

    /// Barriers, atomics and the few functions of the standard library whose values matter.
    fn library_call(&mut self, name: &str, arguments: &[Value], place: Place) -> Option<Value> {
        match (name, arguments) {
            (
                "__syncthreads"
                | "__syncthreads_and"
                | "__syncthreads_or"
                | "__syncthreads_count"
                | "__builtin_amdgcn_s_barrier",
                _,
            )
            | ("sync", [Value { role: Role::Block, .. }]) => {
                self.barrier();
                Some(Value { divergence: Divergence::Uniform, ..Value::default() })
            }
            (library::EMPTY_WARP_BARRIER, _) => {
                self.kernel.needs_whole_body = true;
                if self.runs
                    && self.kernel.writes_shared
                    && !std::mem::replace(&mut self.kernel.has_empty_barrier, true)
                {
                    self.note(place, Event::EmptyWarpBarrier);
                }
                Some(Value::default())
            }
            ("this_thread_block", []) => Some(Value { role: Role::Block, ..Value::default() }),
            ("min" | "max", [a, b]) => {
                let pick = if name == "min" { i64::min } else { i64::max };
                let range = Range {
                    low: pick(a.range.low, b.range.low),
                    high: pick(a.range.high, b.range.high),
                    ..a.range.join(b.range)
                };
                Some(Value {
                    range,
                    number: range.constant().map_or(Number::NONE, Number::of),
                    parts: None,
                    memory: None,
                    ..a.join(b)
                })
            }
            ("__mul24" | "__umul24", [a, b]) => Some(self.calculate(Operator::Multiply, a, b, place)),
            ("__builtin_expect", [value, _]) => Some(value.clone()),
            ("__ldcv" | "__ldcg" | "__atomic_load_n" | "__hip_atomic_load", _) => self.atomic("load", arguments, place),
            _ => {
                let operation = name.strip_prefix("atomic").filter(|rest| rest.starts_with(char::is_uppercase))?;
                self.atomic(operation.split('_').next()?, arguments, place)
            }
        }
    }

    fn unknown_call(&mut self, name: &str, arguments: &[Value]) -> Value {
        // A library's barrier cannot be told from its other functions, but by its name.
        if !self.kernel.busy_storages.is_empty()
            && ["sync", "SYNC", "Sync", "arrier"].iter().any(|part| name.contains(part))
        {
            self.kernel.busy_storages.clear();
        }
        Value {
            declared: library::result_type(name).map(Type::named).unwrap_or_default(),
            ..Value::depending_on(arguments)
        }
    }

    fn own_class(&self) -> Option<Symbol> {
        self.reader.program.index.entry(self.frame().entry?).class
    }

    /// Whether this is a function that only the host runs.
    pub(super) fn is_in_host_function(&self) -> bool {
        let kind = self.frame().entry.map(|id| self.reader.program.index.entry(id).kind);
        kind == Some(EntryKind::Function(Space::Host))
            && !self.kernel.is_on_device
            && self.frames.len() == 1 + self.host.depth
    }

    fn functions(&self, name: Symbol) -> Vec<EntryId> {
        let index = self.reader.program.index;
        let mut found = self.reader.entries(name, self.frame().file).to_vec();
        found.retain(|&id| matches!(index.entry(id).kind, EntryKind::Function(Space::Host | Space::Device)));
        let is_for_device = |id: &EntryId| index.entry(*id).kind == EntryKind::Function(Space::Device);
        if self.kernel.is_on_device && found.iter().any(is_for_device) {
            found.retain(is_for_device);
        }
        found
    }

    /// The overloads that fit the arguments best.
    pub(super) fn best_overloads(&mut self, candidates: Vec<EntryId>, arguments: &[Value]) -> Vec<EntryId> {
        if candidates.len() == 1 {
            return candidates;
        }
        let fit = |id: EntryId| {
            let parsed = self.reader.body(id);
            let body = parsed.body();
            let required = body.parameters.iter().filter(|parameter| parameter.value.is_none()).count();
            let score = |(parameter, argument): (&rocready_syntax::cpp::body::Declaration, &Value)| {
                let declared = &parameter.declared;
                match argument.declared.name {
                    _ if declared.path.local.is_some() => 1,
                    Some(name) if name == declared.path.last().symbol => 2,
                    Some(_) => 0,
                    None => 1,
                }
            };
            (required..=body.parameters.len())
                .contains(&arguments.len())
                .then(|| (body.parameters.iter().zip(arguments).map(score).sum::<usize>(), id))
        };
        let fitting: Vec<(usize, EntryId)> = candidates.into_iter().filter_map(fit).collect();
        let best = fitting.iter().map(|found| found.0).max();
        let mut chosen: Vec<EntryId> =
            fitting.into_iter().filter(|found| Some(found.0) == best).map(|found| found.1).collect();
        if chosen.len() > MAX_OVERLOADS {
            self.kernel.summary.is_partial |= chosen.drain(..).any(|id| self.reader.program.index.entry(id).is_root);
        }
        chosen
    }

    fn follow(&mut self, mut candidates: Vec<EntryId>, mut call: Call, expressions: &[Expression]) -> Value {
        let arguments = call.arguments.as_deref().unwrap_or_default();
        let matters = |value: &Value| self.host.is_registered(value) || value.taint.wave_size.is_some();
        let most_bytes = match self.kernel.is_on_device {
            _ if arguments.iter().any(matters) => usize::MAX,
            true => MAX_DEVICE_HELPER_BYTES,
            false => MAX_HOST_HELPER_BYTES,
        };
        let index = self.reader.program.index;
        let is_worth = |id: &EntryId| index.entry(*id).is_root || index.entry(*id).body.range().len() <= most_bytes;
        let count = candidates.len();
        candidates.retain(is_worth);
        let is_complete = candidates.len() == count;
        let (mut result, shared_bytes) = (None::<Value>, self.kernel.shared_bytes);
        let chosen = if self.runs { self.best_overloads(candidates, arguments) } else { Vec::new() };
        let (unknown, place) = (Value::depending_on(arguments), call.place);
        for (count, &id) in (1..).zip(&chosen) {
            let call = if count == chosen.len() { std::mem::take(&mut call) } else { call.clone() };
            self.kernel.shared_bytes = shared_bytes;
            let mut value = match index.entry(id).is_root && !self.kernel.is_on_device {
                true => self.enter_once(id, call),
                false => self.enter_and_copy_back(id, call, expressions),
            };
            self.check_host_use(&mut value, place);
            result = Some(if let Some(earlier) = &result { earlier.join(&value) } else { value });
        }
        result.filter(|_| is_complete).unwrap_or(unknown)
    }
}

/// The variable in `&variable`, also under a cast.
pub(super) fn addressed<'e>(mut expression: &'e Expression<'e>) -> Option<&'e Expression<'e>> {
    loop {
        match &expression.kind {
            Node::Cast(_, operand) => expression = operand,
            Node::Unary(Unary::AddressOf, operand) if matches!(operand.kind, Node::Local(_)) => return Some(operand),
            _ => return None,
        }
    }
}
