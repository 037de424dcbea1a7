//! Other rules that the runs cannot tell from the best one, and the runs that would.

use std::collections::{BTreeMap, BTreeSet};

use super::score::Counts;
use super::search::{Rule, Search, Term};

const MAX_NEXT_RUNS: usize = 3;

/// A run that was made, with one factor changed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Trial {
    pub like: usize,
    pub changed: usize,
    /// The value of each factor that a rule names.
    pub setting: BTreeMap<usize, usize>,
}

impl Trial {
    pub fn fails_under(&self, rule: &Rule) -> bool {
        rule.holds(|factor| self.setting.get(&factor).copied())
    }
}

pub fn covers_the_same(search: &Search, a: &Rule, b: &Rule) -> bool {
    a.inside == b.inside && search.results.iter().all(|&(run, _)| search.covers(a, run) == search.covers(b, run))
}

/// The rules that put another factor in place of one of the best rule's, and hold for the very same runs. They are
/// built, not searched for, since a long list of values scores badly and is confounded all the same.
pub fn confounded(search: &Search, best: &Rule) -> Vec<Rule> {
    let covered: Vec<usize> =
        search.results.iter().map(|&(run, _)| run).filter(|&run| search.covers(best, run)).collect();
    let mut rules = Vec::new();
    for (index, factor) in search.factors.iter().enumerate() {
        if best.terms.iter().any(|term| term.factor == index) {
            continue;
        }
        let values: Option<BTreeSet<usize>> = covered.iter().map(|&run| factor.of_run[run]).collect();
        let Some(values) = values.filter(|values| values.len() < factor.values.len()) else { continue };
        let term = Term { factor: index, values: values.into_iter().collect() };
        if factor.is_unique() && !search.is_bound(&term) {
            continue;
        }
        let beside = best.terms.iter().filter(|_| best.terms.len() > 1).map(|kept| vec![kept.clone(), term.clone()]);
        let candidates = [vec![term.clone()]].into_iter().chain(beside).map(|terms| search.rule(terms));
        rules.extend(candidates.into_iter().find(|rule| covers_the_same(search, rule, best)));
    }
    rules
}

/// Few runs that between them tell the first rule from each of the others.
pub fn trials(search: &Search, rules: &[Rule]) -> Vec<Trial> {
    let Some((best, rivals)) = rules.split_first() else { return Vec::new() };
    let named: BTreeSet<usize> = rules.iter().flat_map(|rule| &rule.terms).map(|term| term.factor).collect();
    let setting_of = |run: usize| -> BTreeMap<usize, usize> {
        named.iter().filter_map(|&factor| Some((factor, search.factors[factor].of_run[run]?))).collect()
    };
    let mut made: BTreeMap<_, (usize, Counts)> = BTreeMap::new();
    for &(run, failed) in search.results {
        made.entry(setting_of(run)).or_insert((run, Counts::default())).1 += Counts::of(failed);
    }
    let mut failing: Vec<_> = made.iter().filter(|(_, (_, counts))| counts.failed > counts.passed).collect();
    failing.sort_by_key(|(_, (run, _))| *run);

    let mut candidates = Vec::new();
    for term in rules.iter().flat_map(|rule| &rule.terms) {
        let Some(value) = usual_value_outside(search, term) else { continue };
        for &(setting, &(like, _)) in &failing {
            let mut setting = setting.clone();
            setting.insert(term.factor, value);
            if !made.contains_key(&setting) {
                candidates.push(Trial { like, changed: term.factor, setting });
            }
        }
    }
    let mut open: Vec<&Rule> = rivals.iter().collect();
    let mut trials = Vec::new();
    while trials.len() < MAX_NEXT_RUNS {
        let separates = |trial: &Trial, rival: &Rule| trial.fails_under(rival) != trial.fails_under(best);
        let gain = |trial: &Trial| open.iter().filter(|rival| separates(trial, rival)).count();
        let Some(trial) = candidates.iter().rev().max_by_key(|trial| gain(trial)).filter(|trial| gain(trial) > 0)
        else {
            break;
        };
        open.retain(|rival| !separates(trial, rival));
        trials.push(trial.clone());
    }
    trials
}

/// The one that passes most, since it is known to be at hand and to work.
fn usual_value_outside(search: &Search, term: &Term) -> Option<usize> {
    let mut passes: BTreeMap<usize, usize> = BTreeMap::new();
    let values = search
        .results
        .iter()
        .filter(|(_, failed)| !failed)
        .filter_map(|&(run, _)| search.factors[term.factor].of_run[run]);
    values.filter(|&value| !term.takes(Some(value))).for_each(|value| *passes.entry(value).or_default() += 1);
    passes.into_iter().max_by_key(|&(_, count)| count).map(|(value, _)| value)
}
