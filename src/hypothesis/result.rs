//! The result of a test.

use std::fmt;

use super::closed_form::Law;

use crate::kernel::lanes::{any, sum_by};
use crate::plan::Alternative;
use crate::print::Rounded;

/// A p-value, and the null distribution that it comes from.
///
/// It prints as a line for a report, which names the null hypothesis and the tail.
#[derive(Clone, PartialEq)]
pub struct TestResult {
    pub(super) observed: f64,
    pub(super) alternative: Alternative,
    pub(crate) null: String,
    pub(super) p_value: f64,
    pub(super) distribution: Distribution,
    /// Values this close are equal on paper.
    pub(super) tolerance: f64,
    pub(super) is_studentized: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Origin {
    Simulated,
    Enumerated,
    /// The values only outline a law from which the tails were computed.
    Computed,
}

#[derive(Debug, Clone, PartialEq)]
pub(super) struct Distribution {
    pub values: Vec<f64>,
    /// In proportion to the probabilities, unless those are equal.
    pub weights: Option<Vec<f64>>,
    pub origin: Origin,
    pub dropped: usize,
    /// Equal for results whose values come from the same outcomes.
    pub run: u64,
}

impl Distribution {
    pub fn without_undefined(
        mut values: Vec<f64>,
        mut weights: Option<Vec<f64>>,
        origin: Origin,
        run: u64,
    ) -> Self {
        let all = values.len();
        if let Some(weights) = &mut weights {
            let mut values = values.iter();
            weights.retain(|_| values.next().is_some_and(|value| !value.is_nan()));
        }
        if any(&values, |value| value.is_nan()) {
            values.retain(|value| !value.is_nan());
        }
        Distribution { dropped: all - values.len(), values, weights, origin, run }
    }

    /// The p-value for which `scores`, one for each outcome, are hits as `is_hit` says.
    pub fn tail(&self, scores: &[f64], is_hit: impl Fn(f64) -> bool) -> f64 {
        let (hits, all) = match &self.weights {
            None => (sum_by(scores, |&score| [f64::from(is_hit(score))])[0], scores.len() as f64),
            Some(weights) => {
                let hits = scores.iter().zip(weights).filter(|(score, _)| is_hit(**score));
                (hits.map(|(_, weight)| weight).sum(), weights.iter().sum())
            }
        };
        // The observed data is one more draw from the null.
        let observed = f64::from(self.origin == Origin::Simulated);
        (hits + observed) / (all + observed)
    }
}

impl TestResult {
    /// A result whose p-value is yet to be set.
    pub(super) fn new(
        observed: f64,
        alternative: Alternative,
        null: &str,
        distribution: Distribution,
        tolerance: f64,
        is_studentized: bool,
    ) -> Self {
        TestResult {
            observed,
            alternative,
            null: null.to_owned(),
            p_value: 1.0,
            distribution,
            tolerance,
            is_studentized,
        }
    }

    fn p_value_of(
        &self,
        greater: impl Fn() -> f64,
        less: impl Fn() -> f64,
        farther: impl Fn(f64) -> f64,
    ) -> f64 {
        let p_value = match self.alternative {
            Alternative::Greater => greater(),
            Alternative::Less => less(),
            Alternative::TwoSided => 2.0 * greater().min(less()),
            Alternative::FartherFrom(centre) => farther(centre),
        };
        p_value.clamp(f64::MIN_POSITIVE, 1.0)
    }

    pub(super) fn with_tails_of(self, law: &Law) -> Self {
        let farther = |centre: f64| match 2.0 * (centre - self.observed) {
            0.0 => 1.0,
            to_mirror => law.at_least(to_mirror.max(0.0)) + law.at_most(to_mirror.min(0.0)),
        };
        TestResult {
            p_value: self.p_value_of(|| law.at_least(0.0), || law.at_most(0.0), farther),
            ..self
        }
    }

    pub(super) fn is_as_high(&self, value: f64) -> bool {
        value >= self.observed - self.tolerance
    }

    pub(super) fn is_as_low(&self, value: f64) -> bool {
        value <= self.observed + self.tolerance
    }

    pub(super) fn is_as_far(&self, centre: f64, value: f64) -> bool {
        let slack = self.tolerance + 2.0 * f64::EPSILON * centre.abs();
        (value - centre).abs() >= (self.observed - centre).abs() - slack
    }

    pub(super) fn with_counted_tails(self) -> Self {
        let (distribution, values) = (&self.distribution, &self.distribution.values);
        let farther = |centre| distribution.tail(values, |value| self.is_as_far(centre, value));
        let greater = || distribution.tail(values, |value| self.is_as_high(value));
        let less = || distribution.tail(values, |value| self.is_as_low(value));
        TestResult { p_value: self.p_value_of(greater, less, farther), ..self }
    }

    /// The statistic on the observed data.
    pub fn observed(&self) -> f64 {
        self.observed
    }

    /// The probability, under the null hypothesis, of a statistic at least as extreme as the
    /// observed one. It is never 0: an exact tail too small for `f64` is `f64::MIN_POSITIVE`.
    pub fn p_value(&self) -> f64 {
        self.p_value
    }

    /// The tail that was counted.
    pub fn alternative(&self) -> Alternative {
        self.alternative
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
        let tails = if self.alternative == Alternative::TwoSided { 2.0 } else { 1.0 };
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

    /// How many data sets [`drop_undefined`](crate::HypothesisTest::drop_undefined) left out.
    pub fn dropped(&self) -> usize {
        self.distribution.dropped
    }
}

impl fmt::Display for TestResult {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let observed = Rounded::new(self.observed, self.observed.abs(), f.precision());
        write!(f, "observed {observed}, p = {} (", Rounded::alone(self.p_value))?;
        match self.alternative {
            Alternative::TwoSided => f.write_str("two-sided")?,
            Alternative::Greater => f.write_str("upper tail")?,
            Alternative::Less => f.write_str("lower tail")?,
            Alternative::FartherFrom(centre) => {
                write!(f, "as far from {}", Rounded::alone(centre))?
            }
        }
        if self.is_exact() {
            f.write_str(", exact")?;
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
            .field("observed", &self.observed)
            .field("p_value", &self.p_value)
            .field("alternative", &self.alternative)
            .field("null", &self.null)
            .field("is_exact", &self.is_exact())
            .finish_non_exhaustive()
    }
}
