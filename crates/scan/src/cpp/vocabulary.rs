//! The words that rules ask to be called for. The lexer notes them, so that no rule walks all tokens to find its own.

use rocready_syntax::cpp::Form;
use rustc_hash::FxHashMap;

use super::project::Project;
use super::rules::{CHECKS, Words};

const SIEVE_BITS: u32 = 19;

/// A set of indices into [`CHECKS`].
pub type Checks = u64;

#[derive(Clone, Copy, Default)]
pub struct Entry<'a> {
    pub checks: Checks,
    /// For `#define SHUFFLE __shfl_sync`, the checks of the word that the macro may stand for.
    pub alias: Option<(&'a str, Checks)>,
}

pub struct Vocabulary<'a> {
    /// A bit for each outline that some word has. It turns nearly all other identifiers away.
    sieve: Box<[u64; 1 << (SIEVE_BITS - 6)]>,
    entries: FxHashMap<&'a str, Entry<'a>>,
}

impl<'a> Vocabulary<'a> {
    /// The lexer notes the `other` words too, for no check.
    pub fn new(project: &'a Project<'a>, other: impl Iterator<Item = &'static str>) -> Self {
        const { assert!(CHECKS.len() <= Checks::BITS as usize) };
        let mut entries: FxHashMap<&str, Entry> = FxHashMap::default();
        let mut listed: Checks = 0;
        for (index, check) in CHECKS.iter().enumerate() {
            let words = match check.words {
                Words::Listed(words) => {
                    listed |= 1 << index;
                    words.iter().flat_map(|words| words.split_whitespace()).collect()
                }
                Words::Found(find) => find(project),
            };
            words.into_iter().for_each(|word| entries.entry(word).or_default().checks |= 1 << index);
        }
        for alias in project.definitions().filter(|found| found.form == Form::Macro && found.body.starts_with("__")) {
            let checks = entries.get(&*alias.body).map_or(0, |entry| entry.checks & listed);
            if checks != 0 {
                entries.entry(&alias.name).or_default().alias = Some((&alias.body, checks));
            }
        }
        let mut sieve = Box::new([0; _]);
        for (word, bit) in
            entries.keys().map(|word| slot(word.as_bytes())).chain(other.map(|word| slot(word.as_bytes())))
        {
            sieve[word] |= bit;
        }
        Self { sieve, entries }
    }

    #[inline(always)]
    pub fn may_hold(&self, word: &[u8]) -> bool {
        let (word, bit) = slot(word);
        self.sieve[word] & bit != 0
    }

    pub fn get(&self, word: &str) -> Option<Entry<'a>> {
        self.entries.get(word).copied()
    }
}

/// Hashes a word's length and five of its bytes, without a branch on the length.
#[inline(always)]
fn slot(word: &[u8]) -> (usize, u64) {
    let Some(last) = word.len().checked_sub(1) else { return (0, 1) };
    let byte = |at: usize| word[at.min(last)];
    let outline = u64::from_le_bytes([word[0], byte(1), byte(2), byte(last / 2), word[last], last as u8, 0, 0]);
    let slot = outline.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - SIEVE_BITS);
    ((slot >> 6) as usize, 1 << (slot & 63))
}
