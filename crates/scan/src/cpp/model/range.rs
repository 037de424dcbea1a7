//! The integers that a value can be.

use rocready_syntax::cpp::body::Operator;

/// Stands for no bound while calculating. It stays out of `i64` when it is divided or shifted.
const INFINITE: i128 = 1 << 125;

/// An interval. `i64::MIN` and `i64::MAX` stand for no bound.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Range {
    pub low: i64,
    pub high: i64,
    /// Whether the code shows that its bounds are reached. Otherwise they are only never passed.
    pub is_tight: bool,
}

impl Default for Range {
    fn default() -> Self {
        Self::ANY
    }
}

impl Range {
    pub const ANY: Self = Self::within(i64::MIN, i64::MAX);

    pub const fn within(low: i64, high: i64) -> Self {
        Self { low, high, is_tight: false }
    }

    pub const fn tight(low: i64, high: i64) -> Self {
        Self { low, high, is_tight: true }
    }

    pub fn constant(self) -> Option<i64> {
        (self.low == self.high).then_some(self.low)
    }

    /// The upper bound, if there is one.
    pub fn most(self) -> Option<i64> {
        (self.high != i64::MAX).then_some(self.high)
    }

    pub fn truth(self) -> Option<bool> {
        self.compare(Operator::NotEqual, Self::tight(0, 0))
    }

    pub fn join(self, other: Self) -> Self {
        Self {
            low: self.low.min(other.low),
            high: self.high.max(other.high),
            is_tight: self.is_tight && other.is_tight,
        }
    }

    /// What is left of it within `bounds`. If nothing is, the code does not run, and it stays as it is.
    pub fn meet(self, bounds: Self) -> Self {
        let (low, high) = (self.low.max(bounds.low), self.high.min(bounds.high));
        let is_cut = (low, high) != (self.low, self.high);
        if low > high { self } else { Self { low, high, is_tight: self.is_tight && (bounds.is_tight || !is_cut) } }
    }

    /// The outcome of a comparison, if it is the same for all values.
    pub fn compare(self, operator: Operator, other: Self) -> Option<bool> {
        match operator {
            Operator::Less if self.high < other.low => Some(true),
            Operator::Less if self.low >= other.high => Some(false),
            Operator::Less => None,
            Operator::Greater => other.compare(Operator::Less, self),
            Operator::Equal if self.high < other.low || other.high < self.low => Some(false),
            Operator::Equal => self.constant().zip(other.constant()).map(|_| true),
            _ => self.compare(operator.negated()?, other).map(|holds| !holds),
        }
    }

    /// The bounds that a comparison with `other` puts on this value where it holds.
    pub fn bounded_by(self, operator: Operator, other: Self) -> Self {
        let below = |bound: i64| if bound == i64::MAX { bound } else { bound.saturating_sub(1) };
        let above = |bound: i64| if bound == i64::MIN { bound } else { bound.saturating_add(1) };
        let (low, high) = match operator {
            Operator::Equal => (other.low, other.high),
            Operator::Less => (i64::MIN, below(other.high)),
            Operator::LessOrEqual => (i64::MIN, other.high),
            Operator::Greater => (above(other.low), i64::MAX),
            Operator::GreaterOrEqual => (other.low, i64::MAX),
            _ if other.constant() == Some(self.low) => (above(self.low), i64::MAX),
            _ if other.constant() == Some(self.high) => (i64::MIN, below(self.high)),
            _ => (i64::MIN, i64::MAX),
        };
        Self { low, high, is_tight: other.is_tight }
    }

    pub fn calculate(self, operator: Operator, other: Self) -> Self {
        if let (Some(a), Some(b)) = (self.constant(), other.constant()) {
            return fold(operator, a, b).map_or(Self::ANY, |value| Self::tight(value, value));
        }
        let is_count = other.low >= 0 && other.high < 62;
        let corners = |apply: fn(i128, i128) -> i128| {
            let all = self.ends().into_iter().flat_map(|a| other.ends().map(|b| apply(a, b)));
            let (low, high) = all.fold((i128::MAX, i128::MIN), |(low, high), it| (low.min(it), high.max(it)));
            let clamp = |end: i128| end.clamp(i64::MIN.into(), i64::MAX.into()) as i64;
            // Two values that vary may do so together, as in `i - i`.
            let has_constant = self.constant().or(other.constant()).is_some();
            Self { low: clamp(low), high: clamp(high), is_tight: self.is_tight && other.is_tight && has_constant }
        };
        match operator {
            Operator::Add => corners(i128::saturating_add),
            Operator::Subtract => corners(i128::saturating_sub),
            Operator::Multiply => corners(i128::saturating_mul),
            Operator::Divide if other.low > 0 => corners(|a, b| if a.abs() == INFINITE { a } else { a / b }),
            Operator::ShiftLeft if is_count => corners(|a, b| a.saturating_mul(1 << b)),
            Operator::ShiftRight if is_count => corners(|a, b| a >> b),
            Operator::Remainder if other.low > 0 && other.most().is_some() => self.up_to(other.high - 1),
            Operator::BitAnd if other.low >= 0 && other.most().is_some() => self.up_to(other.high),
            Operator::BitAnd if self.low >= 0 && self.most().is_some() => Self::within(0, self.high),
            _ => Self::ANY,
        }
    }

    /// What is left after a remainder or a mask. An index is taken not to be negative.
    fn up_to(self, most: i64) -> Self {
        Self::within(0, if self.low >= 0 { self.high.min(most) } else { most })
    }

    fn ends(self) -> [i128; 2] {
        [self.low, self.high].map(|end| match end {
            i64::MIN => -INFINITE,
            i64::MAX => INFINITE,
            end => end.into(),
        })
    }
}

pub fn fold(operator: Operator, a: i64, b: i64) -> Option<i64> {
    match operator {
        Operator::Add => Some(a.wrapping_add(b)),
        Operator::Subtract => Some(a.wrapping_sub(b)),
        Operator::Multiply => Some(a.wrapping_mul(b)),
        Operator::Divide => a.checked_div(b),
        Operator::Remainder => a.checked_rem(b),
        Operator::ShiftLeft => a.checked_shl(b.try_into().ok()?),
        // A negative number may be an unsigned one that has wrapped.
        Operator::ShiftRight => a.checked_shr(b.try_into().ok()?).filter(|_| a >= 0),
        Operator::BitAnd => Some(a & b),
        Operator::BitOr => Some(a | b),
        Operator::BitXor => Some(a ^ b),
        _ => None,
    }
}
