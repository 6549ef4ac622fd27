//! Distributions with known means, spreads and quantiles.

use std::f64::consts::{E, LN_2};

use rand::RngExt;
use rand_distr::{Exp1, StandardNormal};

use super::trials::Rng;

#[derive(Debug, Clone, Copy)]
pub struct Population {
    pub name: &'static str,
    pub mean: f64,
    pub median: f64,
    pub variance: f64,
    pub draw: fn(&mut Rng) -> f64,
}

impl Population {
    pub fn sample(self, rng: &mut Rng, rows: usize) -> Vec<f64> {
        (0..rows).map(|_| (self.draw)(rng)).collect()
    }
}

pub fn normal(rng: &mut Rng) -> f64 {
    rng.sample(StandardNormal)
}

pub fn normals(rng: &mut Rng, rows: usize, sd: f64) -> Vec<f64> {
    (0..rows).map(|_| sd * normal(rng)).collect()
}

/// A stationary AR(1) series with mean 0.
pub fn autoregressive(rng: &mut Rng, rows: usize, correlation: f64) -> Vec<f64> {
    let first = normal(rng) / (1.0 - correlation * correlation).sqrt();
    std::iter::successors(Some(first), |last| Some(correlation * last + normal(rng)))
        .take(rows)
        .collect()
}

pub const NORMAL: Population =
    Population { name: "normal", mean: 0.0, median: 0.0, variance: 1.0, draw: normal };

pub const EXPONENTIAL: Population = Population {
    name: "exponential",
    mean: 1.0,
    median: LN_2,
    variance: 1.0,
    draw: |rng| rng.sample(Exp1),
};

pub const LOGNORMAL: Population = Population {
    name: "lognormal",
    // The square root of e.
    mean: 1.648_721_270_700_128_2,
    median: 1.0,
    variance: (E - 1.0) * E,
    draw: |rng| normal(rng).exp(),
};

/// The logarithms have SD 2.
pub const VERY_SKEWED: Population = Population {
    name: "lognormal σ = 2",
    mean: E * E,
    median: 1.0,
    variance: (E * E * E * E - 1.0) * E * E * E * E,
    draw: |rng| (2.0 * normal(rng)).exp(),
};

/// Tenths around 36.8, whose sums floating point splits although they tie on paper.
pub const TIED: Population = Population {
    name: "tied",
    mean: 36.8,
    median: 36.8,
    variance: 0.02,
    draw: |rng| f64::from(rng.random_range(366..=370)) / 10.0,
};

pub const BINARY: Population = Population {
    name: "0/1",
    mean: 0.3,
    median: 0.0,
    variance: 0.21,
    draw: |rng| f64::from(rng.random_bool(0.3)),
};
