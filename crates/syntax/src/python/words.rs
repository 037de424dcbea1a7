//! Which attributes and names of the project a file mentions, so that a search need not read the file again.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashSet};

/// Only hashes are kept, so a word may seem to be there that is not.
#[derive(Debug, Default)]
pub struct Words(FxHashSet<u32>);

impl Words {
    #[inline]
    pub(super) fn add(&mut self, word: &str) {
        self.0.insert(hash(word));
    }

    pub fn may_have(&self, word: &str) -> bool {
        self.0.contains(&hash(word))
    }
}

#[inline]
fn hash(word: &str) -> u32 {
    FxBuildHasher.hash_one(word) as u32
}
