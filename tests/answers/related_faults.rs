//! Other inputs of the kinds in `known_faults`, with answers that follow from theory.

use reshuffle::Error;
use reshuffle::prelude::*;

use crate::common::*;

#[test]
fn float_ties_count_when_simulating_and_on_large_data() -> Outcome {
    // Two values are a two-by-two table, whatever they are.
    let table = |low: f64, high: f64| {
        let sample =
            |ones, len| Vec::from_iter((0..len).map(|i| if i < ones { high } else { low }));
        TwoSample::new(&sample(9, 400), &sample(6, 700))
    };
    let test = |ab| HypothesisTest::new(ab, Permutation).alternative(Alternative::Greater);
    // The hypergeometric tail P(X >= 9) for 15 marked rows.
    let ways = statrs::function::factorial::binomial;
    let fisher = (9..=15).map(|k| ways(400, k) * ways(700, 15 - k) / ways(1100, 15)).sum();
    let tables = [(0.0, 1.0), (36.6, 36.7), (1e9 + 0.1, 1e9 + 0.2), (3e-11, 7e-11), (1e250, 3e250)];
    let tables = tables.map(|(low, high)| table(low, high));
    for ab in &tables {
        assert_close(test(ab).run(Difference(Mean))?.p_value(), fisher, 1e-9);
        assert_simulates(&test(ab).monte_carlo().run(Difference(Mean))?, fisher);
        assert_simulates(&test(ab).monte_carlo().run(Studentized(Difference(Mean)))?, fisher);
    }
    Ok(())
}

#[test]
fn a_constant_statistic_has_a_p_value_of_one() -> Outcome {
    for (value, len) in [(0.0, 4), (0.1, 5), (0.1, 300), (1e9 + 0.1, 40), (-3e-200, 7)] {
        let ab = TwoSample::new(&vec![value; len], &vec![value; len + 3]);
        let groups = Groups::new([ab.a(), ab.b(), &[value; 2]]);
        for tail in TAILS {
            let test = HypothesisTest::new(&ab, Permutation).alternative(tail);
            let welch = Studentized(Difference(Mean));
            let tests =
                test.run((Difference(Mean), Difference(Median), Difference(StdDev), welch))?;
            assert_eq!(tests.map(|test| test.p_value()), [1.0; 4], "{value} {tail:?}");
        }
        assert_eq!(HypothesisTest::new(&groups, Permutation).run(FStatistic)?.p_value(), 1.0);
    }
    Ok(())
}

#[test]
fn arrangement_counts_do_not_wrap() -> Outcome {
    for len in [63, 64, 65, 128, 1100] {
        let ones = vec![0.1; len];
        let test = HypothesisTest::new(&ones, SignFlip).alternative(Alternative::Greater);
        let chance = 0.5f64.powi(len as i32).max(f64::MIN_POSITIVE);
        assert_close(test.run(Mean)?.p_value(), chance, 1e-9);
        assert_eq!(test.run_fn(mean)?.p_value(), 1e-4);
        assert_eq!(test.exact().run_fn(mean), Err(Error::TooManyArrangements));

        let ab = TwoSample::new(&normal(len, 1), &normal(len, 2));
        let medians = HypothesisTest::new(&ab, Permutation).exact().run(Difference(Median));
        assert_eq!(medians, Err(Error::TooManyArrangements));
        let pairs: Vec<_> = ab.a().iter().copied().zip(ab.b().iter().copied()).collect();
        let pairings = HypothesisTest::new(&pairs, Independence).exact().run(Correlation);
        assert_eq!(pairings, Err(Error::TooManyArrangements));
    }
    Ok(())
}

#[test]
fn standard_errors_and_intervals_ignore_an_offset() -> Outcome {
    for len in [12, 200, 3000] {
        let near: Vec<f64> = normal(len, 3).iter().map(|x| (x * 1024.0).round() / 1024.0).collect();
        let far: Vec<f64> = near.iter().map(|x| x + 1e9).collect();
        let kinds = (Mean, StdDev, Variance, Median, TrimmedMean(0.1), Studentized(Mean));
        let [near, far] = [near, far].map(|x| Bootstrap::new(&x).resamples(999).run(kinds));
        for (near, far) in near?.iter().zip(&far?) {
            assert_close(far.standard_error(), near.standard_error(), 1e-5);
            assert_within(far.acceleration(), near.acceleration(), 1e-5);
            let [near, far] =
                [near.interval(0.9)?, far.interval(0.9)?].map(|ci| ci.high() - ci.low());
            assert_close(far, near, 1e-3);
        }
    }
    Ok(())
}

#[test]
fn variances_are_centred_in_each_sample() -> Outcome {
    let (a, b) = ([1e9 + 0.25, 1e9 + 0.5, 1e9 + 1.5], [0.5, 0.75, 1.0, 4.0]);
    let ab = TwoSample::new(&a, &b);
    let gap = 0.4375 - 8.046875 / 3.0;
    assert_close(
        HypothesisTest::new(&ab, Permutation).run(Difference(Variance))?.observed(),
        gap,
        1e-12,
    );
    assert_close(Bootstrap::new(&ab).run(Difference(Variance))?.estimate(), gap, 1e-12);
    let test = HypothesisTest::new(&ab, Permutation).run(Studentized(Difference(Mean)))?;
    assert_eq!(test.p_value(), 1.0 / 35.0);
    Ok(())
}

#[test]
fn an_outlier_does_not_blur_the_ties_of_a_constant_sample() -> Outcome {
    // Moving 0.1 across lowers one standard deviation by as much as it raises the other.
    for outlier in [10.0, 1e4, 1e7] {
        let ab = TwoSample::new(&[0.0, 0.0], &[outlier, 0.1]);
        let test = HypothesisTest::new(&ab, Permutation).alternative(Alternative::Less);
        assert_eq!(test.run(Difference(StdDev))?.p_value(), 0.5);
    }
    Ok(())
}

#[test]
fn equal_variances_tie_however_wide_the_rearranged_samples() -> Outcome {
    // Four of the six divisions have equal variances.
    for far in [69.765, 75.003, 1069.657] {
        let ab = TwoSample::new(&[69.657, 69.656], &[far, far + 0.001]);
        let test = HypothesisTest::new(&ab, Permutation).alternative(Alternative::Less);
        assert_eq!(test.run(Difference(Variance))?.p_value(), 5.0 / 6.0);
    }
    Ok(())
}

#[test]
fn constant_data_of_any_size_has_no_interval() -> Outcome {
    for (value, len) in [(0.0, 9), (1.0, 5000), (0.3, 130), (1e9 + 0.1, 77), (-7e-300, 20)] {
        let rows = vec![value; len];
        for boot in Bootstrap::new(&rows).resamples(99).run((Mean, Median, TrimmedMean(0.2)))? {
            assert_eq!(boot.interval(0.95), Err(Error::NoVariation { value }));
        }
        let spread = Bootstrap::new(&rows).resamples(99).run(StdDev)?;
        assert_eq!(spread.interval(0.95), Err(Error::NoVariation { value: 0.0 }));
    }
    Ok(())
}

#[test]
fn ties_in_the_bias_term_survive_rounding() -> Outcome {
    let interval = |low: f64, high: f64| {
        let rows: Vec<f64> = (0..20).map(|row| if row < 3 { high } else { low }).collect();
        let boot = Bootstrap::new(&rows);
        [boot.run(Mean), boot.run_fn(mean)].map(|boot| {
            let interval = boot.unwrap().interval_with(0.95, Method::Bca).unwrap();
            ends(interval).map(|end| (1000.0 * (end - low) / (high - low)).round())
        })
    };
    for (low, high) in [(0.1, 0.3), (36.6, 37.3), (1e-12, 4e-12)] {
        assert_eq!(interval(low, high), interval(0.0, 1.0));
    }
    Ok(())
}

#[test]
fn binomial_tails_hold_at_the_extremes() -> Outcome {
    let p_value = |successes, trials, rate, tail| {
        let count = Count::new(successes, trials)?;
        HypothesisTest::new(&count, SuccessRate(rate))
            .alternative(tail)
            .run(Successes)
            .map(|t| t.p_value())
    };
    let (trials, e) = (10u64.pow(15), std::f64::consts::E);
    assert_close(p_value(0, trials, 1e-15, Alternative::Less)?, 1.0 / e, 1e-9);
    assert_close(p_value(2, trials, 1e-15, Alternative::Greater)?, 1.0 - 2.0 / e, 1e-9);
    let central_mass = (2.0 / std::f64::consts::PI / trials as f64).sqrt();
    assert_close(
        p_value(trials / 2, trials, 0.5, Alternative::Greater)?,
        0.5 + central_mass / 2.0,
        1e-9,
    );
    assert_close(p_value(1000, 1000, 0.5, Alternative::Greater)?, 0.5f64.powi(1000), 1e-10);
    assert_eq!(p_value(2000, 2000, 0.5, Alternative::Greater)?, f64::MIN_POSITIVE);
    assert_eq!(p_value(0, 10, 0.0, Alternative::TwoSided)?, 1.0);
    assert_eq!(p_value(9, 10, 1.0, Alternative::Less)?, f64::MIN_POSITIVE);
    Ok(())
}
