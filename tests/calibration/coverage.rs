//! The default 95% interval holds the truth often enough.
//!
//! Measured coverage lies over 3 standard errors inside each bound but one, so fresh data would fail
//! a check under once in 1,000. The 4,000 sets of 8 normal values would fail about once in 100.

use std::ops::RangeInclusive;

use reshuffle::prelude::*;

use super::study::designs::{self, Design};
use super::study::hard;
use super::study::population::{EXPONENTIAL, NORMAL};

/// With a fifth of the default resamples, to save time.
#[track_caller]
fn assert_covers(design: Design, data_sets: u64, bounds: RangeInclusive<f64>) {
    assert_covers_with(1_999, design, data_sets, bounds);
}

#[track_caller]
fn assert_covers_with(
    resamples: usize,
    design: Design,
    data_sets: u64,
    bounds: RangeInclusive<f64>,
) {
    let coverage = design.coverage(data_sets, resamples);
    let percent = coverage.covered.percent();
    println!("{}: covers {percent:.2}% of {data_sets} data sets", design.name);
    assert_eq!(coverage.refused.hits, 0, "{} was refused", design.name);
    assert!(bounds.contains(&percent), "{} covers {percent}%, not {bounds:?}", design.name);
}

#[test]
fn mean_of_normal_values() {
    // Nearest its bound, so it gets the least resampling noise.
    assert_covers_with(9_999, designs::mean(NORMAL, 8), 4_000, 93.0..=96.5);
    for rows in [20, 50] {
        assert_covers(designs::mean(NORMAL, rows), 4_000, 93.0..=96.5);
    }
}

/// At 8 rows, 4,000 data sets leave only 2.4 standard errors to the lower bound.
#[test]
fn mean_of_8_normal_values_closely() {
    assert_covers(designs::mean(NORMAL, 8), 30_000, 93.0..=96.5);
}

#[test]
fn mean_of_exponential_values() {
    assert_covers(designs::mean(EXPONENTIAL, 8), 4_000, 89.5..=100.0);
    assert_covers(designs::mean(EXPONENTIAL, 20), 4_000, 92.0..=100.0);
}

#[test]
fn mean_difference_with_unequal_sizes_and_spreads() {
    assert_covers(designs::unequal_mean_difference(), 4_000, 92.0..=100.0);
}

#[test]
fn ratio_over_unequal_clusters() {
    assert_covers(designs::clustered_ratio(100), 6_000, 93.0..=100.0);
}

#[test]
fn mean_over_many_small_strata() {
    assert_covers(designs::stratified_mean(30, 2), 4_000, 92.5..=100.0);
}

#[test]
fn mean_of_an_autocorrelated_series() {
    assert_covers(designs::series_mean(500, 0.8), 4_000, 88.0..=100.0);
}

#[test]
fn studentized_mean_of_few_exponential_values() {
    assert_covers(designs::studentized_mean(EXPONENTIAL, 8), 12_000, 92.5..=100.0);
}

#[test]
fn one_dominant_cluster() {
    let mean = Of(Mean, hard::value);
    assert_covers(hard::dominant_cluster("Mean", mean, 30), 1_000, 90.0..=100.0);
    let studentized = hard::dominant_cluster("Studentized mean", Studentized(mean), 30);
    assert_covers(studentized, 1_000, 85.0..=100.0);
}

#[test]
fn short_series_that_alternates() {
    assert_covers(designs::series_mean(30, -0.5), 1_000, 93.0..=100.0);
}

#[test]
fn median_of_tied_values() {
    assert_covers(hard::tied_median(30), 1_000, 93.0..=100.0);
}
