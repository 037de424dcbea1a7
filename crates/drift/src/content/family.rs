//! The paths that one file has had, on either side.

use rustc_hash::FxHashMap;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Family(usize);

/// Disjoint sets of paths.
#[derive(Default)]
pub struct Families {
    places: FxHashMap<String, usize>,
    parents: Vec<usize>,
}

impl Families {
    pub fn join(&mut self, one: &str, other: &str) {
        let (Family(one), Family(other)) = (self.of(one), self.of(other));
        self.parents[one.max(other)] = one.min(other);
    }

    /// Holds until the next [`Families::join`].
    pub fn of(&mut self, path: &str) -> Family {
        let mut place = self.places.get(path).copied().unwrap_or_else(|| {
            self.places.insert(path.to_owned(), self.parents.len());
            self.parents.push(self.parents.len());
            self.parents.len() - 1
        });
        while self.parents[place] != place {
            self.parents[place] = self.parents[self.parents[place]];
            place = self.parents[place];
        }
        Family(place)
    }
}
