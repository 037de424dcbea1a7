//! Hands each check the tokens of a file that it asks for.

use rocready_syntax::cpp::{Code, Kind};

use super::rules::{CHECKS, LAUNCH, Run, Word};
use super::unit::Unit;
use super::vocabulary::{Entry, Vocabulary};
use crate::hit::Hit;

/// The tokens that some rule asks for, on any target.
pub struct Triggers<'a>(Vec<(usize, Entry<'a>)>);

impl<'a> Triggers<'a> {
    pub fn new(code: &Code, vocabulary: &Vocabulary<'a>) -> Self {
        let word = |at| if code.kind(at) == Kind::Launch { LAUNCH } else { code.text(at) };
        Self(code.noted().filter_map(|at| Some((at, vocabulary.get(word(at))?))).collect())
    }

    pub fn run_checks(&self, unit: &Unit<'a>) -> Vec<Hit> {
        for (check, words) in CHECKS.iter().zip(self.by_check(unit)) {
            match check.run {
                Run::Once(run) => run(unit, &words),
                Run::AtEach(run) => words.iter().for_each(|&(at, word)| run(unit, at, word)),
            }
        }
        unit.hits.take()
    }

    /// For each check, the tokens that the target compiles, each with the word that it stands for.
    fn by_check(&self, unit: &Unit<'a>) -> Vec<Vec<Word<'a>>> {
        let (code, mut words) = (unit.code, vec![Vec::new(); CHECKS.len()]);
        let mut add = |mut checks: u64, at: usize, word: &'a str| {
            while checks != 0 {
                words[checks.trailing_zeros() as usize].push((at, word));
                checks &= checks - 1;
            }
        };
        let is_use = |at: usize| at < code.main.end || code.macro_at(at).is_none_or(|found| found.name != at);
        for &(at, entry) in self.0.iter().filter(|(at, _)| unit.is_live(*at) && is_use(*at)) {
            add(entry.checks, at, code.text(at));
            if let Some((word, checks)) = entry.alias
                && unit.macros(at).any(|(_, definition)| &*definition.body == word)
            {
                add(checks & !entry.checks, at, word);
            }
        }
        words
    }
}
