use std::sync::Arc;

use super::{Property, Truth, Value};

/// An expression of any language, cut down to what can decide a guard. Cheap to clone.
///
/// The constructors fold what is plain already, so that a term which can never be decided is just [`Term::UNKNOWN`].
#[derive(Clone, Debug, PartialEq)]
pub enum Term {
    Value(Value),
    Platform(Property),
    /// Looked up in the evaluator's [`Scope`](super::Scope).
    Name(Arc<str>),
    /// An argument of the function whose result this term is part of.
    Parameter(usize),
    Not(Arc<Term>),
    /// True only where the inner term is known to be true; never undecided.
    Surely(Arc<Term>),
    /// The first operand that is false, or else the last, as Python's `and`.
    All(Arc<[Term]>),
    /// The first operand that is true, or else the last, as Python's `or`.
    Any(Arc<[Term]>),
    Compare(Comparison, Arc<[Term; 2]>),
    Calculate(Arithmetic, Arc<[Term; 2]>),
    /// A condition, the result where it holds, and the result where it does not.
    Choose(Arc<[Term; 3]>),
    List(Arc<[Term]>),
    Attribute(Arc<Term>, Arc<str>),
    /// A callee and then its arguments.
    Call(Arc<[Term]>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Comparison {
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    /// The left side is an item of a list, or a part of a text.
    In,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Arithmetic {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    ShiftLeft,
    ShiftRight,
    BitAnd,
    BitOr,
    BitXor,
}

impl Arithmetic {
    /// `None` on overflow and on division by zero.
    pub fn apply(self, a: i64, b: i64) -> Option<i64> {
        match self {
            Self::Add => a.checked_add(b),
            Self::Subtract => a.checked_sub(b),
            Self::Multiply => a.checked_mul(b),
            Self::Divide => a.checked_div(b),
            Self::Remainder => a.checked_rem(b),
            Self::ShiftLeft => a.checked_shl(b.try_into().ok()?),
            Self::ShiftRight => a.checked_shr(b.try_into().ok()?),
            Self::BitAnd => Some(a & b),
            Self::BitOr => Some(a | b),
            Self::BitXor => Some(a ^ b),
        }
    }
}

impl Term {
    pub const UNKNOWN: Self = Self::Value(Value::Unknown);
    pub const TRUE: Self = Self::Value(Value::Bool(true));
    pub const FALSE: Self = Self::Value(Value::Bool(false));
    pub const IS_ROCM: Self = Self::Platform(Property::IsRocm);

    pub fn int(number: i64) -> Self {
        Self::Value(Value::Int(number))
    }

    pub fn text(text: &str) -> Self {
        Self::Value(Value::text(text))
    }

    pub fn all(operands: impl IntoIterator<Item = Self>) -> Self {
        Self::chain(operands, Truth::No, Self::All)
    }

    pub fn any(operands: impl IntoIterator<Item = Self>) -> Self {
        Self::chain(operands, Truth::Yes, Self::Any)
    }

    pub fn surely(self) -> Self {
        match self {
            Self::Value(value) => Self::Value(Value::Bool(value.truth() == Truth::Yes)),
            _ => Self::Surely(self.into()),
        }
    }

    pub fn compare(self, comparison: Comparison, other: Self) -> Self {
        match (&self, &other) {
            (Self::Value(a), Self::Value(b)) => Self::Value(a.compare(comparison, b).into()),
            _ if self.is_unknown() || other.is_unknown() => Self::UNKNOWN,
            _ => Self::Compare(comparison, [self, other].into()),
        }
    }

    pub fn calculate(self, operation: Arithmetic, other: Self) -> Self {
        match (&self, &other) {
            (Self::Value(a), Self::Value(b)) => Self::Value(a.calculate(operation, b)),
            _ if self.is_unknown() || other.is_unknown() => Self::UNKNOWN,
            _ => Self::Calculate(operation, [self, other].into()),
        }
    }

    /// `then` where this term holds, and `otherwise` where it does not.
    pub fn choose(self, then: Self, otherwise: Self) -> Self {
        match self.constant_truth() {
            Some(Truth::Yes) => then,
            Some(Truth::No) => otherwise,
            _ if then == otherwise => then,
            _ => Self::Choose([self, then, otherwise].into()),
        }
    }

    #[inline]
    pub fn is_unknown(&self) -> bool {
        matches!(self, Self::Value(Value::Unknown))
    }

    /// This term, or an unknown if it has more than `most` parts. A reader that substitutes variables calls this on each
    /// assignment, so that no chain of them builds a term too deep to evaluate or drop.
    #[inline]
    pub fn within(self, most: usize) -> Self {
        let mut budget = most;
        if self.is_unknown() || self.fits(&mut budget) { self } else { Self::UNKNOWN }
    }

    #[inline]
    pub fn operands(&self) -> &[Self] {
        match self {
            Self::Value(_) | Self::Platform(_) | Self::Name(_) | Self::Parameter(_) => &[],
            Self::Not(inner) | Self::Surely(inner) | Self::Attribute(inner, _) => std::slice::from_ref(inner),
            Self::All(terms) | Self::Any(terms) | Self::List(terms) | Self::Call(terms) => terms,
            Self::Compare(_, terms) | Self::Calculate(_, terms) => &**terms,
            Self::Choose(terms) => &**terms,
        }
    }

    fn fits(&self, budget: &mut usize) -> bool {
        let Some(left) = budget.checked_sub(1) else { return false };
        *budget = left;
        match self {
            Self::Value(Value::Function(result)) => result.fits(budget),
            _ => self.operands().iter().all(|operand| operand.fits(budget)),
        }
    }

    #[inline]
    fn constant_truth(&self) -> Option<Truth> {
        if let Self::Value(value) = self { Some(value.truth()) } else { None }
    }

    /// Operands that run until one has the truth `stop`.
    fn chain(operands: impl IntoIterator<Item = Self>, stop: Truth, build: fn(Arc<[Self]>) -> Self) -> Self {
        // Most chains fold to one operand, and so allocate nothing.
        let (mut earlier, mut last) = (Vec::new(), Self::Value((!stop).into()));
        for operand in operands {
            match last.constant_truth() {
                Some(truth) if truth == stop => break,
                Some(truth) if truth == !stop => last = operand,
                Some(_) if operand.is_unknown() => {}
                _ => earlier.push(std::mem::replace(&mut last, operand)),
            }
        }
        if earlier.is_empty() { last } else { build(earlier.into_iter().chain([last]).collect()) }
    }
}

impl std::ops::Not for Term {
    type Output = Self;

    fn not(self) -> Self {
        match self.constant_truth() {
            Some(truth) => Self::Value((!truth).into()),
            None => Self::Not(self.into()),
        }
    }
}
