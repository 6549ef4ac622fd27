//! Draws follow their distribution.
//!
//! By the Dvoretzky-Kiefer-Wolfowitz inequality, n right draws stray sqrt(8 / n) from their cdf
//! with probability under 2.3e-7, so this file raises a false alarm for under 4 seeds in 1e6.

use rand::SeedableRng;
use rand::distr::Distribution;
use rand_chacha::ChaCha8Rng;

use super::support::*;

const DRAWS: usize = 20_000;

fn draws<T>(distribution: impl Distribution<T>, n: usize) -> Vec<T> {
    distribution.sample_iter(ChaCha8Rng::seed_from_u64(1)).take(n).collect()
}

#[track_caller]
fn assert_share<T: PartialOrd>(draws: &[T], at_most: T, expected: f64) {
    let n = draws.len() as f64;
    let share = draws.iter().filter(|&draw| *draw <= at_most).count() as f64 / n;
    assert!((share - expected).abs() < (8.0 / n).sqrt(), "{share} of the draws, not {expected}");
}

#[test]
fn rates_follow_the_cdf() {
    for (a, b) in [(13.0, 38.0), (0.5, 0.5), (0.001, 3.0), (0.5, 1e9), (2.0, 1e15), (1e15, 1e15)] {
        let posterior = beta(a, b);
        let rates = draws(posterior, DRAWS);
        for tenth in 1..10 {
            let rate = posterior.quantile(f64::from(tenth) / 10.0).unwrap().max(1e-300);
            assert_share(&rates, rate, posterior.cdf(rate));
        }
    }
}

#[test]
fn counts_follow_the_cdf() {
    for (a, b, trials) in [
        (13.0, 38.0, 20),
        (0.5, 0.5, 0),
        (40.0, 2.0, 1_000),
        (1e15, 1e15, 4_000_000_000),
        (1e15, 3.0, 1_000_000_000_000_000),
    ] {
        let next = beta(a, b).predictive(trials).unwrap();
        let counts = draws(next, DRAWS);
        for z in [-1.5, -0.5, 0.0, 0.5, 1.5] {
            let successes = (next.mean() + z * next.variance().sqrt()) as u64;
            assert_share(&counts, successes, next.cdf(successes));
        }
    }
}

/// Rounding moves 0.4% of a rejection sampler's draws here.
#[test]
fn rates_are_unbiased_at_the_largest_shape() {
    let posterior = beta(0.5, 1e15);
    assert_share(&draws(posterior, 1_000_000), posterior.quantile(0.03).unwrap(), 0.03);
}

#[test]
fn counts_are_unbiased_where_one_minus_the_rate_rounds() {
    let trials = 1_000_000_000_000_000;
    let posterior = beta(160.0, 1.0).update_each([count(0, trials); 1_000]).last().unwrap();
    // (1 - rate)^trials averaged over a Gamma(160) rate.
    assert_share(&draws(posterior.predictive(trials).unwrap(), DRAWS), 0, 1.001f64.powi(-160));
}
