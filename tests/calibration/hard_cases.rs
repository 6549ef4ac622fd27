//! Kinds of data on which a textbook bootstrap covers far too seldom, each in two forms.
//!
//! The checks and their false-alarm rate are those of `floors.rs`.

use rand::RngExt;
use reshuffle::prelude::*;

use super::floors::assert_floors;
use super::study::designs::{Design, bootstrap};
use super::study::population::{autoregressive, normal};
use super::study::search;

#[test]
fn statistics_that_resampling_biases() {
    assert_floors(search::entropy(), 300, 88.0, 50.0);
    assert_floors(search::calibration_error(), 300, 85.0, 50.0);
}

/// Most are refused. The few that look safe are those far from the truth, so misses count among all.
#[test]
fn a_denominator_near_zero() {
    for (rows, gain) in [(40, 0.1), (15, -0.3)] {
        let design = Design::new("Cost over gain", 100.0 / gain, move |rng, s| {
            let row = |_| [100.0 + 20.0 * normal(rng), gain + normal(rng)];
            let ratio = from_means(|row: &[f64; 2]| *row, |[cost, gain]| cost / gain);
            bootstrap!(Vec::from_iter((0..rows).map(row)), s).run(ratio)
        });
        // Fieller's interval misses 5% of the time, which passes 50 of 500 once in 500,000.
        let covered = design.coverage(500, 999).covered;
        assert!(covered.trials - covered.hits <= 50, "{covered:?}");
    }
}

#[test]
fn a_small_subgroup_that_is_often_constant() {
    for by_closure in [false, true] {
        assert_floors(search::balanced_accuracy(by_closure), 400, 90.0, 95.0);
    }
}

#[test]
fn pairs_that_seldom_differ() {
    assert_floors(search::paired_accuracy(), 600, 90.0, 95.0);
}

#[test]
fn dependence_that_shows_only_in_the_spread() {
    assert_floors(search::volatile_series(), 200, 85.0, 90.0);
    // The logarithm of the scale has variance 0.04 / 0.19.
    let name = "Variance of 1,000 values whose scale drifts";
    let drifting = Design::new(name, (0.08f64 / 0.19).exp(), |rng, s| {
        let scales = autoregressive(rng, 1_000, 0.9);
        let series = Vec::from_iter(scales.iter().map(|x| (0.2 * x).exp() * normal(rng)));
        bootstrap!(series, s).auto_blocks().run(Variance)
    });
    assert_floors(drifting, 200, 85.0, 90.0);
}

#[test]
fn dependence_that_spikes_hide() {
    assert_floors(search::spiky_series(), 200, 88.0, 90.0);
    let name = "Trimmed mean of 1,000 AR(0.7) values with glitches";
    let glitchy = Design::new(name, 0.0, |rng, s| {
        let mut series = autoregressive(rng, 1_000, 0.7);
        [1e4, -1e4].into_iter().for_each(|glitch| series[rng.random_range(0..1_000)] = glitch);
        bootstrap!(series, s).auto_blocks().run(TrimmedMean(0.1))
    });
    assert_floors(glitchy, 200, 88.0, 90.0);
}

#[test]
fn a_tail_quantile_of_few_clusters() {
    [60, 25]
        .into_iter()
        .for_each(|users| assert_floors(search::clustered_tail(users), 150, 85.0, 90.0));
}

#[test]
fn clusters_on_both_sides() {
    for shared in [15, 30] {
        assert_floors(search::overlapping_clusters(shared), 400, 92.0, 99.0);
    }
}
