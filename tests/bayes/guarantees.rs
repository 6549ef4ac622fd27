//! Properties that hold for every input. `PROPTEST_CASES` raises the number of inputs tried.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use rand::SeedableRng;
use rand::distr::Distribution;
use rand_chacha::ChaCha8Rng;
use reshuffle::prelude::*;

use super::support::*;

const MAX_TRIALS: u64 = 1_000_000_000_000_000;

fn power_of_ten(exponents: std::ops::Range<f64>) -> impl Strategy<Value = f64> {
    exponents.prop_map(|exponent| 10f64.powf(exponent))
}

fn shape() -> impl Strategy<Value = f64> {
    prop_oneof![
        3 => power_of_ten(-3.0..4.0),
        3 => power_of_ten(0.0..15.0),
        1 => power_of_ten(-100.0..0.0),
        1 => prop::sample::select(vec![1e-100, 0.5, 1.0, 1.0 + f64::EPSILON, 2.0, 1e15]),
    ]
}

fn posterior() -> impl Strategy<Value = BetaBinomial> {
    (shape(), shape()).prop_map(|(a, b)| beta(a, b))
}

fn counts(most: u64) -> impl Strategy<Value = Count> {
    let part = move || prop_oneof![Just(0), 0..50u64, 0..=most / 2];
    (part(), part()).prop_map(|(successes, failures)| count(successes, successes + failures))
}

fn probability() -> impl Strategy<Value = f64> {
    prop_oneof![0.0..1.0, power_of_ten(-300.0..0.0), power_of_ten(-16.0..0.0).prop_map(|q| 1.0 - q)]
}

fn any_float() -> impl Strategy<Value = f64> {
    let awkward = vec![0.0, -0.0, 5e-324, 1e-310, 1.0f64.next_down(), 1.0, 1e300, f64::NAN];
    prop_oneof![prop::num::f64::ANY, prop::sample::select(awkward), probability()]
}

/// Any posterior that can be built, up to some 1e20 trials.
fn any_posterior() -> impl Strategy<Value = BetaBinomial> {
    let shape = || prop_oneof![4 => shape(), 1 => any_float()];
    let repeats = prop::sample::select(vec![0, 0, 1, 1, 1, 100_000]);
    (shape(), shape(), counts(MAX_TRIALS), repeats).prop_map(|(a, b, count, repeats)| {
        let prior = BetaBinomial::new(a, b).or(BetaBinomial::from_mean_and_strength(a, b));
        (0..repeats).fold(prior.unwrap_or(BetaBinomial::jeffreys()), |p, _| p.update(count))
    })
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(0),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    /// Bit for bit, in any order.
    #[test]
    fn updating_in_steps_equals_updating_at_once(
        prior in posterior(),
        steps in prop::collection::vec(counts(MAX_TRIALS / 10), 1..10),
    ) {
        let successes = steps.iter().map(Count::successes).sum();
        let at_once = prior.update(count(successes, steps.iter().map(Count::trials).sum()));
        let forward = prior.update_each(steps.iter().copied()).last().unwrap();
        let backward = steps.iter().rev().fold(prior, |posterior, &step| posterior.update(step));
        for stepped in [forward, backward] {
            prop_assert_eq!(stepped, at_once);
            prop_assert_eq!([stepped.alpha(), stepped.beta()], [at_once.alpha(), at_once.beta()]);
        }
    }

    /// For p from 1e-300, the floats on either side of the quantile have tails on either side of
    /// p, up to the tails' own relative rounding of 1e-11.
    #[test]
    fn quantile_inverts_cdf(
        posterior in posterior(),
        ps in prop::collection::vec(probability(), 20),
    ) {
        let slack = 1.0 + 1e-11;
        for p in ps {
            let quantile = posterior.quantile(p).unwrap();
            let (before, after) = (quantile.next_down(), quantile.next_up());
            prop_assert!(posterior.cdf(before) <= p * slack, "{p:e}");
            prop_assert!(p <= posterior.cdf(after) * slack, "{p:e}");
            prop_assert!(posterior.sf(after) <= (1.0 - p) * slack, "{p:e}");
            prop_assert!(1.0 - p <= posterior.sf(before) * slack, "{p:e}");
        }
    }

    /// The two methods integrate different functions over different panels.
    #[test]
    fn comparisons_agree_and_sum_to_one(
        a in posterior(),
        other in posterior(),
        nearby in counts(100),
    ) {
        for b in [other, a.update(nearby)] {
            let chances = [a.probability_greater_than(&b), b.probability_greater_than(&a)];
            prop_assert_eq!(chances[0] + chances[1], 1.0);
            let best = BetaBinomial::probability_best(&[a, b]).unwrap();
            prop_assert!((best[0] + best[1] - 1.0).abs() < 1e-15);
            prop_assert!((best[0] - chances[0]).abs() < 1e-8, "{best:?} against {chances:?}");
        }
    }

    /// Nor is any result NaN or out of its range, apart from the density and tails at NaN.
    #[test]
    fn posterior_never_panics_or_hangs(
        a in any_posterior(),
        b in any_posterior(),
        x in any_float(),
        data in counts(MAX_TRIALS),
        trials in prop_oneof![0..100u64, 0..=MAX_TRIALS, Just(u64::MAX)],
    ) {
        let mut rng = ChaCha8Rng::seed_from_u64(trials);
        let mut units = vec![a.mean(), a.variance(), a.sample(&mut rng), a.ln_evidence(data).exp()];
        units.extend([a.probability_greater_than(&b), a.expected_loss(&b)]);
        units.extend(a.mode().into_iter().chain(a.quantile(x)));
        units.extend(BetaBinomial::probability_best(&[a, b, a]).unwrap());
        if !x.is_nan() {
            units.extend([a.cdf(x), a.sf(x)]);
            prop_assert!(a.pdf(x) >= 0.0);
        }
        prop_assert!(a.bayes_factor(data, x).ok().is_none_or(|factor| factor >= 0.0));

        let mut intervals = vec![
            (a.credible_interval(x), 0.0..=1.0),
            (a.hdi(x), 0.0..=1.0),
            (a.difference_interval(&b, x), -1.0..=1.0),
            (a.lift_interval(&b, x), -1.0..=f64::MAX),
        ];
        if let Ok(next) = a.predictive(trials) {
            for k in [next.sample(&mut rng), data.successes(), u64::MAX] {
                units.extend([next.pmf(k), next.cdf(k), next.sf(k)]);
            }
            prop_assert!(next.sample(&mut rng) <= trials && next.variance() >= 0.0);
            intervals.push((next.interval(x), 0.0..=trials as f64));
        }
        prop_assert!(units.iter().all(|unit| (0.0..=1.0).contains(unit)), "{units:?}");
        for (interval, range) in intervals {
            let Ok(interval) = interval else { continue };
            let (low, high) = (interval.low(), interval.high());
            prop_assert!([*range.start(), low, high, *range.end()].is_sorted(), "{interval:?}");
        }

        let curve = a.density_curve();
        prop_assert!(curve.len() > 390 && curve.is_sorted_by(|p, q| p.rate < q.rate));
        prop_assert!(!a.to_string().contains("NaN"));
    }
}
