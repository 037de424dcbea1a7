//! Loads, stores and atomics, and the variables that live in shared memory.

use rocready_syntax::cpp::body::{Declaration, Place};

use super::Flow;
use crate::cpp::model::facts::{Event, Sign};
use crate::cpp::model::index::Symbol;
use crate::cpp::model::value::{Divergence, Id, Memory, Number, Role, Type, Value};

/// A read of memory that another thread may write.
#[derive(Clone, Copy)]
pub(super) struct Poll {
    pub kind: PollKind,
    pub memory: Memory,
    pub place: Place,
    /// The size of the groups of which only one thread reads.
    pub group_of_one: i64,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum PollKind {
    Read,
    /// An atomic that succeeds for one thread and then fails for the others.
    Lock,
}

impl Flow<'_> {
    /// Says what a new variable points into, or where it lives.
    pub(super) fn place_in_memory(
        &mut self,
        value: &mut Value,
        declaration: &Declaration,
        object: Number,
        lengths: &[Value],
    ) {
        let declared = &declaration.declared;
        let is_scalar = declared.pointers == 0 && lengths.is_empty();
        // A copy of what was loaded is no longer in memory.
        let inherited = value.memory.filter(|memory| !memory.is_loaded || declared.is_reference);
        let mut memory = inherited.unwrap_or(Memory { object, ..Memory::default() });
        memory.is_volatile |= declared.is_volatile && (!is_scalar || declared.is_shared || declared.is_reference);
        if declared.is_shared {
            self.add_shared(declaration, value.declared, lengths);
            (memory.is_shared, memory.is_loaded) = (true, is_scalar);
        }
        if !lengths.is_empty() {
            memory.is_private |= inherited.is_none()
                && !declared.is_shared
                && !self.frame().body.body().parameters.iter().any(|it| it.slot == declaration.slot);
            memory.dimensions = lengths.len().min(memory.lengths.len()) as u8;
            for (length, given) in memory.lengths.iter_mut().zip(lengths) {
                *length = given.as_plain_constant().map_or(0, |given| given.clamp(0, u8::MAX.into()) as u8);
            }
            value.declared.pointers = value.declared.pointers.saturating_add(memory.dimensions);
        }
        let is_plain_number = value.declared.size().is_some() && value.declared.pointers == 0 && !memory.is_loaded;
        value.memory = (!is_plain_number).then_some(memory);
    }

    fn add_shared(&mut self, declaration: &Declaration, element: Type, lengths: &[Value]) {
        let times = |bytes: i64, length: &Value| bytes.checked_mul(length.as_constant()?);
        let Some(bytes) = element.size().and_then(|size| lengths.iter().try_fold(size, times)) else { return };
        if self.runs && self.kernel.shared_arrays.insert(declaration.site.used.to(declaration.site.written)) {
            let before = self.kernel.shared_bytes;
            self.kernel.shared_bytes = before.saturating_add(bytes);
            let is_chosen = lengths.iter().any(|length| length.taint.chosen_at.is_some());
            let is_conditional = is_chosen && self.kernel.is_conditional;
            self.note(
                declaration.site.used,
                Event::SharedArray { before, after: self.kernel.shared_bytes, is_conditional },
            );
        }
    }

    /// The address of an entry.
    pub(super) fn offset(&mut self, pointer: &Value, index: &Value, place: Place) -> Value {
        let mut address = Value { declared: pointer.declared, ..Value::depending_on([pointer, index]) };
        if pointer.divergence == Divergence::Uniform {
            address.divergence = index.divergence;
        }
        address.memory = pointer.memory.map(|memory| {
            let length = i64::from(memory.lengths[0]);
            let is_short = memory.dimensions > 0 && (32..=index.range.high).contains(&length);
            if is_short && index.role == Role::LaneOfWave && index.range.is_tight {
                self.count_in_32(place, Some(Sign::Array));
            }
            let is_per_thread = memory.is_per_thread || index.role == Role::ThreadIndex;
            // What an entry of an array of pointers points to is somewhere else.
            let is_elsewhere = memory.is_loaded && pointer.declared.pointers > 0;
            Memory { is_per_thread, is_loaded: false, is_shared: memory.is_shared && !is_elsewhere, ..memory }
        });
        if index.role == Role::LaneOfWave {
            self.calculate_with(index);
        }
        address
    }

    pub(super) fn load(&mut self, mut address: Value, place: Place) -> Value {
        address.declared.pointers = address.declared.pointers.saturating_sub(1);
        let mut value = Value { declared: address.declared, ..Value::depending_on([&address]) };
        let Some(mut memory) = address.memory else { return value };
        value.taint.sums |= self.kernel.sums.in_array(memory);
        memory.is_loaded = memory.dimensions <= 1;
        memory.dimensions = memory.dimensions.saturating_sub(1);
        memory.lengths.rotate_left(1);
        value.memory = Some(memory);
        if memory.is_loaded && (memory.is_shared || memory.is_volatile) {
            self.poll(&mut value, PollKind::Read, memory, place);
        }
        value
    }

    /// A member of an object, or a name that no declaration in sight explains.
    pub(super) fn load_member(&mut self, object: &Value, name: Symbol, place: Place) -> Value {
        let outer = object.memory.unwrap_or_default();
        let memory = Memory { object: Number::of(name), dimensions: 0, is_private: false, ..outer };
        let mut value = self.load(Value { memory: Some(memory), ..Value::depending_on([object]) }, place);
        if value.taint.poll.is_none() {
            value.number = object.number.derived("member", Number::of(name));
        }
        value
    }

    fn poll(&mut self, value: &mut Value, kind: PollKind, memory: Memory, place: Place) {
        // The test of a loop also depends on its lock where it reads other memory after that.
        let is_lock = |poll: Id| self.polls[poll.index()].kind == PollKind::Lock;
        if self.kernel.is_on_device && (kind == PollKind::Lock || !value.taint.poll.is_some_and(is_lock)) {
            self.kernel.takes_lock |= kind == PollKind::Lock;
            self.polls.push(Poll { kind, memory, place, group_of_one: self.group_of_one() });
            value.taint.poll = Some(Id::new(self.polls.len() - 1));
        }
    }

    pub(super) fn store(&mut self, target: &Value, place: Place) {
        if self.runs && self.kernel.is_on_device {
            let memory = target.memory.unwrap_or_default();
            self.kernel.stores.push((memory.object, place));
            self.kernel.writes_shared |= memory.is_shared && !memory.is_volatile;
        }
    }

    /// An atomic operation, by its name without a scope, with the address first among its arguments.
    pub(super) fn atomic(&mut self, operation: &str, arguments: &[Value], place: Place) -> Option<Value> {
        let (address, operands) = arguments.split_first()?;
        let constants: Vec<Option<i64>> = operands.iter().take(2).map(Value::as_constant).collect();
        let kind = match (operation, &constants[..]) {
            ("load", _) | ("Add" | "Or" | "fetch_add" | "fetch_or", [Some(0), ..]) => Some(PollKind::Read),
            ("CAS", [Some(expected), Some(new)]) if expected == new => Some(PollKind::Read),
            ("CAS" | "Exch" | "Or" | "exchange" | "fetch_or", [Some(_), ..]) | ("test_and_set", _) => {
                Some(PollKind::Lock)
            }
            _ => None,
        };
        let mut value = Value::depending_on(arguments);
        if kind != Some(PollKind::Read) {
            self.store(address, place);
            self.let_out(&value);
            value.divergence = Divergence::PerLane;
            value.taint.is_ticket = matches!(operation, "Add" | "Inc" | "fetch_add");
        }
        if let Some(kind) = kind {
            self.poll(&mut value, kind, address.memory.unwrap_or_default(), place);
        }
        Some(value)
    }
}
