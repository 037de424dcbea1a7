//! The same term on ROCm and on CUDA at once. What neither platform decides is mere data, and the same on both.

use super::{Evaluator, Term, Truth};

/// The ways in which a term can come out on the two platforms together.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Contrast(u8);

const BOTH_WAYS: [bool; 2] = [false, true];

impl Contrast {
    pub fn of(term: &Term, rocm: &Evaluator, cuda: &Evaluator) -> Self {
        let of = |term: &Term| Self::of(term, rocm, cuda);
        match term {
            Term::Not(inner) => !of(inner),
            Term::All(operands) => operands.iter().map(of).fold(Self::only(true, true), Self::and),
            Term::Any(operands) => !operands.iter().map(|operand| !of(operand)).fold(Self::only(true, true), Self::and),
            _ => match [rocm, cuda].map(|evaluator| evaluator.truth(term)) {
                [Truth::Maybe, Truth::Maybe] => Self(Self::only(true, true).0 | Self::only(false, false).0),
                truths => {
                    let may_be = |side: usize, holds: bool| truths[side] != (!holds).into();
                    Self::from_pairs(pairs().filter(|&(on_rocm, on_cuda)| may_be(0, on_rocm) && may_be(1, on_cuda)))
                }
            },
        }
    }

    pub fn only(on_rocm: bool, on_cuda: bool) -> Self {
        Self(1 << (2 * u8::from(on_rocm) + u8::from(on_cuda)))
    }

    pub fn can_be(self, on_rocm: bool, on_cuda: bool) -> bool {
        self.0 & Self::only(on_rocm, on_cuda).0 != 0
    }

    /// Whether the platforms can disagree.
    pub fn can_differ(self) -> bool {
        self.can_be(true, false) || self.can_be(false, true)
    }

    pub fn on_rocm(self) -> Truth {
        agreed(self.outcomes().map(|outcome| outcome.0))
    }

    pub fn on_cuda(self) -> Truth {
        agreed(self.outcomes().map(|outcome| outcome.1))
    }

    pub fn and(self, other: Self) -> Self {
        Self::from_pairs(self.outcomes().flat_map(|a| other.outcomes().map(move |b| (a.0 && b.0, a.1 && b.1))))
    }

    fn outcomes(self) -> impl Iterator<Item = (bool, bool)> {
        pairs().filter(move |&(on_rocm, on_cuda)| self.can_be(on_rocm, on_cuda))
    }

    fn from_pairs(pairs: impl Iterator<Item = (bool, bool)>) -> Self {
        Self(pairs.fold(0, |all, (on_rocm, on_cuda)| all | Self::only(on_rocm, on_cuda).0))
    }
}

impl std::ops::Not for Contrast {
    type Output = Self;

    fn not(self) -> Self {
        Self::from_pairs(self.outcomes().map(|(on_rocm, on_cuda)| (!on_rocm, !on_cuda)))
    }
}

fn pairs() -> impl Iterator<Item = (bool, bool)> {
    BOTH_WAYS.into_iter().flat_map(|on_rocm| BOTH_WAYS.map(|on_cuda| (on_rocm, on_cuda)))
}

fn agreed(outcomes: impl Iterator<Item = bool>) -> Truth {
    outcomes.map(Truth::from).reduce(|a, b| if a == b { a } else { Truth::Maybe }).unwrap_or(Truth::Maybe)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;
    use crate::guard::{NoNames, Platform};

    fn on_both<T>(decide: impl Fn(&Evaluator, &Evaluator) -> T) -> T {
        decide(&Evaluator::new(&Platform::gfx942(), &NoNames), &Evaluator::new(&Platform::Cuda, &NoNames))
    }

    #[test]
    fn data_alone_makes_no_difference() {
        let data = || Term::Name("data".into());
        let hits_rocm = |term: Term| on_both(|rocm, cuda| Contrast::of(&term, rocm, cuda)).can_be(true, false);
        assert!(!hits_rocm(data()));
        assert!(hits_rocm(Term::all([data(), Term::any([Term::IS_ROCM, data()])])));
        assert!(!hits_rocm(Term::all([data(), !Term::IS_ROCM])));
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn each_side_is_what_the_evaluator_says(
            term in prop::sample::select(vec![Term::TRUE, Term::UNKNOWN, Term::IS_ROCM]).prop_recursive(4, 24, 2, |inner| {
                (0..3, [inner.clone(), inner]).prop_map(|(kind, parts)| match kind {
                    0 => Term::Not(parts[0].clone().into()),
                    1 => Term::All(parts.into()),
                    _ => Term::Any(parts.into()),
                })
            })
        ) {
            let contrast = on_both(|rocm, cuda| Contrast::of(&term, rocm, cuda));
            prop_assert_eq!((contrast.on_rocm(), contrast.on_cuda()), on_both(|rocm, cuda| (rocm.truth(&term), cuda.truth(&term))));
        }
    }
}
