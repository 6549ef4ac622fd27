//! Huge values must not swallow the small ones beside them.

use std::time::Duration;

use reshuffle::prelude::*;

use crate::common::*;
use crate::rules::assert_fails;

type Pair = (f64, f64);

#[test]
fn tiny_ratios_of_variances_do_not_tie() -> Outcome {
    for last in [99.0, 9_999.0, 99_999.0, 1e9, 1e15] {
        let a = [10.0, 10.1, 10.2, 10.1, 10.0, 10.3];
        let ab = TwoSample::new(&a, &[3.0, 25.0, 14.0, 40.0, 1.0, last]);
        // No other six values lie as close together, so this ratio is the least of 924.
        let test = HypothesisTest::new(&ab, Permutation);
        let closure = test.run_fn(|ab| moment(ab.a(), 2) / moment(ab.b(), 2))?;
        let built_in = test.run(Ratio(Variance))?;
        assert_eq!([closure.p_value(), built_in.p_value()], [2.0 / 924.0; 2], "{last}");
    }
    Ok(())
}

fn with_outlier(len: usize, outlier: f64, seed: u64) -> Vec<Pair> {
    let noisy = normal(len, seed).into_iter().zip(normal(len, seed + 9));
    let mut rows: Vec<Pair> = noisy.map(|(x, noise)| (x, x + noise)).collect();
    rows[0].0 = outlier;
    rows
}

fn correlation(rows: &[Pair]) -> f64 {
    let (x, y): (Vec<f64>, Vec<f64>) = rows.iter().copied().unzip();
    let centres = (mean(&x), mean(&y));
    let products: Vec<f64> = rows.iter().map(|(x, y)| (x - centres.0) * (y - centres.1)).collect();
    mean(&products) / (moment(&x, 2) * moment(&y, 2)).sqrt()
}

#[test]
fn an_outlier_leaves_every_correlation_defined() -> Outcome {
    for outlier in [1e7, 999_999_999.0, 1e15] {
        let ab = TwoSample::new(&with_outlier(40, outlier, 1), &with_outlier(40, outlier, 2));
        let test = HypothesisTest::new(&ab, Permutation).alternative(Alternative::Greater);
        let fast = test.run(Difference(Correlation))?;
        let plain = test.run_fn(|ab| correlation(ab.a()) - correlation(ab.b()))?;
        // Five standard errors: a false alarm once in 500,000 runs of all three.
        let error = fast.monte_carlo_error().hypot(plain.monte_carlo_error());
        assert_within(fast.p_value(), plain.p_value(), 5.0 * error);
    }
    Ok(())
}

#[test]
fn an_outlier_leaves_the_acceleration_right() -> Outcome {
    for outlier in [1e7, 1e9, -1e15] {
        let rows = with_outlier(50, outlier, 2);
        let without = |row: usize| -correlation(&[&rows[..row], &rows[row + 1..]].concat());
        let pulls: Vec<f64> = (0..50).map(without).collect();
        let expected = moment(&pulls, 3) / moment(&pulls, 2).powf(1.5) / 6.0 / 50f64.sqrt();
        let boot = Bootstrap::new(&rows).resamples(99).run(Correlation)?;
        assert_close(boot.acceleration(), expected, 1e-4);
    }
    Ok(())
}

#[test]
fn a_slope_against_unix_seconds_is_right_or_says_to_subtract_the_offset() -> Outcome {
    let slope = from_means(
        |&(t, y): &Pair| [t, y, t * y, t * t],
        |[t, y, ty, tt]| (ty - t * y) / (tt - t * t),
    );
    let run = |start: f64, step: f64| {
        let row = |(i, noise): (u32, f64)| (start + step * f64::from(i), f64::from(i) + noise);
        let rows: Vec<Pair> = (0..).zip(normal(200, 1)).map(row).collect();
        Bootstrap::new(&rows).resamples(999).run(slope)
    };
    assert_fails!(run(1.7e9, 1.0), PrecisionLost);
    assert_fails!(run(1.7e12, 1e4), PrecisionLost);
    // Daily rows span enough of the offset.
    let (near, far) = (run(0.0, 86_400.0)?, run(1.7e9, 86_400.0)?);
    assert_close(far.estimate(), near.estimate(), 1e-8);
    assert_close(far.standard_error(), near.standard_error(), 1e-5);
    Ok(())
}

const TREATED: [u32; 5] = [366, 370, 371, 368, 371];
const CONTROL: [u32; 5] = [368, 368, 367, 364, 366];

#[test]
fn a_median_beside_a_mean_does_not_change_its_p_value() -> Outcome {
    let pool = [TREATED, CONTROL].concat();
    let sum =
        |set: u32| (0..10).filter(|row| set >> row & 1 == 1).map(|row| pool[row]).sum::<u32>();
    let hits = (0..1024u32).filter(|&set| set.count_ones() == 5 && sum(set) >= sum(31)).count();
    for offset in [0, 1_000_000_000_000, 100_000_000_000_000, 1_700_000_000_000_000] {
        let [a, b] = [TREATED, CONTROL].map(|side| side.map(|x| i64::from(x) + offset));
        let ab = TwoSample::new(&a, &b);
        let test = HypothesisTest::new(&ab, Permutation).alternative(Alternative::Greater);
        let [beside, _] = test.run((Difference(Mean), Difference(Median)))?;
        let alone = test.run(Difference(Mean))?;
        assert_eq!([alone.p_value(), beside.p_value()], [hits as f64 / 252.0; 2], "{offset}");
    }
    Ok(())
}

#[test]
fn durations_that_floats_would_blur_are_refused() -> Outcome {
    let test = |seconds| {
        let [a, b] = [TREATED, CONTROL].map(|side| side.map(|x| Duration::new(seconds, x)));
        let ab = TwoSample::new(&a, &b);
        HypothesisTest::new(&ab, Permutation)
            .alternative(Alternative::Greater)
            .run(Difference(Mean))
    };
    assert_fails!(test(1_700_000_000), OutOfRange { .. });
    assert_fails!(test(40_000_000), OutOfRange { .. });
    assert_eq!(test(60)?.p_value(), 13.0 / 252.0);
    Ok(())
}
