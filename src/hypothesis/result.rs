//! The result of a test.

use std::fmt;

use super::distribution::{Distribution, Extreme, Origin};
use crate::{alternative::Alternative, print::Rounded};

/// A p-value, and the null distribution that it comes from.
///
/// It prints as a line for a report, which names the null hypothesis and the tail. A p-value that
/// is as small as the resamples allow prints as a bound, and an exact test says if it has too few
/// outcomes ever to reach 0.05.
#[derive(Clone, PartialEq)]
pub struct TestResult {
    pub(crate) extreme: Extreme,
    pub(crate) null: String,
    pub(crate) p_value: f64,
    pub(crate) distribution: Distribution,
    pub(crate) is_studentized: bool,
}

impl TestResult {
    /// The statistic on the observed data.
    pub fn observed(&self) -> f64 {
        self.extreme.observed
    }

    /// The probability, under the null hypothesis, of a statistic at least as extreme as the
    /// observed one. It is never 0: an exact tail too small for `f64` is `f64::MIN_POSITIVE`.
    pub fn p_value(&self) -> f64 {
        self.p_value
    }

    /// The tail that was counted.
    pub fn alternative(&self) -> Alternative {
        self.extreme.alternative
    }

    /// Whether the p-value was worked out exactly, not simulated.
    pub fn is_exact(&self) -> bool {
        self.distribution.origin != Origin::Simulated
    }

    /// How far the p-value typically moves with another seed: one standard deviation. Four times
    /// the resamples halve it. It is 0 for an exact test.
    pub fn monte_carlo_error(&self) -> f64 {
        if self.is_exact() {
            return 0.0;
        }
        let tails = if self.extreme.alternative == Alternative::TwoSided { 2.0 } else { 1.0 };
        (self.p_value * (tails - self.p_value) / self.distribution.values.len() as f64).sqrt()
    }

    /// The statistic on each simulated data set, or on each outcome of an exact test. Values may
    /// repeat. An exact distribution that was computed and is too wide to list comes in equal bins.
    pub fn null_values(&self) -> &[f64] {
        &self.distribution.values
    }

    /// The probability of each of the [`null_values`](TestResult::null_values). They add up to 1.
    pub fn null_probabilities(&self) -> Vec<f64> {
        let Distribution { values, weights, .. } = &self.distribution;
        let Some(weights) = weights else { return vec![1.0 / values.len() as f64; values.len()] };
        let total: f64 = weights.iter().sum();
        weights.iter().map(|weight| weight / total).collect()
    }

    /// Whether no simulated value was as extreme, or an exact tail was too small for `f64`.
    pub(crate) fn is_at_floor(&self) -> bool {
        let tails = if self.extreme.alternative == Alternative::TwoSided { 2.0 } else { 1.0 };
        let floor = tails / (self.null_values().len() as f64 + 1.0);
        self.p_value
            <= if self.is_exact() { f64::MIN_POSITIVE } else { floor.min(0.5) * (1.0 + 1e-12) }
    }

    /// The p-value that the most extreme outcome would get, unless this one is small already.
    fn least_p_value(&self) -> Option<f64> {
        let values = self.null_values().iter().copied();
        let ends = [
            values.clone().fold(f64::INFINITY, f64::min),
            values.fold(f64::NEG_INFINITY, f64::max),
        ];
        let p_value =
            |observed| Extreme { observed, ..self.extreme }.p_value(&self.distribution, None);
        (self.p_value > 0.05).then(|| p_value(ends[0]).min(p_value(ends[1])))
    }

    /// How many data sets [`drop_undefined`](crate::HypothesisTest::drop_undefined) left out.
    pub fn dropped(&self) -> usize {
        self.distribution.dropped
    }
}

impl fmt::Display for TestResult {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let observed =
            Rounded::new(self.extreme.observed, self.extreme.observed.abs(), f.precision());
        let relation = if self.is_at_floor() { "≤" } else { "=" };
        write!(f, "observed {observed}, p {relation} {} (", Rounded::alone(self.p_value))?;
        match self.extreme.alternative {
            Alternative::TwoSided => f.write_str("two-sided")?,
            Alternative::Greater => f.write_str("upper tail")?,
            Alternative::Less => f.write_str("lower tail")?,
            Alternative::FartherFrom(centre) => {
                write!(f, "as far from {}", Rounded::alone(centre))?
            }
        }
        if self.is_exact() {
            f.write_str(", exact")?;
            if let Some(least) = self.least_p_value().filter(|&least| least > 0.05) {
                write!(
                    f,
                    ", cannot reach 0.05: the smallest possible p is {}",
                    Rounded::alone(least)
                )?;
            }
        } else if self.is_at_floor() {
            write!(f, ", the smallest that {} resamples can show", self.null_values().len())?;
        } else {
            let error = self.monte_carlo_error();
            write!(
                f,
                ", {} resamples, Monte Carlo error {}",
                self.null_values().len(),
                Rounded::new(error, 100.0 * error, None)
            )?;
        }
        if self.dropped() > 0 {
            write!(f, ", {} undefined", self.dropped())?;
        }
        write!(f, "); null: {}", self.null)
    }
}

impl fmt::Debug for TestResult {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("TestResult")
            .field("observed", &self.extreme.observed)
            .field("p_value", &self.p_value)
            .field("alternative", &self.extreme.alternative)
            .field("null", &self.null)
            .field("is_exact", &self.is_exact())
            .finish_non_exhaustive()
    }
}
