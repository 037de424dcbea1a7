//! Which items of a list were replaced, as git finds them.

use std::hash::Hash;
use std::ops::Range;

use imara_diff::{Algorithm, Diff, InternedInput, Interner};

/// A run of old items, and the new ones in its place. Either may be empty.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Replacement {
    pub old: Range<usize>,
    pub new: Range<usize>,
}

/// In order. The items between two replacements are the same in both lists.
pub fn replacements<T: Hash + Eq>(old: &[T], new: &[T]) -> Vec<Replacement> {
    let mut input =
        InternedInput { before: Vec::new(), after: Vec::new(), interner: Interner::new(old.len() + new.len()) };
    input.update_before(old.iter());
    input.update_after(new.iter());
    let mut diff = Diff::compute(Algorithm::Myers, &input);
    diff.postprocess_no_heuristic(&input);
    let range = |range: Range<u32>| range.start as usize..range.end as usize;
    diff.hunks().map(|hunk| Replacement { old: range(hunk.before), new: range(hunk.after) }).collect()
}
