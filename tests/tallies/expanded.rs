//! Random tallies agree with their rows written out, for every built-in statistic, scheme and null.
//!
//! There are under 2,000 comparisons, so a false alarm comes less than once in 10,000 runs.

use rand::RngExt;
use reshuffle::prelude::*;

use super::{assert_same_bootstrap, assert_same_law, tally_of};
use crate::common::*;

const CASES: u64 = 2;
const RESAMPLES: usize = 4_999;

type Pair = (f64, f64);

/// From 600 to 900 skewed, correlated pairs of at most 30 kinds. The seed also sets their shape.
fn pairs(seed: u64) -> Vec<Pair> {
    let mut rng = Stream::new(seed);
    let (len, power) = (rng.random_range(600..900), rng.random_range(1.0..2.5));
    let pair = |_| {
        let x = (6.0 * rng.random::<f64>().powf(power)).floor();
        let y = (0.2 * x + 3.9 * rng.random::<f64>()).floor();
        (0.3 + 0.4 * x * x, 0.3 + 1.6 * y)
    };
    (0..len).map(pair).collect()
}

fn firsts(seed: u64) -> Vec<f64> {
    pairs(seed).iter().map(|pair| pair.0).collect()
}

/// Lets one compiled driver run every statistic of a type of data.
type Any<D> = Box<dyn Estimator<D, Output = f64>>;
type Named<D> = Vec<(&'static str, Any<D>)>;

macro_rules! named {
    ($($statistic:expr),* $(,)?) => {
        vec![$((stringify!($statistic), Box::new($statistic) as Any<_>)),*]
    };
}

fn of_numbers() -> Named<[f64]> {
    named![
        Mean,
        StdDev,
        Variance,
        CoefficientOfVariation,
        Median,
        Quantile(0.8),
        TrimmedMean(0.1),
        Studentized(Mean),
    ]
}

fn of_pairs() -> Named<[Pair]> {
    named![
        Correlation,
        Spearman,
        Difference(Mean),
        Ratio(StdDev),
        Lift(TrimmedMean(0.2)),
        Studentized(Difference(Mean)),
        from_means(|p: &Pair| [p.0, p.1], |[x, y]| x / y),
        Of(Auc, |p: &Pair| (p.0, p.1 > 3.0)),
    ]
}

fn of_two() -> Named<TwoSample<f64>> {
    named![
        Difference(Mean),
        Lift(Mean),
        Ratio(Variance),
        Difference(Median),
        Difference(TrimmedMean(0.1)),
        Studentized(Difference(Mean)),
        Studentized(Ratio(Mean)),
        CohensD,
        KolmogorovSmirnov,
    ]
}

fn categories(seed: u64) -> Vec<(u8, u8)> {
    pairs(seed).iter().map(|pair| (pair.0 as u8, pair.1 as u8)).collect()
}

/// Bootstraps a tally and its rows, without strata and with them.
macro_rules! compare_bootstraps {
    ($tally:expr, $rows:expr, $key:expr, $statistics:expr) => {
        let tally = $tally;
        for has_strata in [false, true] {
            let [by_count, by_row] = [Bootstrap::new(tally), Bootstrap::new($rows)]
                .map(|boot| if has_strata { boot.stratify_by($key) } else { boot })
                .map(|boot| boot.resamples(RESAMPLES));
            for ((name, one), (_, other)) in $statistics.into_iter().zip($statistics) {
                let name = format!("{name}, strata {has_strata}");
                assert_same_bootstrap(&name, &by_count.run(one)?, &by_row.run(other)?, 1e-3);
            }
        }
    };
}

#[test]
fn bootstraps_of_numbers() -> Outcome {
    for rows in (0..CASES).map(firsts) {
        compare_bootstraps!(&tally_of(&rows), &rows, |&x| x as u8 % 2, of_numbers());
    }
    Ok(())
}

#[test]
fn bootstraps_of_pairs() -> Outcome {
    for rows in (0..CASES).map(pairs) {
        compare_bootstraps!(&tally_of(&rows), &rows, |p| p.0 as u8 % 2, of_pairs());
    }
    Ok(())
}

#[test]
fn bootstraps_of_two_samples() -> Outcome {
    for seed in 0..CASES {
        let (a, b) = (firsts(seed), Vec::from_iter(firsts(seed + 9).iter().map(|x| x + 0.4)));
        let (versus, ab) = (tally_of(&a).versus(tally_of(&b)), TwoSample::new(&a, &b));
        compare_bootstraps!(&versus, &ab, |&x| x as u8 % 2, of_two());
    }
    Ok(())
}

#[test]
fn bootstraps_of_tables() -> Outcome {
    for rows in (0..CASES).map(categories) {
        compare_bootstraps!(&tally_of(&rows), &rows, |p| p.0 % 2, named![CramersV]);
    }
    Ok(())
}

#[test]
fn regressions() -> Outcome {
    let fit = || least_squares(|p: &Pair| [p.0, p.0 * p.0], |p: &Pair| p.1);
    // With three kinds of row and three coefficients, each kind is all that one of them rests on.
    let few = [[(0.0, 1.0); 300], [(1.0, 5.0); 300], [(2.0, 2.0); 300]].concat();
    let few_more = [&few[..], &[(2.0, 4.0); 300]].concat();
    for rows in (0..CASES).map(pairs).chain([few_more]) {
        let tally = tally_of(&rows);
        for has_strata in [false, true] {
            let [by_count, by_row] = [Bootstrap::new(&tally), Bootstrap::new(&rows)]
                .map(|boot| if has_strata { boot.stratify_by(|p| p.0 > 1.0) } else { boot })
                .map(|boot| boot.resamples(RESAMPLES).run(fit()));
            for (actual, expected) in by_count?.iter().zip(&by_row?).skip(1) {
                assert_same_bootstrap("least_squares", actual, expected, 1e-3);
            }
        }
    }
    let exact = Bootstrap::new(&tally_of(&few)).run(fit())?;
    exact
        .iter()
        .zip([1.0, 7.5, -3.5])
        .for_each(|(own, due)| assert_close(own.estimate(), due, 1e-9));
    Ok(())
}

#[track_caller]
fn assert_same_test(name: &str, actual: &TestResult, expected: &TestResult) {
    assert_within(actual.observed(), expected.observed(), 1e-9);
    assert_eq!(actual.alternative(), expected.alternative(), "{name}");
    assert_same_law(name, actual.null_values(), expected.null_values());
    let p_value = (actual.p_value() + expected.p_value()) / 2.0;
    let error = (2.0 * p_value * (2.0 - p_value) / RESAMPLES as f64).sqrt();
    let gap = (actual.p_value() - expected.p_value()).abs();
    assert!(gap <= 6.0 * error, "{name}: {actual} is not {expected}");
}

macro_rules! compare_tests {
    ($tally:expr, $rows:expr, $null:expr, $setting:expr, $statistics:expr) => {
        let tally = $tally;
        let tests = [HypothesisTest::new(tally, $null), HypothesisTest::new($rows, $null)];
        let [by_count, by_row] =
            tests.map(|test| test.monte_carlo().resamples(RESAMPLES)).map($setting);
        for ((name, one), (_, other)) in $statistics.into_iter().zip($statistics) {
            assert_same_test(name, &by_count.run(one)?, &by_row.run(other)?);
        }
    };
}

#[test]
fn permutations() -> Outcome {
    for seed in 0..CASES {
        let (a, b) = (firsts(seed), &firsts(seed)[100..350]);
        let (versus, ab) = (tally_of(&a).versus(tally_of(b)), TwoSample::new(&a, b));
        compare_tests!(&versus, &ab, Permutation, |test| test, of_two());
        compare_tests!(&versus, &ab, Permutation, |t| t.stratify_by(|&x| x as u8 % 2), of_two());
    }
    Ok(())
}

#[test]
fn flips_and_swaps() -> Outcome {
    for rows in (0..CASES).map(pairs) {
        let gaps = Vec::from_iter(rows.iter().map(|(x, y)| x - y));
        let statistics = || of_numbers().into_iter().filter(|own| !own.0.starts_with("Coeff"));
        let upper = Alternative::Greater;
        compare_tests!(&tally_of(&gaps), &gaps, SignFlip, |t| t.alternative(upper), statistics());
        compare_tests!(&tally_of(&rows), &rows, PairSwap, |t| t.alternative(upper), of_pairs());
    }
    Ok(())
}

#[test]
fn independence() -> Outcome {
    for seed in 0..CASES {
        let (rows, table) = (pairs(seed), categories(seed));
        let (tally, cells) = (tally_of(&rows), tally_of(&table));
        compare_tests!(
            &tally,
            &rows,
            Independence,
            |t| t.alternative(Alternative::Less),
            of_pairs()
        );
        let statistics = || of_pairs().into_iter().take(2);
        compare_tests!(&tally, &rows, Independence, |t| t.stratify_by(|p| p.0 > 1.0), statistics());
        compare_tests!(&cells, &table, Independence, |test| test, named![CramersV]);
    }
    Ok(())
}

#[test]
fn what_needs_rows_gets_them() -> Outcome {
    let mut rows = firsts(0);
    rows.sort_by(f64::total_cmp);
    let tally = tally_of(&rows);
    let [by_count, by_row] = [Bootstrap::new(&tally), Bootstrap::new(&rows)].map(|boot| {
        let boot = boot.resamples(199);
        let closure = boot.run_fn(mean).unwrap();
        [closure, boot.cluster_by(|x| x.to_bits()).run(Mean).unwrap()].map(|b| b.values().to_vec())
    });
    assert_eq!(by_count, by_row);

    let null = Simulation::new("uniform", |_: &[f64], rng, out| out.fill_with(|| rng.random()));
    let tests = [HypothesisTest::new(&tally, null.clone()), HypothesisTest::new(&rows, null)];
    let [by_count, by_row] = tests.map(|test| test.resamples(99).run(Mean));
    assert_eq!(by_count?.null_values(), by_row?.null_values());
    Ok(())
}
