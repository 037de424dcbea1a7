//! Finds the best rule for each factor and each pair of factors.

use std::collections::BTreeMap;

use super::factor::Factor;
use super::score::{Counts, Scorer};

/// Pairs are tried among this many factors, those that explain most alone. Both halves of a true pair show alone too.
const PAIRED_FACTORS: usize = 48;
/// A pair's search starts from each of this many values, those with the most failures.
const SEEDS: usize = 8;

/// A factor has one of these values.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Term {
    pub factor: usize,
    /// Ascending.
    pub values: Vec<usize>,
}

impl Term {
    pub fn takes(&self, value: Option<usize>) -> bool {
        value.is_some_and(|value| self.values.binary_search(&value).is_ok())
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Rule {
    /// In the order of their factors.
    pub terms: Vec<Term>,
    pub inside: Counts,
    /// The logarithm of its odds against chance.
    pub score: f64,
}

impl Rule {
    pub fn holds(&self, value_of: impl Fn(usize) -> Option<usize>) -> bool {
        self.terms.iter().all(|term| term.takes(value_of(term.factor)))
    }
}

/// Runs, each with whether it failed.
pub type Results = [(usize, bool)];

pub struct Search<'a> {
    pub factors: &'a [Factor],
    pub results: &'a Results,
    pub scorer: Scorer,
}

impl<'a> Search<'a> {
    pub fn new(factors: &'a [Factor], results: &'a Results) -> Self {
        let total = results.iter().fold(Counts::default(), |sum, &(_, failed)| sum + Counts::of(failed));
        let most_values = factors.iter().map(|factor| factor.values.len()).max().unwrap_or(0);
        Self { factors, results, scorer: Scorer::new(total, most_values) }
    }

    /// Best first; of equals, the one whose columns come first.
    pub fn rules(&self) -> Vec<Rule> {
        let single = |factor| self.best_term(factor, &self.counts(factor)).map(|term| self.rule(vec![term]));
        let mut rules: Vec<Rule> = (0..self.factors.len()).filter_map(single).collect();
        sort(&mut rules);
        let mut paired: Vec<usize> = rules.iter().take(PAIRED_FACTORS).map(|rule| rule.terms[0].factor).collect();
        paired.sort_unstable();
        for (index, &first) in paired.iter().enumerate() {
            rules.extend(paired[index + 1..].iter().filter_map(|&second| self.best_pair(first, second)));
        }
        sort(&mut rules);
        rules
    }

    pub fn covers(&self, rule: &Rule, run: usize) -> bool {
        rule.holds(|factor| self.factors[factor].of_run[run])
    }

    pub fn misfits(&self, rule: &Rule) -> usize {
        rule.inside.passed + self.scorer.total.failed - rule.inside.failed
    }

    pub fn rule(&self, mut terms: Vec<Term>) -> Rule {
        terms.sort_by_key(|term| term.factor);
        let mut rule = Rule { terms, inside: Counts::default(), score: 0.0 };
        let covered = self.results.iter().filter(|&&(run, _)| self.covers(&rule, run));
        rule.inside = covered.fold(Counts::default(), |sum, &(_, failed)| sum + Counts::of(failed));
        rule.score = self.score(&rule.terms, rule.inside);
        rule
    }

    fn score(&self, terms: &[Term], inside: Counts) -> f64 {
        // Two halves of the prior go to one factor and to pairs, each spread evenly.
        let count = self.factors.len() as f64;
        let choices = if terms.len() == 1 { count } else { count * (count - 1.0) };
        let values: f64 = terms.iter().map(|term| self.cost(term.factor, term.values.len(), self.is_bound(term))).sum();
        self.scorer.fit(inside) - self.scorer.chance() - (2.0 * choices).ln() - values
    }

    /// Whether the values are all those up to one, or all from one on.
    pub fn is_bound(&self, term: &Term) -> bool {
        let (factor, last) = (&self.factors[term.factor], term.values.len() - 1);
        factor.is_ordered && (term.values[last] == last || term.values[0] + last + 1 == factor.values.len())
    }

    fn cost(&self, factor: usize, chosen: usize, is_bound: bool) -> f64 {
        let values = self.factors[factor].values.len();
        let as_set = self.scorer.set_cost(chosen, values);
        if is_bound { as_set.min(self.scorer.bound_cost(values)) } else { as_set }
    }

    fn counts(&self, factor: usize) -> Vec<Counts> {
        let mut counts = vec![Counts::default(); self.factors[factor].values.len()];
        for &(run, failed) in self.results {
            if let Some(value) = self.factors[factor].of_run[run] {
                counts[value] += Counts::of(failed);
            }
        }
        counts
    }

    /// The best set is made of the values that fail most often, or is a bound; so only those orders are tried.
    fn best_term(&self, factor: usize, counts: &[Counts]) -> Option<Term> {
        let mut orders = Vec::new();
        if !self.factors[factor].is_unique() {
            let mut by_rate: Vec<usize> = (0..counts.len()).filter(|&value| counts[value].failed > 0).collect();
            by_rate.sort_by(|&a, &b| {
                // Of values that always fail, the one seen most; and one failure in one run proves little.
                let smoothed = |value: usize| counts[value].failed as f64 / (counts[value].runs() as f64 + 0.5);
                smoothed(b).total_cmp(&smoothed(a))
            });
            orders.push((by_rate, false));
        }
        if self.factors[factor].is_ordered {
            orders.extend([((0..counts.len()).rev().collect(), true), ((0..counts.len()).collect(), true)]);
        }
        let (mut best, mut best_score) = (None, f64::NEG_INFINITY);
        for (order, is_bound) in &orders {
            let mut inside = Counts::default();
            for (chosen, &value) in (1..counts.len()).zip(order) {
                inside += counts[value];
                let score = self.scorer.fit(inside) - self.cost(factor, chosen, *is_bound);
                if score > best_score {
                    (best, best_score) = (Some(&order[..chosen]), score);
                }
            }
        }
        let mut values = best?.to_vec();
        values.sort_unstable();
        Some(Term { factor, values })
    }

    /// Each term is chosen in turn as the best among the runs that the other leaves.
    fn best_pair(&self, first: usize, second: usize) -> Option<Rule> {
        let pair = [first, second];
        let mut cells: BTreeMap<[usize; 2], Counts> = BTreeMap::new();
        for &(run, failed) in self.results {
            if let [Some(a), Some(b)] = pair.map(|factor| self.factors[factor].of_run[run]) {
                *cells.entry([a, b]).or_default() += Counts::of(failed);
            }
        }
        let within = |term: &Term, side: usize| {
            let mut counts = vec![Counts::default(); self.factors[pair[1 - side]].values.len()];
            cells
                .iter()
                .filter(|(cell, _)| term.takes(Some(cell[side])))
                .for_each(|(cell, &n)| counts[cell[1 - side]] += n);
            counts
        };
        let mut found = Vec::new();
        for side in 0..2 {
            let other = |term: &Term, side: usize| self.best_term(pair[1 - side], &within(term, side));
            for seed in self.seeds(pair[side]) {
                let Some(near) = other(&seed, side).and_then(|far| other(&far, 1 - side)) else { continue };
                let Some(far) = other(&near, side) else { continue };
                let counts = within(&near, side);
                let inside = far.values.iter().fold(Counts::default(), |sum, &value| sum + counts[value]);
                let terms = vec![near, far];
                found.push((self.score(&terms, inside), terms));
            }
        }
        let pair = self.rule(found.into_iter().max_by(|a, b| a.0.total_cmp(&b.0))?.1);
        self.needs_each_term(&pair).then_some(pair)
    }

    /// A term earns its place by its score, or by making the fit exact, which is all that a small table can show.
    pub fn needs_each_term(&self, rule: &Rule) -> bool {
        let beats = |half: Rule| rule.score > half.score || (self.misfits(rule) == 0 && self.misfits(&half) > 0);
        rule.terms.len() == 1 || rule.terms.iter().all(|term| beats(self.rule(vec![term.clone()])))
    }

    fn seeds(&self, factor: usize) -> Vec<Term> {
        let counts = self.counts(factor);
        let mut values: Vec<usize> = (0..counts.len()).filter(|&value| counts[value].failed > 0).collect();
        values.sort_by_key(|&value| usize::MAX - counts[value].failed);
        let singles = values.into_iter().take(SEEDS).map(|value| Term { factor, values: vec![value] });
        singles.chain(self.best_term(factor, &counts)).collect()
    }
}

pub fn sort(rules: &mut [Rule]) {
    // Rounded, so that the order of a sum does not break a tie.
    let key = |rule: &Rule| {
        (-(rule.score * 1e6).round() as i64, rule.terms.iter().map(|term| term.factor).collect::<Vec<_>>())
    };
    rules.sort_by_cached_key(key);
}
