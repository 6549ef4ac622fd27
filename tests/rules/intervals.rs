//! Each interval is its textbook formula of the replicates.

use std::sync::atomic::{AtomicUsize, Ordering};

use reshuffle::prelude::*;
use statrs::distribution::{ContinuousCDF, Normal, StudentsT};

use crate::common::*;

fn type_7(values: &[f64], probability: f64) -> f64 {
    let mut sorted = values.to_vec();
    sorted.sort_by(f64::total_cmp);
    let place = probability * (sorted.len() - 1) as f64;
    let [low, high] = [place.floor(), place.ceil()].map(|rank| sorted[rank as usize]);
    low + place.fract() * (high - low)
}

/// BCa's ends, where `z` is the score of the upper tail.
fn bca(boot: &Replicates, z: f64) -> [f64; 2] {
    let (values, normal) = (boot.values(), Normal::standard());
    let side = |x: &f64| {
        if (x - boot.estimate()).abs() < 1e-12 { 0.5 } else { f64::from(*x < boot.estimate()) }
    };
    let z0 = normal.inverse_cdf(values.iter().map(side).sum::<f64>() / values.len() as f64);
    [z0 - z, z0 + z].map(|z| type_7(values, normal.cdf(z0 + z / (1.0 - boot.acceleration() * z))))
}

fn t_score(degrees: f64) -> f64 {
    StudentsT::new(0.0, 1.0, degrees).unwrap().inverse_cdf(0.95)
}

#[track_caller]
fn assert_ends(boot: &Replicates, method: Method, expected: [f64; 2]) {
    let actual = ends(boot.interval_with(0.9, method).unwrap());
    actual.into_iter().zip(expected).for_each(|(end, expected)| assert_within(end, expected, 1e-6));
}

#[test]
fn the_defaults_are_9999_resamples_seed_0_and_the_automatic_method() -> Outcome {
    let x = normal(30, 1);
    let boot = Bootstrap::new(&x).run(Mean)?;
    assert_eq!(boot, Bootstrap::new(&x).seed(0).resamples(9_999).run(Mean)?);
    assert_eq!(boot.interval(0.9)?, boot.interval_with(0.9, Method::Automatic)?);
    assert_eq!(Method::default(), Method::Automatic);
    Ok(())
}

#[test]
fn each_method_on_one_sample() -> Outcome {
    let x = Shape::Continuous.values(9, 2);
    let z = Normal::standard().inverse_cdf(0.95);
    for boot in [Bootstrap::new(&x).run(Mean)?, Bootstrap::new(&x).run_fn(mean)?] {
        let (values, estimate) = (boot.values(), boot.estimate());
        let (bias, sd) = (mean(values) - estimate, (moment(values, 2) * 9999.0 / 9998.0).sqrt());
        assert_within(boot.bias(), bias, 1e-12);
        assert_within(boot.standard_error(), sd, 1e-12);
        let [low, high] = [0.05, 0.95].map(|tail| type_7(values, tail));
        assert_ends(&boot, Method::Percentile, [low, high]);
        assert_ends(&boot, Method::Basic, [high, low].map(|end| 2.0 * estimate - end));
        assert_ends(&boot, Method::Normal, [-z, z].map(|z| estimate - bias + z * sd));
        assert_ends(&boot, Method::Bca, bca(&boot, z));
        assert_ends(&boot, Method::ExpandedBca, bca(&boot, (9.0f64 / 8.0).sqrt() * t_score(8.0)));
    }
    Ok(())
}

#[test]
fn the_expansion_counts_clusters_and_blocks() -> Outcome {
    let rows: Vec<(usize, f64)> = normal(60, 3).into_iter().enumerate().collect();
    let value = Of(Mean, |row: &(usize, f64)| row.1);
    let boot = || Bootstrap::new(&rows);
    for boot in [boot().cluster_by(|row| row.0 % 6).run(value)?, boot().blocks(10).run(value)?] {
        assert_ends(&boot, Method::ExpandedBca, bca(&boot, (6.0f64 / 5.0).sqrt() * t_score(5.0)));
    }
    Ok(())
}

#[test]
fn the_expansion_weighs_samples_and_strata_as_welch_does() -> Outcome {
    let (a, b) = (normal(6, 4), normal(25, 5));
    // `factors` turn each part's mean into its share of the estimate.
    let score = |factors: [f64; 2]| {
        let parts = [(&a, factors[0]), (&b, factors[1])].map(|(x, factor)| {
            let n = x.len() as f64;
            (n, factor * factor * moment(x, 2) / (n - 1.0))
        });
        let shares = parts.map(|(n, variance)| (n, variance / (parts[0].1 + parts[1].1)));
        let shortfall: f64 = shares.iter().map(|(n, share)| share * n / (n - 1.0)).sum();
        let spread: f64 = shares.iter().map(|(n, share)| share * share / (n - 1.0)).sum();
        shortfall.sqrt() * t_score(1.0 / spread)
    };
    let boot = Bootstrap::new(&TwoSample::new(&a, &b)).run(Difference(Mean))?;
    assert_ends(&boot, Method::ExpandedBca, bca(&boot, score([1.0, 1.0])));
    let pooled = [&a[..], &b].concat();
    let boot = Bootstrap::new(&pooled).stratify_by(|x| a.contains(x)).run(Mean)?;
    assert_ends(&boot, Method::ExpandedBca, bca(&boot, score([6.0, 25.0])));
    Ok(())
}

#[test]
fn past_the_pole_an_end_is_the_extreme_replicate_on_its_side() -> Outcome {
    for sign in [1.0, -1.0] {
        let x = [0.0, 0.01, 0.02, 0.03, 0.04, 0.05, 100.0].map(|x| sign * x);
        let boot = Bootstrap::new(&x).run(Mean)?;
        assert!(
            boot.acceleration().abs() * StudentsT::new(0.0, 1.0, 6.0).unwrap().inverse_cdf(0.9999)
                > 1.0
        );
        let [low, high] = ends(boot.interval_with(0.9998, Method::ExpandedBca)?);
        let extreme = type_7(boot.values(), f64::from(sign > 0.0));
        assert_eq!(if sign > 0.0 { high } else { low }, extreme);
        assert!(low < boot.estimate() && boot.estimate() < high);
    }
    Ok(())
}

#[test]
fn the_jackknife_of_a_closure_is_exact_to_1000_rows_and_never_quadratic() -> Outcome {
    for len in [1000, 1001, 50_000] {
        let (x, calls) = (Shape::Continuous.values(len, 6), AtomicUsize::new(0));
        let boot = Bootstrap::new(&x).resamples(99).run_fn(|x| {
            calls.fetch_add(1, Ordering::Relaxed);
            mean(x)
        })?;
        assert!(calls.into_inner() <= 1 + 99 + 1000);
        if len == 1000 {
            let skewness = moment(&x, 3) / moment(&x, 2).powf(1.5);
            assert_close(boot.acceleration(), skewness / 6.0 / 1000f64.sqrt(), 1e-8);
        }
    }
    Ok(())
}

/// The spread over 200 seeds is known to 5%, so 30% is a false alarm once in 1e8.
#[test]
fn monte_carlo_errors_match_the_spread_over_seeds() -> Outcome {
    let x = Shape::Continuous.values(40, 7);
    let boots = (0..200).map(|seed| Bootstrap::new(&x).seed(seed).resamples(1999).run(Mean));
    let boots = boots.collect::<Result<Vec<_>, _>>()?;
    for (method, end) in METHODS.into_iter().flat_map(|method| [(method, 0), (method, 1)]) {
        let intervals = boots.iter().map(|boot| boot.interval_with(0.9, method).unwrap());
        let (values, errors): (Vec<f64>, Vec<f64>) =
            intervals.map(|ci| (ends(ci)[end], ci.monte_carlo_error()[end])).unzip();
        assert_close(mean(&errors), moment(&values, 2).sqrt(), 0.3);
    }
    let centred: Vec<f64> = x.iter().map(|value| value - mean(&x) + 0.5).collect();
    for tail in TAILS {
        let test = |seed| {
            HypothesisTest::new(&centred, SignFlip)
                .alternative(tail)
                .resamples(999)
                .seed(seed)
                .run(Mean)
                .unwrap()
        };
        let (values, errors): (Vec<f64>, Vec<f64>) =
            (0..200).map(test).map(|t| (t.p_value(), t.monte_carlo_error())).unzip();
        assert_close(mean(&errors), moment(&values, 2).sqrt(), 0.3);
    }
    Ok(())
}

#[test]
fn a_closure_sees_whole_clusters_full_strata_and_runs_in_order() -> Outcome {
    let rows: Vec<usize> = (0..23).collect();
    let always = |boot: Replicates| assert!(boot.values().iter().all(|&holds| holds == 1.0));
    let count = |x: &[usize], row| x.iter().filter(|&&x| x == row).count();
    let whole = |x: &[usize]| f64::from((0..23).all(|row| count(x, row) == count(x, row % 7)));
    always(Bootstrap::new(&rows).cluster_by(|row| row % 7).run(whole)?);
    let full = |x: &[usize]| f64::from(x.len() == 23 && x.iter().filter(|&&x| x < 5).count() == 5);
    always(Bootstrap::new(&rows).stratify_by(|&row| row < 5).run(full)?);
    let runs =
        |x: &[usize]| f64::from((1..x.len()).all(|i| i % 4 == 0 || x[i] == (x[i - 1] + 1) % 23));
    always(Bootstrap::new(&rows).blocks(4).run(runs)?);
    // Rows come in the order drawn: the first is uniform, with a standard deviation of 6.63.
    let first = Bootstrap::new(&rows).run_fn(|x| x[0] as f64)?;
    assert_within(mean(first.values()), 11.0, 5.0 * 0.0663);
    Ok(())
}
