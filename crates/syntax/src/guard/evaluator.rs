use std::cell::{Cell, RefCell};
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{Platform, Property, Term, Truth, Value};

/// How deep one evaluation may go, through operands, names and calls. Past it a term is unknown.
const MAX_DEPTH: u32 = 96;
/// How many terms one evaluation may visit, which bounds names that refer to each other.
const MAX_STEPS: u32 = 10_000;

/// What the names of one language and project mean.
pub trait Scope {
    fn name(&self, name: &str, evaluator: &Evaluator) -> Value;

    /// Whether a name always means the same, so that an evaluator may remember it.
    fn is_fixed(&self) -> bool {
        false
    }

    fn attribute(&self, _of: &Value, _name: &str, _evaluator: &Evaluator) -> Value {
        Value::Unknown
    }

    /// A call of the [`Value::Reference`] with this name.
    fn call(&self, _callee: &str, _arguments: &[Value], _evaluator: &Evaluator) -> Value {
        Value::Unknown
    }

    fn method(&self, of: &Value, name: &str, arguments: &[Value], evaluator: &Evaluator) -> Value {
        evaluator.call(&self.attribute(of, name, evaluator), arguments)
    }
}

/// For terms whose reader has substituted every name that it knows.
pub struct NoNames;

impl Scope for NoNames {
    fn name(&self, _: &str, _: &Evaluator) -> Value {
        Value::Unknown
    }
}

/// A function, and how many arguments it is given.
type Call = (*const Term, usize);

/// Decides terms on one platform. Cheap to make; make one for each thread.
pub struct Evaluator<'a> {
    platform: &'a Platform,
    scope: &'a dyn Scope,
    supposed: Option<(Property, Value)>,
    remembered: RefCell<FxHashMap<Arc<str>, Value>>,
    /// The names whose values are being worked out.
    open: RefCell<Vec<Arc<str>>>,
    /// The functions that are being evaluated, innermost last.
    active: RefCell<Vec<*const Term>>,
    /// What functions gave for this many unknown arguments. Holding each keeps its address from being used again.
    results: RefCell<FxHashMap<Call, (Arc<Term>, Value)>>,
    depth: Cell<u32>,
    steps: Cell<u32>,
}

impl<'a> Evaluator<'a> {
    pub fn new(platform: &'a Platform, scope: &'a dyn Scope) -> Self {
        Self {
            platform,
            scope,
            supposed: None,
            remembered: RefCell::default(),
            open: RefCell::default(),
            active: RefCell::default(),
            results: RefCell::default(),
            depth: 0.into(),
            steps: 0.into(),
        }
    }

    /// An evaluator for the same platform but for one property, to learn whether a term depends on it.
    pub fn supposing(&self, property: Property, value: Value) -> Self {
        Self { supposed: Some((property, value)), ..Self::new(self.platform, self.scope) }
    }

    /// An evaluator for the same names on another platform.
    pub fn on(&self, platform: &'a Platform) -> Self {
        Self::new(platform, self.scope)
    }

    pub fn platform(&self) -> &Platform {
        self.platform
    }

    pub fn truth(&self, term: &Term) -> Truth {
        self.value(term).truth()
    }

    pub fn value(&self, term: &Term) -> Value {
        self.bound(term, &[])
    }

    pub fn property(&self, property: Property) -> Value {
        match &self.supposed {
            Some((supposed, value)) if *supposed == property => value.clone(),
            _ => self.platform.property(property),
        }
    }

    pub fn call(&self, callee: &Value, arguments: &[Value]) -> Value {
        callee.map(|callee| match callee {
            Value::Function(result) => self.apply(result, arguments),
            // A switch that is known only by its name reads the same, called or not.
            Value::Bool(_) => callee.clone(),
            Value::Reference(name) => self.scope.call(name, arguments, self),
            _ => Value::Unknown,
        })
    }

    /// A function that calls itself gives an unknown there.
    fn apply(&self, result: &Arc<Term>, arguments: &[Value]) -> Value {
        let key = (Arc::as_ptr(result), arguments.len());
        let is_general = self.scope.is_fixed() && arguments.iter().all(|argument| *argument == Value::Unknown);
        if is_general && let Some((_, value)) = self.results.borrow().get(&key) {
            return value.clone();
        }
        if self.active.borrow().contains(&key.0) {
            return Value::Unknown;
        }
        self.active.borrow_mut().push(key.0);
        let value = self.bound(result, arguments);
        self.active.borrow_mut().pop();
        if is_general && self.steps.get() < MAX_STEPS {
            self.results.borrow_mut().insert(key, (result.clone(), value.clone()));
        }
        value
    }

    /// Evaluates within the limits, with `arguments` for the term's parameters.
    fn bound(&self, term: &Term, arguments: &[Value]) -> Value {
        let depth = self.depth.get();
        self.steps.set(if depth == 0 { 0 } else { self.steps.get().saturating_add(1) });
        if depth >= MAX_DEPTH || self.steps.get() >= MAX_STEPS {
            return Value::Unknown;
        }
        self.depth.set(depth + 1);
        let value = self.evaluate(term, arguments);
        self.depth.set(depth);
        value
    }

    /// A name that leads back to itself is unknown there.
    fn name(&self, name: &Arc<str>) -> Value {
        if let Some(value) = self.remembered.borrow().get(name) {
            return value.clone();
        }
        if self.open.borrow().contains(name) {
            return Value::Unknown;
        }
        self.open.borrow_mut().push(name.clone());
        let value = self.scope.name(name, self);
        self.open.borrow_mut().pop();
        if self.scope.is_fixed() && self.steps.get() < MAX_STEPS {
            self.remembered.borrow_mut().insert(name.clone(), value.clone());
        }
        value
    }

    fn evaluate(&self, term: &Term, arguments: &[Value]) -> Value {
        let value = |term: &Term| self.bound(term, arguments);
        match term {
            Term::Value(value) => value.clone(),
            Term::Platform(property) => self.property(*property),
            Term::Name(name) => self.name(name),
            Term::Parameter(index) => arguments.get(*index).cloned().unwrap_or(Value::Unknown),
            Term::Not(inner) => (!value(inner).truth()).into(),
            Term::Surely(inner) => Value::Bool(value(inner).truth() == Truth::Yes),
            Term::All(operands) => short_circuit(operands.iter().map(value), Truth::No),
            Term::Any(operands) => short_circuit(operands.iter().map(value), Truth::Yes),
            Term::Compare(comparison, sides) => value(&sides[0]).compare(*comparison, &value(&sides[1])).into(),
            Term::Calculate(operation, sides) => value(&sides[0]).calculate(*operation, &value(&sides[1])),
            Term::Choose(parts) => match value(&parts[0]).truth() {
                Truth::Yes => value(&parts[1]),
                Truth::No => value(&parts[2]),
                Truth::Maybe => Value::one_of([value(&parts[1]), value(&parts[2])]),
            },
            Term::List(items) => Value::list(items.iter().map(value)),
            Term::Attribute(of, name) => value(of).map(|of| self.scope.attribute(of, name, self)),
            Term::Call(parts) => {
                let Some((callee, passed)) = parts.split_first() else { return Value::Unknown };
                let passed: Vec<Value> = passed.iter().map(value).collect();
                match callee {
                    Term::Attribute(of, name) => value(of).map(|of| self.scope.method(of, name, &passed, self)),
                    _ => self.call(&value(callee), &passed),
                }
            }
        }
    }
}

/// The first value whose truth is `stop`, or else the last. After an undecided operand only that truth can be known.
fn short_circuit(values: impl Iterator<Item = Value>, stop: Truth) -> Value {
    let mut undecided = false;
    let mut last = Value::from(!stop);
    for value in values {
        match value.truth() {
            truth if truth != stop => undecided |= truth == Truth::Maybe,
            _ if !undecided => return value,
            Truth::Yes => return Value::Present,
            _ => return Value::Bool(false),
        }
        last = value;
    }
    if undecided { Value::Unknown } else { last }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;
    use crate::guard::Comparison;

    /// Names `0`, `1` and `2`, each with a truth.
    struct Switches([Truth; 3]);

    impl Scope for Switches {
        fn name(&self, name: &str, _: &Evaluator) -> Value {
            self.0[name.parse::<usize>().unwrap()].into()
        }
    }

    /// One formula, built with the folding constructors and without them.
    fn formulas() -> impl Strategy<Value = (Term, Term)> {
        let names = (0..3).map(|name| Term::Name(name.to_string().into()));
        let leaves: Vec<Term> = names.chain([Term::TRUE, Term::FALSE, Term::UNKNOWN, Term::IS_ROCM]).collect();
        prop::sample::select(leaves).prop_map(|leaf| (leaf.clone(), leaf)).prop_recursive(4, 24, 3, |inner| {
            (0..4, [inner.clone(), inner.clone(), inner]).prop_map(|(kind, parts)| {
                let ([a, b, c], plain) = (parts.clone().map(|part| part.0), parts.map(|part| part.1));
                match kind {
                    0 => (!a, Term::Not(plain[0].clone().into())),
                    1 => (Term::all([a, b, c]), Term::All(plain.into())),
                    2 => (Term::any([a, b, c]), Term::Any(plain.into())),
                    _ => (a.choose(b, c), Term::Choose(plain.into())),
                }
            })
        })
    }

    fn truth(term: &Term, switches: [Truth; 3]) -> Truth {
        Evaluator::new(&Platform::gfx942(), &Switches(switches)).truth(term)
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn folding_changes_no_answer((folded, plain) in formulas(), switches: [bool; 3]) {
            prop_assert_eq!(truth(&folded, switches.map(Truth::from)), truth(&plain, switches.map(Truth::from)));
        }

        #[test]
        fn learning_more_never_overturns_an_answer((term, _) in formulas(), switches: [bool; 3], hidden in 0..3usize) {
            let full = switches.map(Truth::from);
            let mut partial = full;
            partial[hidden] = Truth::Maybe;
            prop_assert!([Truth::Maybe, truth(&term, full)].contains(&truth(&term, partial)));
        }
    }

    #[test]
    fn a_name_that_refers_to_itself_is_unknown() {
        struct Circular;
        impl Scope for Circular {
            fn name(&self, name: &str, evaluator: &Evaluator) -> Value {
                evaluator.value(&Term::any([Term::Name(name.into()), Term::Name(name.into())]))
            }
        }
        assert_eq!(Evaluator::new(&Platform::Cuda, &Circular).truth(&Term::Name("x".into())), Truth::Maybe);
    }

    #[test]
    fn a_function_that_calls_itself_keeps_what_its_other_branches_say() {
        struct Recursive(Value);
        impl Scope for Recursive {
            fn name(&self, _: &str, _: &Evaluator) -> Value {
                self.0.clone()
            }
        }
        let again = Term::Call([Term::Name("f".into())].into());
        let scope = Recursive(Value::Function(Term::any([again.clone(), again.clone(), Term::IS_ROCM]).into()));
        assert_eq!(Evaluator::new(&Platform::gfx942(), &scope).truth(&again), Truth::Yes);
    }

    #[test]
    fn the_same_guard_is_decided_for_each_platform() {
        let hopper =
            Term::Platform(Property::Capability).compare(Comparison::GreaterOrEqual, Term::List([Term::int(9)].into()));
        let nvidia_hopper = Term::all([Term::Platform(Property::CudaVersion), hopper.clone()]);
        let on =
            |platform: Platform| [&hopper, &nvidia_hopper].map(|term| Evaluator::new(&platform, &NoNames).truth(term));
        assert_eq!(on(Platform::gfx942()), [Truth::Yes, Truth::No]);
        assert_eq!(on(Platform::Cuda), [Truth::Maybe, Truth::Maybe]);
    }
}
