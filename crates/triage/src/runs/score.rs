//! How well a rule explains the failures: the logarithm of its posterior probability, up to a constant.
//!
//! Runs inside the rule fail at one unknown rate and the others at another, both integrated out. Each condition pays
//! for the choices that it makes, so a longer rule must fit much better to win.

use std::ops::{Add, AddAssign, Sub};

/// The prior chance that a cause makes every run inside it fail, or that no run outside it does.
const CLEAN: f64 = 0.5;
/// Rates that are not clean lean the same way: Beta(LEAN, 1) inside, and its mirror outside.
const LEAN: usize = 3;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Counts {
    pub failed: usize,
    pub passed: usize,
}

impl Counts {
    pub fn of(failed: bool) -> Self {
        Self { failed: failed.into(), passed: (!failed).into() }
    }

    pub fn runs(self) -> usize {
        self.failed + self.passed
    }

    pub fn rate(self) -> f64 {
        self.failed as f64 / self.runs().max(1) as f64
    }
}

impl Add for Counts {
    type Output = Self;
    fn add(self, other: Self) -> Self {
        Self { failed: self.failed + other.failed, passed: self.passed + other.passed }
    }
}

impl AddAssign for Counts {
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl Sub for Counts {
    type Output = Self;
    fn sub(self, other: Self) -> Self {
        Self { failed: self.failed - other.failed, passed: self.passed - other.passed }
    }
}

pub struct Scorer {
    pub total: Counts,
    /// Their logarithms.
    factorials: Vec<f64>,
}

impl Scorer {
    /// `most_values` is the most that any factor has.
    pub fn new(total: Counts, most_values: usize) -> Self {
        let logs = (1..=total.runs().max(most_values) + LEAN + 1).scan(0.0, |sum, number| {
            *sum += (number as f64).ln();
            Some(*sum)
        });
        Self { total, factorials: [0.0].into_iter().chain(logs).collect() }
    }

    /// Of a rule that holds for the runs counted in `inside`.
    pub fn fit(&self, inside: Counts) -> f64 {
        let outside = self.total - inside;
        if outside.runs() == 0 || inside.rate() <= outside.rate() {
            return f64::NEG_INFINITY;
        }
        self.mostly(inside.failed, inside.passed) + self.mostly(outside.passed, outside.failed)
    }

    /// Of the rule that runs fail by chance.
    pub fn chance(&self) -> f64 {
        let Counts { failed, passed } = self.total;
        self.beta(failed, passed).max(self.beta(failed, passed + LEAN - 1) + (LEAN as f64).ln())
    }

    /// What it costs to name `chosen` of a factor's values: how many, and which.
    pub fn set_cost(&self, chosen: usize, values: usize) -> f64 {
        let size = (chosen * (chosen + 1)) as f64 * (values - 1) as f64 / values as f64;
        size.ln() + self.factorials[values] - self.factorials[chosen] - self.factorials[values - chosen]
    }

    /// What it costs to name a bound and a side of it.
    pub fn bound_cost(&self, values: usize) -> f64 {
        (4.0 * (values - 1) as f64).ln()
    }

    fn mostly(&self, usual: usize, exceptions: usize) -> f64 {
        let leaning = self.beta(usual + LEAN - 1, exceptions) + (LEAN as f64 * (1.0 - CLEAN)).ln();
        if exceptions == 0 { (CLEAN + leaning.exp()).ln() } else { leaning }
    }

    /// The integral of p^a (1 - p)^b.
    fn beta(&self, a: usize, b: usize) -> f64 {
        self.factorials[a] + self.factorials[b] - self.factorials[a + b + 1]
    }
}
