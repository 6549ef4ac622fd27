//! Data that shows it cannot give an interval is refused, and its near neighbours are not.

use rand::SeedableRng;
use reshuffle::Error;
use reshuffle::prelude::*;

use super::study::hard::{Clustered, value};
use super::study::population::{autoregressive, normals};
use super::study::trials::Rng;

/// Why the default interval is refused, if it is. A textbook method must answer all the same.
#[track_caller]
fn refusal(boot: Result<Replicates, Error>) -> Option<Error> {
    let boot = boot.unwrap();
    boot.interval_with(0.95, Method::Percentile).unwrap();
    boot.interval(0.95).err()
}

#[test]
fn strata_must_leave_four_degrees_of_freedom() {
    let in_strata = |strata: usize| {
        let rows: Vec<Clustered> = (0..6).map(|row| (row % strata, (row * row) as f64)).collect();
        refusal(Bootstrap::new(&rows).stratify_by(|row| row.0).run(Of(Mean, value)))
    };
    assert_eq!(in_strata(3), Some(Error::TooManyStrata { sample: 0, units: 6, strata: 3 }));
    assert_eq!(in_strata(2), None);
}

#[test]
fn a_closure_for_an_extreme_is_refused() {
    for rows in [8, 50, 2_000] {
        let values = normals(&mut Rng::seed_from_u64(0), rows, 1.0);
        for end in [0.0, 1.0].map(Quantile) {
            let boot = Bootstrap::new(&values).resamples(999).run_fn(|x| end.estimate(x));
            let estimate = end.estimate(&values);
            assert_eq!(refusal(boot), Some(Error::EstimateOutsideReplicates { estimate }));
        }
    }
}

#[test]
fn a_closure_for_a_median_tied_at_the_minimum_is_answered() {
    for rows in 8..24 {
        for zeros in rows / 2 + 1..=rows * 2 / 3 {
            let values: Vec<u32> = (1..=rows).map(|row: u32| row.saturating_sub(zeros)).collect();
            let boot = Bootstrap::new(&values).run_fn(|x| Median.estimate(x));
            assert_eq!(refusal(boot), None, "{values:?}");
        }
    }
}

#[test]
fn a_drifting_series_is_refused() {
    let steady = autoregressive(&mut Rng::seed_from_u64(0), 300, 0.8);
    let drifting: Vec<f64> = (0..).zip(&steady).map(|(i, x)| x + f64::from(i) / 4.0).collect();
    assert_eq!(refusal(Bootstrap::new(&steady).auto_blocks().run(Mean)), None);

    let ab = TwoSample::new(&steady, &drifting);
    let boot = Bootstrap::new(&ab).auto_blocks().run(Difference(Median));
    assert_eq!(refusal(boot), Some(Error::DriftingSeries { sample: 1 }));
}

#[test]
fn a_drift_that_pairs_share_is_answered() {
    let noise = normals(&mut Rng::seed_from_u64(0), 300, 1.0);
    let pairs: Vec<_> = (0..).map(f64::from).zip(noise).map(|(t, x)| (t + x, t)).collect();
    assert_eq!(refusal(Bootstrap::new(&pairs).blocks(10).run(Difference(Mean))), None);
}

#[test]
fn a_smooth_cycle_that_blocks_span_is_answered() {
    let cycle: Vec<f64> = (0..200).map(|i| (f64::from(i) / 10.0).sin()).collect();
    assert_eq!(refusal(Bootstrap::new(&cycle).blocks(20).run(Mean)), None);
}

#[test]
fn small_skewed_samples_are_answered() {
    let skewed = [1.2, 1.5, 1.7, 2.1, 2.6, 3.4, 4.8, 91.0];
    assert_eq!(refusal(Bootstrap::new(&skewed).run(Mean)), None);
    assert_eq!(refusal(Bootstrap::new(&skewed).run(StdDev)), None);
    for successes in 1..=3 {
        let outcomes: Vec<bool> = (0..20).map(|trial| trial < successes).collect();
        assert_eq!(refusal(Bootstrap::new(&outcomes).run(Mean)), None);
    }
}

#[test]
fn a_closure_gets_automatic_blocks() {
    let waves = Vec::from_iter((0..400).map(|i| f64::from(i / 8 * 37 % 11)));
    let boot = Bootstrap::new(&waves).auto_blocks().run_fn(|x| Median.estimate(x)).unwrap();
    // Values repeat eight times over, so single rows would not do.
    assert!(boot.block_lengths()[0] > 1);
}
