//! A range of plausible values, as the bootstrap and the posterior both give it.

use std::fmt;

use crate::print::{Percent, Rounded};

/// A confidence or credible interval.
///
/// It prints as `95% interval 0.1463 to 0.3817`, with as many digits as its width calls for. A
/// precision, as in `{:.2}`, fixes the number of decimals.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Interval {
    pub(crate) low: f64,
    pub(crate) high: f64,
    pub(crate) level: f64,
    pub(crate) monte_carlo_error: [f64; 2],
}

impl Interval {
    /// An interval that was computed, not simulated.
    pub(crate) fn exact(low: f64, high: f64, level: f64) -> Self {
        Interval::simulated(low, high, level, [0.0; 2])
    }

    pub(crate) fn simulated(low: f64, high: f64, level: f64, monte_carlo_error: [f64; 2]) -> Self {
        Interval { low, high, level, monte_carlo_error }
    }

    /// The lower end.
    pub fn low(&self) -> f64 {
        self.low
    }

    /// The upper end.
    pub fn high(&self) -> f64 {
        self.high
    }

    /// The level that was asked for, such as 0.95.
    pub fn level(&self) -> f64 {
        self.level
    }

    /// Whether `value` lies in the interval, ends included.
    pub fn contains(&self, value: f64) -> bool {
        self.low <= value && value <= self.high
    }

    /// How far the ends, `[low, high]`, typically move with another seed: one standard deviation
    /// each. Four times the resamples halve it. It is 0 for an interval that was not simulated.
    pub fn monte_carlo_error(&self) -> [f64; 2] {
        self.monte_carlo_error
    }
}

impl fmt::Display for Interval {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [low, high] = [self.low, self.high]
            .map(|end| Rounded::new(end, (self.high - self.low) / 2.0, f.precision()));
        write!(f, "{} interval {low} to {high}", Percent(self.level))
    }
}
