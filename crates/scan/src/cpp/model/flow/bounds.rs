//! The bounds that the conditions on the way here put on values.

use super::conditions::MAX_IN_FORCE;
use crate::cpp::model::range::Range;
use crate::cpp::model::value::Number;

#[derive(Default)]
pub(super) struct Bounds {
    entries: Vec<(Number, Range)>,
    /// A part of each entry's number. Few values have a bound, and these are quick to search.
    keys: Vec<u16>,
}

fn key(number: Number) -> u16 {
    (number.0 ^ number.0 >> 32) as u16
}

impl Bounds {
    pub fn len(&self) -> usize {
        self.entries.len()
    }

    pub fn extend(&mut self, bounds: &[(Number, Range)]) {
        self.entries.extend_from_slice(bounds);
        self.keys.extend(bounds.iter().map(|bound| key(bound.0)));
    }

    pub fn truncate(&mut self, length: usize) {
        self.entries.truncate(length);
        self.keys.truncate(length);
    }

    /// What is left of a value's range within its latest bounds.
    pub fn meet(&self, number: Number, range: Range) -> Range {
        let (first, wanted) = (self.len().saturating_sub(MAX_IN_FORCE), key(number));
        if number == Number::NONE || !self.keys[first..].iter().fold(false, |has, &it| has | (it == wanted)) {
            return range;
        }
        let own = self.entries[first..].iter().rev().filter(|bound| bound.0 == number);
        own.fold(range, |range, bound| range.meet(bound.1))
    }
}
