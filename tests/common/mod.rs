//! Comparisons and simulated data that many tests share.

use rand::RngExt;
use rand::seq::SliceRandom;
use reshuffle::prelude::*;

pub type Outcome = Result<(), reshuffle::Error>;

pub const METHODS: [Method; 5] =
    [Method::Percentile, Method::Basic, Method::Normal, Method::Bca, Method::ExpandedBca];

pub const TAILS: [Alternative; 4] =
    [Alternative::Greater, Alternative::Less, Alternative::TwoSided, Alternative::FartherFrom(0.0)];

#[track_caller]
pub fn assert_within(actual: f64, expected: f64, distance: f64) {
    let is_near = actual == expected || (actual - expected).abs() <= distance;
    assert!(is_near, "{actual:e} is not within {distance:e} of {expected:e}");
}

#[track_caller]
pub fn assert_close(actual: f64, expected: f64, relative: f64) {
    assert_within(actual, expected, relative * expected.abs());
}

/// Five standard errors of a simulated p-value: a false alarm once in a million.
#[track_caller]
pub fn assert_simulates(test: &TestResult, p_value: f64) {
    assert!(!test.is_exact());
    let tails = if test.alternative() == Alternative::TwoSided { 2.0 } else { 1.0 };
    let count = test.null_values().len() as f64;
    let error = (p_value * (tails - p_value) / count).sqrt();
    assert_within(test.p_value(), p_value, 5.0 * error + tails / count);
}

pub fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

/// The mean of a power of the deviations from the mean.
pub fn moment(values: &[f64], power: i32) -> f64 {
    let centre = mean(values);
    values.iter().map(|x| (x - centre).powi(power)).sum::<f64>() / values.len() as f64
}

pub fn ends(interval: Interval) -> [f64; 2] {
    [interval.low(), interval.high()]
}

pub fn normal(len: usize, seed: u64) -> Vec<f64> {
    let mut rng = Stream::new(seed);
    (0..len).map(|_| rng.sample(rand_distr::StandardNormal)).collect()
}

pub fn on_threads<R: Send>(threads: usize, work: impl FnOnce() -> R + Send) -> R {
    let work: Box<dyn FnOnce() -> R + Send> = Box::new(work);
    rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(work)
}

/// The kinds of data that the kernels treat differently.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Shape {
    Continuous,
    Tied,
    Binary,
    MostlyZero,
    /// One common value, several rarer ones, and continuous values.
    Mixed,
}

pub const SHAPES: [Shape; 5] =
    [Shape::Continuous, Shape::Tied, Shape::Binary, Shape::MostlyZero, Shape::Mixed];

impl Shape {
    /// Values from 0 to 10 in random order, not all equal.
    pub fn values(self, len: usize, seed: u64) -> Vec<f64> {
        let mut rng = Stream::new(seed);
        let value = |row: usize| {
            let (place, smooth) = (row as f64 / len as f64, 10.0 * rng.random::<f64>().powi(2));
            match self {
                Shape::Continuous => smooth,
                Shape::Tied => (7.0 * place * place).floor() * 1.1 + 0.3,
                Shape::Binary => f64::from(place < 0.3),
                Shape::MostlyZero => smooth * f64::from(place < 0.1),
                Shape::Mixed if place < 0.2 => smooth,
                Shape::Mixed => (place.min(0.45) * 20.0).floor() * 0.7,
            }
        };
        let mut values: Vec<f64> = (0..len).map(value).collect();
        values.shuffle(&mut rng);
        values
    }
}
