//! Unfit data and settings are errors that name the cause.

use reshuffle::prelude::*;
use reshuffle::{Error, ranks, signed_ranks};

use super::assert_fails;
use crate::common::*;

#[test]
fn built_ins_name_the_first_value_that_is_not_finite() {
    for bad in [f64::NAN, f64::INFINITY, f64::NEG_INFINITY] {
        let (good, mut x) = (normal(700, 1), normal(700, 2));
        (x[300], x[650]) = (bad, bad);
        let boot = Bootstrap::new(&x);
        let pairs: Vec<_> = good.iter().copied().zip(x.iter().copied()).collect();
        let of_pairs = Bootstrap::new(&pairs);
        for result in [
            boot.run(Mean),
            boot.run(Median),
            boot.run(Variance),
            boot.run(StdDev),
            boot.run(TrimmedMean(0.2)),
            boot.run(CoefficientOfVariation),
            boot.run(Studentized(Mean)),
            Bootstrap::new(&x).auto_blocks().run_fn(|_| 1.0),
            of_pairs.run(Correlation),
            of_pairs.run(Of(Mean, |pair: &(f64, f64)| pair.1)),
            of_pairs.run(from_means(|&(x, y): &(f64, f64)| [x, y], |[x, _]| x)),
        ] {
            assert_fails!(result, NonFiniteData { sample: 0, position: 300, .. });
        }
        assert_fails!(
            HypothesisTest::new(&x, SignFlip).run(Mean),
            NonFiniteData { position: 300, .. }
        );
        assert_fails!(ranks(&x), NonFiniteData { position: 300, .. });
        assert_fails!(signed_ranks(&x), NonFiniteData { position: 300, .. });
        let groups = Groups::new([&good, &good, &x]);
        let test = HypothesisTest::new(&groups, Permutation).run(FStatistic);
        assert_fails!(test, NonFiniteData { sample: 2, position: 300, .. });
        assert_fails!(groups.ranks(), NonFiniteData { sample: 2, position: 300, .. });
    }
}

#[test]
fn a_closure_must_be_finite_on_the_observed_data() -> Outcome {
    let x = [1.0, f64::NAN, 3.0];
    for value in [f64::NAN, f64::INFINITY] {
        assert_fails!(Bootstrap::new(&x).run_fn(|_| [1.0, value]), NonFiniteStatistic { .. });
        assert_fails!(
            HypothesisTest::new(&x, SignFlip).run_fn(|_| value),
            NonFiniteStatistic { .. }
        );
    }
    let missing = Bootstrap::new(&x).run_fn(|x| x.iter().filter(|x| x.is_nan()).count() as f64)?;
    assert_eq!(missing.estimate(), 1.0);
    let zeros = TwoSample::new(&[1, 2], &[0, 0]);
    assert_fails!(Bootstrap::new(&zeros).run(Ratio(Mean)), NonFiniteStatistic { .. });
    Ok(())
}

#[test]
fn samples_must_be_large_enough() {
    assert_fails!(Bootstrap::new(&[0.0; 0]).run(Mean), TooFewRows { rows: 0, needed: 2, .. });
    assert_fails!(Bootstrap::new(&[1.0]).run_fn(mean), TooFewRows { rows: 1, needed: 2, .. });
    assert_fails!(HypothesisTest::new(&[0.0; 0], SignFlip).run_fn(mean), TooFewRows { .. });
    let test = |b: &[f64]| {
        HypothesisTest::new(&TwoSample::new(&[1.0, 2.0], b), Permutation).run(Difference(StdDev))
    };
    assert_fails!(test(&[]), TooFewRows { sample: 1, rows: 0, .. });
    assert_fails!(test(&[3.0]), TooFewRows { sample: 1, rows: 1, needed: 2 });
    let one_group = Groups::new([[1.0, 2.0]]);
    assert_fails!(HypothesisTest::new(&one_group, Permutation).run(FStatistic), OutOfRange { .. });
}

#[test]
fn a_standard_error_needs_two_rows() {
    let ab = TwoSample::new(&[1.0, 2.0], &[3.0]);
    let welch = HypothesisTest::new(&ab, Permutation).run(Studentized(Difference(Mean)));
    assert_fails!(welch, TooFewRows { sample: 1, rows: 1, needed: 2 });
    let t = HypothesisTest::new(&[1.0], SignFlip).run(Studentized(Of(Mean, |x: &f64| *x)));
    assert_fails!(t, TooFewRows { sample: 0, rows: 1, needed: 2 });
}

#[test]
fn settings_must_be_in_range() -> Outcome {
    let x = normal(30, 3);
    // A standard error needs two replicates; a p-value needs one.
    assert_fails!(Bootstrap::new(&x).resamples(1).run(Mean), OutOfRange { .. });
    assert_eq!(HypothesisTest::new(&x, SignFlip).resamples(1).run(Mean)?.p_value(), 1.0);
    for count in [0, 100_000_001, usize::MAX] {
        assert_fails!(Bootstrap::new(&x).resamples(count).run(Mean), OutOfRange { .. });
        assert_fails!(
            HypothesisTest::new(&x, SignFlip).resamples(count).run(Mean),
            OutOfRange { .. }
        );
    }
    for bad in [-0.1, 1.1, f64::NAN] {
        assert_fails!(Bootstrap::new(&x).run(Quantile(bad)), OutOfRange { .. });
        assert_fails!(Bootstrap::new(&x).run(TrimmedMean(bad)), OutOfRange { .. });
        assert_fails!(
            HypothesisTest::new(&Count::new(1, 2)?, SuccessRate(bad)).run(Successes),
            OutOfRange { .. }
        );
    }
    assert_fails!(Bootstrap::new(&x).run(TrimmedMean(0.5)), OutOfRange { .. });
    let nowhere = HypothesisTest::new(&x, SignFlip).alternative(Alternative::FartherFrom(f64::NAN));
    assert_fails!(nowhere.run(Mean), OutOfRange { .. });
    assert_fails!(HypothesisTest::new(&[i8::MIN, 3], SignFlip).run(Mean), OutOfRange { .. });
    Ok(())
}

#[test]
fn a_level_needs_its_range_and_enough_resamples() -> Outcome {
    let boot = |resamples| Bootstrap::new(&normal(30, 4)).resamples(resamples).run(Mean);
    for level in [0.0, 1.0, 95.0, -0.5, f64::NAN] {
        assert_fails!(boot(99)?.interval(level), InvalidLevel { .. });
    }
    for (level, needed) in [(0.5, 3), (0.9, 19), (0.95, 39), (0.99, 199), (0.999, 1999)] {
        let resamples = needed as usize - 1;
        let interval = |resamples| boot(resamples)?.interval_with(level, Method::Percentile);
        assert_eq!(interval(resamples), Err(Error::TooFewResamples { resamples, level, needed }));
        assert_eq!(interval(resamples + 1)?.level(), level);
    }
    Ok(())
}

#[test]
fn counts_must_fit_their_null() -> Outcome {
    assert_fails!(Count::new(3, 2), SuccessesOverTrials { successes: 3, trials: 2 });
    assert_fails!(Count::new(3, u64::MAX), OutOfRange { .. });
    assert_fails!(
        HypothesisTest::new(&Count::new(0, 0)?, SuccessRate(0.5)).run(Successes),
        OutOfRange { .. }
    );
    for weights in [&[1.0][..], &[1.0, 0.0], &[1.0, -1.0], &[1.0, f64::NAN]] {
        assert_fails!(CategoryRates::new(weights), OutOfRange { .. });
    }
    let rates = CategoryRates::new([1.0, 1.0])?;
    let test = |counts: &[u64]| HypothesisTest::new(counts, &rates).run(ChiSquared(&rates));
    assert_fails!(test(&[1, 2, 3]), WrongLength { expected: 2, found: 3, .. });
    assert_fails!(test(&[0, 0]), OutOfRange { .. });
    assert_fails!(test(&[u64::MAX, 2]), OutOfRange { .. });
    Ok(())
}

#[test]
fn keys_and_blocks_must_fit_the_data() {
    let rows: Vec<u32> = (0..12).collect();
    let boot = || Bootstrap::new(&rows);
    let all_but_seven = |&row: &u32| (row != 7).then_some(row / 2);
    assert_fails!(boot().cluster_by(|_| 1).run(Mean), SingleCluster { sample: 0 });
    assert_fails!(
        boot().cluster_by(all_but_seven).run(Mean),
        MissingCluster { sample: 0, position: 7 }
    );
    let crossed = boot().cluster_by(|row| row / 2).stratify_by(|&row| row < 5);
    assert_fails!(crossed.run(Mean), ClusterSpansStrata { sample: 0, position: 5 });
    for length in [0, 12, 13, usize::MAX] {
        assert_eq!(
            boot().blocks(length).run(Mean),
            Err(Error::InvalidBlockLength { length, rows: 12 })
        );
    }

    let ab = TwoSample::new(&rows[..6], &rows[6..]);
    let test = || HypothesisTest::new(&ab, Permutation);
    assert_fails!(test().stratify_by(|&row| row < 6).run(Difference(Mean)), NothingToPermute);
    assert_fails!(
        test().cluster_by(|&row| row.min(6)).run(Difference(Mean)),
        SingleCluster { sample: 1 }
    );
    assert_fails!(
        test().cluster_by(all_but_seven).run(Difference(Mean)),
        MissingCluster { sample: 1, position: 1 }
    );
}

#[test]
fn a_vector_must_keep_its_length() {
    let x = [1.0, -2.0, 3.0, 4.0];
    let positives = |x: &[f64]| Vec::from_iter(x.iter().copied().filter(|&x| x > 0.0));
    assert_fails!(Bootstrap::new(&x).run(positives), WrongLength { expected: 3, .. });
    let test = HypothesisTest::new(&x, SignFlip);
    assert_fails!(test.run(positives), WrongLength { expected: 3, .. });
    assert_fails!(test.monte_carlo().run(positives), WrongLength { expected: 3, .. });
}

#[test]
fn integers_that_floats_would_blur_are_refused() -> Outcome {
    let stamps = |step: u64| Vec::from_iter((0..5).map(|i| 1_700_000_000_000_000_000 + i * step));
    let ab = TwoSample::new(&stamps(1), &stamps(100));
    assert_fails!(HypothesisTest::new(&ab, Permutation).run(Difference(Mean)), OutOfRange { .. });
    assert_fails!(reshuffle::ranks(&stamps(1)), OutOfRange { .. });
    assert_fails!(
        Bootstrap::new(&stamps(1)).run(from_means(|&x: &u64| [x], |[x]| x)),
        OutOfRange { .. }
    );
    assert_within(
        Bootstrap::new(&stamps(1_000_000_000)).run(Mean)?.estimate(),
        1.700000002e18,
        512.0,
    );
    assert_eq!(Mean.estimate(&[1500, 2500].map(std::time::Duration::from_millis)), 2.0);
    Ok(())
}
