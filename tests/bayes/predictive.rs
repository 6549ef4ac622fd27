//! Future counts, evidence and Bayes factors.

use reshuffle::prelude::*;

use super::support::*;

#[test]
fn mass_and_lower_tail_match_mpmath() {
    let rows = table::<6>(include_str!("references/predictive.csv"));
    assert_worst("predictive pmf", &rows, 1e-9, |[a, b, trials, k, pmf, _]| {
        relative_error(beta(a, b).predictive(trials as u64).unwrap().pmf(k as u64), pmf)
    });
    assert_worst("predictive cdf", &rows, 1e-9, |[a, b, trials, k, _, cdf]| {
        relative_error(beta(a, b).predictive(trials as u64).unwrap().cdf(k as u64), cdf)
    });
}

#[test]
fn summaries_agree_with_summing_the_mass() {
    for (a, b, trials) in [(13.0, 38.0, 60), (0.5, 0.5, 9), (0.01, 3.0, 40), (9e8, 1e8, 200)] {
        let next = beta(a, b).predictive(trials).unwrap();
        let expect = |f: &dyn Fn(f64) -> f64| (0..=trials).map(|k| f(k as f64) * next.pmf(k)).sum();
        assert_close(expect(&|_| 1.0), 1.0, 1e-12);
        assert_close(next.mean(), expect(&|k| k), 1e-12);
        assert_close(next.variance(), expect(&|k| (k - next.mean()).powi(2)), 1e-12);
        for k in 0..=trials {
            assert_close(next.sf(k), (k + 1..=trials).map(|j| next.pmf(j)).sum(), 1e-9);
        }
        let reaching = |p| (0..).find(|&k| (0..=k).map(|j| next.pmf(j)).sum::<f64>() >= p).unwrap();
        let interval = next.interval(0.9).unwrap();
        assert_eq!([interval.low(), interval.high()], [0.05, 0.95].map(|p| reaching(p) as f64));
    }
}

#[test]
fn a_uniform_prior_makes_every_count_equally_likely() {
    for trials in [0, 1, 39, 1_000_000_000, 1_000_000_000_000_000] {
        let next = BetaBinomial::uniform().predictive(trials).unwrap();
        for k in [0, trials / 3, trials] {
            assert_close(next.pmf(k), 1.0 / (trials + 1) as f64, 1e-12);
            assert_close(next.cdf(k), (k + 1) as f64 / (trials + 1) as f64, 1e-8);
        }
        assert_eq!([next.pmf(trials + 1), next.cdf(u64::MAX), next.sf(u64::MAX)], [0.0, 1.0, 0.0]);
    }
    // The cdf meets both quantiles exactly, at 3/12 and 9/12.
    let interval = BetaBinomial::uniform().predictive(11).unwrap().interval(0.5).unwrap();
    assert_eq!([interval.low(), interval.high()], [2.0, 8.0]);
}

#[test]
fn bayes_factors_for_the_euro() {
    let factor = |shape| beta(shape, shape).bayes_factor(count(140, 250), 0.5).unwrap();
    assert_eq!(format!("{:.6} {:.5}", factor(1.0), factor(55.0)), "0.476723 1.93586");
}

#[test]
fn bayes_factors_at_the_extremes() {
    let uniform = BetaBinomial::uniform();
    assert_close(uniform.bayes_factor(count(0, 9), 0.0).unwrap(), 0.1, 1e-13);
    assert_close(uniform.bayes_factor(count(9, 9), 1.0).unwrap(), 0.1, 1e-13);
    assert_close(uniform.bayes_factor(count(0, 0), 0.3).unwrap(), 1.0, 1e-13);
    assert_eq!(uniform.bayes_factor(count(1, 9), 0.0), Ok(f64::INFINITY));
    let ln_factor = uniform.ln_bayes_factor(count(0, 1_000_000_000), 0.5).unwrap();
    assert_close(ln_factor, 1e9 * 2f64.ln() - 1e9f64.ln_1p(), 1e-14);
}
