//! The least that the default 95% interval must cover, and the most width that it may pay for that.
//!
//! A row fails when so few hits have a binomial chance under 10⁻⁴ at its floor. With under 70 rows,
//! fresh data would raise a false alarm in under 1 run of 140, even if each were at its floor.
//! `cargo bench --bench calibration` measures them more closely.

use reshuffle::prelude::*;
use statrs::distribution::{Binomial, DiscreteCDF};

use super::study::designs::{self, Design};
use super::study::hard;
use super::study::population::{EXPONENTIAL, LOGNORMAL, NORMAL, Population, VERY_SKEWED};
use super::study::trials::Rate;

const RESAMPLES: usize = 499;
const USUAL: [Population; 3] = [NORMAL, EXPONENTIAL, LOGNORMAL];

#[track_caller]
fn assert_at_least(name: &str, rate: Rate, percent: f64) {
    let law = Binomial::new(1.0 - percent / 100.0, rate.trials as u64).unwrap();
    let misses = (rate.trials - rate.hits) as u64;
    assert!(misses == 0 || law.sf(misses - 1) > 1e-4, "{name}: {rate:?} is under {percent}%");
}

/// Checks the percentages that are covered, of those answered, and that are answered.
#[track_caller]
pub fn assert_floors(design: Design, data_sets: u64, covered: f64, answered: f64) {
    let (name, coverage) = (&design.name, design.coverage(data_sets, RESAMPLES));
    let [percent, refused] = [coverage.covered, coverage.refused].map(Rate::percent);
    println!("{name}: covers {percent:.1}%, and {refused:.1}% are refused");
    assert_at_least(name, coverage.covered, covered);
    let given = Rate { hits: coverage.covered.trials, trials: coverage.refused.trials };
    assert_at_least(&format!("{name}, answered"), given, answered);
}

#[track_caller]
fn assert_floor(design: Design, covered: f64) {
    assert_floors(design, 1_500, covered, 99.0);
}

#[test]
fn means_and_their_differences() {
    for family in [designs::mean, designs::mean_difference] {
        for (rows, floor) in [(8, 90.0), (20, 93.0), (200, 93.0)] {
            USUAL.into_iter().for_each(|population| assert_floor(family(population, rows), floor));
        }
        [20, 200].into_iter().for_each(|rows| assert_floor(family(VERY_SKEWED, rows), 85.0));
    }
}

#[test]
fn spreads() {
    for family in [designs::std_dev, designs::variance, designs::variation] {
        for (rows, floor) in [(20, 85.0), (200, 90.0)] {
            USUAL.into_iter().for_each(|population| assert_floor(family(population, rows), floor));
        }
    }
    assert_floor(designs::std_dev(NORMAL, 8), 90.0);
    assert_floor(designs::std_dev(LOGNORMAL, 8), 75.0);
}

#[test]
fn skewed_columns_and_mostly_zero_revenue() {
    [20, 200].into_iter().for_each(|rows| assert_floor(hard::lognormal_correlation(rows), 92.0));
    assert_floors(hard::revenue_comparison("Difference", Difference(Mean), 200), 1_000, 92.0, 95.0);
    assert_floors(hard::revenue_comparison("Lift", Lift(Mean), 800), 1_000, 92.0, 95.0);
}

#[test]
fn short_series() {
    for (rows, correlation) in [(30, 0.8), (100, 0.9), (500, 0.99)] {
        assert_floors(designs::series_mean(rows, correlation), 1_000, 88.0, 70.0);
    }
}

#[test]
fn coverage_is_not_bought_with_width() {
    for (population, rows, data_sets, cap) in [
        (NORMAL, 20, 1_000, 1.10),
        (NORMAL, 200, 300, 1.10),
        (EXPONENTIAL, 20, 2_000, 1.30),
        (EXPONENTIAL, 200, 1_000, 1.15),
        (EXPONENTIAL, 5_000, 100, 1.05),
    ] {
        let design = designs::mean(population, rows);
        let width = design.coverage(data_sets, 1_999).relative_width;
        println!("{}: {width:.3} times as wide as expanded BCa", design.name);
        assert!(width <= cap, "{} is {width} times as wide as expanded BCa", design.name);
    }
}
