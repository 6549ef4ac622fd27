//! How p-values are chosen, counted and labelled.

use reshuffle::Error;
use reshuffle::prelude::*;

use super::assert_fails;
use crate::common::*;

#[test]
fn each_statistic_has_its_own_default_tail() -> Outcome {
    let x = normal(30, 1);
    let test = HypothesisTest::new(&x, SignFlip);
    assert_eq!(
        test.run(Mean)?,
        HypothesisTest::new(&x, SignFlip).resamples(9_999).seed(0).run(Mean)?
    );
    let tails = test.run((Mean, Studentized(Mean), mean))?.map(|test| test.alternative());
    assert_eq!(
        tails,
        [Alternative::TwoSided, Alternative::FartherFrom(0.0), Alternative::TwoSided]
    );
    let anova = HypothesisTest::new(&Groups::new(x.chunks(10)), Permutation).run(FStatistic)?;
    let rates = CategoryRates::new([1.0, 1.0])?;
    let chi_squared = HypothesisTest::new(&[3u64, 9], &rates).run(ChiSquared(&rates))?;
    assert_eq!([anova.alternative(), chi_squared.alternative()], [Alternative::Greater; 2]);
    Ok(())
}

#[test]
fn a_simulated_p_value_counts_the_observed_data_and_its_ties() -> Outcome {
    let x: Vec<f64> = (0..25).map(|i| f64::from(i % 5 - 1)).collect();
    let sum = |x: &[f64]| x.iter().sum::<f64>() - 16.0;
    for tail in TAILS.into_iter().chain([Alternative::FartherFrom(-14.0)]) {
        let test = HypothesisTest::new(&x, SignFlip).alternative(tail).resamples(4999).run(sum)?;
        let share = |is_hit: &dyn Fn(f64) -> bool| {
            (test.null_values().iter().filter(|&&value| is_hit(value)).count() + 1) as f64 / 5000.0
        };
        let (greater, less) = (share(&|value| value >= 9.0), share(&|value| value <= 9.0));
        let expected = match tail {
            Alternative::Greater => greater,
            Alternative::Less => less,
            Alternative::FartherFrom(c) => share(&|value| (value - c).abs() >= 9.0 - c),
            _ => 2.0 * greater.min(less),
        };
        assert_eq!((test.observed(), test.p_value()), (9.0, expected));
    }
    Ok(())
}

#[test]
fn tests_are_exact_unasked_up_to_250_000_arrangements() -> Outcome {
    let x = normal(708, 2);
    let flips = |len| HypothesisTest::new(&x[..len], SignFlip).resamples(9);
    assert!(flips(17).run(Mean)?.is_exact() && flips(17).run_fn(|x| x[0])?.is_exact());
    assert!(!flips(18).run(Mean)?.is_exact() && !flips(18).run_fn(|x| x[0])?.is_exact());
    assert_eq!(flips(18).exact().run_fn(|x| x[0])?.null_values().len(), 1 << 18);
    assert!(!flips(3).monte_carlo().run(Mean)?.is_exact());
    // 249,571 and 250,278 ways.
    for (len, is_exact) in [(707, true), (708, false)] {
        let ab = TwoSample::new(&x[..2], &x[2..len]);
        assert_eq!(
            HypothesisTest::new(&ab, Permutation).run(Difference(Mean))?.is_exact(),
            is_exact
        );
    }
    assert_fails!(flips(24).exact().run(Median), TooManyArrangements);
    assert_fails!(flips(700).exact().run(Mean), TooManyArrangements);
    Ok(())
}

#[test]
fn an_exact_null_distribution_is_readable() -> Outcome {
    let moments = |test: TestResult| {
        let outcomes = || test.null_values().iter().zip(test.null_probabilities());
        [0, 1, 2].map(|power| outcomes().map(|(x, mass)| x.powi(power) * mass).sum::<f64>())
    };
    for trials in [250, 1_000_000_000] {
        let test = HypothesisTest::new(&Count::new(9, trials)?, SuccessRate(0.2)).run(Successes)?;
        let [total, first, second] = moments(test);
        assert_close(total, 1.0, 1e-12);
        assert_close(first, 0.2 * trials as f64, 1e-9);
        assert_close(second - first * first, 0.16 * trials as f64, 0.002);
    }
    let ratings: Vec<f64> = (0..300).map(|i| f64::from(i % 7 - 2) / 10.0).collect();
    let [_, first, second] = moments(HypothesisTest::new(&ratings, SignFlip).exact().run(Mean)?);
    assert_within(first, 0.0, 1e-9);
    assert_close(second, ratings.iter().map(|x| x * x).sum::<f64>() / 9e4, 1e-6);
    Ok(())
}

#[test]
fn exact_tests_past_enumeration_agree_with_it() -> Outcome {
    let tenths: Vec<f64> = normal(21, 3).iter().map(|x| (x * 9.0).round() / 10.0 + 0.3).collect();
    for x in [normal(21, 4), tenths.iter().map(|x| x + 1e6).collect(), tenths] {
        let (ab, pairs) = (
            TwoSample::new(&x[..10], &x[10..]),
            Vec::from_iter(x.windows(2).take(18).map(|w| (w[1], w[0]))),
        );
        for tail in [Alternative::Less, Alternative::TwoSided, Alternative::FartherFrom(0.05)] {
            // A variance beside it leaves only enumeration.
            let both = (Difference(Mean), Difference(Variance));
            let test = HypothesisTest::new(&ab, Permutation).alternative(tail).exact();
            assert_close(test.run(both.0)?.p_value(), test.run(both)?[0].p_value(), 1e-9);
            let test = HypothesisTest::new(&pairs, PairSwap).alternative(tail).exact();
            assert_close(test.run(both.0)?.p_value(), test.run(both)?[0].p_value(), 1e-9);
        }
    }
    Ok(())
}

#[test]
fn a_closure_ties_within_a_billionth_of_its_spread() -> Outcome {
    for (gap, hits) in [(1e-10, 3.0), (1e-7, 2.0)] {
        let x = [1.0, gap - 1.0];
        let test = HypothesisTest::new(&x, SignFlip).alternative(Alternative::Greater);
        assert_eq!(test.run_fn(mean)?.p_value(), hits / 4.0);
    }
    Ok(())
}

#[test]
fn undefined_outcomes_are_an_error_until_dropped() -> Outcome {
    let root = |x: &[f64]| x.iter().sum::<f64>().sqrt();
    let test = || HypothesisTest::new(&[1.0, 2.0, 4.0], SignFlip).alternative(Alternative::Greater);
    assert_eq!(test().run(root), Err(Error::UndefinedResamples { undefined: 4, resamples: 8 }));
    let kept = test().drop_undefined().run(root)?;
    assert_eq!((kept.dropped(), kept.p_value()), (4, 0.25));
    assert!(kept.to_string().contains("4 undefined"));
    assert_simulates(&test().monte_carlo().drop_undefined().run(root)?, 0.25);

    let rows: Vec<u32> = (0..40).collect();
    let only_observed = |x: &[u32]| if x == rows { 1.0 } else { f64::NAN };
    let boot = Bootstrap::new(&rows).resamples(50).drop_undefined().run(only_observed);
    assert_fails!(boot, UndefinedResamples { undefined: 50, resamples: 50 });
    Ok(())
}

#[test]
fn no_spread_within_samples_is_the_most_extreme_outcome() -> Outcome {
    for (high, low) in [(1.0, 0.0), (0.3, 0.1), (1e9 + 0.3, 1e9 + 0.1)] {
        let ab = TwoSample::new(&[high; 3], &[low; 3]);
        let welch = HypothesisTest::new(&ab, Permutation).run(Studentized(Difference(Mean)))?;
        assert_eq!((welch.observed(), welch.p_value()), (f64::INFINITY, 0.1));
        let anova =
            HypothesisTest::new(&Groups::new([ab.a(), ab.b()]), Permutation).run(FStatistic)?;
        assert_eq!((anova.observed(), anova.p_value()), (f64::INFINITY, 0.1));
    }
    Ok(())
}

#[test]
fn clusters_move_whole() -> Outcome {
    let ab = TwoSample::new(&[50, 51, 52, 40, 41], &[10, 11, 20, 30, 31, 32]);
    let test = HypothesisTest::new(&ab, Permutation).alternative(Alternative::Greater);
    assert_eq!(test.cluster_by(|x| x / 10).run(Difference(Mean))?.p_value(), 0.1);
    let pairs = [(5, 1), (5, 2), (6, 1), (7, 3), (7, 4)];
    let test = HypothesisTest::new(&pairs, PairSwap).alternative(Alternative::Greater);
    assert_eq!(test.cluster_by(|pair| pair.0).run(Difference(Mean))?.p_value(), 0.125);
    Ok(())
}
