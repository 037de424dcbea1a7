//! The score: the status chooses a band, and the root causes a place in it. docs/score.md gives the reasons for its shape.

use rocready_core::{Reach, Verdict};

/// The load at which the score is in the middle of its band.
const HALF_LOAD: f64 = 3.0;
/// How slowly the score falls under a heavy load, so that large projects still rank apart.
const TAIL: f64 = 0.8;
/// What repeats may add to a cause, as a share of its gravest finding. Below 1, so no repeats outweigh a new cause.
const MOST_FOR_REPEATS: f64 = 0.9;
/// The number of repeats that add half of that.
const HALF_REPEATS: f64 = 8.0;

pub fn weight(verdict: Verdict, reach: Reach) -> f64 {
    let of_verdict = match verdict {
        Verdict::Works => 0.0,
        Verdict::Mechanical => 0.1,
        Verdict::Risk => 0.4,
        Verdict::Blocker => 1.0,
    };
    let of_reach = match reach {
        Reach::Test => 0.1,
        Reach::Optional => 0.35,
        Reach::Required => 1.0,
    };
    of_verdict * of_reach
}

/// The load of one cause, from the weights of its findings. Each counts for less than the one before it.
pub fn load(mut weights: Vec<f64>) -> f64 {
    weights.sort_by(|a, b| b.total_cmp(a));
    let repeats_add = |repeats: usize| MOST_FOR_REPEATS * repeats as f64 / (repeats as f64 + HALF_REPEATS);
    let share = |rank: usize| if rank == 0 { 1.0 } else { repeats_add(rank) - repeats_add(rank - 1) };
    weights.iter().enumerate().map(|(rank, weight)| weight * share(rank)).sum()
}

/// `required` is the gravest verdict in required code. Only no load at all gives 100, and none gives 0.
pub fn score(required: Verdict, total_load: f64) -> u8 {
    let (lowest, highest) = match required {
        _ if total_load <= 0.0 => return 100,
        Verdict::Works => (80.0, 99.0),
        Verdict::Mechanical => (60.0, 79.0),
        Verdict::Risk => (40.0, 59.0),
        Verdict::Blocker => (1.0, 39.0),
    };
    let share_left = 1.0 / (1.0 + (total_load / HALF_LOAD).powf(TAIL));
    (lowest + (highest - lowest) * share_left).round() as u8
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn weights() -> impl Strategy<Value = Vec<f64>> {
        let verdict = prop::sample::select(&Verdict::GRAVEST_FIRST[..3]);
        let reach = prop::sample::select(vec![Reach::Required, Reach::Optional, Reach::Test]);
        prop::collection::vec((verdict, reach).prop_map(|(verdict, reach)| weight(verdict, reach)), 1..40)
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn mending_a_finding_never_lowers_the_score(weights in weights(), mended: prop::sample::Index) {
            let mut fewer = weights.clone();
            fewer.remove(mended.index(weights.len()));
            prop_assert!(load(fewer.clone()) < load(weights.clone()));
            prop_assert!(score(Verdict::Risk, load(fewer)) >= score(Verdict::Risk, load(weights)));
        }

        #[test]
        fn any_fault_costs_a_point(weights in weights()) {
            prop_assert!(score(Verdict::Works, load(weights)) < 100);
        }

        #[test]
        fn a_graver_status_scores_lower_whatever_the_loads(light in 1e-3..1e6, heavy in 1e-3..1e6) {
            for pair in Verdict::GRAVEST_FIRST.windows(2) {
                prop_assert!(score(pair[0], light) < score(pair[1], heavy));
            }
        }
    }

    #[test]
    fn any_number_of_repeats_costs_less_than_a_second_cause() {
        assert!(load(vec![1.0; 100_000]) < 2.0);
    }

    #[test]
    fn large_projects_still_rank_apart() {
        assert_eq!([1.0, 3.0, 10.0, 30.0, 100.0].map(|load| score(Verdict::Blocker, load)), [28, 20, 11, 6, 3]);
    }
}
