use std::cmp::Ordering;
use std::sync::Arc;

use super::{Arithmetic, Comparison, Term, Truth};

/// The longest text or list that arithmetic may build.
const MAX_BUILT_LENGTH: usize = 4096;

/// What a [`Term`] comes to on one platform.
#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    Unknown,
    /// Unknown, but true and not none.
    Present,
    None,
    Bool(bool),
    Int(i64),
    Float(f64),
    Text(Arc<str>),
    List(Arc<[Value]>),
    /// A release number, in which missing parts count as zero.
    Version(Arc<[i64]>),
    /// One of several values; which, is not known.
    OneOf(Arc<[Value]>),
    /// Something that only the [`Scope`](super::Scope) can look into, by its qualified name.
    Reference(Arc<str>),
    /// A function, as what it returns in terms of its [`Term::Parameter`]s.
    Function(Arc<Term>),
}

impl Value {
    pub fn text(text: impl Into<Arc<str>>) -> Self {
        Self::Text(text.into())
    }

    pub fn list(items: impl IntoIterator<Item = Self>) -> Self {
        Self::List(items.into_iter().collect())
    }

    /// The leading numbers of a text such as `6.2.41133-dd7f`.
    pub fn version(text: &str) -> Self {
        let numeric = text.split(|c: char| c != '.' && !c.is_ascii_digit()).next().unwrap_or("");
        let parts: Arc<[i64]> = numeric.split('.').map_while(|part| part.parse().ok()).collect();
        if parts.is_empty() { Self::Unknown } else { Self::Version(parts) }
    }

    /// Any of `values`, without repeats. Many alternatives say as little as an unknown.
    pub fn one_of(values: impl IntoIterator<Item = Self>) -> Self {
        const MOST: usize = 12;
        let mut values = values.into_iter();
        let Some(first) = values.next() else { return Self::Unknown };
        let Some(other) = values.find(|value| *value != first) else { return first };
        let mut distinct: Vec<Self> = Vec::new();
        for value in [first, other].into_iter().chain(values) {
            for alternative in value.alternatives() {
                if !distinct.contains(alternative) {
                    distinct.push(alternative.clone());
                }
            }
            if distinct.len() > MOST {
                return Self::Unknown;
            }
        }
        match distinct.len() {
            0 | 1 => distinct.pop().unwrap_or(Self::Unknown),
            _ => Self::OneOf(distinct.into()),
        }
    }

    /// Each value that this may be.
    pub fn alternatives(&self) -> &[Self] {
        match self {
            Self::OneOf(values) => values,
            _ => std::slice::from_ref(self),
        }
    }

    /// `change` applied to each value that this may be.
    pub fn map(&self, change: impl Fn(&Self) -> Self) -> Self {
        match self {
            Self::OneOf(values) => Self::one_of(values.iter().map(change)),
            _ => change(self),
        }
    }

    pub fn truth(&self) -> Truth {
        match self {
            Self::Unknown | Self::Reference(_) => Truth::Maybe,
            Self::Present | Self::Version(_) | Self::Function(_) => Truth::Yes,
            Self::None => Truth::No,
            Self::Bool(holds) => (*holds).into(),
            Self::Int(number) => (*number != 0).into(),
            Self::Float(number) => (*number != 0.0).into(),
            Self::Text(text) => (!text.is_empty()).into(),
            Self::List(items) => (!items.is_empty()).into(),
            Self::OneOf(values) => agreed(values.iter().map(Self::truth)),
        }
    }

    pub fn as_int(&self) -> Option<i64> {
        match self {
            Self::Int(number) => Some(*number),
            Self::Bool(holds) => Some((*holds).into()),
            _ => None,
        }
    }

    pub fn as_float(&self) -> Option<f64> {
        match self {
            Self::Float(number) => Some(*number),
            _ => self.as_int().map(|number| number as f64),
        }
    }

    pub fn as_text(&self) -> Option<&str> {
        match self {
            Self::Text(text) => Some(text),
            _ => None,
        }
    }

    pub fn compare(&self, comparison: Comparison, other: &Self) -> Truth {
        let pairs =
            self.alternatives().iter().flat_map(|left| other.alternatives().iter().map(move |right| (left, right)));
        agreed(pairs.map(|(left, right)| {
            let ordered =
                |holds: fn(Ordering) -> bool| left.order(right).map_or(Truth::Maybe, |order| holds(order).into());
            match comparison {
                Comparison::Equal => left.equals(right),
                Comparison::NotEqual => !left.equals(right),
                Comparison::Less => ordered(Ordering::is_lt),
                Comparison::LessOrEqual => ordered(Ordering::is_le),
                Comparison::Greater => ordered(Ordering::is_gt),
                Comparison::GreaterOrEqual => ordered(Ordering::is_ge),
                Comparison::In => right.contains(left),
            }
        }))
    }

    pub fn calculate(&self, operation: Arithmetic, other: &Self) -> Self {
        self.map(|left| other.map(|right| left.calculate_one(operation, right).unwrap_or(Self::Unknown)))
    }

    fn calculate_one(&self, operation: Arithmetic, other: &Self) -> Option<Self> {
        match (self, operation, other) {
            (Self::Text(a), Arithmetic::Add, Self::Text(b)) if a.len() + b.len() <= MAX_BUILT_LENGTH => {
                Some(Self::text([&**a, b].concat()))
            }
            (Self::List(a), Arithmetic::Add, Self::List(b)) if a.len() + b.len() <= MAX_BUILT_LENGTH => {
                Some(Self::list(a.iter().chain(b.iter()).cloned()))
            }
            _ => operation.apply(self.as_int()?, other.as_int()?).map(Self::Int),
        }
    }

    fn equals(&self, other: &Self) -> Truth {
        match (self, other) {
            (Self::None, Self::None) => Truth::Yes,
            (Self::Reference(a), Self::Reference(b)) if a == b => Truth::Yes,
            (Self::Reference(a), Self::Reference(b))
                if enumeration(a).is_some() && enumeration(a) == enumeration(b) =>
            {
                Truth::No
            }
            (Self::Unknown | Self::Reference(_), _) | (_, Self::Unknown | Self::Reference(_)) => Truth::Maybe,
            (Self::None, _) | (_, Self::None) => Truth::No,
            // A switch in the environment is on or off, however a program expects that to be spelled.
            (Self::Bool(on), Self::Text(text)) | (Self::Text(text), Self::Bool(on)) => {
                match text.to_ascii_lowercase().as_str() {
                    "1" | "true" | "on" | "yes" | "y" => (*on).into(),
                    "0" | "false" | "off" | "no" | "n" | "" => (!on).into(),
                    _ => Truth::Maybe,
                }
            }
            (Self::List(a), Self::List(b)) if a.len() != b.len() => Truth::No,
            (Self::List(a), Self::List(b)) => {
                a.iter().zip(b.iter()).fold(Truth::Yes, |all, (a, b)| all.and(a.compare(Comparison::Equal, b)))
            }
            _ => self.order(other).map_or(Truth::Maybe, |order| order.is_eq().into()),
        }
    }

    fn order(&self, other: &Self) -> Option<Ordering> {
        match (self, other) {
            (Self::Text(a), Self::Text(b)) => Some(a.cmp(b)),
            (Self::List(a), Self::List(b)) => {
                let difference =
                    a.iter().zip(b.iter()).map(|(a, b)| a.order(b)).find(|order| *order != Some(Ordering::Equal));
                difference.unwrap_or(Some(a.len().cmp(&b.len())))
            }
            (Self::Version(a), Self::Version(b)) => {
                let part = |parts: &[i64], index: usize| parts.get(index).copied().unwrap_or(0);
                let orders = (0..a.len().max(b.len())).map(|index| part(a, index).cmp(&part(b, index)));
                Some(orders.fold(Ordering::Equal, Ordering::then))
            }
            // A version of which only some parts are known.
            (Self::List(_), Self::Version(parts)) => self.order(&Self::list(parts.iter().copied().map(Self::Int))),
            (Self::Version(_), Self::List(_)) => other.order(self).map(Ordering::reverse),
            (Self::Version(_), Self::Text(text)) => self.order(&Self::version(text)),
            (Self::Text(text), Self::Version(_)) => Self::version(text).order(other),
            (Self::Int(a), Self::Int(b)) => Some(a.cmp(b)),
            _ => self.as_float()?.partial_cmp(&other.as_float()?),
        }
    }

    fn contains(&self, item: &Self) -> Truth {
        match (self, item) {
            (Self::Text(whole), Self::Text(part)) => whole.contains(&**part).into(),
            (Self::List(items), _) => {
                items.iter().fold(Truth::No, |any, each| any.or(each.compare(Comparison::Equal, item)))
            }
            _ => Truth::Maybe,
        }
    }
}

impl From<Truth> for Value {
    fn from(truth: Truth) -> Self {
        match truth {
            Truth::Maybe => Self::Unknown,
            decided => Self::Bool(decided == Truth::Yes),
        }
    }
}

/// The enumeration that a name such as `Vendor.AMD` is a member of.
fn enumeration(name: &str) -> Option<&str> {
    let (class, member) = name.rsplit_once('.')?;
    (class.rsplit('.').next()?.starts_with(char::is_uppercase) && !member.contains(char::is_lowercase)).then_some(class)
}

fn agreed(truths: impl Iterator<Item = Truth>) -> Truth {
    truths.reduce(|a, b| if a == b { a } else { Truth::Maybe }).unwrap_or(Truth::Maybe)
}
