//! Uses of a declared type for which HIP has no overload.

use std::sync::LazyLock;

use rocready_knowledge::api::{Overload, Use, overloads};
use rocready_syntax::cpp::body::Place;
use rustc_hash::FxHashMap;

use super::Flow;
use crate::cpp::model::facts::Event;
use crate::cpp::model::index::{EntryId, Symbol};
use crate::cpp::model::library::HALF_BLAS;
use crate::cpp::model::value::{Type, Value};

/// The rows for each name of a type.
static BY_TYPE: LazyLock<FxHashMap<Symbol, Vec<&'static Overload>>> = LazyLock::new(|| {
    let mut rows: FxHashMap<Symbol, Vec<&Overload>> = FxHashMap::default();
    for row in overloads() {
        row.spellings().into_iter().for_each(|name| rows.entry(Symbol::of(name)).or_default().push(row));
    }
    rows
});

fn find(declared: Type, is_wanted: impl Fn(Use) -> bool) -> Option<&'static Overload> {
    BY_TYPE.get(&declared.name?)?.iter().copied().find(|row| is_wanted(row.used))
}

/// Whether a value's type has a row, so that whatever it is passed to is worth following.
pub(super) fn has_row(value: &Value) -> bool {
    find(value.declared, |used| !matches!(used, Use::Call(_))).is_some()
}

impl Flow<'_> {
    pub(super) fn check_call(&mut self, name: &str, arguments: &[Value], place: Place) {
        let is_half = |value: &Value| find(value.declared, |_| true).is_some_and(|row| row.of == "__half");
        if name.contains("blasH") && rocready_core::lists(HALF_BLAS, name) && arguments.iter().any(is_half) {
            self.note(place, Event::HalfToBlas);
        }
        let is_called = |used: Use| matches!(used, Use::Call(function) if function == name);
        let Some(row) = arguments.first().and_then(|first| find(first.declared, is_called)) else { return };
        let takes_it = |id: EntryId| {
            let body = self.reader.body(id);
            let first = body.body().parameters.first().map(|first| &first.declared.path);
            // A type that the project names may stand for it.
            first.is_some_and(|path| row.spellings().contains(&path.name()) || Type::of(path.last()).bytes.is_none())
        };
        if !self.reader.entries(Symbol::of(name), self.frame().file).iter().copied().any(takes_it) {
            self.note(place, Event::Overload(row));
        }
    }

    /// A value is converted to a type by a cast or in a declaration.
    pub(super) fn check_conversion(&mut self, value: &Value, to: Type, place: Place) {
        if value.declared.integer_bytes() == Some(8) && to.pointers == 0 {
            find(to, |used| used == Use::From64Bits).into_iter().for_each(|row| self.note(place, Event::Overload(row)));
        }
    }

    /// `target = {a, b}`.
    pub(super) fn check_braces(&mut self, target: Type, place: Place) {
        let row = find(target, |used| used == Use::AssignedBraces).filter(|_| target.pointers == 0);
        row.into_iter().for_each(|row| self.note(place, Event::Overload(row)));
    }
}
