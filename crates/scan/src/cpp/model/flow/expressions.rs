//! The value of each kind of expression.

use rocready_syntax::cpp::body::{
    Assembly, Call, Declaration, Expression, Lambda, Launch, Node, Operator, Place, Site, Statement, Unary,
};

use super::conditions::{MAX_IN_FORCE, chosen_by};
use super::kernel::Kernel;
use super::{Flow, MAX_DEPTH};
use crate::cpp::model::facts::{Event, WaveSource};
use crate::cpp::model::library;
use crate::cpp::model::range::Range;
use crate::cpp::model::value::{Divergence, Memory, Number, Parts, Role, Type, Value};

impl Flow<'_> {
    pub(super) fn evaluate(&mut self, expression: &Expression) -> Value {
        self.steps += 1;
        if self.depth >= MAX_DEPTH || self.steps > self.hard_limit {
            self.kernel.summary.is_partial = true;
            return Value::default();
        }
        self.depth += 1;
        let value = self.node(expression);
        self.depth -= 1;
        value
    }

    pub(super) fn evaluate_all(&mut self, expressions: &[Expression]) -> Vec<Value> {
        expressions.iter().map(|expression| self.evaluate(expression)).collect()
    }

    fn node(&mut self, expression: &Expression) -> Value {
        let (site, place) = (expression.site, expression.site.used);
        match &expression.kind {
            Node::Unknown => Value::default(),
            &Node::Integer { value, bytes, is_unsigned } => {
                self.literal(Value::constant(value, Type::integer(bytes.into(), is_unsigned)), site)
            }
            Node::Literal(name) => Value { divergence: Divergence::Uniform, ..Value::of_type(Type::of(name)) },
            Node::Local(slot) => self.read(self.frame().base + slot, place),
            Node::Path(path) => self.path(path, site),
            Node::Type(declared) => self.type_of(declared),
            Node::Member(object, member) => self.member(object, member.name, site),
            Node::Index(pointer, index) => {
                let (pointer, index) = (self.evaluate(pointer), self.evaluate(index));
                let address = self.offset(&pointer, &index, place);
                Value {
                    role: if pointer.role == Role::StorageType { pointer.role } else { Role::None },
                    ..self.load(address, place)
                }
            }
            Node::Call(Call { callee, arguments }) => self.call(callee, arguments, site),
            Node::Launch(Launch { kernel, configuration, arguments }) => {
                let head = configuration.last().map_or(place, |last| kernel.site.used.to(last.site.used));
                // A launch in a macro is one place, however often that is used.
                self.launch(
                    kernel,
                    configuration,
                    arguments,
                    if site.written == site.used { head } else { site.written },
                );
                Value::default()
            }
            Node::Unary(operator, operand) => self.unary(*operator, operand, place),
            Node::Binary(operator, left, right) => self.binary(*operator, left, right, place),
            Node::Assign { operator, target, value, yields_old } => {
                self.assignment(*operator, target, value, *yields_old, place)
            }
            Node::Choice(parts) => self.choice(parts),
            Node::Cast(declared, operand) => {
                let (template, operand) = (self.type_of(declared), self.evaluate(operand));
                self.check_conversion(&operand, template.declared, place);
                let mut value = self.construct(&template, operand);
                value.memory = value
                    .memory
                    .map(|memory| Memory { is_volatile: memory.is_volatile || declared.is_volatile, ..memory });
                value
            }
            Node::SizeOf(operand) => self.size_of(operand),
            Node::List(entries) => {
                let entries = self.evaluate_all(entries);
                Value { parts: Some(Parts::List(entries.clone()).into()), ..Value::depending_on(&entries) }
            }
            Node::Lambda(Lambda { parameters, body, is_on_device }) => self.lambda(parameters, body, *is_on_device),
            Node::Block(body) => self.lambda(&[], body, false),
            Node::Assembly(Assembly { text, outputs, inputs }) => self.assembly(text, outputs, inputs),
        }
    }

    /// A 32 or a 64 may stand for the wave size, by the way in which it is chosen.
    fn literal(&mut self, mut value: Value, site: Site) -> Value {
        let number = value.range.low;
        value.taint.is_written_32 = matches!(number, 5 | 31 | 32 | 0xffff_ffe0);
        if number != 32 && number != 64 {
            return value;
        }
        let choice = self.reader.choice(site.written, number);
        let own = self.conditions.iter().rev().take(MAX_IN_FORCE);
        let is_tested = self.is_chosen_for_wave();
        if number == self.wave && (choice.is_for_width || is_tested) {
            value.taint = self.wave_size(site, WaveSource::Constant).taint;
        } else if number == 64
            && self.wave == 32
            && (site.written != site.used || own.clone().all(|it| it.is_decided || it.divergence > Divergence::Unknown))
        {
            value.taint.literal_64 = Some(self.remember_place(site.written));
        }
        value.taint.is_device_only = choice.is_device_only;
        if site.written != site.used {
            self.check_host_use(&mut value, site.used);
        }
        value
    }

    /// Notes a constant from a macro, a declaration or a function that the host pass does not get.
    pub(super) fn check_host_use(&mut self, value: &mut Value, place: Place) {
        let is_in_function = self.frames.iter().all(|frame| frame.entry.is_some()) && self.is_in_host_function();
        if is_in_function
            && std::mem::take(&mut value.taint.is_device_only)
            && let Some(constant) = value.as_constant()
        {
            self.note(place, Event::DeviceOnlyConstant(constant));
        }
    }

    fn read(&mut self, index: usize, place: Place) -> Value {
        let value = self.variables[index].clone();
        if let Some(shuffle) = value.taint.shuffle {
            self.use_shuffle(shuffle);
        }
        match value.memory {
            Some(memory) if memory.is_loaded && (memory.is_shared || memory.is_volatile) => {
                Value { role: value.role, ..self.load(value, place) }
            }
            _ => self.narrowed(value),
        }
    }

    fn unary(&mut self, operator: Unary, operand: &Expression, place: Place) -> Value {
        let value = self.evaluate(operand);
        match operator {
            Unary::Not => self.as_condition(value, false),
            Unary::Negate => self.calculate(Operator::Subtract, &Value::int(0), &value, place),
            Unary::Complement => self.calculate(Operator::BitXor, &value, &Value::int(-1), place),
            Unary::Dereference => self.load(value, place),
            Unary::AddressOf
                if matches!(value.parts.as_deref(), Some(Parts::Function { .. })) && value.memory.is_none() =>
            {
                value
            }
            Unary::AddressOf => {
                let mut address = Value { declared: value.declared, role: value.role, ..Value::depending_on([&value]) };
                address.declared.pointers = address.declared.pointers.saturating_add(1);
                address.memory = value.memory.map(|memory| Memory { is_loaded: false, ..memory });
                address.taint.poll = None;
                if matches!(value.parts.as_deref(), Some(Parts::Function { .. })) {
                    address.parts = value.parts;
                }
                address
            }
        }
    }

    fn binary(&mut self, operator: Operator, left: &Expression, right: &Expression, place: Place) -> Value {
        match (operator, &left.kind, &right.kind) {
            (Operator::And | Operator::Or, ..) => self.logical(operator == Operator::And, left, right),
            // A rotation is right whether a shift by the full width gives 0 or its operand.
            (Operator::BitOr, Node::Binary(one, a, by), Node::Binary(other, b, back))
                if is_shift(*one) && is_shift(*other) && one != other =>
            {
                let [a, by, b, back] = [a, by, b, back].map(|operand| self.evaluate(operand));
                if a.number != b.number {
                    self.check_shift(&a, &by, left.site.used);
                    self.check_shift(&b, &back, right.site.used);
                }
                let halves = [self.calculate(*one, &a, &by, place), self.calculate(*other, &b, &back, place)];
                self.calculate(operator, &halves[0], &halves[1], place)
            }
            _ => {
                let (left, right) = (self.evaluate(left), self.evaluate(right));
                if is_shift(operator) {
                    self.check_shift(&left, &right, place);
                }
                if operator == Operator::Comma { right } else { self.calculate(operator, &left, &right, place) }
            }
        }
    }

    fn choice(&mut self, [condition, then, otherwise]: &[Expression; 3]) -> Value {
        let (head, condition) = (condition.site.used, self.evaluate(condition));
        let sides = [(true, then), (false, otherwise)]
            .map(|(holds, side)| self.side(head, &condition, holds, |flow| flow.evaluate(side)));
        let (values, paths): (Vec<Value>, Vec<_>) = sides.into_iter().flatten().unzip();
        self.join_paths(paths, &condition);
        let mut value = match &values[..] {
            [a, b] => chosen_by(a.join(b), condition.divergence, condition.taint),
            _ => values.into_iter().next().unwrap_or_default(),
        };
        // A 32 that a test of the wave size has chosen is meant for this wave.
        value.taint.is_written_32 &= condition.taint.wave_size.is_none();
        value
    }

    fn assignment(
        &mut self,
        operator: Option<Operator>,
        target: &Expression,
        value: &Expression,
        yields_old: bool,
        place: Place,
    ) -> Value {
        let mut new = self.evaluate(value);
        let mut old = None;
        if let Some(operator) = operator {
            let current = self.evaluate(target);
            if is_shift(operator) {
                self.check_shift(&current, &new, place);
            }
            new.taint.shuffle.into_iter().for_each(|shuffle| self.use_shuffle(shuffle));
            new = self.calculate(operator, &current, &new, place);
            old = Some(current);
        }
        let new = self.assign(target, new, old.as_ref());
        if matches!(&value.kind, Node::List(entries) if entries.len() == 2) {
            self.check_braces(new.declared, place);
        }
        old.filter(|_| yields_old).unwrap_or(new)
    }

    /// Writes to a variable, to a member of one, or to memory. `current` is the target, if it has been evaluated.
    pub(super) fn assign(&mut self, target: &Expression, value: Value, current: Option<&Value>) -> Value {
        let place = target.site.used;
        let in_register = |flow: &Self, slot: usize| {
            let index = flow.frame().base + slot;
            flow.variables[index].memory.is_none_or(|memory| !memory.is_loaded).then_some(index)
        };
        match &target.kind {
            Node::Local(slot) if let Some(index) = in_register(self, *slot) => {
                let template = Value::of_type(self.variables[index].declared);
                let is_volatile = self.variables[index].memory.is_some_and(|memory| memory.is_volatile);
                let mut value = self.construct(&template, value);
                let fresh = Number::of((place, self.frame().chain));
                value.number = if value.number == Number::NONE { fresh } else { value.number };
                value.memory = value.memory.filter(|memory| !memory.is_loaded);
                if template.declared.pointers > 0 {
                    let memory = value.memory.get_or_insert(Memory { object: fresh, ..Memory::default() });
                    memory.is_volatile |= is_volatile;
                }
                self.set(index, value.clone());
                value
            }
            Node::Member(object, member)
                if let Node::Local(slot) = object.kind
                    && let Some(index) =
                        in_register(self, slot).filter(|&index| self.variables[index].declared.pointers == 0) =>
            {
                let stored = Value { memory: value.memory.filter(|memory| !memory.is_loaded), ..value };
                let mut object = self.variables[index].clone().with_field(member.name.symbol, stored.clone());
                object.number = Number::of((place, self.frame().chain));
                self.set(index, object);
                stored.taint.shuffle.into_iter().for_each(|shuffle| self.use_shuffle(shuffle));
                stored
            }
            _ => {
                let current = current.cloned().unwrap_or_else(|| self.evaluate(target));
                self.store(&current, place);
                self.store_sums(&current, &value);
                value.taint.shuffle.into_iter().for_each(|shuffle| self.use_shuffle(shuffle));
                self.convert(value, current.declared)
            }
        }
    }

    fn size_of(&mut self, operand: &Expression) -> Value {
        let value = self.evaluate(operand);
        let size = Type::integer(8, true);
        let is_array = value.memory.is_some_and(|memory| memory.dimensions > 0);
        match value.declared.size().filter(|_| !is_array) {
            Some(bytes) => Value::constant(bytes, size),
            // PyTorch's dispatch macros give this name to a number of at most 8 bytes.
            None if matches!(&operand.kind, Node::Path(path) if path.name() == "scalar_t") => {
                Value { range: Range::within(1, 8), ..Value::of_type(size) }
            }
            None => Value { range: Range::within(1, i64::MAX), ..Value::of_type(size) },
        }
    }

    /// A lambda is followed once, where it is written. Its value is what it returns.
    fn lambda(&mut self, parameters: &[Declaration], body: &[Statement], is_on_device: bool) -> Value {
        let run = |flow: &mut Self| {
            let (conditions, loops) = (flow.conditions.len(), std::mem::take(&mut flow.loops));
            let frame = flow.frame_mut();
            let outer = (
                frame.result.take(),
                std::mem::take(&mut frame.exits),
                std::mem::replace(&mut frame.conditions, conditions),
            );
            let (_, changes) = flow.tentatively(|flow| {
                parameters.iter().for_each(|parameter| flow.declare(parameter, Some(Value::default())));
                flow.block(body)
            });
            let frame = flow.frame_mut();
            let result = frame.result.take();
            (frame.result, frame.exits, frame.conditions) = outer;
            flow.loops = loops;
            flow.join_paths(vec![changes, Vec::new()], &Value::default());
            result.unwrap_or_default()
        };
        if !is_on_device || self.kernel.is_on_device {
            return run(self);
        }
        let mut value = self.in_kernel(Kernel { is_on_device, ..Kernel::default() }, run);
        // These name facts of a kernel that has ended.
        (value.taint.ballot, value.taint.shuffle) = (None, None);
        value
    }

    fn assembly(&mut self, text: &str, outputs: &[Expression], inputs: &[Expression]) -> Value {
        let inputs = self.evaluate_all(inputs);
        let mut value = Value::depending_on(&inputs);
        if outputs.is_empty() {
            self.let_out(&value);
        }
        if text.contains("%laneid") {
            value = self.lane_of_32();
        } else if library::is_barrier(text) {
            self.barrier();
        }
        outputs.iter().for_each(|output| drop(self.assign(output, value.clone(), None)));
        Value::default()
    }
}

fn is_shift(operator: Operator) -> bool {
    matches!(operator, Operator::ShiftLeft | Operator::ShiftRight)
}
