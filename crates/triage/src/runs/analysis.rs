//! The explanations of one set of results, in the table's own words.

use std::collections::{BTreeMap, BTreeSet};

use super::factor::Factor;
use super::rivals::{self, Trial};
use super::score::Counts;
use super::search::{self, Results, Rule, Search, Term};

/// Logarithms of odds against chance: 3 to 1 to be shown, unless the fit is exact, and 20 to 1 to be trusted.
const SHOWN: f64 = 1.1;
const STRONG: f64 = 3.0;
/// A rival is within 20 to 1 of the best.
const RIVAL_MARGIN: f64 = 3.0;
const MAX_EXPLANATIONS: usize = 12;
const MAX_FURTHER: usize = 3;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Analysis {
    pub total: Counts,
    /// Best first. The others are its rivals.
    pub explanations: Vec<Explanation>,
    /// Separate causes, each for the runs that the best explanation and those before it leave.
    pub further: Vec<Explanation>,
    /// The factors that no run tells apart.
    pub confounded: Vec<String>,
    pub next_runs: Vec<NextRun>,
    /// How many settings of all the factors both passed and failed.
    pub flaky_settings: usize,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Explanation {
    /// All of them hold.
    pub when: Vec<Clause>,
    pub inside: Counts,
    pub outside: Counts,
    /// The runs that pass inside it or fail outside it, by name.
    pub misfits: Vec<String>,
    /// Whether chance is an unlikely source of so good a fit.
    pub is_strong: bool,
    /// It holds for the very runs that the best explanation holds for.
    pub is_confounded: bool,
    /// For each of the next runs, whether it would fail.
    pub predicts_failure: Vec<bool>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Clause {
    pub factor: String,
    pub values: Vec<String>,
    pub bound: Option<Bound>,
}

/// The values are all that the table has on one side of a version, a date or a number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bound {
    FromFirst,
    UpToLast,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct NextRun {
    /// The failed run to repeat.
    pub like: String,
    /// The one factor in `setting` that differs from that run's.
    pub changed: String,
    pub setting: Vec<(String, String)>,
}

pub fn analyse(names: &[String], factors: &[Factor], results: &Results) -> Analysis {
    let search = Search::new(factors, results);
    let rules = shortlist(&search);
    let trials = rivals::trials(&search, &rules);
    let mut explanations: Vec<_> = rules.iter().map(|rule| explain(names, &search, rule, &trials)).collect();
    let mut confounded = BTreeSet::new();
    for (rule, explanation) in rules.iter().zip(&mut explanations).skip(1) {
        explanation.is_confounded = rivals::covers_the_same(&search, rule, &rules[0]);
        if explanation.is_confounded {
            let of = |rule: &Rule| rule.terms.iter().map(|term| term.factor).collect::<BTreeSet<_>>();
            confounded.extend(&of(rule) ^ &of(&rules[0]));
        }
    }
    let next_run = |trial: &Trial| NextRun {
        like: names[trial.like].clone(),
        changed: factors[trial.changed].name.clone(),
        setting: trial
            .setting
            .iter()
            .map(|(&f, &value)| (factors[f].name.clone(), factors[f].values[value].clone()))
            .collect(),
    };
    Analysis {
        total: search.scorer.total,
        explanations,
        further: rules.first().map(|best| further(names, &search, best)).unwrap_or_default(),
        confounded: confounded.into_iter().map(|factor| factors[factor].name.clone()).collect(),
        next_runs: trials.iter().map(next_run).collect(),
        flaky_settings: flaky_settings(factors, results),
    }
}

/// The best rule, then those confounded with it, then those that come close.
fn shortlist(search: &Search) -> Vec<Rule> {
    let mut rules = search.rules();
    rules.retain(|rule| rule.score > SHOWN || (search.misfits(rule) == 0 && is_brief(search, rule)));
    let Some(best) = rules.first().cloned() else { return rules };
    let mut listed = rivals::confounded(search, &best);
    search::sort(&mut listed);
    listed.insert(0, best.clone());
    for rule in rules {
        let is_close = rule.score > best.score - RIVAL_MARGIN;
        let fits_as_well =
            search.misfits(&rule) <= search.misfits(&best) && search.misfits(&rule) * 4 < best.inside.failed;
        let has_factors_of =
            |known: &Rule| known.terms.iter().map(|t| t.factor).eq(rule.terms.iter().map(|t| t.factor));
        if (is_close || fits_as_well) && !listed.iter().any(has_factors_of) {
            listed.push(rule);
        }
    }
    listed.truncate(MAX_EXPLANATIONS);
    listed
}

/// A rule that lists a value for each failure only repeats the table, unless the table is tiny.
fn is_brief(search: &Search, rule: &Rule) -> bool {
    rule.terms.iter().all(|term| search.is_bound(term) || term.values.len() <= (rule.inside.failed / 2).max(2))
}

fn further(names: &[String], search: &Search, best: &Rule) -> Vec<Explanation> {
    let outside = |search: &Search, rule: &Rule| -> Vec<(usize, bool)> {
        search.results.iter().copied().filter(|&(run, _)| !search.covers(rule, run)).collect()
    };
    let (mut rest, mut found) = (outside(search, best), Vec::new());
    while found.len() < MAX_FURTHER {
        let search = Search::new(search.factors, &rest);
        let Some(rule) = search.rules().into_iter().next().filter(|rule| rule.score > STRONG) else { break };
        found.push(explain(names, &search, &rule, &[]));
        rest = outside(&search, &rule);
    }
    found
}

fn explain(names: &[String], search: &Search, rule: &Rule, trials: &[Trial]) -> Explanation {
    let clause = |term: &Term| {
        let factor = &search.factors[term.factor];
        let side = if term.values[0] == 0 { Bound::UpToLast } else { Bound::FromFirst };
        Clause {
            factor: factor.name.clone(),
            values: term.values.iter().map(|&value| factor.values[value].clone()).collect(),
            bound: (term.values.len() > 1 && search.is_bound(term)).then_some(side),
        }
    };
    let misfits = search.results.iter().filter(|&&(run, failed)| search.covers(rule, run) != failed);
    Explanation {
        when: rule.terms.iter().map(clause).collect(),
        inside: rule.inside,
        outside: search.scorer.total - rule.inside,
        misfits: misfits.map(|&(run, _)| names[run].clone()).collect(),
        is_strong: rule.score > STRONG,
        is_confounded: false,
        predicts_failure: trials.iter().map(|trial| trial.fails_under(rule)).collect(),
    }
}

fn flaky_settings(factors: &[Factor], results: &Results) -> usize {
    let mut settings: BTreeMap<Vec<_>, Counts> = BTreeMap::new();
    for &(run, failed) in results {
        let setting = factors.iter().filter(|factor| !factor.is_unique()).map(|factor| factor.of_run[run]).collect();
        *settings.entry(setting).or_default() += Counts::of(failed);
    }
    settings.values().filter(|counts| counts.failed > 0 && counts.passed > 0).count()
}
