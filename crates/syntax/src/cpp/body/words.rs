//! The names in a body. Each distinct one is hashed, and looked up among the macros, only once.

use std::num::NonZeroU64;

use rustc_hash::{FxBuildHasher, FxHashMap};

use super::expand::{Macro, Preprocessor};
use crate::cpp::{Code, Kind, size_of_type};

/// A name, by its hash.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Symbol(NonZeroU64);

impl Symbol {
    pub const EMPTY: Self = Self::constant("");

    pub fn of(name: &str) -> Self {
        Self::from_hash(xxhash_rust::xxh3::xxh3_64(name.as_bytes()))
    }

    /// The same as [`Symbol::of`], when the program is compiled.
    pub const fn constant(name: &str) -> Self {
        Self::from_hash(xxhash_rust::const_xxh3::xxh3_64(name.as_bytes()))
    }

    const fn from_hash(hash: u64) -> Self {
        Self(NonZeroU64::new(hash | 1).unwrap())
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Name<'a> {
    pub text: &'a str,
    pub symbol: Symbol,
    /// The size of the built-in type that it names.
    pub bytes: Option<u8>,
}

impl<'a> Name<'a> {
    pub(super) const EMPTY: Name<'static> = Name::constant("", None);

    pub fn new(text: &'a str) -> Self {
        Self { text, symbol: Symbol::of(text), bytes: size_of_type([text]).map(|bytes| bytes as u8) }
    }

    pub(super) const fn constant(text: &'a str, bytes: Option<u8>) -> Self {
        Self { text, symbol: Symbol::constant(text), bytes }
    }
}

/// An index into [`Words`]. Zero stands for a token that is no name.
pub(super) type WordId = u32;

struct Word<'t> {
    text: &'t str,
    /// Its macro, and the stretch of code for which that was looked up.
    defined: Option<Macro<'t>>,
    stretch: u32,
}

pub(super) struct Words<'t> {
    pub preprocessor: &'t dyn Preprocessor,
    ids: FxHashMap<&'t str, WordId>,
    words: Vec<Word<'t>>,
    stretch: u32,
    /// Whether the stretch defines or removes a macro, so that a word may mean several things in it.
    changes_macros: bool,
}

impl<'t> Words<'t> {
    /// For so many bytes of code.
    pub fn new(preprocessor: &'t dyn Preprocessor, bytes: usize) -> Self {
        let expected = (bytes / 16).min(512) + 8;
        let mut words = Vec::with_capacity(expected);
        words.push(Word { text: "", defined: None, stretch: 0 });
        let ids = FxHashMap::with_capacity_and_hasher(expected, FxBuildHasher);
        Self { preprocessor, ids, words, stretch: 0, changes_macros: false }
    }

    /// Starts on a stretch of code, and gives the word of each of its tokens.
    pub fn read(&mut self, code: &Code<'t>) -> Vec<WordId> {
        self.stretch += 1;
        self.changes_macros = !code.macros.is_empty() || code.source.contains("undef");
        (0..code.main.end).map(|at| if code.kind(at) == Kind::Name { self.id(code.text(at)) } else { 0 }).collect()
    }

    #[inline]
    pub fn id(&mut self, text: &'t str) -> WordId {
        *self.ids.entry(text).or_insert_with(|| {
            self.words.push(Word { text, defined: None, stretch: 0 });
            self.words.len() as WordId - 1
        })
    }

    pub fn count(&self) -> usize {
        self.words.len()
    }

    pub fn text(&self, id: WordId) -> &'t str {
        self.words[id as usize].text
    }

    #[inline]
    pub fn find_macro(&mut self, id: WordId, offset: u32) -> Option<Macro<'t>> {
        let word = &mut self.words[id as usize];
        if word.stretch != self.stretch || self.changes_macros {
            (word.defined, word.stretch) = (self.preprocessor.find_macro(word.text, offset), self.stretch);
        }
        word.defined
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_symbol_is_the_same_whenever_it_is_worked_out() {
        for name in ["", "x", "dim3", "unsigned long", "cudaFuncAttributeMaxDynamicSharedMemorySize"] {
            assert_eq!(Symbol::constant(name), Symbol::of(name));
        }
    }
}
