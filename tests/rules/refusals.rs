//! The default interval is refused where it cannot hold its level. Textbook methods still answer.

use reshuffle::Error;
use reshuffle::prelude::*;

use super::assert_fails;
use crate::common::*;

#[track_caller]
fn assert_refused(boot: Result<Replicates, Error>, cause: Error) {
    let boot = boot.unwrap();
    assert_eq!(boot.interval(0.95), Err(cause.clone()));
    assert_eq!(boot.interval_with(0.95, Method::ExpandedBca), Err(cause.clone()));
    assert!(boot.to_string().ends_with(&cause.to_string()));
    for method in &METHODS[..4] {
        boot.interval_with(0.95, *method).unwrap();
    }
}

#[test]
fn under_five_units() -> Outcome {
    let x = normal(40, 1);
    let four = |sample| Error::TooFewUnits { sample, units: 4 };
    assert_refused(Bootstrap::new(&x[..4]).run(StdDev), four(0));
    assert_refused(Bootstrap::new(&x[..4]).run_fn(mean), four(0));
    assert_refused(Bootstrap::new(&x).blocks(9).run(StdDev), four(0));
    assert_refused(Bootstrap::new(&x).cluster_by(|x| x.to_bits() % 4).run(StdDev), four(0));
    assert_refused(Bootstrap::new(&TwoSample::new(&x, &x[..4])).run(Difference(StdDev)), four(1));
    // Means get a t interval by default, and only expanded BCa is refused.
    for (boot, sample) in [
        (Bootstrap::new(&x[..4]).run(Mean)?, 0),
        (Bootstrap::new(&x[..4]).run(Studentized(Mean))?, 0),
        (Bootstrap::new(&x).blocks(9).run(Mean)?, 0),
        (Bootstrap::new(&x).cluster_by(|x| x.to_bits() % 4).run(Mean)?, 0),
        (Bootstrap::new(&TwoSample::new(&x, &x[..4])).run(Difference(Mean))?, 1),
    ] {
        assert_eq!(boot.interval_with(0.95, Method::ExpandedBca), Err(four(sample)));
        assert!(boot.to_string().contains("t interval, which assumes normal data"), "{boot}");
    }
    let one = Error::TooFewUnits { sample: 0, units: 1 };
    assert_refused(Bootstrap::new(&x).blocks(21).run(Median), one);
    Bootstrap::new(&x[..5]).run(Mean)?.interval(0.95)?;
    Bootstrap::new(&x).blocks(8).run(Mean)?.interval(0.95).map(drop)
}

#[test]
fn a_stratum_of_one() {
    let rows: Vec<u32> = (0..21).collect();
    let boot = Bootstrap::new(&rows).stratify_by(|row| row / 10);
    assert_refused(boot.run(Mean), Error::StratumOfOne { sample: 0 });
    assert_refused(boot.run_fn(|x| Mean.estimate(x)), Error::StratumOfOne { sample: 0 });
}

#[test]
fn a_quantile_with_too_little_beyond_it() -> Outcome {
    for (quantile, needed) in [(0.5, 8), (0.9, 50), (0.1, 50), (0.99, 500), (0.75, 20)] {
        let (x, units) = (normal(needed as usize, 2), needed as usize - 1);
        let cause = Error::QuantileTooExtreme { sample: 0, quantile, units, needed };
        assert_refused(Bootstrap::new(&x[1..]).run(Quantile(quantile)), cause.clone());
        let [mean, extreme] = Bootstrap::new(&x[1..]).run((Mean, Quantile(quantile)))?;
        assert_refused(Ok(extreme), cause);
        mean.interval(0.95)?;
        Bootstrap::new(&x).run(Quantile(quantile))?.interval(0.95)?;
    }
    let maximum = Bootstrap::new(&normal(900, 3)).run(Quantile(1.0))?;
    assert_fails!(maximum.interval(0.95), QuantileTooExtreme { .. });
    Ok(())
}

#[test]
fn one_constant_sample_of_two() -> Outcome {
    let cause = || Error::ConstantSample { sample: 1 };
    let ab = TwoSample::new(&Shape::Tied.values(30, 4), &[0.0; 20]);
    assert_refused(Bootstrap::new(&ab).run(Difference(Mean)), cause());
    assert_refused(Bootstrap::new(&ab).run(Studentized(Difference(Mean))), cause());

    // What a rate may hide is known. For 9 of 30 against 0 of 20, Newcombe's low end is 0.09, and
    // one that took the 0 for certain would be Wilson's 0.17.
    let rates = TwoSample::new(&Shape::Binary.values(30, 4), &[0.0; 20]);
    let boot = Bootstrap::new(&rates).run(Difference(Mean))?;
    assert_eq!(boot.interval_with(0.95, Method::ExpandedBca), Err(cause()));
    assert!(boot.interval(0.95)?.low() < 0.1, "{boot}");
    Ok(())
}

#[test]
fn a_denominator_that_might_be_zero() -> Outcome {
    let around = |centre: f64| Vec::from_iter((-10..=10).map(|k| centre + f64::from(k) * 0.37));
    let ab = TwoSample::new(&around(9.0), &around(0.5));
    assert_refused(Bootstrap::new(&ab).run(Ratio(Mean)), Error::DenominatorNearZero);
    assert_refused(Bootstrap::new(&ab).run(Lift(Mean)), Error::DenominatorNearZero);
    assert_refused(Bootstrap::new(ab.b()).run(CoefficientOfVariation), Error::DenominatorNearZero);
    let swapped = TwoSample::new(ab.b(), ab.a());
    Bootstrap::new(&swapped).run(Ratio(Mean))?.interval(0.95).map(drop)
}

#[test]
fn replicates_that_all_miss_the_estimate() {
    let rows: Vec<u32> = (0..60).collect();
    let distinct = |x: &[u32]| x.iter().fold(0u64, |seen, row| seen | 1 << row).count_ones().into();
    let cause = Error::EstimateOutsideReplicates { estimate: 60.0 };
    assert_refused(Bootstrap::new(&rows).run_fn::<f64>(distinct), cause);
}

#[test]
fn only_a_built_in_quantile_of_varied_data_may_have_no_width() -> Outcome {
    let rows: Vec<u32> = (0..400).map(|row| [3, 7, 7, 7, 7, 7, 7, 9][row % 8]).collect();
    let boot = Bootstrap::new(&rows);
    assert_eq!(ends(boot.run(Median)?.interval(0.95)?), [7.0; 2]);
    assert_eq!(
        boot.run_fn(|x| Median.estimate(x))?.interval(0.95),
        Err(Error::NoVariation { value: 7.0 })
    );
    let error = Bootstrap::new(&[false; 50]).run(Mean)?.interval(0.95).unwrap_err();
    assert!(error.to_string().contains("BetaBinomial"));
    Ok(())
}

#[test]
fn an_infinite_end_is_an_error_but_not_an_undefined_resample() -> Outcome {
    // A third of the resamples are all zeros, with a standard error of 0.
    let boot = Bootstrap::new(&[0, 0, 0, 0, 0, 0, 0, 1]).run(Studentized(Mean))?;
    assert_eq!((boot.dropped(), boot.interval(0.95)), (0, Err(Error::InfiniteEndpoint)));
    Ok(())
}
