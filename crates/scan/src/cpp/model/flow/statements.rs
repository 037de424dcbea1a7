//! Statements, declarations and returns.

use rocready_syntax::cpp::body::{Declaration, Expression, If, Node, Operator, Statement, Switch};

use super::Flow;
use super::conditions::{Changes, MAX_IN_FORCE, chosen_by};
use crate::cpp::model::index::Symbol;
use crate::cpp::model::value::{Divergence, Memory, Number, Parts, Role, Type, Value};

/// How control leaves a statement.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Exit {
    Returns,
    /// By `break` or `continue`.
    Jumps,
    FallsThrough,
}

impl Flow<'_> {
    pub(super) fn block(&mut self, statements: &[Statement]) -> Exit {
        let (runs, mut exit) = (self.runs, Exit::FallsThrough);
        for statement in statements {
            // Two returns in a row stand in the branches of an `#if` that is not decided.
            let is_alternative = exit == Exit::Returns
                && matches!(statement, Statement::Return(_))
                && self.follows_return(statements, statement);
            self.runs = runs && (exit == Exit::FallsThrough || is_alternative);
            exit = if exit == Exit::FallsThrough {
                self.statement(statement)
            } else {
                self.tentatively(|flow| flow.statement(statement)).0.min(exit)
            };
        }
        self.runs = runs;
        exit
    }

    fn follows_return(&self, statements: &[Statement], statement: &Statement) -> bool {
        matches!(statements, [.., Statement::Return(_), last] if std::ptr::eq(last, statement))
    }

    fn statement(&mut self, statement: &Statement) -> Exit {
        match statement {
            Statement::Expression(expression) => {
                let value = self.evaluate(expression);
                // A function that is not followed is called for what it does with its arguments.
                if value.taint.sums != 0 && matches!(expression.kind, Node::Call(..)) {
                    self.let_out(&value);
                }
            }
            Statement::Declaration(declaration) => self.declare(declaration, None),
            Statement::Block(statements) => return self.block(statements),
            Statement::If(branch) => return self.branch(branch),
            Statement::Loop(found) => self.run_loop(found),
            Statement::Switch(switch) => self.switch(switch),
            Statement::Return(value) => {
                self.return_from(*value);
                return Exit::Returns;
            }
            Statement::Break => {
                self.leave_loop(false);
                return Exit::Jumps;
            }
            Statement::Continue => return Exit::Jumps,
        }
        Exit::FallsThrough
    }

    fn branch(&mut self, branch: &If) -> Exit {
        let (head, condition) = (branch.head.used, self.evaluate(&branch.condition));
        let earlier = self.frame().exits.len();
        let then = self.side(head, &condition, true, |flow| flow.block(branch.then));
        // Where all threads take the same side, those that left on one side miss no barrier on the other.
        let is_uniform = condition.divergence <= Divergence::Unknown;
        let exits = &mut self.frame_mut().exits;
        let hidden = if is_uniform { exits.split_off(earlier.min(exits.len())) } else { Vec::new() };
        let otherwise = self.side(head, &condition, false, |flow| flow.block(branch.otherwise));
        self.frame_mut().exits.extend(hidden);
        let exit_of = |side: &Option<(Exit, Changes)>| side.as_ref().map_or(Exit::Returns, |side| side.0);
        let exits = [exit_of(&then), exit_of(&otherwise)];
        let mut paths = Vec::new();
        for (exit, changes) in [then, otherwise].into_iter().flatten() {
            match exit {
                Exit::FallsThrough => paths.push(changes),
                Exit::Jumps => self.jump_with(changes, &condition),
                Exit::Returns => {}
            }
        }
        if paths.len() == 1 && condition.range.truth().is_none() {
            self.assume(head, &condition, exits[0] == Exit::FallsThrough);
        }
        self.join_paths(paths, &condition);
        exits[0].max(exits[1])
    }

    fn switch(&mut self, switch: &Switch) {
        let (head, subject) = (switch.subject.site.used, self.evaluate(&switch.subject));
        let tests: Vec<Option<Value>> = switch
            .cases
            .iter()
            .map(|case| {
                let label = self.evaluate(case.label.as_ref()?);
                Some(self.compare(Operator::Equal, &subject, &label, head))
            })
            .collect();
        let is_matched = tests.iter().flatten().any(|test| test.range.truth() == Some(true));
        let undecided = Value::depending_on([&subject]);
        let mut paths = Vec::new();
        if !is_matched && tests.iter().all(Option::is_some) {
            paths.push(Vec::new());
        }
        let mut falls_in = false;
        self.open_switch();
        for (case, test) in switch.cases.iter().zip(tests) {
            let test = match test {
                _ if falls_in => undecided.clone(),
                None if is_matched => Value::int(0),
                test => test.unwrap_or_else(|| undecided.clone()),
            };
            let outcome = self.side(head, &test, true, |flow| flow.block(case.body));
            falls_in = outcome.as_ref().is_some_and(|outcome| outcome.0 == Exit::FallsThrough);
            paths.extend(
                outcome.filter(|outcome| outcome.0 != Exit::Returns && !case.body.is_empty()).map(|outcome| outcome.1),
            );
        }
        paths.extend(self.close_switch());
        self.join_paths(paths, &subject);
    }

    fn return_from(&mut self, expression: Option<&Expression>) {
        let value = expression.map(|expression| self.evaluate(expression));
        if !self.runs {
            return;
        }
        self.leave_loop(true);
        let own = &self.conditions[self.frame().conditions.min(self.conditions.len())..];
        let own = &own[own.len().saturating_sub(MAX_IN_FORCE)..];
        let parts_threads = own.iter().rfind(|condition| condition.divergence >= Divergence::PerWave);
        let exit = parts_threads.copied().filter(|condition| match condition.divergence {
            Divergence::PerWave => condition.taint.wave_size.is_some(),
            divergence => divergence == Divergence::PerWarp,
        });
        let result = value.map(|value| match &self.frame().result {
            Some(earlier) => own.iter().fold(earlier.join(&value), |sum, it| chosen_by(sum, it.divergence, it.taint)),
            None => value,
        });
        let frame = self.frame_mut();
        frame.exits.extend(exit);
        frame.result = result.or(frame.result.take());
    }

    /// Gives a local its first value: the `argument` for a parameter, or else what its declaration says.
    pub(super) fn declare(&mut self, declaration: &Declaration, argument: Option<Value>) {
        let index = self.frame().base + declaration.slot;
        let local = &self.frame().body.body().locals[declaration.slot];
        let (place, is_type) = (local.place, local.is_type);
        let template = self.type_of(&declaration.declared);
        if is_type {
            let default = declaration.value.filter(|_| argument.is_none()).map(|value| self.evaluate(value));
            self.variables[index] = argument.or(default).unwrap_or(template);
            return;
        }
        let lengths: Vec<Value> = declaration.bounds.iter().map(|bound| self.evaluate(bound)).collect();
        let given = argument.or_else(|| Some(self.evaluate(declaration.value?)));
        let is_deduced = matches!(declaration.declared.path.name(), "auto" | "");
        let mut value = match given {
            Some(given) if is_deduced => self.single(given),
            Some(given) if lengths.is_empty() => {
                self.check_conversion(&given, template.declared, declaration.site.used);
                self.construct(&template, given)
            }
            Some(given) => {
                self.let_out(&given);
                Value { memory: given.memory, ..template }
            }
            None if template.declared.name == Some(const { Symbol::constant("dim3") }) => dim3(&[]),
            None => template,
        };
        let object = Number::of((place, self.frame().chain));
        if value.number == Number::NONE {
            value.number = object;
        }
        if value.role == Role::StorageType {
            value.role = Role::Storage(place);
        }
        self.place_in_memory(&mut value, declaration, object, &lengths);
        self.variables[index] = value;
    }

    /// The only entry of `{a}`, or the value itself.
    fn single(&self, value: Value) -> Value {
        match value.parts.as_deref() {
            Some(Parts::List(entries)) if entries.len() == 1 => entries[0].clone(),
            _ => value,
        }
    }

    /// A value of a type, from one value or from a list of them.
    pub(super) fn construct(&mut self, template: &Value, given: Value) -> Value {
        if template.declared.name == Some(const { Symbol::constant("dim3") }) && template.declared.pointers == 0 {
            return dim3(&dimensions(&given));
        }
        let given = self.single(given);
        match (template.role, given.role) {
            (Role::CollectiveType, Role::StorageType) => Value { role: Role::CollectiveType, ..Value::default() },
            (Role::CollectiveType, Role::Storage(storage)) => {
                Value { role: Role::Collective(storage), ..Value::default() }
            }
            _ if let Some(Parts::List(entries)) = given.parts.as_deref() => {
                Value { declared: template.declared, parts: template.parts.clone(), ..Value::depending_on(entries) }
            }
            _ => {
                let mut value = self.convert(given, template.declared);
                value.parts = value.parts.or_else(|| template.parts.clone());
                value.role = if value.role == Role::None { template.role } else { value.role };
                value
            }
        }
    }

    /// A value as another type holds it.
    pub(super) fn convert(&mut self, mut value: Value, declared: Type) -> Value {
        if declared.is_bool() {
            return Value { declared, ..self.as_condition(value, true) };
        }
        match declared.integer_bytes() {
            Some(bytes) => {
                self.store_ballot(&mut value, bytes);
                if let Some(constant) =
                    value.as_constant().map(|constant| declared.wrap(constant)).filter(|it| *it != value.range.low)
                {
                    value = Value { taint: value.taint, ..Value::constant(constant, declared) };
                }
                if declared.is_unsigned == Some(true) && value.range.low < 0 && value.as_constant().is_none() {
                    value.range.is_tight = false;
                }
            }
            // Floating-point numbers and vectors have no range.
            None if declared.bytes.is_some() && declared.pointers == 0 => {
                let shuffle = value.taint.shuffle;
                value = Value { memory: value.memory, ..Value::depending_on([&value]) };
                value.taint.shuffle = shuffle;
            }
            None => {}
        }
        if declared.pointers > 0 {
            value.memory =
                value.memory.filter(|memory| !memory.is_loaded).map(|memory| Memory { dimensions: 0, ..memory });
        }
        // A template's parameter that is not bound is deduced from the value.
        if declared.name.is_some() || declared.bytes.is_some() {
            value.declared = declared;
        }
        value
    }
}

/// A `dim3` of these sizes. Those that are left out are 1.
pub(super) fn dim3(sizes: &[Value]) -> Value {
    let size = |axis: usize| sizes.get(axis).cloned().unwrap_or_else(|| Value::int(1));
    let fields = ["x", "y", "z"].into_iter().enumerate().map(|(axis, name)| (Symbol::of(name), size(axis))).collect();
    Value { parts: Some(Parts::Fields(fields).into()), ..Value::of_type(Type::named("dim3")) }
}

/// The sizes along x, y and z that a number, a list or a `dim3` gives.
pub(super) fn dimensions(value: &Value) -> [Value; 3] {
    let is_number =
        value.declared.integer_bytes().is_some() || value.range.most().is_some() || value.role != Role::None;
    match value.parts.as_deref() {
        Some(Parts::List(entries))
            if let [only] = &entries[..]
                && !matches!(only.parts.as_deref(), Some(Parts::List(_))) =>
        {
            dimensions(only)
        }
        Some(Parts::List(entries)) => [0, 1, 2].map(|axis| entries.get(axis).cloned().unwrap_or_else(|| Value::int(1))),
        Some(Parts::Fields(_)) => {
            ["x", "y", "z"].map(|name| value.field(Symbol::of(name)).cloned().unwrap_or_default())
        }
        _ if is_number => [value.clone(), Value::int(1), Value::int(1)],
        _ => [value.clone(), Value::default(), Value::default()],
    }
}
